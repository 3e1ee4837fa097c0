package api

import (
	"errors"
	"fmt"
	"strings"

	"github.com/juncture/juncture/mdp"
	"github.com/juncture/juncture/pomdp"
)

// A Follower runs a POMDP's policy on observations that come from outside.
type Follower struct {
	m        *pomdp.Model
	agent    *pomdp.Agent
	action   int
	promises bool  // the policy was planned for this model
	ended    error // set at the horizon
}

// A Turn is where a [Follower] stands. At the horizon it has no action and no value.
type Turn struct {
	Step   int      `json:"step"`
	Action string   `json:"action,omitempty"`
	Value  *float64 `json:"value,omitempty"` // what the policy promises from here, if it was planned for this model
	// Belief has the states that are possible, and Likeliest is the first of the most probable.
	Belief      ByState `json:"belief"`
	Likeliest   string  `json:"-"`
	Probability float64 `json:"-"`
}

// Follow starts to run a policy.
func Follow(r Runner) (*Follower, error) {
	hidden, ok := r.(pomdpRunner)
	if !ok {
		return nil, ErrNotHidden
	}
	agent, err := pomdp.NewAgent(hidden.m, hidden.policy)
	return &Follower{m: hidden.m, agent: agent, promises: hidden.policy.PlannedFor(hidden.m)}, err
}

// NeedsView reports whether the start allows several views, so that [Follower.See] must be told which before the first turn.
func (f *Follower) NeedsView() bool { return f.agent.Belief.Blurred() }

// Turn chooses the next action.
func (f *Follower) Turn() (*Turn, error) {
	turn := &Turn{Step: f.agent.Steps}
	action, value, err := f.agent.Act()
	if err == nil {
		if f.action, turn.Action = action, f.m.Actions.Name(action); f.promises {
			turn.Value = &value
		}
	} else if f.ended = err; !errors.Is(err, pomdp.ErrHorizon) {
		return nil, err
	}
	var states []int
	var probabilities []float64
	for s, p := range f.agent.Belief.All() {
		if states, probabilities = append(states, s), append(probabilities, p); p > turn.Probability {
			turn.Likeliest, turn.Probability = f.m.States.Name(s), p
		}
	}
	names := mdp.Generated(len(states), func(i int) string { return f.m.States.Name(states[i]) })
	turn.Belief = ByState{&names, numbersOf(probabilities)}
	return turn, nil
}

// See takes what followed the last turn's action: an observation, then white space and a view if the model has views.
func (f *Follower) See(text string) error {
	if f.NeedsView() {
		view, err := f.m.Views.Match("view", text)
		if err != nil {
			return fmt.Errorf("the start allows several views, so one must come first, but %w", err)
		}
		return f.agent.Belief.Look(view)
	}
	if f.ended != nil {
		return f.ended
	}
	seen, err := f.percept(text)
	if err != nil {
		return err
	}
	return f.agent.Observe(f.action, seen)
}

// percept cuts the text at its first tab, or else at its last space.
func (f *Follower) percept(text string) (seen pomdp.Percept, err error) {
	if f.m.View != nil {
		cut := strings.IndexByte(text, '\t')
		if cut < 0 {
			cut = strings.LastIndexByte(text, ' ')
		}
		if cut < 0 {
			return seen, fmt.Errorf("expected an observation and then a view, like %q", f.m.Observations.Name(0)+" "+f.m.Views.Name(0))
		}
		if seen.View, err = f.m.Views.Match("view", strings.TrimSpace(text[cut:])); err != nil {
			return seen, err
		}
		text = strings.TrimSpace(text[:cut])
	}
	seen.Observation, err = f.m.Observations.Match("observation", text)
	return seen, err
}
