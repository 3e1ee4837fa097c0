package api

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/fit"
	"github.com/juncture/juncture/learn"
	"github.com/juncture/juncture/model"
)

// A LearnRequest asks for a network that explains a table.
type LearnRequest struct {
	learn.Options
	// Data says how columns are read. Its class is that of the options.
	Data learn.DataOptions `json:"data"`
	// Initial lists the arcs from which to search.
	Initial []learn.Arc `json:"initial,omitempty"`
	// Seconds is how long to search. Zero lets the search end by itself.
	Seconds float64 `json:"seconds,omitempty"`
	// Hidden lets the search add hidden variables.
	Hidden bool `json:"hidden,omitempty"`
	// Bootstrap is a number of replicates, whose averaged network is then the result.
	Bootstrap int     `json:"bootstrap,omitempty"`
	Threshold float64 `json:"threshold,omitempty"`
	// PseudoCount is the prior of the final tables, as in a [FitRequest].
	PseudoCount *float64 `json:"pseudo_count,omitempty"`

	// Watch, if set, is told of the stage that the work has reached. A total of 0 is not known.
	Watch func(stage string, done, total float64) `json:"-"`
}

// A LearnResult describes a learnt network.
type LearnResult struct {
	Network *model.Network `json:"-"`

	Score     float64             `json:"score"`
	ScoreName learn.Score         `json:"score_name"`
	Parents   map[string][]string `json:"parents"`
	Method    learn.Method        `json:"method"`
	// Optimal says that no graph within the constraints scores higher.
	Optimal    bool `json:"optimal"`
	Arcs       int  `json:"arcs"`
	Parameters int  `json:"parameters"`

	Rows      int              `json:"rows"`
	Cases     float64          `json:"cases"`
	Columns   []learn.Column   `json:"columns"`
	Hidden    []HiddenVariable `json:"hidden,omitzero"`
	Strengths []learn.Strength `json:"strengths,omitzero"`

	SearchSeconds float64  `json:"search_seconds"`
	FitSeconds    float64  `json:"fit_seconds"`
	Notes         []string `json:"notes"`
}

// A HiddenVariable is one that the search added.
type HiddenVariable struct {
	Name   string   `json:"name"`
	States []string `json:"states"`
}

// Check reports a fault that shows without the table.
func (r *LearnRequest) Check() error {
	search, data := r.Options, r.DataOptions()
	if r.Initial != nil {
		search.Initial = [][]int{}
	}
	if !(0 <= r.Seconds && r.Seconds < 1e9) {
		return errors.New("the time must not be negative, or more than 30 years")
	}
	if r.PseudoCount != nil && !(0 <= *r.PseudoCount && *r.PseudoCount <= 1e15) {
		return errors.New("the pseudo-count must be between 0 and 1e15")
	}
	if r.Hidden && r.Bootstrap > 0 {
		return errors.New("hidden variables cannot be averaged by the bootstrap")
	}
	return errors.Join(search.Check(), (&learn.Refinement{Hidden: r.Hidden}).Check(&search), data.Check(), (&learn.Resampling{Replicates: r.Bootstrap, Threshold: r.Threshold}).Check())
}

// DataOptions says how the request reads columns.
func (r *LearnRequest) DataOptions() learn.DataOptions {
	opt := r.Data
	opt.Class = r.Class
	return opt
}

func (r *LearnRequest) report(stage string, done, total float64) {
	if r.Watch != nil {
		r.Watch(stage, done, total)
	}
}

// Learn answers the request, and uses the table up.
func (r *LearnRequest) Learn(ctx context.Context, table *dataset.Table) (*LearnResult, error) {
	if err := r.Check(); err != nil {
		return nil, err
	}
	schema, data, err := learn.Prepare(table, r.DataOptions())
	if err != nil {
		return nil, err
	}
	return r.LearnFrom(ctx, schema, data, len(data.Columns[0]))
}

// LearnFrom answers a request that has been checked, on so many rows that have been read.
func (r *LearnRequest) LearnFrom(ctx context.Context, schema *learn.Schema, data *learn.Data, rows int) (*LearnResult, error) {
	result := &LearnResult{ScoreName: learn.BIC, Rows: rows, Columns: schema.Columns, Notes: dataNotes(schema, data)}
	found, err := r.search(ctx, data, result)
	if err != nil {
		return nil, err
	}
	result.Score, result.Cases, result.Method, result.Optimal = found.Score, found.Cases, found.Method, found.Optimal
	result.Notes = append(result.Notes, found.Notes...)
	result.describe(found.Network)
	for _, v := range found.Network.Variables[len(data.Variables):] {
		result.Hidden = append(result.Hidden, HiddenVariable{v.Name, v.States})
	}
	return result, nil
}

// search learns the network, and records in result the times and any strengths.
func (r *LearnRequest) search(ctx context.Context, data *learn.Data, result *LearnResult) (_ *learn.Learnt, err error) {
	opt := r.Options
	if opt.Time = time.Duration(r.Seconds * float64(time.Second)); opt.Score != "" {
		result.ScoreName = opt.Score
	}
	if r.Initial != nil {
		if opt.Initial, err = data.Graph(r.Initial); err != nil {
			return nil, fmt.Errorf("the initial model: %w", err)
		}
	}
	began := time.Now()
	defer func() { result.FitSeconds = time.Since(began).Seconds() - result.SearchSeconds }()
	then := learn.Refinement{Hidden: r.Hidden, Watch: func(stage string) {
		result.SearchSeconds = time.Since(began).Seconds() // the last stage is fitting
		r.report(stage, 0, 0)
	}}
	if r.PseudoCount != nil {
		then.Prior = fit.PseudoCount(*r.PseudoCount)
	}
	if r.Bootstrap == 0 {
		return learn.Model(ctx, data, opt, then)
	}
	r.report("searching", 0, 0)
	found, strengths, err := learn.Bootstrap(ctx, data, opt, learn.Resampling{
		Replicates: r.Bootstrap, Threshold: r.Threshold, Progress: func(done, total float64) { r.report("searching", done, total) },
	})
	if result.Strengths = strengths; err != nil {
		return nil, err
	}
	then.Watch("fitting")
	return learn.Fitted(ctx, data, found, opt, then.Prior)
}

func (r *LearnResult) describe(n *model.Network) {
	r.Network, r.Parents = n, map[string][]string{}
	for i, v := range n.Variables {
		names := []string{}
		for _, parent := range v.Parents {
			names = append(names, n.Variables[parent].Name)
		}
		r.Parents[v.Name] = names
		r.Arcs += len(names)
		r.Parameters += freeParameters(&n.Variables[i])
	}
}

func dataNotes(schema *learn.Schema, data *learn.Data) []string {
	notes := []string{}
	if len(data.Gaps) > 0 {
		notes = append(notes, dataset.DescribeGaps(data.Gaps))
	}
	return append(notes, schema.Notes...)
}
