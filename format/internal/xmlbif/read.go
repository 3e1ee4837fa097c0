// Package xmlbif reads and writes XMLBIF, the XML form of the Bayesian Interchange
// Format, with the decisions and utilities of influence diagrams.
package xmlbif

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/juncture/juncture/format/internal/lex"
	"github.com/juncture/juncture/format/internal/xmltree"
	"github.com/juncture/juncture/model"
)

// typeNames is indexed by [model.Kind].
var typeNames = [...]string{"nature", "decision", "utility"}

// brokenComment is not XML, but some releases of aGrUM put it in every variable.
var brokenComment = []byte("<!- OUTCOME are not used in pyAgrum BIFXML (see fast property) but are kept for compatibility->")

type reader struct {
	*xmltree.Document
	b        model.Builder
	observes map[int][]int // the parents of each decision that has been defined
}

// Read parses a file of version 0.3 or earlier, and returns its network and any
// warnings. The file's name is for messages.
func Read(file string, data []byte) (*model.Network, []string, error) {
	if bytes.Contains(data, brokenComment[1:12]) { // a rare first byte makes the search quick
		data = bytes.ReplaceAll(data, brokenComment, nil)
	}
	r := reader{Document: xmltree.Parse(file, data, "BIF"), b: model.Builder{File: file}, observes: map[int][]int{}}
	r.Only(r.Root, "network")
	network := r.One(r.Root, "network")
	r.Only(network, "name", "property", "variable", "definition", "probability")
	r.b.Name = r.Optional(network, "name").Text()
	for _, e := range network.All("property") {
		if key, value := property(e); key == "comment" {
			r.b.Comment = value
		}
	}
	variables := network.All("variable")
	r.b.Grow(len(variables), 0)
	for _, e := range variables {
		r.variable(e)
	}
	for _, e := range network.All("definition", "probability") {
		r.definition(e)
	}
	return r.Build(&r.b)
}

// property splits a property like "position = (1, 2)". Free text has no key.
func property(e *xmltree.Element) (key, value string) {
	key, value, found := strings.Cut(e.Text(), "=")
	if !found {
		return "", key
	}
	return strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
}

func (r *reader) variable(e *xmltree.Element) {
	r.Only(e, "name", "type", "outcome", "value", "property", "obs")
	v := model.Variable{Name: r.One(e, "name").Text()}
	for _, kind := range []string{r.Optional(e, "type").Text(), e.Attribute("type")} {
		switch strings.ToLower(kind) {
		case "", "nature", "chance", "discrete":
		case "decision":
			v.Kind = model.Decision
		case "utility":
			v.Kind = model.Utility
		default:
			r.FailAt(e.Line, "variable %q is of type %q: only discrete nature, decision and utility variables are supported", v.Name, kind)
		}
	}
	if v.Kind != model.Utility { // a utility's one outcome is a placeholder
		outcomes := e.All("outcome", "value")
		v.States = r.Strings.Make(len(outcomes))
		for s, outcome := range outcomes {
			v.States[s] = outcome.Text()
		}
	}
	r.annotate(&v, e)
	r.b.At(e.Line).Add(v)
}

func (r *reader) annotate(v *model.Variable, e *xmltree.Element) {
	observed := len(e.All("obs")) > 0
	for _, p := range e.All("property") {
		switch key, value := property(p); {
		case key == "position":
			// A property is free text, so anything but a point is no fault.
			v.Position = lex.New("", []byte(value), lex.Syntax{Punctuation: "(),", Commas: true}).Point()
		case key == "comment":
			v.Comment = value
		case key == "description", key == "label":
			v.Label = value
		case key == "observed", key == "" && strings.HasPrefix(value, "observed "):
			observed = true
		case key == "" && value != "None": // aGrUM's description; pgmpy writes None for no property
			v.Label = cmp.Or(v.Label, value)
		}
	}
	if v.Label == v.Name {
		v.Label = ""
	}
	if observed {
		r.Warn(e.Line, "the finding saved with %q is not part of the model and is not entered", v.Name)
	}
}

func (r *reader) definition(e *xmltree.Element) {
	r.Only(e, "for", "given", "table", "property")
	child := r.One(e, "for")
	name := child.Text()
	v := r.Find(&r.b, child, name)
	var parents []int
	for _, given := range e.All("given") {
		parents = append(parents, r.Find(&r.b, given, given.Text()))
	}
	table := r.Optional(e, "table")
	switch {
	case r.Err() != nil:
	case r.b.Declared().Variables[v].Kind == model.Decision:
		if table.Text() != "" {
			r.Warn(table.Line, "the policy saved with decision %q is not part of the model and is not used", name)
		}
		if before, repeated := r.observes[v]; !repeated {
			r.observes[v] = parents
			r.b.At(e.Line).Observes(v, parents)
		} else if !slices.Equal(before, parents) {
			r.FailAt(e.Line, "decision %q has two different definitions", name)
		}
	case table == nil:
		r.FailAt(e.Line, "the definition of %q has no table", name)
	default:
		values := r.Floats(table, name)
		if e.Name == "probability" {
			values = childFastest(values, len(r.b.States(v)))
		}
		r.b.At(table.Line).Table(v, parents, values)
	}
}

// childFastest reorders a table from before version 0.3, in which the child runs slowest.
func childFastest(values []float64, states int) []float64 {
	if states == 0 || len(values)%states != 0 {
		return values
	}
	rows := len(values) / states
	table := make([]float64, len(values))
	for i, x := range values {
		table[i%rows*states+i/rows] = x
	}
	return table
}
