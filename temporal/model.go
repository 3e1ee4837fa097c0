// Package temporal reasons over time with two-slice models: dynamic Bayesian
// networks, of which hidden Markov models are the simplest, and dynamic decision networks.
//
// [Compile] makes a [Model]. A [Filter] follows a stream in constant memory, and an [Agent]
// also acts on it. A [Smoother] and a [Decoder] look back on whole sequences, a [Source] fits
// tables to them, and [Unroll] writes some steps out as a plain network.
//
// Steps count from 1; the first slice describes step 0. Variables and states are given by their index
// in the network, and logarithms are natural. Answers are exact at any magnitude and any length.
package temporal

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/juncture/juncture/internal/engine"
	"github.com/juncture/juncture/internal/memlimit"
	"github.com/juncture/juncture/internal/parallel"
	"github.com/juncture/juncture/jtree"
	"github.com/juncture/juncture/model"
)

// Unobserved is the state of a variable with no finding.
const Unobserved = engine.Unobserved

// ErrOneSlice reports a model that does not say how one step follows another.
var ErrOneSlice = errors.New(`the model has no time slices: in juncture's own format, "previous" pairs each variable with its value a step earlier`)

// Options tunes [Compile]. Options{} is ready to use.
type Options struct {
	// MaxBytes bounds the tables of a step, and the beliefs that are kept along a sequence. Zero means half of the machine's memory.
	MaxBytes int64
	// MaxWork bounds the multiply-adds of one step, and of one choice by an agent. Zero means [jtree.DefaultMaxWork].
	MaxWork float64
	// Threads is how many cores a large step, or fitting, may use. Zero means all. Results do not depend on it.
	Threads int
	// Seed drives the search for an elimination order.
	Seed uint64
}

// A Model is a two-slice network that is ready for sequences. It never changes and may be shared;
// all that is made from it serves one goroutine.
type Model struct {
	slicing
	options Options // with the defaults filled in
	chain   *engine.Chain
}

// Compile prepares n, in time linear in its size. A step is planned when it is
// first taken, for the variables that are observed in it and in the step before.
func Compile(n *model.Network, opt Options) (m *Model, err error) {
	if opt.MaxBytes < 0 || !(opt.MaxWork >= 0) || opt.Threads < 0 {
		return nil, errors.New("temporal: MaxBytes, MaxWork and Threads must not be negative")
	}
	opt.MaxBytes = memlimit.Bytes(opt.MaxBytes)
	opt.MaxWork, opt.Threads = cmp.Or(opt.MaxWork, jtree.DefaultMaxWork), parallel.Threads(opt.Threads)
	m = &Model{options: opt}
	if m.slicing, err = slice(n); err != nil {
		return nil, err
	}
	if m.chain, err = m.newChain(n, nil); err != nil {
		return nil, err
	}
	return m, nil
}

// newChain takes each decision as given, and replaces each utility by its stand-in or else by a constant.
func (m *Model) newChain(n *model.Network, standIns map[int]model.Variable) (*engine.Chain, error) {
	plain := *n
	plain.Temporal, plain.DecisionOrder, plain.Variables = nil, nil, slices.Clone(n.Variables)
	for v, variable := range n.Variables {
		if standIn, ok := standIns[v]; ok {
			plain.Variables[v] = standIn
		} else if variable.Kind != model.Chance {
			states := max(len(variable.States), 1)
			plain.Variables[v] = model.Variable{States: make([]string, states), Table: slices.Repeat([]float64{1}, states)}
		}
	}
	potentials, err := plain.Potentials()
	if err != nil {
		return nil, err
	}
	opt := engine.Options{MaxBytes: float64(m.options.MaxBytes), MaxWork: m.options.MaxWork, Seed: m.options.Seed}
	return engine.NewChain(potentials, len(n.Variables), n.Temporal, opt), nil
}

// Network returns the network that m was compiled from.
func (m *Model) Network() *model.Network { return m.network }

// Options returns those that m was compiled with, and the defaults that they left open.
func (m *Model) Options() Options { return m.options }

// Carried lists the chance variables whose values the next step depends on. They are the default targets.
func (m *Model) Carried() (variables []int) {
	for v := range m.network.Variables {
		if m.previous[v] != none && m.network.Variables[v].Kind == model.Chance {
			variables = append(variables, v)
		}
	}
	return variables
}

// InFirstSlice reports whether v is the previous value of another variable.
func (m *Model) InFirstSlice(v int) bool { return m.current[v] != none }

// NoFindings returns findings that say nothing: [Unobserved] for each variable.
func (m *Model) NoFindings() []int32 {
	return slices.Repeat([]int32{Unobserved}, len(m.network.Variables))
}

// A report is a stepper with the variables that it reports.
type report struct {
	*Model
	stepper *engine.Stepper
	targets []int
	width   int // the targets' states
}

func (m *Model) newReport(task engine.Task, targets []int) (report, error) {
	r := report{Model: m, targets: slices.Clone(targets)}
	if len(targets) == 0 {
		r.targets = m.Carried()
	}
	for _, v := range r.targets {
		if err := m.checkVariable(v); err != nil {
			return r, err
		}
		r.width += len(m.network.Variables[v].States)
	}
	r.stepper = m.chain.NewStepper(task, r.targets)
	r.stepper.Threads = m.options.Threads
	return r, nil
}

// checkVariable fails unless v is a variable that has states.
func (s *slicing) checkVariable(v int) error {
	switch {
	case v < 0 || v >= len(s.network.Variables):
		return fmt.Errorf("there is no variable %d: the network has %d", v, len(s.network.Variables))
	case s.network.Variables[v].Kind == model.Utility:
		return fmt.Errorf("%q is a utility, which has no states", s.network.Variables[v].Name)
	}
	return nil
}
