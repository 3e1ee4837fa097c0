package decision

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/juncture/juncture/internal/engine"
	"github.com/juncture/juncture/internal/program"
	"github.com/juncture/juncture/model"
)

// A survey values many observations for a lone decision at once. An observation is worth the regret that it saves, which
// follows from each option's expected utility jointly with each of its states. A propagation gives that for all variables.
type survey struct {
	*Problem
	decision int
	known    []int // what the decision sees
	targets  []int
	solver   *engine.Solver
	evidence engine.Evidence
	chance   program.Number // of the case
	last     int            // the variable that says what part of the utilities is counted
	parts    [][]float64    // by option, its gains and then its losses; by state of every variable
	values   []float64      // by observation
}

// The states of a variable that says whether one of the terms so far has been counted, and for what.
const uncounted, gain, loss, tallyStates = 0, 1, 2, 3

// survey returns the observations' values, or nil if it would cost more than to solve for each, at the given work.
func (p *Problem) survey(ctx context.Context, observations []Observation, work float64) ([]float64, error) {
	open := p.Open()
	if len(open) != 1 || !p.opt.Curve.Neutral() || len(p.terms) == 0 {
		return nil, nil
	}
	s := &survey{Problem: p, decision: open[0], values: make([]float64, len(observations))}
	situations := 1.0
	for v := range p.net.Variables {
		if v != s.decision && p.states[v] == unknown && p.knows(s.decision, v) {
			s.known, situations = append(s.known, v), situations*float64(p.cards[v])
		}
	}
	runs := 2 * situations * float64(p.cards[s.decision])
	if 2*runs > float64(len(observations)) {
		return nil, nil
	}
	for _, o := range observations {
		s.targets = append(s.targets, o.Variable)
	}
	s.prepare()
	const workPerVariable = 1e4 // what it takes to plan a solution
	s.solver.MaxCells = (work + workPerVariable*float64(len(p.cards))) * float64(len(observations)) / runs / 4
	var err error
	s.evidence.States[s.decision], s.evidence.States[s.last] = 0, uncounted
	s.chance, err = s.solver.Marginals(ctx, &s.evidence, []int{}, nil)
	for row := 0; err == nil && row < int(situations); row++ {
		if p.opt.Progress != nil {
			p.opt.Progress(float64(row), situations)
		}
		err = s.visit(ctx, row, observations)
	}
	if errors.Is(err, model.ErrLimit) {
		return nil, nil
	}
	return s.values, err
}

// prepare makes a Markov network whose total is the expected gain or loss: a chain of variables counts just one term.
func (s *survey) prepare() {
	net := &model.Potentials{Cards: append(slices.Clip(s.cards), tallyStates)}
	for _, f := range s.probabilities {
		if f.Values != nil {
			net.Factors = append(net.Factors, f)
		}
	}
	for _, term := range s.terms {
		s.last, net.Cards = len(net.Cards), append(net.Cards, tallyStates)
		f := model.Factor{Scope: append(slices.Clip(term.Scope), s.last-1, s.last)}
		for _, u := range term.Values {
			f.Values = append(f.Values, 1, math.Abs(max(u, 0)), math.Abs(min(u, 0)), 0, 1, 0, 0, 0, 1)
		}
		net.Factors = append(net.Factors, f)
	}
	m := engine.New(net, len(net.Cards), engine.Options{MaxBytes: float64(s.opt.MaxBytes), MaxWork: s.opt.MaxWork, Seed: s.opt.Seed})
	s.solver, s.evidence = m.NewSolver(), m.NewEvidence()
	s.solver.Threads, s.evidence.States[len(s.cards)] = s.opt.Threads, uncounted
	for v, state := range s.states {
		s.evidence.States[v] = int32(state)
	}
	for range 2 * s.cards[s.decision] {
		s.parts = append(s.parts, make([]float64, m.First[len(net.Cards)]))
	}
}

// visit adds the regrets of one situation.
func (s *survey) visit(ctx context.Context, row int, observations []Observation) error {
	states := s.evidence.States
	for _, v := range s.known {
		states[v], row = int32(row%s.cards[v]), row/s.cards[v]
	}
	var options []int
	best, most := 0, math.Inf(-1)
	for option := range s.cards[s.decision] {
		if states[s.decision] = int32(option); !s.allowed() {
			continue
		}
		gains, err := s.weigh(ctx, gain, s.parts[2*option])
		if err != nil {
			return err
		}
		losses, err := s.weigh(ctx, loss, s.parts[2*option+1])
		if err != nil {
			return err
		}
		if options = append(options, option); gains-losses > most {
			best, most = option, gains-losses
		}
	}
	for i, o := range observations {
		s.values[i] += s.regret(o, options, best)
	}
	return nil
}

func (s *survey) allowed() bool {
	mask, at := s.masks[s.decision], 0
	for _, v := range mask.Scope {
		at = at*s.cards[v] + int(s.evidence.States[v])
	}
	return mask.Values == nil || mask.Values[at] == 0
}

// weigh writes one part of the expected utility, jointly with the situation and each state of a target, and returns its sum.
func (s *survey) weigh(ctx context.Context, part int32, out []float64) (float64, error) {
	s.evidence.States[s.last] = part
	total, err := s.solver.Marginals(ctx, &s.evidence, s.targets, out)
	if errors.Is(err, engine.ErrImpossible) {
		clear(out)
		return 0, nil
	}
	weight := total.Over(s.chance).Float()
	for i := range out {
		out[i] *= weight
	}
	return weight, err
}

// regret returns what is lost by keeping to one option, whatever an observation shows.
func (s *survey) regret(o Observation, options []int, kept int) (regret float64) {
	first, readings := s.solver.Model().First[o.Variable], s.cards[o.Variable]
	if o.Readings != nil {
		readings = len(o.Readings[0])
	}
	for reading := range readings {
		part := func(i int) (joint float64) {
			if o.Readings == nil {
				return s.parts[i][first+reading]
			}
			for state, row := range o.Readings {
				joint += s.parts[i][first+state] * row[reading] / sum(row)
			}
			return joint
		}
		gains, losses, most := part(2*kept), part(2*kept+1), 0.0
		for _, option := range options {
			if up, down := part(2*option)+losses, part(2*option+1)+gains; up-down > 0x1p-44*up {
				most = max(most, up-down)
			}
		}
		regret += most
	}
	return regret
}
