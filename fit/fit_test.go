package fit_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/fit"
	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/internal/oracle"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/model"
)

var likelihood = fit.Options{Prior: fit.PseudoCount(0)}

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func load(path string) *model.Network {
	n, _, err := format.ReadFile(path, "")
	return must(n, err)
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.15g, want %.15g", what, got, want)
	}
}

func tablesOf(n *model.Network) (tables [][]float64) {
	for _, v := range n.Variables {
		tables = append(tables, v.Table)
	}
	return tables
}

// sample draws rows from n, and hides a share of their cells.
func sample(rng *rand.Rand, n *model.Network, rows int, share float64) *fit.Data {
	d := &fit.Data{Columns: make([][]int32, len(n.Variables))}
	for range rows {
		for v, state := range testnet.Sample(rng, n) {
			if rng.Float64() < share {
				state = fit.Missing
			}
			d.Columns[v] = append(d.Columns[v], int32(state))
		}
	}
	return d
}

// part returns some rows of data that has only columns.
func part(d *fit.Data, from, to int) *fit.Data {
	p := &fit.Data{Columns: make([][]int32, len(d.Columns))}
	for v, column := range d.Columns {
		if column != nil {
			p.Columns[v] = column[from:to]
		}
	}
	return p
}

func rowsOf(t testing.TB, f *fit.Fitter, d *fit.Data) *fit.Rows {
	t.Helper()
	rows := must(f.NewRows())
	t.Cleanup(func() { _ = rows.Close() })
	if err := rows.Add(t.Context(), d); err != nil {
		t.Fatal(err)
	}
	return rows
}

// lifts are Nilsson's 100 samples of battery, liftable, gauge and moves; 0 is yes.
func lifts() *fit.Data {
	return &fit.Data{
		Columns: [][]int32{{0, 0, 0, 0, 0, 0, 1, 1}, {0, 1, 0, 1, 0, 1, 0, 1}, {0, 0, 0, 0, 1, 1, 1, 1}, {0, 0, 1, 1, 0, 1, 1, 1}},
		Weights: []float64{54, 1, 7, 27, 3, 2, 4, 2},
	}
}

func TestNilssonsCounts(t *testing.T) {
	robot := load("../examples/robot.bif")
	got := must(fit.Tables(t.Context(), robot, lifts(), likelihood))
	want := [][]float64{{0.94, 0.06}, {0.68, 0.32}, {89.0 / 94, 5.0 / 94, 0, 1}, {57.0 / 64, 7.0 / 64, 1.0 / 30, 29.0 / 30, 0, 1, 0, 1}}
	near(t, "the tables' error", oracle.MaxDiff(tablesOf(got.Network), want), 0, 1e-15)
	near(t, "the cost in bits", -got.LogLikelihood/math.Ln2, 189.56312766291117, 1e-10)
	if counts := got.Network.Variables[3].Counts; !slices.Equal(counts, []float64{64, 30, 4, 2}) || got.Iterations != 1 || !got.Converged {
		t.Errorf("counts %v in %+v", counts, got)
	}
	given := must(fit.Tables(t.Context(), robot, lifts(), fit.Options{Fixed: []int{0, 1, 2, 3}}))
	near(t, "the given network's cost", -given.LogLikelihood/math.Ln2, 190.95482672172088, 1e-10)
}

func TestNilssonsEM(t *testing.T) {
	robot, data := load("../examples/robot.bif"), lifts()
	data.Columns[2][2], data.Columns[3][2], data.Columns[0][4] = fit.Missing, fit.Missing, fit.Missing
	flat := must(fit.Uniform(robot.Variables))
	for _, tc := range []struct {
		start *model.Network
		opt   fit.Options
		want  [5]float64
		error float64
	}{
		{flat, fit.Options{Plain: true, MaxIterations: 1}, [5]float64{0.925, 0.924324324324, 0.944, 0.272727272727, -113.050176161764}, 1e-11},
		{flat, fit.Options{Plain: true, MaxIterations: 2}, [5]float64{0.932908770013, 0.948327136736, 0.993806374337, 0.150584938829, -109.407195172152}, 1e-11},
		{flat, fit.Options{Plain: true, MaxIterations: 10}, [5]float64{0.938911724758, 0.943731116690, 0.999999999869, 0.026486272190, -108.922968751313}, 1e-11},
		{flat, fit.Options{Plain: true, MaxIterations: 100, Tolerance: 1e-300}, [5]float64{0.939999999929, 0.942528735710, 1, 0.000000001776, -108.903878873856}, 1e-11},
		{flat, fit.Options{}, [5]float64{0.94, 82.0 / 87, 1, 0, -108.903878872670}, 1e-5},
		{robot, fit.Options{Runs: 6}, [5]float64{0.94, 82.0 / 87, 1, 0, -108.903878872670}, 1e-5},
	} {
		tc.opt.Prior = fit.PseudoCount(0)
		r := must(fit.Tables(t.Context(), tc.start, data, tc.opt))
		p := tablesOf(r.Network)
		got := []float64{p[0][0], p[2][0], p[3][0], p[3][4], r.LogLikelihood, p[1][0], p[3][2], p[2][2], p[3][6]}
		if want := append(tc.want[:], 0.68, 1.0/30, 0, 0); !(oracle.MaxDiff([][]float64{got}, [][]float64{want}) < tc.error) || r.Converged == tc.opt.Plain {
			t.Errorf("%+v: converged is %v\n got %v\nwant %v", tc.opt, r.Converged, got, want)
		}
	}
}

func latentClasses(classes int, states []string, names ...string) *model.Network {
	variables := []model.Variable{{Name: "class", States: strings.Split("abcdef"[:classes], "")}}
	for _, name := range names {
		variables = append(variables, model.Variable{Name: name, States: states, Parents: []int{0}})
	}
	return must(fit.Uniform(variables))
}

func TestCarcinomaReachesThePublishedLikelihoods(t *testing.T) {
	for classes, want := range map[int]float64{2: -317.2568, 3: -293.705, 4: -289.2858} {
		for seed := range uint64(5) {
			n := latentClasses(classes, []string{"1", "2"}, strings.Split("ABCDEFG", "")...)
			f := must(fit.New(n, fit.Options{Prior: fit.PseudoCount(0), Seed: seed}))
			rows, source := must(f.NewRows()), must(dataset.Open(testnet.Corpus(t, "data", "carcinoma.csv.gz"), dataset.Options{}))
			must(rows.Read(t.Context(), source, fit.ReadOptions{}))
			near(t, "the log-likelihood", must(f.Run(t.Context(), rows)).LogLikelihood, want, 1e-4)
			if err := errors.Join(rows.Close(), source.Close()); err != nil {
				t.Fatal(err)
			}
		}
	}
}

// enumerate finds a row's probability, and its counts times that, from every joint state.
func enumerate(n *model.Network, states []int, forced []bool, counts [][]float64) (total float64) {
	if v := slices.Index(states, fit.Missing); v >= 0 {
		for s := range n.Variables[v].States {
			total += enumerate(n, slices.Concat(states[:v], []int{s}, states[v+1:]), forced, counts)
		}
		return total
	}
	total = 1
	cells := make([]int, len(states))
	for v, variable := range n.Variables {
		for _, u := range append(slices.Clone(variable.Parents), v) {
			cells[v] = cells[v]*len(n.Variables[u].States) + states[u]
		}
		if !forced[v] {
			total *= must(n.FullTable(v))[cells[v]]
		}
	}
	for v, cell := range cells {
		if counts[v] != nil && !forced[v] {
			counts[v][cell] += total
		}
	}
	return total
}

func TestStatisticsMatchEnumeration(t *testing.T) {
	for seed := range uint64(150) {
		rng := testnet.Rand(seed)
		n := testnet.Bayesian(rng, testnet.Options{Zeros: 0.1 * float64(seed%3), Forest: seed%4 == 0, OneState: seed%5 == 0, Compact: seed%7 == 0})
		d := &fit.Data{Columns: make([][]int32, len(n.Variables)), Forced: make([][]bool, len(n.Variables))}
		want, share := fit.NewStatistics(n), rng.Float64()
		for range 1 + rng.IntN(40) {
			states, forced, weight := testnet.AnyFindings(rng, n, share), make([]bool, len(n.Variables)), float64(rng.IntN(4))
			for v, state := range states {
				forced[v] = seed%2 == 0 && state >= 0 && rng.IntN(8) == 0
				d.Columns[v], d.Forced[v] = append(d.Columns[v], int32(state)), append(d.Forced[v], forced[v])
			}
			d.Weights = append(d.Weights, weight)
			own := fit.NewStatistics(n)
			if total := enumerate(n, states, forced, own.Counts); total == 0 && weight > 0 {
				want.Skipped++
			} else if weight > 0 {
				want.Cases, want.LogLikelihood = want.Cases+weight, want.LogLikelihood+weight*math.Log(total)
				for v, counts := range own.Counts {
					for cell, count := range counts {
						want.Counts[v][cell] += weight * count / total
					}
				}
			}
		}
		got := must(rowsOf(t, must(fit.New(n, fit.Options{KeepZeros: true, SkipImpossible: true})), d).Expect(t.Context(), n))
		if off := oracle.MaxDiff(got.Counts, want.Counts) + math.Abs(got.LogLikelihood-want.LogLikelihood); !(off < 1e-10) || got.Skipped != want.Skipped || got.Cases != want.Cases {
			t.Fatalf("seed %d: off by %g\n got %+v\nwant %+v", seed, off, got.Tally, want.Tally)
		}
	}
}

func TestRowsFarBelowTheRangeOfFloats(t *testing.T) {
	n := testnet.Hub(3000, 2)
	d := sample(testnet.Rand(1), n, 3, 0)
	for v := 1; v < len(d.Columns); v++ { // halves that speak for different states of the hub
		d.Columns[v][0] = int32(v / 1500 % 2)
	}
	d.Columns[0] = nil
	want, share := 0.0, 0.0
	for row := range 3 {
		states := make([]int, len(d.Columns))
		for v := 1; v < len(states); v++ {
			states[v] = int(d.Columns[v][row])
		}
		first := oracle.LogProbability(n, states, nil)
		states[0] = 1
		second := oracle.LogProbability(n, states, nil)
		total := max(first, second) + math.Log1p(math.Exp(-math.Abs(first-second)))
		want, share = want+total, share+math.Exp(first-total)
	}
	got := must(rowsOf(t, must(fit.New(n, fit.Options{})), d).Expect(t.Context(), n))
	near(t, "the log-likelihood", got.LogLikelihood, want, 1e-8)
	near(t, "the hub's count", got.Counts[0][0], share, 1e-9)
}

func TestTheObjectiveNeverFallsAndEndsAtAFixedPoint(t *testing.T) {
	for seed := range uint64(30) {
		rng := testnet.Rand(seed)
		n := testnet.Bayesian(rng, testnet.Options{Variables: 6, Zeros: 0.1 * float64(seed%3), Compact: seed%4 == 0})
		d := sample(rng, n, 100, 0.3)
		if seed%2 == 0 {
			d.Columns[rng.IntN(6)] = nil
		}
		last := fit.Step{Run: -1}
		opt := fit.Options{Prior: fit.PseudoCount(float64(seed % 3)), KeepZeros: seed%5 == 0, Runs: 2, Seed: seed, Watch: func(s fit.Step) {
			if s.Run == last.Run && !(s.Objective >= last.Objective) {
				t.Errorf("seed %d: %+v follows %+v", seed, s, last)
			}
			last = s
		}}
		r := must(fit.Tables(t.Context(), n, d, opt))
		opt.Plain, opt.MaxIterations, opt.Runs, opt.Watch, opt.KeepZeros = true, 1, 1, nil, true
		near(t, "the log-likelihood after one more step", must(fit.Tables(t.Context(), r.Network, d, opt)).LogLikelihood, r.LogLikelihood, 1e-2)
	}
}

func TestResultsDependOnNeitherThreadsNorMemoryNorShards(t *testing.T) {
	rng := testnet.Rand(1)
	n := testnet.Bayesian(rng, testnet.Options{Variables: 16})
	d := sample(rng, n, 3000, 0.35)
	want := must(fit.Tables(t.Context(), n, d, fit.Options{Threads: 1}))
	if got := must(fit.Tables(t.Context(), n, d, fit.Options{Threads: 3})); !reflect.DeepEqual(got, want) {
		t.Error("three threads give another result")
	}
	f := must(fit.New(n, fit.Options{}))
	got := must(f.Run(t.Context(), fit.Shards{rowsOf(t, f, part(d, 0, 1000)), rowsOf(t, f, part(d, 1000, 1001)), rowsOf(t, f, part(d, 1001, 3000))}))
	near(t, "the shards' error", oracle.MaxDiff(tablesOf(got.Network), tablesOf(want.Network)), 0, 1e-10)
	if got.Tally != want.Tally {
		t.Errorf("the shards have %+v, want %+v", got.Tally, want.Tally)
	}

	var statistics []*fit.Statistics
	for _, room := range []int64{1 << 30, 200e3, 0} {
		rows := must(f.NewRows())
		rows.Shrink(5000, room)
		if err := rows.Add(t.Context(), d); err != nil {
			t.Fatal(err)
		}
		must(rows.Expect(t.Context(), n))
		statistics = append(statistics, must(rows.Expect(t.Context(), want.Network)))
		if spilled := rows.Spilled() > 0; spilled != (room < 1<<30) || rows.Close() != nil || !reflect.DeepEqual(statistics[0], statistics[len(statistics)-1]) {
			t.Errorf("with room for %d bytes, spilled is %v or the statistics differ", room, spilled)
		}
	}
	near(t, "the log-likelihood from a file", statistics[2].LogLikelihood, want.LogLikelihood, 1e-8)
}

func TestSavedStatisticsMerge(t *testing.T) {
	n := testnet.Asia()
	for _, share := range []float64{0, 0.2} {
		d := sample(testnet.Rand(2), n, 500, share)
		opt := fit.Options{Plain: true, MaxIterations: 1, KeepZeros: true}
		f, total := must(fit.New(n, opt)), fit.NewStatistics(n)
		for _, shard := range []*fit.Data{part(d, 0, 100), part(d, 100, 500)} {
			var file bytes.Buffer
			if err := must(rowsOf(t, f, shard).Expect(t.Context(), f.Start())).Write(&file, f.Start()); err != nil {
				t.Fatal(err)
			}
			text := file.String()
			if err := total.Add(must(fit.ReadStatistics(&file, f.Start()))); err != nil {
				t.Fatal(err)
			}
			for _, bad := range []string{text + text, text[:len(text)/2], strings.Replace(text, `"counts":[[`, `"counts":[[-`, 1), strings.Replace(text, `"counts":[[`, `"counts":[[1,`, 1), "null"} {
				if _, err := fit.ReadStatistics(strings.NewReader(bad), f.Start()); err == nil {
					t.Errorf("no error for %s", bad)
				}
			}
			if _, err := fit.ReadStatistics(strings.NewReader(text), must(fit.Uniform(n.Variables))); err == nil {
				t.Error("statistics pass for those of other tables")
			}
		}
		got, want := must(f.Merge(total)), must(fit.Tables(t.Context(), n, d, opt))
		near(t, "the merged tables' error", oracle.MaxDiff(tablesOf(got.Network), tablesOf(want.Network)), 0, 1e-14)
	}
}

func TestPriors(t *testing.T) {
	robot := load("../examples/robot.bif")
	for prior, want := range map[fit.Prior]float64{{}: 0.5 / 7, fit.PseudoCount(1): 1.0 / 8, fit.SampleSize(8): 2.0 / 10} {
		r := must(fit.Tables(t.Context(), robot, lifts(), fit.Options{Prior: prior}))
		near(t, "P(gauge | no battery)", r.Network.Variables[2].Table[2], want, 1e-15)
	}
	kept := must(fit.Tables(t.Context(), robot, lifts(), fit.Options{KeepZeros: true}))
	near(t, "a kept zero", kept.Network.Variables[3].Table[4], 0, 0)
}

func TestUpdatingEqualsFittingAtOnce(t *testing.T) {
	n := testnet.Asia()
	d := sample(testnet.Rand(3), n, 300, 0)
	for _, opt := range []fit.Options{{}, likelihood} {
		want, first := must(fit.Tables(t.Context(), n, d, opt)), must(fit.Tables(t.Context(), n, part(d, 0, 50), opt))
		opt.Update = true
		got := must(fit.Tables(t.Context(), first.Network, part(d, 50, 300), opt))
		near(t, "the update's error", oracle.MaxDiff(tablesOf(got.Network), tablesOf(want.Network)), 0, 1e-14)
		if _, err := fit.New(n, opt); !errors.Is(err, fit.ErrNoCounts) {
			t.Errorf("updating a model with no counts gives %v", err)
		}
	}
	r := must(fit.Tables(t.Context(), load("../examples/robot.bif"), lifts(), fit.Options{Update: true, Experience: 100}))
	near(t, "P(liftable)", r.Network.Variables[1].Table[0], 0.69, 1e-15)
}

func TestTiedTablesPoolTheirCases(t *testing.T) {
	n := latentClasses(2, []string{"no", "yes"}, "x", "y")
	d := &fit.Data{Columns: [][]int32{{0, 0, 1}, {0, 0, 1}, {1, 0, fit.Missing}}}
	r := must(fit.Tables(t.Context(), n, d, fit.Options{Prior: fit.PseudoCount(1), Tied: [][]int{{1, 2}}, Tolerance: 1e-15}))
	want := []float64{4.0 / 6, 2.0 / 6, 1.0 / 3, 2.0 / 3}
	near(t, "the tied tables' error", oracle.MaxDiff(tablesOf(r.Network)[1:], [][]float64{want, want}), 0, 1e-7)
}

func TestWhatTheDataCannotTellIsKept(t *testing.T) {
	robot, d := load("../examples/robot.bif"), lifts()
	d.Columns[2], d.Forced = nil, [][]bool{nil, slices.Repeat([]bool{true}, 8), nil, nil}
	r := must(fit.Tables(t.Context(), robot, d, fit.Options{}))
	if got := tablesOf(r.Network); !reflect.DeepEqual(got[1:3], tablesOf(robot)[1:3]) || r.Runs != 1 || !strings.Contains(r.Notes[0], `"liftable", "gauge"`) {
		t.Errorf("got %v in %+v", got, r)
	}
}

func TestAGoodStartKeepsItsLabels(t *testing.T) {
	n := latentClasses(2, []string{"no", "yes"}, "w", "x", "y", "z")
	for v := 1; v < len(n.Variables); v++ {
		n.Variables[v].Table = []float64{0.9, 0.1, 0.2, 0.8}
	}
	for seed := range uint64(10) {
		d := sample(testnet.Rand(seed), n, 1000, 0)
		d.Columns[0] = nil
		r := must(fit.Tables(t.Context(), n, d, fit.Options{Seed: seed}))
		near(t, "the tables' error", oracle.MaxDiff(tablesOf(r.Network), tablesOf(n)), 0, 0.08)
	}
}

func TestALargeNoisyMaxIsKeptAndPassesEvidenceOn(t *testing.T) {
	const causes = 14
	var b model.Builder
	gate := model.NoisyMax{Leak: []float64{1, 0}}
	var parents []int
	for i := range causes {
		parents = append(parents, b.Add(model.Variable{Name: string(rune('a' + i)), States: []string{"no", "yes"}, Table: []float64{0.5, 0.5}}))
		gate.Effects = append(gate.Effects, []float64{1, 0, 0.5, 0.5})
	}
	b.NoisyMax(b.Variable("effect", "no", "yes"), parents, gate)
	n := must(b.Build())
	d := &fit.Data{Columns: slices.Repeat([][]int32{{0, 0}}, causes+1), Weights: []float64{3, 1}}
	d.Columns[0], d.Columns[causes] = nil, []int32{0, 1}
	r := must(fit.Tables(t.Context(), n, d, likelihood))
	near(t, "P(a)", r.Network.Variables[0].Table[1], 0.5, 1e-4)
	d.Columns[0] = []int32{1, 1}
	near(t, "the log-likelihood", must(fit.Tables(t.Context(), n, d, likelihood)).LogLikelihood, 4*math.Log(0.5), 1e-9)
	if !reflect.DeepEqual(r.Network.Variables[causes], n.Variables[causes]) {
		t.Error("the noisy-MAX variable has changed")
	}
}

func TestFaults(t *testing.T) {
	robot := load("../examples/robot.bif")
	for _, tc := range []struct {
		want   string
		opt    fit.Options
		change func(*fit.Data)
	}{
		{"the prior must be", fit.Options{Prior: fit.PseudoCount(math.NaN())}, nil},
		{"must not be negative", fit.Options{Runs: -1}, nil},
		{"no variable 4", fit.Options{Fixed: []int{4}}, nil},
		{"differ in shape", fit.Options{Tied: [][]int{{0, 2}}}, nil},
		{`"liftable" cannot be tied`, fit.Options{Tied: [][]int{{0, 1}}, Fixed: []int{1}}, nil},
		{`row 2: "battery" has no state 2`, fit.Options{}, func(d *fit.Data) { d.Columns[0][1] = 2 }},
		{"row 3: a weight must be", fit.Options{}, func(d *fit.Data) { d.Weights[2] = -1 }},
		{"no cases", fit.Options{}, func(d *fit.Data) { clear(d.Weights) }},
		{"another length", fit.Options{}, func(d *fit.Data) { d.Columns[1] = d.Columns[1][1:] }},
		{"needs a column", fit.Options{}, func(d *fit.Data) { d.Columns = d.Columns[1:] }},
		{"its state is missing", fit.Options{}, func(d *fit.Data) {
			d.Columns[0], d.Forced = nil, [][]bool{slices.Repeat([]bool{true}, 8), nil, nil, nil}
		}},
		{"row 7: a row with battery=no, moves=yes has probability zero", fit.Options{Fixed: []int{3}}, func(d *fit.Data) {
			d.Columns[3][6], d.Columns[1][6] = 0, fit.Missing
		}},
	} {
		d := lifts()
		if tc.change != nil {
			tc.change(d)
		}
		if _, err := fit.Tables(t.Context(), robot, d, tc.opt); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("got %v, want %s", err, tc.want)
		}
	}
}

func TestAZeroInTheStartRulesOutNoRow(t *testing.T) {
	d := lifts()
	d.Columns[3][6], d.Columns[1][6] = 0, fit.Missing
	r := must(fit.Tables(t.Context(), load("../examples/robot.bif"), d, likelihood))
	near(t, "P(moves | no battery, liftable)", r.Network.Variables[3].Table[4], 1, 1e-4)
	near(t, "the cases", r.Cases, 100, 0)
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	n := testnet.Asia()
	_, err := fit.Tables(ctx, n, sample(testnet.Rand(1), n, 100, 0.3), fit.Options{Watch: func(fit.Step) { cancel() }})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestCompletionsHaveTheExpectedCounts(t *testing.T) {
	for seed := range uint64(20) {
		rng := testnet.Rand(seed)
		n := testnet.Bayesian(rng, testnet.Options{Zeros: 0.1 * float64(seed%3)})
		if seed == 0 { // too dear to be summed as a piece
			n = testnet.Chain(3, 130)
		}
		d := sample(rng, n, 5, 0.6)
		d.Weights, d.Forced = []float64{4000, 0, 2000, 0.01, 3000}, make([][]bool, len(n.Variables))
		for _, state := range d.Columns[1] {
			d.Forced[1] = append(d.Forced[1], state >= 0)
		}
		f, filled := must(fit.New(n, fit.Options{KeepZeros: true})), must(fit.Complete(t.Context(), n, d, 4, fit.Options{Seed: seed}))
		got, want := must(rowsOf(t, f, filled).Expect(t.Context(), n)), must(rowsOf(t, f, d).Expect(t.Context(), n))
		if off := oracle.MaxDiff(got.Counts, want.Counts); !(off < 70) || got.Incomplete > 0 || math.Abs(got.Cases-want.Cases) > 1e-6 {
			t.Errorf("seed %d: off by %g in %+v", seed, off, got.Tally)
		}
	}
}
