package bellman

import "slices"

// endComponents finds the largest sets of states in which the allowed choices can stay for ever, going
// anywhere within. It narrows allowed to the choices that do so. The sets are among the components it returns.
func (p *Problem) endComponents(allowed []bool) (component []int32, count int) {
	for {
		g := p.graph(allowed)
		component, count = g.components(g.nodes() + 1)
		var cut []int32 // states that can no longer move, so that no set holds them with another
		changed := false
		for s := range int32(p.states()) {
			dropped, moves := p.narrow(s, allowed, component)
			if changed = changed || dropped; dropped && !moves {
				cut = append(cut, s)
			}
		}
		if !changed {
			return component, count
		}
		// Without this, a long chain would lose only its two ends in each round.
		back, _ := g.reverse(nil)
		for len(cut) > 0 {
			t := cut[len(cut)-1]
			cut, component[t] = cut[:len(cut)-1], ^t
			for _, s := range back.from(t) {
				if dropped, moves := p.narrow(s, allowed, component); dropped && !moves {
					cut = append(cut, s)
				}
			}
		}
	}
}

// narrow disallows a state's choices that may leave its component. It reports whether there were any, and whether one that is left moves.
func (p *Problem) narrow(s int32, allowed []bool, component []int32) (dropped, moves bool) {
	for c := p.First[s]; c < p.First[s+1]; c++ {
		if !allowed[c] {
			continue
		}
		next, _ := p.outcomes(c)
		if slices.ContainsFunc(next, func(t int32) bool { return component[t] != component[s] }) {
			allowed[c], dropped = false, true
		} else {
			moves = moves || slices.ContainsFunc(next, func(t int32) bool { return t != s })
		}
	}
	return dropped, moves
}

// where marks the choices whose rewards pass a test.
func (p *Problem) where(test func(reward float64) bool) []bool {
	marks := make([]bool, len(p.Reward))
	for c, reward := range p.Reward {
		marks[c] = test(reward)
	}
	return marks
}

// marked returns a state's first marked choice, or -1.
func (p *Problem) marked(s int32, marks []bool) int32 {
	if i := slices.Index(marks[p.First[s]:p.First[s+1]], true); i >= 0 {
		return p.First[s] + int32(i)
	}
	return -1
}

// owner returns the state of a choice.
func (p *Problem) owner(c int32) int32 {
	s, _ := slices.BinarySearch(p.First, c+1)
	return int32(s - 1)
}

// checkCycles makes sure that every way to go on for ever loses without limit, in a problem that has
// no free ones. If not, it returns choices on such ways, each with what is wrong.
func (p *Problem) checkCycles(run *Run) (faults []UnboundedError) {
	if slices.Max(p.Reward) <= 0 {
		return nil
	}
	inside := p.where(func(reward float64) bool { return reward >= 0 })
	p.endComponents(inside)
	for c, reward := range p.Reward {
		if inside[c] && reward > 0 {
			faults = append(faults, UnboundedError{Fault: Gains, Choice: c})
		}
	}
	if faults != nil {
		return faults
	}
	inside = p.where(func(float64) bool { return true })
	component, count := p.endComponents(inside)
	groups, checked, place := members(component, count), make([]bool, count), make([]int32, len(component))
	for c, reward := range p.Reward {
		if !inside[c] || reward <= 0 {
			continue
		}
		if g := component[p.owner(int32(c))]; !checked[g] {
			if fault := p.within(groups.from(g), inside, place).drift(run); fault != 0 {
				faults = append(faults, UnboundedError{Fault: fault, Choice: c})
			}
			checked[g] = true
		}
	}
	return faults
}

// within returns an end component as a problem of its own.
func (p *Problem) within(states []int32, inside []bool, place []int32) *Problem {
	for i, s := range states {
		place[s] = int32(i)
	}
	part := newProblem(1, false)
	for _, s := range states {
		for c := p.First[s]; c < p.First[s+1]; c++ {
			if next, probability := p.outcomes(c); inside[c] {
				for i, t := range next {
					part.addOutcome(place[t], probability[i])
				}
				part.endChoice(p.Reward[c])
			}
		}
		part.endState()
	}
	return part
}

// drift finds the sign of the best average reward in an end component, which lies within any
// backup's residual. Half steps keep a periodic chain from swinging. It returns 0 for a loss.
func (p *Problem) drift(run *Run) Fault {
	s := newSolver(p, run)
	for !run.Over() {
		switch r := s.backUp(); {
		case r.high < -r.noise:
			return 0
		case r.low > r.noise:
			return Gains
		case r.span() <= 64*r.noise:
			return Swings
		}
		run.Count(0)
		base := (s.v[0] + s.backed[0]) / 2
		for i := range p.states() {
			s.v[i] = (s.v[i]+s.backed[i])/2 - base
		}
	}
	return 0
}
