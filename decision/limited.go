package decision

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/juncture/juncture/decision/internal/expect"
)

// A team solves a limited-memory diagram, in which each decision knows only its
// parents, by single policy updating: every policy is a table of probabilities, and
// one at a time is replaced by the best response to the others.
//
// See Lauritzen and Nilsson (2001), Management Science 47(9), 1235-1251.
type team struct {
	*bench
	members []*member // the earliest first
	cost    expect.Cost
	spent   float64 // nanoseconds, as [expect.Sum.Time] counts them
}

// A member is an open decision.
type member struct {
	Policy
	mask     *expect.Table // nil if every option is always allowed
	allowed  []float64     // the mask over the policy's rows and options
	table    *expect.Table // the policy as probabilities
	question expect.Question
	sum      *expect.Sum
	rivals   []*member // those whose policies its best response depends on
	settled  bool      // its policy is the best whatever those not settled do
}

func (p *Problem) solveLimited(ctx context.Context, withPolicies bool) (*Solution, error) {
	// If remembering everything would be of no use, forgetting costs nothing.
	b := p.newInduction(p.times, p.masks)
	b.totals, b.admit = withPolicies, func(d int, given []int) bool { return subset(given, p.observes[d]) }
	if err := b.plan(ctx); err == nil {
		return b.solve(ctx, withPolicies)
	} else if !errors.Is(err, errUnwanted) {
		return nil, err
	}

	t := &team{bench: p.newBench()}
	if err := t.plan(ctx); err != nil {
		return nil, err
	}
	unsettled, err := t.settle(ctx)
	gap := 0.0
	if err == nil && len(unsettled) > 0 {
		gap, err = t.search(ctx, unsettled)
	}
	if err != nil {
		return nil, err
	}
	value, err := t.mean(ctx, t.utilities)
	if err != nil {
		return nil, err
	}
	solution, err := p.solution(value, value+gap)
	if err != nil {
		return nil, err
	}
	if solution.Exact = gap == 0; withPolicies {
		solution.Policies, err = t.policies(ctx)
	}
	return solution, err
}

// plan drops the information links that cannot matter, and compiles each best response.
func (t *team) plan(ctx context.Context) error {
	for _, d := range t.order {
		if t.isOpen(d) {
			m := &member{Policy: t.newPolicy(d, t.inTime(slices.Clone(t.observes[d])))}
			if mask := t.masks[d]; mask.Values != nil {
				m.mask = t.graph.Utility(mask.Scope, mask.Values)
			}
			m.table, t.members = t.graph.Define(d, m.Given, nil), append(t.members, m)
		}
	}
	book := newLedger(t.graph, len(t.cards), t.utilities)
	for changed := true; changed; {
		changed = false
		for _, m := range slices.Backward(t.members) {
			changed = t.reduce(m, &book) || changed
			if err := ctx.Err(); err != nil {
				return err
			}
		}
	}
	for _, m := range t.members {
		err := t.checkPolicySize(m.Decision, m.Given)
		if t.cost.Bytes += 40 * t.graph.Cells(m.Given) * float64(m.options()); err == nil {
			m.sum, err = t.compile(ctx, withMask(m.question, m.mask), with(m.Given, m.Decision))
		}
		if err != nil {
			return err
		}
	}
	for _, m := range t.members {
		t.allocate(&m.Policy)
		m.allowed = t.allowed(&m.Policy, m.mask)
		m.table.Set(make([]float64, len(m.values)))
		m.forget()
	}
	return nil
}

// reduce finds what m's best response depends on, and reports whether that cost it a link.
func (t *team) reduce(m *member, book *ledger) bool {
	m.question = expect.Question{View: t.graph.Knowing(with(m.Given, m.Decision)...), Terms: book.downstream(m.Decision)}
	m.question.Sunk = t.besides(m.question.Terms)
	needed := t.graph.Requisite(withMask(m.question, m.mask))
	m.rivals = slices.DeleteFunc(slices.Clone(t.members), func(other *member) bool { return !t.graph.Used(other.Decision) })
	given := slices.DeleteFunc(slices.Clone(m.Given), func(v int) bool { return !slices.Contains(needed, v) })
	if len(given) == len(m.Given) {
		return false
	}
	m.Given, m.table = given, t.graph.Define(m.Decision, given, nil)
	return true
}

// besides returns all utilities but the given ones.
func (t *team) besides(terms []*expect.Table) []*expect.Table {
	listed := make(map[*expect.Table]bool, len(terms))
	for _, term := range terms {
		listed[term] = true
	}
	return slices.DeleteFunc(slices.Clone(t.utilities), func(u *expect.Table) bool { return listed[u] })
}

// compile plans a question that will be answered many times, and charges it to the limits.
func (t *team) compile(ctx context.Context, q expect.Question, axes []int) (*expect.Sum, error) {
	t.planner.Held = t.cost.Bytes
	sum, err := t.planner.Plan(ctx, t.graph, q, axes)
	if err != nil {
		return nil, err
	}
	sum.Reside()
	t.cost.Work, t.cost.Bytes = t.cost.Work+sum.Work, t.cost.Bytes+sum.Bytes
	return sum, t.cost.Within(t.planner.Limit)
}

// forget leaves m with no choice in any row.
func (m *member) forget() {
	for row := range m.Choice {
		m.Choice[row] = None
	}
	m.publish()
}

// publish shows m's choices to the others. A row with none takes any allowed option at random.
func (m *member) publish() {
	table, options := m.table.Values(), m.options()
	clear(table)
	for row, choice := range m.Choice {
		to, allowed := table[row*options:][:options], m.allowed[row*options:][:options]
		if choice != None {
			to[choice] = 1
			continue
		}
		count := 0.0
		for _, x := range allowed {
			count += math.Exp(x)
		}
		for option, x := range allowed {
			to[option] = math.Exp(x) / count
		}
	}
	m.table.Set(table)
}

// weigh finds the value of each of m's options under the others' policies.
func (t *team) weigh(ctx context.Context, m *member) error {
	t.spent += m.sum.Time()
	return m.sum.Answer(ctx, &t.runner, m.values)
}

// respond gives m its best policy. A choice stays unless another is better, so that updating ends.
func (t *team) respond(ctx context.Context, m *member) (changed bool, err error) {
	if err := t.weigh(ctx, m); err != nil {
		return false, err
	}
	for row, old := range m.Choice {
		values, choice := m.row(row), int(old)
		if old == None {
			choice = slices.Index(m.allowed[row*len(values):][:len(values)], 0)
		}
		for option, x := range values {
			if better(x, values[choice]) {
				choice = option
			}
		}
		m.Choice[row], changed = int32(choice), changed || choice != int(old)
	}
	if changed {
		m.publish()
	}
	return changed, nil
}

// settle fixes each policy that depends only on settled ones, and returns the members that are left.
func (t *team) settle(ctx context.Context) ([]*member, error) {
	for progress := true; progress; {
		progress = false
		for _, m := range slices.Backward(t.members) {
			if m.settled || slices.ContainsFunc(m.rivals, func(rival *member) bool { return !rival.settled }) {
				continue
			}
			if _, err := t.respond(ctx, m); err != nil {
				return nil, err
			}
			m.settled, progress = true, true
		}
	}
	return slices.DeleteFunc(slices.Clone(t.members), func(m *member) bool { return m.settled }), nil
}

// update improves the members' policies in turn, the last first, until none can be.
func (t *team) update(ctx context.Context, members []*member) error {
	const sweeps = 1000 // far more than it takes, unless rounding makes tied policies take turns
	for sweep, changed := 0, true; changed && sweep < sweeps; sweep++ {
		changed = false
		for _, m := range slices.Backward(members) {
			improved, err := t.respond(ctx, m)
			if changed = changed || improved; err != nil {
				return err
			}
		}
	}
	return nil
}

// policies returns the team's strategy, with the value of each option when the others keep to it.
func (t *team) policies(ctx context.Context) (strategy Strategy, err error) {
	for _, m := range t.members {
		if err := t.weigh(ctx, m); err != nil {
			return nil, err
		}
		for row := range m.Choice {
			if math.IsNaN(m.row(row)[0]) {
				m.Choice[row] = None
			}
		}
		var rest *expect.Sum
		if m.Total = len(m.question.Sunk) == 0; !m.Total && len(m.Choice) <= shortPolicy {
			rest, _ = t.planner.Plan(ctx, t.graph, expect.Question{View: t.graph.Knowing(m.Given...), Terms: m.question.Sunk}, m.Given)
		}
		if err := t.complete(ctx, &m.Policy, rest); err != nil {
			return nil, err
		}
		m.coupled = !m.settled
		strategy = append(strategy, m.Policy)
	}
	return strategy, ctx.Err()
}
