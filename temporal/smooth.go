package temporal

import (
	"context"
	"errors"

	"github.com/juncture/juncture/internal/engine"
	"github.com/juncture/juncture/internal/program"
)

// A Smoother finds the belief at each step of a sequence, given all of it.
//
// It keeps about 2√T beliefs for T steps, for one more backward pass than if it kept them all,
// which it does while they are few. If [Options.MaxBytes] asks for it, it keeps as few as log T.
type Smoother struct {
	sweep
	belief    program.Saved
	marginals []float64
}

// NewSmoother returns a smoother that reports the targets, or else the carried variables.
func (m *Model) NewSmoother(targets ...int) (*Smoother, error) {
	s, err := m.newSweep(engine.Smoothing, targets)
	if err != nil {
		return nil, err
	}
	return &Smoother{sweep: s, marginals: make([]float64, s.width)}, nil
}

// Smooth passes the targets' distributions at each step to emit: in order, end to end, and in memory that it reuses.
// It stops at emit's first error. An [*ImpossibleError] comes before anything is emitted.
func (s *Smoother) Smooth(ctx context.Context, q *Sequence, emit func(step int, marginals []float64) error) error {
	done := 0
	if s.total = 0; s.small != nil {
		err := s.small.smooth(ctx, q, s.marginals, func(step int) error {
			s.total, done = s.small.total, step
			return emit(step, s.marginals)
		})
		if !errors.Is(err, errDeclined) {
			return err
		}
	}
	return s.whole(ctx, q, func(t int, step engine.Step, later program.Saved) (err error) {
		if s.belief, err = s.stepper.Forward(ctx, step, s.belief, later, s.belief, s.marginals); err != nil || t < done {
			return err
		}
		s.noteTotal(step)
		return emit(t+1, s.marginals)
	})
}

// LogEvidence returns the logarithm of the probability of the latest sequence. It is known from the first call of emit.
func (s *Smoother) LogEvidence() float64 { return s.total }

func (s *sweep) noteTotal(step engine.Step) {
	if step.First {
		s.total = min(s.stepper.Total().Log(), 0)
	}
}

// A Decoder finds the likeliest path, as Viterbi's algorithm does, in the memory of a [Smoother]. The path is that of
// the carried variables and the targets together. All else is summed out: the start, gaps, and other hidden variables.
type Decoder struct {
	sweep
	path, reported []int32
}

// NewDecoder returns a decoder that reports the targets, or else the carried variables.
func (m *Model) NewDecoder(targets ...int) (*Decoder, error) {
	s, err := m.newSweep(engine.Decoding, targets)
	if err != nil {
		return nil, err
	}
	return &Decoder{s, m.NoFindings(), make([]int32, len(s.targets))}, nil
}

// Decode passes the targets' states at each step to emit, as [Smoother.Smooth] does their distributions.
func (d *Decoder) Decode(ctx context.Context, q *Sequence, emit func(step int, states []int32) error) error {
	if d.total = 0; d.small != nil {
		err := d.small.decode(ctx, q, d.reported, func(step int) error {
			d.total = d.small.total
			return emit(step, d.reported)
		})
		if !errors.Is(err, errDeclined) {
			return err
		}
	}
	return d.whole(ctx, q, func(t int, step engine.Step, later program.Saved) error {
		if err := d.stepper.Trace(ctx, step, later, d.path); err != nil {
			return err
		}
		d.noteTotal(step)
		for i, v := range d.targets {
			d.reported[i] = d.path[v]
		}
		return emit(t+1, d.reported)
	})
}

// LogProbability returns that of the latest path, jointly with the findings. It is known from the first call of emit.
func (d *Decoder) LogProbability() float64 { return d.total }
