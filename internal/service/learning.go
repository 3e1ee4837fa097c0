package service

import (
	"cmp"
	"context"
	"path/filepath"
	"time"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/fit"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/learn"
	"github.com/juncture/juncture/model"
	"github.com/juncture/juncture/temporal"
)

// A FitRequest fits a model's tables. The result is a new model, and the old one stays.
type FitRequest struct {
	api.FitRequest
	TableFile
	Sequences
	Seeding
	Weight       string `json:"weight,omitempty"`       // the column that says how many cases a row stands for
	Intervention string `json:"intervention,omitempty"` // the column that lists the variables that were set
	Name         string `json:"name,omitempty"`         // for the new model; if it is taken, a number is added
}

// A FitResult tells how fitting went, and names the new model.
type FitResult struct {
	api.FitResult
	Model string `json:"model"`
}

func fitTables(ctx context.Context, c *Call, r *FitRequest) (*FitResult, error) {
	s, name := c.service, cmp.Or(r.Name, c.Subject+"-fitted")
	n, err := c.network(ctx)
	if err = cmp.Or(err, checkName(name)); err != nil {
		return nil, err
	}
	began, steps := time.Now(), 0.0
	fitter, err := r.Fitter(n, fit.Options{Seed: c.seed(r.Seed), Threads: s.opt.Threads, MaxBytes: s.shares.job, Watch: func(fit.Step) {
		steps++
		c.report("steps of EM", steps, 0)
	}})
	if err != nil {
		return nil, err
	}
	table, err := r.open(ctx, c, dataset.Options{Model: n, ByPosition: n.Temporal != nil})
	if err == nil {
		err = c.claim.Reserve(ctx, s.shares.job)
	}
	if err != nil {
		return nil, err
	}
	rows, notes, err := r.read(ctx, c, fitter, table)
	if held, is := rows.(*fit.Rows); is {
		defer held.Close()
	}
	if err != nil {
		return nil, err
	}
	fitted, err := fitter.Run(ctx, rows)
	if err != nil {
		return nil, err
	}
	fitted.Notes = append(notes, fitted.Notes...)
	result := &FitResult{FitResult: *api.NewFitResult(fitted, began)}
	result.Model, err = c.keep(ctx, name, fitted.Network)
	return result, err
}

// read returns sequences for a two-slice model, and otherwise rows, which must be closed even after an error.
func (r *FitRequest) read(ctx context.Context, c *Call, fitter *fit.Fitter, table *dataset.Reader) (fit.Source, []string, error) {
	c.report("reading", 0, 0)
	if c.entry.Network.Temporal != nil {
		return r.readSequences(ctx, c, table)
	}
	if r.Sequence != "" || r.Wide != nil {
		return nil, nil, temporal.ErrOneSlice
	}
	rows, err := fitter.NewRows()
	if err != nil {
		return nil, nil, err
	}
	notes, err := rows.Read(ctx, table, fit.ReadOptions{Missing: r.Missing, Weight: r.Weight, Intervention: r.Intervention, Progress: func(done, total float64) {
		c.report("reading", done, total)
	}})
	return rows, notes, err
}

// keep stores a network that a call has made, and returns the name that it got.
func (c *Call) keep(ctx context.Context, name string, n *model.Network) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	e, err := c.add(ctx, name, c.service.contentOf(n, nil))
	if err != nil {
		return "", err
	}
	return e.name, nil
}

// A LearnRequest learns a new model.
type LearnRequest struct {
	api.LearnRequest
	TableFile
	Seeding
	Name string `json:"name,omitempty"` // by default that of the file; if it is taken, a number is added
}

// A LearnResult describes the new model, and names it.
type LearnResult struct {
	api.LearnResult
	Model string `json:"model"`
}

// readToLearn completes a request, checks it, and reads its table.
func (c *Call) readToLearn(ctx context.Context, r *api.LearnRequest, check func() error, f *TableFile, seed uint64) (table *dataset.Table, notes []string, err error) {
	s := c.service
	r.Seed, r.Threads, r.MaxBytes, r.File = c.seed(seed), s.opt.Threads, s.shares.job, f.name()
	r.Report = c.report
	if err := check(); err != nil {
		return nil, nil, err
	}
	source, err := f.open(ctx, c, dataset.Options{})
	if err == nil {
		err = c.claim.Reserve(ctx, r.MaxBytes)
	}
	if err != nil {
		return nil, nil, err
	}
	c.report("reading", 0, 0)
	table, err = dataset.ReadAll(ctx, source, dataset.TableOptions{Missing: f.Missing, MaxBytes: r.MaxBytes})
	return table, source.Notes(), err
}

func learnNetwork(ctx context.Context, c *Call, r *LearnRequest) (*LearnResult, error) {
	name := cmp.Or(r.Name, stem(filepath.Base(r.File)), "learnt")
	if err := checkName(name); err != nil {
		return nil, err
	}
	table, notes, err := c.readToLearn(ctx, &r.LearnRequest, r.Check, &r.TableFile, r.Seed)
	if err != nil {
		return nil, err
	}
	learnt, err := r.Learn(ctx, table)
	if err != nil {
		return nil, err
	}
	result := &LearnResult{LearnResult: *learnt}
	result.Notes = append(result.Notes, notes...)
	result.Model, err = c.keep(ctx, name, learnt.Network)
	return result, err
}

// A ValidateRequest asks how well a way of learning predicts cases that it has not seen.
type ValidateRequest struct {
	api.ValidateRequest
	TableFile
	Seeding
}

func validate(ctx context.Context, c *Call, r *ValidateRequest) (*api.ValidateResult, error) {
	table, notes, err := c.readToLearn(ctx, &r.LearnRequest, r.Check, &r.TableFile, r.Seed)
	if err != nil {
		return nil, err
	}
	result, err := r.Validate(ctx, table)
	if err == nil {
		result.Notes = append(result.Notes, notes...)
	}
	return result, err
}

// A CompareRequest names the second of two networks.
type CompareRequest struct {
	Second string `json:"second"`
}

func compare(ctx context.Context, c *Call, r *CompareRequest) (*learn.Comparison, error) {
	other := c.service.NewCall(c.op)
	defer other.Close()
	other.Subject = r.Second
	first, errFirst := c.network(ctx)
	second, errSecond := other.network(ctx)
	if err := cmp.Or(errFirst, errSecond); err != nil {
		return nil, err
	}
	return learn.Compare(first, second)
}

// A ScoreRequest scores a graph, or the named model.
type ScoreRequest struct {
	api.ScoreRequest
	TableFormat
	Name string `json:"model,omitempty"`
}

func score(ctx context.Context, c *Call, r *ScoreRequest) (_ *api.ScoreResult, err error) {
	if c.Subject = r.Name; r.Name != "" {
		if r.Model, err = c.network(ctx); err != nil {
			return nil, err
		}
	}
	r.Threads, r.MaxBytes, r.Data.File = c.service.opt.Threads, c.service.shares.job, r.name()
	source, err := r.open(ctx, c, dataset.Options{Model: r.Model})
	if err == nil {
		err = c.claim.Reserve(ctx, r.MaxBytes)
	}
	if err != nil {
		return nil, err
	}
	return r.Score(ctx, source)
}
