package layout

import (
	"cmp"
	"math"
	"slices"
)

// rank gives each node of a connected graph its layer, counted from 0 at the top.
func rank(g Graph) []int {
	if !slices.ContainsFunc(g.Edges, func(e Edge) bool { return !e.Undirected }) {
		return rankByDistance(g)
	}
	d := newDAG(g)
	ranks := make([]int, len(g.Nodes))
	for _, v := range d.order {
		ranks[v], _ = d.leeway(v, ranks, 0)
	}
	d.shortenEdges(ranks)
	d.foldWideLayers(g.Nodes, ranks)
	return ranks
}

// rankByDistance ranks an undirected graph by distance from one node: the best linked
// in the middle of a tree, which then hangs evenly, or else an extremity, such as a lattice's corner.
func rankByDistance(g Graph) []int {
	neighbours := adjacency(g)
	distances := func(from int) (depth []int, farthest int) {
		depth = slices.Repeat([]int{unreached}, len(g.Nodes))
		order := breadthFirst(neighbours, from, depth)
		return depth, order[len(order)-1]
	}
	_, end := distances(0)
	fromEnd, otherEnd := distances(end)
	fromOtherEnd, _ := distances(otherEnd)
	if len(g.Edges) >= len(g.Nodes) {
		return fromOtherEnd
	}
	diameter, middle := fromEnd[otherEnd], end
	for v := range g.Nodes {
		central := max(fromEnd[v], fromOtherEnd[v]) <= diameter/2+1
		if central && len(neighbours[v]) > len(neighbours[middle]) {
			middle = v
		}
	}
	fromMiddle, _ := distances(middle)
	return fromMiddle
}

const unreached = -1

func adjacency(g Graph) [][]int {
	neighbours := make([][]int, len(g.Nodes))
	for _, e := range g.Edges {
		neighbours[e.From] = append(neighbours[e.From], e.To)
		neighbours[e.To] = append(neighbours[e.To], e.From)
	}
	return neighbours
}

// breadthFirst lists the unreached nodes that start leads to, nearest first, and fills in their depth.
func breadthFirst(neighbours [][]int, start int, depth []int) []int {
	depth[start] = 0
	order := []int{start}
	for i := 0; i < len(order); i++ {
		for _, u := range neighbours[order[i]] {
			if depth[u] == unreached {
				depth[u] = depth[order[i]] + 1
				order = append(order, u)
			}
		}
	}
	return order
}

// A dag holds the edges that will point downwards.
type dag struct {
	order             []int // parents first
	parents, children [][]int
}

// newDAG keeps the directed edges of g, less those that a depth-first search finds to close a cycle.
func newDAG(g Graph) *dag {
	n := len(g.Nodes)
	unexplored := make([][]int, n)
	for _, e := range g.Edges {
		if !e.Undirected {
			unexplored[e.To] = append(unexplored[e.To], e.From)
		}
	}
	d := &dag{parents: make([][]int, n), children: make([][]int, n)}
	seen, finished := make([]bool, n), make([]bool, n)
	for start := range n {
		if seen[start] {
			continue
		}
		seen[start] = true
		for path := []int{start}; len(path) > 0; {
			v := path[len(path)-1]
			if len(unexplored[v]) == 0 {
				finished[v], d.order, path = true, append(d.order, v), path[:len(path)-1]
				continue
			}
			parent := unexplored[v][0]
			unexplored[v] = unexplored[v][1:]
			if !seen[parent] || finished[parent] {
				d.parents[v], d.children[parent] = append(d.parents[v], parent), append(d.children[parent], v)
			}
			if !seen[parent] {
				seen[parent], path = true, append(path, parent)
			}
		}
	}
	return d
}

// leeway returns the first and last layer, down to bottom, that v can have while the others stay.
func (d *dag) leeway(v int, ranks []int, bottom int) (first, last int) {
	last = bottom
	for _, parent := range d.parents[v] {
		first = max(first, ranks[parent]+1)
	}
	for _, child := range d.children[v] {
		last = min(last, ranks[child]-1)
	}
	return first, last
}

// shortenEdges moves each node towards the side where it has more edges. A node
// with as many on both sides moves too, because that may free its neighbours.
func (d *dag) shortenEdges(ranks []int) {
	const rounds = 4
	bottom := slices.Max(ranks)
	for range rounds {
		for _, v := range slices.Backward(d.order) {
			if len(d.children[v]) >= len(d.parents[v]) {
				_, ranks[v] = d.leeway(v, ranks, bottom)
			}
		}
		for _, v := range d.order {
			if len(d.parents[v]) >= len(d.children[v]) {
				ranks[v], _ = d.leeway(v, ranks, bottom)
			}
		}
		d.moveClusters(ranks, bottom)
	}
}

// moveClusters does the same for each cluster of nodes that edges of length one hold together.
func (d *dag) moveClusters(ranks []int, bottom int) {
	tight := make([][]int, len(ranks))
	for v, children := range d.children {
		for _, child := range children {
			if ranks[child] == ranks[v]+1 {
				tight[v], tight[child] = append(tight[v], child), append(tight[child], v)
			}
		}
	}
	depth, inside := slices.Repeat([]int{unreached}, len(ranks)), make([]bool, len(ranks))
	for start := range ranks {
		if depth[start] == unreached {
			d.moveCluster(breadthFirst(tight, start, depth), inside, ranks, bottom)
		}
	}
}

// moveCluster borrows inside, which is all false, to mark the cluster.
func (d *dag) moveCluster(cluster []int, inside []bool, ranks []int, bottom int) {
	for _, v := range cluster {
		inside[v] = true
	}
	pull, up, down := 0, bottom, bottom
	for _, v := range cluster {
		up, down = min(up, ranks[v]), min(down, bottom-ranks[v])
		for _, parent := range d.parents[v] {
			if !inside[parent] {
				pull, up = pull-1, min(up, ranks[v]-ranks[parent]-1)
			}
		}
		for _, child := range d.children[v] {
			if !inside[child] {
				pull, down = pull+1, min(down, ranks[child]-ranks[v]-1)
			}
		}
	}
	for _, v := range cluster {
		inside[v] = false
		if pull > 0 {
			ranks[v] += down
		} else if pull < 0 {
			ranks[v] -= up
		}
	}
}

// foldWideLayers lets nodes drop out of a layer that is too wide for the drawing's
// area. The edges that they leave behind take far less room than they did.
func (d *dag) foldWideLayers(nodes []Node, ranks []int) {
	const farthestDrop = 3
	layers := make([][]int, slices.Max(ranks)+1+farthestDrop)
	area := 0.0
	for v, r := range ranks {
		layers[r] = append(layers[r], v)
		area += (nodes[v].Width + nodeGap) * (nodes[v].Height + layerGap)
	}
	widest := max(pageWidth, math.Sqrt(2*area))
	drops := make([]int, len(nodes))
	for r := range layers {
		layer, width := layers[r], 0.0
		for _, v := range layer {
			width += nodes[v].Width + nodeGap
		}
		slices.SortStableFunc(layer, func(u, v int) int {
			return cmp.Or(drops[u]-drops[v], len(d.parents[u])-len(d.parents[v]))
		})
		for _, v := range layer {
			if _, last := d.leeway(v, ranks, len(layers)-1); width > widest && last > r && drops[v] < farthestDrop {
				ranks[v], drops[v], layers[r+1] = r+1, drops[v]+1, append(layers[r+1], v)
				width -= nodes[v].Width + nodeGap
			}
		}
	}
}
