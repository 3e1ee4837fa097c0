package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/atomicfile"
	"github.com/juncture/juncture/internal/steps"
	"github.com/juncture/juncture/temporal"
)

type filterFlags struct {
	predictFlags
	api.FilterRequest
	read     steps.Options
	actFirst bool
	notes    []string // that are not shown yet
}

func (a *app) filterCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "filter MODEL SEQUENCE",
		Short: "Follow a two-slice model through time, and act on it",
		Long: `Follow a two-slice model through time, in constant memory.

SEQUENCE has a step on each line: a table with a column for each observed variable,
or JSON lines such as {"umbrella": "seen"}. Other columns pass through. Each step gets the
belief given the steps so far, at once if it comes from a pipe. If the model has decisions
and utilities, an agent also looks ahead and says what to do.`,
		Example: `  juncture filter examples/umbrella.yaml examples/umbrella.csv
  juncture filter examples/umbrella.yaml examples/umbrella.csv --smooth -o beliefs.csv
  juncture filter examples/umbrella.yaml examples/umbrella.csv --path
  echo '{"move": "right", "reading": 1}' | juncture filter examples/cells.yaml - --horizon 3`,
		Args: arguments("MODEL", "SEQUENCE"),
	}
	f, flags := &filterFlags{predictFlags: predictFlags{dataFlags: newDataFlags(cmd)}}, cmd.Flags()
	a.targetFlag(cmd, &f.Targets, "report `VAR` (repeatable; default: the variables that carry over)")
	flags.IntVar(&f.Ahead, "ahead", 0, "predict: give the belief about `N` steps later")
	flags.BoolVar(&f.Smooth, "smooth", false, "give each step's belief given the whole sequence")
	flags.BoolVar(&f.Path, "path", false, "give the likeliest path")
	flags.IntVar(&f.Horizon, "horizon", 0, "let the agent add up the utilities of `N` steps (default 1)")
	a.senseFlag(cmd, &f.Sense)
	flags.BoolVar(&f.actFirst, "act-first", false, "write the agent's first action, as step 0, before reading anything")
	sequenceFlags(cmd, &f.read)
	flags.StringVarP(&f.output, "output", "o", "-", "write the results to `FILE`, whole or not at all")
	flags.StringVar(&f.to, "to", "", "write this `format`: csv, tsv, jsonl or parquet (default: by the extension, or like the sequence)")
	completeFlag(cmd, "to", oneOf(dataset.CSV, dataset.TSV, dataset.JSONLines, dataset.Parquet))
	for _, name := range []string{"horizon", "sense", "act-first"} {
		cmd.MarkFlagsMutuallyExclusive("ahead", "smooth", "path", name)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if f.Ahead < 0 || flags.Changed("horizon") && f.Horizon < 1 {
			return usagef("--ahead must not be negative, and --horizon must be at least 1")
		}
		return a.filter(cmd.Context(), args[0], args[1], f)
	}
	return cmd
}

func (a *app) filter(ctx context.Context, modelPath, path string, f *filterFlags) error {
	format, err := f.outputFormat(a.json)
	if err = cmp.Or(err, f.checkPaths(modelPath, path)); err != nil {
		return err
	}
	n, err := a.loadNetwork(ctx, modelPath)
	if err != nil {
		return err
	}
	m, err := temporal.Compile(n, a.temporalOptions())
	if err != nil {
		return err
	}
	f.Targets, f.Sense = splitNames(n, f.Targets), splitNames(n, f.Sense)
	job, err := f.Prepare(m)
	if err != nil {
		return err
	}
	f.read.Missing, f.read.Note = f.missing, func(note string) { f.notes = append(f.notes, note) }
	if f.output == "-" {
		f.read.Note = func(note string) { a.note("note: %s", note) } // a stream may never end
	}
	if job.Agent() != nil && f.Horizon > 1 {
		names := []string{}
		for _, v := range job.Agent().Senses() {
			names = append(names, n.Variables[v].Name)
		}
		f.read.Note("looking ahead, the agent expects to sense " + cmp.Or(strings.Join(names, ", "), "nothing"))
	}
	err = atomicfile.Write(f.output, func(out io.Writer) error {
		return a.writeSteps(ctx, m, job, path, api.StepOutput{To: out, Format: format}, f)
	})
	if err != nil || f.output == "-" {
		return err
	}
	return a.reportWritten(f.output, f.notes)
}

func (a *app) writeSteps(ctx context.Context, m *temporal.Model, job *api.Filtering, path string, output api.StepOutput, f *filterFlags) (err error) {
	p, onTerminal := a.progress("steps"), f.output == "-" && isTerminal(os.Stdout)
	defer p.finish()
	if onTerminal || f.output == "-" && path == "-" && !f.Smooth && !f.Path {
		p.finish() // the results show the progress
	}
	output.Progress = func(steps int) { p.update(float64(steps), 0) }
	var out *api.StepWriter
	begin := func(from string) {
		switch {
		case output.Format != "":
		case from == dataset.JSONLines, from == dataset.TSV && !onTerminal:
			output.Format = from
		case onTerminal:
			output.Table = func(fields []dataset.Field) dataset.Sink { return &alignedRows{a, output.To, fields} }
		default:
			output.Format = dataset.CSV
		}
		out, err = job.NewWriter(output)
	}
	if f.actFirst { // before the first line, which may be waiting for it
		if begin(cmp.Or(strings.ToLower(f.format), dataset.FormatOf(path))); err == nil {
			err = job.Start(ctx, out)
		}
		if err != nil {
			return err
		}
	}
	source, err := f.open(path, dataset.Options{Model: m.Network(), ByPosition: true, Prompt: true})
	if err != nil {
		return err
	}
	defer source.Close()
	f.read.Pass = !f.actFirst // whose columns were settled before the header came
	in, err := steps.NewReader(m, source, f.read)
	if err != nil {
		return err
	}
	if output.Named, output.Passed = in.Named(), in.Passed(); !f.actFirst {
		begin(source.Format())
	} else if output.Named {
		err = usageError{errors.New("--act-first is for a single sequence")}
	}
	if err == nil {
		err = job.Run(ctx, in, out)
	}
	if err != nil {
		return err
	}
	return out.Close()
}
