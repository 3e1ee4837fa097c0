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
// Transitions to the same state add up. Those of one action must sum to 1 within 0.001, and are rescaled.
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
