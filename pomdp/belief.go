package pomdp

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/juncture/juncture/internal/distribution"
	"github.com/juncture/juncture/model"
)

// A Percept is all that the agent learns after an action.
type Percept struct {
	Observation int
	View        int // 0 in a model without views
}

// An ImpossibleError reports a percept that the belief and the action rule out.
type ImpossibleError struct {
	Action, Observation string // both "" for a view by itself
	View                string // "" in a model without views
}

func (e *ImpossibleError) Error() string {
	if e.Observation == "" {
		return fmt.Sprintf("the view %q has probability zero under this belief", e.View)
	}
	what := fmt.Sprintf("the observation %q", e.Observation)
	if e.View != "" {
		what += fmt.Sprintf(" with the view %q", e.View)
	}
	return fmt.Sprintf("%s has probability zero under this belief and the action %q", what, e.Action)
}

// Unwrap returns [model.ErrImpossible].
func (e *ImpossibleError) Unwrap() error { return model.ErrImpossible }

// A Belief is a distribution over a model's states. An update takes time in proportion to the transitions
// from the possible states, and never rounds a possible state to an impossible one. It is for one goroutine.
type Belief struct {
	m           *Model
	held, spare []share // in order of state
	reached     []share // scratch
	place       []int32 // scratch, by state: its place in reached, plus 1
}

type share struct {
	state int32
	weight
}

// NewBelief returns the belief with a probability for each state. Nil means the model's start.
func (m *Model) NewBelief(probabilities []float64) (*Belief, error) {
	if probabilities == nil {
		probabilities = m.Start
	}
	if len(probabilities) != m.States.Len() {
		return nil, fmt.Errorf("a belief needs %d probabilities, one for each state, and has %d", m.States.Len(), len(probabilities))
	}
	probabilities = slices.Clone(probabilities)
	if _, err := distribution.Normalise(probabilities); err != nil {
		return nil, fmt.Errorf("the belief %w", err)
	}
	b := &Belief{m: m, place: make([]int32, len(probabilities))}
	for s, p := range probabilities {
		if p > 0 {
			b.held = append(b.held, share{int32(s), weight{fraction: 1}.times(p)})
		}
	}
	return b, nil
}

// All yields each possible state, in order, with its probability.
func (b *Belief) All() iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		for _, h := range b.held {
			if !yield(int(h.state), h.float()) {
				return
			}
		}
	}
}

// Probabilities returns the probability of every state.
func (b *Belief) Probabilities() []float64 {
	all := make([]float64, len(b.place))
	for s, p := range b.All() {
		all[s] = p
	}
	return all
}

// Update takes an action and what followed it into account, by Bayes' rule. If that could not
// have happened, the error is an [*ImpossibleError] and the belief stays as it was.
func (b *Belief) Update(action int, seen Percept) error {
	m := b.m
	if uint(action) >= uint(m.Actions.Len()) || uint(seen.Observation) >= uint(m.Observations.Len()) || !m.hasView(seen.View) {
		return errors.New("the action, the observation or the view is outside the model")
	}
	next := b.reached[:0]
	for _, h := range b.held {
		choice := int(h.state)*m.Actions.Len() + action
		for o := m.Row[choice]; o < m.Row[choice+1]; o++ {
			s := m.Next[o]
			if b.place[s] == 0 {
				next = append(next, share{state: s})
				b.place[s] = int32(len(next))
			}
			to := &next[b.place[s]-1]
			to.weight = to.plus(h.times(m.Probability[o]))
		}
	}
	b.spare = b.spare[:0]
	weigh := func(h share) {
		b.place[h.state] = 0
		observations, chances := m.Sights(action, int(h.state))
		if i, found := slices.BinarySearch(observations, int32(seen.Observation)); found && m.view(int(h.state)) == seen.View {
			b.spare = append(b.spare, share{h.state, h.times(chances[i])})
		}
	}
	if b.reached = next; 16*len(next) > len(b.place) { // then a pass over all states is the quickest way to sort
		for _, place := range b.place {
			if place > 0 {
				weigh(next[place-1])
			}
		}
	} else {
		slices.SortFunc(next, func(x, y share) int { return int(x.state - y.state) })
		for _, h := range next {
			weigh(h)
		}
	}
	if !b.adopt() {
		return &ImpossibleError{m.Actions.Name(action), m.Observations.Name(seen.Observation), m.viewName(seen.View)}
	}
	return nil
}

// Look takes into account the view that the agent has before it first acts. Its error is as for [Belief.Update].
func (b *Belief) Look(view int) error {
	if !b.m.hasView(view) {
		return errors.New("the view is outside the model")
	}
	b.spare = slices.DeleteFunc(append(b.spare[:0], b.held...), func(h share) bool { return b.m.view(int(h.state)) != view })
	if !b.adopt() {
		return &ImpossibleError{View: b.m.viewName(view)}
	}
	return nil
}

// Blurred reports whether the belief allows several views, so that the agent has yet to [Belief.Look].
func (b *Belief) Blurred() bool {
	first := b.m.view(int(b.held[0].state))
	return slices.ContainsFunc(b.held, func(h share) bool { return b.m.view(int(h.state)) != first })
}

// adopt makes the spare weights the belief, if there are any.
func (b *Belief) adopt() bool {
	if len(b.spare) == 0 {
		return false
	}
	var total weight
	for _, h := range b.spare {
		total = total.plus(h.weight)
	}
	for i, h := range b.spare {
		b.spare[i].weight = h.over(total)
	}

	b.held, b.spare = b.spare, b.held
	return true
}

func (m *Model) hasView(view int) bool {
	return view == 0 || m.View != nil && uint(view) < uint(m.Views.Len())
}

func (m *Model) viewName(view int) string {
	if m.View == nil {
		return ""
	}
	return m.Views.Name(view)
}
