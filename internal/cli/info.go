package cli

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/display"
	"github.com/juncture/juncture/internal/memlimit"
	"github.com/juncture/juncture/jtree"
)

func (a *app) infoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "info MODEL",
		Short: "Show a model's size and the cost of inference in it",
		Long: `Show a model's size and the cost of inference in it.

The costs are those of all marginals with no evidence. They come from the plan
alone, so a model that is too big to solve can still be measured. Models of every
other kind are described too: diagrams, trees, belief functions, MDPs and POMDPs.`,
		Example: `  juncture info examples/asia.bif
  juncture info examples/ising.uai --thorough --json`,
		Args: arguments("MODEL"),
	}
	a.orderFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		doc, err := a.loadDocument(ctx, args[0], true)
		if err != nil {
			return err
		}
		opt := graph.Options{Heuristic: graph.Heuristic(a.heuristic), Seed: a.seed, Effort: 1e7}
		if a.thorough {
			opt.Effort = 1e9
		}
		p := a.progress("planning")
		info, err := api.Describe(ctx, doc, a.compiler(ctx, doc.Network, p), opt)
		switch p.finish(); {
		case err != nil:
			return err
		case a.json:
			return a.printJSON(info)
		}
		return a.printInfo(doc.Name, info)
	}
	return cmd
}

// facts is a table with a name and a value in each row.
type facts struct{ *display.Table }

func (f facts) text(name, value string) { f.Add(heading(name), display.Cell{Text: value}) }

func (f facts) count(name string, n int) { f.text(name, display.Count(float64(n))) }

// some leaves out a count of zero.
func (f facts) some(name string, n int) {
	if n > 0 {
		f.count(name, n)
	}
}

func (f facts) tree(width string, size api.TreeSize) {
	f.Add()
	f.count(width, size.Width)
	f.count("Cliques", size.Cliques)
	f.text("Total table size", display.Count(size.TotalTableSize))
}

func (a *app) printInfo(name string, info any) error {
	f, details := facts{a.table()}, a.table()
	if name != "" {
		f.text("Name", name)
	}
	switch info := info.(type) {
	case *api.InfoResult:
		f.network(info, details)
	case *api.DiagramInfo:
		f.diagram(info, details)
	case *api.TwoSliceInfo:
		f.text("Kind", "Two-slice model")
		f.count("Variables", info.Variables)
		f.count("Carried over", info.Carried)
		f.some("Decisions", info.Decisions)
		f.count("Arcs", info.Arcs)
		f.count("Parameters", info.Parameters)
		f.tree("Width of a step", info.TreeSize)
	case *api.BeliefInfo:
		f.text("Kind", "Belief functions")
		f.count("Variables", info.Variables)
		f.count("Mass functions", info.MassFunctions)
		f.count("Focal sets", info.FocalSets)
		f.tree("Width", info.TreeSize)
	case *api.TreeInfo:
		f.text("Kind", "Decision tree")
		f.count("Decision forks", info.Decisions)
		f.count("Chance forks", info.Chance)
		f.count("Leaves", info.Leaves)
		f.count("Depth", info.Depth)
	case *api.ProcessInfo:
		f.process(info)
	}
	if err := f.Write(a.stdout); err != nil {
		return err
	}
	return details.Write(a.stdout)
}

func (f facts) network(info *api.InfoResult, methods *display.Table) {
	kind, parts, partCount := "Bayesian network", "Arcs", info.Arcs
	if info.Kind == api.Markov {
		kind, parts, partCount = "Markov network", "Factors", info.Factors
	}
	f.text("Kind", kind)
	f.count("Variables", info.Variables)
	f.count(parts, partCount)
	f.count("Parameters", info.Parameters)
	f.tree("Width", api.TreeSize{Width: info.Width, Cliques: info.Cliques, TotalTableSize: info.TotalTableSize})
	f.text("Multiply-adds", display.Count(info.MultiplyAdds))
	f.text("Memory", memlimit.Format(info.MemoryBytes))

	methods.Add()
	methods.Add(heading("Method"),
		display.Cell{Text: "Operations", Style: display.Faint, Right: true}, display.Cell{Text: "Cells", Style: display.Faint, Right: true})
	for _, cost := range info.Methods {
		name := cost.Method.String()
		if cost.Method == jtree.Elimination {
			name += ", each target"
		}
		methods.Add(display.Cell{Text: name}, display.Cell{Text: display.Count(cost.Operations), Right: true},
			display.Cell{Text: display.Count(cost.Cells), Right: true})
	}
}

func (f facts) diagram(info *api.DiagramInfo, decisions *display.Table) {
	f.text("Kind", "Influence diagram")
	width := "Strong width"
	if info.LimitedMemory {
		width = "Width"
		f.text("Memory", "Limited: each decision knows only what it observes")
	}
	f.count("Chance variables", info.Chance)
	f.count("Decisions", len(info.Decisions))
	f.count("Utilities", info.Utilities)
	f.count("Arcs", info.Arcs)
	f.count("Parameters", info.Parameters)
	f.tree(width, info.TreeSize)
	if len(info.Decisions) > 0 {
		decisions.Add()
		decisions.Add(heading("Decision"), heading("Options"), heading("Observes"))
	}
	for _, d := range info.Decisions {
		decisions.Add(textCells([]string{d.Name, display.Count(float64(len(d.Options))), strings.Join(d.Observes, ", ")})...)
	}
}

func (f facts) process(info *api.ProcessInfo) {
	f.text("Kind", strings.ToUpper(info.Kind))
	f.count("States", info.States)
	f.some("States that end it", info.Ends)
	f.count("Actions", info.Actions)
	f.some("Observations", info.Observations)
	f.some("Views", info.Views)
	f.count("Transitions", info.Transitions)
	f.some("Changes over time", info.Changes)
	if info.Discount > 0 {
		f.text("Discount", strconv.FormatFloat(info.Discount, 'g', -1, 64))
	}
	f.some("Horizon", info.Horizon)
	if info.Costs {
		f.text("Aim", "Least cost")
	} else {
		f.text("Aim", "Most reward")
	}
	f.text("Memory", memlimit.Format(info.MemoryBytes))
}
