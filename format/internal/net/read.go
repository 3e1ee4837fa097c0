// Package net reads and writes Hugin's NET language: Bayesian networks and influence diagrams.
package net

import (
	"math"
	"slices"
	"strconv"

	"github.com/juncture/juncture/format/internal/bins"
	"github.com/juncture/juncture/format/internal/lex"
	"github.com/juncture/juncture/model"
)

var syntax = lex.Syntax{Punctuation: "{}(),;|=:", Comment: '%'}

type reader struct {
	*lex.Scanner
	b         model.Builder
	positions []*model.Point
	scratch   []float64 // lets each table be allocated once, at its true size
}

// Read parses a NET file and returns its model and any warnings. The file's name is for messages.
// As in Hugin, the rows of a table are weights, which are rescaled to sum to 1.
func Read(file string, data []byte) (*model.Network, []string, error) {
	r := reader{Scanner: lex.New(file, data, syntax), b: model.Builder{File: file, RowsAreWeights: true}}
	r.b.Grow(lex.Occurrences(data, "node ", "potential"), 0)
	if r.Keyword("class") {
		r.class()
	}
	for r.Peek() != lex.End {
		if !r.element() {
			r.Expected(`"net", "node", "decision", "utility" or "potential"`)
		}
	}
	flip(r.positions)
	return r.Build(&r.b)
}

// flip turns a drawing upside down within its own bounds, since y grows upwards in Hugin.
func flip(positions []*model.Point) {
	top, bottom := math.Inf(1), math.Inf(-1)
	for _, p := range positions {
		top, bottom = min(top, p.Y), max(bottom, p.Y)
	}
	for _, p := range positions {
		p.Y = top + bottom - p.Y
	}
}

// class reads an object-oriented network that is only a wrapper around a plain one.
func (r *reader) class() {
	r.b.Name = r.Text("the name of a class")
	r.Expect('{')
	for r.Before('}') {
		if !r.element() {
			r.networkAttribute()
		}
	}
	if r.Keyword("class") {
		r.Fail("class %q is a second class: object-oriented networks are not supported", r.Text("the name of a class"))
	}
}

// element reads one block, if one comes next.
func (r *reader) element() bool {
	r.Keyword("discrete")
	switch {
	case r.Keyword("node"):
		r.node(model.Chance)
	case r.Keyword("potential"):
		r.potential()
	case r.Keyword("decision"):
		r.node(model.Decision)
	case r.Keyword("utility"):
		r.node(model.Utility)
	case r.Keyword("net"):
		for r.Expect('{'); r.Before('}'); {
			r.networkAttribute()
		}
	default:
		return r.unsupported()
	}
	return true
}

func (r *reader) unsupported() bool {
	for _, kind := range [...]string{"continuous", "function", "instance", "temporal"} {
		if r.Keyword(kind) {
			r.Keyword("node")
			r.Fail("%q cannot be read: %s nodes are not supported", r.Text("the name of a node"), kind)
			return true
		}
	}
	return false
}

// attribute reads an attribute's name, which it returns in lower case, and the equals sign.
func (r *reader) attribute() string {
	name := r.Attribute("data", "states", "label", "position")
	r.Expect('=')
	return name
}

// text reads an attribute's value and the semicolon. Strings that stand side by side are joined.
func (r *reader) text() string {
	text := slices.Clone(r.Token("a string"))
	for r.Peek() == '"' {
		text = append(text, r.Token("a string")...)
	}
	r.Expect(';')
	return r.Keep(text)
}

func (r *reader) networkAttribute() {
	switch r.attribute() {
	case "name":
		r.b.Name = r.text()
	case "hr_desc":
		r.b.Comment = r.text()
	default:
		r.Skip(';')
	}
}

func (r *reader) node(kind model.Kind) {
	line := r.Line()
	v := model.Variable{Name: r.Text("the name of a node"), Kind: kind}
	var values []string
	for r.Expect('{'); r.Before('}'); {
		switch r.attribute() {
		case "states":
			v.States = r.list()
		case "state_values":
			values = r.list()
		case "label":
			v.Label = r.text()
		case "hr_desc":
			v.Comment = r.text()
		case "position":
			v.Position = r.Point()
			r.Expect(';')
		default:
			r.Skip(';')
		}
	}
	if kind == model.Utility {
		v.States = nil // some writers give a utility one dummy state
	}
	if v.Label == v.Name {
		v.Label = ""
	}
	nameBlankStates(v.States, values)
	if len(values) == len(v.States)+1 {
		v.Cuts = bins.Cuts(values)
	}
	r.b.At(line).Add(v)
	if v.Position != nil {
		r.positions = append(r.positions, v.Position)
	}
}

func (r *reader) list() []string {
	items := make([]string, 0, 32)
	for r.Expect('('); r.Before(')'); r.Accept(',') {
		items = append(items, r.Text(`a state or ")"`))
	}
	r.Expect(';')
	return r.Strings.Clone(items)
}

// nameBlankStates names each state without a label by its number, its interval or its index.
func nameBlankStates(states, values []string) {
	for i, label := range states {
		switch {
		case label != "":
		case len(values) == len(states):
			states[i] = values[i]
		case len(values) == len(states)+1:
			states[i] = values[i] + " - " + values[i+1]
		default:
			states[i] = strconv.Itoa(i)
		}
	}
}
