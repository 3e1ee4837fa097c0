package cli

import (
	"fmt"
	"math"
	"strings"

	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/display"
	"github.com/juncture/juncture/mdp"
)

// printMDPPlan completes the summary and, unless the policy was saved, lists the first states.
func (a *app) printMDPPlan(summary *display.Table, r *api.PlanResult, saved bool) error {
	verdict := "converged"
	if !r.Converged {
		verdict = "not converged"
	}
	addFact(summary, "error bound", fmt.Sprintf("%.2g (%s)", r.ErrorBound, verdict))
	if err := summary.Write(a.stdout); err != nil || saved {
		return err
	}
	m, policy, table := r.Model, r.Solution.Policy, a.table()
	what := "action"
	if policy.At(0).Transitions != nil {
		what = "next state"
	}
	table.Add(heading("state"), display.Cell{Text: r.Objective, Style: display.Faint, Right: true}, heading(what))
	shown := min(m.States.Len(), readableRows)
	for s := range shown {
		value, action := display.Cell{Text: "unbounded", Right: true}, ""
		if x := r.Solution.Values[s]; math.Abs(x) < math.Inf(1) {
			value, action = amountCell(x), schedule(m, policy, s)
		}
		table.Add(display.Cell{Text: m.States.Name(s)}, value, display.Cell{Text: action})
	}
	a.stdout.WriteByte('\n')
	if err := table.Write(a.stdout); err != nil {
		return err
	}
	if rest := m.States.Len() - shown; rest > 0 {
		fmt.Fprintf(a.stdout, "and %s more: -o writes the whole policy\n", display.Count(float64(rest)))
	}
	return nil
}

// schedule tells what a policy does in a state, and the first few times that this changes.
func schedule(m *mdp.Model, p *mdp.Policy, s int) string {
	const mostChanges = 3
	var parts []string
	last := ""
	for step := range p.Rules {
		switch now := conduct(m.At(step), p.At(step), s); {
		case step == 0:
			parts, last = append(parts, now), now
		case now == last:
		case len(parts) > mostChanges:
			return strings.Join(parts, "; ") + "; ..."
		default:
			parts, last = append(parts, fmt.Sprintf("from step %d %s", step, now)), now
		}
	}
	return strings.Join(parts, "; ")
}

func conduct(m *mdp.Model, r *mdp.Rule, s int) string {
	if r.Actions[s] == mdp.Stop {
		return "(ends)"
	}
	var parts []string
	names, probabilities := api.Lots(m, r, s)
	for i, name := range names {
		if probabilities[i] >= 5e-4 {
			parts = append(parts, name+" "+display.Probability(probabilities[i], 3))
		}
	}
	if parts == nil {
		return m.Actions.Name(int(r.Actions[s]))
	}
	return strings.Join(parts, ", ")
}
