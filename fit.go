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
	if n.Temporal != nil {
		return fitSequences(ctx, fitter, n, path, opt)
	}
	rows, err := fitter.NewRows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	source, err := dataset.Open(path, dataset.Options{Model: n})
	if err != nil {
		return nil, err
	}
	defer source.Close()
	notes, err := rows.Read(ctx, source, fit.ReadOptions{})
	if err != nil {
		return nil, err
	}
	result, err := fitter.Run(ctx, rows)
	if err != nil {
		return nil, err
	}
	result.Notes = append(notes, result.Notes...)
	return result, nil
}

func fitSequences(ctx context.Context, fitter *fit.Fitter, n *Network, path string, opt fit.Options) (*fit.Result, error) {
	m, err := temporal.Compile(n, temporal.Options{MaxBytes: opt.MaxBytes, Threads: opt.Threads, Seed: opt.Seed})
	if err != nil {
		return nil, err
	}
	table, err := dataset.Open(path, dataset.Options{Model: n, ByPosition: true})
	if err != nil {
		return nil, err
	}
	defer table.Close()
	var notes []string
	sequences, err := steps.ReadAll(ctx, m, table, steps.Options{Note: func(note string) { notes = append(notes, note) }})
	if err != nil {
		return nil, err
	}
	source, err := m.NewSource(sequences)
	if err != nil {
		return nil, err
	}
	source.SkipImpossible = opt.SkipImpossible
	result, err := fitter.Run(ctx, source)
	if err != nil {
		return nil, err
	}
	result.Notes = append(notes, result.Notes...)
	return result, nil
}
