package layout

import "math"

// Placed lays g out around the given centres, with straight edges. Centres chosen
// for smaller nodes are spread, up to threefold. It returns nil if nodes still overlap.
func Placed(g Graph, centres []Point) *Layout {
	l := &Layout{Centres: make([]Point, len(g.Nodes)), Routes: make([][]Point, len(g.Edges))}
	for scale := 1.0; scale <= 3; scale += 0.25 {
		for v, p := range centres {
			l.Centres[v] = Point{scale * p.X, scale * p.Y}
		}
		if !apart(g.Nodes, l.Centres) {
			continue
		}
		for i, e := range g.Edges {
			l.Routes[i] = straight(g.Nodes, l.Centres, e)
		}
		l.frame(g.Nodes)
		return l
	}
	return nil
}

// apart reports whether the nodes all lie on a page of sane size, with room between them.
func apart(nodes []Node, centres []Point) bool {
	const clearance, farthest = 12, 1e7
	var cell Point // so large that a node can only touch those in the cells around its own
	for _, n := range nodes {
		cell = Point{max(cell.X, n.Width+clearance), max(cell.Y, n.Height+clearance)}
	}
	grid := make(map[[2]int][]int)
	for v, p := range centres {
		if !(math.Abs(p.X) < farthest && math.Abs(p.Y) < farthest) {
			return false
		}
		column, row := int(math.Floor(p.X/cell.X)), int(math.Floor(p.Y/cell.Y))
		for around := range 9 {
			for _, u := range grid[[2]int{column + around%3 - 1, row + around/3 - 1}] {
				if math.Abs(p.X-centres[u].X) < (nodes[u].Width+nodes[v].Width)/2+clearance &&
					math.Abs(p.Y-centres[u].Y) < (nodes[u].Height+nodes[v].Height)/2+clearance {
					return false
				}
			}
		}
		grid[[2]int{column, row}] = append(grid[[2]int{column, row}], v)
	}
	return true
}
