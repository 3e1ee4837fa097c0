package pipe

import (
	"cmp"
	"context"
	"slices"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/service"
)

// operations lists what the pipe offers beyond the service. A result is sent as JSON, unless it is a
// [*service.File]. An operation that leaves something for later calls puts it in s.kept.
func (s *session) operations() []*service.Operation {
	return []*service.Operation{
		service.Define("write", service.OnModel, write),
		service.Define("table", service.OnModel, table),
		service.Define("evidence-columns", service.OnModel, evidenceColumns),
		service.Define("release", service.Instant, s.kept.release),
	}
}

type none struct{}

type writeRequest struct {
	api.ExportRequest
	Path string `json:"path"`
}

// write saves a model at any path, whole or not at all.
func write(ctx context.Context, c *service.Call, r *writeRequest) (*service.File, error) {
	notes, err := c.Export(ctx, &r.ExportRequest, func(doc *format.Document, opt format.ExportOptions) ([]string, error) {
		return format.ExportFile(r.Path, doc, opt)
	})
	return &service.File{Notes: notes}, err
}

type tableRequest struct {
	Variable string `json:"variable"`
}

// table returns a variable's table in full, with the last parent changing fastest.
func table(ctx context.Context, c *service.Call, r *tableRequest) ([]float64, error) {
	n, err := c.Network(ctx)
	if err != nil {
		return nil, err
	}
	v, err := n.Find(r.Variable)
	if err != nil {
		return nil, err
	}
	return n.FullTable(v)
}

type columnsRequest struct {
	Columns []string `json:"columns"`
	Targets []string `json:"targets"`
}

// evidenceColumns tells which columns predict would read, so that the cells of the others need not be sent.
func evidenceColumns(ctx context.Context, c *service.Call, r *columnsRequest) ([]bool, error) {
	n, err := c.Network(ctx)
	if err != nil {
		return nil, err
	}
	targets, errTargets := n.FindAll(r.Targets)
	variables, err := dataset.NewMatcher(n, nil).Variables(r.Columns)
	read := make([]bool, len(variables))
	for column, v := range variables {
		read[column] = v >= 0 && !slices.Contains(targets, v)
	}
	return read, cmp.Or(errTargets, err)
}
