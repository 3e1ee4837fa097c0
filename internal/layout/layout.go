// Package layout places the nodes of a graph and routes its edges. It knows
// sizes and shapes, and nothing of models or file formats.
//
// [Layered] follows the method of Sugiyama, Tagawa and Toda: put the nodes in
// layers, order each layer to avoid crossings, then choose coordinates. Its effort
// is counted in steps, so equal graphs get equal layouts, in close to linear time.
package layout

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// A Point is a place in a drawing, with y growing downwards.
type Point struct{ X, Y float64 }

// Shape is the outline of a node, where its edges end.
type Shape uint8

// The shapes.
const (
	Box Shape = iota
	Oval
	Diamond
)

// A Node is a shape that fills a rectangle of positive width and height.
type Node struct {
	Width, Height float64
	Shape         Shape
}

// An Edge joins two different nodes, by index.
type Edge struct {
	From, To int
	// Undirected lets the edge run in any direction. Other edges point
	// downwards, except for one edge of each cycle.
	Undirected bool
}

// A Graph is what there is to lay out.
type Graph struct {
	Nodes []Node
	Edges []Edge
}

// A Layout fills the rectangle from the origin to (Width, Height).
type Layout struct {
	Width, Height float64
	Centres       []Point // of each node
	// Routes holds each edge's path from the outline of From to that of To, as
	// cubic Bézier curves: a start, then two control points and an end for each curve.
	Routes [][]Point
}

// Distances, in the units of the nodes' sizes. They suit text of size 13.
const (
	nodeGap      = 22 // between nodes in a layer
	laneGap      = 11 // between edges that pass through a layer
	layerGap     = 44 // between layers, at least
	componentGap = 36
	pageWidth    = 1100 // a drawing up to this wide is never folded
)

// Layered lays g out from top to bottom. It fails only when ctx is cancelled.
func Layered(ctx context.Context, g Graph) (*Layout, error) {
	parts := components(g)
	for i := range parts {
		part := &parts[i]
		h := newHierarchy(part.Graph, rank(part.Graph), share(part.Graph, g))
		if err := h.reduceCrossings(ctx); err != nil {
			return nil, err
		}
		if err := h.assignCoordinates(ctx); err != nil {
			return nil, err
		}
		part.layout = h.layout()
	}
	return pack(g, parts), nil
}

// share is the fraction of the whole effort that a part of g deserves.
func share(part, g Graph) float64 {
	return float64(len(part.Nodes)+len(part.Edges)) / float64(len(g.Nodes)+len(g.Edges))
}

// A component is a connected part of a graph, with the indices that its nodes and edges have in the whole.
type component struct {
	Graph
	nodes, edges []int
	layout       *Layout
}

func components(g Graph) []component {
	neighbours := adjacency(g)
	depth := slices.Repeat([]int{unreached}, len(g.Nodes))
	owner, local := make([]int, len(g.Nodes)), make([]int, len(g.Nodes))
	var parts []component
	for v := range g.Nodes {
		if depth[v] != unreached {
			continue
		}
		part := component{nodes: breadthFirst(neighbours, v, depth)}
		slices.Sort(part.nodes)
		for i, u := range part.nodes {
			owner[u], local[u] = len(parts), i
			part.Nodes = append(part.Nodes, g.Nodes[u])
		}
		parts = append(parts, part)
	}
	for i, e := range g.Edges {
		part := &parts[owner[e.From]]
		part.edges = append(part.edges, i)
		part.Edges = append(part.Edges, Edge{local[e.From], local[e.To], e.Undirected})
	}
	return parts
}

// pack sets the components in rows, tallest first.
func pack(g Graph, parts []component) *Layout {
	slices.SortStableFunc(parts, func(a, b component) int { return cmp.Compare(b.layout.Height, a.layout.Height) })
	rowWidth, area := float64(pageWidth), 0.0
	for _, part := range parts {
		rowWidth = max(rowWidth, part.layout.Width)
		area += (part.layout.Width + componentGap) * (part.layout.Height + componentGap)
	}
	rowWidth = max(rowWidth, math.Sqrt(area))

	whole := &Layout{Centres: make([]Point, len(g.Nodes)), Routes: make([][]Point, len(g.Edges))}
	var corner Point
	for _, part := range parts {
		if corner.X+part.layout.Width > rowWidth {
			corner = Point{0, whole.Height + componentGap}
		}
		part.layout.shift(corner)
		for i, v := range part.nodes {
			whole.Centres[v] = part.layout.Centres[i]
		}
		for i, e := range part.edges {
			whole.Routes[e] = part.layout.Routes[i]
		}
		whole.Width = max(whole.Width, corner.X+part.layout.Width)
		whole.Height = max(whole.Height, corner.Y+part.layout.Height)
		corner.X += part.layout.Width + componentGap
	}
	return whole
}

// frame moves the layout to the origin and sets its size.
func (l *Layout) frame(nodes []Node) {
	low, high := Point{math.Inf(1), math.Inf(1)}, Point{math.Inf(-1), math.Inf(-1)}
	cover := func(p Point, n Node) {
		low = Point{min(low.X, p.X-n.Width/2), min(low.Y, p.Y-n.Height/2)}
		high = Point{max(high.X, p.X+n.Width/2), max(high.Y, p.Y+n.Height/2)}
	}
	for v, centre := range l.Centres {
		cover(centre, nodes[v])
	}
	for _, route := range l.Routes {
		for _, p := range route {
			cover(p, Node{})
		}
	}
	l.shift(Point{-low.X, -low.Y})
	l.Width, l.Height = max(0, high.X-low.X), max(0, high.Y-low.Y)
}

func (l *Layout) shift(by Point) {
	for _, points := range append([][]Point{l.Centres}, l.Routes...) {
		for i, p := range points {
			points[i] = Point{p.X + by.X, p.Y + by.Y}
		}
	}
}
