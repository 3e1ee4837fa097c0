package program

import (
	"math"

	"github.com/juncture/juncture/internal/kernel"
)

// This file chooses the block: the axes along which a contraction's inner loop
// runs. A table that has them last is read as vectors, one that has none of them
// as scalars, and any other must first be copied into shape. Costs are in cycles.

const (
	enoughWidth = 48   // a wider block is no faster
	searchFrom  = 64   // a contraction with fewer multiply-adds is not worth a search
	repackFrom  = 1024 // nor, below this, are blocks that no table has yet
	onceShare   = 16   // both are this much higher for a program that runs once
	stepCost    = 150  // of planning and starting one more step
)

// loopCost estimates one term of a kernel's sum, over the whole width. The
// figures are fitted to the times of some 20,000 steps of public networks.
func loopCost(form kernel.Form, width, terms, rows int) float64 {
	vectors := float64((width + 3) / 4)
	if width == 3 {
		vectors = 2
	}
	var perTerm, perCell float64
	switch short := terms <= kernel.ShortSum; {
	case form == kernel.Dot && rows > 1:
		perTerm, perCell = 1.3*vectors+0.1, 3
	case form == kernel.Dot:
		perTerm, perCell = 2.2*vectors+2, 8
	case width == 1 && short:
		perTerm, perCell = 0.9, 2.5
	case form == kernel.Multiply && short:
		perTerm, perCell = 0.9*vectors, 2*vectors+3
	case short:
		perTerm, perCell = 0.5*vectors+0.3, 2*vectors+3
	case form == kernel.Multiply && rows > 1:
		perTerm, perCell = 1.3*vectors+0.1, 1.6*vectors
	case form == kernel.Multiply:
		perTerm, perCell = 2.2*vectors+1.4, 2*vectors+5
	case rows > 1:
		perTerm, perCell = 0.6*vectors+0.6, 1.9*vectors
	default:
		perTerm, perCell = 1.5*vectors+1.5, 5
	}
	return perTerm + perCell/float64(terms)
}

// bestBlock returns the cheapest block among those that some table already has,
// and those made of the variables that are due last.
func (s *shape) bestBlock(once bool) *layout {
	worth := s.work
	if once {
		worth /= onceShare
	}
	if worth < searchFrom {
		return &s.best
	}
	cost := s.blockCost(&s.best)
	if s.lanes != 0 {
		cost = math.Inf(1)
	}
	try := func(order *layout) {
		if s.lanes != 0 && (order.n == 0 || s.lanes != 1<<order.axes[0]) {
			return // the lanes are the fastest axis of every table that has them
		}
		var block layout
		for _, axis := range order.axes[:order.n] {
			block.push(axis, s.size[axis])
			if c := s.blockCost(&block); c < cost {
				cost, s.best = c, block
			}
			if block.cells >= enoughWidth {
				break
			}
		}
	}
	fresh := func(set uint64) {
		if set != 0 {
			order := layout{set: set}
			s.sort(&order, 0, &order)
			try(&order)
		}
	}
	a, b, c := s.a.set, s.b.set, s.c.set
	for _, l := range [...]*layout{&s.a, &s.b, &s.c} {
		if !l.free {
			try(l)
		} else if l != &s.c {
			fresh(l.set & c)
		}
	}
	if worth >= repackFrom {
		fresh(a & c &^ b)
		fresh(b & c &^ a)
		if both := a & b & c; both != 0 {
			fresh(both)
			fresh(a & c)
			fresh(b & c)
		}
	}
	return &s.best
}

// blockCost estimates the contraction along the block, with the copies that it needs.
func (s *shape) blockCost(block *layout) float64 {
	a, b, c := &s.a, &s.b, &s.c
	if !s.spreads(a, block) && block.n > 0 {
		a, b = b, a
	}
	width, results := max(block.cells, 1), c.cells
	form, cost := kernel.Scale, s.copyCost(a, block)
	switch {
	case block.n > 0 && !s.spreads(c, block):
		if width < 4 {
			return math.Inf(1)
		}
		form, results = kernel.Dot, results*width
		cost += s.copyCost(b, block)
	case s.spreads(b, block):
		form = kernel.Multiply
		cost += s.copyCost(b, block)
		fallthrough
	default:
		results *= s.cells(block.set &^ c.set)
		cost += s.copyCost(c, block)
	}
	rows := s.cells(c.set &^ a.set &^ block.set)
	if form != kernel.Scale {
		rows = max(rows, s.cells(c.set&^b.set&^block.set))
	}
	return cost + float64(s.work/width)*loopCost(form, width, s.work/results, rows)
}

// copyCost estimates the copy between l and a table that has the block last.
func (s *shape) copyCost(l, block *layout) float64 {
	missing := block.set &^ l.set
	if missing == 0 && (l.free || l.endsWith(block)) {
		return 0
	}
	width := 1
	for _, axis := range block.axes[:l.shared(block)] {
		width *= int(s.size[axis])
	}
	cells := float64(l.cells) * float64(s.cells(missing))
	if cells > MaxCells {
		return math.Inf(1)
	}
	return stepCost + cells*min(0.7+6/float64(width), 1.7)
}
