package native

import (
	"fmt"
	"slices"

	"github.com/juncture/juncture/format/internal/yamltree"
	"github.com/juncture/juncture/mdp"
	"github.com/juncture/juncture/pomdp"
)

// A sensorReader reads what an agent perceives.
type sensorReader struct {
	*processReader
	b     pomdp.Builder
	index map[string]int
	names []string
}

// hide adds the observations and the views to a process.
func (r *processReader) hide(m *mdp.Model, top yamltree.Fields) (*pomdp.Model, error) {
	s := sensorReader{processReader: r, index: map[string]int{}}
	r.Need(r.Root, top, "observations")
	given := make([]bool, m.Actions.Len())
	for name, body := range r.Pairs(top.Get("observations"), "the name of each action as a key") {
		action, err := m.Actions.Find("action", name.Value)
		if err == nil && given[action] {
			err = fmt.Errorf("the action %.60q is given twice", name.Value)
		}
		if err != nil {
			r.Fail(name, "%w", err)
			break
		}
		r.About("the observations after %.60q", name.Value)
		given[action] = true
		s.readAction(action, body)
		r.About("")
	}
	if action := slices.Index(given, false); action >= 0 && r.Err() == nil {
		r.Fail(top.Get("observations"), "the observations after %.60q are missing: if it shows nothing, give it one that is always the same", m.Actions.Name(action))
	}
	s.readViews(top.Get("views"))
	if r.Err() != nil {
		return nil, r.Err()
	}
	s.b.File, s.b.Observations = r.file, mdp.Listed(s.names...)
	hidden, err := s.b.Hide(m)
	r.warnings = append(r.warnings, s.b.Warnings()...)
	return hidden, err
}

func (s *sensorReader) observation(n *node) int {
	name := s.Name(n, "the name of an observation")
	if name == "" {
		s.Expected(n, "the name of an observation")
	}
	i, known := s.index[name]
	if !known {
		i = len(s.names)
		s.index[name], s.names = i, append(s.names, s.Text(n, ""))
	}
	return i
}

func (s *sensorReader) readAction(action int, body *node) {
	if s.b.Line = body.Line(); yamltree.IsScalar(body) {
		always := s.observation(body)
		if !s.Reserve(body.Line(), len(s.states), "observations") {
			return
		}
		for next := range len(s.states) {
			s.b.See(action, next, always, 1)
		}
		return
	}
	s.byState(body, "an observation, or each state that the action may lead to as a key", func(next int, key, row *node) {
		if s.b.Line = key.Line(); yamltree.IsScalar(row) {
			s.b.See(action, next, s.observation(row), 1)
			return
		}
		seen := map[string]bool{}
		for name, probability := range s.Pairs(row, "an observation, or observations with their probabilities") {
			if seen[name.Value] {
				s.Fail(name, "the observation %.60q is given twice", name.Value)
			}
			seen[name.Value] = true
			s.b.See(action, next, s.observation(name), s.Number(probability))
		}
	})
}

func (s *sensorReader) readViews(n *node) {
	if n == nil || s.Err() != nil {
		return
	}
	s.About(`"views"`)
	s.b.View = slices.Repeat([]int32{-1}, len(s.states))
	var names []string
	seen := map[string]bool{}
	for name, states := range s.Pairs(n, "the name of each view as a key") {
		if seen[name.Value] || name.Value == "" {
			s.Fail(name, "the view %.60q is given twice, or has no name", name.Value)
		}
		for _, item := range s.Items(states, "a list of states, like [a, b]") {
			state := s.state(item)
			if s.b.View[state] >= 0 {
				s.Fail(item, "the state %.60q is listed twice", item.Value)
			}
			s.b.View[state] = int32(len(names))
		}
		seen[name.Value], names = true, append(names, s.Text(name, ""))
	}
	if state := slices.Index(s.b.View, -1); state >= 0 {
		s.Fail(n, "the state %.60q is in no view", s.terms.States.Name(state))
	}
	s.b.Views = mdp.Listed(names...)
}
