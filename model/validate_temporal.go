package model

import (
	"errors"
	"fmt"
	"slices"
)

// A variable's part in a two-slice model.
const (
	unpaired = iota
	previous
	current
)

// timeSlices checks that the pairs match and that no arc runs back in time.
func (c *validator) timeSlices() error {
	if len(c.n.Temporal) == 0 {
		return nil
	}
	parts := make([]uint8, len(c.n.Variables))
	for i, pair := range c.n.Temporal {
		if err := c.temporalPair(pair, parts); err != nil {
			return c.locate(c.temporalLines[i], err)
		}
		parts[pair.Previous], parts[pair.Current] = previous, current
	}
	for _, pair := range c.n.Temporal {
		v := &c.n.Variables[pair.Previous]
		for _, parent := range v.Parents {
			if parts[parent] != previous {
				return c.errorAt(int(c.sources[pair.Previous].defined),
					"%q is in the first slice, so it cannot depend on %q in the second", v.Name, c.n.Variables[parent].Name)
			}
		}
	}
	return nil
}

func (c *validator) temporalPair(pair TemporalPair, parts []uint8) error {
	if c.n.Markov {
		return errors.New("a Markov network cannot have two slices")
	}
	both := []int{pair.Previous, pair.Current}
	if err := c.scope(both, false); err != nil {
		return fmt.Errorf("in a pair of a previous and a current variable, %w", err)
	}
	for _, v := range both {
		if parts[v] != unpaired {
			return fmt.Errorf("%q is in two pairs of a previous and a current variable", c.n.Variables[v].Name)
		}
	}
	before, now := &c.n.Variables[pair.Previous], &c.n.Variables[pair.Current]
	if !slices.Equal(before.States, now.States) {
		return fmt.Errorf("%q is the previous value of %q, so it must have the same states in the same order", before.Name, now.Name)
	}
	return nil
}
