// Package xdsl reads and writes the XDSL files of GeNIe and SMILE: Bayesian networks
// and influence diagrams, with deterministic and noisy-MAX nodes kept compact.
//
// A node's identifier is the variable's name, and its name in GeNIe is the label.
package xdsl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/juncture/juncture/format/internal/xmltree"
	"github.com/juncture/juncture/model"
)

// A nodeType is an element that may stand in <nodes>.
type nodeType struct {
	kind     model.Kind
	children []string // beside <parents> and <property>
}

var nodeTypes = map[string]nodeType{
	"cpt":           {model.Chance, []string{"state", "probabilities"}},
	"deterministic": {model.Chance, []string{"state", "resultingstates"}},
	"noisymax":      {model.Chance, []string{"state", "strengths", "parameters"}},
	"decision":      {model.Decision, []string{"state"}},
	"utility":       {model.Utility, []string{"utilities"}},
	"mau":           {model.Utility, []string{"weights"}},
}

type reader struct {
	*xmltree.Document
	b     model.Builder
	nodes []*xmltree.Element // by variable
	agrum *xmltree.Element   // the <genie> that says that aGrUM wrote the file
}

// Read parses a file, and returns its network and any warnings. The file's name is for messages.
func Read(file string, data []byte) (*model.Network, []string, error) {
	r := reader{Document: xmltree.Parse(file, data, "smile"), b: model.Builder{File: file}}
	if dynamic := r.Optional(r.Root, "dynamic"); dynamic != nil {
		r.FailAt(dynamic.Line, "<dynamic> networks are not supported: unroll the network in GeNIe first")
	}
	r.Only(r.Root, "properties", "algparams", "nodes", "observationcost", "cases", "extensions")
	for _, e := range r.Root.All("observationcost", "cases") {
		r.Warn(e.Line, "<%s> is not part of the model and is not used", e.Name)
	}
	r.b.Name = r.Root.Attribute("id")
	r.nodes = r.One(r.Root, "nodes").Children
	icons := r.extensions()
	r.b.Grow(len(r.nodes), 0)
	for _, e := range r.nodes {
		r.declare(e, icons)
	}
	for v, e := range r.nodes {
		if r.Err() == nil {
			r.define(v, e)
		}
	}
	return r.Build(&r.b)
}

func (r *reader) declare(e *xmltree.Element, icons map[string]icon) {
	id := e.Attribute("id")
	t, known := nodeTypes[e.Name]
	if !known {
		r.FailAt(e.Line, "node %q is of type <%s>: only cpt, deterministic, noisymax, decision, utility and mau nodes are supported", id, e.Name)
	}
	for _, child := range e.Children {
		if child.Name != "parents" && child.Name != "property" && !slices.Contains(t.children, child.Name) {
			r.FailAt(child.Line, "node %q has <%s>, which is not supported in <%s>", id, child.Name, e.Name)
		}
	}
	look := icons[id]
	v := model.Variable{Name: id, Kind: t.kind, Label: look.label, Comment: look.comment, Position: look.position}
	if states := e.All("state"); states != nil {
		v.States = r.Strings.Make(len(states))
		for s, state := range states {
			v.States[s] = state.Attribute("id")
		}
	}
	if id == "" {
		r.FailAt(e.Line, "this <%s> has no id", e.Name)
	}
	r.b.At(e.Line).Add(v)
}

func (r *reader) define(v int, e *xmltree.Element) {
	id := r.id(v)
	var parents []int
	list := r.Optional(e, "parents")
	for name := range strings.FieldsSeq(list.Text()) {
		parents = append(parents, r.Find(&r.b, list, name))
	}
	if r.agrum != nil && len(parents) > 1 && e.Name == "cpt" {
		r.orderAsAgrum(id, parents)
	}
	if r.Err() != nil {
		return
	}
	switch r.b.At(e.Line); e.Name {
	case "cpt":
		r.table(v, parents, r.One(e, "probabilities"))
	case "utility":
		r.table(v, parents, r.One(e, "utilities"))
	case "deterministic":
		r.function(v, parents, r.One(e, "resultingstates"))
	case "noisymax":
		r.noisyMax(v, parents, e)
	case "decision":
		r.b.Observes(v, parents)
	case "mau":
		if i := slices.IndexFunc(parents, func(p int) bool { return r.nodes[p].Name == "decision" }); i >= 0 {
			r.FailAt(e.Line, "the weights of <mau> %q depend on decision %q, which is not supported", id, r.id(parents[i]))
		}
		r.b.Combine(v, parents, model.Combination{Weights: r.Floats(r.One(e, "weights"), id)})
	}
}

// orderAsAgrum reads the model that aGrUM held. It writes tables with the first parent
// fastest, against the format, in every release up to 3.1. A later one might not.
func (r *reader) orderAsAgrum(id string, parents []int) {
	var major, minor int
	app := r.agrum.Attribute("app")
	if _, err := fmt.Sscanf(app, "aGrUM %d.%d", &major, &minor); err != nil || major > 3 || major == 3 && minor > 1 {
		r.FailAt(r.agrum.Line, "the table of %q is ambiguous: aGrUM up to 3.1 writes the parents in reverse, and what %.40q does is not known. "+
			"Save the model there as BIF or XMLBIF", id, app)
	}
	r.Warn(r.agrum.Line, "aGrUM wrote this file, so %q is read as aGrUM reads it, with the first parent fastest; GeNIe will misread it. "+
		"If aGrUM only loaded the model from GeNIe and saved it again, use the original file", id)
	slices.Reverse(parents)
}

func (r *reader) id(v int) string { return r.b.Declared().Variables[v].Name }

func (r *reader) table(v int, parents []int, e *xmltree.Element) {
	r.b.At(e.Line).Table(v, parents, r.Floats(e, r.id(v)))
}

func (r *reader) function(v int, parents []int, e *xmltree.Element) {
	r.Only(e)
	variable := model.Variable{Name: r.id(v), States: r.b.States(v)}
	index := make(map[string]int, len(variable.States))
	for s, name := range variable.States {
		index[name] = s
	}
	var states []int
	for name := range strings.FieldsSeq(e.Text()) {
		s, known := index[name]
		if !known {
			_, err := variable.State(name)
			r.FailAt(e.Line, "in <%s>: %w", e.Name, err)
			return
		}
		states = append(states, s)
	}
	r.b.At(e.Line).Function(v, parents, states)
}
