package layout

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

func boxes(n int) Graph { return Graph{Nodes: slices.Repeat([]Node{{Width: 60, Height: 30}}, n)} }

// randomGraph has nodes of all sizes and shapes, and may fall apart. Its directed edges form no cycle.
func randomGraph(rng *rand.Rand) Graph {
	g := boxes(2 + rng.IntN(25))
	for v := range g.Nodes {
		g.Nodes[v] = Node{30 + 150*rng.Float64(), 30 + 60*rng.Float64(), Shape(rng.IntN(3))}
	}
	place, undirected := rng.Perm(len(g.Nodes)), []float64{0, 0, 0.3, 1}[rng.IntN(4)]
	for range rng.IntN(2 * len(g.Nodes)) {
		if i, j := rng.IntN(len(place)), rng.IntN(len(place)); i != j {
			g.Edges = append(g.Edges, Edge{place[min(i, j)], place[max(i, j)], rng.Float64() < undirected})
		}
	}
	return g
}

func layered(t testing.TB, g Graph) *Layout {
	t.Helper()
	l, err := Layered(t.Context(), g)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

// depth is below 1 for a point inside a node, and 1 on its outline.
func depth(n Node, centre, p Point) float64 {
	x, y := math.Abs(2*(p.X-centre.X)/n.Width), math.Abs(2*(p.Y-centre.Y)/n.Height)
	return [...]float64{Box: max(x, y), Oval: math.Hypot(x, y), Diamond: x + y}[n.Shape]
}

// trace samples a route by de Casteljau's construction.
func trace(route []Point) []Point {
	var points []Point
	for ; len(route) > 1; route = route[3:] {
		for t := 0.0; t <= 1; t += 1.0 / 16 {
			a, b, c := between(route[0], route[1], t), between(route[1], route[2], t), between(route[2], route[3], t)
			points = append(points, between(between(a, b, t), between(b, c, t), t))
		}
	}
	return points
}

func checkNodes(t *testing.T, g Graph, l *Layout) {
	t.Helper()
	const rounding = 1e-6
	for v, p := range l.Centres {
		w, h := g.Nodes[v].Width/2-rounding, g.Nodes[v].Height/2-rounding
		if !(p.X >= w && p.X <= l.Width-w && p.Y >= h && p.Y <= l.Height-h) {
			t.Fatalf("node %d at %v is off the page", v, p)
		}
		for u, q := range l.Centres[:v] {
			if math.Abs(p.X-q.X) < w+g.Nodes[u].Width/2 && math.Abs(p.Y-q.Y) < h+g.Nodes[u].Height/2 {
				t.Fatalf("nodes %d and %d overlap", u, v)
			}
		}
	}
	for i, e := range g.Edges {
		route := l.Routes[i]
		for v, end := range map[int]Point{e.From: route[0], e.To: route[len(route)-1]} {
			if d := depth(g.Nodes[v], l.Centres[v], end); !(math.Abs(d-1) < rounding) {
				t.Fatalf("edge %v ends at depth %g of node %d", e, d, v)
			}
		}
	}
}

func TestLayeredRandomGraphs(t *testing.T) {
	for seed := range uint64(60) {
		g := randomGraph(rand.New(rand.NewPCG(seed, 0)))
		l := layered(t, g)
		checkNodes(t, g, l)
		for i, e := range g.Edges {
			if e.Undirected {
				continue
			}
			if l.Centres[e.From].Y >= l.Centres[e.To].Y {
				t.Fatalf("seed %d: edge %v does not point down", seed, e)
			}
			for _, p := range trace(l.Routes[i]) {
				for v, node := range g.Nodes {
					if v != e.From && v != e.To && depth(node, l.Centres[v], p) < 1 {
						t.Fatalf("seed %d: edge %v runs through node %d", seed, e, v)
					}
				}
			}
		}
		if seed < 5 && !reflect.DeepEqual(l, layered(t, g)) {
			t.Fatalf("seed %d: a second layout differs", seed)
		}
	}
}

func lattice(side int) Graph {
	g := boxes(side * side)
	for v := range g.Nodes {
		if v%side > 0 {
			g.Edges = append(g.Edges, Edge{v - 1, v, true})
		}
		if v >= side {
			g.Edges = append(g.Edges, Edge{v - side, v, true})
		}
	}
	return g
}

func TestPlanarGraphsHaveNoCrossings(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	tree := boxes(200)
	for v := 1; v < len(tree.Nodes); v++ {
		tree.Edges = append(tree.Edges, Edge{rng.IntN(v), v, true})
	}
	for name, g := range map[string]Graph{"tree": tree, "lattice": lattice(8)} {
		c := layered(t, g).Centres
		side := func(e Edge, v int) float64 {
			return (c[e.To].X-c[e.From].X)*(c[v].Y-c[e.From].Y) - (c[e.To].Y-c[e.From].Y)*(c[v].X-c[e.From].X)
		}
		for i, e := range g.Edges {
			for _, f := range g.Edges[:i] {
				if side(e, f.From)*side(e, f.To) < -1 && side(f, e.From)*side(f, e.To) < -1 {
					t.Errorf("%s: edges %v and %v cross", name, e, f)
				}
			}
		}
	}
}

func TestCycleAndEmptyGraph(t *testing.T) {
	cycle := boxes(3)
	cycle.Edges = []Edge{{From: 0, To: 1}, {From: 1, To: 2}, {From: 2, To: 0}}
	checkNodes(t, cycle, layered(t, cycle))
	if l := layered(t, Graph{}); l.Width != 0 || l.Height != 0 {
		t.Errorf("an empty graph takes %g by %g", l.Width, l.Height)
	}
}

// chain is a path and, if asked, an edge from its head to every later node.
func chain(n int, hub bool) Graph {
	g := boxes(n)
	for v := 1; v < n; v++ {
		g.Edges = append(g.Edges, Edge{From: v - 1, To: v})
		if hub && v > 1 {
			g.Edges = append(g.Edges, Edge{From: 0, To: v})
		}
	}
	return g
}

func TestRoutesDoNotGrowQuadratically(t *testing.T) {
	const n = 5000
	points := 0
	for _, route := range layered(t, chain(n, true)).Routes {
		points += len(route)
	}
	if points > n*n/10 {
		t.Errorf("the routes have %d points", points)
	}
}

func TestLayeredStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Layered(ctx, lattice(4)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestPlaced(t *testing.T) {
	g := chain(2, false)
	for gap, want := range map[float64]float64{200: 200, 40: 80} {
		l := Placed(g, []Point{{-5, 7}, {gap - 5, 7}})
		checkNodes(t, g, l)
		if got := l.Centres[1].X - l.Centres[0].X; got != want {
			t.Errorf("nodes given %g apart are %g apart, want %g", gap, got, want)
		}
	}
	for _, gap := range []float64{0, 5, 1e300, math.NaN()} {
		if Placed(g, []Point{{0, 0}, {gap, 0}}) != nil {
			t.Errorf("nodes %g apart were accepted", gap)
		}
	}
}

func BenchmarkLayered(b *testing.B) {
	star := boxes(10_001)
	for v := range 10_000 {
		star.Edges = append(star.Edges, Edge{From: 10_000, To: v})
	}
	for name, g := range map[string]Graph{
		"chain": chain(100_000, false), "chain with hub": chain(100_000, true),
		"star": star, "lattice": lattice(100), "islands": boxes(100_000),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				layered(b, g)
			}
		})
	}
}
