package engine

import (
	"github.com/juncture/juncture/internal/program"
	"github.com/juncture/juncture/internal/support"
)

// A Solver answers queries on a model, one at a time, and keeps what the next may reuse.
type Solver struct {
	// Threads is how many goroutines may share a large step. Results do not depend on it.
	Threads int
	// Progress, if set, is told now and then how many of a long query's multiply-adds are done.
	Progress func(done, total float64)

	// Shares says that the model's limit on memory is for all such solvers together.
	// Their user calls [Solver.Return] after each spell of work.
	Shares bool
	// MaxCells, if positive, refuses to plan a query whose first junction tree has more.
	MaxCells float64
	// Method is how marginals are found.
	Method Method

	m         *Model
	domains   support.Domains
	slicer    slicer
	shape     shape
	pruner    pruner
	explorers [2]explorer
	cache     cache
	loan      loan
	resident  residents

	done, total, step float64 // multiply-adds: of finished slices, of all, and of those now running
	report            func(share float64)
	tally             tally
	sums              []program.Number
	choice            program.Choice
	state             []int
	ranking           ranking
	dominance         dominance
	cutset            []int // of the latest query
}

// NewSolver returns a solver for m on one thread.
func (m *Model) NewSolver() *Solver {
	s := &Solver{m: m, Threads: 1}
	s.report = func(share float64) {
		if s.Progress != nil {
			s.Progress(s.done+share*s.step, s.total)
		}
	}
	return s
}

// Model returns the model that s answers queries on.
func (s *Solver) Model() *Model { return s.m }

// Cutset lists the variables that the latest query conditioned on, by its method or for lack of memory.
func (s *Solver) Cutset() []int { return s.cutset }

// narrow rules out the states that the evidence and the model's zeros forbid, and starts a shape on the rest.
func (s *Solver) narrow(e *Evidence, how mode) error {
	d := &s.domains
	possible := d.Reset(s.m.index())
	for v := 0; possible && v < len(e.States); v++ {
		possible = (e.States[v] == Unobserved || d.Fix(v, int(e.States[v]))) &&
			(len(e.Weights[v]) == 0 || d.Weigh(v, e.Weights[v]))
	}
	if !possible || !d.Propagate() {
		return ErrImpossible
	}
	s.shape.start(d.Sizes, how)
	for v, weights := range e.Weights {
		if len(weights) > 0 {
			s.shape.roles[v] |= entered
		}
	}
	return nil
}
