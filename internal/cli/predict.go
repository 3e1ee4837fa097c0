package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/juncture/juncture/dataset"
	_ "github.com/juncture/juncture/dataset/parquet" // adds the format
	_ "github.com/juncture/juncture/dataset/xlsx"    // adds the format
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/atomicfile"
	"github.com/juncture/juncture/internal/display"
	"github.com/juncture/juncture/internal/predict"
	"github.com/juncture/juncture/jtree"
)

// dataFlags say how a table is read.
type dataFlags struct {
	format, sheet, encoding string
	missing                 []string // nil means the usual tokens
}

func newDataFlags(cmd *cobra.Command) *dataFlags {
	f, flags := new(dataFlags), cmd.Flags()
	flags.StringVar(&f.format, "data-format", "", "read the table in this `format`, whatever its extension")
	flags.StringVar(&f.sheet, "sheet", "", "read the sheet of this `name` (default: the first that holds the table)")
	flags.StringVar(&f.encoding, "encoding", "", "read a text table in the encoding of this `name`, such as windows-1252 (default: UTF-8)")
	flags.StringArrayVar(&f.missing, "missing", nil, "take `TOKEN` as a missing cell, in place of ? * NA N/A NaN null (repeatable)")
	completeFlag(cmd, "data-format", oneOf(dataset.CSV, dataset.TSV, dataset.JSONLines, dataset.Parquet, dataset.XLSX))
	return f
}

// open starts to read the table at path, with the options that the flags do not set.
func (f *dataFlags) open(path string, opt dataset.Options) (*dataset.Reader, error) {
	if f.format != "" {
		if err := dataset.CheckReadable(f.format); err != nil {
			return nil, usageError{err}
		}
	}
	opt.Format, opt.Sheet, opt.Encoding = f.format, f.sheet, f.encoding
	return dataset.Open(path, opt)
}

type predictFlags struct {
	*dataFlags
	targets    []string
	impute     bool
	output, to string
}

func (a *app) predictCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "predict MODEL CASES",
		Short: "Answer every case in a file",
		Long: `Answer every case in a file, in order and in constant memory.

CASES is a table with a column for each observed variable (CSV, TSV, Parquet or xlsx),
or JSON lines such as {"evidence": {"smoke": "yes"}}. Other columns pass through, and so
do the targets' own, which are not used as evidence. An impossible case is marked in
its own result, and the rest are still answered.`,
		Example: `  juncture predict examples/asia.bif examples/patients.csv -t lung
  juncture predict examples/asia.bif examples/patients.csv -o results.parquet
  juncture predict examples/asia.bif examples/patients.csv --impute -o filled.csv
  echo '{"evidence": {"xray": "yes"}}' | juncture predict examples/asia.bif - -t tub`,
		Args: arguments("MODEL", "CASES"),
	}
	f := &predictFlags{dataFlags: newDataFlags(cmd)}
	a.targetFlag(cmd, &f.targets, "predict `VAR` from the other columns (repeatable; default: report every variable)")
	cmd.Flags().BoolVar(&f.impute, "impute", false, "write the cases with each gap filled by its likeliest state, and that state's probability")
	cmd.MarkFlagsMutuallyExclusive("impute", "target")
	cmd.Flags().StringVarP(&f.output, "output", "o", "-", "write the results to `FILE`, whole or not at all")
	cmd.Flags().StringVar(&f.to, "to", "", "write this `format`: csv, tsv, jsonl or parquet (default: by the extension, or like the cases)")
	completeFlag(cmd, "to", oneOf(dataset.CSV, dataset.TSV, dataset.JSONLines, dataset.Parquet))
	a.orderFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.predict(cmd.Context(), args[0], args[1], f) }
	return cmd
}

// outputFormat returns the format that the flags ask for, or "" if they leave it to the cases.
func (f *predictFlags) outputFormat(json bool) (string, error) {
	format := cmp.Or(strings.ToLower(f.to), dataset.FormatOf(f.output))
	if json && f.output == "-" {
		if format = cmp.Or(format, dataset.JSONLines); format != dataset.JSONLines {
			return "", usagef("--json and --to %s cannot both shape standard output", f.to)
		}
	}
	if format == "" {
		return "", nil
	}
	if err := dataset.CheckWritable(format); err != nil {
		return "", usageError{err}
	}
	if format == dataset.Parquet && f.output == "-" && isTerminal(os.Stdout) {
		return "", usagef("Parquet is not for a terminal: name a file with -o")
	}
	return format, nil
}

func (f *predictFlags) checkPaths(modelPath, casesPath string) error {
	if modelPath == "-" && casesPath == "-" {
		return usagef("the model and the cases cannot both come from standard input")
	}
	return nil
}

func (a *app) predict(ctx context.Context, modelPath, casesPath string, f *predictFlags) error {
	format, err := f.outputFormat(a.json)
	if err = cmp.Or(err, f.checkPaths(modelPath, casesPath)); err != nil {
		return err
	}
	n, err := a.loadNetwork(ctx, modelPath)
	if err != nil {
		return err
	}
	opt := predict.Options{Impute: f.impute, Missing: f.missing, Format: format, Method: api.DefaultMethod, Threads: a.threads}
	for _, name := range splitNames(n, f.targets) {
		v, err := n.Find(name)
		if err != nil {
			return err
		}
		opt.Targets = append(opt.Targets, v)
	}
	tree, err := jtree.Compile(ctx, n, a.treeOptions())
	if err != nil {
		return err
	}
	cases, err := f.open(casesPath, dataset.Options{Model: n, ByPosition: true})
	if err != nil {
		return err
	}
	defer cases.Close()
	summary, err := a.writePredictions(ctx, tree, cases, f.output, opt)
	if err != nil {
		return err
	}
	if f.output != "-" {
		return a.reportWritten(f.output, summary.Notes())
	}
	for _, note := range summary.Notes() {
		a.note("note: %s", note)
	}
	return nil
}

func (a *app) writePredictions(ctx context.Context, tree *jtree.Tree, cases *dataset.Reader, path string, opt predict.Options) (summary *predict.Summary, err error) {
	p := a.progress("predicting")
	defer p.finish()
	onTerminal := path == "-" && isTerminal(os.Stdout)
	opt.Progress = p.update
	if onTerminal {
		p.finish() // the results show the progress, and would be garbled by a report of it
	}
	err = atomicfile.Write(path, func(out io.Writer) error {
		switch from := cases.Format(); {
		case opt.Format != "":
		case from == dataset.JSONLines:
			opt.Format = from
		case onTerminal:
			opt.Table = func(fields []dataset.Field) dataset.Sink { return &alignedRows{a, out, fields} }
		case from == dataset.TSV:
			opt.Format = from
		default:
			opt.Format = dataset.CSV
		}
		summary, err = predict.Run(ctx, tree, cases, out, opt)
		return err
	})
	return summary, err
}

// alignedRows shows results to a person. Each block is aligned under its own header, so that they can stream.
type alignedRows struct {
	app    *app
	out    io.Writer
	fields []dataset.Field
}

func (s *alignedRows) Close() error { return nil }

func (s *alignedRows) Write(rows *dataset.Rows) error {
	table := s.app.table()
	var header []display.Cell
	for _, field := range s.fields {
		header = append(header, display.Cell{Text: field.Name, Style: display.Strong})
	}
	table.Add(header...)
	numbers := rows.Numbers
	for row := range rows.N {
		cells, columns := make([]display.Cell, len(s.fields)), rows.Text
		for i, field := range s.fields {
			switch {
			case field.Numeric && field.Type == dataset.Integer:
				cells[i].Text, numbers = fmt.Sprintf("%.0f", numbers[0]), numbers[1:]
			case field.Numeric:
				cells[i].Text, numbers = rounded(numbers[0]), numbers[1:]
			default:
				cells[i].Text, columns = columns[0].Cell(row), columns[1:]
			}
		}
		table.Add(cells...)
	}
	return table.Write(s.out)
}

func rounded(x float64) string {
	switch {
	case 0 <= x && x <= 1:
		return display.Probability(x, 4)
	case x-x == 0:
		return fmt.Sprintf("%.4f", x)
	}
	return ""
}
