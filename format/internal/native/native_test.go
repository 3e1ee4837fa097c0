package native_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/juncture/juncture/format/internal/fidelity"
	"github.com/juncture/juncture/format/internal/formattest"
	"github.com/juncture/juncture/format/internal/native"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/model"
)

var (
	asYAML = fidelity.Codec{Read: formattest.Native("yaml"), Write: native.WriteYAML}
	asJSON = fidelity.Codec{Read: formattest.Native("json"), Write: native.WriteJSON}
)

func contents(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func same(t *testing.T, want, got *model.Network) {
	t.Helper()
	if !reflect.DeepEqual(want, got) {
		t.Fatalf("got %+v\nwant %+v", got, want)
	}
}

func survives(t *testing.T, n *model.Network) {
	t.Helper()
	for _, codec := range []fidelity.Codec{asYAML, asJSON} {
		back, _ := codec.RoundTrip(t, n)
		same(t, n, back)
	}
}

func diagram() *model.Network {
	b := model.Builder{Name: "Everything directed", Comment: "Two\nlines\n"}
	levels := []string{"1.0", "01", "null"}
	for _, v := range []model.Variable{
		{Name: "level before", States: levels, Table: []float64{1. / 3, 1. / 3, 1. / 3}},
		{
			Name: "level", Label: "Level: now", Comment: "Measured", Position: &model.Point{X: 10, Y: -2.5},
			States: levels, Cuts: []float64{0.5, 1000}, Parents: []int{0},
			Table: []float64{0.5, 0.5, 0, 0, 1, 0, 0.25, 0, 0.75}, Counts: []float64{4, 12.5, 0},
		},
		{Name: "test", Kind: model.Decision, States: []string{"yes", "no"}},
		{Name: "alarm", States: []string{"off", "on"}, Parents: []int{1, 2}, NoisyMax: &model.NoisyMax{
			Effects: [][]float64{{1, 0, 0.5, 0.5, 0.25, 0.75}, {1, 0, 1, 0}}, Leak: []float64{0.875, 0.125},
		}},
		{Name: "pain", States: []string{"bad", "mild", "none"}, Parents: []int{3}, NoisyMax: &model.NoisyMax{
			Effects: [][]float64{{0, 0, 1, 0, 1, 0}}, Leak: []float64{0, 0, 1}, FirstStrongest: true,
		}},
		{Name: "both", States: []string{"true", "false"}, Parents: []int{3, 2}, Function: []int{1, 1, 0, 1}},
		{Name: "act", Kind: model.Decision, States: []string{"stop", "go"}, Parents: []int{5}, Allowed: []bool{true, false, true, true}},
		{Name: "fee", Kind: model.Utility, Table: []float64{-1}},
		{Name: "gain", Kind: model.Utility, Parents: []int{6, 2}, Table: []float64{0, 0, 5, 7}},
		{Name: "plain", Kind: model.Utility, Parents: []int{7, 8}, Combination: &model.Combination{}},
		{Name: "weighted", Kind: model.Utility, Parents: []int{9, 7}, Combination: &model.Combination{Weights: []float64{2, -0.5}}},
		{Name: "total", Kind: model.Utility, Parents: []int{10, 8}, Combination: &model.Combination{Product: true}},
	} {
		b.Add(v)
	}
	b.DecisionOrder([]int{2, 6})
	b.LimitedMemory(true)
	b.Temporal(0, 1)
	return testnet.Must(b.Build())
}

func markov() *model.Network {
	b := model.Builder{Markov: true}
	b.Variable("a", "0", "1")
	b.Add(model.Variable{Name: "b", States: []string{"low", "mid", "high"}, Cuts: []float64{0, 10}})
	b.Factor([]int{1, 0}, []float64{1, 2, 1e300, 0, 1, 2})
	b.Factor([]int{0}, []float64{3, 1e-300})
	b.Factor(nil, []float64{4})
	return testnet.Must(b.Build())
}

// The samples are frozen: a file that format 1 once took must keep its meaning.
func TestFrozenSamples(t *testing.T) {
	for name, want := range map[string]*model.Network{"diagram": diagram(), "markov": markov()} {
		typed := contents(t, "testdata/"+name+".yaml")
		same(t, want, asYAML.Parse(t, typed))
		same(t, want, asYAML.Parse(t, "\ufeff---\n"+strings.ReplaceAll(typed, "\n", "\r\n")+"---\n"))
		for extension, codec := range map[string]fidelity.Codec{"yaml": asYAML, "json": asJSON} {
			frozen := contents(t, "testdata/"+name+".written."+extension)
			same(t, want, codec.Parse(t, frozen))
			same(t, want, asYAML.Parse(t, frozen))
			if text, _ := codec.Print(t, want); text != frozen {
				t.Errorf("%s is now written as:\n%s", name, text)
			}
		}
	}
}

// A field added to the model must be added to the format, and so to the samples.
func TestSamplesUseEveryField(t *testing.T) {
	d := diagram()
	for _, values := range [][]any{{*d, *markov()}, {d.Variables[1], d.Variables[3], d.Variables[5], d.Variables[6], d.Variables[9]}} {
		for field := range reflect.TypeOf(values[0]).Fields() {
			if !slices.ContainsFunc(values, func(v any) bool { return !reflect.ValueOf(v).FieldByIndex(field.Index).IsZero() }) {
				t.Errorf("no sample has %s", field.Name)
			}
		}
	}
}

func TestRandomModelsSurvive(t *testing.T) {
	for seed := range uint64(150) {
		rng := testnet.Rand(seed)
		opt := testnet.Awkward(rng)
		if seed%5 == 0 {
			opt.MaxStates, opt.MaxParents, opt.Zeros = 12, 2, 0.8
		}
		for _, n := range []*model.Network{testnet.Bayesian(rng, opt), testnet.Markov(rng, opt)} {
			text, _ := asYAML.Print(t, n)
			back := asYAML.Parse(t, text)
			formattest.SameTables(t, back, n)
			survives(t, back)
		}
	}
}

func TestAnyNameSurvives(t *testing.T) {
	names := []string{
		"yes", "No", "1.0", "1e3", "~", "null", "uniform", "<<", "-", "- a", "? a", "a: b", "a #b", "[1, 2)", "{", "*a", "&a", "!a", "%", "---",
		" a", "a ", "a\nb", "\t", "\x00", "\x7f", "\u0085", "\u2028", "\ufeff", "\uffff", `"`, `\`, "'", "症状", "😀",
		"yes=yes", "p=", strings.Repeat("long", 300), strings.Repeat("\x01", 250),
	}
	for _, name := range names {
		row := make([]float64, len(names))
		row[slices.Index(names, name)] = 1
		b := model.Builder{Name: name, Comment: name}
		many := b.Add(model.Variable{Name: name, Label: name, States: names, Table: row})
		p := b.Add(model.Variable{Name: "p", States: []string{"x", "p=x"}, Table: []float64{0.25, 0.75}})
		outcomes := make([]int, 2*len(names))
		for i := range outcomes {
			outcomes[i] = i % len(names)
		}
		b.Function(b.Variable("f", names...), []int{many, p}, outcomes)
		survives(t, testnet.Must(b.Build()))
	}
}

func TestJSONAsOtherToolsWriteIt(t *testing.T) {
	n := asJSON.Parse(t, "{\n\t\"variables\"\n: {\"a\\/b\": {\"label\": null, \"table\": [1E0, 0.0], \"states\": [\"\\ud83d\\ude00\", 1.50]}}, \"format\": 1.0}")
	want := model.Variable{Name: "a/b", States: []string{"😀", "1.50"}, Table: []float64{1, 0}}
	if !reflect.DeepEqual(n.Variables[0], want) {
		t.Errorf("got %+v", n.Variables[0])
	}
}

func TestModelTooBigToReadIsNotWritten(t *testing.T) {
	var deep, wide model.Builder
	var parents []int
	for i := range 200 {
		parents = append(parents, deep.Add(model.Variable{Name: fmt.Sprint(i), States: []string{"one"}, Table: []float64{1}}))
	}
	deep.Function(deep.Variable("child", "one"), parents, []int{0})
	wide.Markov = true
	var scope []int
	for i := range 20 {
		scope = append(scope, wide.Variable(fmt.Sprint(i), "a", "b"))
	}
	zeros := make([]float64, 1<<20)
	for range 17 {
		wide.Factor(scope, zeros)
	}
	for _, b := range []*model.Builder{&deep, &wide} {
		if _, err := native.WriteYAML(io.Discard, testnet.Must(b.Build())); !errors.Is(err, model.ErrLimit) {
			t.Errorf("got %v", err)
		}
	}
}

func fuzz(f *testing.F, codec fidelity.Codec, files ...string) {
	for _, file := range files {
		f.Add([]byte(contents(f, "testdata/"+file)))
	}
	codec.Fuzz(f, func(t *testing.T, n, back *model.Network) {
		formattest.SameTables(t, back, n)
		survives(t, back)
	})
}

func FuzzReadYAML(f *testing.F) { fuzz(f, asYAML, "diagram.yaml", "markov.yaml") }

func FuzzReadJSON(f *testing.F) { fuzz(f, asJSON, "diagram.written.json", "markov.written.json") }
