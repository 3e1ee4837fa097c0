package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/display"
)

func (a *app) scoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "score DATA (--model FILE | --dag GRAPH)",
		Short: "Say how well a network's arcs explain a table",
		Long: `Say how well a network's arcs explain a table.

The tables are refitted by maximum likelihood, unless --as-given is set. Higher scores are
better, and a shorter description. A model brings its own states and bins, unless
--discretize or the like asks for others.`,
		Example: `  juncture score examples/lifts.csv --weight count --model examples/robot.bif
  juncture score examples/lifts.csv --weight count --model examples/robot.bif --as-given
  juncture score examples/lifts.csv --weight count --dag '[battery][liftable][gauge|battery][moves|liftable]'`,
		Args: arguments("DATA"),
	}
	var modelPath string
	f, r, flags := newColumnFlags(cmd), new(api.ScoreRequest), cmd.Flags()
	flags.StringVar(&modelPath, "model", "", "score the model in this `FILE`")
	flags.StringVar(&r.DAG, "dag", "", "score a `GRAPH` written like '[A][B|A][C|A:B]'")
	flags.BoolVar(&r.AsGiven, "as-given", false, "use the model's own tables")
	flags.StringVar(&f.options.Class, "class", "", "the `COLUMN` that supervised bins predict")
	sampleSizeFlag(cmd, &r.SampleSize)
	cmd.MarkFlagsOneRequired("model", "dag")
	cmd.MarkFlagsMutuallyExclusive("model", "dag")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if modelPath == "-" && args[0] == "-" {
			return usagef("the model and the table cannot both come from standard input")
		}
		if r.SampleSize == 0 {
			return usagef("--equivalent-sample-size must be more than 0")
		}
		if r.DataOptions, err = f.parse(args[0]); err == nil && modelPath != "" {
			r.Model, err = a.loadNetwork(cmd.Context(), modelPath)
		}
		if err != nil {
			return err
		}
		if err := r.Check(); err != nil {
			return usageError{err}
		}
		return withColumnAdvice(a.score(cmd.Context(), args[0], f, r))
	}
	return cmd
}

func (a *app) score(ctx context.Context, path string, f *columnFlags, r *api.ScoreRequest) error {
	source, err := f.open(path, dataset.Options{Model: r.Model})
	if err != nil {
		return err
	}
	defer source.Close()
	r.Missing, r.Threads, r.MaxBytes = f.missing, a.threads, int64(a.maxMemory)
	r.Categorical = splitColumns(source.Columns(), r.Categorical...)
	p := a.progress("scoring")
	result, err := r.Score(ctx, source)
	if p.finish(); err != nil {
		return err
	}
	for _, note := range result.Notes {
		a.note("note: %s", note)
	}
	if a.json {
		return a.printJSON(result)
	}
	table := a.table()
	add := func(name, value string) {
		table.Add(display.Cell{Text: name, Style: display.Faint}, display.Cell{Text: value, Right: true})
	}
	add("Cases", fmt.Sprintf("%.12g", result.Cases))
	add("Parameters", display.Count(result.Parameters))
	for _, score := range []struct {
		name  string
		value float64
	}{
		{"Log-likelihood", result.LogLikelihood}, {"AIC", result.AIC}, {"BIC", result.BIC}, {"BDeu", result.BDeu}, {"K2", result.K2},
		{"Description, in bits", result.MDLBits},
	} {
		add(score.name, fmt.Sprintf("%.4f", score.value))
	}
	return table.Write(a.stdout)
}
