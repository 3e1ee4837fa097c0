package model_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/model"
)

const rain, lawn = 0, 1

// garden declares Rain, with its table, on line 1 and Lawn, without one, on line 2. It goes on at line 3.
func garden() *model.Builder {
	b := &model.Builder{File: "g"}
	b.At(1).Table(b.Variable("Rain", "yes", "no"), nil, []float64{0.2, 0.8})
	b.At(2).Variable("Lawn", "wet", "dry")
	return b.At(3)
}

func lawnTable(values ...float64) func(*model.Builder) {
	return func(b *model.Builder) {
		b.Table(lawn, []int{rain}, values)
		b.RowLines(lawn, []int32{4, 5})
	}
}

// withLawn completes the garden and adds variables, from index 2.
func withLawn(more ...model.Variable) func(*model.Builder) {
	return func(b *model.Builder) {
		lawnTable(1, 0, 0, 1)(b)
		for _, v := range more {
			b.Add(v)
		}
	}
}

func decision(name string, parents ...int) model.Variable {
	return model.Variable{Name: name, Kind: model.Decision, States: []string{"yes", "no"}, Parents: parents}
}

func TestFaultsAreNamedAndLocated(t *testing.T) {
	type v = model.Variable
	one := []string{"s"}
	cost := v{Name: "Cost", Kind: model.Utility, Table: []float64{-1}}
	then := func(first, second func(*model.Builder)) func(*model.Builder) {
		return func(b *model.Builder) { first(b); second(b) }
	}
	for want, spoil := range map[string]func(*model.Builder){
		`g:2: variable "Lawn" has no table`:                                 func(*model.Builder) {},
		`g:5: P(Lawn | Rain=no) sums to 0.9, not 1`:                         lawnTable(1, 0, 0.7, 0.2),
		`g:4: P(Lawn | Rain=yes) sums to 0, not 1`:                          then(lawnTable(0, 0, 1, 0), func(b *model.Builder) { b.RowsAreWeights = true }),
		`g:4: P(Lawn | Rain=yes) has the negative entry -0.1`:               lawnTable(1.1, -0.1, 1, 0),
		`g:5: P(Lawn | Rain=no) has an entry that is not a finite number`:   lawnTable(1, 0, math.NaN(), 0),
		`g:3: the table of "Lawn" has 2 numbers and needs 4`:                lawnTable(1, 0),
		`g:3: the table of "Lawn" has 0 numbers and needs 4`:                lawnTable(),
		`g:3: variable "Rain" has two tables`:                               func(b *model.Builder) { b.Table(rain, nil, []float64{1, 0}) },
		`g:3: no variable has the index 9`:                                  func(b *model.Builder) { b.Table(9, nil, nil) },
		`g:3: among the parents of "Lawn", "Rain" is listed twice`:          func(b *model.Builder) { b.Table(lawn, []int{rain, rain}, nil) },
		`g:3: among the parents of "Lawn", no variable has the index -1`:    func(b *model.Builder) { b.Table(lawn, []int{-1}, nil) },
		`g:3: Lawn | Rain=no has no state with the index 2`:                 func(b *model.Builder) { b.Function(lawn, []int{rain}, []int{0, 2}) },
		`g:3: the leak of "Lawn" sums to 2, not 1`:                          func(b *model.Builder) { b.NoisyMax(lawn, nil, model.NoisyMax{Leak: []float64{1, 1}}) },
		`g:3: "Lawn" has the effects of 0 parents and needs 1`:              func(b *model.Builder) { b.NoisyMax(lawn, []int{rain}, model.NoisyMax{}) },
		`g:3: variable "Rain" is declared twice`:                            withLawn(v{Name: "Rain", States: one}),
		`g:3: variable "A" has the state "s" twice`:                         withLawn(v{Name: "A", States: []string{"s", "s"}}),
		`g:3: variable "A" has no states`:                                   withLawn(v{Name: "A"}),
		`g:3: the name "\xff" is not UTF-8 text`:                            withLawn(v{Name: "\xff", States: one}),
		`g:3: the cuts of "A" must be finite numbers that increase`:         withLawn(v{Name: "A", States: numbered(3), Cuts: []float64{1, 1}}),
		`g:3: the list of counts of "Lawn" has 1 numbers and needs 2`:       then(withLawn(), func(b *model.Builder) { b.Counts(lawn, []float64{1}) }),
		`g:3: only a Markov network can have factors`:                       then(withLawn(), func(b *model.Builder) { b.Factor(nil, []float64{1}) }),
		`g:3: the arcs form a cycle: A -> B -> C -> A`:                      withLawn(decision("A", 4), decision("B", 2), decision("C", 3)),
		`g:3: the arcs form a cycle: A -> A`:                                withLawn(decision("A", 2)),
		`g:3: among the parents of "A", "Cost" is a utility`:                withLawn(cost, decision("A", 2)),
		`g:3: among the parents of "U", "Rain" is not a utility`:            withLawn(v{Name: "U", Kind: model.Utility, Parents: []int{rain}, Combination: &model.Combination{}}),
		`g:3: utility "U" has 2 weights and needs 1`:                        withLawn(cost, v{Name: "U", Kind: model.Utility, Parents: []int{2}, Combination: &model.Combination{Weights: []float64{1, 2}}}),
		`g:3: the utility U | Rain=no is not a finite number`:               withLawn(v{Name: "U", Kind: model.Utility, Parents: []int{rain}, Table: []float64{0, math.Inf(-1)}}),
		`g:3: the decision A | Rain=no has no allowed option`:               then(withLawn(decision("A", rain)), func(b *model.Builder) { b.Restrict(2, []bool{true, false, false, false}) }),
		`g:7: the order of decisions leaves out "B"`:                        then(withLawn(decision("A"), decision("B")), func(b *model.Builder) { b.At(7).DecisionOrder([]int{2}) }),
		`g:7: the order of decisions and the arcs form a cycle: A -> B -> `: then(withLawn(decision("A"), decision("B", 2)), func(b *model.Builder) { b.At(7).DecisionOrder([]int{3, 2}) }),
		`g:7: "Rain" is the previous value of "Lawn", so it must have`:      then(withLawn(), func(b *model.Builder) { b.At(7).Temporal(rain, lawn) }),
		`g:3: "A" is in the first slice, so it cannot depend on "Lawn"`:     then(withLawn(decision("A", lawn)), func(b *model.Builder) { b.At(7).Temporal(2, rain) }),
	} {
		b := garden()
		spoil(b)
		_, err := b.Build()
		if _, located := errors.AsType[*model.SourceError](err); !located || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got the error %v\nwant %s", err, want)
		}
	}
}

func TestRowsAreRescaled(t *testing.T) {
	for _, tc := range []struct {
		table    []float64
		weights  bool
		warnings []string
	}{
		{table: []float64{0.5, 0.499999, 1, math.Copysign(0, -1)}},
		{table: []float64{0.5, 0.5001, 0.5, 0.499}, warnings: []string{"g:5: P(Lawn | Rain=no) sums to 0.999 and was rescaled to 1 (the furthest of 2 such rows)"}},
		{table: []float64{30, 10, 1, 0}, weights: true, warnings: []string{"g:4: P(Lawn | Rain=yes) sums to 40 and was rescaled to 1"}},
	} {
		b := garden()
		b.RowsAreWeights = tc.weights
		lawnTable(slices.Clone(tc.table)...)(b)
		got := testnet.Must(b.Build()).Variables[lawn].Table
		for i, p := range got {
			if want := tc.table[i] / (tc.table[i&^1] + tc.table[i|1]); p != want || math.Signbit(p) {
				t.Errorf("%v became %v", tc.table, got)
			}
		}
		if !slices.Equal(b.Warnings(), tc.warnings) {
			t.Errorf("%v gave the warnings %q, want %q", tc.table, b.Warnings(), tc.warnings)
		}
	}
}

func TestBuildingAgainChangesNoBit(t *testing.T) {
	rng := testnet.Rand(1)
	for range 2000 {
		row := make([]float64, 1+rng.IntN(40))
		for i := range row {
			row[i] = rng.ExpFloat64()
		}
		rebuild := func() []float64 {
			b := model.Builder{RowsAreWeights: true}
			b.Table(b.Variable("x", numbered(len(row))...), nil, slices.Clone(row))
			return testnet.Must(b.Build()).Variables[0].Table
		}
		if row = rebuild(); !slices.Equal(rebuild(), row) {
			t.Fatalf("%v was rescaled a second time", row)
		}
	}
}

func TestTopologicalOrder(t *testing.T) {
	for _, n := range []*model.Network{testnet.Chain(100_000, 1), testnet.Bayesian(testnet.Rand(1), testnet.Options{Variables: 300})} {
		placed := map[int]bool{}
		for _, v := range n.TopologicalOrder() {
			if slices.ContainsFunc(n.Variables[v].Parents, func(parent int) bool { return !placed[parent] }) {
				t.Fatalf("%d comes before a parent", v)
			}
			placed[v] = true
		}
		if len(placed) != len(n.Variables) {
			t.Errorf("%d of %d variables are in the order", len(placed), len(n.Variables))
		}
	}
}

func TestTableSizeDoesNotOverflow(t *testing.T) {
	if size, err := model.TableSize(2, 3, 4); size != 24 || err != nil {
		t.Errorf("got %d, %v, want 24", size, err)
	}
	if _, err := model.TableSize(1<<16, 1<<16, 1<<16, 1<<16); !errors.Is(err, model.ErrLimit) {
		t.Errorf("2^64 cells gave the error %v", err)
	}
}

func TestFitRefusesLostMeaningAndNotesLostAnnotations(t *testing.T) {
	b, water := garden(), decision("Water")
	water.Label = "Water the lawn?"
	withLawn(water)(b)
	n := testnet.Must(b.Build())
	if notes, err := n.CheckFeatures("X", model.Decisions); err != nil || !slices.Equal(notes, []string{"labels are left out: X has no place for them"}) {
		t.Errorf("got %q, %v", notes, err)
	}
	if _, err := n.Potentials(); err == nil || !strings.Contains(err.Error(), "influence diagram") {
		t.Errorf("the potentials of a diagram gave the error %v", err)
	}
}

func TestMisspeltNamesGetTheNearest(t *testing.T) {
	_, err := testnet.Asia().Find("Smok")
	if e, ok := errors.AsType[*model.NameError](err); !ok || e.Nearest[0] != "smoke" {
		t.Errorf("got the error %v", err)
	}
}

func BenchmarkBuildMillionNumbers(b *testing.B) {
	table := slices.Repeat([]float64{0.1, 0.2, 0.3, 0.4}, 500*500)
	for b.Loop() {
		var builder model.Builder
		builder.Table(builder.Variable("x", numbered(4)...), causes(&builder, 500, 500), table)
		testnet.Must(builder.Build())
	}
}

func BenchmarkBuildLongChain(b *testing.B) {
	names, states := numbered(100_000), numbered(2)
	for b.Loop() {
		var builder model.Builder
		builder.Table(builder.Variable(names[0], states...), nil, []float64{0.5, 0.5})
		for v, name := range names[1:] {
			builder.Table(builder.Variable(name, states...), []int{v}, []float64{0.9, 0.1, 0.2, 0.8})
		}
		testnet.Must(builder.Build())
	}
}

func TestBinsTakeAmountsLikeTheirNames(t *testing.T) {
	v := model.Variable{Name: "weight", States: []string{"<70 kg", ">=70 kg"}, Cuts: []float64{70}}
	for text, want := range map[string]int{"69.5": 0, "70": 1, "80 kg": 1, "80 lb": -1, "NaN": -1, "inf": -1, "0x1p9": -1, "": -1} {
		if got, err := v.State(text); got != want || (err != nil) != (want < 0) {
			t.Errorf("%q: got %d, %v", text, got, err)
		}
	}
}
