package api

import (
	"bufio"
	"io"
	"math"
	"slices"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/internal/column"
	"github.com/juncture/juncture/internal/jsonscan"
	"github.com/juncture/juncture/internal/steps"
	"github.com/juncture/juncture/model"
	"github.com/juncture/juncture/temporal"
)

// StepOutput says where the results of a [Filtering] go.
type StepOutput struct {
	To     io.Writer
	Format string // JSON lines are nested by variable; the rest are flat tables
	// Table, if set, makes the sink for a flat table, in place of a file in Format.
	Table func([]dataset.Field) dataset.Sink
	// Named adds the name of each step's sequence.
	Named bool
	// Passed are the columns that pass through: see [steps.Reader.Passed].
	Passed []dataset.Field
	// Progress, if set, is told how many results have been written.
	Progress func(steps int)
}

// A StepWriter gathers the results of steps, and writes them some at a time.
type StepWriter struct {
	StepOutput
	sink      dataset.Sink
	rows      dataset.Rows
	targets   []*model.Variable
	width     int // the targets' states
	decisions []int
	name      string // of the present sequence
	column    int    // the next text column of the present row
	free      int    // how many text columns, from the first, get their values from addCell
	textBytes int    // of those values
	written   int
}

// A stepLayout lists the columns of the results, and what comes before each in a line of JSON.
type stepLayout struct {
	fields []dataset.Field
	labels []string // empty for a column that JSON leaves out
	before string   // what the next label starts with
}

func (l *stepLayout) add(name string, numeric bool, key string) {
	l.fields, l.labels = append(l.fields, dataset.Field{Name: name, Numeric: numeric}), append(l.labels, l.before+jsonscan.Quote(key)+":")
	l.before = ","
}

// pass inserts columns of the input before the field at an index, which must be outside any JSON object.
func (l *stepLayout) pass(at int, passed []dataset.Field) {
	own := []string{"marginals", "assignment", "action", "expected_utility"}
	for _, field := range l.fields {
		own = append(own, field.Name)
	}
	var names []string
	for _, field := range passed {
		names = append(names, field.Name)
	}
	names, _ = column.PassedNames(names, own)
	for i, name := range names {
		l.fields = slices.Insert(l.fields, at+i, dataset.Field{Name: name, Type: passed[i].Type})
		l.labels = slices.Insert(l.labels, at+i, ","+jsonscan.Quote(name)+":")
	}
}

// nest adds a JSON object with a member for each variable.
func (l *stepLayout) nest(key string, variables []*model.Variable, add func(*model.Variable)) {
	l.before += jsonscan.Quote(key) + ":{"
	for _, v := range variables {
		add(v)
	}
	if len(variables) > 0 {
		l.before = l.before[:len(l.before)-1]
	}
	l.before += "},"
}

// byState adds a number for each state of a variable, such as P(rain=yes).
func (l *stepLayout) byState(function string, v *model.Variable) {
	l.before += jsonscan.Quote(v.Name) + ":{"
	for _, state := range v.States {
		l.add(function+"("+v.Name+"="+state+")", true, state)
	}
	l.before = "},"
}

// NewWriter starts the results.
func (f *Filtering) NewWriter(output StepOutput) (w *StepWriter, err error) {
	n, l := f.model.Network(), &stepLayout{before: "{"}
	w = &StepWriter{StepOutput: output}
	if output.Named {
		l.add(steps.SequenceColumn, false, steps.SequenceColumn)
		w.rows.Text = append(w.rows.Text, dataset.Column{})
	}
	l.add("step", true, "step")
	l.fields[len(l.fields)-1].Type = dataset.Integer
	afterStep := len(l.fields)
	w.rows.Text = append(w.rows.Text, make([]dataset.Column, len(output.Passed))...)
	for _, v := range f.targets {
		w.targets, w.width = append(w.targets, &n.Variables[v]), w.width+len(n.Variables[v].States)
		w.rows.Text = append(w.rows.Text, dataset.Column{Values: n.Variables[v].States})
	}
	if f.decoder != nil {
		l.nest("assignment", w.targets, func(v *model.Variable) { l.add(v.Name+"_predicted", false, v.Name) })
		l.add("log_probability", true, "log_probability")
	} else {
		l.nest("marginals", w.targets, func(v *model.Variable) {
			l.fields, l.labels = append(l.fields, dataset.Field{Name: v.Name + "_predicted"}), append(l.labels, "")
			l.byState("P", v)
		})
		l.add("log_evidence", true, "log_evidence")
	}
	if f.agent != nil {
		var decisions []*model.Variable
		w.decisions = f.agent.Decisions()
		for _, d := range w.decisions {
			decisions, w.rows.Text = append(decisions, &n.Variables[d]), append(w.rows.Text, dataset.Column{Values: n.Variables[d].States})
		}
		l.nest("action", decisions, func(v *model.Variable) { l.add(v.Name+"_chosen", false, v.Name) })
		l.nest("expected_utility", decisions, func(v *model.Variable) { l.byState("EU", v) })
	}
	l.pass(afterStep, output.Passed)
	switch {
	case output.Table != nil:
		w.sink = output.Table(l.fields)
	case output.Format == dataset.JSONLines:
		w.sink = newStepLines(output.To, l)
	default:
		w.sink, err = dataset.NewWriter(output.To, output.Format, l.fields)
	}
	return w, err
}

func (w *StepWriter) addText(code int) {
	column := &w.rows.Text[w.column]
	column.Codes = append(column.Codes, int32(code))
	w.column++
}

func (w *StepWriter) addGaps(count int) {
	for range count {
		w.rows.Numbers = append(w.rows.Numbers, math.NaN())
	}
}

// addCell adds text to a column whose values are not known in advance.
func (w *StepWriter) addCell(text string) {
	column := &w.rows.Text[w.column]
	if len(column.Values) == 0 || column.Values[len(column.Values)-1] != text {
		column.Values, w.textBytes = append(column.Values, text), w.textBytes+len(text)
	}
	w.addText(len(column.Values) - 1)
}

// begin starts a row. Its cells that pass through are those at an index among some steps'.
func (w *StepWriter) begin(step int, passed []string, index int) {
	w.rows.N, w.column, w.rows.Numbers = w.rows.N+1, 0, append(w.rows.Numbers, float64(step))
	if w.Named {
		w.addCell(w.name)
	}
	for _, cell := range passed[index*len(w.Passed):][:len(w.Passed)] {
		w.addCell(cell)
	}
	w.free = w.column
}

// addBelief leaves gaps if the marginals are nil.
func (w *StepWriter) addBelief(marginals []float64, logEvidence float64) {
	if marginals == nil {
		w.addGaps(w.width)
	}
	w.rows.Numbers = append(append(w.rows.Numbers, marginals...), logEvidence)
	for _, v := range w.targets {
		best := dataset.Missing
		if marginals != nil {
			best = 0
			for s, p := range marginals[:len(v.States)] {
				if p > marginals[best] {
					best = s
				}
			}
			marginals = marginals[len(v.States):]
		}
		w.addText(best)
	}
}

func (w *StepWriter) addPath(states []int32, logProbability float64) {
	for _, state := range states {
		w.addText(int(state))
	}
	w.rows.Numbers = append(w.rows.Numbers, logProbability)
}

// addActions leaves gaps for the decisions that are not to be taken now.
func (w *StepWriter) addActions(actions []temporal.Action) {
	for _, d := range w.decisions {
		action := temporal.Action{Option: dataset.Missing}
		for _, own := range actions {
			if own.Decision == d {
				action = own
			}
		}
		w.rows.Numbers = append(w.rows.Numbers, action.Values...)
		w.addGaps(len(w.rows.Text[w.column].Values) - len(action.Values))
		w.addText(action.Option)
	}
}

// end completes a row.
func (w *StepWriter) end() error {
	const mostNumbers = 1 << 14 // which stay in the cache until they are written
	if len(w.rows.Numbers) < mostNumbers && w.textBytes < 8*mostNumbers {
		return nil
	}
	return w.flush()
}

func (w *StepWriter) flush() error {
	if w.rows.N == 0 {
		return nil
	}
	err := w.sink.Write(&w.rows)
	if w.written += w.rows.N; w.Progress != nil {
		w.Progress(w.written)
	}
	w.rows.N, w.rows.Numbers = 0, w.rows.Numbers[:0]
	for i := range w.rows.Text {
		w.rows.Text[i].Codes = w.rows.Text[i].Codes[:0]
	}
	for i := range w.free {
		w.rows.Text[i].Values = nil
	}
	w.textBytes = 0
	if buffer, ok := w.To.(*bufio.Writer); ok && err == nil {
		return buffer.Flush() // whoever sends the steps may be waiting for these answers
	}
	return err
}

// Close completes the results.
func (w *StepWriter) Close() error {
	if err := w.flush(); err != nil {
		return err
	}
	return w.sink.Close()
}
