package mdp

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/juncture/juncture/internal/distribution"
	"github.com/juncture/juncture/model"
)

// MaxTransitions is the most outcomes, and the most states, that a model may have.
const MaxTransitions = 1 << 29

// MaxReward bounds the size of a reward, so that no total can overflow.
const MaxReward = 1e100

// A Builder gathers transitions in any order, and checks them. Rewards and Final are
// in the user's terms: costs if Costs is set. A state without transitions ends the process.
type Builder struct {
	Terms
	File string // for messages
	Line int    // of the transitions that are added next, for messages

	state, action, next, line column[int32]
	probability, reward       column[float64]

	last     [2]int // the latest state and action
	unsorted bool
	err      error
	rescaled distribution.Rescaled
}

// Add says that an action in a state leads to next with some probability, and then pays a reward.
// Transitions to the same state add up. Those of one action are rescaled as by [Normalise].
func (b *Builder) Add(state, action, next int, probability, reward float64) {
	if uint(state|action|next) >= MaxTransitions || b.state.len() >= MaxTransitions {
		b.err = fmt.Errorf("%w: a model may have at most %d transitions, and indices from 0 to that", model.ErrLimit, MaxTransitions)
		return
	}
	b.unsorted = b.unsorted || state < b.last[0] || state == b.last[0] && action < b.last[1]
	b.last = [2]int{state, action}
	b.state.add(int32(state))
	b.action.add(int32(action))
	b.next.add(int32(next))
	b.line.add(int32(b.Line))
	b.probability.add(probability)
	b.reward.add(reward)
}

// Warnings tell of what [Builder.Build] put right.
func (b *Builder) Warnings() []string { return b.rescaled.Warnings(b.File) }

// Build returns the model, and may be called once. Its error is a [*model.SourceError].
func (b *Builder) Build() (*Model, error) {
	m := &Model{Terms: b.Terms}
	m.totals = sync.OnceValue(m.runningTotals)
	if err := cmp.Or(b.err, m.checkTerms()); err != nil {
		return nil, &model.SourceError{File: b.File, Err: err}
	}
	if err := b.addStops(); err != nil {
		return nil, err
	}
	order := b.order()
	m.Action, m.Next = b.action.take(order), b.next.take(order)
	m.Probability, m.Paid = b.probability.take(order), b.reward.take(order)
	p := packer{Builder: b, m: m, order: order}
	if err := p.pack(); err != nil {
		return nil, err
	}
	return m, nil
}

// checkTerms also gives the model its own Start and Final.
func (m *Model) checkTerms() error {
	n := m.States.Len()
	switch {
	case n == 0:
		return errors.New("the model has no states")
	case n > MaxTransitions:
		return fmt.Errorf("%w: a model may have at most %d states", model.ErrLimit, MaxTransitions)
	case m.Start != nil && len(m.Start) != n, m.Final != nil && len(m.Final) != n:
		return fmt.Errorf("the start and the final rewards need one number for each of the %d states", n)
	}
	if m.Start = slices.Clone(m.Start); m.Start == nil {
		m.Start = m.From(0).Start
	}
	if _, err := distribution.Normalise(m.Start); err != nil {
		return fmt.Errorf("the start distribution %w", err)
	}
	m.Final = slices.Clone(m.Final)
	for s, x := range m.Final {
		if m.Final[s] = m.Own(x); !(math.Abs(x) <= MaxReward) {
			return fmt.Errorf("the final reward of %q is not a number within ±%g", m.States.Name(s), MaxReward)
		}
	}
	return m.checkTime()
}

// addStops checks the indices, and gives its one choice to each state that has none.
func (b *Builder) addStops() error {
	n, actions := int32(b.States.Len()), int32(b.Actions.Len())
	acts := make([]bool, n)
	for i := range b.state.len() {
		s := b.state.at(i)
		if s >= n || b.next.at(i) >= n || b.action.at(i) >= actions {
			return &model.SourceError{File: b.File, Line: int(b.line.at(i)), Err: fmt.Errorf(
				"the transition from %d by action %d to %d is outside the %d states and %d actions", s, b.action.at(i), b.next.at(i), n, actions)}
		}
		acts[s] = true
	}
	for s, has := range acts {
		if !has {
			b.stop(s)
		}
	}
	return b.err
}

func (b *Builder) stop(state int) {
	if b.Add(state, 0, state, 1, 0); b.err == nil {
		b.action.last[len(b.action.last)-1] = Stop
	}
}

// order sorts the transitions by state and action. It is nil if they came that way.
func (b *Builder) order() []int32 {
	if !b.unsorted {
		return nil
	}
	order, ends := make([]int32, b.state.len()), make([]int32, b.States.Len()+1)
	for i := range order {
		ends[b.state.at(i)+1]++
	}
	accumulate(ends)
	for i := range order {
		s := b.state.at(i)
		order[ends[s]] = int32(i)
		ends[s]++
	}
	start := int32(0)
	for _, end := range ends {
		slices.SortStableFunc(order[start:end], func(i, j int32) int { return int(b.action.at(int(i)) - b.action.at(int(j))) })
		start = end
	}
	return order
}

// accumulate turns counts into running totals.
func accumulate(counts []int32) {
	for i := 1; i < len(counts); i++ {
		counts[i] += counts[i-1]
	}
}

// A packer turns sorted transitions into choices and outcomes, in place.
type packer struct {
	*Builder
	m        *Model
	order    []int32
	outcomes int
	row      []outcome
	varies   bool // some reward depends on the next state
}

type outcome struct {
	next              int32
	probability, gain float64
}

// source returns where a transition was before the sort.
func (p *packer) source(i int) int {
	if p.order != nil {
		return int(p.order[i])
	}
	return i
}

func (p *packer) pack() error {
	m := p.m
	var rewards column[float64]
	var rows column[int32]
	m.First = make([]int32, m.States.Len()+1)
	rows.add(0)
	for start, end := 0, 0; start < len(m.Next); start = end {
		s, a := p.state.at(p.source(start)), m.Action[start]
		for end++; end < len(m.Next) && m.Action[end] == a && p.state.at(p.source(end)) == s; {
			end++
		}
		first, reward := p.outcomes, m.Own(m.Paid[start])
		if end == start+1 && m.Probability[start] == 1 && math.Abs(reward) <= MaxReward {
			m.Next[first], m.Probability[first], m.Paid[first] = m.Next[start], 1, reward
			p.outcomes++
		} else if err := p.check(int(s), int(a), start, end); err != nil {
			return err
		} else {
			p.merge(start, end)
			reward = p.mean(first)
		}
		m.Action[rewards.len()] = a
		m.First[s+1]++
		rewards.add(reward)
		rows.add(int32(p.outcomes - first))
	}
	m.Action, m.Row = trimmed(m.Action, rewards.len()), rows.take(nil)
	m.Next, m.Probability, m.Paid = trimmed(m.Next, p.outcomes), trimmed(m.Probability, p.outcomes), m.Paid[:p.outcomes]
	accumulate(m.First)
	accumulate(m.Row)
	if m.Reward = m.Paid; p.outcomes > rewards.len() {
		m.Reward = rewards.take(nil)
	}
	if !p.varies {
		m.Paid = nil
	}
	return nil
}

// trimmed returns the start of a list, in new memory if that frees much.
func trimmed[T any](list []T, length int) []T {
	if length < len(list)*3/4 {
		return slices.Clone(list[:length])
	}
	return list[:length]
}

// mean returns the expected gain of the outcomes from first on, exactly if all are equal. One that rounding
// cannot tell from zero is zero, since a fair bet that may be repeated must not look unbounded.
func (p *packer) mean(first int) float64 {
	gains, expected, size, differs := p.m.Paid[first:p.outcomes], 0.0, 0.0, false
	for i, gain := range gains {
		expected += p.m.Probability[first+i] * gain
		size += p.m.Probability[first+i] * math.Abs(gain)
		differs = differs || gain != gains[0]
	}
	switch p.varies = p.varies || differs; {
	case !differs:
		return gains[0]
	case math.Abs(expected) <= size*0x1p-51:
		return 0
	}
	return expected
}

func (p *packer) check(s, a, start, end int) error {
	m := p.m
	fault := func(i int, err error) error {
		return &model.SourceError{File: p.File, Line: int(p.line.at(p.source(i))), Err: err}
	}
	name := func() string { return fmt.Sprintf("%q in state %q", m.Actions.Name(a), m.States.Name(s)) }
	for i := start; i < end; i++ {
		if !(math.Abs(m.Paid[i]) <= MaxReward) {
			return fault(i, fmt.Errorf("the reward of %s is not a number within ±%g", name(), MaxReward))
		}
	}
	sum, err := distribution.Normalise(m.Probability[start:end])
	if err != nil {
		return fault(start, fmt.Errorf("the distribution after %s %w", name(), err))
	}
	p.rescaled.Note(sum, int(p.line.at(p.source(start))), func() string { return "the distribution after " + name() })
	return nil
}

// merge moves the transitions of one choice to the end of the outcomes, in order and without zeros or repeats.
func (p *packer) merge(start, end int) {
	m, first := p.m, p.outcomes
	p.row = p.row[:0]
	for i := start; i < end; i++ {
		if m.Probability[i] > 0 {
			p.row = append(p.row, outcome{m.Next[i], m.Probability[i], m.Own(m.Paid[i])})
		}
	}
	if len(p.row) > 1 {
		slices.SortStableFunc(p.row, func(a, b outcome) int { return int(a.next - b.next) })
	}
	for _, o := range p.row {
		if at := p.outcomes - 1; at >= first && m.Next[at] == o.next {
			m.Probability[at] += o.probability
			m.Paid[at] += (o.gain - m.Paid[at]) * o.probability / m.Probability[at]
			continue
		}
		m.Next[p.outcomes], m.Probability[p.outcomes], m.Paid[p.outcomes] = o.next, o.probability, o.gain
		p.outcomes++
	}
	if p.outcomes == first+1 {
		m.Probability[first] = 1
	}
}
