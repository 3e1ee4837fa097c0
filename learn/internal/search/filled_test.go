package search

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/internal/count"
	"github.com/juncture/juncture/learn/internal/score"
)

func TestAFilledGraphAgreesWithTheJunctionTree(t *testing.T) {
	const n = 14
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		p := &Problem{Scorer: &score.Scorer{Table: new(count.Table)}, Rules: Rules{MaxWidth: 2 + rng.IntN(6), MaxCells: float64(60 + rng.IntN(900))}}
		for range n {
			p.Cards = append(p.Cards, 1+rng.IntN(4))
		}
		order, scopes := rng.Perm(n), [][]int(nil)
		f := p.fill(make(graph.Directed, n), order)
		for range 30 {
			family := rng.Perm(n)[:2+rng.IntN(2)]
			more := append(slices.Clone(scopes), family)
			tree := graph.NewJunctionTree(p.Cards, more, order)
			fits := tree.Width() <= p.MaxWidth && tree.TotalTableSize() <= p.MaxCells
			if f.add(family[0], family[1:]) != fits || fits && f.cells != tree.TotalTableSize() {
				t.Fatalf("%v in the order %v: %g cells, want %g", more, order, f.cells, tree.TotalTableSize())
			}
			if fits {
				scopes = more
			}
		}
	}
}
