package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/juncture/juncture/internal/display"
	"github.com/juncture/juncture/learn"
)

func (a *app) compareCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "compare FIRST SECOND",
		Short: "List the arcs in which two networks differ",
		Long: `List the arcs in which two networks differ, and count them: the structural Hamming distance.

Equivalence classes are compared, so an arc that no data could direct may point either way.`,
		Example: `  juncture compare examples/asia.bif examples/asia.bif`,
		Args:    arguments("FIRST", "SECOND"),
		RunE:    func(cmd *cobra.Command, args []string) error { return a.compare(cmd.Context(), args[0], args[1]) },
	}
}

func (a *app) compare(ctx context.Context, firstPath, secondPath string) error {
	first, err := a.loadNetwork(ctx, firstPath)
	if err != nil {
		return err
	}
	second, err := a.loadNetwork(ctx, secondPath)
	if err != nil {
		return err
	}
	c, err := learn.Compare(first, second)
	switch {
	case err != nil:
		return err
	case a.json:
		return a.printJSON(c)
	}
	table := a.table()
	add := func(arcs []learn.Arc, how string) {
		for _, arc := range arcs {
			table.Add(display.Cell{Text: arc.String()}, display.Cell{Text: how, Style: display.Faint})
		}
	}
	add(c.OnlyFirst, "only in "+firstPath)
	add(c.OnlySecond, "only in "+secondPath)
	add(c.Redirected, "directed differently")
	if err := table.Write(a.stdout); err != nil {
		return err
	}
	_, err = fmt.Fprintf(a.stdout, "Structural Hamming distance: %d\n", c.Distance)
	return err
}
