package bellman

import "slices"

// A graph lists the successors of node s at to[start[s]:start[s+1]]. The last node is the sink.
type graph struct{ start, to []int32 }

func (g graph) nodes() int { return len(g.start) - 1 }

func (g graph) from(s int32) []int32 { return g.to[g.start[s]:g.start[s+1]] }

// graph links each state to where its allowed choices may lead. Nil allows all.
func (p *Problem) graph(allowed []bool) graph {
	n := p.states()
	g := graph{start: make([]int32, n+2)}
	if allowed == nil {
		for s, c := range p.First {
			g.start[s] = p.Row[c]
		}
		g.start[n+1], g.to = g.start[n], p.Next
		return g
	}
	for s := range n {
		for c := p.First[s]; c < p.First[s+1]; c++ {
			if allowed[c] {
				g.to = append(g.to, p.Next[p.Row[c]:p.Row[c+1]]...)
			}
		}
		g.start[s+1] = int32(len(g.to))
	}
	g.start[n+1] = g.start[n]
	return g
}

// reverse turns each arc round. Weights, if there are any, go with their arcs.
func (g graph) reverse(weights []float64) (graph, []float64) {
	ends, to := make([]int32, len(g.start)+1), make([]int32, len(g.to))
	for _, t := range g.to {
		ends[t+2]++
	}
	for i := 2; i < len(ends); i++ {
		ends[i] += ends[i-1]
	}
	moved, next := slices.Clone(weights), ends[1:]
	s := int32(0)
	for arc, t := range g.to {
		for int(g.start[s+1]) == arc {
			s++
		}
		at := next[t]
		if to[at], next[t] = s, at+1; weights != nil {
			moved[at] = weights[arc]
		}
	}
	return graph{ends[:len(g.start)], to}, moved
}

// distances returns the fewest arcs from each node to a target, or -1.
func (g graph) distances(targets ...int32) []int32 {
	back, _ := g.reverse(nil)
	distance := slices.Repeat([]int32{-1}, g.nodes())
	queue := append(make([]int32, 0, g.nodes()), targets...)
	for _, t := range targets {
		distance[t] = 0
	}
	for i := 0; i < len(queue); i++ {
		for _, s := range back.from(queue[i]) {
			if distance[s] < 0 {
				distance[s], queue = distance[queue[i]]+1, append(queue, s)
			}
		}
	}
	return distance
}

// components numbers the strong components so that arcs never lead to a higher number, by Gabow's
// path-based search. It gives up, and returns nil, on finding one with more than limit nodes.
func (g graph) components(limit int) (component []int32, count int) {
	type call struct{ node, arc int32 }
	var calls []call
	var open, roots []int32
	mark := make([]int32, g.nodes()) // 0 if unseen, the place in open from 1, or the complement of the component
	enter := func(s int32) {
		open = append(open, s)
		mark[s] = int32(len(open))
		roots, calls = append(roots, mark[s]), append(calls, call{s, g.start[s]})
	}
	for first := range int32(g.nodes()) {
		if mark[first] == 0 {
			enter(first)
		}
		for len(calls) > 0 {
			top := &calls[len(calls)-1]
			s, arc, end := top.node, top.arc, g.start[top.node+1]
			for ; arc < end && mark[g.to[arc]] != 0; arc++ {
				for place := mark[g.to[arc]]; place > 0 && roots[len(roots)-1] > place; {
					roots = roots[:len(roots)-1]
				}
			}
			switch root := roots[len(roots)-1]; {
			case len(open)-int(root) >= limit:
				return nil, 0
			case arc < end:
				top.arc = arc + 1
				enter(g.to[arc])
				continue
			case root == mark[s]:
				fill(mark, open[root-1:], ^int32(count))
				open, roots, count = open[:root-1], roots[:len(roots)-1], count+1
			}
			calls = calls[:len(calls)-1]
		}
	}
	for s := range mark {
		mark[s] = ^mark[s]
	}
	return mark, count
}

func fill(list, at []int32, x int32) {
	for _, i := range at {
		list[i] = x
	}
}

// members returns a graph from each group to its members, in order.
func members(group []int32, groups int) graph {
	g := graph{make([]int32, len(group)+1), group}
	for i := range g.start {
		g.start[i] = int32(i)
	}
	g, _ = g.reverse(nil)
	return graph{g.start[:groups+1], g.to}
}

// head gives each state that can reach a target by allowed choices one that may come nearer,
// and is expected to end nearest. It leaves the targets' choices, and reports whether every state can.
func (p *Problem) head(policy []int32, allowed []bool, targets ...int32) bool {
	distance := p.graph(allowed).distances(targets...)
	for s := range p.states() {
		best := float64(len(distance))
		for c := p.First[s]; c < p.First[s+1] && distance[s] > 0; c++ {
			next, probability := p.outcomes(c)
			nearer, expected := false, 0.0
			for i, t := range next {
				nearer = nearer || distance[t] == distance[s]-1
				expected += probability[i] * float64(distance[t])
			}
			if nearer && expected < best && (allowed == nil || allowed[c]) {
				policy[s], best = c, expected
			}
		}
	}
	return !slices.Contains(distance[:p.states()], -1)
}
