package engine

import (
	"context"
	"errors"
	"math"
)

// A Likelihood weighs the states of one variable in one case.
type Likelihood struct {
	Case, Var int
	Weights   []float64
}

// Cases holds the evidence of N cases.
type Cases struct {
	N int
	// First is the number that the likelihoods give to the first case.
	First int
	// States has a row for each case, with each visible variable's state or Unobserved.
	States []int32
	// Likelihoods are in order of their cases.
	Likelihoods []Likelihood
}

// Evidence writes case i to e. Its likelihoods are the first of the list, whose rest is returned.
func (cs *Cases) Evidence(i int, likelihoods []Likelihood, e *Evidence) []Likelihood {
	e.Clear()
	copy(e.States, cs.States[i*len(e.States):])
	for ; len(likelihoods) > 0 && likelihoods[0].Case <= cs.First+i; likelihoods = likelihoods[1:] {
		if l := likelihoods[0]; l.Case == cs.First+i {
			e.SetWeights(l.Var, l.Weights)
		}
	}
	return likelihoods
}

// A Batch answers many cases for the same targets. Where one program can serve
// them all, it runs them side by side in the lanes of the vector registers.
type Batch struct {
	*Solver
	// Width is the number of the targets' states.
	Width int
	// Steady fits no program to the cases of a call, so that they leave each other's rounding alone.
	Steady bool

	targets  []int
	counting bool // it serves a Counter
	lanes    compiled
	pays     bool // whether the lanes beat planning for each case
	observed []int32
	evidence Evidence
	single   []float64
	offsets  [][]int // by varying factor: where each cell lies in the model's table
	rows     []int   // by lane: where its case starts in Cases.States
}

// NewBatch returns a batch for the targets, which may be repeated but not nil.
func (m *Model) NewBatch(targets []int) *Batch {
	b := &Batch{Solver: m.NewSolver(), evidence: m.NewEvidence(), single: make([]float64, m.First[m.Visible])}
	b.Shares = true
	b.SetTargets(targets)
	return b
}

// SetTargets changes what the batch answers, and keeps its programs.
func (b *Batch) SetTargets(targets []int) {
	b.targets, b.Width = targets, 0
	for _, v := range targets {
		b.Width += b.m.Cards[v]
	}
}

// fewCases is the smallest number of cases that is worth a program of its own.
const fewCases = 16

// Grain returns a number of cases that keeps a thread busy for some milliseconds.
func (b *Batch) Grain(ctx context.Context) (int, error) {
	base, err := b.m.findBase(ctx)
	if err != nil || !base.resident {
		return fewCases, err
	}
	return max(min(1<<18/(b.m.First[b.m.Visible]+1), 4096)&^31, 2*fewCases), nil
}

// Run writes each case's row of Width probabilities and its log evidence. An
// impossible case gets zeros and -Inf.
func (b *Batch) Run(ctx context.Context, cases *Cases, probabilities, logEvidence []float64) error {
	defer b.Return()
	if err := b.prepareLanes(ctx, cases); err != nil {
		return err
	}
	if (cases.N >= fewCases || b.Steady) && b.pays {
		return b.eachGroup(ctx, cases, func(first, count int) error {
			err := b.lanes.machine.Run(ctx, &b.lanes.goal)
			if err == nil {
				b.readLanes(cases, probabilities[first*b.Width:][:count*b.Width], logEvidence[first:][:count])
			}
			return err
		})
	}
	likelihoods := cases.Likelihoods
	for i := range cases.N {
		likelihoods = cases.Evidence(i, likelihoods, &b.evidence)
		row := probabilities[i*b.Width:][:b.Width]
		z, err := b.Marginals(ctx, &b.evidence, b.targets, b.single)
		if errors.Is(err, ErrImpossible) {
			logEvidence[i] = math.Inf(-1)
			clear(row)
			continue
		} else if err != nil {
			return err
		}
		logEvidence[i] = z.Log()
		for _, v := range b.targets {
			row = row[copy(row, b.single[b.m.First[v]:b.m.First[v+1]]):]
		}
	}
	return nil
}
