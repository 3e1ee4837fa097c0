package juncture

import (
	"context"
	"errors"

	"github.com/juncture/juncture/approx"
	"github.com/juncture/juncture/internal/jsonscan"
	"github.com/juncture/juncture/jtree"
)

// An Explanation is a joint state of variables.
type Explanation struct {
	Assignment Assignment `json:"assignment"`
	// LogProbability is ln P(assignment, evidence) or, in a Markov network, the
	// logarithm of the product of the factors, not divided by Z.
	LogProbability float64 `json:"log_probability"`
}

// A Value is a variable in one of its states.
type Value struct{ Variable, State string }

// An Assignment lists values. In JSON it is {variable: state}, in the same order.
type Assignment []Value

// MostProbable returns the likeliest joint state of the named variables, with the
// others summed out. With no names it is that of all variables, in declared
// order. It need not agree with each variable's own likeliest state.
func (m *Model) MostProbable(ctx context.Context, evidence Evidence, over ...string) (*Explanation, error) {
	best, err := m.Top(ctx, evidence, 1, over...)
	if err != nil {
		return nil, err
	}
	return &best[0], nil
}

// Top is [Model.MostProbable] for the k likeliest states, the best first. It returns fewer if fewer are possible.
func (m *Model) Top(ctx context.Context, evidence Evidence, k int, over ...string) ([]Explanation, error) {
	n := m.Network()
	vars, err := variables(n, over)
	if err != nil {
		return nil, err
	}
	return inSession(m, evidence, func(s *jtree.Session) (top []Explanation, err error) {
		var best []jtree.Explanation
		if n.Markov && k == 1 && len(over) == 0 && len(evidence.Jeffrey) == 0 && m.method == jtree.Auto {
			best, err = m.searchOrEliminate(ctx, s, evidence)
		} else {
			best, err = s.Top(ctx, k, vars[:min(len(vars), len(over))]...)
		}
		for _, e := range best {
			assignment := make(Assignment, len(vars))
			for i, v := range vars {
				assignment[i] = Value{n.Variables[v].Name, n.Variables[v].States[e.States[v]]}
			}
			top = append(top, Explanation{assignment, e.LogProbability})
		}
		return top, err
	})
}

// searchOrEliminate lets a search try for a proof first, if elimination would take long. Either way the state is exact.
func (m *Model) searchOrEliminate(ctx context.Context, s *jtree.Session, evidence Evidence) ([]jtree.Explanation, error) {
	const stepsPerCell, mostSteps = 0.02, 2e8
	// The more variables, the more a search costs and the less often it ends in a proof.
	count := float64(len(m.Network().Variables))
	s.MaxCells = min(max(1e4*count*count, 1e7), 1e11)
	best, err := s.Top(ctx, 1)
	s.MaxCells = 0
	wide, is := errors.AsType[*jtree.TooWideError](err)
	if !is {
		return best, err
	}
	opt := m.tree.Options()
	proved, err := approx.Prove(ctx, m.Network(), evidence, min(stepsPerCell*wide.MultiplyAdds, mostSteps),
		approx.Options{MaxBytes: opt.MaxBytes, Threads: opt.Threads, Seed: opt.Seed})
	if proved != nil {
		return []jtree.Explanation{proved.Explanation}, nil
	}
	if err != nil && !errors.Is(err, ErrLimit) {
		return nil, err
	}
	return s.Top(ctx, 1)
}

// MarshalJSON keeps the order of the variables, which a map would lose.
func (a Assignment) MarshalJSON() ([]byte, error) {
	size := 2
	for _, value := range a {
		size += len(value.Variable) + len(value.State) + len(`"":"",`)
	}
	return appendObject(make([]byte, 0, size), a, func(out []byte, _ int, value Value) []byte {
		return jsonscan.AppendString(appendKey(out, value.Variable), value.State)
	}), nil
}
