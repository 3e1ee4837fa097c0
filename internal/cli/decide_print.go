package cli

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/juncture/juncture/decision"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/display"
	"github.com/juncture/juncture/model"
)

// amount prints a utility to some significant digits, without an exponent unless it is extreme.
func amount(x float64, digits int) string {
	size := math.Abs(x)
	switch {
	case math.IsInf(x, 0):
		return "ruled out"
	case size >= 1e15 || size < 1e-4 && x != 0:
		return strconv.FormatFloat(x, 'g', digits, 64)
	case x == 0:
		return "0"
	}
	text := strconv.FormatFloat(x, 'f', max(digits-1-int(math.Floor(math.Log10(size))), 0), 64)
	if strings.Contains(text, ".") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}

// The significant digits of the one number that sums a result up, and of all others.
const headlineDigits, tableDigits = 11, 7

func amountCell(x float64) display.Cell {
	return display.Cell{Text: amount(x, tableDigits), Right: true}
}

func heading(text string) display.Cell { return display.Cell{Text: text, Style: display.Faint} }

func (a *app) printAdvice(n *model.Network, request *api.DecideRequest, result *api.DecideResult) error {
	err := a.summary(result).Write(a.stdout)
	section := func(title string, table *display.Table) {
		if err == nil {
			fmt.Fprintf(a.stdout, "\n%s\n", display.Printable(title))
			err = table.Write(a.stdout)
		}
	}
	for _, policy := range result.Policies {
		section(a.policyTable(n, &policy, result.CertaintyEquivalent != nil))
	}
	if request.RiskProfile {
		section("Risk profile", a.profileTable(result.RiskProfile))
	}
	if len(result.Marginals) > 0 {
		table := a.table()
		for _, marginal := range result.Marginals {
			addMarginal(table, marginal, nil, &request.Evidence)
		}
		section("Probabilities under the strategy", table)
	}
	if request.AsksForInformation() {
		section("Value of information", a.informationTable(result.Information))
	}
	return err
}

func (a *app) summary(result *api.DecideResult) *display.Table {
	table := a.table()
	add := func(label, value, remark string) {
		table.Add(display.Cell{Text: label}, display.Cell{Text: value, Style: display.Strong}, display.Cell{Text: remark, Style: display.Observed})
	}
	var remarks []string
	if result.Supplied {
		remarks = append(remarks, "of the strategy supplied")
	}
	if result.Memory == "limited" {
		remarks = append(remarks, "with limited memory")
	}
	if !result.Exact {
		remarks = append(remarks, "a local optimum: --time searches for longer")
	}
	add("Expected utility", amount(result.ExpectedUtility, headlineDigits), strings.Join(remarks, ", "))
	if result.Upper != nil {
		add("Upper bound", amount(*result.Upper, headlineDigits), "")
	}
	if result.CertaintyEquivalent != nil {
		add("Certainty equivalent", amount(*result.CertaintyEquivalent, headlineDigits), "")
	}
	label := "Next"
	for _, choice := range result.Next {
		table.Add(display.Cell{Text: label}, display.Cell{Text: choice.Variable + " = " + choice.State, Style: display.Strong})
		label = ""
	}
	return table
}

// policyTable returns a title and a table: the policy whole, or its rules, or how often it makes each choice.
func (a *app) policyTable(n *model.Network, p *api.Policy, equivalents bool) (string, *display.Table) {
	v, table := &n.Variables[p.Decision], a.table()
	title := "Decision " + v.Name
	if p.Followed {
		title += ", when the others are followed"
	}
	if always := slices.Index(p.Counts, p.Situations); always >= 0 && len(p.Given) > 0 {
		title += ": always " + v.States[always]
	}
	if p.With != nil {
		title += ", jointly with " + listNames(n, p.With)
	}
	switch {
	case p.Listed:
		return title + addRows(table, n, p, equivalents), table
	case p.Summary != nil:
		addRules(table, n, p)
	default:
		title += ": depends on " + listNames(n, p.Given)
		for option, count := range p.Counts {
			table.Add(display.Cell{}, display.Cell{Text: v.States[option]}, display.Cell{Text: display.Count(float64(count)), Right: true})
		}
	}
	return fmt.Sprintf("%s (%s situations; -o writes them all)", title, display.Count(float64(p.Situations))), table
}

func listNames(n *model.Network, variables []int) string {
	names := make([]string, len(variables))
	for i, v := range variables {
		names[i] = n.Variables[v].Name
	}
	return strings.Join(names, ", ")
}

// addRows adds a row for each situation, and returns a remark on what its numbers are.
func addRows(table *display.Table, n *model.Network, p *api.Policy, equivalents bool) (remark string) {
	options := n.Variables[p.Decision].States
	for row, states := range p.Rows() {
		values, choice := p.Values(row), options[p.Choice[row]]
		if remark == "" {
			header := []display.Cell{{}}
			for _, v := range p.Given {
				header = append(header, heading(n.Variables[v].Name))
			}
			header = append(header, heading("choose"))
			for option := range values {
				header = append(header, display.Cell{Text: "if " + options[option], Style: display.Faint, Right: true})
			}
			table.Add(header...)
			remark = valuesRemark(values != nil, p.Total, equivalents)
		}
		for _, tie := range p.Ties(row) {
			choice += " or " + options[tie]
		}
		cells := []display.Cell{{}}
		for i, v := range p.Given {
			cells = append(cells, display.Cell{Text: n.Variables[v].States[states[i]]})
		}
		cells = append(cells, display.Cell{Text: choice, Style: display.Strong})
		for _, x := range values {
			cells = append(cells, amountCell(x))
		}
		table.Add(cells...)
	}
	return remark
}

func valuesRemark(valued, total, equivalents bool) string {
	what := "expected utility"
	if equivalents {
		what = "certainty equivalent"
	}
	switch {
	case !valued:
		return " (as supplied)"
	case total:
		return " (" + what + " of each option)"
	}
	return " (" + what + " of what each option can affect)"
}

// addRules adds a row for each rule, and a column for each variable that some rule names.
func addRules(table *display.Table, n *model.Network, p *api.Policy) {
	if len(p.Summary) == 1 {
		return // the title has it
	}
	header := []display.Cell{{}}
	for _, v := range p.Given {
		name := n.Variables[v].Name
		if slices.ContainsFunc(p.Summary, func(rule decision.Rule) bool { _, named := rule.When[name]; return named }) {
			header = append(header, heading(name))
		}
	}
	table.Add(append(slices.Clip(header), heading("choose"))...)
	for _, rule := range p.Summary {
		cells := []display.Cell{{}}
		for _, column := range header[1:] {
			if state, named := rule.When[column.Text]; named {
				cells = append(cells, display.Cell{Text: state})
			} else {
				cells = append(cells, heading("(any)"))
			}
		}
		table.Add(append(cells, display.Cell{Text: rule.Choose, Style: display.Strong})...)
	}
}

// profileTable lists the totals, in ranges if there are many.
func (a *app) profileTable(profile []decision.Outcome) *display.Table {
	const lines, ranges, decimals, barWidth = 30, 20, 4, 20
	table := a.table()
	table.Add(display.Cell{}, display.Cell{Text: "total", Style: display.Faint, Right: true}, heading("probability"), heading("at most"))
	least, width, below := profile[0].Total, (profile[len(profile)-1].Total-profile[0].Total)/ranges, 0.0
	bin := func(o decision.Outcome) int { return min(int((o.Total-least)/width), ranges-1) }
	for from, to := 0, 0; from < len(profile); from = to {
		chance := 0.0
		for ; to == from || to < len(profile) && len(profile) > lines && bin(profile[to]) == bin(profile[from]); to++ {
			chance += profile[to].Probability
		}
		totals := amountCell(profile[from].Total)
		if to-from > 1 {
			totals.Text += " to " + amount(profile[to-1].Total, tableDigits)
		}
		if below = min(below+chance, math.Nextafter(1, 0)); to == len(profile) {
			below = 1
		}
		table.Add(display.Cell{}, totals, display.Cell{Text: display.Probability(min(chance, 1), decimals)},
			display.Cell{Text: display.Probability(below, decimals)}, display.Cell{Text: display.Bar(chance, barWidth), Style: display.Belief})
	}
	return table
}

func (a *app) informationTable(ranked []api.Information) *display.Table {
	table := a.table()
	if len(ranked) == 0 {
		table.Add(display.Cell{}, display.Cell{Text: "Each decision already knows all that it could."})
		return table
	}
	table.Add(display.Cell{}, heading("observe"), heading("before"), display.Cell{Text: "value", Style: display.Faint, Right: true})
	for _, o := range ranked {
		what, remark := o.Variable, display.Cell{Style: display.Observed}
		if !o.Perfect {
			what = "a test of " + what
		}
		if !o.Exact {
			remark.Text = "between local optima"
		}
		table.Add(display.Cell{}, display.Cell{Text: what}, display.Cell{Text: o.Before}, amountCell(o.Value), remark)
	}
	return table
}
