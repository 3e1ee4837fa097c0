// Package program compiles products and sums of tables into loops with fixed
// strides over one arena, and runs them.
//
// A [Builder] turns a sequence of pairwise contractions into a [Program], which
// allocates no table and says what it will cost. A [Machine] holds the arena. It
// reruns only the steps whose inputs changed, and keeps every number in range
// whatever its magnitude.
package program

import (
	"slices"

	"github.com/juncture/juncture/internal/kernel"
	"github.com/juncture/juncture/internal/slab"
)

// A Table names an input or a result of a program.
type Table int32

// One is the table with no variables whose only cell is 1.
const One Table = 0

// MaxCells is the size of the largest table, set by the kernels' 32-bit offsets.
const MaxCells = 1 << 30

type table struct {
	axes  []int // variables, the slowest first
	cells int
	at    int   // where it starts in the arena
	moved Table // a copy in another layout, which later steps read in its place

	open     bool // a leaf whose layout its first reader may choose
	constant bool // it depends on no input
	kept     bool // its cells are never reused, so it outlives the run
	skipped  bool // it starts half a cache line into its room
}

// A step computes table c from tables a and b.
type step struct {
	a, b, c Table
	growth  int32 // log2 of the number of terms in each cell, rounded up
	// The loop runs once for each position of the blocks, which lie in different
	// cells of c, and within it for each position of the slices, which add up.
	blocks, slices []dim
	work           int  // multiply-adds
	single         bool // one short call of the loop does it all
	loop           kernel.Loop

	cellwise cellwise // if set, the step has no loop
	exponent float64
}

// A dim is one axis of a step, with the stride of each table along it.
type dim struct {
	size   int32
	stride kernel.Offset
}

// A Program is a list of steps. Once built it is only read, so machines may share it.
type Program struct {
	sizes  []int
	tables []table
	steps  []step
	cells  int
	work   float64
}

// Bytes returns the size of the arena.
func (p *Program) Bytes() int64 { return 8 * int64(p.cells) }

// MultiplyAdds returns the cost of running every step.
func (p *Program) MultiplyAdds() float64 { return p.work }

// Traffic returns the bytes that running every step reads and writes.
func (p *Program) Traffic() (bytes float64) {
	for i := range p.steps {
		s := &p.steps[i]
		bytes += 8 * float64(p.tables[s.a].cells+p.tables[s.b].cells+p.tables[s.c].cells)
	}
	return bytes
}

// Axes returns t's variables, the slowest first.
func (p *Program) Axes(t Table) []int { return p.tables[t].axes }

// A Goal lists the steps that some results need. The zero value is ready for [Goal.Set].
type Goal struct {
	steps  []int32
	work   float64
	shared bool // some step calls for helpers
	needed []bool
}

// Set makes g the goal of computing the results, which must be kept tables of p.
func (g *Goal) Set(p *Program, results []Table) {
	g.needed = slab.Zeroed(g.needed, len(p.tables))
	for _, t := range results {
		g.needed[t] = true
	}
	for i := range slices.Backward(p.steps) {
		if s := &p.steps[i]; g.needed[s.c] {
			g.needed[s.a], g.needed[s.b] = true, true
		}
	}
	g.steps, g.work, g.shared = g.steps[:0], 0, false
	for i := range p.steps {
		if s := &p.steps[i]; g.needed[s.c] {
			g.steps = append(g.steps, int32(i))
			g.work, g.shared = g.work+float64(s.work), g.shared || s.work >= crewWork
		}
	}
}
