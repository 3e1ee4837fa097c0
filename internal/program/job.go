package program

import (
	"context"

	"github.com/juncture/juncture/internal/kernel"
)

// waryRows is how many rows of an overlong loop run between looks at the context.
const waryRows = 48

// A job is one step in progress.
type job struct {
	ctx    context.Context
	step   *step
	wide   bool
	tables [3]kernel.Wide // if so
	blocks int
}

func positions(dims []dim) int {
	n := 1
	for _, d := range dims {
		n *= int(d.size)
	}
	return n
}

// runBlocks runs the job's blocks from first up to end. A long job stops early when its context ends.
func (m *Machine) runBlocks(j *job, first, end int) {
	s := j.step
	var block, slice odometer
	block.seek(s.blocks, first)
	for range end - first {
		slice.at = block.at
		for add, more := false, true; more; add, more = true, slice.advance(s.slices) {
			if s.work <= checkEvery {
				m.call(j, &s.loop, slice.at, add)
			} else if !m.callWarily(j, slice.at, add) {
				return
			}
		}
		block.advance(s.blocks)
	}
}

// call runs a loop once on the job's tables, from the given offsets.
func (m *Machine) call(j *job, l *kernel.Loop, at kernel.Offset, add bool) {
	if s := j.step; j.wide {
		l.RunWide(&j.tables[0], &j.tables[1], &j.tables[2], at, add)
	} else {
		l.Run(m.mem, m.state[s.a].at+int(at.A), m.state[s.b].at+int(at.B), m.state[s.c].at+int(at.C), add)
	}
}

// callWarily is [Machine.call] for a long step. It returns false if the job's context has ended.
func (m *Machine) callWarily(j *job, at kernel.Offset, add bool) bool {
	l := &j.step.loop
	if len(l.Rows) <= maxTerms || len(l.Outer)*len(l.Rows)*len(l.Sum)*int(l.Width) <= checkEvery || l.Width == 1 && len(l.Sum) == 1 {
		m.call(j, l, at, add)
		return j.ctx.Err() == nil
	}
	// The rows are one long axis that had no good divisor, so any stretch of them has the offsets of the first.
	part := *l
	for first := 0; first < len(l.Rows) && j.ctx.Err() == nil; first += len(part.Rows) {
		part.Rows = l.Rows[:min(waryRows, len(l.Rows)-first)]
		part.Prepare()
		m.call(j, &part, kernel.Offset{A: at.A, B: at.B + l.Rows[first].B, C: at.C + l.Rows[first].C}, add)
	}
	return j.ctx.Err() == nil
}

// An odometer walks the positions of some axes, the first one fastest.
type odometer struct {
	at    kernel.Offset
	digit [maxAxes]int32
}

func (o *odometer) move(d *dim, by int32) {
	o.at.A += by * d.stride.A
	o.at.B += by * d.stride.B
	o.at.C += by * d.stride.C
}

// seek goes from the first position to the given one.
func (o *odometer) seek(dims []dim, position int) {
	for i := 0; position > 0; i++ {
		o.digit[i] = int32(position % int(dims[i].size))
		position /= int(dims[i].size)
		o.move(&dims[i], o.digit[i])
	}
}

// advance goes to the next position, or returns false and goes back to the first.
func (o *odometer) advance(dims []dim) bool {
	for i := range dims {
		d := &dims[i]
		if o.digit[i]++; o.digit[i] < d.size {
			o.move(d, 1)
			return true
		}
		o.digit[i] = 0
		o.move(d, 1-d.size)
	}
	return false
}
