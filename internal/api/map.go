package api

import (
	"cmp"
	"context"

	"github.com/juncture/juncture"
	"github.com/juncture/juncture/approx"
	"github.com/juncture/juncture/jtree"
)

// A MapRequest asks for the most probable joint state.
type MapRequest struct {
	Evidence
	Over    []string `json:"over,omitempty"`    // the others are summed out; none means every variable
	Top     int      `json:"top,omitempty"`     // how many of the best states to list
	Method  string   `json:"method,omitempty"`  // one of [MapMethods]; "" means auto
	Seconds float64  `json:"seconds,omitempty"` // for an approximate method; 0 means a fixed amount of work
	Seed    uint64   `json:"seed,omitempty"`    // for an approximate method; 0 means the model's
}

// A MapResult holds the state, and says whether it is proved to be the best.
type MapResult struct {
	juncture.Explanation
	Top   []juncture.Explanation `json:"top,omitempty"` // the best first
	Exact bool                   `json:"exact"`
	Upper *float64               `json:"upper,omitempty"` // from the approximate method: a bound on any log probability
}

// MapMethods lists the names that [MapRequest.Method] takes.
func MapMethods() []string {
	return []string{jtree.Auto.String(), jtree.Cutset.String(), approx.Auto.String()}
}

// Answer maximises.
func (r *MapRequest) Answer(ctx context.Context, m *juncture.Model) (*MapResult, error) {
	if err := r.Check(); err != nil {
		return nil, err
	}
	if r.Approximate() {
		return r.search(ctx, m)
	}
	var method jtree.Method
	if err := method.UnmarshalText([]byte(r.Method)); err != nil {
		return nil, err
	}
	top, err := m.Using(method).Top(ctx, r.Observed(), cmp.Or(r.Top, 1), r.Over...)
	if err != nil {
		return nil, adviseOnWidth(err)
	}
	result := &MapResult{Explanation: top[0], Exact: true}
	if r.Top > 0 {
		result.Top = top
	}
	return result, nil
}
