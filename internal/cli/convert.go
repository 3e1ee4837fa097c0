package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/internal/api"
)

func (a *app) convertCommand() *cobra.Command {
	var request api.ExportRequest
	cmd := &cobra.Command{
		Use:   "convert IN OUT",
		Short: "Write a model in another format",
		Long: `Write a model in another format, whole or not at all.

Names that the new format cannot hold are changed, and a note says how. In BIF,
so are those that pyAgrum or bnlearn cannot read. A model whose meaning the format
cannot hold is refused. For a format that has only Bayesian networks, a Markov
network becomes one with the same distribution.`,
		Example: `  juncture convert examples/asia.bif asia.net
  juncture convert examples/asia.bif asia.xdsl.gz
  juncture convert examples/tiger.pomdp - --to yaml`,
		Args: arguments("IN", "OUT"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.convert(cmd.Context(), args[0], args[1], &request)
		},
	}
	cmd.Flags().StringVar(&request.Format, "to", "", "write this `format`, whatever the extension of OUT")
	cmd.Flags().BoolVar(&request.Directed, "directed", false, "turn a Markov network into a Bayesian one, whatever the format")
	cmd.Flags().BoolVar(&request.KeepNames, "keep-names", false, "in BIF, keep the names that pyAgrum or bnlearn cannot read")
	completeFlag(cmd, "to", oneOf(format.Names()...))
	return cmd
}

func (a *app) convert(ctx context.Context, in, out string, request *api.ExportRequest) error {
	if err := a.checkOutput(out); err != nil {
		return err
	}
	doc, err := a.loadDocument(ctx, in, true)
	if err != nil {
		return err
	}
	p := a.progress("writing")
	notes, err := request.Answer(ctx, doc, a.compiler(ctx, doc.Network, p), func(doc *format.Document, opt format.ExportOptions) ([]string, error) {
		return format.ExportFile(out, doc, opt)
	})
	switch p.finish(); {
	case errors.Is(err, format.ErrUnknown) && request.Format == "":
		return usageError{fmt.Errorf("%w with --to", err)}
	case errors.Is(err, format.ErrUnknown):
		return usageError{err}
	case err != nil:
		return err
	}
	return a.reportWritten(out, notes)
}
