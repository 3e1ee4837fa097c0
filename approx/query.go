package approx

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/juncture/juncture/internal/memlimit"
	"github.com/juncture/juncture/internal/parallel"
	"github.com/juncture/juncture/internal/program"
	"github.com/juncture/juncture/internal/support"
	"github.com/juncture/juncture/model"
)

// A query is a model, its evidence and what may be spent on it.
type query struct {
	Options
	network    *model.Network
	potentials *model.Potentials
	evidence   model.Evidence
	targets    []int
	left       *allowance

	findings    []int       // by variable; -1 for none
	likelihoods [][]float64 // by variable
	domains     support.Domains
	live        [][]int32 // by variable: the states that no zero rules out
}

// newQuery checks its arguments. No targets stand for all.
func newQuery(ctx context.Context, n *model.Network, evidence model.Evidence, targets []int, opt Options) (*query, error) {
	if len(evidence.Jeffrey) > 0 {
		return nil, errors.New("approximate inference cannot take Jeffrey evidence: use an exact method, or a likelihood")
	}
	start := time.Now()
	n, err := n.Intervene(evidence.Interventions)
	if err != nil {
		return nil, err
	}
	evidence.Interventions = nil
	q := &query{Options: opt, network: n, evidence: evidence, targets: targets, left: &allowance{steps: defaultSteps, to: 1}}
	if err := opt.check(); err != nil {
		return nil, err
	}
	if opt.Time > 0 {
		q.left.steps, q.left.start = float64(opt.Time), start
		q.left.end = q.left.start.Add(opt.Time)
	}
	shown := 0.0
	q.left.report = func(done float64) {
		if done > shown && opt.Progress != nil {
			shown = done
			opt.Progress(done, 1)
		}
	}
	q.Threads, q.MaxBytes = parallel.Threads(opt.Threads), memlimit.Bytes(opt.MaxBytes)
	for _, v := range targets {
		if v < 0 || v >= len(n.Variables) {
			return nil, fmt.Errorf("there is no variable %d: the network has %d", v, len(n.Variables))
		}
	}
	if len(targets) == 0 {
		q.targets = counting(len(n.Variables))
	}
	_, err = q.session(ctx, 0, nil) // for its checks of the model and the evidence
	if err == nil {
		q.potentials, err = n.Potentials()
	}
	if err == nil {
		err = q.readEvidence()
	}
	return q, err
}

func (q *query) readEvidence() error {
	count := len(q.potentials.Cards)
	q.findings, q.likelihoods = slices.Repeat([]int{-1}, count), make([][]float64, count)
	for name, state := range q.evidence.Findings {
		v, err := q.network.Find(name)
		if err == nil {
			q.findings[v], err = q.network.Variables[v].State(state)
		}
		if err != nil {
			return err
		}
	}
	for name, weights := range q.evidence.Likelihoods {
		v, err := q.network.Find(name)
		if err != nil {
			return err
		}
		for _, w := range weights {
			q.likelihoods[v] = append(q.likelihoods[v], math.Abs(w)) // never -0
		}
	}
	return nil
}

// narrow finds the live states, by arc consistency.
func (q *query) narrow() error {
	cards, d := q.potentials.Cards, &q.domains
	possible := d.Reset(support.NewIndex(cards, q.potentials.Factors))
	for v, state := range q.findings {
		possible = possible && (state < 0 || d.Fix(v, state)) && d.Weigh(v, q.likelihoods[v])
	}
	if !possible || !d.Propagate() {
		return errImpossible
	}
	q.live = make([][]int32, len(cards))
	for v := range cards {
		for state, alive := range d.Alive(v) {
			if alive {
				q.live[v] = append(q.live[v], int32(state))
			}
		}
		if len(q.live[v]) > maxStates {
			return fmt.Errorf("%w: approximate inference takes variables of at most %d states", model.ErrLimit, maxStates)
		}
	}
	return nil
}

// reduce returns the problem that the evidence leaves. With prune, a Bayesian network loses the variables
// that neither the evidence nor the targets descend from, and those that only targets do are barren.
func (q *query) reduce(prune bool) (*problem, error) {
	if err := q.narrow(); err != nil {
		return nil, err
	}
	variables, tables, core := counting(len(q.live)), slices.Clip(q.potentials.Factors), len(q.live)
	if prune && q.potentials.Directed {
		variables, core = q.ancestry()
		tables = nil
		for i, v := range variables {
			if i < core || len(q.live[v]) > 1 { // a barren variable with no choice has a table of ones
				tables = append(tables, q.potentials.Factors[v])
			}
		}
	}
	for v, weights := range q.likelihoods {
		if weights != nil {
			tables = append(tables, model.Factor{Scope: []int{v}, Values: weights})
		}
	}
	fixed := func(v int) bool { return len(q.live[v]) == 1 }
	barren := slices.DeleteFunc(slices.Clone(variables[core:]), fixed)
	slices.Reverse(barren)
	p := newProblem(q.potentials.Cards, q.live, append(barren, slices.DeleteFunc(variables[:core], fixed)...), tables)
	if p.barren, p.domains, p.live = len(barren), &q.domains, q.live; p.constant == minusInf {
		return nil, errImpossible
	}
	return p, nil
}

// ancestry lists, parents first, the variables with evidence and their ancestors,
// which it counts, and then the other ancestors of the targets.
func (q *query) ancestry() (variables []int, core int) {
	seen := make([]bool, len(q.live))
	var visit func(v int)
	visit = func(v int) {
		if seen[v] {
			return
		}
		seen[v] = true
		for _, parent := range q.potentials.Factors[v].Scope {
			visit(parent)
		}
		variables = append(variables, v)
	}
	for v, state := range q.findings {
		if state >= 0 || q.likelihoods[v] != nil {
			visit(v)
		}
	}
	core = len(variables)
	for _, v := range q.targets {
		visit(v)
	}
	return variables, core
}

// ceiling bounds ln Z without inference: a probability is at most 1.
func (q *query) ceiling() float64 {
	if !q.potentials.Directed {
		return math.Inf(1)
	}
	total := 0.0
	for _, weights := range q.likelihoods {
		if weights != nil {
			total += program.NumberOf(slices.Max(weights)).Log()
		}
	}
	return total
}

// order numbers p's variables for elimination.
func (q *query) order(ctx context.Context, p *problem) (*ordered, error) {
	return p.order(ctx, q.Seed, min(0.03*q.left.steps, 1e9))
}
