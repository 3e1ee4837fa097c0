package xdsl_test

import (
	_ "embed"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/juncture/juncture/format/internal/fidelity"
	"github.com/juncture/juncture/format/internal/formattest"
	"github.com/juncture/juncture/format/internal/xdsl"
	"github.com/juncture/juncture/internal/oracle"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/model"
)

var codec = fidelity.Codec{Read: xdsl.Read, Write: xdsl.Write}

//go:embed testdata/clinic.xdsl
var clinic string

func edit(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clinic) }

func TestEveryTypeOfNode(t *testing.T) {
	yesNo := []string{"yes", "no"}
	want := []model.Variable{
		{
			Name: "Flu", States: []string{"none", "mild", "bad"}, Table: []float64{0.7, 0.2, 0.1},
			Label: "Influenza", Comment: "Seasonal", Position: &model.Point{X: 35.5, Y: 30},
		},
		{Name: "Fever", States: []string{"high", "normal"}, Label: "Fièvre", Parents: []int{0}, NoisyMax: &model.NoisyMax{
			Effects: [][]float64{{0, 1, 0.5, 0.5, 0.75, 0.25}}, Leak: []float64{0.125, 0.875}, FirstStrongest: true,
		}},
		{Name: "Treat", States: yesNo, Kind: model.Decision, Parents: []int{1}},
		{Name: "Cured", States: yesNo, Parents: []int{2, 0}, Function: []int{0, 0, 1, 0, 1, 1}},
		{Name: "Health", Kind: model.Utility, Parents: []int{3}, Table: []float64{10, -3}},
		{Name: "Total", Kind: model.Utility, Parents: []int{4}, Combination: &model.Combination{Weights: []float64{0.5}}},
	}
	n := codec.Parse(t, clinic)
	back, notes := codec.RoundTrip(t, n)
	places := map[model.Point]bool{}
	for v := range back.Variables {
		if places[*back.Variables[v].Position] = true; v > 0 {
			back.Variables[v].Position = nil
		}
	}
	if len(notes) > 0 || len(places) != len(want) {
		t.Errorf("got the notes %q and the places %v", notes, places)
	}
	for _, got := range []*model.Network{n, back} {
		if got.Name != "A clinic" || got.Comment != "One\nC:\\new" || !reflect.DeepEqual(got.Variables, want) {
			t.Errorf("got %+v", got)
		}
	}
}

func TestRowsFollowTheStatesWithoutStrengths(t *testing.T) {
	got := codec.Parse(t, edit("<strengths>1 2 0</strengths>", "")).Variables[1].NoisyMax.Effects[0]
	if !slices.Equal(got, []float64{0.5, 0.5, 0.75, 0.25, 0, 1}) {
		t.Errorf("got %v", got)
	}
}

func TestFaults(t *testing.T) {
	for _, tc := range []struct {
		text  string
		line  int
		cause string
	}{
		{"<BIF/>", 1, "another format"},
		{edit("noisymax", "noisyadder"), 9, `node "Fever" is of type <noisyadder>`},
		{edit("noisymax", "equation"), 9, `node "Fever" is of type <equation>`},
		{edit("weights", "expressions"), 30, `node "Total" has <expressions>`},
		{edit("<parents>Health", "<parents>Treat Health"), 28, `depend on decision "Treat"`},
		{edit("</nodes>", "</nodes><dynamic/>"), 32, "<dynamic> networks are not supported"},
		{edit(`<mau id="Total"`, "<mau"), 28, "no id"},
		{edit("Treat Flu", "Treat flu"), 21, `no variable is named "flu"; nearest: "Flu"`},
		{edit("yes no no<", "yes no maybe<"), 22, `"Cured" has no state "maybe"`},
		{edit("yes no no<", "yes no<"), 22, "has 5 numbers and needs 6"},
		{edit("1 2 0", "1 1 0"), 12, `each state of "Flu" once`},
		{edit("1 2 0", "1 3 0"), 12, `each state of "Flu" once`},
		{edit("1 2 0", "1 2"), 12, "have 2 numbers and need 3"},
		{edit(" 0.125 0.875", ""), 13, "have 6 numbers and need 8"},
		{edit("0.75 0.25", "0.75 0.5"), 13, "P(Fever | Flu=bad) sums to 1.25"},
		{edit("<weights>0.5", "<weights>"), 28, "has 0 weights and needs 1"},
		{edit("10 20 61 40", "10 20"), 36, "needs 4"},
	} {
		_ = codec.Refuses(t, tc.text, tc.line, tc.cause)
	}
}

// inert gives each parent of each noisy-MAX a state without effect, as XDSL needs.
func inert(n *model.Network, state int) *model.Network {
	var b model.Builder
	for _, v := range n.Variables {
		if m := v.NoisyMax; m != nil {
			for _, effects := range m.Effects {
				row := effects[state*len(v.States)%len(effects):][:len(v.States)]
				clear(row)
				if row[0] = 1; m.FirstStrongest {
					slices.Reverse(row)
				}
			}
		}
		b.Add(v)
	}
	return testnet.Must(b.Build())
}

// Variables and states may be listed in another order, so each joint state is compared by name.
func TestRandomNetworksKeepTheirMeaning(t *testing.T) {
	var allNotes []string
	for seed := range 300 {
		rng := testnet.Rand(uint64(seed))
		n := testnet.Bayesian(rng, testnet.Options{Compact: true, Zeros: 0.1})
		if seed%3 > 0 {
			n = inert(n, seed)
		}
		back, notes := codec.RoundTrip(t, n)
		allNotes = append(allNotes, notes...)
		for range 20 {
			states := testnet.Sample(rng, n)
			moved := make([]int, len(states))
			for i, v := range n.TopologicalOrder() {
				moved[i] = slices.Index(back.Variables[i].States, n.Variables[v].States[states[v]])
			}
			if got, want := oracle.LogProbability(back, moved, nil), oracle.LogProbability(n, states, nil); !(math.Abs(got-want) < 1e-12) {
				t.Fatalf("seed %d: got %g, want %g", seed, got, want)
			}
		}
	}
	if !fidelity.Mentions(allNotes, "in reverse") || !fidelity.Mentions(allNotes, "full table") {
		t.Error("the networks do not reach both ways of writing a noisy-MAX")
	}
}

func TestNamesBecomeIdentifiers(t *testing.T) {
	var b model.Builder
	b.Table(b.Variable("blood pressure", "<5", ">5", "très\u00a0élevé"), nil, []float64{0.5, 0.25, 0.25})
	back, notes := codec.RoundTrip(t, testnet.Must(b.Build()))
	v := back.Variables[0]
	if v.Name != "blood_pressure" || v.Label != "blood pressure" || !slices.Equal(v.States, []string{"x_5", "x_5_2", "très_élevé"}) || len(notes) != 2 {
		t.Errorf("got %+v with the notes %q", v, notes)
	}
}

func TestWhatCannotBeHeldIsRefused(t *testing.T) {
	var single, product model.Builder
	single.Table(single.Variable("only", "one"), nil, []float64{1})
	part := product.Add(model.Variable{Name: "part", Kind: model.Utility, Table: []float64{1}})
	product.Combine(product.Add(model.Variable{Name: "whole", Kind: model.Utility}), []int{part}, model.Combination{Product: true})
	for cause, n := range map[string]*model.Network{
		"Markov": testnet.Ising(2), `"only" has one state`: testnet.Must(single.Build()), "products": testnet.Must(product.Build()),
	} {
		if _, err := xdsl.Write(io.Discard, n); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %s", err, cause)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(clinic))
	codec.Fuzz(f, func(t *testing.T, n, back *model.Network) { formattest.SameTables(t, back, fidelity.Sorted(n)) })
}

func TestFilesFromAgrumHaveTheFirstParentFastest(t *testing.T) {
	const text = `<smile><nodes>
<cpt id="A"><state id="y"/><state id="n"/><probabilities>0.5 0.5</probabilities></cpt>
<cpt id="B"><state id="y"/><state id="n"/><parents>A</parents><probabilities>1 0 0 1</probabilities></cpt>
</nodes><extensions><genie app="aGrUM 2.3.2"/></extensions></smile>`
	const child = `<cpt id="C"><state id="y"/><state id="n"/><parents>A B</parents><probabilities>1 0 1 0 0 1 0 1</probabilities></cpt>`
	codec.Parse(t, strings.Replace(text, "2.3.2", "9.0.0", 1))
	three := strings.Replace(text, "</nodes>", child+"</nodes>", 1)
	if got := codec.Parse(t, three).Variables[2].Parents; !slices.Equal(got, []int{1, 0}) {
		t.Errorf("got the parents %v", got)
	}
	_ = codec.Refuses(t, strings.Replace(three, "2.3.2", "9.0.0", 1), 4, `the table of "C" is ambiguous`)
}
