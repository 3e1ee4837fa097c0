package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/fit"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/steps"
	"github.com/juncture/juncture/model"
	"github.com/juncture/juncture/temporal"
)

// This file has what several commands need for two-slice models.

func (a *app) temporalOptions() temporal.Options {
	return temporal.Options{MaxBytes: int64(a.maxMemory), Threads: a.threads, Seed: a.seed}
}

// sequenceFlags adds the flags that say how a table holds sequences.
func sequenceFlags(cmd *cobra.Command, opt *steps.Options) {
	cmd.Flags().StringVar(&opt.Sequence, "sequence", "", "the `COLUMN` that tells sequences apart (default: one named sequence, if there is one)")
	cmd.Flags().StringArrayVar(&opt.Wide, "wide", nil, "take each row as a sequence, with the steps of `VAR=FIRST:LAST` in those columns (repeatable)")
}

func (a *app) senseFlag(cmd *cobra.Command, sense *[]string) {
	cmd.Flags().StringArrayVar(sense, "sense", nil, "let later decisions know `VAR` (repeatable; default: the chance variables that nothing depends on)")
	completeFlag(cmd, "sense", a.completeNames(variablesOf))
}

// readSequences reads the data that a two-slice model is fitted to. No sequence runs on from one file to the next.
func (a *app) readSequences(ctx context.Context, n *model.Network, paths []string, f *fitFlags) (_ fit.Source, notes []string, err error) {
	if f.read.Intervention != "" {
		return nil, nil, usagef("--intervention is not for a two-slice model")
	}
	defer a.progress("reading").finish()
	m, err := temporal.Compile(n, a.temporalOptions())
	if err != nil {
		return nil, nil, err
	}
	var sequences []*temporal.Sequence
	for _, path := range paths {
		opt := f.sequences
		opt.Missing, opt.Weight, opt.Note = f.missing, f.read.Weight, func(note string) {
			if len(paths) > 1 {
				note = path + ": " + note
			}
			notes = append(notes, note)
		}
		source, err := f.open(path, dataset.Options{Model: n, ByPosition: true})
		if err != nil {
			return nil, nil, err
		}
		own, err := steps.ReadAll(ctx, m, source, opt)
		if err = cmp.Or(err, source.Close()); err != nil {
			return nil, nil, err
		}
		sequences = append(sequences, own...)
	}
	source, err := m.NewSource(sequences)
	if err != nil {
		return nil, nil, err
	}
	source.SkipImpossible = f.SkipImpossible
	return source, append(notes, fmt.Sprintf("sequences: %d", len(sequences))), nil
}

func (a *app) sampleSequences(ctx context.Context, n *model.Network, request *api.SampleRequest, steps int, out io.Writer, format string) error {
	if steps < 1 {
		return usagef("a two-slice model is sampled in sequences: give their length, at least 1, with --steps")
	}
	m, err := temporal.Compile(n, a.temporalOptions())
	if err != nil {
		return err
	}
	writer, err := dataset.NewWriter(out, format, api.SequenceFields(m))
	if err != nil {
		return err
	}
	p, done := a.progress("sampling"), 0
	defer p.finish()
	err = request.StreamSequences(ctx, m, steps, func(rows *dataset.Rows) error {
		done += rows.N
		p.update(float64(done), float64(request.Rows)*float64(steps))
		return writer.Write(rows)
	})
	if err != nil {
		return err
	}
	return writer.Close()
}
