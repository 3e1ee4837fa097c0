package predict

import (
	"cmp"
	"context"
	"slices"

	"github.com/juncture/juncture/jtree"
)

// A filling gives the gaps of each case states that fit together. The surest gaps take their
// likeliest states, and are then evidence for the rest.
type filling struct {
	states []int32 // like those of the cases

	open    []int // the rows that still have gaps
	cases   jtree.Cases
	results jtree.Results
	guesses []guess
}

// A guess is a gap's likeliest state, and the probability that it has another.
type guess struct {
	variable int
	state    int32
	doubt    float64
}

// fill starts from the job's results, and leaves them as they are.
func (f *filling) fill(ctx context.Context, batch *jtree.Batch, r *run, j *job) error {
	width := len(r.withheld)
	f.states, f.open = append(f.states[:0], j.cases.States...), f.open[:0]
	for row := range j.cases.N {
		f.open = append(f.open, row)
	}
	for results := &j.results; ; results = &f.results {
		open, next, each := f.open[:0], f.cases.States[:0], len(results.Probabilities)/len(f.open)
		for i, row := range f.open {
			if results.Errors[i] != nil {
				if results != &j.results { // the given cells were possible, so this is a limit of the arithmetic
					j.results.Errors[row] = results.Errors[i]
				}
			} else if states := f.states[row*width:][:width]; !f.settle(r, states, results.Probabilities[i*each:]) {
				open, next = append(open, row), append(next, states...)
			}
		}
		if f.open, f.cases = open, (jtree.Cases{N: len(open), States: next}); len(open) == 0 {
			return nil
		}
		if err := batch.Run(ctx, &f.cases, &f.results); err != nil {
			return err
		}
	}
}

// settle fills a case's surest gaps, and reports whether none is left. While their doubts add up to
// less than a half, all are right at once more often than not, so no other joint state is likelier.
func (f *filling) settle(r *run, states []int32, probabilities []float64) bool {
	variables := r.tree.Network().Variables
	f.guesses = f.guesses[:0]
	for _, v := range r.reported {
		p := probabilities[:len(variables[v].States)]
		if probabilities = probabilities[len(p):]; states[v] == jtree.Unobserved {
			best := likeliest(p)
			f.guesses = append(f.guesses, guess{v, best, 1 - p[best]})
		}
	}
	slices.SortStableFunc(f.guesses, func(a, b guess) int { return cmp.Compare(a.doubt, b.doubt) })
	doubt := 0.0
	for i, g := range f.guesses {
		if doubt += g.doubt; i > 0 && doubt >= 0.5 {
			return false
		}
		states[g.variable] = g.state
	}
	return true
}
