package expect

import (
	"context"
	"fmt"

	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/internal/engine"
	"github.com/juncture/juncture/internal/memlimit"
	"github.com/juncture/juncture/internal/plan"
	"github.com/juncture/juncture/internal/program"
	"github.com/juncture/juncture/model"
)

// Cost is what answering takes.
type Cost struct {
	Work  float64 // multiply-adds
	Bytes float64
}

// Within returns a [model.ErrLimit] if c passes the limit.
func (c Cost) Within(limit Cost) error {
	switch {
	case c.Work > limit.Work:
		return &engine.TooWideError{MultiplyAdds: c.Work, Limit: limit.Work}
	case c.Bytes > limit.Bytes:
		return fmt.Errorf("%w: an exact answer needs %s of memory, and the limit is %s",
			model.ErrLimit, memlimit.Format(c.Bytes), memlimit.Format(limit.Bytes))
	}
	return nil
}

// A Planner compiles questions. It allocates no table.
type Planner struct {
	Limit Cost    // of each program
	Held  float64 // the bytes of that limit that other tables have taken
	Seed  uint64

	searcher graph.Searcher
}

// A job is one join tree with its program. It numbers its own variables from 0.
type job struct {
	variables []int // the graph's number for each
	sizes     []int
	stages    []int
	live      [][]int32
	inputs    []input
	scopes    [][]int // of the inputs, without fixed variables
	tree      *plan.Tree
	cells     float64 // in the cliques of the first order

	cutset  []cut
	tallies []tally

	program *program.Program
	pool    *pool
	means   [parts]program.Table // each part's expectation, or none
	product program.Table        // the expectation of the factors' product, or none
	offsets [parts][]int         // for each cell of the product, that of the mean
	weight  program.Table        // the probability of what is known, up to a constant
	goals   [1 << parts]*program.Goal
}

// An input is a leaf as a job sees it.
type input struct {
	leaf
	scope   []int
	whole   program.Table        // the table or its exponential, or none
	slots   [parts]program.Table // the parts of a utility
	loaded  int                  // the version that the machine has
	present Signs
}

// Times, in nanoseconds, that decide how hard to look for a good tree.
const (
	nanosPerWork = 0.25
	nanosPerCost = 2 * engine.NanosPerCost // utilities take a sweep of their own
	leafTime     = 1500                    // to plan one leaf
)

// hopeless is how far over the limit a first tree may be, and still be worth improving.
const hopeless = 1e4

// draft numbers the leaves' variables and finds a first tree for them.
func (p *Planner) draft(ctx context.Context, g *Graph, view *View, leaves []leaf) (*job, error) {
	j := &job{inputs: make([]input, len(leaves)), scopes: make([][]int, len(leaves))}
	g.search++
	for i, l := range leaves {
		j.inputs[i].leaf = l
		for _, v := range l.Scope() {
			if g.reached[v] != g.search {
				g.reached[v], g.local[v] = g.search, len(j.variables)
				j.variables, j.sizes, j.live = append(j.variables, v), append(j.sizes, len(g.live[v])), append(j.live, g.live[v])
				if j.stages = append(j.stages, 0); view.knows(v) {
					j.stages[g.local[v]] = plan.Open
				}
			}
			if j.inputs[i].scope = append(j.inputs[i].scope, g.local[v]); !g.Fixed(v) {
				j.scopes[i] = append(j.scopes[i], g.local[v])
			}
		}
	}
	return j, p.triangulate(ctx, j, graph.Options{})
}

// triangulate gives j the tree of a new order, if that is cheaper than the one that it has.
func (p *Planner) triangulate(ctx context.Context, j *job, opt graph.Options) error {
	opt.Seed, opt.Stages = p.Seed, j.stages
	order, cells, err := p.searcher.Order(ctx, j.sizes, j.scopes, opt)
	if err != nil {
		return err
	}
	tree := new(plan.Tree)
	if tree.Build(j.sizes, j.scopes, order, j.stages); j.tree == nil || tree.Cost() < j.tree.Cost() {
		j.tree, j.cells = tree, cells
	}
	return nil
}

func (j *job) improve(ctx context.Context, seed uint64) {
	j.tree.Improve(ctx, func(cost float64) float64 { return engine.RotationBudget(cost * nanosPerCost) }, seed)
}

func (j *job) runTime() float64 { return j.tree.Cost() * nanosPerCost }

// finish improves j's tree, with an effort in proportion to what it can save, and compiles it.
func (p *Planner) finish(ctx context.Context, g *Graph, j *job) error {
	if work, _, _ := j.tree.Size(); work > hopeless*p.Limit.Work {
		return Cost{Work: work}.Within(p.Limit)
	}
	if opt := (graph.Options{}); engine.OrderEffort(&opt, j.runTime(), j.cells, 1, len(j.inputs)) {
		if err := p.triangulate(ctx, j, opt); err != nil {
			return err
		}
	}
	j.improve(ctx, p.Seed)
	err := p.fit(ctx, g, j)
	j.tree = nil
	return err
}

// Plan compiles the question. Its answer will be a table over the axes, which must
// include those that [Graph.Requisite] returns.
func (p *Planner) Plan(ctx context.Context, g *Graph, q Question, axes []int) (*Sum, error) {
	s := &Sum{graph: g, pools: []*pool{{axes: axes}}}
	for _, t := range q.Terms {
		if !q.hides(t) {
			s.direct = append(s.direct, direct{t, s.poolFor(t.Scope())})
		}
	}
	for _, leaves := range g.components(&q.View, g.gather(&q)) {
		jobs, err := p.draftGroup(ctx, g, &q.View, leaves)
		if err != nil {
			return nil, err
		}
		s.jobs = append(s.jobs, jobs...)
	}
	for _, j := range s.jobs {
		if err := p.finish(ctx, g, j); err != nil {
			return nil, err
		}
		s.Work, s.Bytes = s.Work+j.work(), max(s.Bytes, j.bytes(g))
		j.pool = s.poolFor(j.variables)
	}
	for _, t := range s.direct {
		s.Work += g.Cells(t.pool.axes)
	}
	for _, j := range s.jobs {
		s.Work += g.Cells(j.pool.axes)
	}
	for _, other := range s.pools[1:] {
		s.Work, s.Bytes = s.Work+g.Cells(axes), s.Bytes+8*g.Cells(other.axes)
	}
	s.Work += g.Cells(axes)
	if err := s.Within(p.Limit); err != nil {
		return nil, err
	}
	return s, nil
}

func (j *job) bytes(g *Graph) float64 {
	if g.Tolerance != 0 {
		return 2 * float64(j.program.Bytes()) // with an exponent for each cell
	}
	return float64(j.program.Bytes())
}

// draftGroup plans one tree for all of a group's terms, or else one for each: then
// no term pays for variables that only the others depend on, but no work is shared.
func (p *Planner) draftGroup(ctx context.Context, g *Graph, view *View, leaves []leaf) ([]*job, error) {
	joint, err := p.draft(ctx, g, view, leaves)
	if err != nil {
		return nil, err
	}
	terms := 0
	for terms < len(leaves) && leaves[terms].role == term {
		terms++
	}
	const sharing = 2 // a step that joins two utilities does the work twice
	left := min(sharing*joint.runTime(), hopeless*p.Limit.Work) - leafTime*float64(terms*len(leaves))
	var separate []*job
	for i := terms - 1; terms > 1 && i >= 0 && left > 0; i-- { // the last tend to cost the most
		j, err := p.draft(ctx, g, view, g.gather(&Question{View: *view, Terms: []*Table{leaves[i].Table}}))
		if err != nil {
			return nil, err
		}
		separate, left = append(separate, j), left-j.runTime()
	}
	if len(separate) > 0 && left > 0 {
		return separate, nil
	}
	return []*job{joint}, nil
}
