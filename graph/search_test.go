package graph

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/juncture/juncture/internal/testnet"
)

// instance is the input of Order.
type instance struct {
	cards  []int
	scopes [][]int
}

// randomInstance has one-state vertices, unused ones, empty scopes and repeats within a scope.
func randomInstance(rng *rand.Rand, n int) instance {
	in := instance{cards: make([]int, n)}
	for v := range in.cards {
		in.cards[v] = []int{1, 2, 2, 2, 3, 3, 4, 7}[rng.IntN(8)]
	}
	for range rng.IntN(2*n + 1) {
		scope := make([]int, []int{0, 1, 2, 2, 2, 2, 2, 3, 3, 4}[rng.IntN(10)])
		for i := range scope {
			scope[i] = rng.IntN(n)
		}
		in.scopes = append(in.scopes, scope)
	}
	return in
}

func subset(a, b []int) bool {
	return !slices.ContainsFunc(a, func(v int) bool { return !slices.Contains(b, v) })
}

// play eliminates on an adjacency matrix, and returns the maximal cliques, their cells and the fill-ins.
func (in instance) play(order []int) (cliques [][]int, total float64, fill [][2]int) {
	linked := map[[2]int]bool{}
	complete := func(vertices []int) {
		for _, a := range vertices {
			for _, b := range vertices {
				if a < b && in.cards[a] > 1 && in.cards[b] > 1 && !linked[[2]int{a, b}] {
					linked[[2]int{a, b}] = true
					fill = append(fill, [2]int{a, b})
				}
			}
		}
	}
	for _, scope := range in.scopes {
		complete(scope)
	}
	fill = nil
	for i, v := range order {
		clique, size := []int{v}, float64(in.cards[v])
		for _, u := range order[i+1:] {
			if linked[[2]int{min(u, v), max(u, v)}] {
				clique, size = append(clique, u), size*float64(in.cards[u])
			}
		}
		slices.Sort(clique)
		complete(clique)
		if !slices.ContainsFunc(cliques, func(c []int) bool { return subset(clique, c) }) {
			cliques, total = append(cliques, clique), total+size
		}
	}
	return cliques, total, fill
}

func TestOrderIsValidAndItsSizeIsTrue(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var s Searcher
	for trial := range 600 {
		in := randomInstance(rng, rng.IntN(30))
		opt := Options{Heuristic: Heuristic(trial % 5), Seed: uint64(trial), Effort: float64(trial%3) * 3e5}
		if trial%2 == 0 {
			opt.Stages = make([]int, len(in.cards))
			for v := range opt.Stages {
				opt.Stages[v] = 5*rng.IntN(3) - 5
			}
		}
		order, size, err := s.Order(t.Context(), in.cards, in.scopes, opt)
		if err != nil || !isPermutation(order, len(in.cards)) {
			t.Fatalf("%v: order %v, error %v", in, order, err)
		}
		if opt.Stages != nil && !slices.IsSortedFunc(order, func(a, b int) int { return opt.Stages[a] - opt.Stages[b] }) {
			t.Fatalf("order %v breaks stages %v", order, opt.Stages)
		}
		if _, want, _ := in.play(order); size != want {
			t.Fatalf("%v: size %v, want %v", in, size, want)
		}
	}
}

func (in instance) solve(t testing.TB, s *Searcher, opt Options) (order []int, size float64) {
	order, size, err := s.Order(t.Context(), in.cards, in.scopes, opt)
	if err != nil {
		t.Fatal(err)
	}
	return order, size
}

// optimum tries every order that begins with head and keeps to the stages.
func (in instance) optimum(head, stages []int) float64 {
	if len(head) == len(in.cards) {
		_, total, _ := in.play(head)
		return total
	}
	best := math.Inf(1)
	for v := range in.cards {
		if !slices.Contains(head, v) && (len(head) == 0 || stages[v] >= stages[head[len(head)-1]]) {
			best = min(best, in.optimum(append(head, v), stages))
		}
	}
	return best
}

func TestSearchFindsTheOptimumOfSmallGraphsWithStages(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	var s Searcher
	improved := 0
	for trial := range 120 {
		in, stages := instance{cards: make([]int, 7)}, make([]int, 7)
		for v := range in.cards {
			in.cards[v], stages[v] = 2+rng.IntN(6), (v+trial%3)/4
			in.scopes = append(in.scopes, []int{v, rng.IntN(7)}, []int{v, rng.IntN(7)})
		}
		opt := Options{Heuristic: Heuristic(trial % 5), Stages: stages}
		_, first := in.solve(t, &s, opt)
		opt.Effort = Thorough
		_, size := in.solve(t, &s, opt)
		if want := in.optimum(nil, stages); size != want {
			t.Errorf("%v, stages %v: size %v, want %v", in, stages, size, want)
		}
		if size < first {
			improved++
		}
	}
	if improved == 0 {
		t.Error("no case needed the search")
	}
}

// score computes from nothing what a heuristic minimises, with the vertices in gone eliminated.
func (in instance) score(h Heuristic, g *Undirected, gone []int, v int) (score float64, simplicial bool) {
	around := slices.DeleteFunc(g.Neighbours(v), func(u int) bool { return slices.Contains(gone, u) })
	scores := map[Heuristic]float64{MinSize: float64(in.cards[v]), MinNeighbours: float64(len(around))}
	for i, a := range around {
		scores[MinSize] *= float64(in.cards[a])
		for _, b := range around[:i] {
			if !g.Linked(a, b) {
				scores[MinFill]++
				scores[WeightedMinFill] += float64(in.cards[a] * in.cards[b])
			}
		}
	}
	return scores[h], scores[MinFill] == 0
}

func TestEachHeuristicPicksWhatItNames(t *testing.T) {
	var s Searcher
	for trial := range 40 {
		in, h := randomGraph(10+trial/2, 25+trial), MinFill+Heuristic(trial%4)
		for v := range in.cards {
			in.cards[v] <<= v % 3
		}
		order, _ := in.solve(t, &s, Options{Heuristic: h})
		g := NewUndirected(len(order), in.scopes...)
		for i, v := range order {
			chosen, simplicial := in.score(h, g, order[:i], v)
			for _, u := range order[i+1:] {
				if other, free := in.score(h, g, order[:i], u); !simplicial && (free || other < chosen) {
					t.Fatalf("%v took %d, which scores %v, before %d, which scores %v", h, v, chosen, u, other)
				}
			}
			g.Complete(slices.DeleteFunc(g.Neighbours(v), func(u int) bool { return slices.Contains(order[:i], u) }))
		}
	}
}

func TestResultsRepeatAndEffortNeverHurts(t *testing.T) {
	in, previous := randomGraph(80, 180), math.Inf(1)
	var used Searcher
	for _, effort := range []float64{0, 1e5, 1e6, 1e7} {
		grid(9, 9).solve(t, &used, Options{Effort: 1e6})
		opt := Options{Seed: 7, Effort: effort}
		order, size := in.solve(t, &used, opt)
		if fresh, _ := in.solve(t, new(Searcher), opt); !slices.Equal(order, fresh) {
			t.Errorf("effort %g: a used searcher gives %v, and a new one %v", effort, order, fresh)
		}
		if size > previous {
			t.Errorf("effort %g: size %v, but %v with less", effort, size, previous)
		}
		previous = size
	}
}

func TestWarmSearcherAllocatesNothing(t *testing.T) {
	var s Searcher
	for _, in := range []instance{randomGraph(80, 180), grid(3, denseLimit/2)} {
		opt := Options{Effort: 2e6, Stages: make([]int, len(in.cards))}
		opt.Stages[0] = 1
		in.solve(t, &s, opt)
		if allocs := testing.AllocsPerRun(3, func() { in.solve(t, &s, opt) }); allocs != 0 {
			t.Errorf("%d vertices: %v allocations", len(in.cards), allocs)
		}
	}
}

func TestAwkwardShapes(t *testing.T) {
	hubFirst := slices.Repeat([]int{1}, 10_001)
	hubFirst[0] = 0
	for _, tc := range []struct {
		name string
		instance
		options Options
		most    float64
	}{
		{"chain", instanceOf(testnet.Chain(100_000, 2)), Options{Effort: Thorough}, 4 * 99_999},
		{"hub", bipartite(1, 10_000), Options{Effort: Thorough}, 4 * 10_000},
		{"two hubs", bipartite(2, 10_000), Options{Effort: 1e7}, 8 * 10_000},
		{"ladder of 1,000 states", instance{slices.Repeat([]int{1000}, 6000), grid(2, 3000).scopes}, Options{Effort: 1e7}, 1e9 * 5998},
		{"grid of width 20", grid(20, 20), Options{Effort: 1e8}, 1 << 27.0 * 1.25},
		{"hopeless grid", grid(100, 100), Options{Effort: Thorough}, 1 << 110},
		{"hopeless hub", bipartite(1, 10_000), Options{Effort: Thorough, Stages: hubFirst}, MaxSize},
		{"hopeless tangle", randomGraph(1500, 150_000), Options{Effort: Thorough}, MaxSize},
	} {
		t.Run(tc.name, func(t *testing.T) {
			order, size := tc.solve(t, new(Searcher), tc.options)
			want := NewJunctionTree(tc.cards, tc.scopes, order).TotalTableSize()
			if !(size <= tc.most && math.Abs(size/want-1) < 1e-12) {
				t.Errorf("size %v, the tree's %v, want at most %v", size, want, tc.most)
			}
			if tc.options.Stages != nil && order[0] != 0 {
				t.Errorf("vertex %d goes before the hub", order[0])
			}
		})
	}
}

// expiring is a context that ends after it has been asked a number of times.
type expiring struct {
	context.Context
	looks int
}

func (c *expiring) Err() error {
	if c.looks--; c.looks < 0 {
		return context.Canceled
	}
	return nil
}

func TestOrderStopsWithItsContext(t *testing.T) {
	for _, in := range []instance{grid(25, 25), grid(10, 2000), randomGraph(1000, 100_000)} {
		ctx := &expiring{t.Context(), 5}
		_, _, err := new(Searcher).Order(ctx, in.cards, in.scopes, Options{Effort: math.Inf(1)})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%d vertices: error %v", len(in.cards), err)
		}
	}
}

func TestOrderRefusesBadInput(t *testing.T) {
	for _, tc := range []struct {
		scope   []int
		options Options
		want    string
	}{
		{[]int{0, 2}, Options{}, "graph: scope 0 holds vertex 2, but there are 2 vertices"},
		{[]int{-1}, Options{}, "graph: scope 0 holds vertex -1, but there are 2 vertices"},
		{nil, Options{Stages: []int{0}}, "graph: 1 stages for 2 vertices"},
		{nil, Options{Heuristic: 9}, "graph: unknown heuristic 9"},
	} {
		_, _, err := new(Searcher).Order(t.Context(), []int{2, 2}, [][]int{tc.scope}, tc.options)
		if err == nil || err.Error() != tc.want {
			t.Errorf("error %v, want %s", err, tc.want)
		}
	}
}
