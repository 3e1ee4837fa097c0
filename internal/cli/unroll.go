package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/temporal"
)

func (a *app) unrollCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "unroll MODEL --steps N -o OUT",
		Short: "Write some steps of a two-slice model as a plain network",
		Long: `Write some steps of a two-slice model as a plain network, or an influence diagram,
for any other command. The variable rain at step 3 is named rain_3; the start is step 0.`,
		Example: `  juncture unroll examples/umbrella.yaml --steps 5 -o days.yaml
  juncture unroll examples/cells.yaml --steps 3 -o - --to yaml | juncture decide - --format yaml`,
		Args: arguments("MODEL"),
	}
	var (
		steps  int
		sense  []string
		output string
		f      api.ExportRequest
	)
	cmd.Flags().IntVar(&steps, "steps", 0, "write `N` steps")
	cmd.Flags().StringVarP(&output, "output", "o", "", "write the network to `FILE`, whole or not at all")
	cmd.Flags().StringVar(&f.Format, "to", "", "write this `format`, whatever the extension")
	a.senseFlag(cmd, &sense)
	_, _ = cmd.MarkFlagRequired("steps"), cmd.MarkFlagRequired("output")
	completeFlag(cmd, "to", oneOf(format.Names()...))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if steps < 1 {
			return usagef("--steps must be at least 1")
		}
		if err := cmp.Or(a.checkOutput(output), checkModelOutput(output, f.Format)); err != nil {
			return err
		}
		n, err := a.loadNetwork(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		sensed, err := n.FindAll(splitNames(n, sense))
		if err != nil {
			return err
		}
		if n, err = temporal.Unroll(cmd.Context(), n, steps, temporal.UnrollOptions{Sense: sensed, MaxBytes: int64(a.maxMemory)}); err != nil {
			return err
		}
		notes, err := format.ExportFile(output, &format.Document{Network: n}, format.ExportOptions{Format: f.Format})
		if err != nil {
			return err
		}
		return a.reportWritten(output, notes)
	}
	return cmd
}
