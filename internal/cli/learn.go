package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/learn"
)

type learnFlags struct {
	*columnFlags
	request                    api.LearnRequest
	required, forbidden, tiers []string
	initial, output, to        string
	pseudoCount                float64
	time                       time.Duration
}

func (a *app) learnCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "learn DATA -o OUT",
		Short: "Find a network, arcs and tables, that explains a table",
		Long: `Find a network, arcs and tables, that explains a table.

Numeric columns are binned, identifiers are left out, and cells may be missing. The
search ends by itself, proves its result the best if the problem is small, and keeps
the network thin enough to query.`,
		Example: `  juncture learn examples/lifts.csv --weight count -o robot.yaml
  juncture learn examples/lifts.csv --weight count --tier battery,liftable --tier gauge,moves -o robot.yaml
  juncture learn examples/lifts.csv --weight count --bootstrap 100 -o robot.yaml
  juncture learn examples/lifts.csv --weight count --method tan --class moves -o robot.yaml`,
		Args: arguments("DATA"),
	}
	f, flags := newLearnFlags(cmd), cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "write the model to `FILE`, whole or not at all")
	flags.StringVar(&f.to, "to", "", "write this `format`, whatever the extension")
	_ = cmd.MarkFlagRequired("output")
	completeFlag(cmd, "to", oneOf(format.Names()...))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := cmp.Or(a.checkOutput(f.output), checkModelOutput(f.output, f.to)); err != nil {
			return err
		}
		if err := a.completeRequest(cmd, f, args[0]); err != nil {
			return err
		}
		if err := f.request.Check(); err != nil {
			return usageError{err}
		}
		return withColumnAdvice(a.learn(cmd.Context(), args[0], f))
	}
	return cmd
}

// newLearnFlags adds the flags that say how a network is learnt.
func newLearnFlags(cmd *cobra.Command) *learnFlags {
	f, flags := &learnFlags{columnFlags: newColumnFlags(cmd)}, cmd.Flags()
	r := &f.request
	flags.StringArrayVar(&f.options.Only, "columns", nil, "learn from the columns `A,B` alone (repeatable)")
	flags.StringArrayVar(&f.options.Drop, "drop", nil, "leave out `COLUMN` (repeatable)")
	flags.StringVar((*string)(&r.Method), "method", string(learn.Auto), "search by this `method`: auto, exact, order, hill-climbing, tabu, pc, chow-liu, tan, naive-bayes or given")
	flags.StringVar((*string)(&r.Score), "score", string(learn.BIC), "maximise this `score`: bic, aic, bdeu or k2")
	sampleSizeFlag(cmd, &r.SampleSize)
	flags.Float64Var(&r.Alpha, "alpha", learn.DefaultAlpha, "the `level` of the tests of pc")
	flags.StringVar(&r.Class, "class", "", "the `COLUMN` that tan, naive-bayes and supervised bins predict, or the root of chow-liu")
	flags.DurationVar(&f.time, "time", 0, "search for this long, such as 1m (default: until the search ends by itself)")
	flags.StringArrayVar(&f.required, "required", nil, "keep the arc `'A->B'` (repeatable)")
	flags.StringArrayVar(&f.forbidden, "forbidden", nil, "never add the arc `'A->B'` (repeatable)")
	flags.StringArrayVar(&f.tiers, "tier", nil, "let no arc lead from a later tier into the columns `A,B` (repeatable, earliest first)")
	flags.IntVar(&r.MaxParents, "max-parents", 0, "give no variable more than `N` parents")
	flags.IntVar(&r.MaxTreewidth, "max-treewidth", 0, "keep the treewidth within `N`")
	flags.Float64Var(&r.MaxCells, "max-cells", learn.DefaultMaxCells, "keep the junction tree within `N` cells; inf lifts the bound")
	flags.BoolVar(&r.Hidden, "hidden", false, "also propose hidden variables, and keep those that shorten the description")
	flags.StringVar(&f.initial, "initial", "", "search from the arcs of this `MODEL`")
	flags.IntVar(&r.Bootstrap, "bootstrap", 0, "average `N` searches on resampled cases, and report the strength of each arc")
	flags.Float64Var(&r.Threshold, "threshold", 0.5, "with --bootstrap, keep the arcs stronger than this `share`")
	flags.Float64Var(&f.pseudoCount, "pseudo-count", 0, "add `X` cases to each cell of the tables; 0 is maximum likelihood (default: one case to each row)")
	completeFlag(cmd, "method", oneOfThese(learn.Methods()))
	completeFlag(cmd, "score", oneOfThese(learn.Scores()))
	return f
}

func sampleSizeFlag(cmd *cobra.Command, size *float64) {
	cmd.Flags().Float64Var(size, "equivalent-sample-size", 1, "the `N` imaginary cases of the bdeu score")
}

// completeRequest adds to the request all that does not need the table's columns.
func (a *app) completeRequest(cmd *cobra.Command, f *learnFlags, path string) (err error) {
	r, flags := &f.request, cmd.Flags()
	if flags.Changed("pseudo-count") {
		r.PseudoCount = &f.pseudoCount
	}
	for _, name := range []string{"max-parents", "max-treewidth", "max-cells", "alpha", "threshold", "equivalent-sample-size"} {
		if flags.Changed(name) && flags.Lookup(name).Value.String() == "0" { // the library would take its default
			return usagef("--%s must be more than 0", name)
		}
	}
	r.Seconds, r.Seed, r.Threads, r.MaxBytes = f.time.Seconds(), a.seed, a.threads, int64(a.maxMemory)
	if r.Data.DataOptions, err = f.parse(path); err != nil {
		return err
	}
	if err := cmp.Or(respell(&r.Method, learn.ParseMethod), respell(&r.Score, learn.ParseScore)); err != nil {
		return err
	}
	if r.Required, err = parseArcs(f.required); err != nil {
		return err
	}
	if r.Forbidden, err = parseArcs(f.forbidden); err != nil {
		return err
	}
	if f.initial != "" {
		n, err := a.loadNetwork(cmd.Context(), f.initial)
		if err != nil {
			return err
		}
		if r.Initial, err = learn.ArcsOf(n); err != nil {
			return fmt.Errorf("%s: %w", f.initial, err)
		}
	}
	return nil
}

func parseArcs(texts []string) (arcs []learn.Arc, err error) {
	for _, text := range texts {
		from, to, ok := strings.Cut(text, "->")
		if !ok {
			return nil, usagef("%q is not an arc: write 'A->B', in quotes so that the shell leaves > alone", text)
		}
		arcs = append(arcs, learn.Arc{From: strings.TrimSpace(from), To: strings.TrimSpace(to)})
	}
	return arcs, nil
}

// withTable reads the table, completes the request by its columns, and shows the progress of the work. It returns the reader's notes.
func (a *app) withTable(ctx context.Context, path string, f *learnFlags, work func(*dataset.Table) error) ([]string, error) {
	p := a.progress("reading")
	defer p.finish()
	source, err := f.open(path, dataset.Options{})
	if err != nil {
		return nil, err
	}
	defer source.Close()
	r := &f.request
	if r.MaxBytes > 0 { // or garbage would come to as much again
		limitHeap(r.MaxBytes)
	}
	table, err := dataset.ReadAll(ctx, source, dataset.TableOptions{Missing: f.missing, MaxBytes: r.MaxBytes, Progress: p.update})
	if err != nil {
		return nil, err
	}
	for _, names := range []*[]string{&r.Only, &r.Drop, &r.Categorical} {
		*names = splitColumns(table.Names, *names...)
	}
	for _, tier := range f.tiers {
		r.Tiers = append(r.Tiers, splitColumns(table.Names, tier))
	}
	r.Report = p.stage
	return source.Notes(), work(table)
}

func (a *app) learn(ctx context.Context, path string, f *learnFlags) error {
	var result *api.LearnResult
	skipped, err := a.withTable(ctx, path, f, func(table *dataset.Table) (err error) {
		result, err = f.request.Learn(ctx, table)
		return err
	})
	if err != nil {
		return err
	}
	notes, err := format.WriteFile(f.output, f.to, result.Network)
	if err != nil {
		return err
	}
	result.Notes = append(result.Notes, slices.Concat(skipped, notes)...)
	return a.reportLearnt(result, f.output)
}
