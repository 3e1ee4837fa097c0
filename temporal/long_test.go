package temporal_test

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/juncture/juncture/internal/oracle"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/model"
	"github.com/juncture/juncture/temporal"
)

func allocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestAMillionStepsInConstantMemory(t *testing.T) {
	n := example("umbrella.yaml")
	m, umbrella := compile(n), must(n.Find("umbrella"))
	f, sampler, findings, got := must(m.NewFilter()), must(m.NewSampler(1)), m.NoFindings(), make([]float64, 2)
	rain, logEvidence := 0.5, 0.0
	steps := func(count int) {
		for range count {
			findings[umbrella] = sampler.Next()[umbrella]
			if err := f.Step(t.Context(), findings, got); err != nil {
				t.Fatal(err)
			}
			rain = 0.7*rain + 0.3*(1-rain)
			wet, dry := rain*[]float64{0.9, 0.1}[findings[umbrella]], (1-rain)*[]float64{0.2, 0.8}[findings[umbrella]]
			rain, logEvidence = wet/(wet+dry), logEvidence+math.Log(wet+dry)
		}
	}
	steps(10)
	if bytes := allocatedBy(func() { steps(1_000_000) }); bytes > 1<<14 {
		t.Errorf("the steps allocated %d bytes", bytes)
	}
	near(t, "rain and log evidence", []float64{got[0], f.LogEvidence()}, []float64{rain, logEvidence}, 1e-10)
}

func TestSmoothingKeepsFewBeliefs(t *testing.T) {
	const steps, states = 100_000, 33 // which would take 26 MB, and are too many for matrices
	rng := testnet.Rand(2)
	m := compile(hiddenMarkov(rng, states, 3))
	q, f, s := draw(rng, m, steps, 0, 0, 1), must(m.NewFilter()), must(m.NewSmoother())
	filtered, smoothed := make([]float64, states), make([]float64, states)
	for step := range steps {
		check(t, f.Step(t.Context(), findingsAt(m, q, step), filtered))
	}
	bytes := allocatedBy(func() {
		check(t, s.Smooth(t.Context(), q, func(_ int, marginals []float64) error { copy(smoothed, marginals); return nil }))
	})
	if bytes > 1<<20 {
		t.Errorf("smoothing allocated %d bytes", bytes)
	}
	near(t, "the last step", append(smoothed, s.LogEvidence()), append(filtered, f.LogEvidence()), 1e-12)
}

// A coin is one of two for good. The first falls behind by 1e-3000, and then wins by 99 to 1.
func TestAStateThatTrailsCanStillWin(t *testing.T) {
	const run = 1500
	var b model.Builder
	before, coin, toss := b.Variable("before", "heady", "taily"), b.Variable("coin", "heady", "taily"), b.Variable("toss", "heads", "tails")
	b.Temporal(before, coin)
	b.Table(before, nil, []float64{0.5, 0.5})
	b.Table(coin, []int{before}, []float64{1, 0, 0, 1})
	b.Table(toss, []int{coin}, []float64{0.99, 0.01, 0.01, 0.99})
	n := must(b.Build())
	m, want := compile(n), []float64{0.99, 0.01}
	q := &temporal.Sequence{Steps: 2*run + 1, Columns: [][]int32{nil, nil, slices.Concat(slices.Repeat([]int32{1}, run), make([]int32, run+1))}}
	logEvidence := math.Log(0.5) + run*math.Log(0.99*0.01)

	f, got := must(m.NewFilter()), make([]float64, 2)
	for step := range q.Steps {
		check(t, f.Step(t.Context(), findingsAt(m, q, step), got))
		if step == run-1 {
			near(t, "log evidence half way", []float64{f.LogEvidence()}, []float64{math.Log(0.5) + run*math.Log(0.99)}, 1e-11)
		}
	}
	near(t, "filtered", append(got, f.LogEvidence()), append(want, logEvidence), 1e-11)
	check(t, must(m.NewSmoother()).Smooth(t.Context(), q, func(_ int, got []float64) error {
		near(t, "smoothed", got, want, 1e-11)
		return nil
	}))
	check(t, must(m.NewDecoder()).Decode(t.Context(), q, func(step int, states []int32) error {
		if states[0] != 0 {
			t.Fatal("the path has the wrong coin at step", step)
		}
		return nil
	}))
	counts := must(must(m.NewSource([]*temporal.Sequence{q})).Expect(t.Context(), n)).Counts
	near(t, "counts", counts[toss], []float64{0.99 * (run + 1), 0.99 * run, 0.01 * (run + 1), 0.01 * run}, 1e-10)
}

// A step's expected transitions add up to the smoothed beliefs on either side of it.
func TestCountsOfALargeTable(t *testing.T) {
	const states = 9
	rng := testnet.Rand(5)
	n := hiddenMarkov(rng, states, 4)
	m := compile(n)
	q, want, got := draw(rng, m, 50, 0, 0, 0.8), make([]float64, 2*states), make([]float64, 2*states)
	check(t, must(m.NewSmoother(0, 1)).Smooth(t.Context(), q, func(_ int, marginals []float64) error {
		for i, p := range marginals {
			want[i] += p
		}
		return nil
	}))
	for cell, count := range must(must(m.NewSource([]*temporal.Sequence{q})).Expect(t.Context(), n)).Counts[1] {
		got[cell/states] += count
		got[states+cell%states] += count
	}
	near(t, "sums of rows and columns", got, want, 1e-12)
}

// Forty chains are no burden if all but one are observed.
func TestObservedVariablesLeaveTheBelief(t *testing.T) {
	rng, m := testnet.Rand(3), compile(factorial(40))
	shown := slices.Repeat([]float64{1}, 120)
	shown[60], shown[61] = 0, 0
	q, u := draw(rng, m, 20, shown...), unroll(m.Network(), 20)
	want := propagate(t, u.Network, u.findings(q, q.Steps))
	check(t, must(m.NewSmoother(61)).Smooth(t.Context(), q, func(step int, got []float64) error {
		near(t, "marginal", got, want[u.at(61, step)], 1e-12)
		return nil
	}))
}

// The auxiliary variables of a large noisy-OR are summed out in each step.
func TestNoisyMax(t *testing.T) {
	m := &maker{rng: testnet.Rand(4)}
	before, alarm := m.variable(model.Chance, 2), m.variable(model.Chance, 2)
	m.Temporal(before, alarm)
	m.table(before)
	causes, or := []int{before}, model.NoisyMax{Leak: []float64{0.99, 0.01}, Effects: slices.Repeat([][]float64{{1, 0, 0.9, 0.1}}, 16)}
	for range 15 {
		causes = append(causes, m.variable(model.Chance, 2))
		m.table(causes[len(causes)-1])
	}
	m.NoisyMax(alarm, causes, or)
	n := must(m.Build())
	q, u := draw(m.rng, compile(n), 6, slices.Repeat([]float64{0.4}, 17)...), unroll(n, 6)
	want := propagate(t, u.Network, u.findings(q, q.Steps))
	check(t, must(compile(n).NewSmoother(causes...)).Smooth(t.Context(), q, func(step int, got []float64) error {
		near(t, "marginals", got, u.marginals(want, causes, step), 1e-12)
		return nil
	}))
}

func TestSamplesFollowTheModel(t *testing.T) {
	const draws = 20_000
	for seed := range uint64(10) {
		n := randomNetwork(testnet.Rand(seed), 3)
		u, sampler := unroll(n, 2), must(compile(n).NewSampler(seed))
		want, got := oracle.Enumerate(u.Network, nil, nil).Marginals, make([][3]float64, len(n.Variables))
		for range draws {
			sampler.Reset()
			sampler.Next()
			for v, state := range sampler.Next() {
				got[v][state] += 1.0 / draws
			}
		}
		for v := range got {
			near(t, "frequencies", got[v][:len(n.Variables[v].States)], want[u.at(v, 2)], 0.02)
		}
	}
}

func TestAFilterSurvivesARefusedStep(t *testing.T) {
	n := example("cells.yaml")
	m, move, cell := compile(n), must(n.Find("move")), must(n.Find("cell"))
	f, findings := must(m.NewFilter()), m.NoFindings()
	stopped, stop := context.WithCancel(t.Context())
	stop()
	for _, c := range []struct {
		move, cell int32
		want       string
	}{
		{-1, 2, `step 1 does not say what was chosen for the decision "move"`},
		{0, 5, `"cell" has no state 5`},
		{0, 4, "step 1 is impossible: move=left with cell=2 has probability zero"},
	} {
		findings[move], findings[cell] = c.move, c.cell
		if err := f.Step(t.Context(), findings, nil); err == nil || err.Error() != c.want {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
	findings[cell] = 1
	if err := f.Step(stopped, findings, nil); !errors.Is(err, context.Canceled) {
		t.Error("a cancelled step gave", err)
	}
	check(t, f.Step(t.Context(), findings, nil))
	near(t, "steps and log evidence", []float64{float64(f.Steps()), f.LogEvidence()}, []float64{1, math.Log(0.5)}, 1e-15)
}

// A target that is not carried keeps a small model off the matrices. In the second model the first state
// falls out of a float's range on the way forward, so that the engine takes over in the middle.
func TestMatricesAgreeWithTheEngine(t *testing.T) {
	rng := testnet.Rand(6)
	oneWay := hiddenMarkov(rng, 2, 2)
	copy(oneWay.Variables[1].Table, []float64{0.5, 0.5, 0, 1})
	for _, n := range []*model.Network{hiddenMarkov(rng, 5, 3), oneWay, factorial(3)} {
		m := compile(n)
		q := draw(rng, m, 2500, slices.Repeat([]float64{0, 0, 1}, len(n.Temporal))...)
		var beliefs, paths [2][]float64
		for i, targets := range [][]int{m.Carried(), append(m.Carried(), 2)} {
			width := must(m.NewFilter()).Width()
			f, s, d := must(m.NewFilter(targets...)), must(m.NewSmoother(targets...)), must(m.NewDecoder(targets...))
			filtered := make([]float64, f.Width())
			check(t, s.Smooth(t.Context(), q, func(step int, smoothed []float64) error {
				err := f.Step(t.Context(), findingsAt(m, q, step-1), filtered)
				beliefs[i] = append(append(beliefs[i], smoothed[:width]...), filtered[:width]...)
				return err
			}))
			check(t, d.Decode(t.Context(), q, func(_ int, states []int32) error {
				paths[i] = append(paths[i], float64(states[0]))
				return nil
			}))
			beliefs[i] = append(beliefs[i], f.LogEvidence(), s.LogEvidence(), d.LogProbability())
		}
		near(t, "beliefs", beliefs[0], beliefs[1], 1e-10)
		if len(n.Temporal) == 1 && len(n.Variables[1].States) == 2 { // elsewhere paths may tie
			near(t, "paths", paths[0], paths[1], 0)
		}
	}
}
