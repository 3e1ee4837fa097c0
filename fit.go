package juncture

import (
	"context"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/fit"
	"github.com/juncture/juncture/internal/steps"
	"github.com/juncture/juncture/temporal"
)

// Fit estimates the tables of n from the table of cases at path, which may have gaps,
// lack columns and be larger than memory. Package fit has weights, interventions and shards.
// For a two-slice model the table holds sequences, which must fit in memory: see package temporal.
func Fit(ctx context.Context, n *Network, path string, opt fit.Options) (*fit.Result, error) {
	fitter, err := fit.New(n, opt)
	if err != nil {
		return nil, err
	}
	table, err := dataset.Open(path, dataset.Options{Model: n, ByPosition: n.Temporal != nil})
	if err != nil {
		return nil, err
	}
	defer table.Close()
	var source fit.Source
	var notes []string
	if n.Temporal != nil {
		source, notes, err = readSequences(ctx, n, table, opt)
	} else {
		var rows *fit.Rows
		if rows, err = fitter.NewRows(); err != nil {
			return nil, err
		}
		defer rows.Close()
		source = rows
		notes, err = rows.Read(ctx, table, fit.ReadOptions{})
	}
	if err != nil {
		return nil, err
	}
	result, err := fitter.Run(ctx, source)
	if err != nil {
		return nil, err
	}
	result.Notes = append(notes, result.Notes...)
	return result, nil
}

func readSequences(ctx context.Context, n *Network, table *dataset.Reader, opt fit.Options) (_ fit.Source, notes []string, err error) {
	m, err := temporal.Compile(n, temporal.Options{MaxBytes: opt.MaxBytes, Threads: opt.Threads, Seed: opt.Seed})
	if err != nil {
		return nil, nil, err
	}
	sequences, err := steps.ReadAll(ctx, m, table, steps.Options{Note: func(note string) { notes = append(notes, note) }})
	if err != nil {
		return nil, nil, err
	}
	source, err := m.NewSource(sequences)
	if err != nil {
		return nil, nil, err
	}
	source.SkipImpossible = opt.SkipImpossible
	return source, notes, nil
}
