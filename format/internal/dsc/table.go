package dsc

import (
	"slices"

	"github.com/juncture/juncture/format/internal/rows"
)

func (r *reader) probability() {
	line := r.Line()
	r.Expect('(')
	child := r.Reference(&r.b)
	parents := make([]int, 0, 16)
	for r.Accept('|'); r.Before(')'); r.Accept(',') {
		parents = append(parents, r.Reference(&r.b))
	}
	if r.Err() != nil {
		return
	}
	var table rows.Table
	if !table.Start(r.Scanner, &r.b, child, r.Ints.Clone(parents), line) {
		return
	}
	indices := make([]int, 0, 16)
	r.Expect('{')
	for listed := 0; r.Before('}'); {
		switch line := r.Line(); {
		case r.Accept('('):
			for indices = indices[:0]; r.Before(')'); r.Accept(',') {
				indices = append(indices, r.Count("the index of a state"))
			}
			r.separator()
			table.ReadRow(r.row(indices, parents, listed, table.Rows()), line)
			listed++
		case len(parents) == 0 && r.AtNumber():
			table.ReadRow(0, line)
		case r.Keyword("default"):
			r.separator()
			table.ReadDefault(line)
		case r.Keyword("function"):
			r.separator()
			r.refuseFunction(r.name(child))
		default:
			r.Expected(`a row, "default" or "}"`)
		}
	}
	table.Finish()
}

func (r *reader) name(v int) string { return r.b.Declared().Variables[v].Name }

// row returns the row that a state of each parent selects. GeNIe lists the rows in
// order and heads them all alike, with a zero for each parent and for the child.
func (r *reader) row(indices, parents []int, next, count int) int {
	if len(indices) == len(parents)+1 && slices.Max(indices) == 0 {
		if next >= count {
			r.Fail("the table has more than %d rows", count)
		}
		return next
	}
	if len(indices) != len(parents) {
		r.Fail("this row is headed by %d states and needs %d, one for each parent", len(indices), len(parents))
		return 0
	}
	row := 0
	for i, parent := range parents {
		card := len(r.b.States(parent))
		if indices[i] >= card {
			r.Fail("%q has no state %d: it has %d, counted from 0", r.name(parent), indices[i], card)
		}
		row = row*card + indices[i]
	}
	return row
}
