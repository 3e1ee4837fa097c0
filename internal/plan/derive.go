package plan

import (
	"slices"

	"github.com/juncture/juncture/internal/program"
)

// derive is the backward sweep for the leaves' own derivatives. Each root starts
// from its reciprocal, so they are derivatives of a logarithm and the cases can be added up.
func (s *Sweep) derive(q *Query) {
	t, b := s.tree, &s.builder
	if q.Lanes > 1 {
		s.Weights = b.Input(nil)
	}
	for _, node := range slices.Backward(t.PostOrder()) {
		n, at := &t.Nodes[node], &s.nodes[node]
		switch {
		case !at.needDerivative:
			continue
		case n.Parent == None && q.Plain:
			at.derivative = program.One
		case n.Parent == None:
			at.derivative = b.PoolLike(s.Weights, b.Reciprocal(s.Values[node]), at.born)
		default:
			at.derivative = b.PoolLike(s.nodes[n.Parent].derivative, s.Value(s.sibling(node)), at.born)
		}
		if int(node) >= q.Derive {
			continue
		}
		var table program.Table
		if q.Count {
			table = b.SumLike(s.Values[node], at.derivative, at.born)
		} else {
			table = b.Spread(at.derivative, at.born)
		}
		s.Derivatives[node] = b.Keep(table)
	}
}
