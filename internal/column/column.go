// Package column deals with the columns of a table that are no variables: weights, interventions, and those that pass through.
package column

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/internal/cell"
	"github.com/juncture/juncture/internal/display"
	"github.com/juncture/juncture/internal/spelling"
	"github.com/juncture/juncture/model"
)

// Find returns the column with a name or, failing that, with that name in another letter case.
func Find(names []string, name string) (int, error) {
	c := slices.Index(names, name)
	if c < 0 {
		c = slices.IndexFunc(names, func(other string) bool { return cell.Folded(other) == cell.Folded(name) })
	}
	if c < 0 {
		return c, fmt.Errorf("there is no column %q; the nearest are %q", name, spelling.Nearest(name, names, 3))
	}
	return c, nil
}

// Cells is a column of a table or of a block, with what places a fault in it.
type Cells struct {
	*dataset.Column
	Name, File string
	Lines      []int
	// Place, if set, knows where each value first stands, in place of File and Lines.
	Place func(code int) (file string, line int)
}

// Fault puts an error at the first cell that has a code.
func (c Cells) Fault(code int, err error) error {
	placed := &model.SourceError{File: c.File, Err: fmt.Errorf("column %q: %w", c.Name, err)}
	if c.Place != nil {
		placed.File, placed.Line = c.Place(code)
	} else if row := slices.Index(c.Codes, int32(code)); 0 <= row && row < len(c.Lines) {
		placed.Line = c.Lines[row]
	}
	return placed
}

// AllNumbers returns the number for each code of a column that must be numeric.
func (c Cells) AllNumbers() ([]float64, error) {
	numbers, err := c.Numbers()
	if err == nil || len(c.Values) == 0 {
		return numbers, nil
	}
	if stray := slices.IndexFunc(c.Values, func(text string) bool { return !cell.IsNumber(text) }); stray >= 0 {
		return nil, c.Fault(stray, fmt.Errorf("%q is not a number", c.Values[stray]))
	}
	return nil, c.Fault(0, err)
}

// Beyond these, a weight is surely a mistake, and sums of n ln n could leave the range of a float64.
const (
	LeastWeight = 1e-300
	MostWeight  = 1e15
)

// CheckWeight refuses a weight that is neither zero nor within the bounds.
func CheckWeight(w float64) error {
	if w == 0 || LeastWeight <= w && w <= MostWeight {
		return nil
	}
	return fmt.Errorf("the weight %g is not between 0 and %g", w, MostWeight)
}

// Weights appends each row's weight to a list.
func (c Cells) Weights(list []float64) ([]float64, error) {
	if gap := slices.Index(c.Values, ""); gap >= 0 || slices.Contains(c.Codes, dataset.Missing) {
		return nil, c.Fault(gap, errors.New("the weight is missing")) // -1 is also the code of a gap
	}
	numbers, err := c.AllNumbers()
	if err != nil {
		return nil, err
	}
	for code, weight := range numbers {
		if err := CheckWeight(weight); err != nil {
			return nil, c.Fault(code, err)
		}
	}
	list = slices.Grow(list, len(c.Codes))
	for _, code := range c.Codes {
		list = append(list, numbers[code])
	}
	return list, nil
}

// Forced marks, by variable and row, those that each cell lists. A variable that is never listed has nil.
func (c Cells) Forced(m *dataset.Matcher, variables []model.Variable) ([][]bool, error) {
	listed := make([][]int, 1+len(c.Values)) // a gap lists none
	for code, text := range c.Values {
		var err error
		if listed[1+code], err = listedIn(text, m, variables); err != nil {
			return nil, c.Fault(code, err)
		}
	}
	forced := make([][]bool, len(variables))
	for row, code := range c.Codes {
		for _, v := range listed[1+code] {
			if forced[v] == nil {
				forced[v] = make([]bool, len(c.Codes))
			}
			forced[v][row] = true
		}
	}
	return forced, nil
}

// listedIn returns the variables that a cell lists, with ";" or "," between them. A gap, or "none", lists none.
func listedIn(text string, m *dataset.Matcher, known []model.Variable) (variables []int, err error) {
	if v, err := m.Variable(text); v >= 0 || err != nil {
		return []int{v}, err
	}
	if text = strings.TrimSpace(text); m.IsMissing(text) || strings.EqualFold(text, "none") {
		return nil, nil
	}
	for _, name := range strings.FieldsFunc(text, func(r rune) bool { return r == ';' || r == ',' }) {
		v, err := m.Variable(name)
		if err == nil && v < 0 {
			_, err = (&model.Network{Variables: known}).Find(strings.TrimSpace(name))
		}
		if err != nil {
			return nil, err
		}
		variables = append(variables, v)
	}
	return variables, nil
}

// Unrelated is the error for a table in which no column is a variable of the model.
func Unrelated(n *model.Network, columns []string) error {
	var variables []string
	for v := range n.Variables {
		variables = append(variables, n.Variables[v].Name)
	}
	return fmt.Errorf("no column is a variable of the model: the file has %s, and the model %s", display.List(columns), display.List(variables))
}
