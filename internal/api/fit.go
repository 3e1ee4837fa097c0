package api

import (
	"errors"
	"time"

	"github.com/juncture/juncture/fit"
	"github.com/juncture/juncture/model"
)

// A FitRequest says, by names, how a model's tables are fitted. The fields are those of [fit.Options].
type FitRequest struct {
	PseudoCount *float64 `json:"pseudo_count,omitempty"`
	SampleSize  *float64 `json:"equivalent_sample_size,omitempty"`
	Update      bool     `json:"update,omitempty"`
	Experience  float64  `json:"experience,omitempty"` // implies Update

	Fixed          []string   `json:"fixed,omitempty"`
	Tied           [][]string `json:"tied,omitempty"`
	KeepZeros      bool       `json:"keep_zeros,omitempty"`
	SkipImpossible bool       `json:"skip_impossible,omitempty"`

	Runs          int     `json:"runs,omitempty"`
	MaxIterations int     `json:"max_iterations,omitempty"`
	Tolerance     float64 `json:"tolerance,omitempty"`
}

// Fitter applies the request to n. The options give what it leaves open: seed, threads, memory and progress.
func (r *FitRequest) Fitter(n *model.Network, opt fit.Options) (*fit.Fitter, error) {
	switch {
	case r.PseudoCount != nil && r.SampleSize != nil:
		return nil, errors.New("a prior is either a pseudo-count or a sample size")
	case r.PseudoCount != nil:
		opt.Prior = fit.PseudoCount(*r.PseudoCount)
	case r.SampleSize != nil:
		opt.Prior = fit.SampleSize(*r.SampleSize)
	}
	opt.Update, opt.Experience = r.Update || r.Experience != 0, r.Experience
	opt.KeepZeros, opt.SkipImpossible = r.KeepZeros, r.SkipImpossible
	opt.Runs, opt.MaxIterations, opt.Tolerance = r.Runs, r.MaxIterations, r.Tolerance
	groups := make([][]int, 1+len(r.Tied))
	for i, names := range append([][]string{r.Fixed}, r.Tied...) {
		for _, name := range names {
			v, err := n.Find(name)
			if err != nil {
				return nil, err
			}
			groups[i] = append(groups[i], v)
		}
	}
	opt.Fixed, opt.Tied = groups[0], groups[1:]
	return fit.New(n, opt)
}

// A FitResult tells how fitting went.
type FitResult struct {
	LogLikelihood float64 `json:"log_likelihood"`
	fit.Tally
	Iterations int  `json:"iterations"`
	Runs       int  `json:"runs"`
	Converged  bool `json:"converged"`
	// Optimal is false for EM, whose result is at best a local optimum.
	Optimal    bool     `json:"optimal"`
	FitSeconds float64  `json:"fit_seconds"`
	Notes      []string `json:"notes"`
}

// NewFitResult reports a fit that began at the given time.
func NewFitResult(r *fit.Result, began time.Time) *FitResult {
	return &FitResult{
		LogLikelihood: r.LogLikelihood, Tally: r.Tally, Iterations: r.Iterations, Runs: r.Runs, Converged: r.Converged,
		Optimal: r.Incomplete == 0, FitSeconds: time.Since(began).Seconds(), Notes: append([]string{}, r.Notes...),
	}
}
