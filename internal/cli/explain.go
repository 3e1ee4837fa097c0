package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/juncture/juncture/draw"
	"github.com/juncture/juncture/explain"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/atomicfile"
	"github.com/juncture/juncture/model"
)

type explainFlags struct {
	request  api.ExplainRequest
	evidence *evidenceFlags
	targets  []string
	costs    pairs
	wanted   float64
	output   string
}

func (a *app) explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain MODEL -t VAR",
		Short: "Show which findings and parameters a belief rests on, and what to observe next",
		Example: `  juncture explain examples/asia.bif -t lung -e smoke=yes -e xray=yes -e dysp=no
  juncture explain examples/asia.bif -t lung --parts next --cost xray=50 --cost dysp=1
  juncture explain examples/asia.bif -t lung=yes -e xray=yes --wanted 0.8
  juncture explain examples/asia.bif -t lung=yes -e xray=yes -o tornado.svg`,
		Args: arguments("MODEL"),
	}
	f, flags := &explainFlags{evidence: a.evidenceFlags(cmd)}, cmd.Flags()
	r := &f.request
	a.targetFlag(cmd, &f.targets, "explain the most probable state of `VAR`, or VAR=STATE")
	flags.StringSliceVar(&r.Parts, "parts", nil, "work out only these `parts`: "+strings.Join(api.ExplainParts(), ", "))
	flags.IntVar(&r.Top, "top", api.DefaultTop, "list the first `N` candidates, parameters and changes")
	flags.BoolVar(&r.All, "all", false, "list them all")
	flags.Var(&f.costs, "cost", "let a variable be observed at a cost: `VAR=COST` (repeatable); the others then cannot be")
	flags.Float64Var(&r.Spread, "spread", explain.DefaultSpread, "divide and multiply the odds of each parameter by this `factor`")
	flags.Float64Var(&f.wanted, "wanted", 0, "find the smallest changes to one parameter that reach this `probability`")
	flags.BoolVar(&r.Absolute, "absolute", false, "measure those changes as differences, not as ratios of odds")
	flags.StringVarP(&f.output, "output", "o", "", "draw the tornado chart in this SVG `FILE`")
	cmd.MarkFlagsMutuallyExclusive("top", "all")
	completeFlag(cmd, "parts", oneOf(api.ExplainParts()...))
	completeFlag(cmd, "cost", a.completeNames(pairsOf))
	a.orderFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if flags.Changed("wanted") {
			r.Wanted = &f.wanted
		}
		if err := cmp.Or(f.settle(), a.checkOutput(f.output)); err != nil {
			return err
		}
		n, err := a.loadCase(cmd.Context(), args[0], f.evidence, &r.Evidence)
		if err != nil {
			return err
		}
		if err := cmp.Or(f.readTarget(n), f.readCosts()); err != nil {
			return err
		}
		if len(r.Jeffrey) > 1 && f.output != "" {
			return explain.ErrJeffrey
		}
		result, err := answer(cmd.Context(), a, n, "explaining", r)
		if err != nil {
			return err
		}
		return a.reportExplanation(f, result)
	}
	return cmd
}

// settle refuses flags that do not go together.
func (f *explainFlags) settle() error {
	r := &f.request
	for i, part := range r.Parts {
		r.Parts[i] = strings.ToLower(strings.TrimSpace(part))
	}
	switch {
	case len(f.targets) != 1:
		return usagef("explain needs one target: -t VAR, or -t VAR=STATE")
	case r.Top < 1:
		return usagef("--top must be at least 1, but is %d; --all lists everything", r.Top)
	case r.Spread == 0:
		return usagef("the spread must be a factor above 1, but is 0")
	case f.output != "" && !r.Asks(api.SensitivityPart):
		return usagef("the tornado chart needs the part %q", api.SensitivityPart)
	case f.output != "" && f.output != "-" && filepath.Ext(strings.TrimSuffix(strings.ToLower(f.output), ".gz")) != ".svg":
		return usagef("the tornado chart is written as SVG, so %q must end in .svg", f.output)
	}
	r.Target = f.targets[0]
	if err := r.Check(); err != nil {
		return usagef("%w", err)
	}
	return nil
}

// readTarget takes a word that is no variable's name, but has an "=", for a variable and a state.
func (f *explainFlags) readTarget(n *model.Network) error {
	r := &f.request
	if _, err := n.Find(r.Target); err == nil || !strings.Contains(r.Target, "=") {
		return err
	}
	var hypothesis api.Findings
	err := hypothesis.Parse(n, r.Target)
	for variable, state := range hypothesis {
		r.Target, r.State = variable, state
	}
	return err
}

func (f *explainFlags) readCosts() error {
	var costs api.Weights
	if err := f.costs.each(costs.Parse); err != nil {
		return errors.New("--cost takes a variable and a number, once for each variable: VAR=2.5")
	}
	f.request.Costs = map[string]float64{}
	for _, name := range slices.Sorted(maps.Keys(costs)) {
		if len(costs[name]) > 1 {
			return fmt.Errorf("the cost of %q must be one number, with a point for decimals and no commas", name)
		}
		f.request.Costs[name] = costs[name][0]
	}
	return nil
}

func (a *app) reportExplanation(f *explainFlags, result *api.ExplainResult) error {
	if len(f.request.Parts) == 0 && result.Sensitivity == nil {
		a.note("note: %v", explain.ErrJeffrey)
	}
	if f.output != "" {
		err := atomicfile.Write(f.output, func(w io.Writer) error {
			return draw.WriteTornado(w, result.Target+"="+result.State, result.Probability, result.Sensitivity)
		})
		if err == nil && len(result.Sensitivity.Bars) > draw.MaxBars {
			a.note("note: the chart shows the first %d bars", draw.MaxBars)
		}
		if err != nil || f.output == "-" {
			return err
		}
	}
	if a.json {
		return a.printJSON(result)
	}
	return a.printReasons(&f.request, result)
}
