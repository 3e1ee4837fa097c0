package bellman

import (
	"cmp"
	"errors"
	"math"
	"slices"
)

// ErrNoBound reports that the error of undiscounted values could not be bounded.
var ErrNoBound = errors.New("no bound on the error")

// total solves a problem with discount 1. To stay for ever where that is free is to end: each set of states that
// allows it becomes one state with a choice to do so. What is left is a stochastic shortest-path problem.
func (p *Problem) total(run *Run, epsilon float64) (*Result, error) {
	if p.Soft {
		return p.firstExit(run, epsilon)
	}
	free := p.where(func(reward float64) bool { return reward == 0 })
	class, classes := p.endComponents(free)
	if run.Method == Auto && p.deterministic() && slices.Max(p.Reward) <= 0 {
		if r := p.shortestPaths(run, free); r != nil {
			return r, run.Context.Err()
		}
		return p.setAside(run, epsilon, p.traps(free))
	}
	reduced, origin := p.collapse(free, class, classes)
	if faults := reduced.checkCycles(run); faults != nil {
		for i, f := range faults {
			faults[i].State, faults[i].Choice = int(p.owner(origin[f.Choice])), int(origin[f.Choice])
		}
		return p.setAside(run, epsilon, faults)
	}
	s := newSolver(reduced, run)
	if !reduced.head(s.policy, nil, int32(reduced.states())) {
		return p.setAside(run, epsilon, p.traps(free))
	}
	proper, below := slices.Clone(s.policy), run.Method == Values || run.Method == ModifiedPolicy
	if below {
		s.startBelow()
	}
	found, err := s.enclose(epsilon)
	if errors.Is(err, ErrNoBound) && !below {
		// Values of zero make the cheapest step look best, and a policy of those may take longer than a float64 can count.
		s = newSolver(reduced, run)
		s.policy = proper
		s.startBelow()
		found, err = s.enclose(epsilon)
	}
	if err != nil {
		return nil, err
	}
	result := &Result{make([]float64, p.states()), make([]int32, p.states()), found.Bound}
	var exits []int32
	for i := range int32(p.states()) {
		result.Values[i], result.Policy[i] = found.Values[class[i]], p.marked(i, free)
		if c := origin[found.Policy[class[i]]]; c >= p.First[i] && c < p.First[i+1] {
			result.Policy[i], exits = c, append(exits, i)
		}
	}
	p.head(result.Policy, free, exits...)
	return result, nil
}

// collapse makes a state of each class, and renumbers the classes to match. It returns the choice that each new one stands for, or -1 for ending.
func (p *Problem) collapse(free []bool, class []int32, classes int) (reduced *Problem, origin []int32) {
	// Keeping the order of the states keeps their neighbours near. The sink stays last.
	number, count := slices.Repeat([]int32{-1}, classes), int32(0)
	for s, old := range class {
		if number[old] < 0 {
			number[old], count = count, count+1
		}
		class[s] = number[old]
	}
	groups, sink := members(class, classes), count-1
	reduced = newProblem(1, true)
	reduced.Next, reduced.Probability = make([]int32, 0, len(p.Next)), make([]float64, 0, len(p.Next))
	for g := range sink {
		if p.marked(groups.from(g)[0], free) >= 0 {
			reduced.addOutcome(sink, 1)
			reduced.endChoice(0)
			origin = append(origin, -1)
		}
		for _, s := range groups.from(g) {
			for c := p.First[s]; c < p.First[s+1]; c++ {
				if next, probability := p.outcomes(c); !free[c] {
					for i, t := range next {
						reduced.addOutcome(class[t], probability[i])
					}
					reduced.endChoice(p.Reward[c])
					origin = append(origin, c)
				}
			}
		}
		reduced.endState()
	}
	return reduced, origin
}

// startBelow sets v to the values of the policy. From there value iteration rises, and is not held up in cheap loops.
func (s *solver) startBelow() {
	for i, c := range s.policy {
		s.backed[i] = s.Reward[c]
	}
	newChain(s).evaluate(0, 0)
}

// enclose bounds the values of a shortest-path problem by solving it with a small charge on each step, and with
// as small a bonus. Values that no backup lowers are earned by their policy, and those that none raises are
// above the best. The two differ by twice the charge for each expected step, which tells how small it must be.
func (s *solver) enclose(epsilon float64) (*Result, error) {
	var best *Result
	charge, last := epsilon/1024, false
	for range 12 {
		r := s.settleCharged(charge)
		lower, policy, sound := slices.Clone(s.v[:s.states()]), slices.Clone(s.policy), r.low-r.noise > -charge
		if least := 3 * r.noise; !sound && charge < least {
			charge, last = least, true
			continue
		}
		if sound {
			r = s.settleCharged(-charge)
		}
		shrink := 1.0 / 64 // a bonus may outweigh the cost of a loop
		if sound && r.high+r.noise <= charge {
			found := between(lower, s.v, policy)
			if best == nil || found.Bound < best.Bound {
				best = found
			}
			shrink = epsilon / found.Bound / 2
		} else if !sound {
			shrink = 8
		}
		if best != nil && (best.Bound <= epsilon || last) || s.run.Over() {
			break
		}
		last, charge = last || charge*shrink <= 3*r.noise, max(charge*shrink, 3*r.noise)
	}
	if err := s.run.Context.Err(); err != nil || best == nil {
		return nil, cmp.Or(err, ErrNoBound)
	}
	return best, nil
}

func (s *solver) settleCharged(charge float64) residual {
	s.charge = charge
	s.byComponents(math.Abs(charge) / 2)
	return s.settle(math.Abs(charge) / 2)
}

// between returns the middle of two bounds, in the place of the lower.
func between(lower, upper []float64, policy []int32) *Result {
	r := &Result{Values: lower, Policy: policy}
	for i := range lower {
		r.Bound = max(r.Bound, upper[i]-lower[i]+0x1p-52*math.Abs(lower[i]))
		lower[i] = (lower[i] + upper[i]) / 2
	}
	return r
}

// reach searches back from the states that have a free choice. It returns the worth of each state's best path to one, or -Inf.
func (p *Problem) reach(free []bool) (v []float64, toward []int32) {
	v = make([]float64, p.states()+1)
	for s := range int32(p.states()) {
		if p.marked(s, free) < 0 {
			v[s] = math.Inf(-1)
		}
	}
	return v, p.paths(v)
}

// shortestPaths solves a deterministic problem in which nothing is gained. It returns nil if there is a trap.
func (p *Problem) shortestPaths(run *Run, free []bool) *Result {
	v, toward := p.reach(free)
	if slices.Contains(v, math.Inf(-1)) {
		return nil
	}
	run.Count(0)
	r := &Result{Values: v[:p.states()], Policy: make([]int32, p.states())}
	least, whole := math.Inf(1), true
	for s := range int32(p.states()) {
		choice := p.marked(s, free)
		for c := p.First[s]; c < p.First[s+1]; c++ {
			reward := p.Reward[c]
			if p.Next[c] == toward[s] && (choice < 0 || reward > p.Reward[choice]) {
				choice = c
			}
			if whole = whole && reward == float64(int64(reward)); reward < 0 && -reward < least {
				least = -reward
			}
		}
		r.Policy[s] = choice
	}
	// Each step that costs anything is rounded once, on the path that is found and on the best.
	if most := -slices.Min(v); !whole || most >= 0x1p53 {
		r.Bound = 0x1p-51 * most * min(float64(len(v)), most/least)
	}
	return r
}

// firstExit solves a soft problem with discount 1, in which only a move to an end may gain. An end is a state whose
// one choice stays for free. The best single paths are a lower bound, from which Newton's method rises.
func (p *Problem) firstExit(run *Run, epsilon float64) (*Result, error) {
	ends, sink := make([]bool, len(p.Reward)), int32(p.states())
	leaking := *p
	leaking.leaks, leaking.Next = true, slices.Clone(p.Next)
	for s := range sink {
		if c := p.First[s]; p.First[s+1] == c+1 && p.Next[c] == s && p.Reward[c] == 0 {
			ends[c], leaking.Next[c] = true, sink
		}
	}
	v, _ := p.reach(ends)
	if slices.Contains(v, math.Inf(-1)) {
		faults := p.traps(ends)
		return nil, p.blame(faults, []int32{int32(faults[0].State)})
	}
	s := newSolver(&leaking, run)
	s.v = v
	return s.enclose(epsilon)
}
