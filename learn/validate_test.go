package learn_test

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/learn"
	"github.com/juncture/juncture/model"
)

func crossValidate(t *testing.T, text string, f learn.Folding) *learn.Validation {
	t.Helper()
	source, err := dataset.NewReader(strings.NewReader(text), "cases.csv", dataset.Options{})
	if err != nil {
		t.Fatal(err)
	}
	table, err := dataset.ReadAll(t.Context(), source, dataset.TableOptions{})
	if err != nil {
		t.Fatal(err)
	}
	v, err := learn.Validate(t.Context(), table, f)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// known stands in for learning: P(x=0) = 0.5, P(y=0 | x=0) = 0.75 and P(y=0 | x=1) = 0.125.
func known(_ context.Context, _ int, d *learn.Data) (*model.Network, error) {
	var b model.Builder
	b.Add(model.Variable{Name: "x", States: d.Variables[0].States, Table: []float64{0.5, 0.5}})
	b.Add(model.Variable{Name: "y", States: d.Variables[1].States, Parents: []int{0}, Table: []float64{0.75, 0.25, 0.125, 0.875}})
	return b.Build()
}

func TestMeasuresOfAKnownNetwork(t *testing.T) {
	text := "x,y,n,set\n0,0,6000000,\n0,1,2000000,\n1,0,1000000,\n1,1,1000000,x\n1,,1,\n0,1,5,y\n"
	v := crossValidate(t, text, learn.Folding{Targets: []string{"Y"}, Data: learn.DataOptions{Weight: "n", Weighting: learn.CaseCounts, Intervention: "set"}, Learn: known})
	p, ln := v.Targets[0], math.Log
	loss := -(0.6*ln(0.75) + 0.2*ln(0.25) + 0.1*ln(0.125) + 0.1*ln(0.875))
	for name, pair := range map[string][2]float64{
		"cases":       {p.Cases, 1e7},
		"accuracy":    {p.Accuracy, 0.7},
		"baseline":    {p.Baseline, 0.7},
		"log-loss":    {*p.LogLoss, loss},
		"whole cases": {*v.LogLoss, loss - 0.9*ln(0.5)},
		"AUC":         {*p.AUC, (6*1 + 6*2/2.0 + 1*1/2.0) / (7 * 3)},
		"Brier":       {p.Brier, 2 * (0.6*0.0625 + 0.2*0.5625 + 0.1*0.765625 + 0.1*0.015625)},
		"calibration": {p.CalibrationError, 0.2 * 0.375},
		"bands":       {float64(len(p.Calibration)), 2},
	} {
		if !(math.Abs(pair[0]-pair[1]) < 1e-5) {
			t.Errorf("%s: got %v, want %v", name, pair[0], pair[1])
		}
	}
}

func TestNothingIsLearntFromTheHeldOutCases(t *testing.T) {
	rng, text := testnet.Rand(1), "x,y\n"
	for range 300 {
		text += fmt.Sprintf("%.3f,%d\n", rng.NormFloat64(), rng.IntN(2))
	}
	held, cuts := map[int]int{}, map[string]bool{}
	v := crossValidate(t, text, learn.Folding{Targets: []string{"y"}, Folds: 3, Data: learn.DataOptions{Bins: 40},
		Learn: func(ctx context.Context, _ int, d *learn.Data) (*model.Network, error) {
			for _, line := range d.Lines {
				held[line]++
			}
			cuts[fmt.Sprint(d.Variables[0].Cuts)] = true
			learnt, err := learn.Model(ctx, d, learn.Options{Required: []learn.Arc{{From: "x", To: "y"}}})
			return learnt.Network, err
		}})
	for line := 2; line <= 301; line++ {
		if held[line] != 2 {
			t.Fatalf("line %d is learnt from %d times", line, held[line])
		}
	}
	if p := v.Targets[0]; len(cuts) != 3 || p.Cases != 300 || math.Abs(*p.AUC-0.5) > 0.1 || *p.LogLoss < math.Ln2 {
		t.Errorf("noise was predicted: %d sets of cuts, AUC %v, log-loss %v", len(cuts), *p.AUC, *p.LogLoss)
	}
}

func TestSurveyWeightsDoNotFlatter(t *testing.T) {
	rng, text := testnet.Rand(2), "a,b,c,y,w\n"
	for range 200 {
		text += fmt.Sprintf("%d,%d,%d,%d,%d\n", rng.IntN(8), rng.IntN(8), rng.IntN(8), rng.IntN(2), 1000+rng.IntN(1000))
	}
	v := crossValidate(t, text, learn.Folding{Targets: []string{"y"}, Data: learn.DataOptions{Weight: "w", Weighting: learn.Survey}})
	if p := v.Targets[0]; math.Abs(p.Cases-200) > 1e-9 || p.Accuracy > 0.62 || *p.LogLoss > 0.75 {
		t.Errorf("noise was fitted: %v cases, accuracy %v, log-loss %v", p.Cases, p.Accuracy, *p.LogLoss)
	}
}
