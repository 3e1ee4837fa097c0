package learn

import (
	"errors"
	"slices"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/internal/column"
	"github.com/juncture/juncture/model"
)

// A source is some rows of a table.
type source struct {
	*dataset.Table
	rows []int // nil means all
	file string
	// census, if set, stands for the rows, and the table has each of its values once.
	census *Census
}

func pick[T any](all []T, rows []int) []T {
	if rows == nil || all == nil {
		return all
	}
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = all[row]
	}
	return picked
}

func (s source) codes(c int) []int32 { return pick(s.Columns[c].Codes, s.rows) }

// length is the number of rows in the whole table.
func (s source) length() int {
	if s.census != nil {
		return s.census.Rows
	}
	return len(s.Columns[0].Codes)
}

func (s source) gaps(c int) int {
	if s.census != nil {
		return s.census.Columns[c].Missing
	}
	if s.Gaps != nil && len(s.Gaps) == 0 {
		return 0
	}
	return gapsIn(s.Columns[c].Codes)
}

func gapsIn(codes []int32) (gaps int) {
	for _, code := range codes {
		gaps += int(uint32(code) >> 31)
	}
	return gaps
}

func (s source) size() int {
	if s.rows != nil || len(s.Columns) == 0 {
		return len(s.rows)
	}
	return s.length()
}

// place puts an error in the table's file.
func (s source) place(err error) error {
	if err == nil || errors.As(err, new(*model.SourceError)) {
		return err
	}
	return &model.SourceError{File: s.file, Err: err}
}

// cells returns a column with all its rows.
func (s source) cells(c int) column.Cells {
	cells := column.Cells{Column: &s.Columns[c], Name: s.Names[c], File: s.file, Lines: s.Lines}
	if s.census != nil {
		cells.Place = func(code int) (string, int) { return s.census.Columns[c].Files[code], s.census.Columns[c].Lines[code] }
	}
	return cells
}

func (s source) find(name string) (int, error) { return column.Find(s.Names, name) }

// weights reads the cases that each row stands for.
func (s source) weights(name string, kind Weighting) ([]float64, error) {
	c, err := s.find(name)
	if err != nil {
		return nil, err
	}
	weights, err := s.cells(c).Weights(nil)
	if kind == Survey {
		scaleToRows(weights)
	}
	return pick(weights, s.rows), err
}

// scaleToRows gives the weights that are not zero a mean of 1.
func scaleToRows(weights []float64) {
	total, rows := sum(weights), 0.0
	for _, weight := range weights {
		if weight > 0 {
			rows++
		}
	}
	for row, weight := range weights {
		if weight > 0 {
			weights[row] = max(weight*rows/total, column.LeastWeight)
		}
	}
}

// forced reads a column that lists the variables that were set in each row.
func (s source) forced(name string, m *dataset.Matcher, variables []model.Variable) ([][]bool, error) {
	c, err := s.find(name)
	if err != nil {
		return nil, err
	}
	forced, err := s.cells(c).Forced(m, variables)
	for v := range forced {
		forced[v] = pick(forced[v], s.rows)
	}
	return forced, err
}

// states reads column c as states of variable v.
func (s source) states(c int, m *dataset.Matcher, v int, inPlace bool) ([]int32, error) {
	stateOf, err := m.Recode(&s.Columns[c], v)
	if err != nil {
		return nil, s.cells(c).Fault(len(stateOf), err)
	}
	stateOf = append([]int32{dataset.Missing}, stateOf...)
	states := s.codes(c)
	if !inPlace && s.rows == nil {
		states = slices.Clone(states)
	}
	if slices.Contains(stateOf[1:], dataset.Missing) {
		for _, code := range states {
			if code != dataset.Missing && stateOf[1+code] == dataset.Missing {
				m.Gaps[s.Columns[c].Values[code]]++
			}
		}
	}
	for row, code := range states {
		states[row] = stateOf[1+code]
	}
	return states, nil
}
