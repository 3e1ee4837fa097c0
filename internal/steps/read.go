// Package steps reads the sequences of a two-slice model from a table, as a stream or whole.
package steps

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/model"
	"github.com/juncture/juncture/temporal"
)

// SequenceColumn is the column that tells sequences apart, unless another is named.
const SequenceColumn = "sequence"

// Options tunes [NewReader]. Options{} is ready to use.
type Options struct {
	// Missing are the texts that stand for a gap, as in [dataset.NewMatcher].
	Missing []string
	// Sequence names the column that tells sequences apart. Their rows must lie together, in order.
	Sequence string
	// Weight names the column that says, in the first row of each sequence, how many cases it stands for.
	Weight string
	// Wide makes each row a whole sequence. Each entry, like "state=Jan:Dec", gives a variable the
	// columns from one to another, a step each. A variable's own column then holds at every step.
	Wide []string
	// Pass keeps the cells of the columns that the model lacks, such as times. [Reader.Passed] lists them.
	Pass bool
	// Note, if set, is told at once of what is passed over, and at the end of what was read as missing.
	Note func(string)
}

// A Reader takes steps from a table with a column for each observed variable, in constant memory but for the names of sequences.
// Open the table with [dataset.Options.ByPosition], so that an empty row is a step.
type Reader struct {
	m       *temporal.Model
	options Options
	source  *dataset.Reader
	matcher *dataset.Matcher
	header  header
	rows    dataset.Block
	names   map[string]bool // of the sequences so far, if a column has them
	latest  Start
	clock   float64 // the latest number in this sequence's column of steps
	count   int     // of sequences
}

// A Block is a run of steps. The zero value is ready for [Reader.Read].
type Block struct {
	Lines  []int   // by step
	States []int32 // by step: the findings, with one for each variable
	Starts []Start // of the sequences that start in this block
	// Passed holds, by step, a cell for each of [Reader.Passed].
	Passed []string
}

// A Start is the first step of a sequence.
type Start struct {
	At     int // in the block
	Name   string
	Weight float64
}

// NewReader matches the table's columns to the variables.
func NewReader(m *temporal.Model, source *dataset.Reader, opt Options) (*Reader, error) {
	r := &Reader{m: m, options: opt, source: source, matcher: dataset.NewMatcher(m.Network(), opt.Missing), names: map[string]bool{}}
	if r.matcher.Gaps = map[string]int{}; opt.Note == nil {
		r.options.Note = func(string) {}
	}
	if err := r.readHeader(); err != nil {
		return nil, source.Fault(0, err)
	}
	return r, nil
}

// Named reports whether the table may hold several sequences.
func (r *Reader) Named() bool { return r.header.sequence != none || r.header.spans != nil }

// Passed returns the columns that [Options.Pass] keeps. A key that comes late in JSON lines is not among them.
func (r *Reader) Passed() (fields []dataset.Field) {
	names, types := r.source.Columns(), r.source.Types()
	for _, c := range r.header.passed {
		fields = append(fields, dataset.Field{Name: names[c], Type: types[c]})
	}
	return fields
}

// Fault places an error at a line of the table.
func (r *Reader) Fault(line int, err error) error { return r.source.Fault(line, err) }

// Read fills b with the next steps, reusing its memory, or returns [io.EOF]. On a live stream they are those that have come.
func (r *Reader) Read(b *Block) error {
	const mostRows, mostCells = 2048, 1 << 18
	variables, h := len(r.m.Network().Variables), &r.header
	err := r.source.Read(&r.rows, max(min(mostRows, mostCells/(h.steps*(variables+len(h.passed)))), 1))
	if errors.Is(err, io.EOF) {
		r.finalNotes()
	}
	if err != nil {
		return err
	}
	if len(r.source.Columns()) > len(h.variables) {
		if err := r.matchVariables(false); err != nil {
			return r.Fault(0, err)
		}
	}
	b.Lines, b.Starts, b.Passed = b.Lines[:0], b.Starts[:0], b.Passed[:0]
	for row, line := range r.rows.Lines {
		for range h.steps {
			b.Lines = append(b.Lines, line)
			for _, c := range h.passed {
				b.Passed = append(b.Passed, r.rows.Columns[c].Cell(row))
			}
		}
	}
	b.States = slices.Grow(b.States[:0], len(b.Lines)*variables)[:len(b.Lines)*variables]
	for i := range b.States {
		b.States[i] = temporal.Unobserved
	}
	if err = r.readStates(b); err == nil {
		err = r.findStarts(b)
	}
	if err != nil {
		return r.Fault(0, err)
	}
	return nil
}

func (r *Reader) readStates(b *Block) (err error) {
	variables, h := len(r.m.Network().Variables), &r.header
	read := func(step, column, v int) {
		if err == nil {
			err = r.matcher.States(b.States[step*variables+v:], h.steps*variables, &r.rows, column, v)
		}
	}
	for column, v := range h.variables {
		if v == none {
			continue
		}
		read(0, column, v)
		for step := 0; !r.m.InFirstSlice(v) && h.steps > 1 && step < len(b.Lines); step++ {
			b.States[step*variables+v] = b.States[(step-step%h.steps)*variables+v]
		}
	}
	for _, s := range h.spans {
		for step := range s.steps {
			read(step, s.first+step, s.variable)
		}
	}
	return err
}

func (r *Reader) findStarts(b *Block) (err error) {
	h := &r.header
	for row, line := range r.rows.Lines {
		name := ""
		if h.sequence != none {
			if name = strings.TrimSpace(r.rows.Columns[h.sequence].Cell(row)); name == "" {
				return &model.SourceError{Line: line, Err: fmt.Errorf("column %d does not say which sequence the row is in", h.sequence+1)}
			}
		} else if h.spans != nil {
			name = strconv.Itoa(r.count + 1)
		}
		if r.count == 0 || name != r.latest.Name || h.spans != nil {
			if r.names[name] {
				return &model.SourceError{Line: line, Err: fmt.Errorf("the sequence %q has ended already: its rows must lie together", name)}
			}
			if r.latest = (Start{At: row * h.steps, Name: strings.Clone(name), Weight: 1}); h.spans == nil {
				r.names[r.latest.Name] = true
			}
			if r.latest.Weight, err = r.weight(row, true); err != nil {
				return err
			}
			r.count, r.clock, b.Starts = r.count+1, math.Inf(-1), append(b.Starts, r.latest)
		} else if _, err := r.weight(row, false); err != nil {
			return err
		}
		if err := r.checkOrder(row); err != nil {
			return err
		}
	}
	return nil
}

// checkOrder refuses numbered steps that do not rise: they were shuffled, or are those of several sequences.
func (r *Reader) checkOrder(row int) error {
	if r.header.clock == none {
		return nil
	}
	if step, err := strconv.ParseFloat(strings.TrimSpace(r.rows.Columns[r.header.clock].Cell(row)), 64); err == nil {
		if step <= r.clock {
			return &model.SourceError{Line: r.rows.Lines[row], Err: fmt.Errorf(
				"step %.15g comes after step %.15g: put the rows in order, or say which column tells the sequences apart", step, r.clock)}
		}
		r.clock = step
	}
	return nil
}

// weight returns that of a sequence's first row. A later row may repeat it.
func (r *Reader) weight(row int, first bool) (float64, error) {
	if r.header.weight == none {
		return 1, nil
	}
	cell := strings.TrimSpace(r.rows.Columns[r.header.weight].Cell(row))
	if !first && cell == "" {
		return r.latest.Weight, nil
	}
	numbers, err := (&dataset.Column{Values: []string{cell}}).Numbers()
	switch {
	case errors.Is(err, dataset.ErrNotNumeric):
		err = fmt.Errorf("the weight %q is not a number", cell)
	case err != nil:
	case first || numbers[0] == r.latest.Weight:
		return numbers[0], nil
	default:
		err = fmt.Errorf("a weight is that of a whole sequence, and this one began with %g, not %s", r.latest.Weight, cell)
	}
	return 0, &model.SourceError{Line: r.rows.Lines[row], Err: fmt.Errorf("column %d: %w", r.header.weight+1, err)}
}

func (r *Reader) finalNotes() {
	for _, note := range r.source.Notes() {
		r.options.Note(note)
	}
	if len(r.matcher.Gaps) > 0 {
		r.options.Note(dataset.DescribeGaps(r.matcher.Gaps))
	}
}
