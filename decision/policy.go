package decision

import (
	"fmt"
	"slices"

	"github.com/juncture/juncture/model"
)

// A Strategy is a policy for each of some decisions.
type Strategy []Policy

// Of returns the policy of the named decision, or nil.
func (s Strategy) Of(decision string) *Policy {
	for i := range s {
		if s[i].net.Variables[s[i].Decision].Name == decision {
			return &s[i]
		}
	}
	return nil
}

// None is the choice in a situation that cannot arise, or that no rule covers.
const None = -1

// A Policy says what to choose in each situation. Make one by [Problem.Solve] or [NewPolicy].
type Policy struct {
	Decision int
	// Given lists the observations and earlier decisions that matter, the earliest first.
	Given []int
	// Choice has an option, or [None], for each configuration of Given, the last variable fastest.
	Choice []int32
	// With lists the decisions that were chosen jointly with this one. Each of
	// their policies counts on the others being followed.
	With []int
	// Total says that [Policy.Values] counts every utility. Otherwise it counts only
	// those that the decision can affect, because the rest depend on more than Given.
	Total bool

	coupled bool // a search fitted it and other policies to one another
	net     *model.Network
	curve   *Curve
	values  []float64 // of each option in each row
	offsets []float64 // by row: the expectation of the utilities that values leaves out
}

func (p *Problem) newPolicy(d int, given []int) Policy {
	return Policy{Decision: d, Given: given, net: p.net, curve: &p.opt.Curve}
}

func (p *Policy) options() int { return len(p.net.Variables[p.Decision].States) }

// row returns the values of the options that the solver compared.
func (p *Policy) row(row int) []float64 { return p.values[row*p.options():][:p.options()] }

// Values returns the expected utility of each option in a row, when all later
// decisions follow their policies; under a [Curve], its certainty equivalent. It is
// -Inf for an option that is not allowed or that risks ruin. Values returns nil for a
// row that cannot arise, and for a policy that the solver did not find.
func (p *Policy) Values(row int) []float64 {
	if p.values == nil || p.Choice[row] == None {
		return nil
	}
	values := slices.Clone(p.row(row))
	for i := range values {
		if p.offsets != nil {
			values[i] += p.offsets[row]
		}
		if p.Total {
			values[i] = p.curve.amount(values[i])
		}
	}
	return values
}

// Ties returns the other options that may stand in for a row's choice at no loss.
func (p *Policy) Ties(row int) (options []int) {
	if p.values == nil || p.Choice[row] == None || p.With != nil || p.coupled {
		return nil
	}
	values, choice := p.row(row), int(p.Choice[row])
	for option, x := range values {
		if option != choice && finite(x) && !better(values[choice], x) {
			options = append(options, option)
		}
	}
	return options
}

// Situation writes the state of each variable of Given in a row to states.
func (p *Policy) Situation(row int, states []int) {
	for i, v := range slices.Backward(p.Given) {
		card := len(p.net.Variables[v].States)
		states[i], row = row%card, row/card
	}
}

// Choose returns the option to take, given the state of at least each variable of Given, by name.
func (p *Policy) Choose(known map[string]string) (string, error) {
	decision, row := &p.net.Variables[p.Decision], 0
	for _, v := range p.Given {
		variable := &p.net.Variables[v]
		name, ok := known[variable.Name]
		if !ok {
			return "", fmt.Errorf("the choice of %q depends on %q, which is not given", decision.Name, variable.Name)
		}
		state, err := variable.State(name)
		if err != nil {
			return "", err
		}
		row = row*len(variable.States) + state
	}
	if p.Choice[row] == None {
		return "", fmt.Errorf("the policy of %q has no choice when %s", decision.Name, p.net.Configuration(p.Given, row))
	}
	return decision.States[p.Choice[row]], nil
}
