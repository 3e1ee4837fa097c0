package temporal

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/juncture/juncture/internal/engine"
	"github.com/juncture/juncture/internal/program"
)

// A Filter keeps the belief about the present as findings arrive, in constant memory.
// A step allocates nothing once one with the same variables observed has been taken.
type Filter struct {
	report
	now, spare, ahead position
	nothing           []int32
	small             *matrices // nil unless the model is
}

// A position is all that the next step needs to know of a sequence.
type position struct {
	steps  int
	belief program.Saved
	states []int32 // the findings of the latest step, on both slices
}

// NewFilter starts a sequence. It reports the targets, or else the carried variables.
func (m *Model) NewFilter(targets ...int) (*Filter, error) {
	r, err := m.newReport(engine.Filtering, targets)
	if err != nil {
		return nil, err
	}
	f := &Filter{report: r, nothing: m.NoFindings(), small: m.newMatrices(r.targets)}
	f.now.states, f.spare.states, f.ahead.states = m.NoFindings(), m.NoFindings(), m.NoFindings()
	return f, nil
}

// Width is the length of the marginals: the targets' distributions, end to end.
func (f *Filter) Width() int { return f.width }

// Steps returns how many steps have been taken.
func (f *Filter) Steps() int { return f.now.steps }

// LogEvidence returns the logarithm of the probability of all findings so far.
func (f *Filter) LogEvidence() float64 { return min(f.now.belief.Total().Log(), 0) }

// Reset starts another sequence.
func (f *Filter) Reset() { f.now.steps, f.now.belief = 0, f.now.belief[:0] }

// CopyFrom moves f to where another filter of the same model is, from which the two can go different ways.
func (f *Filter) CopyFrom(other *Filter) {
	f.now = position{other.now.steps, append(f.now.belief[:0], other.now.belief...), slices.Clone(other.now.states)}
}

// Step takes in the findings of the next step: a state or [Unobserved] for each variable, and a state for
// each decision. Findings on the first slice belong to the first step, and later ones may only repeat what
// the step before had. Unless it is nil, marginals gets the targets' distributions given all findings so far.
//
// After an error, such as an [*ImpossibleError], the filter is where it was.
func (f *Filter) Step(ctx context.Context, findings []int32, marginals []float64) error {
	if err := f.advance(ctx, &f.now, &f.spare, findings, marginals); err != nil {
		return err
	}
	f.now, f.spare = f.spare, f.now
	return nil
}

// Predict writes the targets' distributions some steps ahead, and leaves the filter where it is.
// Where there are decisions, step a copy of the filter with the options that are planned.
func (f *Filter) Predict(ctx context.Context, steps int, marginals []float64) error {
	if steps < 1 {
		return fmt.Errorf("a prediction must look at least 1 step ahead, not %d", steps)
	}
	if len(f.decisions) > 0 {
		return errors.New("the model has decisions, so a prediction would depend on what is chosen")
	}
	from, to, spare := &f.now, &f.ahead, &f.spare
	for range steps - 1 {
		if err := f.advance(ctx, from, to, f.nothing, nil); err != nil {
			return err
		}
		from, to, spare = to, spare, to
	}
	return f.advance(ctx, from, to, f.nothing, marginals)
}

func (f *Filter) advance(ctx context.Context, from, to *position, findings []int32, marginals []float64) (err error) {
	if marginals != nil && len(marginals) != f.width {
		return fmt.Errorf("the marginals need room for %d numbers, and have %d", f.width, len(marginals))
	}
	if to.steps = from.steps + 1; f.small != nil && f.small.advance(ctx, from, to, findings, marginals) {
		return ctx.Err()
	}
	if err := f.join(to.states, findings, from.states, to.steps); err != nil {
		return err
	}
	if err := f.checkDecisions(to.states, to.steps); err != nil {
		return err
	}
	step := engine.Step{States: to.states, First: from.steps == 0}
	if to.belief, err = f.stepper.Forward(ctx, step, from.belief, nil, to.belief, marginals); err != nil {
		return f.diagnose(to.steps, findings, err)
	}
	return ctx.Err()
}
