package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/juncture/juncture/decision/tree"
	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/display"
)

// readableBranches is the size of the largest tree that is printed whole for a person.
const readableBranches = 200

func (a *app) rollBack(ctx context.Context, doc *format.Document, request *api.DecideRequest) (*api.TreeResult, error) {
	if doc.Network != nil {
		request.Order = splitNames(doc.Network, request.Order)
	}
	defer a.progress("rolling back").finish()
	return request.AnswerTree(ctx, doc, tree.Options{Engine: a.treeOptions()})
}

func (a *app) decideTree(cmd *cobra.Command, doc *format.Document, request *api.DecideRequest) error {
	for _, name := range []string{"time", "strategy", "marginals", "target", "information", "observe", "test", "before", "output"} {
		if cmd.Flags().Changed(name) {
			return usagef("--%s is for influence diagrams, and does not apply to a decision tree", name)
		}
	}
	result, err := a.rollBack(cmd.Context(), doc, request)
	switch {
	case err != nil:
		return err
	case a.json:
		return a.printJSON(result)
	}
	err = a.summary(&api.DecideResult{
		ExpectedUtility: result.ExpectedUtility, CertaintyEquivalent: result.CertaintyEquivalent, Exact: true, Next: result.Next,
	}).Write(a.stdout)
	rows := readableBranches
	if cmd.Flags().Changed("max-listed") {
		rows = request.MaxListed
	}
	if err == nil && result.Solution.Nodes > 1 {
		err = a.printBranches(result, rows)
	}
	if err != nil || !request.RiskProfile {
		return err
	}
	fmt.Fprintln(a.stdout, "\nRisk profile")
	return a.profileTable(result.RiskProfile).Write(a.stdout)
}

// An outline says which forks are opened in print.
type outline struct {
	followedOnly bool
	depth        int
}

// visit calls show for each branch that is printed below v.
func (o outline) visit(v *tree.Valued, depth int, show func(fork, branch *tree.Valued, depth int)) {
	for i := 0; i < len(v.Next) && depth < o.depth && (v.Followed || !o.followedOnly); i++ {
		show(v, &v.Next[i], depth)
		o.visit(&v.Next[i], depth+1, show)
	}
}

// fitOutline opens everything if it fits, or else what the strategy leads to, or else the start of that.
func fitOutline(s *tree.Solution, rows int) outline {
	o := outline{followedOnly: s.Nodes-1 > rows, depth: tree.MaxDepth}
	var widths [tree.MaxDepth]int
	o.visit(&s.Root, 0, func(_, _ *tree.Valued, depth int) { widths[depth]++ })
	for depth, width := range widths {
		if rows -= width; rows < 0 {
			return outline{true, max(depth, 1)}
		}
	}
	return o
}

func (a *app) printBranches(result *api.TreeResult, rows int) error {
	table, o, shown := a.table(), fitOutline(result.Solution, rows), 0
	right := func(text string) display.Cell { return display.Cell{Text: text, Style: display.Faint, Right: true} }
	value := "value"
	if result.CertaintyEquivalent != nil {
		value = "certainty equivalent"
	}
	table.Add()
	table.Add(display.Cell{}, right("probability"), right("payoff"), right(value))
	o.visit(&result.Solution.Root, 0, func(fork, branch *tree.Valued, depth int) {
		cells := []display.Cell{{Text: strings.Repeat("  ", depth) + fork.Name + " = " + branch.Branch}, {}, {}, amountCell(branch.Value), {}}
		if !fork.Decision {
			cells[1] = display.Cell{Text: display.Probability(branch.Chance, 4), Right: true}
		}
		if branch.Payoff != 0 {
			cells[2] = amountCell(branch.Payoff)
		}
		if branch.Best {
			cells[0].Style, cells[4] = display.Strong, display.Cell{Text: "best", Style: display.Observed}
		}
		table.Add(cells...)
		shown++
	})
	if err := table.Write(a.stdout); err != nil {
		return err
	}
	if all := result.Solution.Nodes - 1; shown < all {
		fmt.Fprintf(a.stdout, "\nShown are %s of %s branches; --max-listed or --json gives more.\n", display.Count(float64(shown)), display.Count(float64(all)))
	}
	return nil
}
