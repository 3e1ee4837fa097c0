package jtree

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/juncture/juncture/internal/engine"
)

// A Session holds the evidence of one case and answers queries on it. It keeps
// its plans and tables, so a later query recomputes only what changed, and once
// warm it allocates nothing for marginals or the most probable state. It belongs
// to one goroutine at a time.
//
// A query fails with an [*ImpossibleError] if the evidence has probability zero,
// and with [model.ErrLimit] if it would pass a limit. The session stays usable.
type Session struct {
	// Method is how the next query is answered. Only marginals have a choice of architecture.
	Method Method
	// MaxCells, if positive, makes a query fail at once with a [*TooWideError] if it
	// needs a new plan and the first, greedy junction tree has more cells than this.
	// It is for callers that have another way to try on a heavy query.
	MaxCells float64

	tree            *Tree
	solver          *engine.Solver // of the network as the interventions leave it
	evidence, spare engine.Evidence
	revisions       []engine.Revision
	interventions   map[string]string

	revised  engine.Evidence // with likelihoods in place of the revisions
	logScale float64         // to add to the logarithm of a weight under those likelihoods

	posterior    Posterior
	targets      []int
	explanations []Explanation
}

// NewSession returns a session with no evidence.
func (t *Tree) NewSession() *Session {
	m := t.engine
	s := &Session{tree: t, solver: t.newSolver(), evidence: m.NewEvidence()}
	s.posterior = Posterior{first: m.First, probabilities: make([]float64, m.First[m.Visible])}
	return s
}

func (t *Tree) newSolver() *engine.Solver {
	solver := t.engine.NewSolver()
	solver.Threads, solver.Progress = t.options.Threads, t.options.Progress
	return solver
}

// Cutset lists the variables that the latest query conditioned on, by its method or for lack
// of memory. Indices past the network's variables are the auxiliary ones of [model.Network.Potentials].
func (s *Session) Cutset() []int { return slices.Sorted(slices.Values(s.solver.Cutset())) }

// Idle gives up any tables that the session holds from a budget which it shares with other work.
// It is for a session that is put aside, as in a pool. Results stay valid.
func (s *Session) Idle() { s.solver.Return() }

// ask runs a query about some variables, on evidence that has only findings and likelihoods.
func (s *Session) ask(ctx context.Context, variables []int, query func(e *engine.Evidence) error) error {
	if err := s.tree.checkVariables(variables...); err != nil {
		return err
	}
	e := &s.evidence
	s.solver.MaxCells = s.MaxCells
	if s.solver.Method, s.logScale = engine.Method(s.Method), 0; len(s.revisions) > 0 {
		if e = &s.revised; e.States == nil {
			*e = s.tree.engine.NewEvidence()
		}
		scale, err := s.solver.Revise(ctx, &s.evidence, s.revisions, e)
		if err != nil {
			return s.explain(ctx, err)
		}
		s.logScale = scale.Log()
	}
	if err := query(e); err != nil {
		return s.explain(ctx, err)
	}
	return nil
}

// explain puts the engine's faults in terms of the network's names.
func (s *Session) explain(ctx context.Context, err error) error {
	variables := s.tree.network.Variables
	if out, is := errors.AsType[*engine.RuledOutError](err); is {
		v := &variables[out.Var]
		return &ImpossibleError{Conflict: []string{fmt.Sprintf("%s=%s, which Jeffrey evidence gives weight,", v.Name, v.States[out.State])}}
	}
	if errors.Is(err, engine.ErrUnmet) {
		var names []string
		for _, r := range s.revisions {
			names = append(names, variables[r.Var].Name)
		}
		return &ImpossibleError{Conflict: []string{"what the Jeffrey evidence asks of " + strings.Join(names, " and ")}}
	}
	return s.tree.diagnose(ctx, s.solver, &s.evidence, err)
}
