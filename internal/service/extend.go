package service

import (
	"context"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/model"
)

// Define makes an operation that only one transport offers. It runs within the same limits as those of [Operations].
func Define[Q, R any](name string, traits Traits, handle func(context.Context, *Call, *Q) (R, error)) *Operation {
	return define(name, "", traits, handle)
}

// Network returns the model that the call names, if that is a network or a diagram.
func (c *Call) Network(ctx context.Context) (*model.Network, error) { return c.network(ctx) }

// Table starts to read the call's file.
func (c *Call) Table(ctx context.Context, f *TableFile, opt dataset.Options) (*dataset.Reader, error) {
	return f.open(ctx, c, opt)
}

// Export hands the call's model to write, as [api.ExportRequest.Answer] does.
func (c *Call) Export(ctx context.Context, r *api.ExportRequest, write func(*format.Document, format.ExportOptions) ([]string, error)) ([]string, error) {
	e, err := c.model(ctx)
	if err != nil {
		return nil, err
	}
	return r.Answer(ctx, &e.Document, e.compiled, write)
}
