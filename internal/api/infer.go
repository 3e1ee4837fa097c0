package api

import (
	"context"
	"errors"
	"fmt"

	"github.com/juncture/juncture"
	"github.com/juncture/juncture/approx"
	"github.com/juncture/juncture/internal/enum"
	"github.com/juncture/juncture/jtree"
)

// An InferRequest asks for posterior marginals.
type InferRequest struct {
	Evidence
	Targets []string `json:"targets,omitempty"` // none means every variable
	Joint   []string `json:"joint,omitempty"`   // variables whose joint is wanted too
	Method  string   `json:"method,omitempty"`  // one of [InferMethods]; "" means auto
	Seconds float64  `json:"seconds,omitempty"` // for an approximate method; 0 means a fixed amount of work
	Seed    uint64   `json:"seed,omitempty"`    // for an approximate method; 0 means the model's
	Trace   bool     `json:"trace,omitempty"`
}

// An InferResult holds the marginals, and says how they were found.
type InferResult struct {
	juncture.Posterior
	Joint   *juncture.Joint `json:"joint,omitempty"`
	Trace   *Trace          `json:"trace,omitempty"`
	Method  string          `json:"method"`
	Exact   bool            `json:"exact"`
	Quality *Quality        `json:"quality,omitempty"` // unless it is exact
}

// DefaultMethod names the way that messages pass unless another is asked for.
const DefaultMethod = "shafer-shenoy"

// InferMethods lists the names that [InferRequest.Method] takes.
func InferMethods() []string {
	return append(enum.Strings(jtree.Methods()), enum.Strings(approx.Methods())...)
}

// Answer propagates the evidence.
func (r *InferRequest) Answer(ctx context.Context, m *juncture.Model) (*InferResult, error) {
	if err := r.Check(); err != nil {
		return nil, err
	}
	if r.Approximate() {
		method, _ := approx.ParseMethod(r.Method)
		return r.estimate(ctx, m, method)
	}
	var method jtree.Method
	if err := method.UnmarshalText([]byte(r.Method)); err != nil {
		return nil, err
	}
	result, err := r.exact(ctx, m.Using(method), method)
	return result, adviseOnWidth(err)
}

func (r *InferRequest) exact(ctx context.Context, m *juncture.Model, method jtree.Method) (result *InferResult, err error) {
	result = &InferResult{Method: method.String(), Exact: true}
	if r.Trace {
		if result.Trace, err = trace(ctx, m, r.Observed(), method); err != nil {
			return nil, err
		}
	}
	if len(r.Joint) > 0 {
		if result.Joint, err = m.Joint(ctx, r.Observed(), r.Joint...); err != nil {
			return nil, err
		}
	}
	posterior, err := m.Infer(ctx, r.Observed(), r.Targets...)
	if err != nil {
		return nil, err
	}
	if result.Posterior = *posterior; method == jtree.Auto && len(posterior.Cutset) > 0 {
		result.Method = jtree.Cutset.String()
	} else if method == jtree.Auto {
		result.Method = DefaultMethod
	}
	return result, nil
}

// adviseOnWidth adds the ways out to an error that says that an exact answer would take too long.
func adviseOnWidth(err error) error {
	if _, wide := errors.AsType[*jtree.TooWideError](err); wide {
		return fmt.Errorf("%w\nUse the method %q for an estimate with bounds, or %q to go ahead anyway", err, "approximate", jtree.Cutset)
	}
	return err
}
