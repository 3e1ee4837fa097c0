package program

import (
	"context"

	"github.com/juncture/juncture/internal/kernel"
	"github.com/juncture/juncture/internal/slab"
)

// checkEvery is how many multiply-adds pass between looks at the context.
const checkEvery = 1 << 24

// A Machine runs programs. It belongs to one goroutine at a time. Call [Machine.Bind] first.
type Machine struct {
	// Threads is how many goroutines may share a large step. Results do not depend on it.
	Threads int
	// Progress, if set, is told now and then what share of a long run is done.
	Progress func(share float64)

	p         *Program
	mem       []float64
	exponents []int64 // beside mem, for wide tables; made when the first one arises
	state     []state
	clock     int64
	gather    [2][]int
	numbers   []Number
	crew      crew
}

// state is what a machine knows of one table.
type state struct {
	at      int
	scale   int64 // the cells are to be multiplied by 2^scale
	version int64 // the time of the latest change to a leaf that the table has seen
	Bounds
	transient bool
}

// Bind makes the machine ready for p, whose leaves must then all be filled.
func (m *Machine) Bind(p *Program) {
	m.p, m.clock = p, 1
	if len(m.mem) < p.cells {
		// A little room to spare saves the next program, of nearly the same size, a new arena.
		cells := p.cells
		if m.mem != nil {
			cells += min(cells/4, 1<<20)
		}
		m.Release()
		m.mem = slab.Uncleared(cells)
	}
	m.state = slab.Zeroed(m.state, len(p.tables))
	for i := range p.tables {
		m.state[i].at, m.state[i].transient = p.tables[i].at, !p.tables[i].kept
	}
	m.Write(One)[0] = 1
}

// Bytes returns the size of the arena that the machine holds.
func (m *Machine) Bytes() int64 { return 8 * int64(len(m.mem)+len(m.exponents)) }

// Release gives up the arena. The machine needs [Machine.Bind] again.
func (m *Machine) Release() {
	held := m.Bytes()
	m.mem, m.exponents = nil, nil
	collect(held)
}

func (m *Machine) cells(t Table) []float64 { return m.mem[m.state[t].at:][:m.p.tables[t].cells] }

// Run brings the goal's results up to date. It fails only when ctx ends.
func (m *Machine) Run(ctx context.Context, goal *Goal) error {
	if m.Threads > 1 && goal.shared {
		m.crew.start(m)
		defer m.crew.stop()
	}
	steps, states := m.p.steps, m.state
	done, unchecked := 0.0, 0
	for _, i := range goal.steps {
		s := &steps[i]
		a, b, c := &states[s.a], &states[s.b], &states[s.c]
		version := max(a.version, b.version)
		if c.version == version && !c.transient {
			continue
		}
		c.scale, c.Bounds = a.scale+b.scale, Bounds{a.Low + b.Low, a.High + b.High + s.growth}
		if s.single && c.within(looseExponent) {
			s.loop.Run(m.mem, a.at, b.at, c.at, false)
		} else if c.version = 0; !m.runLarge(ctx, s) {
			return ctx.Err()
		}
		c.version = version
		if unchecked += s.work + 64; unchecked > checkEvery {
			done, unchecked = done+float64(unchecked), 0
			if m.Progress != nil {
				m.Progress(min(done/goal.work, 1))
			}
			if err := ctx.Err(); err != nil {
				return err
			}
		}
	}
	return nil
}

// runLarge runs a step that is more than one call of a loop, or needs care with its range.
// It returns false if ctx ended first.
func (m *Machine) runLarge(ctx context.Context, s *step) bool {
	if s.cellwise != 0 {
		m.runCellwise(s)
		return true
	}
	c := &m.state[s.c]
	job := job{ctx: ctx, step: s, wide: !c.within(safeExponent), blocks: positions(s.blocks)}
	if job.wide {
		job.tables = [3]kernel.Wide{m.wide(s.a), m.wide(s.b), {Cells: m.cells(s.c), Exponents: m.exponentsOf(s.c)}}
	}
	if m.crew.active() && s.work >= sharedWork && job.blocks > 1 {
		m.crew.share(&job)
	} else {
		m.runBlocks(&job, 0, job.blocks)
	}
	switch {
	case s.work > checkEvery && ctx.Err() != nil:
		return false
	case job.wide:
		m.narrow(s.c)
	case !c.within(looseExponent):
		m.settle(s.c)
	}
	return true
}
