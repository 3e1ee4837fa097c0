package learn

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/juncture/juncture/fit"
	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/model"
)

// A candidate is a network, with its score on the data as it is.
type candidate struct {
	data    *Data
	network *model.Network // has the data's variables, and then hidden ones
	hidden  int
	score   float64
	notes   []string
}

func (c *candidate) parents() graph.Directed { return parentsOf(c.network) }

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

func (e *refiner) refine(d *Data, found *Result, gaps bool) (*candidate, error) {
	e.opt.reach("structural EM")
	flat, err := d.uniform(found.Parents)
	if err != nil {
		return nil, err
	}
	best := &candidate{data: d, network: flat, notes: slices.DeleteFunc(slices.Clone(found.Notes), func(note string) bool { return note == gapsNote })}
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
	if e.opt.Hidden {
		e.opt.reach("hidden variables")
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
	fitted, counts, err := c.data.refit(e.ctx, c.network, e.scoring(), e.opt.Score == BDeu || e.opt.Score == K2)
	if err != nil {
		return err
	}
	if c.network, c.score = fitted.Network, fitted.LogLikelihood-e.penalty(fitted.Network.Variables); counts != nil {
		c.score = fitted.LogLikelihood + e.occam(c.network, counts)
	}
	return nil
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
	const perCase, mostCells = 4, 1 << 23 // the draws are held to some tens of megabytes, unless the rows alone pass that
	draws, opt := min(perCase, mostCells/float64(len(c.network.Variables))/e.cases), e.fitting()
	e.fillings++
	if opt.Seed += e.fillings << 40; c.data.Remote != nil {
		remote, err := c.data.Remote.Complete(c.network, draws, opt.Seed)
		return &Data{Variables: c.network.Variables, Remote: remote}, err
	}
	filled, err := fit.Complete(e.ctx, c.network, c.data.padded(c.network), draws, opt)
	if err != nil {
		return nil, err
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
	found, table, err := structure(e.ctx, filled, opt)
	if err != nil {
		return nil, fmt.Errorf("structural EM: %w", err)
	}
	raiseHidden(found.Parents, c.data, len(opt.Required)+len(opt.Forbidden) == 0)
	counted, err := filled.fitCounted(e.ctx, table, found.Parents, e.fitting())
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
