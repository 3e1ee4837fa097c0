// Package rows puts together a conditional table whose rows a file lists in any order, as BIF and DSC do.
package rows

import (
	"fmt"
	"slices"

	"github.com/juncture/juncture/format/internal/lex"
	"github.com/juncture/juncture/model"
)

// A Table gathers the rows of one variable. It reports faults to its Scanner.
type Table struct {
	s       *lex.Scanner
	b       *model.Builder
	name    string
	child   int
	parents []int
	line    int

	width        int
	values       []float64
	lines        []int32 // of each row; 0 until it is given
	fallback     []float64
	fallbackLine int32
}

// Start makes t the empty table of child, at the given line. It reports false after a fault.
func (t *Table) Start(s *lex.Scanner, b *model.Builder, child int, parents []int, line int) bool {
	name := b.Declared().Variables[child].Name
	cards := append(make([]int, 0, 8), len(b.States(child)))
	for _, parent := range parents {
		cards = append(cards, len(b.States(parent)))
	}
	size, err := model.TableSize(cards...)
	if err != nil {
		s.FailAt(line, "the table of %q is too big: %w", name, err)
	}
	if cards[0] == 0 {
		s.FailAt(line, "variable %q has no states", name)
	}
	if !s.Reserve(line, size, name) {
		return false
	}
	*t = Table{
		s: s, b: b, name: name, child: child, parents: parents, line: line,
		width: cards[0], values: s.Floats.Make(size), lines: s.Lines.Make(size / cards[0]),
	}
	return true
}

// ReadRow reads the numbers of a row, and the semicolon after them.
func (t *Table) ReadRow(row, line int) {
	if t.s.Err() != nil {
		return
	}
	place := t.values[row*t.width:][:t.width:t.width]
	repeated := t.lines[row] != 0
	var numbers []float64
	if !repeated {
		numbers = place[:0]
	}
	switch numbers = t.numbers(numbers); {
	case len(numbers) != t.width:
		t.s.FailAt(line, "%s has %d numbers and needs %d%s", t.rowName(row), len(numbers), t.width, hint(numbers))
	case repeated && !slices.Equal(numbers, place):
		t.s.FailAt(line, "%s has two different rows; the other is on line %d", t.rowName(row), t.lines[row])
	}
	t.lines[row] = int32(line)
}

// ReadDefault reads the row that stands for all those that are not listed.
func (t *Table) ReadDefault(line int) {
	switch numbers := t.numbers(nil); {
	case t.fallback != nil:
		t.s.FailAt(line, "%q has two default rows", t.name)
	case len(numbers) != t.width:
		t.s.FailAt(line, "the default row of %q has %d numbers and needs %d%s", t.name, len(numbers), t.width, hint(numbers))
	default:
		t.fallback, t.fallbackLine = numbers, int32(line)
	}
}

// ReadColumns reads the whole table, listed with the child running slowest.
func (t *Table) ReadColumns(line int) {
	numbers := t.numbers(nil)
	switch {
	case len(numbers) != len(t.values):
		t.s.FailAt(line, "the table of %q has %d numbers and needs %d%s", t.name, len(numbers), len(t.values), hint(numbers))
	case slices.Max(t.lines) != 0:
		t.s.FailAt(line, "the table of %q repeats rows that were already given", t.name)
	default:
		for row := range t.lines {
			t.lines[row] = int32(line)
			for state := range t.width {
				t.values[row*t.width+state] = numbers[state*len(t.lines)+row]
			}
		}
	}
}

func (t *Table) numbers(dst []float64) []float64 {
	dst = t.s.Numbers(dst)
	if !t.s.Accept(';') {
		t.s.Expected(fmt.Sprintf(`a number or ";" in the table of %q`, t.name))
	}
	return dst
}

// hint explains a wrong count that comes of reading 0,25 as two numbers.
func hint(numbers []float64) string {
	if len(numbers) > 1 && numbers[0] == 0 && numbers[1] > 1 {
		return ": write decimals with a point, not a comma"
	}
	return ""
}

// Rows returns the number of rows that the table needs.
func (t *Table) Rows() int { return len(t.lines) }

// Complete reports whether every row has been listed.
func (t *Table) Complete() bool { return !slices.Contains(t.lines, 0) }

// Finish fills in the default rows and hands the table to the Builder.
func (t *Table) Finish() {
	if t.s.Err() != nil {
		return
	}
	for row, line := range t.lines {
		if line != 0 {
			continue
		}
		if t.fallback == nil {
			t.s.FailAt(t.line, "there is no row for %s", t.rowName(row))
			return
		}
		copy(t.values[row*t.width:], t.fallback)
		t.lines[row] = t.fallbackLine
	}
	t.b.At(t.line).Table(t.child, t.parents, t.values)
	t.b.RowLines(t.child, t.lines)
}

// rowName names a row like "P(Lawn | Rain=no)".
func (t *Table) rowName(row int) string {
	if len(t.parents) == 0 {
		return "P(" + t.name + ")"
	}
	return "P(" + t.name + " | " + t.b.Declared().Configuration(t.parents, row) + ")"
}
