package jtree_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/juncture/juncture/internal/oracle"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/jtree"
	"github.com/juncture/juncture/model"
)

func TestWarmSessionDoesNotAllocate(t *testing.T) {
	for name, n := range map[string]*model.Network{"resident": testnet.Asia(), "planned": testnet.Ising(12)} {
		s, state := compile(t, n, jtree.Options{Threads: 1}).NewSession(), 0
		ctx := t.Context()
		ask := func() {
			state = 1 - state
			_, marginals := s.Marginals(ctx)
			_, one := s.Marginal(ctx, 3)
			_, best := s.MostProbable(ctx)
			must(t, errors.Join(s.Observe(0, state), marginals, one, best))
		}
		for range 6 {
			ask()
		}
		if allocations := testing.AllocsPerRun(10, ask); allocations > 0 {
			t.Errorf("%s: %v allocations", name, allocations)
		}
	}
}

// witnesses returns a hub with the given odds for each of its children's first states.
func witnesses(odds []float64) *model.Network {
	var b model.Builder
	hub := b.Variable("hub", "a", "b")
	b.Table(hub, nil, []float64{0.5, 0.5})
	for i, ratio := range odds {
		p, q := 1e-3*min(ratio, 1), 1e-3*min(1/ratio, 1)
		b.Table(b.Variable(fmt.Sprint("w", i), "yes", "no"), []int{hub}, []float64{p, 1 - p, q, 1 - q})
	}
	return testnet.Must(b.Build())
}

func TestAStateThatTrailsByFarStillWins(t *testing.T) {
	// After 1,000 findings a trails by 1e-1000. The rest leave it ahead by 10 to 1.
	odds := slices.Concat(slices.Repeat([]float64{0.1}, 1000), slices.Repeat([]float64{10}, 1001))
	n := witnesses(odds)
	for _, limit := range []int64{0, 200_000} {
		tree := compile(t, n, jtree.Options{MaxBytes: limit})
		s, states := tree.NewSession(), make([]int32, len(n.Variables))
		for v := 1; v <= len(odds); v++ {
			must(t, s.Observe(v, 0))
		}
		logEvidence := math.Log(0.55) + (2001*-3-1000)*math.Ln10
		p, err := s.Marginals(t.Context())
		must(t, err)
		same(t, p.Of(0), []float64{10.0 / 11, 1.0 / 11})
		near(t, "log evidence", p.LogEvidence, logEvidence)
		best, err := s.MostProbable(t.Context())
		must(t, err)
		near(t, "the best state's log probability", best.LogProbability, logEvidence+math.Log(10.0/11))

		states[0] = jtree.Unobserved
		results, err := tree.Predict(t.Context(), &jtree.Cases{N: 20, States: slices.Repeat(states, 20)}, 0)
		must(t, err)
		same(t, results.Probabilities[38:], []float64{10.0 / 11, 1.0 / 11})
		near(t, "log evidence in a batch", results.LogEvidence[19], logEvidence)
	}
}

func TestHugePartitionFunction(t *testing.T) {
	b := model.Builder{Markov: true}
	for v := range 51 {
		if b.Variable(fmt.Sprint(v), "0", "1"); v > 0 {
			b.Factor([]int{v - 1, v}, []float64{1e100, 3e100, 3e100, 1e100})
		}
	}
	z, err := compile(t, testnet.Must(b.Build()), jtree.Options{}).NewSession().LogEvidence(t.Context())
	must(t, err)
	near(t, "ln Z", z, math.Ln2+50*math.Log(4e100))
}

func TestConflictIsSmallest(t *testing.T) {
	conflicts := 0
	for seed := range uint64(300) {
		rng := testnet.Rand(seed)
		n := testnet.Bayesian(rng, testnet.Options{Variables: 6, Zeros: 0.3})
		findings, s := testnet.AnyFindings(rng, n, 0.9), compile(t, n, jtree.Options{}).NewSession()
		enter(t, s, findings, nil)
		_, err := s.Marginals(t.Context())
		impossible, is := errors.AsType[*jtree.ImpossibleError](err)
		if !is {
			continue
		}
		conflicts++
		smallest, namedConflicts := len(findings), false
		for subset := range uint(1 << len(findings)) {
			part, names := slices.Repeat([]int{-1}, len(findings)), []string{}
			for v, state := range findings {
				if subset>>v&1 != 0 && state >= 0 {
					part[v], names = state, append(names, n.Variables[v].Name+"="+n.Variables[v].States[state])
				}
			}
			if bits.OnesCount(subset) <= len(impossible.Conflict) && oracle.Enumerate(n, part, nil).Marginals == nil {
				smallest, namedConflicts = min(smallest, len(names)), namedConflicts || slices.Equal(names, impossible.Conflict)
			}
		}
		if !namedConflicts || len(impossible.Conflict) != smallest {
			t.Fatalf("seed %d: %v is not a conflict of %d findings", seed, impossible.Conflict, smallest)
		}
	}
	if conflicts < 50 {
		t.Errorf("only %d cases were impossible", conflicts)
	}
}

func latticeMarginals(t *testing.T, side int, opt jtree.Options) []float64 {
	t.Helper()
	n := testnet.Ising(side)
	s := compile(t, n, opt).NewSession()
	must(t, s.Weigh(100, []float64{1, 3}))
	p, err := s.Marginals(t.Context())
	must(t, err)
	var all []float64
	for v := range n.Variables {
		all = append(all, p.Of(v)...)
	}
	return append(all, p.LogEvidence/1000)
}

func TestThreadsAndMemoryLeaveAnswersAlone(t *testing.T) {
	for _, side := range []int{15, 18} { // threads share the steps of the first, and the slices of the second
		want := latticeMarginals(t, side, jtree.Options{Threads: 1})
		if got := latticeMarginals(t, side, jtree.Options{Threads: 3}); !slices.Equal(got, want) {
			t.Errorf("side %d: three threads give other bits than one", side)
		}
		same(t, latticeMarginals(t, side, jtree.Options{MaxBytes: 1 << (side + 5)}), want)
	}
}

func TestLimitsAndCancellation(t *testing.T) {
	_, err := compile(t, testnet.Ising(50), jtree.Options{}).NewSession().LogEvidence(t.Context())
	if !errors.Is(err, model.ErrLimit) {
		t.Errorf("a lattice of side 50 gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s := compile(t, testnet.Ising(20), jtree.Options{Progress: func(_, _ float64) { cancel() }}).NewSession()
	if _, err := s.Marginals(ctx); !errors.Is(err, context.Canceled) {
		t.Fatalf("a cancelled query gave %v", err)
	}
	p, err := s.Marginals(t.Context())
	must(t, err)
	same(t, p.Of(210), []float64{0.5, 0.5})
}

// Variables with many states tempt the kernels to run along them rather than along the cases.
func TestBatchAgreesWithSessionOnLargeTables(t *testing.T) {
	for seed := range uint64(60) {
		rng := testnet.Rand(seed)
		n := testnet.Bayesian(rng, testnet.Options{Variables: 4 + int(seed%9), MaxStates: []int{70, 12, 6}[seed%3], MaxParents: 1 + int(seed%3)})
		tree, cases := compile(t, n, jtree.Options{}), jtree.Cases{N: 40}
		always, never := rng.Uint64()&rng.Uint64(), rng.Uint64()|rng.Uint64()
		for range cases.N {
			for v, state := range testnet.Sample(rng, n) {
				if always>>v&1 == 0 && (never>>v&1 != 0 || rng.IntN(2) == 0) {
					state = jtree.Unobserved
				}
				cases.States = append(cases.States, int32(state))
			}
		}
		results, err := tree.Predict(t.Context(), &cases)
		must(t, err)
		s, got := tree.NewSession(), results.Probabilities
		for row := range slices.Chunk(cases.States, len(n.Variables)) {
			findings := make([]int, len(row))
			for v, state := range row {
				findings[v] = int(state)
			}
			enter(t, s, findings, nil)
			p, err := s.Marginals(t.Context())
			must(t, err)
			for v := range findings {
				if same(t, got[:len(p.Of(v))], p.Of(v)); t.Failed() {
					t.Fatalf("at seed %d", seed)
				}
				got = got[len(p.Of(v)):]
			}
		}
	}
}

func TestNegativeZeroInABatchIsZero(t *testing.T) {
	n := testnet.Chain(3, 4)
	weights := []float64{1e-300, math.Copysign(0, -1), 1e300, 1}
	cases := jtree.Cases{N: 16, States: slices.Repeat([]int32{jtree.Unobserved}, 16*3)}
	for i := range cases.N {
		cases.Likelihoods = append(cases.Likelihoods, jtree.Likelihood{Case: i, Var: 0, Weights: weights}, jtree.Likelihood{Case: i, Var: 1, Weights: weights})
	}
	got, err := compile(t, n, jtree.Options{}).Predict(t.Context(), &cases)
	must(t, err)
	want := oracle.Enumerate(n, nil, map[int][]float64{0: weights, 1: weights})
	same(t, got.Probabilities[:12], slices.Concat(want.Marginals...))
	near(t, "log evidence", got.LogEvidence[0], want.LogEvidence)
	if slices.ContainsFunc(got.Probabilities, math.Signbit) {
		t.Error("a probability has a minus sign")
	}
}
