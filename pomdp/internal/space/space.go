package space

import (
	"context"
	"fmt"
	"slices"

	"github.com/juncture/juncture/internal/memlimit"
	"github.com/juncture/juncture/model"
)

// A Space is a problem with its sectors. It never changes.
type Space struct {
	*Problem
	Sectors   []Sector
	Roots     []Root
	Reachable []int32
	// Least and Most bound the value of every policy in every reachable state.
	Least, Most float64
	Steps       float64 // the total weight of all steps, at most
	Bytes       int64
}

// A Root is a belief with which the agent may start.
type Root struct {
	Probability float64
	Sector      int
	Belief      []float64
}

// A Sector is a set of states. Sectors are disjoint, but for those that only hold a start.
type Sector struct {
	States []int32 // rising
	Moves  []Move  // by action
}

// A Move is an action as it acts on one sector.
type Move struct {
	Reward   []float64
	Branches []Branch
	step     Rows // from the sector's states to the states that the move can reach, numbered from 0
	reach    int
}

// A Branch is a signal that can follow a move.
type Branch struct {
	To      int // the next sector
	entries []entry
}

type entry struct {
	reached, place int32 // a state's number in the move, and in the next sector
	probability    float64
}

// CheckMemory returns an error if bytes is over the limit.
func CheckMemory(what string, bytes float64, limit int64) error {
	if bytes <= float64(limit) {
		return nil
	}
	return fmt.Errorf("%w: %s would take at least %s, and the memory limit is %s",
		model.ErrLimit, what, memlimit.Format(bytes), memlimit.Format(float64(limit)))
}

// New finds the sectors of a problem.
func New(ctx context.Context, p *Problem, maxBytes int64) (*Space, error) {
	s := &Space{Problem: p, Reachable: p.reachable()}
	s.findRange()
	b := builder{
		Space: s, sector: make([]int32, p.States), place: make([]int32, p.States),
		reached: make([]int32, p.States), branch: make([]int32, p.Signals),
	}
	class := p.classes(s.Reachable)
	for _, state := range s.Reachable {
		if class[state] == state {
			b.sector[state], s.Sectors = int32(len(s.Sectors)), append(s.Sectors, Sector{})
		}
		b.sector[state] = b.sector[class[state]]
		states := &s.Sectors[b.sector[state]].States
		b.place[state], *states = int32(len(*states)), append(*states, state)
	}
	for i := range p.Start.Len() {
		b.addRoot(p.Start.Row(i))
	}
	for k := range s.Sectors {
		sector := &s.Sectors[k]
		sector.Moves = make([]Move, p.Actions)
		for a := range sector.Moves {
			sector.Moves[a] = b.move(sector.States, a)
		}
		if err := CheckMemory("the tables for planning", float64(s.Bytes), maxBytes); err != nil {
			return nil, err
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Under returns the space with another discount.
func (s *Space) Under(discount float64) *Space {
	other, problem := *s, *s.Problem
	other.Problem, problem.Discount = &problem, discount
	other.findRange()
	return &other
}

type builder struct {
	*Space
	sector, place   []int32 // by state
	reached, branch []int32 // scratch, by state and by signal: a number plus 1
}

func (b *builder) addRoot(states []int32, joint []float64) {
	root := Root{Sector: int(b.sector[states[0]])}
	if slices.ContainsFunc(states, func(s int32) bool { return int(b.sector[s]) != root.Sector }) {
		root.Sector, b.Sectors = len(b.Sectors), append(b.Sectors, Sector{States: states})
	}
	for _, p := range joint {
		root.Probability += p
	}
	all := b.Sectors[root.Sector].States
	root.Belief = make([]float64, len(all))
	for i, s := range states {
		place, _ := slices.BinarySearch(all, s)
		root.Belief[place] = joint[i] / root.Probability
	}
	b.Roots = append(b.Roots, root)
}

func (b *builder) move(states []int32, action int) Move {
	m := Move{Reward: make([]float64, len(states))}
	var reach, signals []int32
	for i, s := range states {
		row := int(s)*b.Actions + action
		m.Reward[i] = b.Reward[row]
		targets, chances := b.Transition.Row(row)
		for j, next := range targets {
			if b.reached[next] == 0 {
				reach = append(reach, next)
				b.reached[next] = int32(len(reach))
			}
			m.step.Add(b.reached[next]-1, chances[j])
		}
		m.step.End()
	}
	m.reach = len(reach)
	for i, next := range reach {
		b.reached[next] = 0
		perceived, chances := b.Signal.Row(int(next)*b.Actions + action)
		for j, signal := range perceived {
			if b.branch[signal] == 0 {
				m.Branches, signals = append(m.Branches, Branch{To: int(b.sector[next])}), append(signals, signal)
				b.branch[signal] = int32(len(signals))
			}
			branch := &m.Branches[b.branch[signal]-1]
			branch.entries = append(branch.entries, entry{int32(i), b.place[next], chances[j]})
		}
		b.Bytes += 16 * int64(len(perceived))
	}
	for _, signal := range signals {
		b.branch[signal] = 0
	}
	b.Bytes += int64(128 + 12*len(states) + 12*len(m.step.Column) + 32*len(signals))
	return m
}
