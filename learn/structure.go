package learn

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/internal/count"
	"github.com/juncture/juncture/learn/internal/score"
	"github.com/juncture/juncture/learn/internal/search"
	"github.com/juncture/juncture/model"
)

const gapsNote = "cells are missing, so scores are estimated from the rows in which each family is complete"

// A Result is the graph that a search found.
type Result struct {
	Parents graph.Directed
	// Network is set by [Model]. Any hidden variables follow those of the data.
	Network *model.Network
	// Score is that of [Options.Score], whatever the method.
	// With gaps, and short of structural EM, it is estimated from the rows in which each family is complete.
	Score float64
	// Cases is the weight of all rows.
	Cases float64
	// Method is the one that [Auto] ended with, or the one that was asked for.
	Method Method
	// Optimal says that no graph within the constraints scores higher.
	Optimal bool
	// Strengths has every link that a bootstrap found, strongest first.
	Strengths []Strength
	// Notes tell the user what limited the search.
	Notes []string
}

// Structure searches for the graph that explains the data best. A bootstrap shares [Options.Time] among its searches.
func Structure(ctx context.Context, d *Data, opt Options) (*Result, error) {
	result, _, err := structure(ctx, d, opt)
	return result, err
}

// structure also returns the table that was counted.
func structure(ctx context.Context, d *Data, opt Options) (result *Result, _ *count.Table, err error) {
	j, err := newJob(d, opt, max(opt.Bootstrap, 1))
	if err != nil {
		return nil, nil, err
	}
	p, err := j.whole(ctx)
	if err != nil {
		return nil, nil, err
	}
	var fallback graph.Directed
	if j.Bootstrap > 0 {
		result, err = j.bootstrap(ctx, d, p)
	} else {
		result, fallback, err = j.search(p, true)
	}
	if err == nil {
		result, err = j.finish(p, result, fallback)
	}
	return result, p.Table, err
}

// A job is a search whose options have been checked against its data.
type job struct {
	Options
	rows   *count.Rows
	remote Remote // if it is set, the rows have no columns
	rules  search.Rules
	class  int // or -1
}

func newJob(d *Data, opt Options, searches int) (j *job, err error) {
	if err := opt.Check(); err != nil {
		return nil, err
	}
	opt.setDefaults()
	j = &job{Options: opt, remote: d.Remote, class: -1}
	rows := d.rows
	if d.Remote != nil {
		rows = d.heading
	}
	if j.rows, err = rows(); err != nil {
		return nil, err
	}
	if err := j.rows.CheckMemory(min(searches, j.Threads), j.pairBytes(), j.MaxBytes); err != nil {
		return nil, err
	}
	if j.Method == Exact && len(d.Variables) > search.MostExact {
		return nil, fmt.Errorf("%w: exact search takes up to %d variables, and there are %d", model.ErrLimit, search.MostExact, len(d.Variables))
	}
	if j.Initial != nil {
		if err := d.checkGraph(j.Initial); err != nil {
			return nil, fmt.Errorf("the initial model: %w", err)
		}
	}
	if j.Class != "" {
		if j.class, err = d.find(j.Class); err != nil {
			return nil, fmt.Errorf("the class: %w", err)
		}
	}
	j.rules, err = j.Options.rules(d)
	return j, err
}

// pairBytes is what the method keeps for each pair of variables: the gain of each arc, and where to find its families.
func (j *job) pairBytes() float64 {
	switch j.Method {
	case NaiveBayes, Given:
		return 0
	case ChowLiu, TAN, HillClimbing, Tabu:
		return 12
	case PC:
		return 64
	}
	return 24
}

func (j *job) problem(ctx context.Context, t *count.Table, threads int, allowed time.Duration) *search.Problem {
	p := &search.Problem{Rules: j.rules, Context: ctx, Seed: j.Seed}
	if allowed > 0 {
		p.Deadline = time.Now().Add(allowed)
	}
	p.Scorer = score.New(t, score.Kind(slices.Index(Scores(), j.Score)), j.SampleSize, threads)
	return p
}

// whole returns the problem on the rows as they are.
func (j *job) whole(ctx context.Context) (*search.Problem, error) {
	t, ctx, err := j.table(ctx)
	if err != nil {
		return nil, err
	}
	if p := j.problem(ctx, t, j.Threads, j.Time); len(j.Required) == 0 || p.Fits(p.Required) {
		return p, nil
	}
	return nil, fmt.Errorf("%w: no junction tree %s was found for the required arcs alone", model.ErrLimit, j.bounds())
}

func (j *job) bounds() string {
	if j.MaxTreewidth > 0 {
		return fmt.Sprintf("of width %d and at most %g cells", j.MaxTreewidth, j.MaxCells)
	}
	return fmt.Sprintf("of at most %g cells", j.MaxCells)
}

// search runs the method with no regard to the junction tree. Its fallback is an earlier graph,
// or nil, that may do better once both are thinned.
func (j *job) search(p *search.Problem, prove bool) (r *Result, fallback graph.Directed, err error) {
	r, start := &Result{Method: j.Method}, p.Adopt(j.Initial)
	switch j.Method {
	case HillClimbing:
		r.Parents = p.Climb(start)
	case Tabu:
		r.Parents = p.Tabu(start)
	case PC:
		var crowded []int
		if r.Parents, crowded = p.PC(j.Alpha); crowded != nil {
			r.Notes = append(r.Notes, fmt.Sprintf("variables with too many neighbours to test every set of them: %d; "+
				"some of their links may be needless, and a time limit lifts this bound", len(crowded)))
		}
	case NaiveBayes:
		r.Parents = p.NaiveBayes(j.class)
	case Given:
		r.Parents = start
	case ChowLiu:
		r.Parents = j.tree(p, start, -1)
	case TAN:
		r.Parents = j.tree(p, p.NaiveBayes(j.class), j.class)
	default:
		fallback = p.Tabu(start)
		err = j.improve(p, r, fallback, prove)
	}
	return r, fallback, err
}

func (j *job) tree(p *search.Problem, start graph.Directed, apart int) graph.Directed {
	byLikelihood := *p
	byLikelihood.Scorer = score.New(p.Table, score.LogLikelihood, 1, j.Threads)
	g := byLikelihood.Tree(start, j.class, apart)
	p.CutShort = byLikelihood.CutShort
	return g
}

// improve searches the orders from a good graph, and then for a proof.
func (j *job) improve(p *search.Problem, r *Result, start graph.Directed, prove bool) error {
	const mostProved = 24 // variables; few larger problems are proved within the steps below
	budget := search.Budget{Steps: 1e9, Bytes: float64(j.MaxBytes)}
	if j.Method == Exact {
		budget.Steps = math.Inf(1)
	} else if j.Method == Order || !prove || len(start) > mostProved || p.Gaps {
		r.Parents, r.Method = p.Order(start, j.Time > 0), Order
		return nil
	}
	var err error
	r.Parents, err = p.Exact(p.Order(start, false), budget)
	if r.Method, r.Optimal = Exact, err == nil && !p.CutShort && !p.Gaps; r.Optimal || j.Method == Exact {
		return err
	}
	if r.Method = Order; j.Time > 0 {
		r.Parents = p.Order(r.Parents, true)
	}
	return nil
}

// finish brings a graph within the bounds on its junction tree, and scores it.
func (j *job) finish(p *search.Problem, r *Result, fallback graph.Directed) (*Result, error) {
	if p.CutShort && r.Method != Order {
		r.Notes = append(r.Notes, "the time ran out before the search ended")
	}
	refill := j.Method.maximises() && r.Method != Averaged
	if thin, changed := p.Thin(r.Parents, refill); changed {
		if fallback != nil {
			if other, _ := p.Thin(fallback, refill); p.Total(other) > p.Total(thin) {
				thin = other
			}
		}
		r.Notes = append(r.Notes, fmt.Sprintf("arcs were left out to keep a junction tree %s, which changes the score by %+.1f",
			j.bounds(), p.Total(thin)-p.Total(r.Parents)))
		r.Parents, r.Optimal = thin, false
	}
	if p.Gaps {
		r.Notes = append(r.Notes, gapsNote)
	}
	if p.Context.Err() == nil {
		r.Score, r.Cases = p.Total(r.Parents), p.Cases
	}
	if err := context.Cause(p.Context); err != nil {
		return nil, err
	}
	return r, nil
}
