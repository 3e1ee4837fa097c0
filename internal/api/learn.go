package api

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/learn"
	"github.com/juncture/juncture/model"
)

// A LearnRequest asks for a network that explains a table.
type LearnRequest struct {
	learn.Options
	Data // its class is that of the options
	// Initial lists the arcs from which to search.
	Initial []learn.Arc `json:"initial,omitempty"`
	// Seconds is how long to search. Zero lets the search end by itself.
	Seconds float64 `json:"seconds,omitempty"`

	// Report, if set, is told of the stage that the work has reached. A total of 0 is not known.
	Report func(stage string, done, total float64) `json:"-"`
}

// Data says how columns are read. In JSON its fields stand beside the request's own, which hide any of the same name.
type Data struct{ learn.DataOptions }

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
	return errors.Join(search.Check(), data.Check())
}

// DataOptions says how the request reads columns.
func (r *LearnRequest) DataOptions() learn.DataOptions {
	opt := r.Data.DataOptions
	opt.Class = r.Class
	return opt
}

func (r *LearnRequest) report(stage string, done, total float64) {
	if r.Report != nil {
		r.Report(stage, done, total)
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
	result.Strengths, result.Notes = found.Strengths, append(result.Notes, found.Notes...)
	result.describe(found.Network)
	for _, v := range found.Network.Variables[len(data.Variables):] {
		result.Hidden = append(result.Hidden, HiddenVariable{v.Name, v.States})
	}
	return result, nil
}

// search learns the network, and records the times in result.
func (r *LearnRequest) search(ctx context.Context, data *learn.Data, result *LearnResult) (_ *learn.Result, err error) {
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
	opt.Progress = func(done, total float64) { r.report("searching", done, total) }
	opt.Watch = func(stage string) {
		result.SearchSeconds = time.Since(began).Seconds() // the last stage is fitting
		r.report(stage, 0, 0)
	}
	return learn.Model(ctx, data, opt)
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
