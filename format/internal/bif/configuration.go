package bif

import (
	"bytes"
	"slices"

	"github.com/juncture/juncture/format/internal/lex"
	"github.com/juncture/juncture/model"
)

// A stateList finds the states of one variable by name.
type stateList struct {
	names  []string
	loose  bool // the names are unquoted, yet hold spaces or punctuation
	quoted bool // some are in quotes
	last   int  // the state found most recently
	index  map[string]int
}

// configuration reads a state of each parent and the closing parenthesis, and returns the row that they select.
func (r *reader) configuration(parents []int) int {
	if len(parents) == 0 {
		r.Expect(')')
	}
	row := 0
	for i, parent := range parents {
		states, after := &r.states[parent], byte(',')
		if i == len(parents)-1 {
			after = ')'
		}
		if !r.guessState(states, after) {
			r.state(parent, after)
		}
		row = row*len(states.names) + states.last
	}
	return row
}

// guessState tries the states that come next when rows are listed in order.
func (r *reader) guessState(l *stateList, after byte) bool {
	if l.loose || l.quoted || len(l.names) == 0 {
		return false
	}
	if r.Item(l.names[l.last], after) {
		return true
	}
	if l.last++; l.last == len(l.names) {
		l.last = 0
	}
	return r.Item(l.names[l.last], after)
}

// state reads any state of a parent, and the comma or the parenthesis after it.
func (r *reader) state(parent int, after byte) {
	states := &r.states[parent]
	var name []byte
	switch {
	case !states.loose:
		name = r.Token("a state of a parent")
	case after == ',':
		name = r.Upto(",;")
	default:
		name = r.lastLooseState()
	}
	if !states.find(name) && r.Err() == nil {
		_, err := (&model.Variable{Name: r.name(parent), States: states.names}).State(string(name))
		r.Fail("%w", err)
	}
	if r.Accept(','); after == ')' {
		r.Expect(')')
	}
}

// lastLooseState reads up to the row's last parenthesis, since the state may hold others.
func (r *reader) lastLooseState() []byte {
	start := r.Mark()
	text := r.Upto(";\r\n")
	end := bytes.LastIndexByte(text, ')')
	if end < 0 {
		r.Expected(`")"`)
		return nil
	}
	r.Seek(lex.Mark{Offset: start.Offset + end, Line: start.Line})
	return bytes.TrimSpace(text[:end])
}

// find makes the named state the last one found, if there is such a state.
func (l *stateList) find(name []byte) (found bool) {
	const short = 16 // up to this many, a search costs less than a map
	if len(l.names) <= short {
		state := slices.Index(l.names, string(name))
		l.last = max(state, 0)
		return state >= 0
	}
	if l.index == nil {
		l.index = make(map[string]int, len(l.names))
		for state, name := range l.names {
			l.index[name] = state
		}
	}
	l.last, found = l.index[string(name)]
	return found
}
