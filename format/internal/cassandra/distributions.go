package cassandra

import (
	"cmp"
	"slices"
)

// distributions are the entries of T or O as the file gives them, under their action and state, wildcards and all.
type distributions struct {
	entries byPair[[]entry]
	count   int
	merged  []entry
	cells   []cell
}

// An entry sets one cell, or replaces the whole row.
type entry struct {
	serial, line int
	form         form
	cell
	cells []cell
}

type cell struct {
	column int32
	value  float64
}

type form uint8

const (
	oneCell form = iota
	filled
	spelt
	identity
	reset // the start distribution
)

func (d *distributions) add(action, state int, e entry) {
	list := d.entries.at(action, state)
	if e.form != oneCell {
		*list = (*list)[:0]
	}
	e.serial, d.count = d.count, d.count+1
	*list = append(*list, e)
}

// distribution reads what follows T or O.
func (r *reader) distribution(d *distributions, columns *axis, line int) {
	r.Expect(':')
	action, state, width := r.index(&r.actions), all, columns.names.Len()
	matrix := !r.Accept(':')
	if !matrix {
		state = r.index(&r.states)
	}
	switch {
	case !matrix && r.Accept(':'):
		e := entry{line: line, cell: cell{int32(r.index(columns)), r.Number()}}
		if e.column == all {
			e.form = filled
		}
		d.add(action, state, e)
	case r.Keyword("uniform"):
		d.add(action, state, entry{line: line, form: filled, cell: cell{value: 1 / float64(width)}})
	case r.Keyword("identity"):
		if width != r.states.names.Len() {
			r.FailAt(line, "identity needs as many observations as states")
		}
		d.add(action, state, entry{line: line, form: identity})
	case columns == &r.states && r.Keyword("reset"):
		d.add(action, state, entry{line: line, form: reset})
	case !matrix:
		d.add(action, state, entry{line: r.Line(), form: spelt, cells: sparse(r.row(width))})
	default:
		for s := 0; s < r.states.names.Len() && r.Err() == nil; s++ {
			d.add(action, s, entry{line: r.Line(), form: spelt, cells: sparse(r.row(width))})
		}
	}
}

func sparse(row []float64) (cells []cell) {
	for i, x := range row {
		if x != 0 {
			cells = append(cells, cell{int32(i), x})
		}
	}
	return cells
}

// inForce returns the entries that make up a row, in order. Only the first can be a whole row.
func (d *distributions) inForce(action, state int) []entry {
	lists := [...][]entry{d.entries.get(all, all), d.entries.get(action, all), d.entries.get(all, state), d.entries.get(action, state)}
	if len(lists[0])+len(lists[1])+len(lists[2]) == 0 {
		return lists[3]
	}
	since := 0
	for _, list := range lists {
		if len(list) > 0 && list[0].form != oneCell {
			since = max(since, list[0].serial)
		}
	}
	d.merged = d.merged[:0]
	for _, list := range lists {
		from, _ := slices.BinarySearchFunc(list, since, func(e entry, serial int) int { return e.serial - serial })
		d.merged = append(d.merged, list[from:]...)
	}
	slices.SortFunc(d.merged, func(a, b entry) int { return a.serial - b.serial })
	return d.merged
}

// size bounds the work of [distributions.row].
func (d *distributions) size(action, state, width int, start []cell) (size, line int) {
	entries := d.inForce(action, state)
	if len(entries) == 0 {
		return 0, 0
	}
	switch e := entries[0]; {
	case e.form == filled && e.value != 0:
		size = width
	case e.form == reset:
		size = len(start)
	default:
		size = len(e.cells)
	}
	return size + len(entries), entries[0].line
}

// row returns the cells that are not zero, in order, and the last line that set any. They last until the next call.
func (d *distributions) row(action, state, width int, start []cell) (cells []cell, line int) {
	cells = d.cells[:0]
	for _, e := range d.inForce(action, state) {
		switch line = e.line; e.form {
		case oneCell:
			cells = append(cells, e.cell)
		case spelt:
			cells = append(cells, e.cells...)
		case identity:
			cells = append(cells, cell{int32(state), 1})
		case reset:
			cells = append(cells, start...)
		case filled:
			for i := 0; i < width && e.value != 0; i++ {
				cells = append(cells, cell{int32(i), e.value})
			}
		}
	}
	slices.SortStableFunc(cells, func(a, b cell) int { return cmp.Compare(a.column, b.column) })
	d.cells = cells[:0]
	for i, c := range cells {
		if c.value != 0 && (i+1 == len(cells) || cells[i+1].column != c.column) {
			d.cells = append(d.cells, c)
		}
	}
	return d.cells, line
}
