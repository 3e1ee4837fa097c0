package api

import (
	"context"
	"errors"
	"fmt"

	"github.com/juncture/juncture"
)

// A BatchRequest asks for the same marginals in many cases.
type BatchRequest struct {
	Cases   []Evidence `json:"cases"`
	Targets []string   `json:"targets,omitempty"` // none means every variable
}

// A BatchResult has an answer for each case, in order.
type BatchResult struct {
	Results []CaseResult `json:"results"`
}

// A CaseResult holds what an [InferRequest] would give or, for an impossible case, the error.
type CaseResult struct {
	Marginals   juncture.Marginals `json:"marginals,omitempty"`
	LogEvidence *float64           `json:"log_evidence,omitempty"`
	Error       string             `json:"error,omitempty"`
}

// Answer propagates each case's evidence. Any fault but an impossible case fails the whole request.
func (r *BatchRequest) Answer(ctx context.Context, m *juncture.Model) (*BatchResult, error) {
	if _, err := m.Network().FindAll(r.Targets); err != nil {
		return nil, err
	}
	result := &BatchResult{Results: make([]CaseResult, len(r.Cases))}
	for i := range r.Cases {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		posterior, err := m.Infer(ctx, r.Cases[i].Observed(), r.Targets...)
		switch {
		case errors.Is(err, juncture.ErrImpossible):
			result.Results[i].Error = err.Error()
		case err != nil:
			return nil, fmt.Errorf("case %d, counted from 0: %w", i, err)
		default:
			result.Results[i] = CaseResult{Marginals: posterior.Marginals, LogEvidence: &posterior.LogEvidence}
		}
	}
	return result, nil
}
