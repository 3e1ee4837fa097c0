package learn_test

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/juncture/juncture/fit"
	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/internal/count"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/learn"
	"github.com/juncture/juncture/learn/internal/score"
	"github.com/juncture/juncture/learn/internal/search"
	"github.com/juncture/juncture/model"
)

const lifts = `G,M,B,L,count
T,T,T,T,54
T,T,T,F,1
T,F,T,T,7
T,F,T,F,27
F,T,T,T,3
F,F,T,F,2
F,F,F,T,4
F,F,F,F,2
`

func TestNilssonsDescriptionLengths(t *testing.T) {
	_, d, err := learn.Prepare(table(t, lifts), learn.DataOptions{Weight: "count"})
	if err != nil {
		t.Fatal(err)
	}
	book := must(d.Graph([]learn.Arc{{"B", "G"}, {"B", "M"}, {"L", "M"}}))
	e := must(learn.Evaluate(t.Context(), d, book, learn.Options{}))
	near(t, "the data's bits", -e.LogLikelihood/math.Ln2, 189.56312766291117)
	near(t, "the total", e.MDLBits, 216.13855242201006)
	near(t, "the parameters", e.Parameters, 8)

	var b model.Builder
	for v, p := range [][]float64{{0.9, 0.1, 0.05, 0.95}, {1, 0, 1, 0, 0.95, 0.05, 0.1, 0.9}, {0.05, 0.95}, {0.3, 0.7}} {
		b.Add(model.Variable{Name: d.Variables[v].Name, States: []string{"F", "T"}, Parents: book[v], Table: p})
	}
	near(t, "the total as given", must(learn.EvaluateNetwork(t.Context(), d, must(b.Build()), true, learn.Options{})).MDLBits, 217.53025148081977)

	var lengths []float64
	for _, g := range everyGraph(4) {
		lengths = append(lengths, must(learn.Evaluate(t.Context(), d, g, learn.Options{})).MDLBits)
	}
	near(t, "the graphs", float64(len(lengths)), 543)
	near(t, "no arcs", lengths[0], 284.60733538726464)
	slices.Sort(lengths)
	for i, length := range lengths[:6] {
		near(t, "one of the shortest", length, []float64{216.13855242201006, 216.5622443349998}[min(i/2, 1)])
	}
	found := must(learn.Structure(t.Context(), d, learn.Options{}))
	if near(t, "the length found", -found.Score/math.Ln2, lengths[0]); !found.Optimal {
		t.Error("the optimum is not proved")
	}
}

func awkwardData(seed uint64, variables int) *learn.Data {
	rng := testnet.Rand(seed)
	n := testnet.Bayesian(rng, testnet.Options{Variables: variables, MaxStates: 4, Zeros: 0.3, OneState: seed%5 == 0})
	d := draw(rng, n, 20+rng.IntN(300))
	d.Forced = make([][]bool, len(d.Variables))
	for range d.Columns[0] {
		if seed%2 == 0 {
			d.Weights = append(d.Weights, []float64{0, 1, 7, 10 * rng.Float64()}[rng.IntN(4)])
		}
		if seed%3 == 0 {
			d.Forced[1] = append(d.Forced[1], rng.IntN(3) == 0)
		}
	}
	return d
}

func TestExactSearchMatchesBruteForce(t *testing.T) {
	for seed := range uint64(120) {
		d, kind := awkwardData(seed, 3+int(seed%6)), learn.Scores()[seed/6%4]
		opt, allowed := learn.Options{Method: learn.Exact, Score: kind}, func(int, []int) bool { return true }
		if name := func(v int) string { return d.Variables[v].Name }; seed%7 < 2 {
			opt.MaxParents, opt.Required, opt.Forbidden = 2, []learn.Arc{{name(2), name(0)}}, []learn.Arc{{name(0), name(1)}}
			allowed = func(child int, parents []int) bool {
				return len(parents) <= 2 && (child != 0 || slices.Contains(parents, 2)) && (child != 1 || !slices.Contains(parents, 0))
			}
		}
		want, found := bestByOrders(d, kind, allowed), must(learn.Structure(t.Context(), d, opt))
		plain := 0.0
		for v, parents := range found.Parents {
			plain += plainScore(d, v, parents, kind)
		}
		near(t, "the score", found.Score, want)
		near(t, "the graph's score by the formulas", plain, want)
		if opt.Required == nil {
			near(t, "the score from a poor start", exactFromNothing(t, d, score.Kind(seed/6%4)), want)
		}
		if t.Failed() || !found.Optimal {
			t.Fatalf("seed %d, %s: %+v", seed, kind, found)
		}
	}
}

// exactFromNothing denies the exact search the good graph that it usually has only to confirm.
func exactFromNothing(t *testing.T, d *learn.Data, kind score.Kind) float64 {
	rows, n := &count.Rows{Columns: d.Columns, Weights: d.Weights, Forced: d.Forced}, len(d.Variables)
	for _, v := range d.Variables {
		rows.Cards = append(rows.Cards, len(v.States))
	}
	p := &search.Problem{
		Scorer: score.New(count.New(rows), kind, 1, 1), Context: t.Context(),
		Rules: search.Rules{Required: make(graph.Directed, n), Forbidden: make([][]bool, n), MaxParents: n},
	}
	return p.Total(must(p.Exact(p.Required, search.Budget{Steps: math.Inf(1), Bytes: 1e9})))
}

func TestExactSearchWithSeveralGroups(t *testing.T) {
	d := awkwardData(1, 17)
	found := must(learn.Structure(t.Context(), d, learn.Options{Method: learn.Exact}))
	near(t, "the score from a poor start", exactFromNothing(t, d, score.BIC), found.Score)
	if _, err := learn.Structure(t.Context(), d, learn.Options{Method: learn.Exact, Score: learn.K2, MaxBytes: 100_000}); !errors.Is(err, model.ErrLimit) {
		t.Errorf("with little memory: %v", err)
	}
}

func width(t *testing.T, d *learn.Data, g graph.Directed) int {
	var cards []int
	var scopes [][]int
	for v, parents := range g {
		cards, scopes = append(cards, len(d.Variables[v].States)), append(scopes, append(slices.Clone(parents), v))
	}
	// For a width of 2 or less, greedy elimination by fewest neighbours is exact.
	order, _, err := new(graph.Searcher).Order(t.Context(), cards, scopes, graph.Options{Heuristic: graph.MinNeighbours})
	if err != nil {
		t.Fatal(err)
	}
	return graph.NewJunctionTree(cards, scopes, order).Width()
}

func TestEveryMethodObeysTheConstraints(t *testing.T) {
	for seed := range uint64(12) {
		d := awkwardData(seed, 12)
		for row := 0; seed%4 == 1 && row < len(d.Columns[0]); row += 3 {
			d.Columns[row%12][row] = fit.Missing
		}
		name := func(v int) string { return d.Variables[v].Name }
		opt := learn.Options{
			Score: learn.AIC, Class: name(5), Required: []learn.Arc{{name(9), name(1)}, {name(1), name(4)}},
			Forbidden: []learn.Arc{{name(0), name(1)}, {name(1), name(0)}}, Tiers: [][]string{{name(7), name(8)}, {name(2), name(3)}},
			MaxParents: 2, MaxTreewidth: int(seed % 3),
		}
		scores := map[learn.Method]float64{}
		for _, opt.Method = range append(learn.Methods(), learn.Averaged) {
			var found *learn.Result
			var err error
			if own := opt; opt.Method == learn.Averaged {
				own.Method = learn.Tabu
				own.Bootstrap, own.Threshold = 5, 0.1
				found, err = learn.Structure(t.Context(), d, own)
			} else {
				found, err = learn.Structure(t.Context(), d, opt)
			}
			if err != nil {
				t.Fatal(err)
			}
			g := found.Parents
			has := func(parent, child int) bool { return slices.Contains(g[child], parent) }
			if !has(9, 1) || !has(1, 4) || has(0, 1) || has(1, 0) || has(2, 7) || has(3, 7) || has(2, 8) || has(3, 8) ||
				slices.ContainsFunc(g, func(parents []int) bool { return len(parents) > 2 }) ||
				opt.MaxTreewidth > 0 && width(t, d, g) > opt.MaxTreewidth {
				t.Errorf("seed %d, %s: %v", seed, opt.Method, g)
			}
			if e := must(learn.Evaluate(t.Context(), d, g, learn.Options{})); e.Complete { // it refuses cycles
				near(t, "the score", found.Score, e.AIC)
			}
			scores[opt.Method] = found.Score
		}
		if scores[learn.Auto] < scores[learn.Tabu]-1e-6 || opt.MaxTreewidth == 0 && scores[learn.Tabu] < scores[learn.HillClimbing]-1e-6 {
			t.Errorf("seed %d: %v", seed, scores)
		}
	}
}

func TestChowLiuFindsTheLikeliestTree(t *testing.T) {
	for seed := range uint64(10) {
		rng := testnet.Rand(seed)
		d := draw(rng, testnet.Bayesian(rng, testnet.Options{}), 200)
		likelihood := func(opt learn.Options) float64 {
			return must(learn.Evaluate(t.Context(), d, must(learn.Structure(t.Context(), d, opt)).Parents, opt)).LogLikelihood
		}
		near(t, "Chow-Liu", likelihood(learn.Options{Method: learn.ChowLiu}),
			bestByOrders(d, "", func(_ int, parents []int) bool { return len(parents) <= 1 }))
		near(t, "TAN", likelihood(learn.Options{Method: learn.TAN, Class: d.Variables[3].Name}),
			bestByOrders(d, "", func(child int, parents []int) bool {
				return len(parents) <= 2 && (child == 3) == (len(parents) == 0) && (child == 3 || slices.Contains(parents, 3))
			}))
	}
}

// diamond has a collider, an arc that it compels, and two that could be reversed.
func diamond() *model.Network {
	var b model.Builder
	for i, v := range []model.Variable{
		{Table: []float64{0.5, 0.5}},
		{Parents: []int{0}, Table: []float64{0.8, 0.2, 0.3, 0.7}},
		{Parents: []int{0}, Table: []float64{0.7, 0.3, 0.2, 0.8}},
		{Parents: []int{1, 2}, Table: []float64{0.95, 0.05, 0.5, 0.5, 0.4, 0.6, 0.1, 0.9}},
		{Parents: []int{3}, Table: []float64{0.8, 0.2, 0.1, 0.9}},
		{Table: []float64{0.3, 0.7}},
	} {
		v.Name, v.States = "abcdef"[i:i+1], []string{"no", "yes"}
		b.Add(v)
	}
	return must(b.Build())
}

func distance(t *testing.T, d *learn.Data, g graph.Directed, truth *model.Network) int {
	return must(learn.Compare(must(d.Fit(t.Context(), g, fit.Options{MaxIterations: 1})).Network, truth)).Distance
}

func TestRecoversAKnownGraph(t *testing.T) {
	for _, gaps := range []float64{0, 0.2} {
		rng := testnet.Rand(1)
		d := draw(rng, diamond(), 8000)
		for v, states := range d.Columns {
			for row := range states {
				if rng.Float64() < gaps*float64(v%3+1) { // a column with many gaps must not look like a good parent
					states[row] = fit.Missing
				}
			}
		}
		for _, method := range []learn.Method{learn.Auto, learn.PC} {
			found := must(learn.Structure(t.Context(), d, learn.Options{Method: method}))
			if distance(t, d, found.Parents, diamond()) != 0 || found.Optimal != (gaps == 0 && method == learn.Auto) {
				t.Errorf("%s with %g gaps: %+v", method, gaps, found)
			}
		}
	}
}

func TestInterventionsDirectAnArc(t *testing.T) {
	const rows = "x,y,set,n\n0,0,,40\n0,1,,10\n1,0,,10\n1,1,,40\n0,0,X,25\n0,1,X,25\n1,0,X,25\n1,1,X,25\n"
	for set, want := range map[string]graph.Directed{"x": {{1}, nil}, "y": {nil, {0}}} {
		_, d, err := learn.Prepare(table(t, strings.ReplaceAll(rows, "X", set)), learn.DataOptions{Weight: "n", Intervention: "set"})
		if err != nil {
			t.Fatal(err)
		}
		if got := must(learn.Structure(t.Context(), d, learn.Options{})).Parents; !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("setting %s gives %v, want %v", set, got, want)
		}
	}
}

func TestBootstrap(t *testing.T) {
	d := draw(testnet.Rand(2), diamond(), 3000)
	run := func(threads int) (*learn.Result, []learn.Strength) {
		found, err := learn.Structure(t.Context(), d, learn.Options{Threads: threads, Bootstrap: 30})
		if err != nil {
			t.Fatal(err)
		}
		return found, found.Strengths
	}
	found, strengths := run(1)
	if _, again := run(2); !reflect.DeepEqual(strengths, again) {
		t.Errorf("two threads give %v, and one %v", again, strengths)
	}
	if distance(t, d, found.Parents, diamond()) != 0 {
		t.Errorf("the averaged network is %v", found.Parents)
	}
	for i, s := range strengths {
		if (s.Strength > 0.9) != (i < 5) || i < 5 && (s.Direction > 0.9) != (s.To >= "d") {
			t.Errorf("strength %d is %v", i, s)
		}
	}
}

func TestDistanceIsZeroExactlyBetweenEquivalentGraphs(t *testing.T) {
	d, classes := draw(testnet.Rand(1), testnet.Chain(4, 2), 1), []*model.Network{}
	for _, g := range everyGraph(4) {
		n := must(d.Fit(t.Context(), g, fit.Options{})).Network
		at := slices.IndexFunc(classes, func(other *model.Network) bool { return must(learn.Compare(n, other)).Distance == 0 })
		if at < 0 {
			classes = append(classes, n)
			continue
		}
		for given := range 16 {
			var set []int
			for v := range 4 {
				if given>>v&1 != 0 {
					set = append(set, v)
				}
			}
			for x := range 4 {
				if !slices.Equal(g.DConnected([]int{x}, set), graphOf(classes[at]).DConnected([]int{x}, set)) {
					t.Fatalf("%v and %v are at distance 0", g, graphOf(classes[at]))
				}
			}
		}
	}
	if len(classes) != 185 { // Gillispie and Perlman (2001)
		t.Errorf("%d classes, want 185", len(classes))
	}
}

func TestAlarm(t *testing.T) {
	alarm, _, err := format.ReadFile(testnet.Corpus(t, "networks", "alarm.bif.gz"), "")
	if err != nil {
		t.Fatal(err)
	}
	d := draw(testnet.Rand(1), alarm, 20_000)
	found := must(learn.Structure(t.Context(), d, learn.Options{Threads: 1}))
	if again := must(learn.Structure(t.Context(), d, learn.Options{Threads: 2})); !reflect.DeepEqual(found, again) {
		t.Errorf("two threads give %v, and one %v", again, found)
	}
	if got := distance(t, d, found.Parents, alarm); got > 4 {
		t.Errorf("the distance is %d", got)
	}
	truth := must(learn.Evaluate(t.Context(), d, graphOf(alarm), learn.Options{})).BIC
	climbed := must(learn.Structure(t.Context(), d, learn.Options{Method: learn.HillClimbing, Initial: graphOf(alarm)}))
	if found.Score < truth || climbed.Score < truth {
		t.Errorf("scores %g and, from the truth, %g are below the truth's %g", found.Score, climbed.Score, truth)
	}
}

func TestStopping(t *testing.T) {
	d := awkwardData(1, 30)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, method := range learn.Methods() {
		opt := learn.Options{Method: method, Class: d.Variables[0].Name}
		if _, err := learn.Structure(ended, d, opt); !errors.Is(err, context.Canceled) {
			t.Errorf("%s when cancelled: %v", method, err)
		}
		for _, opt.Time = range []time.Duration{1, 10 * time.Millisecond} {
			found := must(learn.Structure(t.Context(), d, opt))
			if near(t, "the score", found.Score, must(learn.Evaluate(t.Context(), d, found.Parents, opt)).BIC); found.Optimal && opt.Time == 1 {
				t.Errorf("%s claims a proof in no time", method)
			}
		}
	}
}

func TestFaultsInOptions(t *testing.T) {
	d := draw(testnet.Rand(1), diamond(), 10)
	for want, opt := range map[string]learn.Options{
		`unknown method "best"`:     {Method: "best"},
		"needs a class":             {Method: learn.TAN},
		`no variable is named "g"`:  {Required: []learn.Arc{{"a", "g"}}},
		"b -> a lies on a cycle":    {Required: []learn.Arc{{"a", "b"}, {"b", "a"}}},
		"a -> a lies on a cycle":    {Required: []learn.Arc{{"a", "a"}}},
		"against the tiers":         {Required: []learn.Arc{{"a", "b"}}, Tiers: [][]string{{"b"}, {"a"}}},
		`list "a" twice`:            {Tiers: [][]string{{"a"}, {"a"}}},
		"2 required parents":        {Required: []learn.Arc{{"a", "c"}, {"b", "c"}}, MaxTreewidth: 1},
		"the required arcs alone":   {Required: []learn.Arc{{"a", "c"}, {"b", "c"}}, MaxCells: 7},
		"the graph has 1 variables": {Initial: graph.Directed{nil}},
		"of memory":                 {MaxBytes: 10},
	} {
		if _, err := learn.Structure(t.Context(), d, opt); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPCOnAHub(t *testing.T) {
	const children = 40
	rng, text := testnet.Rand(3), "hub"
	for i := range children {
		text += ",c" + strconv.Itoa(i)
	}
	for range 1000 {
		hub := rng.IntN(2)
		row := []string{strconv.Itoa(hub)}
		for range children {
			row = append(row, strconv.Itoa([]int{hub, rng.IntN(2)}[rng.IntN(2)]))
		}
		text += "\n" + strings.Join(row, ",")
	}
	_, d, err := learn.Prepare(table(t, text), learn.DataOptions{})
	if err != nil {
		t.Fatal(err)
	}
	found, links := must(learn.Structure(t.Context(), d, learn.Options{Method: learn.PC, Alpha: 1e-4})), 0
	for v, parents := range found.Parents {
		if slices.Contains(parents, 0) || slices.Contains(found.Parents[0], v) {
			links++
		}
	}
	if links != children || len(found.Notes) != 1 {
		t.Errorf("the hub has %d links; notes: %q", links, found.Notes)
	}
}
