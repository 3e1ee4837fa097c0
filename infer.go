package juncture

import (
	"context"
	"fmt"
	"slices"

	"github.com/juncture/juncture/internal/decimal"
	"github.com/juncture/juncture/jtree"
	"github.com/juncture/juncture/model"
)

// A Posterior is what a model believes, given some evidence.
type Posterior struct {
	Marginals Marginals `json:"marginals"`
	// LogEvidence is ln P(evidence) or, in a Markov network, ln Z given the evidence.
	LogEvidence float64 `json:"log_evidence"`
	// Cutset names the variables that were conditioned on, if any were.
	Cutset []string `json:"cutset,omitempty"`
}

// A Marginal is the distribution of one variable.
type Marginal struct {
	Variable      string
	States        []string // the network's own: not to be changed
	Probabilities []float64
}

// Marginals lists distributions. In JSON it is {variable: {state: p}}, in the same order.
type Marginals []Marginal

// Infer returns the distribution of each target, in the order given. With no
// targets it returns those of all variables, in declared order.
func (m *Model) Infer(ctx context.Context, evidence Evidence, targets ...string) (*Posterior, error) {
	n := m.Network()
	vars, err := variables(n, targets)
	if err != nil {
		return nil, err
	}
	return inSession(m, evidence, func(s *jtree.Session) (*Posterior, error) {
		posterior, err := s.Marginals(ctx, vars[:min(len(vars), len(targets))]...)
		if err != nil {
			return nil, err
		}
		result := &Posterior{Marginals: make(Marginals, len(vars)), LogEvidence: posterior.LogEvidence}
		for _, v := range s.Cutset() {
			if v < len(n.Variables) {
				result.Cutset = append(result.Cutset, n.Variables[v].Name)
			}
		}
		size := 0
		for _, v := range vars {
			size += len(n.Variables[v].States)
		}
		free := make([]float64, size)
		for i, v := range vars {
			end := copy(free, posterior.Of(v))
			result.Marginals[i], free = Marginal{n.Variables[v].Name, n.Variables[v].States, free[:end:end]}, free[end:]
		}
		return result, nil
	})
}

// variables finds the index of each name, leaving out repeats. With no names it lists every variable.
func variables(n *Network, names []string) ([]int, error) {
	if len(names) == 0 {
		all := make([]int, len(n.Variables))
		for v := range all {
			all[v] = v
		}
		return all, nil
	}
	return n.FindAll(names)
}

// Probability returns the probability of one state of a variable in the list.
func (ms Marginals) Probability(variable, state string) (float64, error) {
	i := slices.IndexFunc(ms, func(m Marginal) bool { return m.Variable == variable })
	if i < 0 {
		return 0, fmt.Errorf("%q is not among the targets", variable)
	}
	s, err := (&model.Variable{Name: variable, States: ms[i].States}).State(state)
	if err != nil {
		return 0, err
	}
	return ms[i].Probabilities[s], nil
}

// MarshalJSON keeps the order of variables and states, which a map would lose.
func (ms Marginals) MarshalJSON() ([]byte, error) {
	const perNumber = 24 // with its punctuation
	size := 2
	for _, m := range ms {
		size += len(m.Variable) + len(`"":{},`) + perNumber*len(m.States)
		for _, state := range m.States {
			size += len(state)
		}
	}
	return appendObject(make([]byte, 0, size), ms, func(out []byte, _ int, m Marginal) []byte {
		return appendObject(appendKey(out, m.Variable), m.States, func(out []byte, s int, state string) []byte {
			return decimal.Append(appendKey(out, state), m.Probabilities[s])
		})
	}), nil
}
