package jtree_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/juncture/juncture/internal/oracle"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/jtree"
	"github.com/juncture/juncture/model"
)

// A trial is a random model, compiled with limits that send it down one of the engine's paths.
type trial struct {
	*testing.T
	seed    uint64
	rng     *rand.Rand
	network *model.Network
	tree    *jtree.Tree
}

// eachTrial checks the first seeds, and any rare ones that reach what those do not.
func eachTrial(t *testing.T, count uint64, check func(trial), rare ...uint64) {
	t.Helper()
	if testing.Short() {
		count /= 5
	}
	for seed := range count {
		rare = append(rare, seed)
	}
	for _, seed := range rare {
		rng := testnet.Rand(seed)
		draw := []func(*rand.Rand, testnet.Options) *model.Network{testnet.Bayesian, testnet.Markov}[seed%2]
		n := draw(rng, testnet.Awkward(rng))
		// With plenty of memory a small model stays resident. With little it is
		// planned for each query, and with less it needs a cutset.
		limit := []int64{0, 0, 4000, 2000, 1600}[seed%5]
		check(trial{t, seed, rng, n, compile(t, n, jtree.Options{MaxBytes: limit, Seed: seed})})
		if t.Failed() {
			t.Fatalf("at seed %d", seed)
		}
	}
}

func compile(t testing.TB, n *model.Network, opt jtree.Options) *jtree.Tree {
	t.Helper()
	tree, err := jtree.Compile(t.Context(), n, opt)
	must(t, err)
	return tree
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// evidence draws findings, which may be impossible, and likelihoods with zeros and extreme weights.
func (tr trial) evidence() ([]int, map[int][]float64) {
	findings := testnet.Findings(tr.rng, tr.network, 0.3)
	if tr.rng.IntN(3) == 0 {
		findings = testnet.AnyFindings(tr.rng, tr.network, 0.4)
	}
	likelihoods := testnet.Likelihoods(tr.rng, tr.network, 0.15*float64(tr.rng.IntN(3)))
	for v := range findings {
		if weights := likelihoods[v]; weights != nil {
			weights[tr.rng.IntN(len(weights))] *= []float64{1, 1, 0, 1e-310, 1e300}[tr.rng.IntN(5)]
		}
	}
	return findings, likelihoods
}

func enter(t testing.TB, s *jtree.Session, findings []int, likelihoods map[int][]float64) {
	t.Helper()
	for v, state := range findings {
		if s.Retract(v); state >= 0 {
			must(t, s.Observe(v, state))
		}
	}
	for v, weights := range likelihoods {
		must(t, s.Weigh(v, weights))
	}
}

func near(t testing.TB, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-11*max(1, math.Abs(want))) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func same(t testing.TB, got, want []float64) {
	t.Helper()
	if d := oracle.MaxDiff([][]float64{got}, [][]float64{want}); !(d < 1e-12) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// possible checks that the error is there exactly when the evidence is impossible.
func (tr trial) possible(err error, want oracle.Result) bool {
	tr.Helper()
	if _, is := errors.AsType[*jtree.ImpossibleError](err); want.Marginals == nil && !is || want.Marginals != nil && err != nil {
		tr.Fatalf("seed %d: got the error %v where ln P(evidence) is %v", tr.seed, err, want.LogEvidence)
	}
	return err == nil
}

func TestSessionMatchesEnumeration(t *testing.T) {
	eachTrial(t, 600, func(tr trial) {
		s := tr.tree.NewSession()
		findings, likelihoods := tr.evidence()
		for step := range 6 {
			// New cases alternate with small changes, which reuse tables.
			if v := tr.rng.IntN(len(findings)); step%3 > 0 {
				findings[v] = tr.rng.IntN(len(tr.network.Variables[v].States)+1) - 1
			} else if step > 0 {
				findings, likelihoods = tr.evidence()
			}
			enter(t, s, findings, likelihoods)
			want := oracle.Enumerate(tr.network, findings, likelihoods)
			tr.checkSums(s, want)
			if best, err := s.MostProbable(t.Context()); tr.possible(err, want) {
				near(t, "the best log probability", best.LogProbability, want.LogBest)
				near(t, "that of the best state", oracle.LogProbability(tr.network, best.States, likelihoods), want.LogBest)
				for v, state := range findings {
					if state >= 0 && best.States[v] != state {
						t.Errorf("the best state %v contradicts the findings %v", best.States, findings)
					}
				}
			}
		}
	})
}

func (tr trial) checkSums(s *jtree.Session, want oracle.Result) {
	ctx, variables := tr.Context(), len(tr.network.Variables)
	if p, err := s.Marginals(ctx); tr.possible(err, want) {
		near(tr, "log evidence", p.LogEvidence, want.LogEvidence)
		for v := range variables {
			same(tr, p.Of(v), want.Marginals[v])
		}
	}
	a, b := tr.rng.IntN(variables), tr.rng.IntN(variables)
	if p, err := s.Marginals(ctx, a, b); tr.possible(err, want) {
		near(tr, "log evidence with targets", p.LogEvidence, want.LogEvidence)
		same(tr, p.Of(a), want.Marginals[a])
		same(tr, p.Of(b), want.Marginals[b])
	}
	if p, err := s.Marginal(ctx, a); tr.possible(err, want) {
		same(tr, p, want.Marginals[a])
	}
	if z, err := s.LogEvidence(ctx); tr.possible(err, want) {
		near(tr, "log evidence alone", z, want.LogEvidence)
	}
}

func TestBatchMatchesEnumeration(t *testing.T) {
	eachTrial(t, 120, func(tr trial) {
		variables := len(tr.network.Variables)
		cases := jtree.Cases{N: 1 + tr.rng.IntN(70)}
		always, never := tr.rng.Uint64()&tr.rng.Uint64(), tr.rng.Uint64()&tr.rng.Uint64()
		var wants []oracle.Result
		for i := range cases.N {
			findings, likelihoods := tr.evidence()
			if tr.seed%3 > 0 {
				likelihoods = nil
			}
			for v := range findings {
				if always>>v&1 != 0 {
					findings[v] = tr.rng.IntN(len(tr.network.Variables[v].States))
				} else if never>>v&1 != 0 {
					findings[v] = jtree.Unobserved
				}
				cases.States = append(cases.States, int32(findings[v]))
				if likelihoods[v] != nil {
					cases.Likelihoods = append(cases.Likelihoods, jtree.Likelihood{Case: i, Var: v, Weights: likelihoods[v]})
				}
			}
			wants = append(wants, oracle.Enumerate(tr.network, findings, likelihoods))
		}
		targets := tr.rng.Perm(variables)[:1+tr.rng.IntN(variables)]
		got, err := tr.tree.Predict(t.Context(), &cases, targets...)
		must(t, err)
		if tr.seed%4 == 3 {
			batch, err := tr.tree.NewBatch(t.Context(), targets...)
			must(t, err)
			batch.Steady = true
			must(t, batch.Run(t.Context(), &cases, got))
		}
		width := len(got.Probabilities) / cases.N
		for i, want := range wants {
			row, wantRow := got.Probabilities[i*width:][:width], make([]float64, width)
			if tr.possible(got.Errors[i], want) {
				near(t, "log evidence", got.LogEvidence[i], want.LogEvidence)
				wantRow = nil
				for _, v := range targets {
					wantRow = append(wantRow, want.Marginals[v]...)
				}
			}
			same(t, row, wantRow)
		}
	}, 2636) // a table that each case slices lies in a barren part that nothing reads
}
