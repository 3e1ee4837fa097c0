package graph

import (
	"context"

	"github.com/juncture/juncture/internal/anneal"
)

// A pass gives up once it is sure of a clique that nobody can compute with,
// and has done this much work: the rest would take time cubic in the width.
const (
	hopelessWidth = 50
	hopelessSteps = 5e7
)

// pollSteps is the work between two looks at the context.
const pollSteps = 1 << 20

// A rule steers one greedy pass.
type rule struct {
	heuristic Heuristic
	noise     float64 // each vertex's score is scaled by a random factor in [1, 1+noise)
	distance  []int32 // unless nil, of each vertex from the start of a sweep
	pull      float64 // added to the score for each link of that distance
	cutoff    float64 // give up when the total table size is sure to pass this
}

// greedy eliminates one vertex after another, always the one that scores least. It keeps
// every score current, at the price of one set intersection for each link it adds.
type greedy struct {
	order      []int32 // the result
	total      float64 // its table size; until the pass has finished, only a lower bound
	hopeless   bool    // the pass gave up because no order of its kind could be used
	simplicial int     // how many vertices at the head of order needed no fill-in

	problem *hypergraph
	rule    rule
	graph   fillGraph
	states  []vertexState
	queue   queue
	byStage []int32
	ready   []int32 // vertices of this stage that need no fill-in
	stale   []int32 // vertices whose score has changed, in the first stales places
	stales  int
	shared  []int32
	links   int // added so far
	widest  int // the most vertices that have been linked to each other
	poll    int // the step at which to look at the context

	cliques []clique // of the vertices in order
	later   []int32  // their later neighbours, end to end
}

type vertexState struct {
	weight   int64   // in the count of fill-ins: 1, or the number of states
	around   int64   // total weight of the neighbours
	fill     int64   // total weight of the links that the neighbours lack
	logCard  float32 // logarithm of the number of states
	luck     float32 // in [0, 1]: breaks ties
	logSize  float64 // logarithm of the cells in the table of the vertex and its neighbours
	position int32   // in order
	fresh    uint8   // 1 if the vertex has to be listed as stale when its score changes
	waiting  bool    // of this stage, and neither eliminated nor in ready
}

type clique struct {
	cells float64
	width int // later neighbours
}

// run makes one pass, and reports false if it was hopeless, passed the rule's cutoff or was cancelled.
func (g *greedy) run(ctx context.Context, h *hypergraph, r rule, rng *anneal.Random) bool {
	g.reset(h, r, rng)
	ok := g.load(ctx)
	for rest := g.byStage; ok && len(rest) > 0; rest = g.byStage[len(g.order):] {
		ok = g.runStage(ctx, rest)
	}
	if ok {
		g.sumCliques()
	}
	return ok
}

func (g *greedy) reset(h *hypergraph, r rule, rng *anneal.Random) {
	n := h.len()
	g.problem, g.rule, g.total, g.simplicial, g.hopeless = h, r, 0, 0, false
	g.order, g.ready, g.cliques, g.later = g.order[:0], g.ready[:0], g.cliques[:0], g.later[:0]
	g.stale, g.stales, g.links, g.widest = resized(g.stale, n+1), 0, 0, 0
	g.graph.reset(n)
	g.graph.steps, g.poll = 60*n, pollSteps
	g.queue.reset(n)
	g.states, g.byStage = resized(g.states, n), resized(g.byStage, n)
	heaviest := int64(1)
	if r.heuristic == WeightedMinFill {
		heaviest = 1 << 14 // the cap keeps sums of products from overflowing
	}
	for v, card := range h.cards {
		s, logCard := &g.states[v], float32(anneal.RoughLog2(card))
		*s = vertexState{}
		s.logCard, s.logSize, s.luck = logCard, float64(logCard), float32(rng.Float())
		s.weight, g.byStage[v] = min(int64(min(card, 1<<62)), heaviest), int32(v)
	}
	h.sortByStage(g.byStage)
}

// load adds the problem's own links.
func (g *greedy) load(ctx context.Context) bool {
	for i := range int32(g.problem.scopes()) {
		if !g.complete(ctx, g.problem.scope(i)) {
			return false
		}
	}
	return true
}

// carryOn reports whether the pass is neither hopeless nor cancelled.
func (g *greedy) carryOn(ctx context.Context) bool {
	g.poll = g.graph.steps + pollSteps
	// A graph with k links for each vertex has a width of at least k.
	// Large tables over few vertices are cheap to order, so they alone are no reason to stop.
	wide := g.widest > hopelessWidth || g.links > hopelessWidth*len(g.states) ||
		g.total > 1<<hopelessWidth && g.widest > hopelessWidth/2
	g.hopeless = wide && g.graph.steps > hopelessSteps
	return !g.hopeless && ctx.Err() == nil
}

// runStage eliminates the vertices that share the stage of the first of rest.
func (g *greedy) runStage(ctx context.Context, rest []int32) bool {
	stages, count := g.problem.stages, 0
	for ; count < len(rest) && stages[rest[count]] == stages[rest[0]]; count++ {
		s := &g.states[rest[count]]
		s.waiting, s.fresh = true, 1
		g.review(rest[count], s)
	}
	for range count {
		if !g.eliminate(ctx, g.pick()) || g.total > g.rule.cutoff {
			return false
		}
	}
	return true
}

// pick returns the next vertex. It leaves the queue alone while any vertex is ready,
// because many of those with stale scores will then be gone.
func (g *greedy) pick() int32 {
	if len(g.ready) == 0 {
		g.rescore()
	}
	if last := len(g.ready) - 1; last >= 0 {
		v := g.ready[last]
		g.ready = g.ready[:last]
		return v
	}
	for {
		if v := g.queue.pop(); g.states[v].waiting {
			g.states[v].waiting = false
			return v
		}
	}
}

// touch notes that v's score has changed, without a branch, which would be mispredicted.
func (g *greedy) touch(v int32, s *vertexState) {
	g.stale[g.stales] = v
	g.stales += int(s.fresh)
	s.fresh = 0
}

// review makes v ready if it can, and otherwise touches it.
func (g *greedy) review(v int32, s *vertexState) {
	if s.fill == 0 && s.waiting {
		s.waiting, s.fresh, g.ready = false, 0, append(g.ready, v)
	}
	g.touch(v, s)
}

// rescore brings ready and the queue up to date.
func (g *greedy) rescore() {
	g.graph.steps += 20 * g.stales
	for _, v := range g.stale[:g.stales] {
		switch s := &g.states[v]; {
		case !s.waiting:
		case s.fill == 0:
			s.waiting, g.ready = false, append(g.ready, v)
		default:
			s.fresh = 1
			g.queue.set(v, g.score(v, s))
		}
	}
	g.stales = 0
}

func (g *greedy) score(v int32, s *vertexState) float64 {
	const tie = 1.0 / (1 << 12)
	first, second, luck := float64(s.fill), s.logSize, float64(s.luck)
	switch g.rule.heuristic {
	case MinSize:
		first, second = second, first
	case MinNeighbours:
		first = float64(s.around)
	}
	// The conversions forbid fused multiply-adds, which would round differently on some processors.
	if g.rule.distance != nil {
		first += float64(g.rule.pull * float64(g.rule.distance[v]))
	}
	return float64(first*(1+float64(g.rule.noise*luck))) + float64(tie*(second+float64(tie*luck)))
}

func (g *greedy) eliminate(ctx context.Context, v int32) bool {
	s, from := &g.states[v], len(g.later)
	g.later = g.graph.common(g.later, v, v)
	neighbours, fills := g.later[from:], s.fill > 0
	if fills && !g.complete(ctx, neighbours) {
		return false
	}
	cells := g.problem.cards[v]
	for _, u := range neighbours {
		// The links that u's neighbours lacked at v are those to the vertices outside v's clique.
		t := &g.states[u]
		t.around -= s.weight
		t.fill -= s.weight * (t.around - (s.around - t.weight))
		t.logSize -= float64(s.logCard)
		cells *= g.problem.cards[u]
		g.review(u, t)
		g.graph.unlink(u, v)
	}
	g.graph.steps += 12 * len(neighbours)
	if fills { // so no earlier clique holds this one
		g.total += cells
	} else if g.total == 0 {
		g.simplicial++
	}
	s.position = int32(len(g.order))
	g.order, g.cliques = append(g.order, v), append(g.cliques, clique{cells, len(neighbours)})
	return g.graph.steps < g.poll || g.carryOn(ctx)
}

// complete adds the links that are missing among the vertices, and reports whether to carry on.
func (g *greedy) complete(ctx context.Context, vertices []int32) bool {
	g.widest = max(g.widest, len(vertices))
	for i := 1; i < len(vertices); i++ {
		a := vertices[i]
		for _, b := range vertices[:i] {
			if !g.graph.linked(a, b) {
				g.link(a, b)
			}
		}
		if g.graph.steps += 3 * i; g.graph.steps >= g.poll && !g.carryOn(ctx) {
			return false
		}
	}
	return true
}

func (g *greedy) link(a, b int32) {
	s, t := &g.states[a], &g.states[b]
	weight, shared := s.weight*t.weight, int64(0)
	g.shared = g.graph.common(g.shared[:0], a, b)
	for _, u := range g.shared {
		state := &g.states[u]
		state.fill -= weight
		shared += state.weight
		g.touch(u, state)
	}
	s.fill += t.weight * (s.around - shared)
	t.fill += s.weight * (t.around - shared)
	s.around, t.around = s.around+t.weight, t.around+s.weight
	s.logSize, t.logSize = s.logSize+float64(t.logCard), t.logSize+float64(s.logCard)
	g.graph.link(a, b)
	g.graph.steps += 10 + 5*len(g.shared)
	g.links++
}

// sumCliques sets total to the cells in the maximal cliques.
func (g *greedy) sumCliques() {
	for _, i := range g.problem.covered {
		g.cover(g.problem.scope(i))
	}
	later := g.later
	g.total = 0
	for i := range g.cliques {
		c := &g.cliques[i]
		if g.total += c.cells; c.width > 0 {
			g.cover(later[:c.width])
		}
		later = later[c.width:]
	}
}

// cover notes that the vertices lie within a larger clique. So if they are
// the whole clique of the first of them to go, that is not maximal.
func (g *greedy) cover(vertices []int32) {
	first := g.states[vertices[0]].position
	for _, v := range vertices[1:] {
		first = min(first, g.states[v].position)
	}
	if c := &g.cliques[first]; c.width+1 == len(vertices) {
		c.cells = 0
	}
}
