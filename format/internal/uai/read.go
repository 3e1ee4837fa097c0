// Package uai reads and writes the models and evidence of the UAI inference competitions,
// and reads influence diagrams in three files. Variables and states are named by their index from 0.
package uai

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/juncture/juncture/format/internal/lex"
	"github.com/juncture/juncture/model"
)

var syntax = lex.Syntax{Comment: '#'}

// agrumComment stands before the name that aGrUM writes after each scope. Anyone might type it, so it proves nothing.
const agrumComment = "   # "

type reader struct {
	*lex.Scanner
	b     model.Builder
	cards []int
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
	r.cards = r.Indexed(&r.b, r.Count("the number of variables"), func(int) model.Kind { return model.Chance })
	r.tables(r.scopes(func(int) bool { return !r.b.Markov }), func(_ int, scope []int, values []float64) {
		if r.b.Markov {
			r.b.Factor(scope, values)
		} else {
			r.conditional(scope, values)
		}
	})
	n, warnings, err := r.Build(&r.b)
	if err != nil && r.Err() == nil && !r.b.Markov && len(r.cards) > 0 {
		// Files with evidence multiplied in often keep the heading BAYES.
		err = fmt.Errorf("%w; to take the tables as plain factors, change BAYES to MARKOV", err)
	}
	if err == nil && bytes.Contains(data, []byte(agrumComment)) && slices.ContainsFunc(n.Variables, func(v model.Variable) bool { return len(v.Parents) > 1 }) {
		warnings = append(warnings, file+": its comments look like aGrUM's, which reverses the order of parents in UAI: "+
			"if the model was made there, these tables are wrong, so save it as BIF or XMLBIF")
	}
	return n, warnings, err
}

func (r *reader) scopes(hasChild func(table int) bool) [][]int {
	var scopes [][]int
	for count := r.Count("the number of tables"); len(scopes) < count && r.Err() == nil; {
		scope := r.Scope(len(r.cards))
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
		r.b.At(r.Line())
		if values := r.Counted(i, scope, r.cards); r.Err() == nil {
			add(i, scope, values)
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
