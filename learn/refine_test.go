package learn_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/juncture/juncture/fit"
	"github.com/juncture/juncture/internal/oracle"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/learn"
	"github.com/juncture/juncture/model"
)

// drawShown samples the first so many variables of n, and hides a share of the cells.
func drawShown(rng *rand.Rand, n *model.Network, shown, rows int, missing float64) *learn.Data {
	d := &learn.Data{Data: fit.Data{Columns: make([][]int32, shown)}}
	for _, v := range n.Variables[:shown] {
		d.Variables = append(d.Variables, model.Variable{Name: v.Name, States: v.States})
	}
	for range rows {
		for v, state := range testnet.Sample(rng, n)[:shown] {
			if rng.Float64() < missing {
				state = fit.Missing
			}
			d.Columns[v] = append(d.Columns[v], int32(state))
		}
	}
	return d
}

// planted has two bystanders in a chain below x0, six effects x0 to x5, and last their cause.
func planted(states int) *model.Network {
	var b model.Builder
	names := []string{"a", "b", "c"}
	peaked := func(rows, shift int) (table []float64) {
		for row := range rows {
			p := []float64{0.15, 0.15, 0.15}
			p[(row+shift)%3] = 0.7
			table = append(table, p...)
		}
		return table
	}
	b.Add(model.Variable{Name: "y", States: names, Parents: []int{2}, Table: peaked(3, 1)})
	b.Add(model.Variable{Name: "z", States: names, Parents: []int{0}, Table: peaked(3, 2)})
	for i := range 6 {
		b.Add(model.Variable{Name: fmt.Sprint("x", i), States: names, Parents: []int{8}, Table: peaked(states, i)})
	}
	b.Add(model.Variable{Name: "cause", States: names[:states], Table: slices.Repeat([]float64{1 / float64(states)}, states)})
	return testnet.Must(b.Build())
}

func mustLearn(t *testing.T, d *learn.Data, opt learn.Options) *learn.Result {
	t.Helper()
	learnt, err := learn.Model(t.Context(), d, opt)
	if err != nil {
		t.Fatal(err)
	}
	return learnt
}

func TestAPlantedHiddenCauseIsRecovered(t *testing.T) {
	for seed, tc := range []struct {
		states  int
		missing float64
	}{{2, 0}, {3, 0}, {3, 0.15}} {
		d := drawShown(testnet.Rand(uint64(seed)), planted(tc.states), 8, 2000, tc.missing)
		got := mustLearn(t, d, learn.Options{Hidden: true})
		want := [][]int{{2}, {0}, {8}, {8}, {8}, {8}, {8}, {8}, {}}
		if len(got.Parents) != 9 || len(got.Network.Variables[8].States) != tc.states || !slices.EqualFunc(got.Parents, want, slices.Equal) {
			t.Errorf("%+v: got %v; %v", tc, got.Parents, got.Notes)
		}
	}
}

func TestNoHiddenVariableIsInvented(t *testing.T) {
	networks := []*model.Network{testnet.Asia(), planted(3), testnet.Chain(6, 3)}
	for seed := range uint64(3) {
		networks = append(networks, testnet.Bayesian(testnet.Rand(seed), testnet.Options{}))
	}
	for i, n := range networks {
		d := drawShown(testnet.Rand(uint64(i)), n, len(n.Variables), 1500, 0.1*float64(i%2))
		got, want := mustLearn(t, d, learn.Options{Hidden: true}), mustLearn(t, d, learn.Options{})
		if !reflect.DeepEqual(got, want) {
			t.Errorf("network %d: got %v; %v", i, got.Parents, got.Notes)
		}
	}
}

func TestStructuralEMScoresTheDataAsItIs(t *testing.T) {
	improved := 0
	for seed := range uint64(20) {
		rng := testnet.Rand(seed)
		d := drawShown(rng, testnet.Bayesian(rng, testnet.Options{Variables: 6}), 6, 600, 0.35)
		bic := func(n *model.Network) (score float64) {
			for row := range 600 {
				findings := make([]int, 6)
				for v := range findings {
					findings[v] = int(d.Columns[v][row])
				}
				score += oracle.Enumerate(n, findings, nil).LogEvidence
			}
			for _, v := range n.Variables {
				score -= float64(len(v.Table)-len(v.Table)/len(v.States)) * math.Log(600) / 2
			}
			return score
		}
		got := mustLearn(t, d, learn.Options{Threads: 1, PseudoCount: new(0.0)})
		found, err := learn.Structure(t.Context(), d, learn.Options{})
		if err != nil {
			t.Fatal(err)
		}
		first, err := d.Fit(t.Context(), found.Parents, fit.Options{Prior: fit.PseudoCount(0)})
		if err != nil {
			t.Fatal(err)
		}
		before, after := bic(first.Network), bic(got.Network)
		if !(math.Abs(got.Score-after) < 0.05 && after > before-0.05) || got.Optimal {
			t.Errorf("seed %d: reports %v for a BIC of %v, from %v", seed, got.Score, after, before)
		}
		if e := must(learn.Evaluate(t.Context(), d, got.Parents, learn.Options{})); !(math.Abs(e.BIC-after) < 0.05) {
			t.Errorf("seed %d: the graph is evaluated at %v, and has a BIC of %v", seed, e.BIC, after)
		}
		if after > before+1 {
			improved++
		}
		if !reflect.DeepEqual(got, mustLearn(t, d, learn.Options{Threads: 2, PseudoCount: new(0.0)})) {
			t.Errorf("seed %d: two threads give another result", seed)
		}
	}
	if improved == 0 {
		t.Error("structural EM never improved on the first search")
	}
}

// With next to nothing missing, each score must be close to that of the complete data.
func TestStructuralEMKeepsEachScoreAndTheConstraints(t *testing.T) {
	d := drawShown(testnet.Rand(1), testnet.Asia(), 8, 2000, 0)
	gappy := *d
	gappy.Columns = slices.Clone(d.Columns)
	gappy.Columns[0] = slices.Concat([]int32{fit.Missing}, d.Columns[0][1:])
	for _, score := range learn.Scores() {
		opt := learn.Options{Score: score, MaxParents: 1, Required: []learn.Arc{{From: "dysp", To: "asia"}}}
		got, want := mustLearn(t, &gappy, opt), mustLearn(t, d, opt)
		if !(math.Abs(got.Score-want.Score) < 0.2) || !slices.Equal(got.Parents[0], []int{7}) {
			t.Errorf("%s is %v with %v, want %v", score, got.Score, got.Parents, want.Score)
		}
	}
}
