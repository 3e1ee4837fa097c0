package mdp

import (
	"fmt"
	"math"
	"slices"

	"github.com/juncture/juncture/internal/distribution"
	"github.com/juncture/juncture/model"
)

// A packer turns sorted transitions into choices and outcomes, in place.
type packer struct {
	*Builder
	m        *Model
	order    []int32
	outcomes int
	row      []outcome
	varies   bool // some reward depends on the next state
}

type outcome struct {
	next              int32
	probability, gain float64
}

// source returns where a transition was before the sort.
func (p *packer) source(i int) int {
	if p.order != nil {
		return int(p.order[i])
	}
	return i
}

func (p *packer) pack() error {
	m := p.m
	var rewards column[float64]
	var rows column[int32]
	m.First = make([]int32, m.States.Len()+1)
	rows.add(0)
	for start, end := 0, 0; start < len(m.Next); start = end {
		s, a := p.state.at(p.source(start)), m.Action[start]
		for end++; end < len(m.Next) && m.Action[end] == a && p.state.at(p.source(end)) == s; {
			end++
		}
		first, reward := p.outcomes, m.Own(m.Paid[start])
		if end == start+1 && m.Probability[start] == 1 && math.Abs(reward) <= MaxReward {
			m.Next[first], m.Probability[first], m.Paid[first] = m.Next[start], 1, reward
			p.outcomes++
		} else if err := p.check(int(s), int(a), start, end); err != nil {
			return err
		} else {
			p.merge(start, end)
			reward = p.mean(first)
		}
		m.Action[rewards.len()] = a
		m.First[s+1]++
		rewards.add(reward)
		rows.add(int32(p.outcomes - first))
	}
	m.Action, m.Row = trimmed(m.Action, rewards.len()), rows.take(nil)
	m.Next, m.Probability, m.Paid = trimmed(m.Next, p.outcomes), trimmed(m.Probability, p.outcomes), m.Paid[:p.outcomes]
	accumulate(m.First)
	accumulate(m.Row)
	if m.Reward = m.Paid; p.outcomes > rewards.len() {
		m.Reward = rewards.take(nil)
	}
	if !p.varies {
		m.Paid = nil
	}
	return nil
}

// trimmed returns the start of a list, in new memory if that frees much.
func trimmed[T any](list []T, length int) []T {
	if length < len(list)*3/4 {
		return slices.Clone(list[:length])
	}
	return list[:length]
}

// mean returns the expected gain of the outcomes from first on, exactly if all are equal. One that rounding
// cannot tell from zero is zero, since a fair bet that may be repeated must not look unbounded.
func (p *packer) mean(first int) float64 {
	gains, expected, size, differs := p.m.Paid[first:p.outcomes], 0.0, 0.0, false
	for i, gain := range gains {
		expected += p.m.Probability[first+i] * gain
		size += p.m.Probability[first+i] * math.Abs(gain)
		differs = differs || gain != gains[0]
	}
	switch p.varies = p.varies || differs; {
	case !differs:
		return gains[0]
	case math.Abs(expected) <= size*0x1p-51:
		return 0
	}
	return expected
}

func (p *packer) check(s, a, start, end int) error {
	m := p.m
	fault := func(i int, err error) error {
		return &model.SourceError{File: p.File, Line: int(p.line.at(p.source(i))), Err: err}
	}
	name := func() string { return fmt.Sprintf("%q in state %q", m.Actions.Name(a), m.States.Name(s)) }
	for i := start; i < end; i++ {
		if !(math.Abs(m.Paid[i]) <= MaxReward) {
			return fault(i, fmt.Errorf("the reward of %s is not a number within ±%g", name(), MaxReward))
		}
	}
	sum, err := distribution.Normalise(m.Probability[start:end])
	if err != nil {
		return fault(start, fmt.Errorf("the distribution after %s %w", name(), err))
	}
	p.rescaled.Note(sum, int(p.line.at(p.source(start))), func() string { return "the distribution after " + name() })
	return nil
}

// merge moves the transitions of one choice to the end of the outcomes, in order and without zeros or repeats.
func (p *packer) merge(start, end int) {
	m, first := p.m, p.outcomes
	p.row = p.row[:0]
	for i := start; i < end; i++ {
		if m.Probability[i] > 0 {
			p.row = append(p.row, outcome{m.Next[i], m.Probability[i], m.Own(m.Paid[i])})
		}
	}
	if len(p.row) > 1 {
		slices.SortStableFunc(p.row, func(a, b outcome) int { return int(a.next - b.next) })
	}
	for _, o := range p.row {
		if at := p.outcomes - 1; at >= first && m.Next[at] == o.next {
			m.Probability[at] += o.probability
			m.Paid[at] += (o.gain - m.Paid[at]) * o.probability / m.Probability[at]
			continue
		}
		m.Next[p.outcomes], m.Probability[p.outcomes], m.Paid[p.outcomes] = o.next, o.probability, o.gain
		p.outcomes++
	}
	if p.outcomes == first+1 {
		m.Probability[first] = 1
	}
}
