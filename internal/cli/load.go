package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/juncture/juncture"
	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/model"
)

// loadNetwork is [app.loadDocument] for a file that must hold a network.
func (a *app) loadNetwork(ctx context.Context, path string) (*model.Network, error) {
	doc, err := a.loadDocument(ctx, path, false)
	if err != nil {
		return nil, err
	}
	return doc.AsNetwork()
}

// loadDocument reads the model at path, in the format that --format or its extension
// names, and shows any warnings. With tables, it takes a table of data for an MDP.
func (a *app) loadDocument(ctx context.Context, path string, tables bool) (*format.Document, error) {
	p := a.progress("reading")
	doc, err := format.ReadDocumentFile(ctx, path, format.ReadOptions{Format: a.format, Tables: tables})
	p.finish()
	switch {
	case ctx.Err() != nil: // short work would not notice
		return nil, ctx.Err()
	case err == nil:
		a.warn(doc.Warnings...)
		return doc, nil
	case !errors.Is(err, format.ErrUnknown):
		return nil, err
	case a.format != "":
		return nil, usageError{err}
	case dataset.FormatOf(path) != "":
		return nil, fmt.Errorf("%s is a table, but a model belongs here: 'juncture learn' makes one from a table", path)
	}
	return nil, fmt.Errorf("%w with --format", err)
}

// compiler returns a function that compiles n for one query, for a request that may not need it.
func (a *app) compiler(ctx context.Context, n *model.Network, p *progress) func() (*juncture.Model, error) {
	return func() (*juncture.Model, error) {
		opt := a.treeOptions()
		opt.Progress, opt.FewQueries = p.update, true
		return juncture.Compile(ctx, n, opt)
	}
}
