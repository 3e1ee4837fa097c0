package cli

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/juncture/juncture"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/display"
	"github.com/juncture/juncture/model"
)

func (a *app) mapCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "map MODEL",
		Short: "Find the most probable joint state, given the evidence",
		Long: `Find the most probable joint state, given the evidence.

It is the best explanation as a whole, and need not agree with the likeliest
state of each variable alone, which infer shows.`,
		Example: `  juncture map examples/asia.bif -e xray=yes -e dysp=yes
  juncture map examples/asia.bif --evidence examples/patient.json --json
  juncture map examples/asia.bif -e xray=yes --over tub,lung,bronc --top 3
  juncture map examples/ising.uai --method approximate --time 5s`,
		Args: arguments("MODEL"),
	}
	request, evidence := new(api.MapRequest), a.evidenceFlags(cmd)
	cmd.Flags().StringArrayVar(&request.Over, "over", nil, "maximise only over `VAR`, and sum the others out (repeatable)")
	cmd.Flags().IntVar(&request.Top, "top", 0, "list the `K` most probable states")
	completeFlag(cmd, "over", a.completeNames(variablesOf))
	methodFlag(cmd, &request.Method, api.MapMethods())
	check := timeFlag(cmd, &request.Seconds, request.Check)
	a.orderFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("top") && request.Top < 1 {
			return usagef("--top must be at least 1, but is %d", request.Top)
		}
		if err := check(); err != nil {
			return err
		}
		n, err := a.loadCase(cmd.Context(), args[0], evidence, &request.Evidence)
		if err != nil {
			return err
		}
		request.Over = splitNames(n, request.Over)
		result, err := answer(cmd.Context(), a, n, "maximising", request)
		switch {
		case err != nil:
			return err
		case a.json:
			return a.printJSON(result)
		case len(result.Top) > 1:
			return a.printTop(n, result.Top)
		}
		return a.printExplanation(n, &request.Evidence, result)
	}
	return cmd
}

func (a *app) printExplanation(n *model.Network, evidence *api.Evidence, result *api.MapResult) error {
	table := a.table()
	for _, value := range result.Assignment {
		note, _, _ := remark(evidence, value.Variable)
		table.Add(display.Cell{Text: value.Variable, Style: display.Strong}, display.Cell{Text: value.State}, note)
	}
	if err := table.Write(a.stdout); err != nil {
		return err
	}
	switch {
	case n.Markov:
		a.printLogarithm("Unnormalised weight", result.LogProbability)
	case len(evidence.Likelihoods) > 0:
		a.printLogarithm("Weighted P(assignment, evidence)", result.LogProbability)
	case evidence.Empty():
		a.printLogarithm("P(assignment)", result.LogProbability)
	default:
		a.printLogarithm("P(assignment, evidence)", result.LogProbability)
	}
	a.printSearch(result)
	return nil
}

// printTop shows the best state in full, and of each other what sets it apart.
func (a *app) printTop(n *model.Network, top []juncture.Explanation) error {
	table, weight := a.table(), "Probability with the evidence"
	if n.Markov {
		weight = "Unnormalised weight"
	}
	table.Add(display.Cell{Text: "Rank", Style: display.Faint}, display.Cell{Text: weight, Style: display.Faint},
		display.Cell{Text: "State (after the first, only what differs from it)", Style: display.Faint})
	for rank, e := range top {
		var values []string
		for i, value := range e.Assignment {
			if rank == 0 || value != top[0].Assignment[i] {
				values = append(values, value.Variable+"="+value.State)
			}
		}
		table.Add(display.Cell{Text: strconv.Itoa(rank + 1), Right: true}, display.Cell{Text: display.Exp(e.LogProbability)},
			display.Cell{Text: strings.Join(values, "  ")})
	}
	return table.Write(a.stdout)
}
