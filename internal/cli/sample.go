package cli

import (
	"cmp"
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/juncture/juncture"
	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/atomicfile"
	"github.com/juncture/juncture/model"
)

func (a *app) sampleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sample MODEL",
		Short: "Draw exact, independent cases, given the evidence",
		Example: `  juncture sample examples/asia.bif -n 10000 -o cases.csv
  juncture sample examples/asia.bif -n 5 -e xray=yes --do smoke=no --seed 7
  juncture sample examples/ising.uai -n 1000 -o lattices.parquet`,
		Args: arguments("MODEL"),
	}
	request, evidence, out := new(api.SampleRequest), a.evidenceFlags(cmd), new(predictFlags)
	cmd.Flags().IntVarP(&request.Rows, "rows", "n", api.DefaultRows, "draw `N` cases")
	steps := cmd.Flags().Int("steps", 0, "from a two-slice model, draw sequences of `N` steps")
	cmd.Flags().StringVarP(&out.output, "output", "o", "-", "write the cases to `FILE`, whole or not at all")
	cmd.Flags().StringVar(&out.to, "to", "", "write this `format`: csv, tsv, jsonl or parquet (default: by the extension, or csv)")
	completeFlag(cmd, "to", oneOf(dataset.CSV, dataset.TSV, dataset.JSONLines, dataset.Parquet))
	a.orderFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		format, err := out.outputFormat(a.json)
		if err != nil {
			return err
		}
		if request.Seed = a.seed; request.Rows < 0 {
			return usagef("-n must not be negative, but is %d", request.Rows)
		}
		n, err := a.loadCase(cmd.Context(), args[0], evidence, &request.Evidence)
		if err != nil {
			return err
		}
		err = atomicfile.Write(out.output, func(w io.Writer) error {
			if n.Temporal != nil || *steps != 0 {
				return a.sampleSequences(cmd.Context(), n, request, *steps, w, cmp.Or(format, dataset.CSV))
			}
			return a.sample(cmd.Context(), n, request, w, cmp.Or(format, dataset.CSV))
		})
		if err != nil || out.output == "-" {
			return err
		}
		return a.reportWritten(out.output, nil)
	}
	return cmd
}

func (a *app) sample(ctx context.Context, n *model.Network, request *api.SampleRequest, out io.Writer, format string) error {
	m, err := juncture.Compile(ctx, n, a.treeOptions())
	if err != nil {
		return err
	}
	writer, err := dataset.NewWriter(out, format, api.SampleFields(n))
	if err != nil {
		return err
	}
	p, done := a.progress("sampling"), 0
	defer p.finish()
	err = request.Stream(ctx, m, func(rows *dataset.Rows) error {
		done += rows.N
		p.update(float64(done), float64(request.Rows))
		return writer.Write(rows)
	})
	if err != nil {
		return err
	}
	return writer.Close()
}
