package model

import (
	"fmt"
	"slices"
)

// FullTable returns the table of variable v, with a Function or a NoisyMax
// written out. The result may be the network's own and must not be changed.
// The error is an [ErrLimit] if the table would pass [MaxTableSize].
func (n *Network) FullTable(v int) ([]float64, error) {
	variable := &n.Variables[v]
	if variable.Table != nil {
		return variable.Table, nil
	}
	if variable.Function == nil && variable.NoisyMax == nil {
		return nil, fmt.Errorf("%s %q has no table", variable.Kind, variable.Name)
	}
	if _, err := TableSize(append(n.Cards(variable.Parents), len(variable.States))...); err != nil {
		return nil, fmt.Errorf("the full table of %q is too big: %w", variable.Name, err)
	}
	if variable.Function != nil {
		return indicators(variable.Function, len(variable.States)), nil
	}
	table := slices.Clone(variable.NoisyMax.Leak)
	for _, effects := range variable.NoisyMax.Effects {
		table = variable.NoisyMax.addCause(table, effects)
	}
	return table, nil
}

// indicators returns, for each of states, a row that is certain of it.
func indicators(states []int, width int) []float64 {
	table := make([]float64, len(states)*width)
	for row, state := range states {
		table[row*width+state] = 1
	}
	return table
}

// addCause pairs each row of table with each row of effects, and returns for
// each pair the distribution of the stronger of two independent draws.
//
// It only adds and multiplies. The usual difference of cumulative products
// would lose a rare effect, like 1e-20, to cancellation.
func (m *NoisyMax) addCause(table, effects []float64) []float64 {
	width := len(m.Leak)
	weakest, step := 0, 1
	if m.FirstStrongest {
		weakest, step = width-1, -1
	}
	result := make([]float64, len(table)/width*len(effects))
	out := result
	for a := range slices.Chunk(table, width) {
		for b := range slices.Chunk(effects, width) {
			var aWeaker, bWeaker float64
			for s := weakest; s >= 0 && s < width; s += step {
				out[s] = a[s]*(bWeaker+b[s]) + aWeaker*b[s]
				aWeaker += a[s]
				bWeaker += b[s]
			}
			out = out[width:]
		}
	}
	return result
}
