package temporal

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/juncture/juncture/internal/engine"
	"github.com/juncture/juncture/internal/program"
	"github.com/juncture/juncture/model"
)

// maxHorizon is the furthest that an agent looks ahead, even if nothing branches.
const maxHorizon = 1000

// A planner searches the tree of options and findings. Beliefs are not normalised, so a branch's
// utilities are weighed by its probability, and findings are simply summed over.
type planner struct {
	*slicing
	stepper *engine.Stepper
	events  []int     // the decisions of a step and the variables that become known in it, in order
	last    int       // how many of them matter in the last step: up to its last decision
	scales  []float64 // by utility
	shares  []float64 // the marginals of their stand-ins
	levels  []level   // by step ahead
	base    program.Number
	step    int // the present one
}

type level struct {
	engine.Step
	before, after program.Saved
}

// An outlook is an expected utility, with the size of the terms that it adds up, which bounds its rounding.
type outlook struct{ value, size float64 }

func (m *Model) newPlanner(horizon int, sense []int) (*planner, error) {
	p := &planner{slicing: &m.slicing}
	sensed, err := m.sensed(sense)
	if err != nil {
		return nil, err
	}
	for _, d := range m.decisions {
		p.expect(m.network.Variables[d].Parents)
		p.events = append(p.events, d)
	}
	p.last = len(p.events)
	if p.expect(sensed); horizon > maxHorizon {
		return nil, fmt.Errorf("%w: the horizon may be at most %d", model.ErrLimit, maxHorizon)
	}
	if err := p.checkWork(horizon, m.options.MaxWork); err != nil {
		return nil, err
	}
	standIns, utilities, err := p.standIns(horizon)
	if err != nil {
		return nil, err
	}
	chain, err := m.newChain(m.network, standIns)
	if err != nil {
		return nil, err
	}
	p.stepper, p.shares = chain.NewStepper(engine.Filtering, utilities), make([]float64, 3*len(utilities))
	p.stepper.Threads = m.options.Threads
	for range horizon {
		p.levels = append(p.levels, level{Step: engine.Step{States: m.NoFindings()}})
	}
	return p, nil
}

// expect adds the chance variables of the second slice that are no events yet.
func (p *planner) expect(variables []int) {
	for _, v := range variables {
		if p.network.Variables[v].Kind == model.Chance && p.current[v] == none && !slices.Contains(p.events, v) {
			p.events = append(p.events, v)
		}
	}
}

func (p *planner) checkWork(horizon int, limit float64) error {
	branches := func(events []int) float64 {
		n := 1.0
		for _, v := range events {
			n *= float64(p.cards[v])
		}
		return n
	}
	work := 2000.0 // what a step costs besides its arithmetic
	for v := range p.network.Variables {
		work += float64(len(p.network.Variables[v].Table))
	}
	work *= branches(p.events[:p.last])
	for within := range horizon {
		if work > limit {
			return fmt.Errorf("%w: each step ahead branches %.3g ways, so the horizon can be at most %d", model.ErrLimit, branches(p.events), within)
		}
		work *= branches(p.events)
	}
	return nil
}

// standIns replaces each utility by a chance variable. Its first two states have the probabilities
// of the utility's positive and negative part, over a scale, so their marginals give its mean.
func (p *planner) standIns(horizon int) (standIns map[int]model.Variable, utilities []int, err error) {
	weighted, err := p.network.WithoutSums()
	if err != nil {
		return nil, nil, err
	}
	standIns = map[int]model.Variable{}
	most := 0.0
	for _, utility := range weighted.Variables {
		if utility.Kind != model.Utility {
			continue
		}
		v, err := p.network.Find(utility.Name)
		if err != nil {
			return nil, nil, err
		}
		scale := max(slices.Max(utility.Table), -slices.Min(utility.Table), math.SmallestNonzeroFloat64)
		standIn := model.Variable{States: make([]string, 3), Parents: p.network.Variables[v].Parents}
		for _, u := range utility.Table {
			standIn.Table = append(standIn.Table, max(u/scale, 0), max(-u/scale, 0), 1-math.Abs(u/scale))
		}
		standIns[v], utilities, p.scales, most = standIn, append(utilities, v), append(p.scales, scale), most+scale
	}
	if math.IsInf(2*most*float64(horizon), 0) {
		return nil, nil, errors.New("the utilities are too large to add up")
	}
	return standIns, utilities, nil
}

// choose finds the best option for a decision of the step after a position. It knows those of the findings that come before the decision.
func (p *planner) choose(ctx context.Context, from *position, findings []int32, decision int) (Action, error) {
	l, event := &p.levels[0], slices.Index(p.events, decision)
	l.First, l.before, p.step = from.steps == 0, from.belief, from.steps+1
	news := false
	for v, state := range findings {
		if l.States[v] = Unobserved; p.current[v] != none || slices.Contains(p.events[:event], v) {
			l.States[v] = state
			news = news || state != Unobserved && (l.First || p.current[v] == none)
		}
	}
	if p.base = from.belief.Total(); news {
		if err := p.weighNews(ctx); err != nil {
			return Action{}, err
		}
	}
	action := Action{Decision: decision, Step: p.step, Values: make([]float64, p.cards[decision])}
	var err error
	action.Option, _, err = p.best(ctx, 0, event, action.Values)
	return action, err
}

// weighNews makes the base the probability of all that is known, which no open decision can change.
func (p *planner) weighNews(ctx context.Context) (err error) {
	l := &p.levels[0]
	states := slices.Clone(l.States)
	for _, d := range p.decisions {
		states[d] = max(states[d], 0)
	}
	l.after, err = p.stepper.Forward(ctx, engine.Step{States: states, First: l.First}, l.before, nil, l.after, nil)
	p.base = l.after.Total()
	return p.diagnose(p.step, l.States, err)
}

// search returns what is to be expected from an event of a step on, with the earlier ones as that level has them.
func (p *planner) search(ctx context.Context, depth, event int) (total outlook, err error) {
	if event == len(p.events) || event == p.last && depth == len(p.levels)-1 {
		return p.complete(ctx, depth)
	}
	v, states := p.events[event], p.levels[depth].States
	if p.network.Variables[v].Kind == model.Decision {
		_, total, err = p.best(ctx, depth, event, nil)
		return total, err
	}
	for states[v] = 0; states[v] < p.cards[v] && err == nil; states[v]++ {
		var branch outlook
		branch, err = p.search(ctx, depth, event+1)
		total = outlook{total.value + branch.value, total.size + branch.size}
	}
	states[v] = Unobserved
	return total, err
}

// best tries each option that is allowed, and writes their values unless that is nil.
func (p *planner) best(ctx context.Context, depth, event int, values []float64) (option int, most outlook, err error) {
	const rounding = 1e-13
	d, states := p.events[event], p.levels[depth].States
	v := &p.network.Variables[d]
	row, missing := p.situation(v, states)
	if missing != none && v.Allowed != nil {
		return 0, most, fmt.Errorf("step %d: what is allowed for %q depends on %q, which is not known", p.step+depth, v.Name, p.network.Variables[missing].Name)
	}
	option = none
	for o := range v.States {
		own := outlook{value: math.Inf(-1)}
		if states[d] = int32(o); v.Allowed == nil || v.Allowed[row*len(v.States)+o] {
			if own, err = p.search(ctx, depth, event+1); err != nil {
				return 0, most, err
			}
			if option == none || own.value > most.value+rounding*max(own.size, most.size) {
				option, most = o, own
			}
		}
		if values != nil {
			values[o] = own.value
		}
	}
	states[d] = Unobserved
	return option, most, nil
}

// complete takes a step whose events are all settled, and adds its utilities to those of the later steps.
func (p *planner) complete(ctx context.Context, depth int) (total outlook, err error) {
	l := &p.levels[depth]
	if l.after, err = p.stepper.Forward(ctx, l.Step, l.before, nil, l.after, p.shares); errors.Is(err, engine.ErrImpossible) {
		return total, nil
	} else if err != nil {
		return total, err
	}
	probability := l.after.Total().Over(p.base).Float()
	for i, scale := range p.scales {
		gain, loss := probability*p.shares[3*i]*scale, probability*p.shares[3*i+1]*scale
		total = outlook{total.value + (gain - loss), total.size + gain + loss}
	}
	if depth == len(p.levels)-1 {
		return total, ctx.Err()
	}
	next := &p.levels[depth+1]
	next.before = l.after
	for _, pair := range p.network.Temporal {
		next.States[pair.Previous] = l.States[pair.Current]
	}
	later, err := p.search(ctx, depth+1, 0)
	return outlook{total.value + later.value, total.size + later.size}, err
}
