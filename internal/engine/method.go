package engine

import (
	"context"
	"math"
	"slices"

	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/internal/plan"
	"github.com/juncture/juncture/internal/program"
)

// A Method is an exact way to find marginals. Package jtree describes each.
type Method uint8

// The methods.
const (
	Auto Method = iota
	ShaferShenoy
	Hugin
	LauritzenSpiegelhalter
	Elimination
	Cutset
)

func (m Method) storesCliques() bool { return m == Hugin || m == LauritzenSpiegelhalter }

func (m Method) architecture() plan.Architecture {
	switch m {
	case Hugin:
		return plan.Hugin
	case LauritzenSpiegelhalter:
		return plan.LauritzenSpiegelhalter
	default:
		return plan.ShaferShenoy
	}
}

// onTree returns the method for a query that needs the binary join tree itself.
func (m Method) onTree() Method {
	if m == Cutset {
		return Cutset
	}
	return Auto
}

func (c *compiled) maxWork(m *Model) float64 {
	if c.method == Cutset {
		return math.Inf(1)
	}
	return m.MaxWork
}

// loopCutsetWork bounds, in multiply-adds, the conditioning that memory does not call for.
const loopCutsetWork = 1e9

// cutLoops takes a loop cutset out of c's leaves, if there is one that is cheap enough.
func (c *compiled) cutLoops() {
	slice := 1.0
	for _, scope := range c.scopes {
		cells := 1.0
		for _, v := range scope {
			cells *= float64(c.free[v])
		}
		slice += 10*cells + 500
	}
	c.cutset, _ = graph.LoopCutset(c.free, c.scopes, loopCutsetWork/slice)
	for _, v := range c.cutset {
		c.free[v] = 1
	}
	for i, scope := range c.scopes {
		c.scopes[i] = slices.DeleteFunc(scope, func(v int) bool { return c.free[v] == 1 })
	}
}

// eliminate finds each marginal by a sweep of its own, which removes all the other variables.
func (s *Solver) eliminate(ctx context.Context, e *Evidence, targets []int, out []float64) (total program.Number, err error) {
	s.eachTarget(targets, func(v int) {
		var joint []program.Number
		if err != nil {
			return
		}
		if joint, total, err = s.Joint(ctx, e, []int{v}); err == nil {
			program.Normalise(joint, out[s.m.First[v]:])
		}
	})
	return total, err
}
