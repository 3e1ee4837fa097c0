package learn

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/model"
)

// An Arc leads from a parent to its child, by their names.
type Arc struct {
	From string `json:"from"`
	To   string `json:"to"`
}

func (a Arc) String() string { return a.From + " -> " + a.To }

// ArcsOf lists the arcs of a Bayesian network.
func ArcsOf(n *model.Network) ([]Arc, error) {
	if n.Markov || n.IsDiagram() {
		return nil, errors.New("the model is not a Bayesian network")
	}
	arcs := []Arc{}
	for _, v := range n.Variables {
		for _, parent := range v.Parents {
			arcs = append(arcs, Arc{n.Variables[parent].Name, v.Name})
		}
	}
	return arcs, nil
}

// ParseDAG reads a graph written as [A][B|A][C|A:B], and returns its variables and arcs.
func ParseDAG(text string) (names []string, arcs []Arc, err error) {
	listed := map[string]bool{}
	for rest := strings.TrimSpace(text); rest != "" || names == nil; rest = strings.TrimSpace(rest) {
		family, after, closed := strings.Cut(rest, "]")
		family, opened := strings.CutPrefix(family, "[")
		if !opened || !closed {
			return nil, nil, fmt.Errorf("a graph is written like [A][B|A][C|A:B], unlike %.40q", rest)
		}
		child, parents, hasParents := strings.Cut(family, "|")
		if child = strings.TrimSpace(child); listed[child] {
			return nil, nil, fmt.Errorf("the graph lists %q twice", child)
		}
		for parent := range strings.SplitSeq(parents, ":") {
			if hasParents {
				arcs = append(arcs, Arc{strings.TrimSpace(parent), child})
			}
		}
		names, listed[child], rest = append(names, child), true, after
	}
	for _, arc := range arcs {
		if !listed[arc.From] {
			return nil, nil, fmt.Errorf("the graph has %q as a parent, but not in brackets of its own", arc.From)
		}
	}
	return names, arcs, nil
}

// Graph returns the graph with these arcs, which must form no cycle.
func (d *Data) Graph(arcs []Arc) (graph.Directed, error) {
	g, err := d.parentsIn(arcs)
	if err != nil {
		return nil, err
	}
	return g, d.checkGraph(g)
}

func (d *Data) parentsIn(arcs []Arc) ([][]int, error) {
	parents := make([][]int, len(d.Variables))
	places := map[string]int{}
	for v := 0; len(arcs) > 0 && v < len(parents); v++ {
		places[d.Variables[v].Name] = v
	}
	for _, arc := range arcs {
		for _, name := range [2]string{arc.From, arc.To} {
			if _, known := places[name]; !known {
				_, err := d.find(name)
				return nil, err
			}
		}
		from, to := places[arc.From], places[arc.To]
		if at, listed := slices.BinarySearch(parents[to], from); !listed {
			parents[to] = slices.Insert(parents[to], at, from)
		}
	}
	return parents, nil
}

// sorted returns a copy of g with each list in ascending order.
func sorted(g graph.Directed) graph.Directed {
	own := make(graph.Directed, len(g))
	for v, parents := range g {
		own[v] = slices.Sorted(slices.Values(parents))
	}
	return own
}
