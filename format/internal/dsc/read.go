// Package dsc reads and writes Microsoft's DSC format, in the dialects of MSBN, GeNIe and bnlearn.
package dsc

import (
	"cmp"
	"strconv"

	"github.com/juncture/juncture/format/internal/lex"
	"github.com/juncture/juncture/model"
)

var syntax = lex.Syntax{Punctuation: "{}()[],;|:=", Comment: '/', Commas: true}

type reader struct {
	*lex.Scanner
	b model.Builder
}

// Read parses a DSC file and returns its network and any warnings. The file's name is for messages.
func Read(file string, data []byte) (*model.Network, []string, error) {
	r := reader{Scanner: lex.New(file, data, syntax), b: model.Builder{File: file}}
	r.b.Grow(lex.Occurrences(data, "node ", "probability"), 0)
	r.heading()
	for r.Peek() != lex.End {
		switch line := r.Line(); {
		case r.Keyword("node"):
			r.node()
		case r.Keyword("probability"):
			r.probability()
		case r.Keyword("service"):
			r.Warn(line, "the costs of troubleshooting are not part of the model and are left out")
			r.block()
		case r.Keyword("properties"), r.Keyword("partitions"): // partitions only group the rows of tables, for editing
			r.block()
		default:
			r.Expected(`"node" or "probability"`)
		}
	}
	return r.Build(&r.b)
}

// heading reads a line like `belief network "name"`, and the block that may follow it.
func (r *reader) heading() {
	if !r.Keyword("network") {
		start := r.Mark()
		if r.Token(`"belief network"`); !r.Keyword("network") {
			r.Seek(start)
			r.Expected(`"belief network"`)
		}
	}
	if r.Peek() == '"' {
		r.b.Name = r.Text("a name")
	}
	if r.Peek() == '{' {
		r.block()
	}
}

func (r *reader) block() {
	r.Expect('{')
	r.Skip('}')
}

// attribute reads an attribute's name, which it returns in lower case, and what sets it apart from its value.
func (r *reader) attribute() string {
	name := r.Attribute("type", "name")
	r.separator()
	return name
}

func (r *reader) separator() {
	_ = r.Accept(':') || r.Accept('=') || r.Keyword("is")
}

func (r *reader) node() {
	line := r.Line()
	v := model.Variable{Name: r.Text("the name of a node")}
	for r.Expect('{'); r.Before('}'); {
		switch r.attribute() {
		case "type":
			v.States = r.states(v.Name)
			r.Accept(';')
		case "name":
			if label := r.Text("a string"); label != v.Name {
				v.Label = label
			}
			r.Expect(';')
		case "position":
			v.Position = r.Point()
			r.Expect(';')
		case "function":
			r.refuseFunction(v.Name)
		default:
			r.Skip(';')
		}
	}
	r.b.At(line).Add(v)
}

// states reads a type like `discrete[2] = {"yes", "no"}`. A blank state is named by its index.
func (r *reader) states(name string) []string {
	line := r.Line()
	if !r.Keyword("discrete") {
		r.Fail("node %q is of type %s: only discrete nodes are supported", name, lex.Excerpt(r.Token("a type")))
	}
	r.Expect('[')
	count := r.Count("the number of states")
	r.Expect(']')
	r.separator()
	states := r.Strings.Make(min(count, 1024))[:0]
	for r.Expect('{'); r.Before('}'); r.Accept(',') {
		states = append(states, cmp.Or(r.Text("a state"), strconv.Itoa(len(states))))
	}
	if len(states) != count {
		r.FailAt(line, "node %q declares %d states and lists %d", name, count, len(states))
	}
	return states
}

func (r *reader) refuseFunction(name string) {
	r.Fail("the table of %q is given by the function %s, which is not supported: save it as a full table", name, lex.Excerpt(r.Token("a function")))
}
