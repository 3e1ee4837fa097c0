// Package mdp holds sparse Markov decision processes, and finds their best policies
// with a certified bound on the error. docs/planning.md is its manual.
package mdp

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
)

// Stop is the only action of a state in which the process has ended. It stays there and pays nothing.
const Stop = -1

// Terms are all of a model but its transitions.
type Terms struct {
	Name, Comment   string
	States, Actions Names
	// Discount is above 0 and at most 1. Zero means that none was given, which only a horizon allows.
	Discount float64
	// Horizon is the number of steps, or 0 for no end.
	Horizon int
	// Costs says that the user's numbers are costs, to be made small.
	Costs bool
	// Start is the probability of each state at first. A [Builder] takes nil for the first state.
	Start []float64
	// Final is paid in each state at the horizon. It may be nil.
	Final []float64
}

// A Model is a Markov decision process. A choice is a state with one of the actions that it
// allows, and an outcome is a state that a choice may lead to. Each is held in flat arrays:
//
//	for c := m.First[s]; c < m.First[s+1]; c++ { // takes m.Action[c] and expects m.Reward[c]
//		for o := m.Row[c]; o < m.Row[c+1]; o++ { // reaches m.Next[o] with m.Probability[o]
//
// Every state has a choice. Choices are in order of action, and outcomes in order of state.
// Reward, Paid and Final are always gains: costs are held negated, and [Model.Own] turns them back.
//
// A Model comes from a [Builder] or [Explore], never changes, and may be shared.
type Model struct {
	Terms

	First  []int32
	Action []int32
	Reward []float64

	Row         []int32
	Next        []int32
	Probability []float64 // all positive
	Paid        []float64 // by outcome; nil if no reward depends on the next state

	changes []change         // in order of step
	totals  func() []float64 // [Model.runningTotals], made when first needed
}

// A change gives the transitions and rewards from some step on.
type change struct {
	step int
	to   *Model
}

// Own turns a gain into the user's terms: a reward or a cost.
func (t *Terms) Own(gain float64) float64 {
	if t.Costs {
		return 0 - gain // never -0
	}
	return gain
}

// Choice returns the choice that takes an action in a state, or -1 if the state does not allow it.
func (m *Model) Choice(state, action int) int {
	i, found := slices.BinarySearch(m.Action[m.First[state]:m.First[state+1]], int32(action))
	if !found {
		return -1
	}
	return int(m.First[state]) + i
}

// Pays returns the gain from an outcome of a choice.
func (m *Model) Pays(choice, outcome int) float64 {
	if m.Paid == nil {
		return m.Reward[choice]
	}
	return m.Paid[outcome]
}

// Ended reports whether nothing more can happen in a state: every action stays there and pays nothing.
func (m *Model) Ended(state int) bool {
	for c := m.First[state]; c < m.First[state+1]; c++ {
		if m.Reward[c] != 0 || m.Row[c+1]-m.Row[c] != 1 || int(m.Next[m.Row[c]]) != state {
			return false
		}
	}
	return true
}

// With returns the model under another discount and horizon. Zero keeps the model's own.
// If there is then a horizon but no discount, the discount is 1.
func (m *Model) With(discount float64, horizon int) (*Model, error) {
	other := *m
	if discount != 0 {
		other.Discount = discount
	}
	if horizon != 0 {
		other.Horizon = horizon
	}
	if other.Discount == 0 && other.Horizon == 0 {
		return nil, ErrNoDiscount
	}
	if other.Discount == 0 {
		other.Discount = 1
	}
	if other.Horizon == 0 && (m.Final != nil || m.changes != nil) {
		return nil, errors.New("final rewards and changes over time need a horizon")
	}
	return &other, other.checkTime()
}

// ErrNoDiscount reports a model that does not say how the future counts.
var ErrNoDiscount = errors.New("the model has neither a discount nor a horizon")

func (t *Terms) checkTime() error {
	if !(t.Discount >= 0 && t.Discount <= 1) {
		return fmt.Errorf("the discount must be above 0 and at most 1, but is %g", t.Discount)
	}
	if t.Horizon < 0 || t.Horizon > math.MaxInt32 {
		return fmt.Errorf("the horizon must be from 1 to %d, but is %d", math.MaxInt32, t.Horizon)
	}
	return nil
}

// From returns the model started in one state.
func (m *Model) From(state int) *Model {
	other := *m
	other.Start = make([]float64, m.States.Len())
	other.Start[state] = 1
	return &other
}

// Then returns a model that varies over time: from the given step on, counting from 0, the
// transitions and rewards are those of later. Steps must be given in rising order.
func (m *Model) Then(step int, later *Model) (*Model, error) {
	if later.States.Len() != m.States.Len() || later.Actions.Len() != m.Actions.Len() || later.Costs != m.Costs || later.changes != nil {
		return nil, errors.New("a change must be one model with the same states and actions, and the same sense of rewards or costs")
	}
	if step < 1 || len(m.changes) > 0 && step <= m.changes[len(m.changes)-1].step {
		return nil, fmt.Errorf("changes must come at rising steps from 1, but one is at %d", step)
	}
	other := *m
	other.changes = append(slices.Clip(m.changes), change{step, later})
	return &other, nil
}

// Varies reports whether the model changes over time.
func (m *Model) Varies() bool { return m.changes != nil }

// Changes yields each step at which the model changes, with what [Model.At] gives from then on.
func (m *Model) Changes(yield func(step int, later *Model) bool) {
	for _, c := range m.changes {
		if !yield(c.step, c.to) {
			return
		}
	}
}

// At returns the model whose transitions and rewards hold at a step. Its terms do not apply.
func (m *Model) At(step int) *Model {
	if i := sort.Search(len(m.changes), func(i int) bool { return m.changes[i].step > step }); i > 0 {
		return m.changes[i-1].to
	}
	return m
}
