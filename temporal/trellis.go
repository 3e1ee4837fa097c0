package temporal

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/juncture/juncture/internal/engine"
	"github.com/juncture/juncture/temporal/internal/small"
)

// errDeclined says that the engine must take over from the matrices.
var errDeclined = errors.New("the sequence is not for matrices")

// A trellis is a [sweep] by [matrices].
type trellis struct {
	*matrices
	q *Sequence

	findings []int32

	total   float64   // the logarithm of the sequence's probability, or of its best path's
	steps   []*matrix // of the present span
	laters  []float64 // the belief that comes back to each of its steps, and to the step before
	choices []uint8   // by step and state before it: the best next state
}

// begin reports whether the sequence can be taken with so many bytes.
func (r *trellis) begin(q *Sequence, bytes int) bool {
	r.q = q
	return q.Steps > 1 && r.m.checkShape(q) == nil && int64(bytes) <= r.m.options.MaxBytes/2
}

// smooth emits each step's marginals. It keeps the beliefs that come back to one span of steps, and to the ends of the others.
func (r *trellis) smooth(ctx context.Context, q *Sequence, marginals []float64, emit func(step int) error) error {
	const leastSpan = 1 << 10
	n, span := r.size, min(max(int(math.Sqrt(float64(q.Steps))), leastSpan), q.Steps)
	if !r.begin(q, 16*(n+1)*span) {
		return errDeclined
	}
	r.steps, r.laters = slices.Grow(r.steps[:0], span), slices.Grow(r.laters[:0], n*(span+1))
	spans := (q.Steps + span - 2) / span // of the steps after the first
	ends, scale := slices.Repeat([]float64{1}, n*(spans+1)), 0
	for k := spans - 1; k >= 0; k-- {
		exponent, err := r.back(ctx, 1+k*span, span, ends[(k+1)*n:][:n])
		if err != nil {
			return err
		}
		scale += exponent
		copy(ends[k*n:], r.laters[:n])
	}
	var room [3][mostStates]float64
	before, after, both := room[0][:n], room[1][:n], room[2][:n]
	if !r.open(ctx, after) || !r.conclude(dot(after, r.laters), scale) {
		return errDeclined
	}
	for t, k, i := 0, 0, 0; t < q.Steps; t, i = t+1, i+1 {
		if i > span {
			k, i = k+1, 1
			if _, err := r.back(ctx, t, span, ends[(k+1)*n:][:n]); err != nil {
				return err
			}
		}
		if t > 0 {
			small.Multiply(after, before, r.steps[i-1].onward)
		}
		if _, ok := settle(after); !ok {
			return errDeclined
		}
		for j, p := range r.laters[i*n:][:n] {
			both[j] = p * after[j]
		}
		r.marginalise(marginals, both)
		if err := emit(t + 1); err != nil {
			return err
		}
		before, after = after, before
	}
	return nil
}

// back takes up a span, given the belief that comes back to its last step. It returns the power of two that it took out.
func (r *trellis) back(ctx context.Context, first, span int, last []float64) (scale int, err error) {
	n, count := r.size, min(span, r.q.Steps-first)
	r.steps, r.laters = r.steps[:count], r.laters[:n*(count+1)]
	copy(r.laters[n*count:], last)
	for i := count - 1; i >= 0; i-- {
		a := r.of(ctx, r.q.findings(first+i, r.findings))
		if r.steps[i] = a; a == nil {
			return 0, errDeclined
		}
		earlier := r.laters[i*n:][:n]
		small.Multiply(earlier, r.laters[i*n+n:][:n], a.back)
		exponent, ok := settle(earlier)
		if scale += exponent; !ok {
			return 0, errDeclined
		}
	}
	return scale, ctx.Err()
}

// open writes the belief after the first step, and reports whether it could.
func (r *trellis) open(ctx context.Context, first []float64) bool {
	states := r.m.NoFindings()
	if r.m.join(states, r.q.findings(0, r.findings), nil, 1) != nil || r.m.checkDecisions(states, 1) != nil {
		return false
	}
	belief, err := r.stepper.Forward(ctx, engine.Step{States: states, First: true}, nil, nil, nil, nil)
	return err == nil && belief.Floats(first, plainExponent)
}

// conclude notes the total, times a power of two, and reports whether the sequence is possible.
func (r *trellis) conclude(total float64, scale int) bool {
	r.total = min(math.Log(total)+float64(scale)*math.Ln2, 0)
	return total > 0
}

// decode emits each step's states on the best path.
func (r *trellis) decode(ctx context.Context, q *Sequence, states []int32, emit func(step int) error) error {
	n, scale := r.size, 0
	if !r.begin(q, n*q.Steps) {
		return errDeclined
	}
	r.choices = slices.Grow(r.choices[:0], n*q.Steps)[:n*q.Steps]
	later, earlier := slices.Repeat([]float64{1}, n), make([]float64, n)
	for t := q.Steps - 1; t > 0; t-- {
		a := r.of(ctx, q.findings(t, r.findings))
		if a == nil {
			return errDeclined
		}
		small.Maximise(earlier, r.choices[t*n:][:n], later, a.back)
		exponent, ok := settle(earlier)
		if scale += exponent; !ok {
			return errDeclined
		}
		later, earlier = earlier, later
	}
	if !r.open(ctx, earlier) {
		return errDeclined
	}
	var total [1]float64
	if small.Maximise(total[:], r.choices, later, earlier); !r.conclude(total[0], scale) {
		return errDeclined
	}
	for t, cell := 0, 0; t < q.Steps; t++ {
		cell = int(r.choices[t*n+cell])
		for i, places := range r.places {
			states[i] = int32(places[cell])
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := emit(t + 1); err != nil {
			return err
		}
	}
	return nil
}
