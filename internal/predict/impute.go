package predict

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/internal/column"
)

// An imputer prints the cases as they came, with each gap in a variable's column filled: see
// [filling]. Beside each such column goes that state's probability, which is empty where the cell was given.
type imputer struct {
	*run
	variables []int // by column; -1 if it is none
	width     int   // the states of the reported variables
	sink      dataset.Sink
}

// newImputer reports the variables that have a column.
func (r *run) newImputer() (*imputer, error) {
	n, names := r.tree.Network(), r.source.Columns()
	variables, err := r.variablesOf(names, false)
	if err != nil {
		return nil, err
	}
	o := &imputer{run: r, variables: variables}
	r.reported, r.passed = nil, slices.Clone(names)
	for c, v := range variables {
		if v >= 0 {
			r.reported, o.width = append(r.reported, v), o.width+len(n.Variables[v].States)
		} else {
			r.summary.foreign = append(r.summary.foreign, names[c])
		}
	}
	if r.reported == nil {
		return nil, column.Unrelated(n, names)
	}
	return o, nil
}

func (o *imputer) open(out io.Writer) (err error) {
	var own []string
	for c, v := range o.variables {
		if v >= 0 {
			own = append(own, o.passed[c]+"_probability")
		}
	}
	var fields []dataset.Field
	types := o.source.Types()
	for c, name := range o.passedNames(append(own, "error")) {
		if o.variables[c] < 0 {
			fields = append(fields, dataset.Field{Name: name, Type: types[c]})
		} else {
			fields, own = append(fields, dataset.Field{Name: name}, dataset.Field{Name: own[0], Numeric: true}), own[1:]
		}
	}
	o.sink, err = o.newSink(out, append(fields, dataset.Field{Name: "error"}))
	return err
}

var errLateKey = errors.New("a key first appears after the columns were set: give it on the first line too")

// take decodes JSON lines in turn, as plain tables, because they may add columns.
func (o *imputer) take(j *job, rows int) error {
	if o.source.Format() != dataset.JSONLines {
		return o.source.Cut(&j.block, rows)
	}
	if err := o.source.Read(&j.block, rows); err != nil || len(j.block.Columns) <= len(o.variables) {
		return err
	}
	return o.source.Fault(0, fmt.Errorf("%q: %w", o.source.Columns()[len(o.variables)], errLateKey))
}

func (o *imputer) encode(j *job) {
	n, rows, network := j.cases.N, &j.rows, o.tree.Network()
	j.best = slices.Grow(j.best[:0], n*(len(o.reported)+1))[:n*(len(o.reported)+1)]
	rows.N, rows.Text = n, append(rows.Text[:0], j.block.Columns...)
	rows.Numbers = slices.Grow(rows.Numbers[:0], n*len(o.reported))[:n*len(o.reported)]
	t, first := 0, 0
	for c, v := range o.variables {
		if v < 0 {
			continue
		}
		given, states := &j.block.Columns[c], network.Variables[v].States
		filled := dataset.Column{Values: slices.Concat(given.Values, states), Codes: j.best[t*n:][:n]}
		for row, code := range given.Codes {
			probability := math.NaN() // a gap
			if j.cases.States[row*len(network.Variables)+v] == dataset.Missing && j.results.Errors[row] == nil {
				p := j.results.Probabilities[row*o.width+first:][:len(states)]
				best := j.filling.states[row*len(network.Variables)+v]
				code, probability = int32(len(given.Values))+best, p[best]
			}
			filled.Codes[row], rows.Numbers[row*len(o.reported)+t] = code, probability
		}
		rows.Text[c], t, first = filled, t+1, first+len(states)
	}
	rows.Text = append(rows.Text, faultColumn(j.results.Errors, j.best[t*n:]))
	if writer, ok := o.sink.(*dataset.Writer); ok {
		writer.Encode(rows)
	}
}

func (o *imputer) write(j *job) error { return o.sink.Write(&j.rows) }
func (o *imputer) close() error       { return o.sink.Close() }
