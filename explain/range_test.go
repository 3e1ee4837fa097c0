package explain

import (
	"context"
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/jtree"
	"github.com/juncture/juncture/model"
)

func open(t *testing.T, n *model.Network, opt jtree.Options, findings map[string]string, target, state string) *Case {
	t.Helper()
	return must(New(t.Context(), must(jtree.Compile(t.Context(), n, opt)), model.Evidence{Findings: findings}, target, state))
}

func declare(b *model.Builder, name string) int {
	return b.Add(model.Variable{Name: name, States: []string{"no", "yes"}})
}

// Each finding multiplies the odds by 9, so the other state ends up near 1e-1908.
func TestThousandsOfFindings(t *testing.T) {
	const signs = 2000
	var b model.Builder
	cause, findings := declare(&b, "cause"), map[string]string{}
	b.Table(cause, nil, []float64{0.5, 0.5})
	for i := range signs {
		findings[fmt.Sprint(i)] = "yes"
		b.Table(declare(&b, fmt.Sprint(i)), []int{cause}, []float64{0.9, 0.1, 0.1, 0.9})
	}
	c := open(t, testnet.Must(b.Build()), jtree.Options{}, findings, "cause", "no")
	influence := must(c.Influence(t.Context()))
	for _, f := range influence.Findings {
		if !near(*f.Weight, -math.Log(9), 1e-10) || !near(f.Alone, 0.1, 1e-10) || !near(f.Conflict, math.Log(0.5/0.9), 1e-10) {
			t.Fatalf("got %+v", f)
		}
	}
	s := must(c.Sensitivity(t.Context()))
	if got := must(s.Tornado(0, 1)); got.Relevant != got.Parameters {
		t.Errorf("%d of %d parameters are relevant", got.Relevant, got.Parameters)
	}
	if got := must(s.Reach(Goal{Probability: 0.5}, 0)); len(got.Changes) > 0 {
		t.Errorf("no float64 is small enough, but got %+v", got.Changes[0])
	}
}

// The full table would have 2^61 cells.
func TestWideNoisyOr(t *testing.T) {
	const causes, rate, strength, leak = 60, 0.02, 0.7, 0.01
	var b model.Builder
	m, parents := model.NoisyMax{Leak: []float64{1 - leak, leak}}, make([]int, causes)
	for i := range parents {
		parents[i], m.Effects = declare(&b, fmt.Sprint(i)), append(m.Effects, []float64{1, 0, 1 - strength, strength})
		b.Table(parents[i], nil, []float64{1 - rate, rate})
	}
	b.NoisyMax(declare(&b, "sign"), parents, m)
	s := must(open(t, testnet.Must(b.Build()), jtree.Options{}, nil, "sign", "yes").Sensitivity(t.Context()))
	got, first := s.Derivatives(), 2*causes
	if want := math.Pow(1-rate*strength, causes); !near(got[first+1], want, 1e-12) {
		t.Errorf("by the leak: got %v, want %v", got[first+1], want)
	}
	if want := (1 - leak) * rate * math.Pow(1-rate*strength, causes-1); !near(got[first+5], want, 1e-12) {
		t.Errorf("by a strength: got %v, want %v", got[first+5], want)
	}
}

func TestLimits(t *testing.T) {
	n, findings := testnet.Ising(10), map[string]string{}
	name := func(v int) string { return n.Variables[v].Name }
	for _, v := range []int{3, 41, 77} {
		findings[name(v)] = n.Variables[v].States[1]
	}
	roomy, tight := open(t, n, jtree.Options{}, findings, name(55), ""), open(t, n, jtree.Options{MaxBytes: 24 << 10}, findings, name(55), "")
	if want, got := must(roomy.Influence(t.Context())), must(tight.Influence(t.Context())); !near(got.Findings[0].Without, want.Findings[0].Without, 1e-12) {
		t.Errorf("with little memory got %+v, want %+v", got, want)
	}
	want := must(roomy.Sensitivity(t.Context())).Derivatives()
	tight = open(t, n, jtree.Options{MaxBytes: 48 << 10}, findings, name(55), "")
	for i, got := range must(tight.Sensitivity(t.Context())).Derivatives() {
		if !near(got, want[i], 1e-12) {
			t.Fatalf("with little memory derivative %d is %v, not %v", i, got, want[i])
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := roomy.Sensitivity(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("once cancelled got %v", err)
	}
}
