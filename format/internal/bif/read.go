// Package bif reads and writes the Bayesian Interchange Format, in the dialects
// of JavaBayes, bnlearn, pgmpy and aGrUM.
package bif

import (
	"bytes"
	"strings"

	"github.com/juncture/juncture/format/internal/lex"
	"github.com/juncture/juncture/model"
)

var syntax = lex.Syntax{Punctuation: "{}()[],;|", Comment: '/', Commas: true}

type reader struct {
	*lex.Scanner
	b      model.Builder
	states []stateList
}

// Read parses a BIF file and returns its network and any warnings. The file's name is for messages.
func Read(file string, data []byte) (*model.Network, []string, error) {
	r := reader{Scanner: lex.New(file, data, syntax), b: model.Builder{File: file}}
	count := lex.Occurrences(data, "variable ", "probability")
	r.b.Grow(count, 0)
	r.states = make([]stateList, 0, count)
	var postponed []lex.Mark // tables that come before their variables
	for r.Peek() != lex.End {
		switch {
		case r.Keyword("probability"):
			if start := r.Mark(); !r.probability(false) {
				postponed = append(postponed, start)
			}
		case r.Keyword("variable"):
			r.variable()
		case r.Keyword("network"):
			r.network()
		case r.Peek() == '<':
			r.Fail("this is XML, not BIF: read it as the format xmlbif")
		case !r.Accept(';'):
			r.Expected(`"network", "variable" or "probability"`)
		}
	}
	for _, start := range postponed {
		r.Seek(start)
		r.probability(true)
	}
	return r.Build(&r.b)
}

func (r *reader) name(v int) string { return r.b.Declared().Variables[v].Name }

func (r *reader) network() {
	if r.Peek() == '"' {
		r.b.Name = r.Text("a name")
	} else {
		r.b.Name = r.Keep(r.Upto("{/\r\n"))
	}
	r.SkipPast('{')
	for r.Before('}') {
		if !r.Keyword("property") {
			r.Expected(`"property" or "}"`)
		}
		if key, value := r.property(); key == "comment" {
			r.b.Comment = r.Keep(value)
		}
	}
}

// property reads the free text of a property, as a leading word and the rest.
func (r *reader) property() (key string, value []byte) {
	var text []byte
	if r.Peek() == '"' {
		text = r.Token("a property")
		r.Upto(";")
	} else {
		text = r.Upto(";")
	}
	r.Expect(';')
	end := bytes.IndexAny(text, " \t=")
	if end < 0 {
		return string(text), nil
	}
	value = bytes.TrimSpace(bytes.TrimPrefix(bytes.TrimSpace(text[end:]), []byte("=")))
	return strings.ToLower(string(text[:end])), unquote(value)
}

// unquote returns the content of a value that is one string, and any other value as it is.
func unquote(value []byte) []byte {
	if bytes.HasPrefix(value, []byte(`"`)) {
		s := lex.New("", value, syntax)
		if text := s.Token("a string"); s.Peek() == lex.End && s.Err() == nil {
			return text
		}
	}
	return value
}

func (r *reader) variable() {
	line := r.Line()
	v := model.Variable{Name: r.Text("the name of a variable")}
	var states stateList
	r.Expect('{')
	for r.Before('}') {
		switch {
		case states.names == nil && r.Keyword("type"):
			states = r.variableType(v.Name)
		case r.Keyword("property"):
			r.annotate(&v)
		default:
			r.Expected(`one "type", "property" or "}"`)
		}
	}
	if states.names == nil {
		r.FailAt(line, `variable %q has no "type"`, v.Name)
	}
	if _, taken := r.b.Declared().Lookup(v.Name); taken {
		r.FailAt(line, "variable %q is declared twice", v.Name)
	}
	v.States = states.names
	r.b.At(line).Add(v)
	r.states = append(r.states, states)
}

func (r *reader) annotate(v *model.Variable) {
	line := r.Line()
	switch key, value := r.property(); key {
	case "label":
		v.Label = r.Keep(value)
	case "comment":
		v.Comment = r.Keep(value)
	case "position":
		v.Position = lex.New("", value, syntax).Point() // a property is free text, so anything else is no fault
	case "observed":
		r.Warn(line, "the finding saved with %q is not part of the model and is not entered", v.Name)
	}
}

func (r *reader) variableType(name string) stateList {
	if !r.Keyword("discrete") {
		r.Fail("variable %q is of type %s: only discrete variables are supported", name, lex.Excerpt(r.Token("a type")))
	}
	r.Expect('[')
	count := r.Count("the number of states")
	r.Expect(']')
	r.Expect('{')
	start := r.Mark()
	states := stateList{names: r.Strings.Make(min(count, 1024))[:0]}
	for r.AtName() {
		states.quoted = states.quoted || r.Peek() == '"'
		states.names = append(states.names, r.Text("a state"))
		r.Accept(',')
	}
	listed := len(states.names)
	if listed != count || r.Peek() != '}' {
		r.Seek(start)
		states = r.looseStates()
	}
	if len(states.names) != count || count == 0 {
		r.FailAt(start.Line, "variable %q declares %d states and lists %d", name, count, listed)
	}
	r.Expect('}')
	r.Accept(';')
	return states
}

// looseStates reads states that only commas set apart. pgmpy and bnlearn
// write "very low" and "(0_5]" without quotes.
func (r *reader) looseStates() stateList {
	text := r.Keep(r.Upto("};"))
	if strings.Contains(text, `"`) {
		return stateList{}
	}
	states := stateList{names: strings.Split(text, ","), loose: true}
	for i, name := range states.names {
		states.names[i] = strings.TrimSpace(name)
	}
	return states
}
