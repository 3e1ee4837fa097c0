package decision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/model"
)

// An Observation is information that could be had before a decision.
type Observation struct {
	Variable int
	Before   int // an open decision
	// Readings makes the information imperfect. It has a row for each state of the
	// variable: the probability of each reading of a test. Nil shows the state itself.
	Readings [][]float64
}

// Information is what an observation is worth.
type Information struct {
	Observation
	// Value is the rise in the certainty equivalent, which without a [Curve] is the
	// expected utility. Unless the curve is logarithmic or tabulated, it is also the
	// most that the observation is worth paying for.
	Value float64
	// Exact is false if the value compares local optima.
	Exact bool
}

// Observable lists the chance variables that an open decision does not know, but could.
func (p *Problem) Observable(decision int) (observations []Observation, err error) {
	if err := p.checkOpen(decision); err != nil {
		return nil, err
	}
	later := p.later(decision)
	for v := range p.net.Variables {
		if p.net.Variables[v].Kind == model.Chance && !later[v] && !p.knows(decision, v) {
			observations = append(observations, Observation{Variable: v, Before: decision})
		}
	}
	return observations, nil
}

// Information values each observation on its own, and returns them with the most
// valuable first. It solves the diagram once without any, and at most once for each.
// Under no-forgetting every later decision knows the observation too.
func (p *Problem) Information(ctx context.Context, observations ...Observation) ([]Information, error) {
	later := map[int][]bool{}
	for _, o := range observations {
		if err := p.checkObservation(o, later); err != nil {
			return nil, err
		}
	}
	if p = p.fork(); p.opt.Curve.Neutral() {
		p.terms = p.atStake()
	}
	ranked, err := p.value(ctx, observations)
	slices.SortStableFunc(ranked, func(a, b Information) int { return cmp.Compare(b.Value, a.Value) })
	return ranked, err
}

// value may change p's options.
func (p *Problem) value(ctx context.Context, observations []Observation) ([]Information, error) {
	without, b, err := p.baseline(ctx)
	if err != nil {
		return nil, err
	}
	valued := make([]Information, len(observations))
	var wanted []Observation
	var places []int
	for i, o := range observations {
		if valued[i] = (Information{o, 0, without.Exact}); b == nil || p.times[o.Before] < b.useful[o.Variable] {
			wanted, places = append(wanted, o), append(places, i)
		}
	}
	if b != nil {
		values, err := p.survey(ctx, wanted, b.cost.Work)
		for i, value := range values {
			valued[places[i]].Value = value
		}
		if err != nil || values != nil {
			return valued, err
		}
	}
	progress := p.opt.Progress
	for i, o := range wanted {
		if progress != nil {
			p.opt.Progress = func(done, total float64) { progress(float64(i)+done/max(total, 1), float64(len(wanted))) }
		}
		informed, err := p.observing(o)
		if err != nil {
			return nil, err
		}
		result, err := informed.solve(ctx, false)
		if err != nil {
			return nil, fmt.Errorf("with %q observed, %w", p.name(o.Variable), err)
		}
		value := result.CertaintyEquivalent - without.CertaintyEquivalent
		if noise := 0x1p-48 * math.Abs(without.CertaintyEquivalent); value <= noise {
			value = 0
		}
		valued[places[i]] = Information{o, value, result.Exact && without.Exact}
	}
	return valued, nil
}

// baseline solves the diagram as it is. Under no-forgetting it also returns the induction, which knows what could be of use.
func (p *Problem) baseline(ctx context.Context) (s *Solution, b *induction, err error) {
	if p.opt.LimitedMemory {
		s, err = p.solve(ctx, false)
		return s, nil, err
	}
	b = p.newInduction(p.times, p.masks)
	b.jointly, b.useful = true, make([]int, len(p.cards))
	if err = b.plan(ctx); err == nil {
		s, err = b.solve(ctx, false)
	}
	return s, b, err
}

// atStake leaves out the terms that no strategy can change, which could only blur a difference.
func (p *Problem) atStake() []model.Factor {
	affected := closure(p.Open(), graph.Directed(p.arcs).Children())
	return slices.DeleteFunc(slices.Clone(p.terms), func(term model.Factor) bool {
		return !slices.ContainsFunc(term.Scope, func(v int) bool { return v >= len(affected) || affected[v] })
	})
}

// committed returns the schedule with, under no-forgetting, the decisions in the order in which they are solved.
func (p *Problem) committed() schedule {
	s := p.schedule
	s.observes, s.arcs = slices.Clone(s.observes), slices.Clone(s.arcs)
	if !p.opt.LimitedMemory {
		s.chain(s.order)
	}
	return s
}

// later marks the variables that cannot come before decision d.
func (p *Problem) later(d int) []bool {
	later, arcs := make([]bool, len(p.arcs)), p.committed().arcs
	for _, v := range p.sorted {
		later[v] = v == d || slices.ContainsFunc(arcs[v], func(before int) bool { return later[before] })
	}
	return later
}

func (p *Problem) checkOpen(d int) error {
	switch {
	case d < 0 || d >= len(p.net.Variables):
		return fmt.Errorf("there is no variable %d", d)
	case !p.isDecision(d):
		return fmt.Errorf("%q is not a decision", p.name(d))
	case !p.isOpen(d):
		return fmt.Errorf("the decision %q is no longer open", p.name(d))
	}
	return nil
}

// checkObservation keeps what [Problem.later] says of each decision.
func (p *Problem) checkObservation(o Observation, later map[int][]bool) error {
	if err := p.checkOpen(o.Before); err != nil {
		return err
	}
	if o.Variable < 0 || o.Variable >= len(p.net.Variables) {
		return fmt.Errorf("there is no variable %d", o.Variable)
	}
	if later[o.Before] == nil {
		later[o.Before] = p.later(o.Before)
	}
	v := &p.net.Variables[o.Variable]
	switch {
	case v.Kind != model.Chance:
		return fmt.Errorf("%q is a %v, and only a chance variable can be observed", v.Name, v.Kind)
	case later[o.Before][o.Variable]:
		return fmt.Errorf("%q cannot be observed before %q: it depends on that decision or on a later one", v.Name, p.name(o.Before))
	case o.Readings == nil:
		return nil
	case len(o.Readings) != len(v.States):
		return fmt.Errorf("a test of %q needs a row for each of its %d states, but has %d", v.Name, len(v.States), len(o.Readings))
	}
	for state, row := range o.Readings {
		if err := checkReadings(row, len(o.Readings[0])); err != nil {
			return fmt.Errorf("in the test of %q, the row for %q %w", v.Name, v.States[state], err)
		}
	}
	return nil
}

func checkReadings(row []float64, width int) error {
	switch total := sum(row); {
	case len(row) != width:
		return fmt.Errorf("has %d readings, but the first has %d", len(row), width)
	case !(math.Abs(total-1) <= 1e-3):
		return fmt.Errorf("sums to %g, not 1", total)
	case slices.Min(row) < 0:
		return errors.New("has a negative probability")
	}
	return nil
}

func sum(values []float64) (total float64) {
	for _, x := range values {
		total += x
	}
	return total
}

// observing returns the problem with the observation made.
func (p *Problem) observing(o Observation) (*Problem, error) {
	q, seen := p.fork(), o.Variable
	q.schedule = p.committed()
	if o.Readings != nil {
		var table []float64
		for _, row := range o.Readings {
			total := sum(row)
			for _, x := range row {
				table = append(table, math.Abs(x)/total)
			}
		}
		seen = q.add(len(o.Readings[0]), []int{o.Variable}, table)
		more := make([][]int, len(q.cards)-len(q.arcs))
		q.arcs, q.observes = append(q.arcs, more...), append(q.observes, more...)
		q.arcs[seen] = []int{o.Variable}
	}
	q.link(seen, o.Before)
	return q, q.arrange()
}
