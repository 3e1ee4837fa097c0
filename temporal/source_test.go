package temporal_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/fit"
	"github.com/juncture/juncture/internal/steps"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/model"
	"github.com/juncture/juncture/temporal"
)

func fitted(t *testing.T, n *model.Network, sequences []*temporal.Sequence, opt fit.Options) *fit.Result {
	source := must(must(temporal.Compile(n, temporal.Options{Threads: opt.Threads})).NewSource(sequences))
	return must(must(fit.New(n, opt)).Run(t.Context(), source))
}

func TestTheObjectiveNeverFalls(t *testing.T) {
	for seed := range uint64(20) {
		rng := testnet.Rand(seed)
		n := randomNetwork(rng, 4)
		m, shown, sequences := compile(n), make([]float64, len(n.Variables)), []*temporal.Sequence{}
		for v := range 4 {
			shown[v] = []float64{0, 0.7, 1}[rng.IntN(3)]
		}
		for range 5 {
			sequences = append(sequences, draw(rng, m, 20, shown...))
		}
		// The driver refuses a step that falls, so these are EM's own steps, one at a time.
		last := -1e300
		for range 15 {
			fitter := must(fit.New(n, fit.Options{Prior: fit.PseudoCount(0), KeepZeros: true}))
			result := must(fitter.Merge(must(must(m.NewSource(sequences)).Expect(t.Context(), fitter.Start()))))
			if !(result.LogLikelihood >= last-1e-9) {
				t.Fatalf("seed %d: the log-likelihood fell from %v to %v", seed, last, result.LogLikelihood)
			}
			n, last = result.Network, result.LogLikelihood
		}
	}
}

func TestEMRecoversAHiddenChainOnAnyThreads(t *testing.T) {
	rng, truth, sequences := testnet.Rand(1), example("umbrella.yaml"), []*temporal.Sequence{}
	for range 40 {
		sequences = append(sequences, draw(rng, compile(truth), 300, 0, 0, 0.9))
	}
	start := *truth
	start.Variables = slices.Clone(truth.Variables)
	start.Variables[1].Table = []float64{0.4, 0.6, 0.5, 0.5}
	opt := fit.Options{Runs: 1, Fixed: []int{2}, Threads: 1}
	one := fitted(t, &start, sequences, opt)
	near(t, "transitions", one.Network.Variables[1].Table, truth.Variables[1].Table, 0.03)
	if opt.Threads = 3; !reflect.DeepEqual(fitted(t, &start, sequences, opt).Network.Variables, one.Network.Variables) {
		t.Error("the tables depend on the threads")
	}
}

// With each first month as the start, the fit of a Markov chain is the count of the transitions.
func TestSchoolToWork(t *testing.T) {
	path := testnet.Corpus(t, "data", "mvad.csv.gz")
	states := []string{"school", "FE", "HE", "training", "employment", "joblessness"}
	var b model.Builder
	before, state := b.Variable("before", states...), b.Variable("state", states...)
	b.Temporal(before, state)
	b.Table(before, nil, slices.Repeat([]float64{1. / 6}, 6))
	b.Table(state, []int{before}, slices.Repeat([]float64{1. / 6}, 36))
	n := must(b.Build())

	wide, plain := must(dataset.Open(path, dataset.Options{})), must(dataset.Open(path, dataset.Options{}))
	defer wide.Close()
	defer plain.Close()
	sequences := must(steps.ReadAll(t.Context(), compile(n), wide, steps.Options{Wide: []string{"before=Jul.93", "state=Aug.93:Jun.99"}}))
	got := fitted(t, n, sequences, fit.Options{Prior: fit.PseudoCount(0)})

	months, want, totals := must(dataset.ReadAll(t.Context(), plain, dataset.TableOptions{})).Columns[14:], make([]float64, 36), make([]float64, 6)
	for month := range 71 {
		for row := range 712 {
			from := slices.Index(states, months[month].Cell(row))
			want[6*from+slices.Index(states, months[month+1].Cell(row))]++
			totals[from]++
		}
	}
	for cell := range want {
		want[cell] /= totals[cell/6]
	}
	near(t, "transitions", got.Network.Variables[state].Table, want, 1e-12)
	if got.Rows != 712*71 || got.Iterations != 1 {
		t.Errorf("%d steps took %d iterations", got.Rows, got.Iterations)
	}
}
