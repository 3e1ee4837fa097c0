package jtree

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/juncture/juncture/internal/engine"
	"github.com/juncture/juncture/internal/parallel"
)

// Unobserved is the state, in [Cases], of a variable with no finding.
const Unobserved = engine.Unobserved

// Cases holds the evidence of N cases.
type Cases struct {
	N int
	// States has a row for each case, with each variable's state or [Unobserved].
	States []int32
	// Likelihoods are in order of their cases. A later one on the same variable replaces the earlier.
	Likelihoods []Likelihood
}

// A Likelihood has the fields Case and Var, which are indices, and Weights, one for each state.
type Likelihood = engine.Likelihood

// Results holds the answers to some [Cases].
type Results struct {
	// Probabilities has a row for each case: the targets' posteriors, side by side.
	Probabilities []float64
	LogEvidence   []float64
	// Errors is nil for a case that has an answer. An impossible case has an
	// [*ImpossibleError], a row of zeros and a LogEvidence of -Inf.
	Errors []error
}

func (r *Results) resize(cases, width int) {
	r.Probabilities = slices.Grow(r.Probabilities[:0], cases*width)[:cases*width]
	r.LogEvidence, r.Errors = slices.Grow(r.LogEvidence[:0], cases)[:cases], slices.Grow(r.Errors[:0], cases)[:cases]
}

// A Batch answers many cases for the same targets, several times faster than a
// session where the model is small. It belongs to one goroutine at a time, and uses no other.
type Batch struct {
	// Steady makes an answer's last bits the same however the cases are cut into calls, unless their
	// numbers leave the range of floats. It is for streams, and slower if some variables are never observed.
	Steady bool

	tree     *Tree
	engine   *engine.Batch
	evidence engine.Evidence // of an impossible case
	grain    int
}

// NewBatch returns a batch for the targets, or for every variable if none is given.
func (t *Tree) NewBatch(ctx context.Context, targets ...int) (*Batch, error) {
	if err := t.checkVariables(targets...); err != nil {
		return nil, err
	}
	own := append([]int{}, targets...)
	for v := 0; len(targets) == 0 && v < len(t.network.Variables); v++ {
		own = append(own, v)
	}
	inner, _ := t.batches.Get().(*engine.Batch)
	if inner == nil {
		inner = t.engine.NewBatch(own)
	}
	inner.SetTargets(own)
	grain, err := inner.Grain(ctx)
	if err != nil {
		return nil, err
	}
	return &Batch{tree: t, engine: inner, grain: grain}, nil
}

// Close ends the use of b, and lets a later batch of the tree reuse its plans. It is optional.
func (b *Batch) Close() {
	if b.engine != nil {
		b.tree.batches.Put(b.engine)
		b.engine = nil
	}
}

// Width returns the number of probabilities for each case.
func (b *Batch) Width() int { return b.engine.Width }

// Grain returns a good number of cases for one call of [Batch.Run]. The last bits
// of an answer depend on the other cases of its call, so calls of a fixed size
// give equal results however they are spread over goroutines.
func (b *Batch) Grain() int { return b.grain }

// Run answers the cases into results, whose memory it reuses. An impossible case
// does not fail the call: see [Results.Errors].
func (b *Batch) Run(ctx context.Context, cases *Cases, results *Results) error {
	if err := b.tree.checkShape(cases); err != nil {
		return err
	}
	results.resize(cases.N, b.Width())
	return b.run(ctx, cases, 0, cases.N, results)
}

// run answers the cases from first up to end.
func (b *Batch) run(ctx context.Context, cases *Cases, first, end int, results *Results) error {
	defer b.engine.Return() // after any search for a conflict
	b.engine.Steady = b.Steady
	variables := len(b.tree.network.Variables)
	part := engine.Cases{N: end - first, First: first, States: cases.States[first*variables : end*variables]}
	from := func(i int) int {
		return sort.Search(len(cases.Likelihoods), func(j int) bool { return cases.Likelihoods[j].Case >= i })
	}
	part.Likelihoods = cases.Likelihoods[from(first):from(end)]
	if err := b.tree.checkStates(part.States, first); err != nil {
		return err
	}
	if err := b.engine.Run(ctx, &part, results.Probabilities[first*b.Width():], results.LogEvidence[first:]); err != nil {
		return err
	}
	likelihoods := part.Likelihoods
	for i := first; i < end; i++ {
		if results.Errors[i] = nil; math.IsInf(results.LogEvidence[i], -1) {
			if b.evidence.States == nil {
				b.evidence = b.tree.engine.NewEvidence()
			}
			likelihoods = part.Evidence(i-first, likelihoods, &b.evidence)
			results.Errors[i] = b.tree.diagnose(ctx, b.engine.Solver, &b.evidence, engine.ErrImpossible)
		}
	}
	return ctx.Err()
}

func (t *Tree) checkShape(cases *Cases) error {
	if variables := len(t.network.Variables); cases.N < 0 || len(cases.States) != cases.N*variables {
		return fmt.Errorf("%d cases of %d variables have %d states", cases.N, variables, len(cases.States))
	}
	before := 0
	for _, l := range cases.Likelihoods {
		if l.Case < before || l.Case >= cases.N {
			return fmt.Errorf("the likelihood for case %d is out of order or range", l.Case)
		}
		if err := t.checkWeights(l.Var, l.Weights, "likelihood"); err != nil {
			return fmt.Errorf("case %d: %w", l.Case, err)
		}
		before = l.Case
	}
	return nil
}

func (t *Tree) checkStates(states []int32, first int) error {
	cards := t.engine.Cards[:t.engine.Visible]
	for i := first; len(states) > 0; i, states = i+1, states[len(cards):] {
		for v, state := range states[:len(cards)] {
			if uint(int(state)+1) > uint(cards[v]) {
				return fmt.Errorf("case %d: %w", i, t.stateError(v, int(state)))
			}
		}
	}
	return nil
}

// Predict answers the cases for the targets, or for every variable if none is
// given, on all of the tree's threads.
func (t *Tree) Predict(ctx context.Context, cases *Cases, targets ...int) (*Results, error) {
	b, err := t.NewBatch(ctx, targets...)
	if err = cmp.Or(err, t.checkShape(cases)); err != nil {
		return nil, err
	}
	results := new(Results)
	results.resize(cases.N, b.Width())
	b.Close()
	faults := make([]error, (cases.N+b.grain-1)/b.grain)
	var failed atomic.Bool
	parallel.Each(t.options.Threads, len(faults), func(_, i int) {
		if failed.Load() {
			return
		}
		own, err := t.NewBatch(ctx, targets...)
		if err == nil {
			err = own.run(ctx, cases, i*b.grain, min((i+1)*b.grain, cases.N), results)
			own.Close()
		}
		if faults[i] = err; err != nil {
			failed.Store(true)
		}
	})
	if err := cmp.Or(faults...); err != nil {
		return nil, err
	}
	return results, nil
}
