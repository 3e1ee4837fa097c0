// Package uai reads and writes the models and evidence of the UAI inference competitions,
// and reads influence diagrams in three files. Variables and states are named by their index from 0.
package uai

import (
	"bytes"
	"fmt"

	"github.com/juncture/juncture/format/internal/lex"
	"github.com/juncture/juncture/model"
)

var syntax = lex.Syntax{Comment: '#'}

type reader struct {
	*lex.Scanner
	b     model.Builder
	cards []int

	agrum       agrumMarks
	agrumMarkov bool
}

// Read parses a MARKOV or BAYES file and returns its network and any warnings. The file's name is for messages.
func Read(file string, data []byte) (*model.Network, []string, error) {
	r := reader{Scanner: lex.New(file, data, syntax), b: model.Builder{File: file}}
	switch {
	case r.Keyword("MARKOV"):
		r.b.Markov = true
	case r.Keyword("ID"):
		r.Fail("an influence diagram (ID) needs its .id and .pvo files too, so it cannot be read from a stream")
	case r.Keyword("LIMID"):
		r.Fail("limited-memory diagrams in UAI files (LIMID) are not supported")
	case !r.Keyword("BAYES"):
		r.Expected(`"MARKOV" or "BAYES"`)
	}
	count := r.Count("the number of variables")
	r.agrumMarkov = r.b.Markov && string(bytes.TrimSpace(r.RestOfLine())) == agrumMarkov
	r.cards = r.Indexed(&r.b, count, func(int) model.Kind { return model.Chance })
	scopes := r.scopes(func(int) bool { return !r.b.Markov })
	r.tables(scopes, func(_ int, scope []int, values []float64) {
		if r.b.Markov {
			r.b.Factor(scope, values)
		} else {
			r.conditional(scope, values)
		}
	})
	if !r.b.Markov {
		r.orderParents(scopes)
	}
	n, warnings, err := r.Build(&r.b)
	if err != nil && r.Err() == nil && !r.b.Markov && len(r.cards) > 0 {
		// Files with evidence multiplied in often keep the heading BAYES.
		err = fmt.Errorf("%w; to take the tables as plain factors, change BAYES to MARKOV", err)
	}
	return n, warnings, err
}

func (r *reader) scopes(hasChild func(table int) bool) [][]int {
	count := r.Count("the number of tables")
	scopes := make([][]int, 0, min(count, r.Remaining()/4))
	r.b.Grow(0, cap(scopes))
	for len(scopes) < count && r.Err() == nil {
		scope := r.Scope(len(r.cards))
		if r.agrum.comments == len(scopes) {
			r.agrum.afterScope(r.RestOfLine(), scope)
		}
		if len(scope) == 0 && hasChild(len(scopes)) {
			r.Fail("table %d holds probabilities but has an empty scope", len(scopes))
		}
		scopes = append(scopes, scope)
	}
	return scopes
}

// tables reads the rest of the file.
func (r *reader) tables(scopes [][]int, add func(index int, scope []int, values []float64)) {
	for i, scope := range scopes {
		if r.b.At(r.Line()); r.agrumMarkov {
			r.orderFactor(i, scope)
		}
		if values := r.Counted(i, scope, r.cards); r.Err() == nil {
			add(i, scope, values)
		}
		if r.agrum.comments > 0 && r.EndsInSpace() {
			r.agrum.spaces++
		}
	}
	if r.Peek() != lex.End {
		r.Expected("the end of the file after the last table")
	}
}

func (r *reader) conditional(scope []int, values []float64) {
	last := len(scope) - 1
	r.b.Table(scope[last], scope[:last], values)
}
