package pomdpx

import (
	"fmt"
	"slices"
	"strings"

	"github.com/juncture/juncture/internal/distribution"
)

type cell struct {
	column int
	value  float64
}

// A table is a conditional distribution, or a reward with one column.
type table struct {
	line              int
	parents, children []*variable
	scope             []*variable // what a pattern follows
	rows              [][]cell    // later cells replace earlier ones, until the row is settled
	settled           []bool
}

// In a pattern, a variable has one value or one of these.
const (
	every = -1 // "*": the same numbers serve each value
	each  = -2 // "-": each value has numbers of its own
)

// A pattern selects cells. It follows the parents, then the children.
type pattern []int

// index returns the joint value that a pattern starts with. A reward's wildcard stands for its one value.
func (p pattern) index(variables []*variable) (i int) {
	for k, v := range variables {
		i = i*v.values.Len() + max(p[k], 0)
	}
	return i
}

// A place is a joint value that a pattern selects, and its position among those with numbers of their own.
type place struct{ index, position int }

// places lists what part of a pattern selects, and counts the positions.
func (r *reader) places(line int, variables []*variable, p pattern) (places []place, positions int) {
	places, positions = []place{{}}, 1
	for i, v := range variables {
		n := v.values.Len()
		if p[i] >= 0 {
			for k := range places {
				places[k].index = places[k].index*n + p[i]
			}
			continue
		}
		wider := make([]place, 0, len(places)*n)
		for _, at := range places {
			for value := range n {
				next := place{at.index*n + value, at.position}
				if p[i] == each {
					next.position = at.position*n + value
				}
				wider = append(wider, next)
			}
		}
		if places = wider; p[i] == each {
			positions *= n
		}
	}
	r.spend(line, len(places))
	return places, positions
}

// A content gives the numbers of an entry: a list, one number for all cells, or the identity matrix.
type content struct {
	numbers  []float64
	constant float64
	identity bool
}

// fill writes an entry into a table.
func (r *reader) fill(line int, t *table, p pattern, c content) {
	if r.Err() != nil {
		return
	}
	rows, height := r.places(line, t.parents, p)
	columns, width := r.places(line, t.children, p[len(t.parents):])
	if c.identity && (height != width || width != len(columns)) {
		r.FailAt(line, `"identity" needs a "-" for the variable, and one for a parent with as many values`)
	} else if c.numbers != nil && int64(len(c.numbers)) != int64(height)*int64(width) {
		r.FailAt(line, "this entry of %q has %d numbers and needs %d", t.children[0].name, len(c.numbers), int64(height)*int64(width))
	}
	if r.Err() != nil {
		return
	}
	whole := len(columns) == size(t.children)
	cells := make([][]cell, height) // rows share these
	for position := range cells {
		if c.identity {
			cells[position] = []cell{{columns[position].index, 1}}
			continue
		}
		for _, column := range columns {
			value := c.constant
			if c.numbers != nil {
				value = c.numbers[position*width+column.position]
			}
			if value != 0 || !whole {
				cells[position] = append(cells[position], cell{column.index, value})
			}
		}
		if !r.spend(line, len(columns)) {
			return
		}
	}
	for _, row := range rows {
		given, old := slices.Clip(cells[row.position]), t.rows[row.index]
		if whole || old == nil {
			t.rows[row.index] = given
		} else if len(old) < cap(old) && r.spend(line, len(given)) || r.spend(line, len(old)+len(given)) {
			t.rows[row.index] = append(old, given...)
		}
	}
}

// table reads a <CondProb> or a <Func>.
func (r *reader) table(e *element, f function) *table {
	r.Only(e, "var", "parent", "parameter")
	t := &table{
		line:     e.Line,
		parents:  r.variables(r.One(e, "parent"), f.parents, f.rule),
		children: r.variables(r.One(e, "var"), f.children, f.rule),
	}
	if len(t.children) == 0 {
		r.FailAt(e.Line, "<Var> names no variable")
	} else if t.scope = t.parents; t.children[0].role != reward {
		t.scope = slices.Concat(t.parents, t.children)
	}
	if !r.spend(e.Line, size(t.parents)+size(t.children)) {
		return t
	}
	t.rows, t.settled = make([][]cell, size(t.parents)), make([]bool, size(t.parents))
	parameter := r.One(e, "parameter")
	switch kind := strings.ToUpper(strings.TrimSpace(parameter.Attribute("type"))); kind {
	case "TBL", "":
		r.Only(parameter, "entry")
		for _, entry := range parameter.Children {
			r.entry(entry, t)
		}
	case "DD":
		r.diagram(parameter, t)
	default:
		r.FailAt(parameter.Line, "a <Parameter> of type %.20q is not supported: only TBL and DD are", kind)
	}
	return t
}

// everything returns the pattern that selects all cells.
func (t *table) everything() pattern {
	return slices.Repeat(pattern{every}, len(t.parents)+len(t.children))
}

func (r *reader) entry(e *element, t *table) {
	r.Only(e, "instance", "probtable", "valuetable")
	instance, scope, p := r.One(e, "instance"), t.scope, t.everything()
	words := strings.Fields(instance.Text())
	if len(words) != len(scope) {
		r.FailAt(instance.Line, "this <Instance> of %q has %d values and needs %d", t.children[0].name, len(words), len(scope))
		return
	}
	for i, word := range words {
		if word == "-" {
			p[i] = each
		} else if word != "*" {
			p[i] = r.value(instance.Line, scope[i], word)
		}
	}
	given := e.All("probtable", "valuetable")
	if len(given) != 1 {
		r.FailAt(e.Line, "an <Entry> needs one <ProbTable> or <ValueTable>")
		return
	}
	switch word := strings.ToLower(given[0].Text()); {
	case word == "identity":
		r.fill(e.Line, t, p, content{identity: true})
	case word == "uniform" && t.children[0].role != reward:
		r.fill(e.Line, t, p, content{constant: 1 / float64(size(t.children))})
	default:
		numbers := r.Floats(given[0], t.children[0].name)
		if len(numbers) == 1 && !slices.ContainsFunc(p[:len(scope)], func(value int) bool { return value < 0 }) {
			r.set(e.Line, t, p, numbers[0])
		} else {
			r.fill(e.Line, t, p, content{numbers: numbers})
		}
	}
}

// set is [reader.fill] for one cell, which is most of a large file.
func (r *reader) set(line int, t *table, p pattern, value float64) {
	if !r.spend(line, 1) {
		return
	}
	if row := &t.rows[p.index(t.parents)]; len(*row) < cap(*row) || r.spend(line, len(*row)) {
		*row = append(*row, cell{p[len(t.parents):].index(t.children), value})
	}
}

// row returns the cells that are not zero under the parents' present values. A distribution is checked.
func (r *reader) row(t *table) []cell {
	i := index(t.parents)
	if t.settled[i] {
		return t.rows[i]
	}
	t.settled[i] = true
	cells := t.rows[i]
	if t.children[0].role == reward {
		t.rows[i] = cells[max(len(cells)-1, 0):]
		return t.rows[i]
	}
	if len(cells) == 1 && cells[0].value == 1 || !r.spend(t.line, len(cells)) {
		return cells
	}
	cells = slices.Clone(cells)
	slices.Reverse(cells)
	slices.SortStableFunc(cells, func(a, b cell) int { return a.column - b.column })
	cells = slices.CompactFunc(cells, func(a, b cell) bool { return a.column == b.column })
	cells = slices.DeleteFunc(cells, func(c cell) bool { return c.value == 0 })
	values := make([]float64, len(cells))
	for k, c := range cells {
		values[k] = c.value
	}
	if sum, err := distribution.Normalise(values); err != nil {
		r.FailAt(t.line, "%s %w", t.rowName(), err)
	} else {
		r.rescaled.Note(sum, t.line, t.rowName)
	}
	for k, value := range values {
		cells[k].value = value
	}
	t.rows[i] = cells
	return cells
}

// rowName is like P(x_1 | a=go, x_0=left).
func (t *table) rowName() string {
	var children, given []string
	for _, v := range t.children {
		children = append(children, v.name)
	}
	for _, v := range t.parents {
		given = append(given, v.name+"="+v.values.Name(v.value))
	}
	if len(given) == 0 {
		return fmt.Sprintf("P(%s)", strings.Join(children, ", "))
	}
	return fmt.Sprintf("P(%s | %s)", strings.Join(children, ", "), strings.Join(given, ", "))
}
