package bif

import (
	"github.com/juncture/juncture/format/internal/lex"
	"github.com/juncture/juncture/format/internal/rows"
)

// probability reads a table. Unless the call is final, it passes over one that
// names a variable not yet declared, and reports false.
func (r *reader) probability(final bool) bool {
	line := r.Line()
	family := make([]int, 0, 16)
	r.Expect('(')
	for len(family) == 0 || r.Before(')') {
		name := r.Token("the name of a variable")
		v, declared := r.b.Declared().Lookup(string(name))
		switch {
		case r.Err() != nil:
			return true
		case !declared && final:
			_, err := r.b.Find(string(name))
			r.Fail("in the table of %s: %w", r.tableOwner(family, name), err)
		case !declared:
			r.SkipPast('}')
			return false
		}
		if family = append(family, v); len(family) > 1 || !r.Accept('|') {
			r.Accept(',')
		}
	}
	if r.Err() == nil {
		r.entries(family[0], r.Ints.Clone(family[1:]), line)
	}
	return true
}

func (r *reader) tableOwner(family []int, name []byte) string {
	if len(family) > 0 {
		name = []byte(r.name(family[0]))
	}
	return lex.Excerpt(name)
}

func (r *reader) entries(child int, parents []int, line int) {
	var table rows.Table
	if !table.Start(r.Scanner, &r.b, child, parents, line) {
		return
	}
	var function []byte
	r.Expect('{')
	for r.Before('}') {
		switch line := r.Line(); {
		case r.Accept('('):
			table.ReadRow(r.configuration(parents), line)
		case r.Keyword("table"):
			table.ReadColumns(line)
		case r.Keyword("default"):
			table.ReadDefault(line)
		case r.Keyword("property"):
			if key, value := r.property(); key == "function" {
				function = value
			}
		default:
			r.Expected(`a row, "table", "default" or "}"`)
		}
	}
	if function != nil && !table.Complete() {
		r.FailAt(line, "the table of %q is given by the function %s, which is not supported: list all its rows", r.name(child), lex.Excerpt(function))
	}
	table.Finish()
}
