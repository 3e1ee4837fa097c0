package api

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"github.com/juncture/juncture"
	"github.com/juncture/juncture/approx"
)

// Quality says how far an approximate [InferResult] can be trusted. What does not apply is left out.
type Quality struct {
	// Converged is about the marginals: see [approx.Quality] for this and the fields below.
	Converged        bool               `json:"converged"`
	StandardErrors   juncture.Marginals `json:"standard_errors,omitempty"`
	Samples          int                `json:"samples,omitempty"`
	EffectiveSamples float64            `json:"effective_samples,omitempty"`
	RHat             float64            `json:"r_hat,omitempty"`
	Trapped          bool               `json:"trapped,omitempty"`
	Iterations       int                `json:"iterations,omitempty"`
	Residual         float64            `json:"residual,omitempty"`
	LogEvidence      EvidenceQuality    `json:"log_evidence"`
}

// EvidenceQuality says how far an estimate of ln P(evidence) can be trusted.
type EvidenceQuality struct {
	Method        string   `json:"method"`
	Converged     bool     `json:"converged"`
	StandardError *float64 `json:"standard_error,omitempty"`
	Lower         *float64 `json:"lower,omitempty"`
	Confidence    float64  `json:"confidence,omitempty"` // of Lower
	Upper         *float64 `json:"upper,omitempty"`
}

// maxSeconds is well within the range of a [time.Duration].
const maxSeconds = 1e9

// checkSeconds fails unless the time limit suits the method.
func checkSeconds(seconds float64, approximate bool) error {
	switch {
	case !(seconds >= 0 && seconds <= maxSeconds):
		return errors.New("the time limit must be from 0 to 1e9 seconds")
	case seconds > 0 && !approximate:
		return errors.New("only an approximate method takes a time limit")
	}
	return nil
}

func approxOptions(m *juncture.Model, seconds float64, seed uint64) approx.Options {
	opt := m.Tree().Options()
	return approx.Options{
		Time:     time.Duration(math.Ceil(seconds * float64(time.Second))),
		MaxBytes: opt.MaxBytes, Threads: opt.Threads, Seed: cmp.Or(seed, opt.Seed), Progress: opt.Progress,
	}
}

// Approximate reports whether the request asks for an approximate method.
func (r *InferRequest) Approximate() bool {
	if r.Method == "" { // the default is exact
		return false
	}
	_, err := approx.ParseMethod(r.Method)
	return err == nil
}

// Check fails if the request's options do not go together.
func (r *InferRequest) Check() error {
	if r.Approximate() && (r.Trace || len(r.Joint) > 0) {
		return errors.New("a joint or a trace needs an exact method")
	}
	return checkSeconds(r.Seconds, r.Approximate())
}

func (r *InferRequest) estimate(ctx context.Context, m *juncture.Model, method approx.Method) (*InferResult, error) {
	n, opt := m.Network(), approxOptions(m, r.Seconds, r.Seed)
	opt.Method = method
	targets, err := n.FindAll(r.Targets)
	if err != nil {
		return nil, err
	}
	for v := 0; len(r.Targets) == 0 && v < len(n.Variables); v++ {
		targets = append(targets, v)
	}
	p, err := approx.Marginals(ctx, n, r.Observed(), opt, targets...)
	if err != nil {
		return nil, err
	}
	named := func(numbers [][]float64) (marginals juncture.Marginals) {
		for _, v := range targets {
			marginals = append(marginals, juncture.Marginal{Variable: n.Variables[v].Name, States: n.Variables[v].States, Probabilities: numbers[v]})
		}
		return marginals
	}
	result := &InferResult{Method: p.Method.String(), Exact: p.Exact}
	if result.Marginals, result.LogEvidence = named(p.Marginals), p.LogEvidence; p.Method == approx.Auto {
		result.Method = DefaultMethod
	}
	if !p.Exact {
		if result.Quality = quality(&p.Quality); p.StandardErrors != nil {
			result.Quality.StandardErrors = named(p.StandardErrors)
		}
	}
	return result, nil
}

func quality(q *approx.Quality) *Quality {
	evidence := EvidenceQuality{Method: q.EvidenceMethod.String(), Converged: q.EvidenceConverged}
	if q.EvidenceMethod == approx.Importance {
		evidence.StandardError = &q.StandardError
	}
	if !math.IsInf(q.Lower, 0) {
		evidence.Lower, evidence.Confidence = &q.Lower, approx.Confidence
	}
	if !math.IsInf(q.Upper, 0) {
		evidence.Upper = &q.Upper
	}
	return &Quality{
		Converged: q.Converged, Samples: q.Samples, EffectiveSamples: q.EffectiveSamples, RHat: q.RHat, Trapped: q.Trapped,
		Iterations: q.Iterations, Residual: q.Residual, LogEvidence: evidence,
	}
}

// Approximate reports whether the request asks for the approximate method.
func (r *MapRequest) Approximate() bool {
	method, err := approx.ParseMethod(r.Method)
	return err == nil && method == approx.Auto
}

// Check fails if the request's options do not go together.
func (r *MapRequest) Check() error {
	if r.Approximate() && (r.Top > 1 || len(r.Over) > 0) {
		return errors.New("the approximate method finds one state of all variables: several states, or those of some variables, need an exact method")
	}
	return checkSeconds(r.Seconds, r.Approximate())
}

func (r *MapRequest) search(ctx context.Context, m *juncture.Model) (*MapResult, error) {
	best, err := approx.MostProbable(ctx, m.Network(), r.Observed(), approxOptions(m, r.Seconds, r.Seed))
	if err != nil {
		return nil, err
	}
	result := &MapResult{Exact: best.Exact, Upper: &best.Upper}
	result.LogProbability = best.LogProbability
	for v, state := range best.States {
		variable := &m.Network().Variables[v]
		result.Assignment = append(result.Assignment, juncture.Value{Variable: variable.Name, State: variable.States[state]})
	}
	if r.Top > 0 {
		result.Top = []juncture.Explanation{result.Explanation}
	}
	return result, nil
}
