package model

import (
	"slices"
	"strings"
)

// TopologicalOrder lists the variables with each one after its parents. It is
// the declared order, if that is such an order.
func (n *Network) TopologicalOrder() []int {
	order, _ := sortTopologically(n.parentLists())
	return order
}

// cycle returns a cycle of arcs, or nil. Most models list parents first, and need no search.
func (n *Network) cycle() []int {
	for v := range n.Variables {
		if parents := n.Variables[v].Parents; len(parents) > 0 && slices.Max(parents) >= v {
			_, cycle := sortTopologically(n.parentLists())
			return cycle
		}
	}
	return nil
}

// sortTopologically returns an order or else a cycle, along its arcs. It is a
// depth-first search with its own stack, because a chain may be very long.
func sortTopologically(parentsOf [][]int) (order, cycle []int) {
	const unseen, onPath, placed = 0, 1, 2
	status := make([]uint8, len(parentsOf))
	nextParent := make([]int, len(parentsOf))
	order = make([]int, 0, len(parentsOf))
	var path []int
	for start := range parentsOf {
		if status[start] == unseen {
			status[start], path = onPath, append(path, start)
		}
		for len(path) > 0 {
			v := path[len(path)-1]
			parents := parentsOf[v]
			if nextParent[v] == len(parents) {
				status[v], path, order = placed, path[:len(path)-1], append(order, v)
				continue
			}
			parent := parents[nextParent[v]]
			nextParent[v]++
			switch status[parent] {
			case unseen:
				status[parent], path = onPath, append(path, parent)
			case onPath:
				cycle = path[slices.Index(path, parent):]
				slices.Reverse(cycle[1:])
				return nil, cycle
			}
		}
	}
	return order, nil
}

func (n *Network) parentLists() [][]int {
	lists := make([][]int, len(n.Variables))
	for v := range lists {
		lists[v] = n.Variables[v].Parents
	}
	return lists
}

// describeCycle gives a cycle like "a -> b -> a", without the middle of a very long one.
func (n *Network) describeCycle(cycle []int) string {
	const shown = 15 // at each end
	names := n.names(append(cycle, cycle[0]))
	if len(names) > 3*shown {
		names = slices.Replace(names, shown, len(names)-shown, "...")
	}
	return strings.Join(names, " -> ")
}
