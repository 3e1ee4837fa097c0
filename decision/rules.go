package decision

import (
	"fmt"
	"slices"

	"github.com/juncture/juncture/model"
)

// A Rule chooses an option whenever some variables are in the given states.
type Rule struct {
	When   map[string]string
	Choose string
}

// NewPolicy returns the policy that follows, in each situation, the first rule that fits.
func NewPolicy(n *model.Network, decision string, rules ...Rule) (Policy, error) {
	d, err := n.Find(decision)
	if err != nil {
		return Policy{}, err
	}
	if n.Variables[d].Kind != model.Decision {
		return Policy{}, fmt.Errorf("%q is not a decision, so it takes no policy", decision)
	}
	p := Policy{Decision: d, net: n}
	if err := p.follow(rules); err != nil {
		return Policy{}, fmt.Errorf("in the policy of %q, %w", decision, err)
	}
	return p, nil
}

func (p *Policy) follow(rules []Rule) error {
	named := map[string]bool{}
	var names []string
	for _, rule := range rules {
		for name := range rule.When {
			if !named[name] {
				named[name], names = true, append(names, name)
			}
		}
	}
	slices.Sort(names)
	for _, name := range names {
		v, err := find(p.net, name)
		if err != nil {
			return err
		}
		p.Given = append(p.Given, v)
	}
	slices.Sort(p.Given)
	cards := p.net.Cards(p.Given)
	cells, err := model.TableSize(append(cards, p.options())...)
	if err != nil {
		return err
	}
	p.Choice = slices.Repeat([]int32{None}, cells/p.options())
	states := make([]int, len(p.Given))
	for _, rule := range rules {
		option, err := p.net.Variables[p.Decision].State(rule.Choose)
		for i := 0; i < len(states) && err == nil; i++ {
			variable := &p.net.Variables[p.Given[i]]
			states[i] = unknown
			if name, ok := rule.When[variable.Name]; ok {
				states[i], err = variable.State(name)
			}
		}
		if err != nil {
			return err
		}
		fill(p.Choice, cards, states, int32(option))
	}
	return nil
}

// fill makes the choice in the rows that have none yet and that agree with the known states.
func fill(choices []int32, cards, states []int, option int32) {
	if len(cards) == 0 {
		if choices[0] == None {
			choices[0] = option
		}
		return
	}
	size := len(choices) / cards[0]
	if states[0] != unknown {
		choices = choices[states[0]*size:][:size]
	}
	for part := range slices.Chunk(choices, size) {
		fill(part, cards[1:], states[1:], option)
	}
}

// Followed returns one of the strategy's policies without the situations that evidently
// arise only after a departure from another.
func (s Strategy) Followed(p Policy) Policy {
	p.Choice = slices.Clone(p.Choice)
	states := make([]int, len(p.Given))
	for _, earlier := range s {
		at := slices.Index(p.Given, earlier.Decision)
		if at < 0 || !subset(earlier.Given, p.Given) {
			continue
		}
		places, cards := make([]int, len(earlier.Given)), p.net.Cards(earlier.Given)
		for i, v := range earlier.Given {
			places[i] = slices.Index(p.Given, v)
		}
		for row, choice := range p.Choice {
			if choice == None {
				continue
			}
			p.Situation(row, states)
			before := 0
			for i, place := range places {
				before = before*cards[i] + states[place]
			}
			if int(earlier.Choice[before]) != states[at] {
				p.Choice[row] = None
			}
		}
	}
	return p
}

// Rules returns the policy in short: rules of which just one fits each situation that
// can arise, with only the variables that change the choice. It returns nil if it
// finds no such list of at most the given length.
func (p *Policy) Rules(most int) []Rule {
	const searchable = 1 << 16
	s := splitter{Policy: p, cards: p.net.Cards(p.Given), most: most, states: slices.Repeat([]int{unknown}, len(p.Given))}
	if len(p.Choice) > searchable {
		s.most = min(most, 1)
	}
	rows := make([]int32, 0, len(p.Choice))
	for row, choice := range p.Choice {
		if choice != None {
			rows = append(rows, int32(row))
		}
	}
	if !s.split(rows) {
		return nil
	}
	return s.rules
}

// A splitter grows a tree of questions over a policy's rows.
type splitter struct {
	*Policy
	cards  []int
	states []int // along the present branch
	most   int
	rules  []Rule
	spare  []int32
}

func (s *splitter) split(rows []int32) bool {
	if len(rows) == 0 {
		return true
	}
	choice := s.Choice[rows[0]]
	if !slices.ContainsFunc(rows, func(row int32) bool { return s.Choice[row] != choice }) {
		rule := Rule{When: map[string]string{}, Choose: s.net.Variables[s.Decision].States[choice]}
		for i, state := range s.states {
			if v := &s.net.Variables[s.Given[i]]; state != unknown {
				rule.When[v.Name] = v.States[state]
			}
		}
		s.rules = append(s.rules, rule)
		return len(s.rules) <= s.most
	}
	if len(s.rules)+2 > s.most {
		return false
	}
	axis, stride := s.bestAxis(rows)
	from := 0
	for state, end := range s.partition(rows, uint32(stride), uint32(s.cards[axis])) {
		if s.states[axis] = state; !s.split(rows[from:end]) {
			return false
		}
		from = end
	}
	s.states[axis] = unknown
	return true
}

// partition sorts the rows by their state on one axis, and returns where each state's rows end.
func (s *splitter) partition(rows []int32, stride, card uint32) []int {
	next := make([]int, card+1)
	for _, row := range rows {
		next[uint32(row)/stride%card+1]++
	}
	for state := range card {
		next[state+1] += next[state]
	}
	s.spare = append(s.spare[:0], rows...)
	for _, row := range s.spare {
		at := &next[uint32(row)/stride%card]
		rows[*at] = row
		*at++
	}
	return next[:card]
}

// bestAxis returns the earliest variable among those that best sort the rows by choice, by Gini's measure.
func (s *splitter) bestAxis(rows []int32) (axis, stride int) {
	best, options, step := 0.0, s.options(), len(s.Choice)
	for i, card := range s.cards {
		if step /= card; s.states[i] != unknown {
			continue
		}
		counts := make([]float64, card*options)
		for _, row := range rows {
			counts[int(uint32(row)/uint32(step)%uint32(card))*options+int(s.Choice[row])]++
		}
		purity, parts := 0.0, 0
		for part := range slices.Chunk(counts, options) {
			total, squares := 0.0, 0.0
			for _, count := range part {
				total, squares = total+count, squares+count*count
			}
			if total > 0 {
				purity, parts = purity+squares/total, parts+1
			}
		}
		if parts > 1 && purity > best*(1+1e-9) {
			axis, stride, best = i, step, purity
		}
	}
	return axis, stride
}
