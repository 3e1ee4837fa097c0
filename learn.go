package juncture

import (
	"context"
	"slices"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/learn"
)

// Learn finds a network, arcs and tables, for the table of cases at path. Numeric columns are binned,
// and cells may be missing. The notes tell what was left out or limited the search.
// Package learn has weights, other bins, scores and the bootstrap.
func Learn(ctx context.Context, path string, opt learn.Options) (n *Network, notes []string, err error) {
	source, err := dataset.Open(path, dataset.Options{})
	if err != nil {
		return nil, nil, err
	}
	defer source.Close()
	table, err := dataset.ReadAll(ctx, source, dataset.TableOptions{MaxBytes: opt.MaxBytes})
	if err != nil {
		return nil, nil, err
	}
	schema, data, err := learn.Prepare(table, learn.DataOptions{Class: opt.Class, File: path})
	if err != nil {
		return nil, nil, err
	}
	found, err := learn.Model(ctx, data, opt)
	if err != nil {
		return nil, nil, err
	}
	return found.Network, slices.Concat(source.Notes(), schema.Notes, found.Notes), nil
}
