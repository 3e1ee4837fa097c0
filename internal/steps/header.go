package steps

import (
	"fmt"
	"slices"
	"strings"

	"github.com/juncture/juncture/internal/display"
	"github.com/juncture/juncture/internal/spelling"
	"github.com/juncture/juncture/model"
)

// A header says what each column of a table holds.
type header struct {
	variables        []int // by column; none if it is no variable's own
	sequence, weight int   // columns, or none
	passed           []int // columns
	clock            int   // a column named step that is no variable, or none
	spans            []span
	steps            int // in a row
}

// A span is the run of columns that a variable has in a wide table.
type span struct{ variable, first, steps int }

func (r *Reader) readHeader() (err error) {
	h, names := &r.header, r.source.Columns()
	if h.sequence, err = r.claim(r.options.Sequence, "sequences"); err != nil {
		return err
	}
	if _, lacks := r.m.Network().Find(SequenceColumn); r.options.Sequence == "" && lacks != nil {
		h.sequence, _ = r.claim(SequenceColumn, "")
	}
	if h.weight, err = r.claim(r.options.Weight, "weights"); err != nil {
		return err
	}
	for _, text := range r.options.Wide {
		s, err := r.parseSpan(text, names)
		switch {
		case err != nil:
			return err
		case slices.ContainsFunc(h.spans, func(other span) bool { return other.variable == s.variable }):
			return fmt.Errorf("%q is given columns twice", r.m.Network().Variables[s.variable].Name)
		case r.m.InFirstSlice(s.variable) && s.steps > 1:
			return fmt.Errorf("%q is about the start, so it takes one column", text)
		case r.m.InFirstSlice(s.variable):
		case h.steps != 0 && h.steps != s.steps:
			return fmt.Errorf("%q has %d columns, and another variable has %d", text, s.steps, h.steps)
		default:
			h.steps = s.steps
		}
		h.spans = append(h.spans, s)
	}
	if h.steps, h.clock = max(h.steps, 1), none; h.spans == nil {
		h.clock, _ = r.claim("step", "")
	}
	return r.matchVariables(r.options.Pass)
}

func findColumn(names []string, name string) int {
	if c := slices.Index(names, name); c >= 0 {
		return c
	}
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(strings.TrimSpace(other), strings.TrimSpace(name)) })
}

// claim finds the column that an option names.
func (r *Reader) claim(name, of string) (int, error) {
	if name == "" {
		return none, nil
	}
	names := r.source.Columns()
	c := findColumn(names, name)
	if c < 0 {
		return none, fmt.Errorf("there is no column %q for the %s; the nearest are %s", name, of, display.List(spelling.Nearest(name, names, 3)))
	}
	if v, err := r.matcher.Variable(names[c]); v >= 0 || err != nil {
		return none, fmt.Errorf("the column %q is a variable of the model, so it cannot hold the %s", name, of)
	}
	return c, nil
}

// parseSpan reads VAR=FIRST:LAST or VAR=COLUMN, in which the names may hold those marks themselves.
func (r *Reader) parseSpan(text string, names []string) (span, error) {
	fault := fmt.Errorf("%q must be a variable of the model, =, and then a column or FIRST:LAST", text)
	for i := range text {
		v, err := r.m.Network().Find(text[:i])
		if text[i] != '=' || err != nil || !r.hasStates(v) {
			continue
		}
		columns := text[i+1:]
		if c := findColumn(names, columns); c >= 0 {
			return span{v, c, 1}, nil
		}
		for j := range columns {
			if columns[j] != ':' {
				continue
			}
			if first, last := findColumn(names, columns[:j]), findColumn(names, columns[j+1:]); 0 <= first && first <= last {
				return span{v, first, last - first + 1}, nil
			}
		}
		fault = fmt.Errorf("%q is no column, nor two in their order with a colon between them: the file has %s", columns, display.List(names))
	}
	return span{}, fault
}

// matchVariables finds the variables of the columns, of which JSON lines may bring more at any time.
func (r *Reader) matchVariables(pass bool) (err error) {
	h, names, known := &r.header, r.source.Columns(), len(r.header.variables)
	if h.variables, err = r.matcher.Variables(names); err != nil {
		return err
	}
	var foreign []string
	for c, v := range h.variables {
		switch {
		case slices.ContainsFunc(h.spans, func(s span) bool { return s.first <= c && c < s.first+s.steps }):
			h.variables[c] = none
		case v >= 0 && slices.ContainsFunc(h.spans, func(s span) bool { return s.variable == v }):
			return fmt.Errorf("%q has a column of its own besides those that it is given", names[c])
		case v >= 0 && r.hasStates(v):
		case c == h.sequence || c == h.weight || c < known:
			h.variables[c] = none
		default:
			h.variables[c], foreign = none, append(foreign, names[c])
			if pass {
				h.passed = append(h.passed, c)
			}
		}
	}
	if foreign == nil {
		return nil
	}
	if h.spans == nil && slices.Max(h.variables) == none {
		var variables []string
		for v := range r.m.Network().Variables {
			variables = append(variables, r.m.Network().Variables[v].Name)
		}
		return fmt.Errorf("no column is a variable of the model: the file has %s, and the model %s", display.List(names), display.List(variables))
	}
	fate := "ignored"
	if pass {
		fate = "passed through"
	}
	r.options.Note("not in the model, so " + fate + ": " + display.List(foreign))
	return nil
}

const none = -1

func (r *Reader) hasStates(v int) bool { return r.m.Network().Variables[v].Kind != model.Utility }
