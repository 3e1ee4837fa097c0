package cluster

import (
	"context"
	"errors"

	"github.com/juncture/juncture/fit"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/count"
	"github.com/juncture/juncture/learn"
	"github.com/juncture/juncture/model"
)

// A LearnRequest learns a network from some files.
type LearnRequest struct {
	api.LearnRequest
	Files
}

// Begin starts to learn.
func (r *LearnRequest) Begin() (*Job, error) {
	switch {
	case r.Hidden:
		return nil, errors.New("hidden variables cannot be sought in shards")
	case r.Bootstrap > 0 && r.Seconds > 0:
		return nil, errors.New("a bootstrap on shards takes no time limit: choose fewer replicates or a quicker method")
	}
	if err := r.Check(); err != nil {
		return nil, err
	}
	return start(r.Files, r.learn)
}

func (r *LearnRequest) learn(ctx context.Context, j *Job) (*Outcome, error) {
	opt, census := r.DataOptions(), new(learn.Census)
	answers, err := j.pass(ctx, question{Census: &opt})
	for i := 0; err == nil && i < len(answers); i++ {
		err = census.Add(&answers[i].Census, opt)
	}
	if err != nil {
		return nil, err
	}
	opt.File = "the shards"
	schema, err := census.Describe(opt)
	if err != nil {
		return nil, err
	}
	shards := &remote{job: j, schema: &learn.Schema{
		Variables: schema.Variables, Weight: schema.Weight, Intervention: schema.Intervention, Missing: tokens(schema.Missing),
	}}
	for _, a := range answers {
		shards.rows = append(shards.rows, a.Census.Rows)
	}
	result, err := r.LearnFrom(ctx, schema, &learn.Data{Variables: schema.Variables, Gaps: census.Gaps, Remote: shards}, census.Rows)
	if err != nil {
		return nil, err
	}
	result.Notes = append(result.Notes, j.readingNotes()...)
	return &Outcome{result.Network, result}, nil
}

// A remote is the shards as package learn sees them.
type remote struct {
	job     *Job
	schema  *learn.Schema
	rows    []int // by shard
	filling *filling
}

func (r *remote) Extent(ctx context.Context) (total count.Extent, err error) {
	answers, err := r.job.pass(ctx, question{Schema: r.schema, Filling: r.filling, Extent: true})
	for _, a := range answers {
		total.Add(a.Extent)
	}
	return total, err
}

func (r *remote) Count(ctx context.Context, queries []count.Query) ([]count.Cells, error) {
	answers, err := r.job.pass(ctx, question{Schema: r.schema, Filling: r.filling, Queries: queries})
	totals := make([]count.Cells, len(queries))
	for _, a := range answers {
		for i, counts := range a.Counts {
			totals[i].Add(queries[i], counts)
		}
	}
	return totals, err
}

func (r *remote) Replicates(ctx context.Context, opt learn.Options, n int) (classes [][][2]int, err error) {
	round := Round{Tasks: make([][]byte, n)}
	for number := range round.Tasks {
		q := question{Reading: r.job.reading, Schema: r.schema, Replicate: &replicate{number, opt}}
		if round.Tasks[number], err = encode(q); err != nil {
			return nil, err
		}
	}
	answers, err := r.job.ask(ctx, round, n)
	for _, a := range answers {
		classes = append(classes, a.Class)
	}
	return classes, err
}

func (r *remote) Source(n *model.Network) (fit.Source, error) {
	return r.job.source(question{Schema: r.schema, Filling: r.filling}, n, new(api.FitRequest))
}

func (r *remote) Complete(n *model.Network, draws float64, seed uint64) (learn.Remote, error) {
	variables, err := encode(n.Variables)
	filled := *r
	filled.filling = &filling{Network: variables, Draws: draws}
	for _, rows := range r.rows {
		filled.filling.Seeds, seed = append(filled.filling.Seeds, seed), seed+uint64(rows)
	}
	return &filled, err
}
