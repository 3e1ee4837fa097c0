package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/fit"
	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/display"
	"github.com/juncture/juncture/internal/steps"
	"github.com/juncture/juncture/model"
	"github.com/juncture/juncture/temporal"
)

type fitFlags struct {
	*dataFlags
	api.FitRequest
	read                    fit.ReadOptions
	sequences               steps.Options
	pseudoCount, sampleSize float64
	tied                    []string
	output, to              string
	statistics, merge       bool
}

func (a *app) fitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fit MODEL DATA... -o OUT",
		Short: "Estimate a model's tables from data",
		Long: `Estimate a model's tables from data, and keep its arcs.

Complete rows are counted. If cells are missing, or a variable has no column, EM finds
a local optimum from the model's own tables. By default each row of each table also gets
one imaginary case, so that nothing has probability zero. DATA may be larger than memory.`,
		Example: `  juncture fit examples/robot.bif examples/lifts.csv --weight count -o robot.yaml
  juncture fit robot.yaml examples/lifts.csv --weight count --update -o robot.yaml
  juncture fit examples/robot.bif examples/lifts.csv --weight count --statistics -o shard.json
  juncture fit examples/robot.bif shard.json --merge -o robot.yaml`,
		Args: func(cmd *cobra.Command, args []string) error {
			return arguments("MODEL", "DATA")(cmd, args[:min(len(args), 2)])
		},
	}
	f, flags := &fitFlags{dataFlags: newDataFlags(cmd)}, cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "write the fitted model to `FILE`, whole or not at all")
	flags.StringVar(&f.to, "to", "", "write this `format`, whatever the extension")
	flags.Float64Var(&f.pseudoCount, "pseudo-count", 0, "add `X` cases to each cell; 0 is maximum likelihood (default: one case to each row)")
	flags.Float64Var(&f.sampleSize, "equivalent-sample-size", 0, "spread `X` cases over each table, as BDeu does")
	flags.BoolVar(&f.Update, "update", false, "add the data to the cases that the model's counts record")
	flags.Float64Var(&f.Experience, "experience", 0, "update, taking `N` cases to lie behind each row that has no count")
	flags.StringArrayVar(&f.Fixed, "fixed", nil, "keep the table of `VAR` as it is (repeatable)")
	flags.StringArrayVar(&f.tied, "tied", nil, "give the variables `A,B` one table (repeatable)")
	flags.BoolVar(&f.KeepZeros, "keep-zeros", false, "keep every probability of 0 in the model")
	flags.BoolVar(&f.SkipImpossible, "skip-impossible", false, "leave out, and count, the rows that what is kept rules out")
	flags.StringVar(&f.read.Weight, "weight", "", "the `COLUMN` that says how many cases each row stands for")
	flags.StringVar(&f.read.Intervention, "intervention", "", "the `COLUMN` that lists the variables that were set in each row")
	flags.IntVar(&f.Runs, "runs", 0, fmt.Sprintf("run EM `N` times, all but the first from random tables (default: %d with a hidden variable, or 1)", fit.DefaultRuns))
	flags.IntVar(&f.MaxIterations, "max-iterations", fit.DefaultMaxIterations, "stop each run of EM after `N` passes over the data")
	flags.Float64Var(&f.Tolerance, "tolerance", fit.DefaultTolerance, "stop EM when a round gains less than this `share` of the objective")
	flags.BoolVar(&f.statistics, "statistics", false, "write the data's statistics, for --merge, in place of a model")
	flags.BoolVar(&f.merge, "merge", false, "take DATA to be saved statistics")
	sequenceFlags(cmd, &f.sequences)
	_ = cmd.MarkFlagRequired("output")
	cmd.MarkFlagsMutuallyExclusive("pseudo-count", "equivalent-sample-size")
	for _, name := range []string{"weight", "intervention", "missing", "skip-impossible", "runs", "sequence", "wide"} {
		cmd.MarkFlagsMutuallyExclusive("merge", name)
	}
	completeFlag(cmd, "to", oneOf(format.Names()...))
	completeFlag(cmd, "fixed", a.completeNames(variablesOf))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if flags.Changed("pseudo-count") {
			f.PseudoCount = &f.pseudoCount
		} else if flags.Changed("equivalent-sample-size") {
			f.SampleSize = &f.sampleSize
		}
		if err := cmp.Or(a.checkOutput(f.output), f.check(args)); err != nil {
			return err
		}
		return withAdvice(a.fit(cmd.Context(), args[0], args[1:], f))
	}
	return cmd
}

func (f *fitFlags) check(paths []string) error {
	for _, x := range []float64{f.pseudoCount, f.sampleSize, f.Experience, f.Tolerance, float64(f.Runs)} {
		if !(x >= 0) || math.IsInf(x, 0) {
			return usagef("a prior, --experience, --tolerance and --runs must be finite and not negative, unlike %g", x)
		}
	}
	if f.MaxIterations < 1 {
		return usagef("--max-iterations must be at least 1")
	}
	if i := slices.Index(paths, "-"); i >= 0 && slices.Contains(paths[i+1:], "-") {
		return usagef("only one file can come from standard input")
	}
	if f.statistics {
		return checkNotInput(f.output, paths...)
	}
	return cmp.Or(checkModelOutput(f.output, f.to), checkNotInput(f.output, paths[1:]...))
}

// checkModelOutput refuses, before any long work, a model file that could not be written.
func checkModelOutput(path, to string) error {
	switch err := format.CheckWritable(path, to); {
	case err == nil:
		return nil
	case to == "":
		return usageError{fmt.Errorf("%w with --to", err)}
	default:
		return usageError{err}
	}
}

// withAdvice names the flag that gets past an error.
func withAdvice(err error) error {
	switch {
	case errors.Is(err, fit.ErrNoCounts):
		return fmt.Errorf("%w: give a number with --experience", err)
	case errors.Is(err, fit.ErrImpossible):
		return fmt.Errorf("%w; --skip-impossible leaves such rows out", err)
	}
	return err
}

func (a *app) fit(ctx context.Context, modelPath string, paths []string, f *fitFlags) error {
	n, err := a.loadNetwork(ctx, modelPath)
	if err != nil {
		return err
	}
	f.Fixed = splitNames(n, f.Fixed)
	for _, group := range f.tied {
		f.Tied = append(f.Tied, splitNames(n, []string{group}))
	}
	began, steps := time.Now(), 0.0
	var p *progress
	fitter, err := f.Fitter(n, fit.Options{Seed: a.seed, Threads: a.threads, MaxBytes: int64(a.maxMemory), Watch: func(fit.Step) {
		steps++
		p.update(steps, 0)
	}})
	if err != nil {
		return err
	}
	if f.merge {
		return a.merge(fitter, paths, f, began)
	}
	rows, notes, err := a.readSource(ctx, fitter, n, paths, f)
	if held, is := rows.(*fit.Rows); is {
		defer held.Close()
	}
	if err != nil {
		return err
	}
	p = a.progress("steps of EM")
	defer p.finish()
	if f.statistics {
		s, err := rows.Expect(ctx, fitter.Start())
		if p.finish(); err != nil {
			return err
		}
		return a.saveStatistics(s, fitter, f.output, notes)
	}
	result, err := fitter.Run(ctx, rows)
	if p.finish(); err != nil {
		return err
	}
	if result.Notes = append(notes, result.Notes...); !result.Converged {
		a.warn("EM was still improving when it reached --max-iterations")
	}
	return a.reportFit(result, f, began)
}

// readSource reads the data: sequences for a two-slice model, and otherwise rows, which must be closed even after an error.
func (a *app) readSource(ctx context.Context, fitter *fit.Fitter, n *model.Network, paths []string, f *fitFlags) (fit.Source, []string, error) {
	if n.Temporal != nil {
		return a.readSequences(ctx, n, paths, f)
	}
	if f.sequences.Sequence != "" || f.sequences.Wide != nil {
		return nil, nil, temporal.ErrOneSlice
	}
	rows, err := fitter.NewRows()
	if err != nil {
		return nil, nil, err
	}
	notes, err := a.readRows(ctx, rows, n, paths, f)
	return rows, notes, err
}

func (a *app) readRows(ctx context.Context, rows *fit.Rows, n *model.Network, paths []string, f *fitFlags) (notes []string, err error) {
	p := a.progress("reading")
	defer p.finish()
	for _, path := range paths {
		source, err := f.open(path, dataset.Options{Model: n})
		if err != nil {
			return nil, err
		}
		opt := f.read
		opt.Missing, opt.Progress = f.missing, p.update
		own, err := rows.Read(ctx, source, opt)
		if err = cmp.Or(err, source.Close()); err != nil {
			return nil, err
		}
		for _, note := range own {
			if len(paths) > 1 {
				note = path + ": " + note
			}
			notes = append(notes, note)
		}
	}
	return notes, nil
}

func (a *app) reportFit(fitted *fit.Result, f *fitFlags, began time.Time) error {
	result := api.NewFitResult(fitted, began)
	notes, err := format.WriteFile(f.output, f.to, fitted.Network)
	if err != nil {
		return err
	}
	result.Notes = append(result.Notes, notes...)
	for _, note := range result.Notes {
		a.note("note: %s", note)
	}
	switch {
	case a.json:
		return a.printJSON(result)
	case f.output == "-":
		return nil
	}
	method := "counting"
	if !result.Optimal {
		method = fmt.Sprintf("EM (runs: %d, iterations: %d), not converged", result.Runs, result.Iterations)
		if result.Converged {
			method = fmt.Sprintf("EM (runs: %d, iterations: %d), a local optimum", result.Runs, result.Iterations)
		}
	}
	table := a.table()
	for _, row := range [][2]string{
		{"rows", fmt.Sprintf("%s, of which %s incomplete", display.Count(float64(result.Rows)), display.Count(float64(result.Incomplete)))},
		{"cases", fmt.Sprintf("%.12g", result.Cases)},
		{"method", method},
		{"log-likelihood", fmt.Sprintf("%.4f", result.LogLikelihood)},
	} {
		table.Add(display.Cell{Text: row[0], Style: display.Strong}, display.Cell{Text: row[1]})
	}
	return table.Write(a.stdout)
}
