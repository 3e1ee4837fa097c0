package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/juncture/juncture"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/display"
	"github.com/juncture/juncture/model"
)

func (a *app) inferCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "infer MODEL",
		Short: "Show each variable's probabilities, given the evidence",
		Example: `  juncture infer examples/asia.bif -e smoke=yes -e xray=yes
  juncture infer examples/asia.bif --likelihood xray=0.8,0.2 -t lung -t tub
  juncture infer examples/asia.bif --evidence examples/patient.json --json
  juncture infer examples/asia.bif --do lung=yes --joint xray,dysp
  juncture infer examples/asia.bif -e xray=yes --method hugin --trace
  juncture infer examples/ising.uai --method approximate --time 5s`,
		Args: arguments("MODEL"),
	}
	request, evidence := new(api.InferRequest), a.evidenceFlags(cmd)
	a.targetFlag(cmd, &request.Targets, "show only `VAR` (repeatable)")
	cmd.Flags().StringArrayVar(&request.Joint, "joint", nil, "show the joint distribution of `A,B`")
	cmd.Flags().BoolVar(&request.Trace, "trace", false, "show each step, on a small model")
	completeFlag(cmd, "joint", a.completeNames(variablesOf))
	methodFlag(cmd, &request.Method, api.InferMethods())
	check := timeFlag(cmd, &request.Seconds, request.Check)
	a.orderFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := check(); err != nil {
			return err
		}
		doc, err := a.loadAnyCase(cmd.Context(), args[0], evidence, &request.Evidence)
		if err != nil {
			return err
		}
		if doc.Beliefs != nil {
			return a.inferBeliefs(cmd.Context(), doc.Beliefs, request)
		}
		n, err := doc.AsNetwork()
		if err != nil {
			return err
		}
		request.Targets, request.Joint = splitNames(n, request.Targets), splitNames(n, request.Joint)
		jointAlone := !a.json && len(request.Targets) == 0 && len(request.Joint) > 0
		if jointAlone {
			request.Targets = request.Joint[:1]
		}
		result, err := answer(cmd.Context(), a, n, "propagating", request)
		switch {
		case err != nil:
			return err
		case a.json:
			return a.printJSON(result)
		case jointAlone:
			result.Marginals = nil
		}
		return a.printPosterior(n, &request.Evidence, result)
	}
	return cmd
}

func (a *app) printPosterior(n *model.Network, evidence *api.Evidence, result *api.InferResult) error {
	if err := a.printTrace(result.Trace); err != nil {
		return err
	}
	table := a.table()
	for i, marginal := range result.Marginals {
		addMarginal(table, marginal, standardErrors(result, i), evidence)
	}
	if err := table.Write(a.stdout); err != nil {
		return err
	}
	if result.Joint != nil {
		if err := a.printJoint(result.Joint, len(result.Marginals) > 0); err != nil {
			return err
		}
	}
	if len(result.Cutset) > 0 {
		fmt.Fprintf(a.stdout, "\nConditioned on %s\n", display.Printable(strings.Join(result.Cutset, ", ")))
	}
	if quantity := evidenceName(n, evidence); result.Quality != nil {
		a.printQuality(result, quantity)
	} else if quantity != "" {
		a.printLogarithm(quantity, result.LogEvidence)
	}
	return nil
}

// evidenceName says what log_evidence is the logarithm of. It is empty if that is simply 1.
func evidenceName(n *model.Network, evidence *api.Evidence) string {
	switch {
	case n.Markov && evidence.Empty():
		return "Z"
	case n.Markov:
		return "Z(evidence)"
	case len(evidence.Likelihoods) > 0: // their scale is arbitrary, so this is no probability
		return "Weighted P(evidence)"
	case !evidence.Empty():
		return "P(evidence)"
	}
	return ""
}

func (a *app) printJoint(joint *juncture.Joint, gap bool) error {
	table := a.table()
	if gap {
		table.Add()
	}
	var header []display.Cell
	for _, name := range joint.Variables {
		header = append(header, display.Cell{Text: name, Style: display.Strong})
	}
	table.Add(header...)
	for i, p := range joint.Probabilities {
		table.Add(append(textCells(joint.StatesAt(i)), probabilityCells(p)...)...)
	}
	return table.Write(a.stdout)
}

func textCells(texts []string) (cells []display.Cell) {
	for _, text := range texts {
		cells = append(cells, display.Cell{Text: text})
	}
	return cells
}

// probabilityCells shows a probability as a number and as a bar.
func probabilityCells(p float64) []display.Cell {
	const decimals, barWidth = 4, 20
	return []display.Cell{{Text: display.Probability(p, decimals)}, {Text: display.Bar(p, barWidth), Style: display.Belief}}
}

// remark says what the evidence holds on a variable, and whether that fixes its state.
func remark(evidence *api.Evidence, variable string) (cell display.Cell, state string, fixed bool) {
	cell.Style = display.Observed
	if state, fixed = evidence.Interventions[variable]; fixed {
		cell.Text = "forced"
	} else if state, fixed = evidence.Findings[variable]; fixed {
		cell.Text = "observed"
	} else if evidence.Jeffrey[variable] != nil {
		cell.Text = "Jeffrey"
	} else if evidence.Likelihoods[variable] != nil {
		cell.Text = "likelihood"
	}
	return cell, state, fixed
}

// addMarginal adds a row for each state, or one for the state that was observed.
func addMarginal(table *display.Table, m juncture.Marginal, errors []float64, evidence *api.Evidence) {
	name := display.Cell{Text: m.Variable, Style: display.Strong}
	note, state, fixed := remark(evidence, m.Variable)
	if fixed {
		table.Add(name, display.Cell{Text: state}, note)
		return
	}
	for s, p := range m.Probabilities {
		cells := probabilityCells(p)
		if errors != nil {
			cells[0].Text += " ± " + display.Probability(errors[s], 4)
		}
		table.Add(name, display.Cell{Text: m.States[s]}, cells[0], cells[1], note)
		name.Text, note.Text = "", ""
	}
}

// printLogarithm closes a table with a quantity that may lie far outside the range of a float64.
func (a *app) printLogarithm(name string, log float64) {
	fmt.Fprintf(a.stdout, "\n%s = %s  (ln = %.11g)\n", name, display.Exp(log), log)
}
