package explain

import (
	"math"
	"slices"
	"testing"

	"github.com/juncture/juncture/internal/oracle"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/jtree"
	"github.com/juncture/juncture/model"
)

// Jeffrey's rule mixes the posteriors given each state of the revised variable.
func TestJeffreyEvidenceMatchesEnumeration(t *testing.T) {
	checked := 0
	eachTrial(t, 300, 6, func(t *testing.T, seed uint64, tr *trial) {
		j := int(seed) % len(tr.findings)
		if tr.findings[j] >= 0 || tr.evidence.Interventions != nil {
			return
		}
		wanted, sum := tr.enumerate(func(int) bool { return true }).Marginals[j], 0.0
		for state, p := range wanted {
			if wanted[state] = 0; p > 1e-9 {
				wanted[state], sum = float64(state+1), sum+float64(state+1)
			}
		}
		for state := range wanted {
			wanted[state] /= sum
		}
		// revised returns the probability that v is in state s, and the target in state h.
		revised := func(keep func(int) bool, v, s, h int) (p float64) {
			if !keep(j) {
				return tr.enumerate(keep).Marginals[tr.target][h]
			}
			defer copy(tr.findings, slices.Clone(tr.findings))
			for state, q := range wanted {
				if tr.findings[j] = state; q == 0 {
					continue
				}
				given := tr.enumerate(keep).Marginals
				if v == tr.target || given[v][s] == 0 {
					p += q * given[v][s]
					continue
				}
				findings := slices.Clone(tr.findings)
				findings[v] = s
				p += q * given[v][s] * oracle.Enumerate(tr.network, findings, tr.likelihoods).Marginals[tr.target][h]
			}
			return p
		}
		e, target := tr.evidence, &tr.network.Variables[tr.target]
		e.Jeffrey = map[string][]float64{tr.network.Variables[j].Name: wanted}
		tree, _ := jtree.Compile(t.Context(), tr.network, jtree.Options{Threads: 1})
		c := must(New(t.Context(), tree, e, target.Name, tr.State()))
		got := must(c.Influence(t.Context()))
		for _, f := range got.Findings {
			v, _ := tr.network.Find(f.Variable)
			without := revised(func(u int) bool { return u != v }, tr.target, tr.state, tr.state)
			alone := revised(func(u int) bool { return u == v }, tr.target, tr.state, tr.state)
			if !near(f.Without, without, 1e-9) || !near(f.Alone, alone, 1e-9) || !near(f.Effect, c.Probability()-without, 1e-9) {
				t.Fatalf("seed %d: got %+v; want %v without and %v alone", seed, f, without, alone)
			}
			checked++
		}
		if plain := must(tr.Influence(t.Context())); !near(got.Conflict, plain.Conflict, 1e-9) {
			t.Fatalf("seed %d: the conflict is %v, not %v", seed, got.Conflict, plain.Conflict)
		}
		for _, candidate := range must(c.Next(t.Context(), nil)).Candidates {
			v, _ := tr.network.Find(candidate.Variable)
			want := 0.0
			for s := range tr.network.Variables[v].States {
				row, total := make([]float64, len(target.States)), 0.0
				for h := range row {
					row[h] = revised(func(int) bool { return true }, v, s, h)
					total += row[h]
				}
				for h, p := range row {
					if p > 1e-100 {
						want += p * math.Log(p/total/c.posterior[h])
					}
				}
			}
			if !near(candidate.Information, want, 1e-9) {
				t.Fatalf("seed %d: got %+v, want %v", seed, candidate, want)
			}
		}

	})
	if checked < 100 {
		t.Errorf("only %d findings were checked", checked)
	}
}

// Each figure is what inference gives, with the Jeffrey evidence met anew, once the parameter has been changed.
func TestSensitivityUnderJeffreyEvidence(t *testing.T) {
	e := model.Evidence{Findings: map[string]string{"dysp": "yes"}, Jeffrey: map[string][]float64{"xray": {0.7, 0.3}}}
	explained := func(n *model.Network) *Case {
		return must(New(t.Context(), must(jtree.Compile(t.Context(), n, jtree.Options{})), e, "lung", "yes"))
	}
	with := func(p Parameter, value float64) float64 {
		n := testnet.Asia()
		table := n.Variables[must(n.Find(p.Variable))].Table
		table[p.Cell], table[p.Cell^1] = value, 1-value
		return explained(n).Probability()
	}
	s := must(explained(testnet.Asia()).Sensitivity(t.Context()))
	bars := must(s.Tornado(3, 0)).Bars
	for i, bar := range bars {
		low, high := with(bar.Parameter, bar.Lowered.Value), with(bar.Parameter, bar.Raised.Value)
		slope := (with(bar.Parameter, bar.Value+1e-8) - with(bar.Parameter, bar.Value)) / 1e-8
		if !near(bar.Lowered.Probability, low, 1e-12) || !near(bar.Raised.Probability, high, 1e-12) ||
			!near(bar.Swing, math.Abs(high-low), 1e-12) || !near(bar.Derivative, slope, 1e-4) || bar.Swing > bars[max(i-1, 0)].Swing {
			t.Errorf("got %+v, want %v to %v and the slope %v", bar, low, high, slope)
		}
	}
	changes := must(s.Reach(Goal{Probability: 0.3}, 0)).Changes
	for _, change := range changes {
		if got := with(change.Parameter, change.To); !near(got, 0.3, 1e-9) {
			t.Errorf("%+v gives %v", change, got)
		}
	}
	if len(bars) < 10 || len(changes) < 4 {
		t.Errorf("there are only %d bars and %d changes", len(bars), len(changes))
	}
}
