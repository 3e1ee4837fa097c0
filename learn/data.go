package learn

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/juncture/juncture/fit"
	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/internal/column"
	"github.com/juncture/juncture/internal/count"
	"github.com/juncture/juncture/internal/spelling"
	"github.com/juncture/juncture/learn/internal/search"
	"github.com/juncture/juncture/model"
)

// Data is cases to learn from. Rows may have gaps and any weights, whole or not.
type Data struct {
	// Variables declares each column's name, states and bins.
	Variables []model.Variable
	fit.Data
	// Gaps counts the cells that were read as missing, by their text. It is only for reports.
	Gaps map[string]int
	// Remote, if set, takes the place of the columns in [Structure], [Model] and [Data.Fit]. Hidden variables cannot then be sought.
	Remote Remote
}

// ErrNoCases reports a table with no rows, or none of any weight.
var ErrNoCases = errors.New("there are no cases to learn from")

// Fit returns the network with these parents and its tables fitted, by EM if cells are missing.
func (d *Data) Fit(ctx context.Context, parents graph.Directed, opt fit.Options) (*fit.Result, error) {
	n, err := d.uniform(parents)
	if err != nil {
		return nil, err
	}
	fitted, _, err := d.refit(ctx, n, opt, false)
	return fitted, err
}

// refit fits the tables of n, whose first variables are those of the data and whose others are hidden.
// On request it also returns the expected counts in the result.
func (d *Data) refit(ctx context.Context, n *model.Network, opt fit.Options, count bool) (*fit.Result, [][]float64, error) {
	fitter, err := fit.New(n, opt)
	if err != nil {
		return nil, nil, err
	}
	source, err := d.source(ctx, fitter, n)
	if rows, held := source.(*fit.Rows); held {
		defer rows.Close()
	}
	if err != nil {
		return nil, nil, err
	}
	fitted, err := fitter.Run(ctx, source)
	if err != nil || !count {
		return fitted, nil, err
	}
	expected, err := source.Expect(ctx, fitted.Network)
	if err != nil {
		return nil, nil, err
	}
	return fitted, expected.Counts, nil
}

func (d *Data) source(ctx context.Context, fitter *fit.Fitter, n *model.Network) (fit.Source, error) {
	if d.Remote != nil {
		return d.Remote.Source(n)
	}
	rows, err := fitter.NewRows()
	if err != nil {
		return nil, err
	}
	return rows, rows.Add(ctx, d.padded(n))
}

// padded returns the cases with a nil column for each of n's variables after the data's own.
func (d *Data) padded(n *model.Network) *fit.Data {
	cases, hidden := d.Data, len(n.Variables)-len(d.Variables)
	if cases.Columns = slices.Concat(d.Columns, make([][]int32, hidden)); d.Forced != nil {
		cases.Forced = slices.Concat(d.Forced, make([][]bool, hidden))
	}
	return &cases
}

// uniform returns the network with these parents and uniform tables.
func (d *Data) uniform(parents graph.Directed) (*model.Network, error) {
	if err := d.checkGraph(parents); err != nil {
		return nil, err
	}
	variables := slices.Clone(d.Variables)
	for v := range variables {
		variables[v].Parents = parents[v]
	}
	return fit.Uniform(variables)
}

// find returns the index of the named variable, or a [*model.NameError].
func (d *Data) find(name string) (int, error) {
	names := make([]string, len(d.Variables))
	for v := range d.Variables {
		if names[v] = d.Variables[v].Name; names[v] == name {
			return v, nil
		}
	}
	return -1, &model.NameError{Name: name, Nearest: spelling.Nearest(name, names, 3)}
}

func (d *Data) checkGraph(g graph.Directed) error {
	if len(g) != len(d.Variables) {
		return fmt.Errorf("the graph has %d variables, and the data %d", len(g), len(d.Variables))
	}
	for v, parents := range g {
		for i, parent := range parents {
			if parent < 0 || parent >= len(g) {
				return fmt.Errorf("%q has the parent %d, and there are %d variables", d.Variables[v].Name, parent, len(g))
			}
			if slices.Contains(parents[:i], parent) {
				return fmt.Errorf("%q has the parent %q twice", d.Variables[v].Name, d.Variables[parent].Name)
			}
		}
	}
	if search.IsAcyclic(g) {
		return nil
	}
	for v, parents := range g {
		if i := slices.IndexFunc(parents, func(parent int) bool { return search.Reaches(g, v, parent) }); i >= 0 {
			return fmt.Errorf("the arc %s -> %s lies on a cycle", d.Variables[parents[i]].Name, d.Variables[v].Name)
		}
	}
	return nil
}

// heading checks the variables, and returns rows that have no columns yet.
func (d *Data) heading() (*count.Rows, error) {
	r := new(count.Rows)
	if len(d.Variables) == 0 {
		return nil, errors.New("the data needs variables, and a column for each")
	}
	for v := range d.Variables {
		name, card := d.Variables[v].Name, len(d.Variables[v].States)
		switch {
		case card == 0:
			return nil, fmt.Errorf("%q has no states", name)
		case card > count.MaxStates:
			return nil, fmt.Errorf("%w: %q has %d states, and may have %d", model.ErrLimit, name, card, count.MaxStates)
		}
		r.Cards = append(r.Cards, card)
	}
	return r, nil
}

// rows checks the data, and returns it in the form that is counted.
func (d *Data) rows() (*count.Rows, error) {
	r, err := d.heading()
	switch n := len(d.Variables); {
	case err != nil:
		return nil, err
	case d.Remote != nil:
		return nil, errRemote
	case len(d.Columns) != n || d.Forced != nil && len(d.Forced) != n:
		return nil, errors.New("the data needs a column for each variable")
	}
	r.Columns, r.Weights, r.Forced = d.Columns, d.Weights, d.Forced
	length := len(d.Columns[0])
	for v, states := range d.Columns {
		name, card := d.Variables[v].Name, r.Cards[v]
		if len(states) != length || d.Forced != nil && d.Forced[v] != nil && len(d.Forced[v]) != length {
			return nil, fmt.Errorf("the columns of %q and %q differ in length", d.Variables[0].Name, name)
		}
		for row, state := range states {
			if uint32(state+1) > uint32(card) {
				return nil, fmt.Errorf("row %d: %q has no state %d", row+1, name, state)
			}
		}
	}
	return r, checkWeights(d.Weights, length)
}

func checkWeights(weights []float64, rows int) error {
	if weights != nil && len(weights) != rows {
		return fmt.Errorf("there are %d weights for %d rows", len(weights), rows)
	}
	for row, weight := range weights {
		if err := column.CheckWeight(weight); err != nil {
			return fmt.Errorf("row %d: %w", row+1, err)
		}
	}
	if rows == 0 || weights != nil && slices.Max(weights) == 0 {
		return ErrNoCases
	}
	if rows > math.MaxInt32/2 {
		return fmt.Errorf("%w: there are too many rows", model.ErrLimit)
	}
	return nil
}
