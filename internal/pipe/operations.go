package pipe

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/draw"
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
		service.Define("draw-network", service.OnModel, drawNetwork),
		service.Define("draw-tree", service.OnModel|service.Instant, s.drawTree),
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
	targets, errTargets := api.Variables(n, r.Targets)
	variables, err := dataset.NewMatcher(n, nil).Variables(r.Columns)
	read := make([]bool, len(variables))
	for column, v := range variables {
		read[column] = v >= 0 && !slices.Contains(targets, v)
	}
	return read, cmp.Or(errTargets, err)
}

type drawRequest struct {
	api.Evidence
	// Marginals are drawn as bars. They come from an earlier result, so that nothing is worked out twice.
	Marginals map[string][]float64 `json:"marginals"`
}

func drawNetwork(ctx context.Context, c *service.Call, r *drawRequest) (*service.File, error) {
	n, err := c.Network(ctx)
	if err != nil {
		return nil, err
	}
	opt := draw.Options{Evidence: r.Observed(), Marginals: make([][]float64, len(n.Variables))}
	for name, marginal := range r.Marginals {
		v, err := n.Find(name)
		if err != nil {
			return nil, err
		}
		opt.Marginals[v] = marginal
	}
	drawing, err := draw.Network(n, opt)
	if err != nil {
		return nil, err
	}
	return svg(ctx, drawing.WriteSVG)
}

// drawTree draws what decide makes of a decision tree. It is instant because decide takes a turn of its own.
func (s *session) drawTree(ctx context.Context, c *service.Call, r *json.RawMessage) (*service.File, error) {
	decide := s.service.NewCall(s.byName["decide"])
	defer decide.Close()
	decide.Subject, decide.Request = c.Subject, *r
	result, err := decide.Run(ctx)
	if err != nil {
		return nil, err
	}
	tree, ok := result.(*api.TreeResult)
	if !ok {
		return nil, fmt.Errorf("%q is not a decision tree", c.Subject)
	}
	drawing, err := draw.DecisionTree(c.Subject, tree.Solution)
	if err != nil {
		return nil, err
	}
	return svg(ctx, drawing.WriteSVG)
}

func svg(ctx context.Context, write func(context.Context, io.Writer) error) (*service.File, error) {
	var text bytes.Buffer
	err := write(ctx, &text)
	return &service.File{Data: text.Bytes()}, err
}
