package space

import (
	"math"
	"slices"
)

// findRange sets Least, Most and Steps.
func (s *Space) findRange() {
	s.Least, s.Most = math.Inf(1), math.Inf(-1)
	for _, state := range s.Reachable {
		rewards := s.Reward[int(state)*s.Actions:][:s.Actions]
		s.Least, s.Most = min(s.Least, slices.Min(rewards)), max(s.Most, slices.Max(rewards))
	}
	s.Steps = 1 / (1 - s.Discount)
	if s.Horizon > 0 { // later stages have fewer steps left
		s.Least, s.Most, s.Steps = min(s.Least, 0), max(s.Most, 0), min(s.Steps, float64(s.Horizon))
	}
	s.Least, s.Most = s.Least*s.Steps, s.Most*s.Steps
	if s.Final != nil {
		s.Least, s.Most = s.Least+min(slices.Min(s.Final), 0), s.Most+max(slices.Max(s.Final), 0)
	}
}

// Scale returns a positive bound on the size of every value.
func (s *Space) Scale() float64 { return max(-s.Least, s.Most, 1e-290) }

// A Table has a value for each state and action, at state*Actions + action.
type Table []float64

// Column returns the values of one action in a sector.
func (s *Space) Column(t Table, sector, action int) []float64 {
	states := s.Sectors[sector].States
	column := make([]float64, len(states))
	for i, state := range states {
		column[i] = t[int(state)*s.Actions+action]
	}
	return column
}

// Last returns the values when no steps are left.
func (s *Space) Last() Table {
	t := make(Table, s.States*s.Actions)
	for i := range len(s.Final) * s.Actions {
		t[i] = s.Final[i/s.Actions]
	}
	return t
}

// Bounds returns two tables for each stage: the value of taking one action ever after, and the
// fast informed bound on the best value (Hauskrecht 2000). With a horizon, the last stage has no
// steps left. Without one there is one stage, whose tables close in from outside until they are
// within the tolerance or more returns false. That is told the work of each sweep, and its phase, from 0 to 2.
// They start from any upper bounds on the states that are given as best, which they change.
func (s *Space) Bounds(tolerance float64, best []float64, more func(phase int, work int64) bool) (blind, informed []Table) {
	w := sweeper{Space: s, slot: make([]int32, s.Signals)}
	table := func(value float64) Table { return slices.Repeat(Table{value}, s.States*s.Actions) }
	if s.Horizon == 0 {
		settle := func(phase int, sweep func() float64) {
			for going := true; going; {
				going = sweep()*s.Discount > tolerance*(1-s.Discount) && more(phase, w.spent())
			}
		}
		lower, upper := table(s.Least), table(s.Most)
		settle(0, func() float64 { return w.repeat(lower) })
		if best == nil {
			best = slices.Repeat([]float64{s.Most}, s.States)
		}
		settle(1, func() float64 { return w.observe(upper, best) })
		settle(2, func() float64 { return w.inform(upper, upper) })
		return []Table{lower}, []Table{upper}
	}
	blind, informed = make([]Table, s.Horizon+1), make([]Table, s.Horizon+1)
	blind[s.Horizon], informed[s.Horizon] = s.Last(), s.Last()
	for t := s.Horizon - 1; t >= 0; t-- {
		blind[t], informed[t] = table(0), table(s.Most)
		w.persist(blind[t], blind[t+1])
		if more(2, w.spent()) {
			w.inform(informed[t], informed[t+1])
		}
	}
	return blind, informed
}

// A sweeper updates tables. Sweeps return the largest change.
type sweeper struct {
	*Space
	work    int64
	slot    []int32 // by signal: its place in sums, plus 1
	signals []int32
	sums    []float64
}

func (w *sweeper) spent() (work int64) {
	work, w.work = w.work, 0
	return work
}

// stay returns the value of taking an action until the state changes, given the values after that.
func (w *sweeper) stay(state int32, row int, values []float64, stride int) float64 {
	states, chances := w.Transition.Row(row)
	sum, loop := 0.0, 0.0
	for i, next := range states {
		if next == state {
			loop += chances[i]
		} else {
			sum += chances[i] * values[int(next)*stride]
		}
	}
	w.work += int64(4 + len(states))
	return (w.Reward[row] + w.Discount*sum) / (1 - w.Discount*loop)
}

func (w *sweeper) repeat(t Table) (change float64) {
	for _, s := range slices.Backward(w.Reachable) {
		for a := range w.Actions {
			row := int(s)*w.Actions + a
			value := w.stay(s, row, t[a:], w.Actions)
			change, t[row] = max(change, value-t[row]), value
		}
	}
	return change
}

// observe is a sweep of value iteration for an agent that sees the state.
func (w *sweeper) observe(t Table, best []float64) (change float64) {
	for _, s := range slices.Backward(w.Reachable) {
		first, value := int(s)*w.Actions, math.Inf(-1)
		for row := first; row < first+w.Actions; row++ {
			t[row] = w.stay(s, row, best, 1)
			value = max(value, t[row])
		}
		change, best[s] = max(change, best[s]-value), value
		for row := first; row < first+w.Actions; row++ {
			states, chances := w.Transition.Row(row)
			if i := slices.Index(states, s); i >= 0 { // after staying, the agent may choose again
				t[row] += w.Discount * chances[i] * (value - t[row])
			}
		}
	}
	return change
}

// persist is one step of taking the same action again.
func (w *sweeper) persist(t, later Table) {
	for _, s := range w.Reachable {
		for a := range w.Actions {
			row, sum := int(s)*w.Actions+a, 0.0
			states, chances := w.Transition.Row(row)
			for i, next := range states {
				sum += chances[i] * later[int(next)*w.Actions+a]
			}
			t[row] = w.Reward[row] + w.Discount*sum
		}
	}
}

// inform is a sweep for an agent that learns each state one step late.
func (w *sweeper) inform(t, later Table) (change float64) {
	n := w.Actions
	add := func(next, signal int32, p float64) {
		if w.slot[signal] == 0 {
			w.signals = append(w.signals, signal)
			w.slot[signal], w.sums = int32(len(w.signals)), append(w.sums, make([]float64, n)...)
		}
		sums := w.sums[int(w.slot[signal]-1)*n:][:n]
		for a, value := range later[int(next)*n:][:n] {
			sums[a] += p * value
		}
		w.work += int64(4 + n)
	}
	for _, s := range slices.Backward(w.Reachable) {
		for a := range n {
			w.signals, w.sums = w.signals[:0], w.sums[:0]
			w.outcomes(int(s), a, add)
			row, sum := int(s)*n+a, 0.0
			for i, signal := range w.signals {
				w.slot[signal] = 0
				sum += slices.Max(w.sums[i*n:][:n])
			}
			value := min(t[row], w.Reward[row]+w.Discount*sum)
			change, t[row] = max(change, t[row]-value), value
		}
	}
	return change
}
