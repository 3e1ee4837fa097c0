// Package emit holds what the writers of the text formats share.
package emit

import (
	"io"
	"math"
	"slices"

	"github.com/juncture/juncture/format/internal/lex"
	"github.com/juncture/juncture/internal/decimal"
	"github.com/juncture/juncture/model"
)

// A Writer writes one model. It keeps its first error for [Writer.Finish].
type Writer struct {
	*decimal.Writer
	n     *model.Network
	notes []string
	err   error
}

// New returns a Writer, or refuses a model that the named format cannot hold before anything is written.
func New(w io.Writer, n *model.Network, format string, handles model.Features) (*Writer, error) {
	notes, err := Check(n, format, handles, nil)
	if err != nil {
		return nil, err
	}
	return &Writer{Writer: decimal.NewWriter(w), n: n, notes: notes}, nil
}

// Table returns the full table of variable v.
func (w *Writer) Table(v int) []float64 {
	table, err := w.n.FullTable(v)
	if err != nil {
		w.err = err
	}
	return table
}

// Family writes the head of the table of v, like "( Lawn | Rain, Sprinkler )".
func (w *Writer) Family(v int, names []string, separator string) {
	w.Print("( ", names[v])
	before := " | "
	for _, parent := range w.n.Variables[v].Parents {
		w.Print(before, names[parent])
		before = separator
	}
	w.Print(" )")
}

// Rows writes the table of v, which has parents, as BIF and DSC do. A row has a
// line, headed by what labels calls the state of each parent and then by colon.
func (w *Writer) Rows(v int, labels [][]string, colon string) {
	parents := w.n.Variables[v].Parents
	states := append(make([]int, 0, 16), make([]int, len(parents))...)
	for row := range slices.Chunk(w.Table(v), len(w.n.Variables[v].States)) {
		before := "  ("
		for i, parent := range parents {
			w.Print(before, labels[parent][states[i]])
			before = ", "
		}
		w.Print(")", colon, " ")
		w.Numbers(row, ", ")
		w.Print(";\n")
		for i, parent := range slices.Backward(parents) {
			if states[i]++; states[i] < len(labels[parent]) {
				break
			}
			states[i] = 0
		}
	}
}

// Finish flushes the text. It returns the notes on what was left out, and then the given ones.
func (w *Writer) Finish(notes ...string) ([]string, error) {
	if w.err == nil {
		w.err = w.Flush()
	}
	if w.err != nil {
		return nil, w.err
	}
	return append(w.notes, notes...), nil
}

// Pixel returns the nearest position with whole coordinates, or nil for nil.
func Pixel(p *model.Point) *model.Point {
	if p == nil {
		return nil
	}
	round := func(x float64) float64 { return math.Round(min(max(x, -lex.MaxCoordinate), lex.MaxCoordinate)) }
	return &model.Point{X: round(p.X), Y: round(p.Y)}
}

// Label returns the label of a variable that is written under the given name.
// One that was renamed and has no label keeps its old name there.
func Label(v *model.Variable, name string) string {
	if v.Label == "" && name != v.Name {
		return v.Name
	}
	return v.Label
}

// Probabilities prints each variable's probability block, which BIF and DSC share. A row's
// heading is followed by separator, and the table of a variable with no parents follows prior.
func (w *Writer) Probabilities(names []string, states [][]string, separator, prior string) {
	for v := range w.n.Variables {
		w.Print("probability ")
		w.Family(v, names, ", ")
		w.Print(" {\n")
		if len(w.n.Variables[v].Parents) > 0 {
			w.Rows(v, states, separator)
		} else {
			w.Print(prior)
			w.Numbers(w.Table(v), ", ")
			w.Print(";\n")
		}
		w.Print("}\n")
	}
}
