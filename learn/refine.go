package learn

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/juncture/juncture/fit"
	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/internal/column"
	"github.com/juncture/juncture/model"
)

// Refinement says what [Model] does after its first search. Refinement{} is ready to use.
type Refinement struct {
	// Hidden lets the search add hidden variables, as long as each shortens the description.
	Hidden bool
	// Prior is that of the final tables.
	Prior fit.Prior
	// Watch, if set, is told each stage that the work reaches.
	Watch func(stage string)
}

// Check reports a conflict with the options of the search.
func (r *Refinement) Check(opt *Options) error {
	if r.Hidden && (!opt.Method.maximises() || opt.Score != "" && opt.Score != BIC) {
		return errors.New("hidden variables need the score bic, and a method that maximises it")
	}
	return nil
}

func (r *Refinement) report(stage string) {
	if r.Watch != nil {
		r.Watch(stage)
	}
}

// A Learnt is a network, with how it was found. Hidden variables follow those of the data.
type Learnt struct {
	Result
	Network *model.Network
}

// Model searches for a graph and fits its tables. If cells are missing, a method that maximises a score goes
// on by structural EM: it fills the gaps from the present network, searches on, and keeps the new graph if that
// scores higher on the data as it is. Its score then rests on the exact likelihood, at a local optimum of the tables.
//
// See Friedman (1997), Learning belief networks in the presence of missing values and hidden variables.
func Model(ctx context.Context, d *Data, opt Options, r Refinement) (*Learnt, error) {
	if err := errors.Join(opt.Check(), r.Check(&opt)); err != nil {
		return nil, err
	}
	if r.Hidden && d.Remote != nil {
		return nil, fmt.Errorf("hidden variables: %w", errRemote)
	}
	opt.setDefaults()
	e := &refiner{ctx: ctx, opt: opt}
	gaps := opt.Method.maximises() && slices.ContainsFunc(d.Columns, func(states []int32) bool { return slices.Contains(states, fit.Missing) })
	if opt.Time > 0 && (gaps || r.Hidden) {
		e.deadline, opt.Time = time.Now().Add(opt.Time), max(opt.Time/3, 1)
	}
	r.report("searching")
	found, err := Structure(ctx, d, opt)
	if err != nil {
		return nil, err
	}
	var best *candidate
	if e.cases = found.Cases; gaps || r.Hidden {
		if best, err = e.refine(d, found, gaps, &r); err != nil {
			return nil, err
		}
	}
	r.report("fitting")
	if best == nil || !gaps && best.hidden == 0 {
		return Fitted(ctx, d, found, opt, r.Prior)
	}
	tables := e.fitting()
	tables.Prior, tables.Runs = r.Prior, 1
	fitted, err := fit.Tables(ctx, best.network, best.cases(), tables)
	if err != nil {
		return nil, err
	}
	found.Parents, found.Score, found.Optimal, found.Notes = best.parents(), best.score, false, best.notes
	return newLearnt(found, fitted), nil
}

// Fitted gives tables to a graph that [Structure] or [Bootstrap] found.
func Fitted(ctx context.Context, d *Data, found *Result, opt Options, prior fit.Prior) (*Learnt, error) {
	fitted, err := d.Fit(ctx, found.Parents, fit.Options{Prior: prior, Seed: opt.Seed, Threads: opt.Threads, MaxBytes: opt.MaxBytes})
	if err != nil {
		return nil, err
	}
	return newLearnt(found, fitted), nil
}

func newLearnt(found *Result, fitted *fit.Result) *Learnt {
	l := &Learnt{*found, fitted.Network}
	if !fitted.Converged {
		l.Notes = append(slices.Clip(l.Notes), "EM was still improving the tables when it reached its last iteration")
	}
	return l
}

// A candidate is a network, with its score on the data as it is.
type candidate struct {
	data    *Data
	network *model.Network // has the data's variables, and then hidden ones
	hidden  int
	score   float64
	notes   []string
}

func (c *candidate) parents() graph.Directed { return parentsOf(c.network) }

// cases returns the data with a nil column for each hidden variable.
func (c *candidate) cases() *fit.Data {
	d := c.data.Data
	if d.Columns = slices.Concat(d.Columns, make([][]int32, c.hidden)); d.Forced != nil {
		d.Forced = slices.Concat(d.Forced, make([][]bool, c.hidden))
	}
	return &d
}

// A refiner improves a network on incomplete data.
type refiner struct {
	ctx      context.Context
	opt      Options
	cases    float64
	deadline time.Time // zero if there is none
	fillings uint64
}

func (e *refiner) late() bool { return !e.deadline.IsZero() && time.Now().After(e.deadline) }

func (e *refiner) fitting() fit.Options {
	return fit.Options{Seed: e.opt.Seed, Threads: e.opt.Threads, MaxBytes: e.opt.MaxBytes}
}

// scoring returns the options for tables that are scored: as good as those of greatest likelihood, but with no zero.
func (e *refiner) scoring() fit.Options {
	opt := e.fitting()
	opt.Prior, opt.Runs, opt.Tolerance, opt.MaxIterations = fit.SampleSize(1e-3), 1, 1e-7, 100
	return opt
}

func (e *refiner) refine(d *Data, found *Result, gaps bool, r *Refinement) (*candidate, error) {
	r.report("structural EM")
	flat, err := d.uniform(found.Parents)
	if err != nil {
		return nil, err
	}
	best := &candidate{data: d, network: flat, notes: slices.DeleteFunc(slices.Clone(found.Notes), func(note string) bool { return note == GapsNote })}
	if err := e.settle(best); err != nil {
		return nil, err
	}
	if gaps {
		method := e.opt.Method
		if method == Auto {
			method = Order // a proof would hold only for one filling
		}
		if best, err = e.ascend(best, method); err != nil {
			return nil, err
		}
	}
	if r.Hidden {
		r.report("hidden variables")
		if best, err = e.addHidden(best); err != nil {
			return nil, err
		}
	}
	if e.late() {
		best.notes = append(best.notes, "the time ran out during structural EM")
	}
	return best, nil
}

// settle runs EM from the candidate's tables, and scores it.
func (e *refiner) settle(c *candidate) error {
	fitted, counts, err := refit(e.ctx, c.network, c.cases(), e.scoring(), e.opt.Score == BDeu || e.opt.Score == K2)
	if err != nil {
		return err
	}
	if c.network, c.score = fitted.Network, fitted.LogLikelihood-e.penalty(fitted.Network.Variables); counts != nil {
		c.score = fitted.LogLikelihood + e.occam(c.network, counts)
	}
	return nil
}

// refit runs EM from n's tables. On request it also returns the expected counts in the result.
func refit(ctx context.Context, n *model.Network, d *fit.Data, opt fit.Options, count bool) (*fit.Result, [][]float64, error) {
	fitter, err := fit.New(n, opt)
	if err != nil {
		return nil, nil, err
	}
	rows, err := fitter.NewRows()
	if err != nil {
		return nil, nil, err
	}
	defer rows.Close()
	if err := rows.Add(ctx, d); err != nil {
		return nil, nil, err
	}
	fitted, err := fitter.Run(ctx, rows)
	if err != nil || !count {
		return fitted, nil, err
	}
	expected, err := rows.Expect(ctx, fitted.Network)
	if err != nil {
		return nil, nil, err
	}
	return fitted, expected.Counts, nil
}

// penalty returns what BIC or AIC takes off for the variables' tables.
func (e *refiner) penalty(variables []model.Variable) float64 {
	if e.opt.Score == AIC {
		return parameters(variables)
	}
	return parameters(variables) * max(0, math.Log(e.cases)) / 2
}

func parameters(variables []model.Variable) (free float64) {
	for _, v := range variables {
		free += float64(len(v.Table) - len(v.Table)/len(v.States))
	}
	return free
}

// occam returns the log marginal likelihood of the expected counts less their log-likelihood. With the
// data's own log-likelihood, that makes Cheeseman and Stutz's (1996) estimate of the data's BDeu or K2.
func (e *refiner) occam(n *model.Network, counts [][]float64) (total float64) {
	rising := func(from, by float64) float64 {
		after, _ := math.Lgamma(from + by)
		before, _ := math.Lgamma(from)
		return after - before
	}
	for v, variable := range n.Variables {
		prior, width := 1.0, len(variable.States)
		if e.opt.Score == BDeu {
			prior = e.opt.SampleSize / float64(len(variable.Table))
		}
		cases := 0.0
		for cell, count := range counts[v] {
			if count > 0 {
				total += rising(prior, count) - count*math.Log(variable.Table[cell])
			}
			if cases += count; (cell+1)%width == 0 {
				total, cases = total-rising(prior*float64(width), cases), 0
			}
		}
	}
	return total
}

// fill returns the candidate's data with its gaps and hidden variables drawn from its network.
func (e *refiner) fill(c *candidate) (*Data, error) {
	const draws = 4
	opt := e.fitting()
	e.fillings++
	opt.Seed += e.fillings << 32
	filled, err := fit.Complete(e.ctx, c.network, c.cases(), draws, opt)
	if err != nil {
		return nil, err
	}
	for row, weight := range filled.Weights {
		filled.Weights[row] = min(max(weight, column.LeastWeight), column.MostWeight)
	}
	return &Data{Variables: c.network.Variables, Data: *filled}, nil
}

// advance is one round of structural EM. Its graph obeys the constraints, even if c's does not.
func (e *refiner) advance(c *candidate, method Method) (*candidate, error) {
	filled, err := e.fill(c)
	if err != nil {
		return nil, err
	}
	opt := e.opt
	if opt.Method, opt.Initial, opt.Time = method, c.parents(), 0; !e.deadline.IsZero() {
		opt.Time = max(time.Until(e.deadline)/2, 1)
	}
	for _, name := range slices.Concat(opt.Tiers...) { // or a path through a hidden variable could lead back
		for _, hidden := range filled.Variables[len(c.data.Variables):] {
			opt.Forbidden = append(slices.Clip(opt.Forbidden), Arc{name, hidden.Name})
		}
	}
	found, err := Structure(e.ctx, filled, opt)
	if err != nil {
		return nil, fmt.Errorf("structural EM: %w", err)
	}
	raiseHidden(found.Parents, c.data)
	counted, err := filled.Fit(e.ctx, found.Parents, e.fitting())
	if err != nil {
		return nil, err
	}
	next := &candidate{data: c.data, network: counted.Network, hidden: c.hidden, notes: found.Notes}
	return next, e.settle(next)
}

// ascend takes rounds until one gains next to nothing. Only the first uses the given method in full.
func (e *refiner) ascend(c *candidate, method Method) (*candidate, error) {
	const mostRounds, leastGain = 12, 1
	for round := 0; round < mostRounds && !e.late(); round++ {
		next, err := e.advance(c, method)
		if err != nil {
			return nil, err
		}
		gain := next.score - c.score
		if gain <= 0 || !next.isIdentifiable() {
			break
		}
		if c = next; gain < leastGain {
			break
		}
		method = e.quickMethod()
	}
	return c, nil
}

func (e *refiner) quickMethod() Method {
	if e.opt.Method == HillClimbing {
		return HillClimbing
	}
	return Tabu
}
