package api

import (
	"context"
	"fmt"
	"time"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/jtree"
	"github.com/juncture/juncture/learn"
	"github.com/juncture/juncture/model"
)

// A ValidateRequest asks how well a way of learning predicts cases that it has not seen.
type ValidateRequest struct {
	// LearnRequest is repeated in each fold. Its time is for each.
	LearnRequest
	Folds int `json:"folds,omitempty"`
	// Targets are the columns to predict. Without any, that is the class or else every variable.
	Targets []string `json:"targets,omitempty"`
}

// A ValidateResult holds the measures.
type ValidateResult struct {
	learn.Validation
	ValidateSeconds float64 `json:"validate_seconds"`
}

// folding takes a lone target as the class, and the class as the target, where the other is not given.
func (r *ValidateRequest) folding() (*LearnRequest, learn.Folding) {
	each, f := r.LearnRequest, learn.Folding{Folds: r.Folds}
	if len(r.Targets) > 0 {
		f.Targets = r.Targets
	} else if r.Class != "" {
		f.Targets = []string{r.Class}
	}
	if len(r.Targets) == 1 && r.Class == "" {
		each.Class = r.Targets[0]
	}
	f.Data, f.Engine = each.DataOptions(), jtree.Options{Seed: r.Seed, Threads: r.Threads, MaxBytes: r.MaxBytes}
	return &each, f
}

// Check reports a fault that shows without the table.
func (r *ValidateRequest) Check() error {
	each, f := r.folding()
	if err := each.Check(); err != nil {
		return err
	}
	return f.Check()
}

// Validate answers the request.
func (r *ValidateRequest) Validate(ctx context.Context, table *dataset.Table) (*ValidateResult, error) {
	if err := r.Check(); err != nil {
		return nil, err
	}
	began := time.Now()
	each, f := r.folding()
	each.Report = nil
	f.Learn = func(ctx context.Context, fold int, data *learn.Data) (*model.Network, error) {
		r.report(fmt.Sprint("fold ", fold+1), 0, 0)
		learnt, err := each.search(ctx, data, new(LearnResult))
		if err != nil {
			return nil, err
		}
		return learnt.Network, nil
	}
	validation, err := learn.Validate(ctx, table, f)
	if err != nil {
		return nil, err
	}
	if len(table.Gaps) > 0 {
		validation.Notes = append(validation.Notes, dataset.DescribeGaps(table.Gaps))
	}
	return &ValidateResult{*validation, time.Since(began).Seconds()}, nil
}
