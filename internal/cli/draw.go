package cli

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/juncture/juncture/decision/tree"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/atomicfile"
)

func (a *app) drawCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "draw MODEL",
		Short: "Draw a network, its posteriors or its junction tree as SVG or DOT",
		Example: `  juncture draw examples/asia.bif -o asia.svg
  juncture draw examples/asia.bif -e smoke=yes -e xray=yes -o posterior.svg
  juncture draw examples/asia.bif --view junction-tree -o tree.dot`,
		Args: arguments("MODEL"),
	}
	r, evidence, flags := new(api.DrawRequest), a.evidenceFlags(cmd), cmd.Flags()
	output := flags.StringP("output", "o", "-", "write to this `FILE`: .svg or .dot")
	flags.StringVar(&r.To, "to", "", "write this `format`, svg or dot, whatever the extension")
	flags.StringVar(&r.View, "view", api.Views[0], "draw this `graph`: "+strings.Join(api.Views, ", "))
	utility := flags.String("utility", "", "value a decision tree by this utility of money: a `CURVE` as for decide")
	flags.BoolVar(&r.Bars, "bars", false, "show probability bars, even with no evidence")
	a.targetFlag(cmd, &r.Targets, "show bars only on `VAR` (repeatable)")
	a.orderFlags(cmd)
	completeFlag(cmd, "to", oneOf("svg", "dot"))
	completeFlag(cmd, "view", oneOf(api.Views...))

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(*output), ".gz"))
		r.To, r.Bars = cmp.Or(r.To, strings.TrimPrefix(extension, ".")), r.Bars || evidence.given()
		if err := cmp.Or(r.Settle(), a.checkOutput(*output)); err != nil {
			return usageError{err}
		}
		if *utility != "" {
			if err := r.Utility.UnmarshalText([]byte(*utility)); err != nil {
				return usagef("--utility: %w", err)
			}
		}
		return a.draw(cmd.Context(), r, evidence, args[0], *output)
	}
	return cmd
}

func (a *app) draw(ctx context.Context, r *api.DrawRequest, evidence *evidenceFlags, path, output string) error {
	doc, err := a.loadAnyCase(ctx, path, evidence, &r.Evidence)
	if err != nil {
		return err
	}
	if err := r.Suits(doc); err != nil {
		return usageError{err}
	}
	if doc.Network != nil {
		r.Targets = splitNames(doc.Network, r.Targets)
	}
	p := a.progress("drawing")
	write, err := r.Draw(ctx, doc, a.compiler(ctx, doc.Network, p), tree.Options{Engine: a.treeOptions()})
	if err == nil {
		err = atomicfile.Write(output, write)
	}
	if p.finish(); err != nil {
		return err
	}
	return a.reportWritten(output, nil)
}
