package layout

import (
	"cmp"
	"math"
	"slices"
)

// layout routes the edges between the placed vertices.
func (h *hierarchy) layout() *Layout {
	g := h.graph
	l := &Layout{Centres: make([]Point, len(g.Nodes)), Routes: make([][]Point, len(g.Edges))}
	for v := range g.Nodes {
		l.Centres[v] = h.centre(v)
	}
	exits, entries := h.ports(false), h.ports(true)
	for i, e := range g.Edges {
		switch chain := h.chains[i]; {
		case chain != nil:
			l.Routes[i] = h.descend(chain, exits[i], entries[i])
			if chain[0] != e.From {
				slices.Reverse(l.Routes[i])
			}
		case h.needsArch(e):
			l.Routes[i] = h.arch(e)
		default:
			l.Routes[i] = straight(g.Nodes, l.Centres, e)
		}
	}
	l.frame(g.Nodes)
	return l
}

func (h *hierarchy) centre(v int) Point {
	return Point{h.vertices[v].x, h.bands[h.vertices[v].layer].middle()}
}

// ports returns where each chain meets the bottom of its upper node, or the top of its lower one.
func (h *hierarchy) ports(onTop bool) []Point {
	type end struct {
		edge    int
		towards float64
	}
	ends := make([][]end, len(h.graph.Nodes))
	for e, chain := range h.chains {
		if chain == nil {
			continue
		}
		v, next := chain[0], chain[1]
		if onTop {
			v, next = chain[len(chain)-1], chain[len(chain)-2]
		}
		ends[v] = append(ends[v], end{e, h.vertices[next].x - h.vertices[v].x})
	}
	ports := make([]Point, len(h.chains))
	for v, node := range h.graph.Nodes {
		slices.SortStableFunc(ends[v], func(a, b end) int { return cmp.Compare(a.towards, b.towards) })
		// Each port leans towards its edge's other end, in the room that even spacing leaves.
		reach, gaps := 0.36*node.Width, float64(len(ends[v])-1)
		spacing := min(laneGap, 2*reach/max(gaps, 1))
		room := reach - spacing*gaps/2
		for i, end := range ends[v] {
			dx := spacing*(float64(i)-gaps/2) + room*end.towards/(math.Abs(end.towards)+node.Width)
			ports[end.edge] = h.outline(v, dx, onTop)
		}
	}
	return ports
}

// outline returns the point on the top or bottom of v that lies dx to the right of its centre.
func (h *hierarchy) outline(v int, dx float64, onTop bool) Point {
	node, centre := h.graph.Nodes[v], h.centre(v)
	dy, across := node.Height/2, math.Abs(dx)/(node.Width/2)
	switch node.Shape {
	case Oval:
		dy *= math.Sqrt(1 - across*across)
	case Diamond:
		dy *= 1 - across
	}
	if onTop {
		dy = -dy
	}
	return Point{centre.X + dx, centre.Y + dy}
}

// descend routes a chain from exit to entry. It passes upright through each band
// and bends only between bands, so it meets no node.
func (h *hierarchy) descend(chain []int, exit, entry Point) []Point {
	const (
		shortLeg = 8    // a port this near the band's edge needs no upright leg,
		slant    = 0.44 // and its curve may set out aslant
	)
	route := []Point{exit}
	for i, v := range chain[1:] {
		from, leaving := route[len(route)-1], slant
		if bottom := h.bands[h.vertices[chain[i]].layer].bottom; i > 0 || bottom-from.Y > shortLeg {
			from.Y, leaving = bottom, 0
			route = lineTo(route, from)
		}
		to, arriving := Point{h.vertices[v].x, h.bands[h.vertices[v].layer].top}, 0.0
		if !h.isDummy(v) {
			if to.X = entry.X; entry.Y-to.Y <= shortLeg {
				to, arriving = entry, slant
			}
		}
		dx, dy := to.X-from.X, to.Y-from.Y
		lean := math.Copysign(min(math.Abs(dx), 2*dy), dx)
		route = append(route, Point{from.X + leaving*lean, from.Y + dy/2}, Point{to.X - arriving*lean, to.Y - dy/2}, to)
	}
	if route[len(route)-1] != entry {
		route = lineTo(route, entry)
	}
	return route
}

// needsArch reports whether e lies within a layer, with something between its ends.
func (h *hierarchy) needsArch(e Edge) bool {
	from, to := &h.vertices[e.From], &h.vertices[e.To]
	if from.layer != to.layer {
		return false
	}
	between := h.layers[from.layer][min(from.index, to.index)+1 : max(from.index, to.index)]
	return slices.ContainsFunc(between, func(v int) bool { return !h.isDummy(v) })
}

// arch routes e over the top of its layer.
func (h *hierarchy) arch(e Edge) []Point {
	dx := h.vertices[e.To].x - h.vertices[e.From].x
	from := h.outline(e.From, math.Copysign(0.4*h.graph.Nodes[e.From].Width, dx), true)
	to := h.outline(e.To, math.Copysign(0.4*h.graph.Nodes[e.To].Width, -dx), true)
	y := h.bands[h.vertices[e.From].layer].top - min(layerGap, 16+math.Abs(dx)/16)
	lean := math.Copysign(nodeGap, dx)
	return []Point{from, {from.X + lean, y}, {to.X - lean, y}, to}
}

// straight routes e along the line between the centres of its nodes.
func straight(nodes []Node, centres []Point, e Edge) []Point {
	from, to := centres[e.From], centres[e.To]
	return lineTo([]Point{nodes[e.From].boundary(from, to)}, nodes[e.To].boundary(to, from))
}

// boundary returns where the line from n's centre to another point leaves n.
func (n Node) boundary(centre, towards Point) Point {
	x, y := math.Abs(towards.X-centre.X)/(n.Width/2), math.Abs(towards.Y-centre.Y)/(n.Height/2)
	radii := max(x, y)
	switch n.Shape {
	case Oval:
		radii = math.Hypot(x, y)
	case Diamond:
		radii = x + y
	}
	return between(centre, towards, 1/radii)
}

func lineTo(route []Point, to Point) []Point {
	from := route[len(route)-1]
	return append(route, between(from, to, 1.0/3), between(from, to, 2.0/3), to)
}

func between(a, b Point, t float64) Point { return Point{a.X + t*(b.X-a.X), a.Y + t*(b.Y-a.Y)} }
