package temporal

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/juncture/juncture/internal/engine"
	"github.com/juncture/juncture/internal/program"
	"github.com/juncture/juncture/temporal/internal/small"
)

// matrices treat a small model as a hidden Markov model, whose steps cost less than it takes to start a program.
// Each combination of findings has a code, and the engine finds the matrix for it once.
//
// They work in plain floats, and give way to the engine whenever those could lose a state.
type matrices struct {
	m       *Model
	size    int     // of a belief
	digits  []digit // by variable
	places  [][]int // by target and cell of a belief: the target's state there
	byCode  []*matrix
	stepper *engine.Stepper
}

// A digit is a variable's part in a code. One that is carried, or in the first slice, has no states here.
type digit struct{ states, weight uint32 }

// A matrix has the probability of a step's findings with each next state, after each state. It is empty if the engine must take the step.
type matrix struct{ onward, back []float64 } // a row for each state before, and for each next state

const (
	mostStates, mostCells = small.Most, 1 << 17
	// Positive numbers stay above 2^-plainExponent, so that no product of two underflows.
	plainExponent = 400
)

// newMatrices returns nil unless the model is small, and the targets are carried.
func (m *Model) newMatrices(targets []int) *matrices {
	x := &matrices{m: m, size: 1, digits: make([]digit, len(m.cards))}
	strides := map[int]int{}
	for _, pair := range slices.Backward(m.network.Temporal) {
		if strides[pair.Current], x.size = x.size, x.size*int(m.cards[pair.Current]); x.size > mostStates {
			return nil
		}
	}
	codes := 1
	for v, card := range m.cards {
		if m.previous[v] == none && m.current[v] == none {
			if x.digits[v], codes = (digit{uint32(card), uint32(codes)}), codes*int(card+1); codes*x.size*x.size > mostCells {
				return nil
			}
		}
	}
	for _, v := range targets {
		if strides[v] == 0 {
			return nil
		}
		states := make([]int, x.size)
		for cell := range states {
			states[cell] = cell / strides[v] % int(m.cards[v])
		}
		x.places = append(x.places, states)
	}
	x.byCode, x.stepper = make([]*matrix, codes), m.chain.NewStepper(engine.Filtering, nil)
	return x
}

// of returns the matrix for the findings of a step, or nil.
func (x *matrices) of(ctx context.Context, findings []int32) *matrix {
	if len(findings) != len(x.digits) {
		return nil
	}
	code := uint32(0)
	for v, d := range x.digits {
		if uint32(findings[v]+1) > d.states {
			return nil
		}
		code += uint32(findings[v]+1) * d.weight
	}
	if x.byCode[code] == nil {
		x.byCode[code] = x.derive(ctx, findings)
	}
	if x.byCode[code].back == nil {
		return nil
	}
	return x.byCode[code]
}

// derive takes a step from each state in turn.
func (x *matrices) derive(ctx context.Context, findings []int32) *matrix {
	n := x.size
	if x.m.checkDecisions(findings, 0) != nil {
		return &matrix{}
	}
	a := &matrix{make([]float64, n*n), make([]float64, n*n)}
	for i := range n {
		sure := make(program.Saved, program.SavedHeader+n)
		sure[program.SavedHeader+i] = 1
		next, err := x.stepper.Forward(context.WithoutCancel(ctx), engine.Step{States: findings}, sure, nil, nil, nil)
		if errors.Is(err, engine.ErrImpossible) {
			continue
		}
		if err != nil || !next.Floats(a.onward[i*n:][:n], plainExponent) {
			return &matrix{}
		}
		for j, p := range a.onward[i*n:][:n] {
			a.back[j*n+i] = p
		}
	}
	return a
}

func dot(x, y []float64) (sum float64) {
	for i, weight := range y[:len(x)] {
		sum += x[i] * weight
	}
	return sum
}

// settle keeps a belief's cells in range, and returns the power of two that it took out. It fails if they are all 0, or too far apart.
func settle(cells []float64) (exponent int, ok bool) {
	least, most := uint64(math.MaxUint64), uint64(0)
	for _, p := range cells {
		least, most = min(least, math.Float64bits(p)-1), max(most, math.Float64bits(p)) // a zero wraps round
	}
	const loose = 64
	exponent = int(most>>52) - 1023
	if most == 0 || exponent-(int(least>>52)-1023) >= plainExponent-loose {
		return 0, false
	}
	if -loose < exponent && exponent < loose {
		return 0, true
	}
	for i := range cells {
		cells[i] = math.Ldexp(cells[i], -exponent)
	}
	return exponent, true
}

// marginalise writes the targets' distributions under a belief, end to end.
func (x *matrices) marginalise(marginals, cells []float64) {
	total := 0.0
	for _, p := range cells {
		total += p
	}
	for _, states := range x.places {
		own := marginals[:states[len(states)-1]+1]
		if marginals = marginals[len(own):]; len(own) == len(cells) {
			for i, p := range cells {
				own[i] = p / total
			}
			continue
		}
		clear(own)
		for i, p := range cells {
			own[states[i]] += p
		}
		for i := range own {
			own[i] /= total
		}
	}
}

// advance takes a step of a filter that is not the first, if it can.
func (x *matrices) advance(ctx context.Context, from, to *position, findings []int32, marginals []float64) bool {
	before, scale := from.belief.Plain(plainExponent)
	if len(before) != x.size {
		return false
	}
	a := x.of(ctx, findings)
	if a == nil {
		return false
	}
	to.belief = slices.Grow(to.belief[:0], len(from.belief))[:len(from.belief)]
	after := to.belief[program.SavedHeader:]
	small.Multiply(after, before, a.onward)
	exponent, ok := settle(after)
	if !ok {
		return false
	}
	to.belief.SetPlain(scale+exponent, plainExponent)
	if copy(to.states, findings); marginals != nil {
		x.marginalise(marginals, after)
	}
	return true
}
