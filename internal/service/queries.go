package service

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/juncture/juncture"
	"github.com/juncture/juncture/belief"
	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/decision"
	"github.com/juncture/juncture/decision/tree"
	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/predict"
	"github.com/juncture/juncture/model"
)

func infer(ctx context.Context, c *Call, r *api.InferRequest) (any, error) {
	e, err := c.model(ctx)
	if err != nil {
		return nil, err
	}
	if e.Beliefs != nil {
		return withinReserve(ctx, c, true, func(bytes int64) (any, error) {
			return r.AnswerBeliefs(ctx, e.Beliefs, belief.Options{MaxBytes: bytes, Seed: c.service.opt.Seed})
		})
	}
	m, err := c.compiled(ctx)
	if err == nil {
		err = c.reserveFor(ctx, r)
	}
	if err != nil {
		return nil, err
	}
	return r.Answer(ctx, m)
}

func info(ctx context.Context, c *Call, _ *api.InfoRequest) (any, error) {
	e, err := c.model(ctx)
	if err != nil {
		return nil, err
	}
	return api.Describe(ctx, &e.Document, e.compiled, graph.Options{Seed: c.service.opt.Seed, Effort: 1e7})
}

func draw(ctx context.Context, c *Call, r *api.DrawRequest) (*File, error) {
	e, err := c.model(ctx)
	if err = cmp.Or(err, r.Settle()); err != nil {
		return nil, err
	}
	if err := r.Suits(&e.Document); err != nil {
		return nil, err
	}
	compile := func() (*juncture.Model, error) { return c.compiled(ctx) }
	write, err := r.Draw(ctx, &e.Document, compile, tree.Options{Engine: c.service.treeOptions()})
	if err != nil {
		return nil, err
	}
	b := c.newBuffer(ctx)
	err = write(b)
	return &File{Name: c.Subject + "." + r.To, Data: b.data}, err
}

func layOut(ctx context.Context, _ *Call, r *api.LayoutRequest) (*api.LayoutResult, error) {
	return r.Answer(ctx)
}

// A DecideRequest solves an influence diagram or a decision tree.
type DecideRequest struct {
	api.DecideRequest
	Search
	Tree bool `json:"tree,omitempty"` // expand a diagram into a decision tree, and roll that back
}

func decide(ctx context.Context, c *Call, r *DecideRequest) (any, error) {
	e, err := c.model(ctx)
	if err != nil {
		return nil, err
	}
	opt, asTree := c.service.treeOptions(), e.Tree != nil || r.Tree && e.Network != nil
	limit, err := r.limit()
	switch {
	case err != nil:
		return nil, err
	case r.MaxListed < 0:
		return nil, errors.New("max_listed must not be negative")
	case asTree && (r.Strategy != nil || r.Marginals || len(r.Targets) > 0 || r.AsksForInformation()):
		return nil, errors.New("a strategy, marginals and information are for influence diagrams, and do not apply to a decision tree")
	case asTree:
		return r.AnswerTree(ctx, &e.Document, tree.Options{Engine: opt})
	case e.Network == nil:
		return nil, c.wrongKind()
	}
	// A search could find less with less memory, so it gets all at once.
	return withinReserve(ctx, c, !r.Forgets(e.Network), func(bytes int64) (any, error) {
		return r.Answer(ctx, e.Network, decision.Options{MaxBytes: bytes, MaxWork: opt.MaxWork, Threads: opt.Threads, Seed: c.seed(r.Seed), Time: limit})
	})
}

// withinReserve runs work that keeps to a limit on memory, but does not claim what it takes.
// Most such work needs little, so it may be tried with little first, and then waits for nobody.
func withinReserve[R any](ctx context.Context, c *Call, tryLittle bool, work func(bytes int64) (R, error)) (result R, err error) {
	s := c.service
	if tryLittle && s.opt.Memory > 0 {
		if result, err := work(max(s.shares.query/int64(2*s.opt.Concurrency), 1)); !errors.Is(err, model.ErrLimit) {
			return result, err
		}
	}
	if err := c.claim.Reserve(ctx, s.shares.query); err != nil {
		return result, err
	}
	return work(s.shares.query)
}

var errNegativeRows = errors.New("the number of rows must not be negative")

// A SampleRequest asks for a table of cases.
type SampleRequest struct {
	api.SampleRequest
	// Count hides Rows, so that none can be told from the default.
	Count *int   `json:"rows,omitempty"`
	To    string `json:"to,omitempty"` // the table's format; "" means CSV
	// Steps is the length of each of a two-slice model's sequences, whose number is then Rows.
	Steps int `json:"steps,omitempty"`
}

func sample(ctx context.Context, c *Call, r *SampleRequest) (*File, error) {
	if r.Rows = api.DefaultRows; r.Count != nil {
		r.Rows = *r.Count
	}
	if r.Rows < 0 {
		return nil, errNegativeRows
	}
	r.Seed = c.seed(r.Seed)
	fields, stream, err := r.source(ctx, c)
	if err != nil {
		return nil, err
	}
	b, to := c.newBuffer(ctx), cmp.Or(strings.ToLower(r.To), dataset.CSV)
	writer, err := dataset.NewWriter(b, to, fields)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(stream(writer.Write), writer.Close()); err != nil {
		return nil, err
	}
	return &File{Name: "sample." + to, Data: b.data}, nil
}

type rowSink = func(*dataset.Rows) error

// source returns the sample's columns, and the function that draws its rows.
func (r *SampleRequest) source(ctx context.Context, c *Call) ([]dataset.Field, func(rowSink) error, error) {
	n, err := c.network(ctx)
	if err != nil {
		return nil, nil, err
	}
	if n.Temporal == nil && r.Steps == 0 {
		m, err := c.compiled(ctx)
		return api.SampleFields(n), func(write rowSink) error { return r.Stream(ctx, m, write) }, err
	}
	m, err := c.twoSlices(ctx, c.service.shares.query)
	if err != nil {
		return nil, nil, err
	}
	if r.Steps < 1 {
		return nil, nil, errors.New(`a two-slice model is sampled in sequences: give their length, at least 1, in "steps"`)
	}
	return api.SequenceFields(m), func(write rowSink) error { return r.StreamSequences(ctx, m, r.Steps, write) }, nil
}

// A PredictRequest asks for a result for each row of a table. A target's own column is not evidence.
type PredictRequest struct {
	TableFile
	Targets []string `json:"targets,omitempty"`
	Impute  bool     `json:"impute,omitempty"` // fill the gaps, in place of Targets
	To      string   `json:"to,omitempty"`     // the results' format; "" means JSON lines for those, and otherwise CSV
}

func predictTable(ctx context.Context, c *Call, r *PredictRequest) (*File, error) {
	if r.Impute && len(r.Targets) > 0 {
		return nil, errors.New("impute takes no targets")
	}
	m, err := c.compiled(ctx)
	if err != nil {
		return nil, err
	}
	opt := predict.Options{Impute: r.Impute, Missing: r.Missing, Method: api.DefaultMethod, Threads: c.service.opt.Threads}
	if opt.Targets, err = m.Network().FindAll(r.Targets); err != nil {
		return nil, err
	}
	cases, err := r.open(ctx, c, dataset.Options{Model: m.Network(), ByPosition: true})
	if err != nil {
		return nil, err
	}
	if opt.Format, err = resultFormat(r.To, cases); err != nil {
		return nil, err
	}
	b := c.newBuffer(ctx)
	summary, err := predict.Run(ctx, m.Tree(), cases, b, opt)
	if err != nil {
		return nil, err
	}
	return &File{Name: "results." + opt.Format, Data: b.data, Notes: summary.Notes()}, nil
}
