package learn

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/juncture/juncture/fit"
	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/internal/count"
	"github.com/juncture/juncture/internal/estep"
	"github.com/juncture/juncture/model"
)

// Model searches for a graph and fits its tables. If cells are missing, a method that maximises a score goes
// on by structural EM: it fills the gaps from the present network, searches on, and keeps the new graph if that
// scores higher on the data as it is. Its score then rests on the exact likelihood, at a local optimum of the tables.
//
// See Friedman (1997), Learning belief networks in the presence of missing values and hidden variables.
func Model(ctx context.Context, d *Data, opt Options) (*Result, error) {
	if err := opt.Check(); err != nil {
		return nil, err
	}
	if opt.Hidden && d.Remote != nil {
		return nil, fmt.Errorf("hidden variables: %w", errRemote)
	}
	opt.setDefaults()
	e := &refiner{ctx: ctx, opt: opt}
	refines := opt.Method.maximises() && opt.Bootstrap == 0
	if opt.Time > 0 && refines {
		if gaps, err := d.hasGaps(ctx); err != nil {
			return nil, err
		} else if gaps || opt.Hidden {
			e.deadline, opt.Time = time.Now().Add(opt.Time), max(opt.Time/3, 1)
		}
	}
	opt.reach("searching")
	found, table, err := structure(ctx, d, opt)
	if err != nil {
		return nil, err
	}
	var best *candidate
	if e.cases = found.Cases; refines && (table.Gaps || opt.Hidden) {
		gaps := table.Gaps
		table = nil // its memory is needed
		if best, err = e.refine(d, found, gaps); err != nil {
			return nil, err
		} else if !gaps && best.hidden == 0 {
			best = nil
		}
	}
	opt.reach("fitting")
	return e.conclude(d, table, found, best)
}

// conclude fits the tables of the best candidate or, if there is none, of the graph that was found first.
func (e *refiner) conclude(d *Data, table *count.Table, found *Result, best *candidate) (_ *Result, err error) {
	var fitted *fit.Result
	opt := e.fitting()
	if e.opt.PseudoCount != nil {
		opt.Prior = fit.PseudoCount(*e.opt.PseudoCount)
	}
	if best == nil {
		fitted, err = d.fitCounted(e.ctx, table, found.Parents, opt)
	} else {
		opt.Runs, found.Parents, found.Score, found.Optimal, found.Notes = 1, best.parents(), best.score, false, best.notes
		fitted, _, err = d.refit(e.ctx, best.network, opt, false)
	}
	if err != nil {
		return nil, err
	}
	if found.Network = fitted.Network; !fitted.Converged {
		found.Notes = append(found.Notes, "EM was still improving the tables when it reached its last iteration")
	}
	return found, nil
}

func (d *Data) hasGaps(ctx context.Context) (bool, error) {
	if d.Remote == nil {
		return slices.ContainsFunc(d.Columns, func(states []int32) bool { return slices.Contains(states, fit.Missing) }), nil
	}
	extent, err := d.Remote.Extent(ctx)
	return extent.Gaps, err
}

// fitCounted is [Data.Fit], but quicker if a search has left a table of complete rows.
func (d *Data) fitCounted(ctx context.Context, t *count.Table, parents graph.Directed, opt fit.Options) (*fit.Result, error) {
	if t == nil || t.Gaps || t.IsRemote() {
		return d.Fit(ctx, parents, opt)
	}
	n, err := d.uniform(parents)
	if err != nil {
		return nil, err
	}
	fitter, err := fit.New(n, opt)
	if err != nil {
		return nil, err
	}
	return fitter.Run(ctx, counted{t})
}

// counted is a table of complete rows as a [fit.Source].
type counted struct{ *count.Table }

func (t counted) Expect(ctx context.Context, n *model.Network) (*fit.Statistics, error) {
	s, counter := fit.NewStatistics(n), t.NewCounter()
	s.Rows, s.Cases = int64(t.Rows()), t.Cases
	for v := 0; v < len(n.Variables) && ctx.Err() == nil; v++ {
		family := append(slices.Clip(n.Variables[v].Parents), v)
		cells := counter.Cells(count.Query{Child: v, Parents: n.Variables[v].Parents})
		for i, cases := range cells.Counts {
			at := 0
			for j, u := range family {
				at = at*t.Cards[u] + int(cells.States[i*len(family)+j])
			}
			s.Counts[v][at], s.Observed[v] = cases, s.Observed[v]+cases
		}
		s.Families[v] = s.Observed[v]
		s.LogLikelihood += estep.LogLikelihood(s.Counts[v], n.Variables[v].Table)
	}
	return s, ctx.Err()
}
