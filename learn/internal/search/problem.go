// Package search looks for the directed acyclic graph that fits a table best.
//
// A graph is each variable's parents in ascending order. Lists of parents are shared between
// graphs, and never changed in place.
package search

import (
	"context"
	"slices"
	"time"

	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/learn/internal/score"
)

// MostTableCells bounds the table of a family that a search proposes.
const MostTableCells = 1 << 22

// Rules say which graphs may be returned.
type Rules struct {
	Required   graph.Directed // must be acyclic and obey the rest
	Forbidden  [][]bool       // by child and parent; a nil row forbids nothing
	MaxParents int
	MaxWidth   int     // of the junction tree
	MaxCells   float64 // in all its cliques
}

// A Problem is what the searches share. When Context ends, or the Deadline passes,
// each returns the best graph that it has so far.
type Problem struct {
	*score.Scorer
	Rules
	Context  context.Context
	Deadline time.Time // zero lets each search end by itself
	Seed     uint64
	// CutShort is set once a search has been stopped.
	CutShort bool
}

func (p *Problem) size() int { return len(p.Cards) }

func (p *Problem) isOver() bool {
	return p.Context.Err() != nil || !p.Deadline.IsZero() && time.Now().After(p.Deadline)
}

// stopped is isOver for the goroutine that leads a search and will act on it.
func (p *Problem) stopped() bool {
	p.CutShort = p.CutShort || p.isOver()
	return p.CutShort
}

// allows reports whether an arc may ever be added. A constant has nothing to tell or to learn.
func (p *Problem) allows(parent, child int) bool {
	return parent != child && p.Cards[parent] > 1 && p.Cards[child] > 1 &&
		(p.Forbidden[child] == nil || !p.Forbidden[child][parent])
}

// mayAdd reports whether a family may take one more parent, cycles aside.
func (p *Problem) mayAdd(child int, parents []int, parent int) bool {
	return len(parents) < p.MaxParents && p.allows(parent, child) && !slices.Contains(parents, parent) &&
		p.Configurations(parents)*float64(p.Cards[parent])*float64(p.Cards[child]) <= MostTableCells
}

func (p *Problem) requires(parent, child int) bool { return slices.Contains(p.Required[child], parent) }

func with(parents []int, v int) []int {
	at, _ := slices.BinarySearch(parents, v)
	return slices.Concat(parents[:at], []int{v}, parents[at:])
}

func without(parents []int, v int) []int {
	at := slices.Index(parents, v)
	return slices.Concat(parents[:at], parents[at+1:])
}

// Sorted lists the variables with each after its parents, and close to them.
func Sorted(g graph.Directed) []int {
	order, seen := make([]int, 0, len(g)), make([]bool, len(g))
	var place func(v int)
	place = func(v int) {
		if !seen[v] {
			seen[v] = true
			for _, parent := range g[v] {
				place(parent)
			}
			order = append(order, v)
		}
	}
	for v := range g {
		place(v)
	}
	return order
}

// IsAcyclic reports whether no path of arcs returns to its start.
func IsAcyclic(g graph.Directed) bool {
	placed := make([]bool, len(g))
	for _, v := range Sorted(g) {
		if slices.ContainsFunc(g[v], func(parent int) bool { return !placed[parent] }) {
			return false
		}
		placed[v] = true
	}
	return true
}

// Reaches reports whether arcs lead from one variable to another, or they are the same.
func Reaches(g graph.Directed, from, to int) bool {
	seen := map[int]bool{} // most searches meet few variables
	for stack := []int{to}; len(stack) > 0; {
		v := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; v == from {
			return true
		}
		for _, parent := range g[v] {
			if !seen[parent] {
				seen[parent], stack = true, append(stack, parent)
			}
		}
	}
	return false
}

// Adopt returns the required arcs and, child by child, those of g that the rules then allow.
func (p *Problem) Adopt(g graph.Directed) graph.Directed {
	adopted := slices.Clone(p.Required)
	for child, parents := range g {
		for _, parent := range parents {
			p.tryArc(adopted, parent, child)
		}
	}
	return adopted
}

// tryArc adds an arc to g, if that breaks no rule on families and closes no cycle.
func (p *Problem) tryArc(g graph.Directed, parent, child int) bool {
	ok := p.mayAdd(child, g[child], parent) && !Reaches(g, child, parent)
	if ok {
		g[child] = with(g[child], parent)
	}
	return ok
}
