package api

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/internal/column"
	"github.com/juncture/juncture/learn"
	"github.com/juncture/juncture/model"
)

// A ScoreRequest asks how well a model, or a bare graph, explains a table.
type ScoreRequest struct {
	// DAG is a graph written as [A][B|A][C|A:B]. Either it or Model is given.
	DAG   string         `json:"dag,omitempty"`
	Model *model.Network `json:"-"`
	// AsGiven takes the model's own tables, in place of the likeliest for its arcs.
	AsGiven    bool    `json:"as_given,omitempty"`
	SampleSize float64 `json:"equivalent_sample_size,omitempty"`
	// A model has its own states and bins, unless Data asks for others.
	Data
	// Missing are the texts that stand for a gap, as in [dataset.NewMatcher].
	Missing []string `json:"missing,omitzero"`

	Threads  int   `json:"-"`
	MaxBytes int64 `json:"-"`
}

// A ScoreResult holds every score.
type ScoreResult struct {
	*learn.Evaluation
	Notes []string `json:"notes"`
}

func (r *ScoreRequest) binsAfresh() bool {
	return r.Binning != "" || r.Bins != 0 || len(r.Cuts)+len(r.Categorical) > 0
}

// Check reports a fault that shows without the table.
func (r *ScoreRequest) Check() error {
	switch {
	case (r.Model == nil) == (r.DAG == ""):
		return errors.New("either a model or a graph is scored")
	case r.AsGiven && (r.Model == nil || r.binsAfresh()):
		return errors.New("only a model, with its own states and bins, can be scored as given")
	}
	return errors.Join(r.Data.Check(), (&learn.Options{SampleSize: r.SampleSize}).Check())
}

// Score reads the rest of a table, and answers the request.
func (r *ScoreRequest) Score(ctx context.Context, source *dataset.Reader) (*ScoreResult, error) {
	if err := r.Check(); err != nil {
		return nil, err
	}
	names, arcs, err := r.graph()
	if err != nil {
		return nil, err
	}
	data, notes, err := r.read(ctx, source, names)
	if err != nil {
		return nil, err
	}
	result := &ScoreResult{Notes: append(notes, source.Notes()...)}
	opt := learn.Options{SampleSize: r.SampleSize, Threads: r.Threads, MaxBytes: r.MaxBytes}
	hidden := slices.DeleteFunc(names, func(name string) bool {
		return slices.ContainsFunc(data.Variables, func(v model.Variable) bool { return v.Name == name })
	})
	if r.Model != nil && !r.binsAfresh() {
		result.Evaluation, err = learn.EvaluateNetwork(ctx, data, r.Model, r.AsGiven, opt)
	} else if parents, fault := data.Graph(arcs); fault != nil {
		err = fault
	} else {
		result.Evaluation, err = learn.Evaluate(ctx, data, parents, opt)
	}
	if err != nil {
		return nil, err
	}
	if len(hidden) > 0 && r.Model != nil && !r.binsAfresh() {
		result.Notes = append(result.Notes, "without a column, so hidden: "+strings.Join(hidden, ", "))
	}
	if !result.Complete {
		result.Notes = append(result.Notes, "with gaps or hidden variables, refitted tables are a local optimum, and BDeu and K2 are estimates")
	}
	return result, nil
}

func (r *ScoreRequest) graph() (names []string, arcs []learn.Arc, err error) {
	if r.Model == nil {
		return learn.ParseDAG(r.DAG)
	}
	for _, v := range r.Model.Variables {
		names = append(names, v.Name)
	}
	arcs, err = learn.ArcsOf(r.Model)
	return names, arcs, err
}

func (r *ScoreRequest) read(ctx context.Context, source *dataset.Reader, names []string) (*learn.Data, []string, error) {
	if r.Model != nil && !r.binsAfresh() {
		return r.readByModel(ctx, source)
	}
	table, err := dataset.ReadAll(ctx, source, dataset.TableOptions{Missing: r.Missing, MaxBytes: r.MaxBytes})
	if err != nil {
		return nil, nil, err
	}
	opt := r.DataOptions
	opt.Only = names
	schema, data, err := learn.Prepare(table, opt)
	if err != nil {
		return nil, nil, err
	}
	// A column that only guides the bins, or is named in vain, is no part of the graph.
	for _, v := range data.Variables {
		if !slices.Contains(names, v.Name) {
			return nil, nil, fmt.Errorf("the graph does not have the variable %q, spelt just so", v.Name)
		}
	}
	return data, dataNotes(schema, data), nil
}

// readByModel leaves the gaps to the model, which may have a state such as NA.
func (r *ScoreRequest) readByModel(ctx context.Context, source *dataset.Reader) (*learn.Data, []string, error) {
	table, err := dataset.ReadAll(ctx, source, dataset.TableOptions{Missing: []string{}, MaxBytes: r.MaxBytes})
	if err != nil {
		return nil, nil, err
	}
	schema := &learn.Schema{Weight: r.Weight, Weighting: r.Weighting, Intervention: r.Intervention, File: r.File, Missing: r.Missing}
	shown, err := dataset.NewMatcher(r.Model, nil).Variables(table.Names)
	if err != nil {
		return nil, nil, source.Fault(0, err)
	}
	for i, v := range r.Model.Variables {
		if slices.Contains(shown, i) {
			schema.Variables = append(schema.Variables, model.Variable{Name: v.Name, States: v.States, Cuts: v.Cuts})
		}
	}
	if schema.Variables == nil {
		return nil, nil, source.Fault(0, column.Unrelated(r.Model, table.Names))
	}
	data, err := schema.Apply(table, nil)
	if err != nil {
		return nil, nil, err
	}
	return data, dataNotes(schema, data), nil
}
