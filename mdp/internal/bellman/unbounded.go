package bellman

import (
	"errors"
	"math"
	"slices"
)

// A Fault is a reason why a total has no finite value.
type Fault int

// The faults.
const (
	Gains  Fault = 1 + iota // a policy gains without limit
	Loses                   // every policy may go on for ever, at a loss
	Swings                  // gains and losses can cancel for ever
)

// An UnboundedError reports a state whose undiscounted total has no finite value.
type UnboundedError struct {
	Fault         Fault
	State, Choice int // the choice, if there is one to blame, and otherwise -1
}

func (*UnboundedError) Error() string { return "the total is unbounded" }

// setAside solves a problem without the states that the faults leave no finite value, and without the choices that
// risk them. They get -Inf if they lose and otherwise NaN. It fails if the process may start in one.
func (p *Problem) setAside(run *Run, epsilon float64, faults []UnboundedError) (*Result, error) {
	var culprits, starts []int32
	for _, f := range faults {
		culprits = append(culprits, int32(f.State))
	}
	lost, value := make([]bool, p.states()), math.Inf(-1)
	if faults[0].Fault != Loses {
		value = math.NaN()
		for s, distance := range p.graph(nil).distances(culprits...)[:p.states()] {
			lost[s] = distance >= 0
		}
	}
	for _, s := range culprits {
		lost[s] = true
	}
	for s, chance := range run.Start {
		if chance > 0 && lost[s] {
			starts = append(starts, int32(s))
		}
	}
	if starts != nil {
		return nil, p.blame(faults, starts)
	}
	rest, origin := p.without(lost)
	r, err := rest.total(run, epsilon)
	if u, ok := errors.AsType[*UnboundedError](err); ok && u.Choice >= 0 {
		u.Choice = int(origin[u.Choice])
	}
	if err != nil {
		return nil, err
	}
	for s, c := range r.Policy {
		if r.Policy[s] = origin[c]; lost[s] {
			r.Values[s] = value
		}
	}
	return r, nil
}

// blame returns a fault that the starts lead to. A trap that nothing leaves is the clearest one to name.
func (p *Problem) blame(faults []UnboundedError, starts []int32) *UnboundedError {
	back, _ := p.graph(nil).reverse(nil)
	ahead := back.distances(starts...)
	faults = slices.DeleteFunc(faults, func(f UnboundedError) bool { return ahead[f.State] < 0 })
	return &faults[max(slices.IndexFunc(faults, func(f UnboundedError) bool { return p.stays(f.State) }), 0)]
}

func (p *Problem) stays(s int) bool {
	return !slices.ContainsFunc(p.Next[p.Row[p.First[s]]:p.Row[p.First[s+1]]], func(t int32) bool { return int(t) != s })
}

// without returns the problem in which the lost states are ends that nothing leads to, and what each of its choices was.
func (p *Problem) without(lost []bool) (rest *Problem, origin []int32) {
	rest = newProblem(1, false)
	for s := range int32(p.states()) {
		if lost[s] {
			rest.addOutcome(s, 1)
			rest.endChoice(0)
			origin = append(origin, p.First[s])
		}
		for c := p.First[s]; c < p.First[s+1] && !lost[s]; c++ {
			if next, probability := p.outcomes(c); !slices.ContainsFunc(next, func(t int32) bool { return lost[t] }) {
				rest.Next, rest.Probability = append(rest.Next, next...), append(rest.Probability, probability...)
				rest.endChoice(p.Reward[c])
				origin = append(origin, c)
			}
		}
		rest.endState()
	}
	return rest, origin
}

// traps lists the states from which no policy is sure to reach one that has a free choice.
func (p *Problem) traps(free []bool) (faults []UnboundedError) {
	var ends []int32
	for s := range int32(p.states()) {
		if p.marked(s, free) >= 0 {
			ends = append(ends, s)
		}
	}
	allowed, trapped := p.where(func(float64) bool { return true }), make([]int32, p.states()+1)
	back, _ := p.graph(nil).reverse(nil)
	trap := func(s int) { trapped[s], faults = 1, append(faults, UnboundedError{Loses, s, -1}) }
	for done := 0; ; {
		for s, distance := range p.graph(allowed).distances(ends...)[:p.states()] {
			if distance < 0 && trapped[s] == 0 {
				trap(s)
			}
		}
		if done == len(faults) {
			return faults
		}
		for ; done < len(faults); done++ {
			for _, s := range back.from(int32(faults[done].State)) {
				if trapped[s] != 0 {
					continue
				}
				if _, moves := p.narrow(s, allowed, trapped); !moves && p.marked(s, free) < 0 {
					trap(int(s))
				}
			}
		}
	}
}
