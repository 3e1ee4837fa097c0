package pipe

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/atomicfile"
	"github.com/juncture/juncture/internal/cluster"
	"github.com/juncture/juncture/internal/predict"
	"github.com/juncture/juncture/internal/service"
)

// clusterOperations serve juncture.dask. The first three run beside its client, and the others beside its workers.
func (s *session) clusterOperations() []*service.Operation {
	return []*service.Operation{
		service.Define("cluster-fit", service.OnModel, s.beginFit),
		service.Define("cluster-learn", 0, s.beginLearning),
		service.Define("cluster-step", service.TakesFile, s.step),
		service.Define("cluster-worker", service.Instant, s.addWorker),
		service.Define("cluster-answer", 0, s.answerRound),
		service.Define("cluster-predict", service.OnModel, predictFile),
	}
}

func (s *session) beginFit(ctx context.Context, c *service.Call, r *cluster.FitRequest) (string, error) {
	n, err := c.Network(ctx)
	if err != nil {
		return "", err
	}
	seed, _, _ := c.Settings()
	return s.keepJob(r.Begin(n, seed))
}

func (s *session) beginLearning(_ context.Context, c *service.Call, r *cluster.LearnRequest) (string, error) {
	r.Seed, r.Threads, r.MaxBytes = c.Settings()
	return s.keepJob(r.Begin())
}

func (s *session) keepJob(job *cluster.Job, err error) (string, error) {
	if err != nil {
		return "", err
	}
	return s.kept.add(job), nil
}

// A stepResult is a round, or else the job's model as JSON text, and its report.
type stepResult struct {
	cluster.Round
	Model  string `json:"model,omitempty"`
	Report any    `json:"report,omitempty"`
}

func (s *session) step(ctx context.Context, c *service.Call, _ *none) (*stepResult, error) {
	job, err := find[*cluster.Job](&s.kept, c.Subject)
	if err != nil {
		return nil, err
	}
	round, outcome, err := job.Step(ctx, c.File)
	if err != nil || outcome == nil {
		return &stepResult{Round: round}, err
	}
	var text bytes.Buffer
	_, err = format.Write(&text, "json", outcome.Network)
	return &stepResult{Model: text.String(), Report: outcome.Report}, err
}

func (s *session) addWorker(context.Context, *service.Call, *none) (string, error) {
	return s.kept.add(new(cluster.Worker)), nil
}

func (s *session) answerRound(ctx context.Context, c *service.Call, a *cluster.Assignment) (*service.File, error) {
	worker, err := find[*cluster.Worker](&s.kept, c.Subject)
	if err != nil {
		return nil, err
	}
	answers, err := worker.Answer(ctx, a)
	return &service.File{Data: answers}, err
}

type predictFileRequest struct {
	cluster.Reading
	Path    string   `json:"path"`
	Output  string   `json:"output"`
	To      string   `json:"to"`
	Targets []string `json:"targets"`
	Impute  bool     `json:"impute"`
	Threads int      `json:"threads"`
}

type predictFileResult struct {
	Cases      int      `json:"cases"`
	Impossible int      `json:"impossible"`
	Notes      []string `json:"notes"`
}

// predictFile streams one file's results to another, which is written whole or not at all.
func predictFile(ctx context.Context, c *service.Call, r *predictFileRequest) (result predictFileResult, err error) {
	if r.Impute && len(r.Targets) > 0 {
		return result, errors.New("impute takes no targets")
	}
	m, err := c.Compiled(ctx)
	if err != nil {
		return result, err
	}
	opt := predict.Options{Impute: r.Impute, Missing: r.Missing, Format: r.To, Method: api.DefaultMethod, Threads: r.Threads}
	opt.Targets, err = m.Network().FindAll(r.Targets)
	if err = errors.Join(err, dataset.CheckWritable(r.To)); err != nil {
		return result, err
	}
	cases, err := dataset.Open(r.Path, dataset.Options{Format: r.Format, Sheet: r.Sheet, Encoding: r.Encoding, Model: m.Network(), ByPosition: true})
	if err != nil {
		return result, err
	}
	defer cases.Close()
	err = atomicfile.Write(r.Output, func(w io.Writer) error {
		summary, err := predict.Run(ctx, m.Tree(), cases, w, opt)
		if err == nil {
			result = predictFileResult{summary.Cases, summary.Impossible, append([]string{}, summary.Notes()...)}
		}
		return err
	})
	return result, err
}
