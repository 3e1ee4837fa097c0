// Package flat fits a decision process to the formats of other planners, in which
// nothing depends on time, every state allows every action, and names are identifiers.
package flat

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/juncture/juncture/format/internal/rename"
	"github.com/juncture/juncture/mdp"
	"github.com/juncture/juncture/pomdp"
)

// A Process is a model with the names that a writer gives it.
type Process struct {
	*mdp.Model
	Hidden                        *pomdp.Model // nil if the state is seen
	States, Actions, Observations []string
	Notes                         []string

	sights map[[2]int32]int // the index of each view with an observation, if there are views
}

// New refuses a model whose meaning the named format cannot hold. Its names avoid the keywords.
func New(format string, m *mdp.Model, hidden *pomdp.Model, keywords ...string) (*Process, error) {
	if lack := lack(m, hidden); lack != "" {
		return nil, fmt.Errorf("the model has %s, which %s cannot handle: YAML and JSON can", lack, format)
	}
	p := &Process{Model: m, Hidden: hidden}
	rule := func(name string) string {
		if name = rename.Hyphenated(name); slices.ContainsFunc(keywords, func(word string) bool { return spells(name, word) }) {
			return name + "_"
		}
		return name
	}
	p.States, p.Actions = p.name("states", m.States, rule), p.name("actions", m.Actions, rule)
	if hidden != nil {
		p.Observations = p.name("observations", p.observations(), rule)
	}
	return p, nil
}

// spells reports whether a reader may take a name for a keyword. Those of one letter have a fixed case.
func spells(name, keyword string) bool {
	return name == keyword || len(name) > 1 && strings.EqualFold(name, keyword)
}

func lack(m *mdp.Model, hidden *pomdp.Model) string {
	switch {
	case m.Horizon > 0 || m.Final != nil || m.Varies():
		return "a horizon"
	case m.Actions.Len() == 0:
		return "no actions"
	}
	view := int32(-1)
	for s := range m.States.Len() {
		if int(m.First[s+1]-m.First[s]) < m.Actions.Len() && !m.Ended(s) {
			return fmt.Sprintf("actions that the state %q does not allow", m.States.Name(s))
		}
		if hidden != nil && hidden.View != nil && m.Start[s] > 0 {
			if view >= 0 && view != hidden.View[s] {
				return "a part of the state that is seen before the first action"
			}
			view = hidden.View[s]
		}
	}
	return ""
}

// observations makes the part of the state that is seen a part of each observation.
func (p *Process) observations() mdp.Names {
	h := p.Hidden
	if h.View == nil {
		return h.Observations
	}
	var names []string
	p.sights = map[[2]int32]int{}
	for next, view := range h.View {
		for action := range p.Actions {
			seen, _ := h.Sights(action, next)
			for _, o := range seen {
				if _, listed := p.sights[[2]int32{view, o}]; !listed {
					p.sights[[2]int32{view, o}] = len(names)
					names = append(names, h.Views.Name(int(view))+"_"+h.Observations.Name(int(o)))
				}
			}
		}
	}
	p.Notes = append(p.Notes, "the part of the state that is seen is written as a part of each observation")
	return mdp.Listed(names...)
}

// name keeps names that only count from 0, and fits others to the rule.
func (p *Process) name(what string, names mdp.Names, rule rename.Rule) []string {
	given := make([]string, names.Len())
	for i := range given {
		given[i] = names.Name(i)
	}
	if Numbered(given) {
		return given
	}
	fitted := rename.Unique(given, rule)
	if changes := rename.Changes(given, fitted); changes != "" {
		p.Notes = append(p.Notes, what+" are renamed: "+changes)
	}
	return fitted
}

// Numbered reports whether the names are 0, 1, 2 and so on.
func Numbered(names []string) bool {
	for i, name := range names {
		if name != strconv.Itoa(i) {
			return false
		}
	}
	return true
}

// A Choice is an action in a state. Its outcomes are those of the model from First up to End.
type Choice struct {
	State, Action, Index int
	First, End           int
}

// Choices yields each state with each action. Where the process has ended, all actions stay there.
func (p *Process) Choices(yield func(Choice) bool) {
	for s := range p.States {
		for a := range p.Actions {
			c := max(p.Choice(s, a), int(p.First[s]))
			if !yield(Choice{s, a, c, int(p.Row[c]), int(p.Row[c+1])}) {
				return
			}
		}
	}
}

// Sights yields the observations that may follow when an action leads to a state, with their probabilities.
func (p *Process) Sights(action, next int) iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		seen, probabilities := p.Hidden.Sights(action, next)
		for i, o := range seen {
			index := int(o)
			if p.sights != nil {
				index = p.sights[[2]int32{p.Hidden.View[next], o}]
			}
			if !yield(p.Observations[index], probabilities[i]) {
				return
			}
		}
	}
}
