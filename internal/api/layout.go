package api

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/juncture/juncture"
	"github.com/juncture/juncture/draw"
	"github.com/juncture/juncture/internal/layout"
	"github.com/juncture/juncture/model"
)

// A LayoutRequest asks where to draw a graph's nodes and edges. The caller knows its fonts, so it gives the sizes.
type LayoutRequest struct {
	Nodes []LayoutNode `json:"nodes"`
	Edges []LayoutEdge `json:"edges"`
}

// A LayoutNode is a shape to be placed.
type LayoutNode struct {
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
	Shape  string  `json:"shape,omitempty"` // box, oval or diamond; "" means box
	// Position is where the model puts the centre. It counts only if every node has one.
	Position *[2]float64 `json:"position,omitempty"`
}

// A LayoutEdge joins two nodes, by index.
type LayoutEdge struct {
	From       int  `json:"from"`
	To         int  `json:"to"`
	Undirected bool `json:"undirected,omitempty"`
}

// A LayoutResult is a [layout.Layout], with each point as [x, y].
type LayoutResult struct {
	Width   float64        `json:"width"`
	Height  float64        `json:"height"`
	Centres [][2]float64   `json:"centres"`
	Routes  [][][2]float64 `json:"routes"`
	Placed  bool           `json:"placed"` // by the request's positions
}

// Answer lays the graph out.
func (r *LayoutRequest) Answer(ctx context.Context) (*LayoutResult, error) {
	g, positions, err := r.graph()
	if err != nil {
		return nil, err
	}
	var l *layout.Layout
	if len(positions) == len(g.Nodes) && len(positions) > 0 {
		l = layout.Placed(g, positions)
	}
	result := &LayoutResult{Placed: l != nil, Routes: make([][][2]float64, len(g.Edges))}
	if l == nil {
		if l, err = layout.Layered(ctx, g); err != nil {
			return nil, err
		}
	}
	result.Width, result.Height, result.Centres = math.Ceil(l.Width), math.Ceil(l.Height), pairs(l.Centres)
	for i, route := range l.Routes {
		result.Routes[i] = pairs(route)
	}
	return result, nil
}

func (r *LayoutRequest) graph() (g layout.Graph, positions []layout.Point, err error) {
	const smallest, largest = 1, 1e5
	if len(r.Edges) > draw.MaxLinks {
		return g, nil, fmt.Errorf("%w: at most %d edges are laid out", model.ErrLimit, draw.MaxLinks)
	}
	for i, node := range r.Nodes {
		shape := slices.Index([]string{layout.Box: "box", layout.Oval: "oval", layout.Diamond: "diamond"}, cmp.Or(node.Shape, "box"))
		if shape < 0 {
			return g, nil, fmt.Errorf("node %d has the shape %q: choose box, oval or diamond", i, node.Shape)
		}
		if min(node.Width, node.Height) < smallest || max(node.Width, node.Height) > largest {
			return g, nil, fmt.Errorf("node %d needs a width and a height from %d to %g", i, smallest, largest)
		}
		g.Nodes = append(g.Nodes, layout.Node{Width: node.Width, Height: node.Height, Shape: layout.Shape(shape)})
		if node.Position != nil {
			positions = append(positions, layout.Point{X: node.Position[0], Y: node.Position[1]})
		}
	}
	for i, edge := range r.Edges {
		if min(edge.From, edge.To) < 0 || max(edge.From, edge.To) >= len(r.Nodes) || edge.From == edge.To {
			return g, nil, fmt.Errorf("edge %d must join two different nodes of the %d, counted from 0", i, len(r.Nodes))
		}
		g.Edges = append(g.Edges, layout.Edge(edge))
	}
	return g, positions, nil
}

// pairs rounds to a hundredth, which is finer than any screen and halves the text.
func pairs(points []layout.Point) [][2]float64 {
	list := make([][2]float64, len(points))
	for i, p := range points {
		list[i] = [2]float64{math.Round(100*p.X) / 100, math.Round(100*p.Y) / 100}
	}
	return list
}

// A JunctionTreeRequest asks for a junction tree of the whole model.
type JunctionTreeRequest struct{}

// A JunctionTreeResult is a junction tree, or a forest of them.
type JunctionTreeResult struct {
	Cliques        []SizedClique `json:"cliques"`
	Width          int           `json:"width"`
	TotalTableSize float64       `json:"total_table_size"`
}

// A SizedClique is a clique with the number of its joint states.
type SizedClique struct {
	Clique
	TableSize float64 `json:"table_size"`
}

// Answer finds the tree, and allocates no table.
func (*JunctionTreeRequest) Answer(ctx context.Context, m *juncture.Model) (*JunctionTreeResult, error) {
	tree, err := m.Tree().JunctionTree(ctx)
	if err != nil {
		return nil, err
	}
	n := m.Network()
	result := &JunctionTreeResult{Cliques: []SizedClique{}, Width: tree.Width(), TotalTableSize: min(tree.TotalTableSize(), math.MaxFloat64)}
	for i, clique := range tree.Cliques {
		named := Clique{NamesOf(n, clique), tree.Parent[i], NamesOf(n, tree.Separators[i])}
		result.Cliques = append(result.Cliques, SizedClique{named, min(tree.TableSize(i), math.MaxFloat64)})
	}
	return result, nil
}

// NamesOf names some variables of n. The auxiliary ones of [model.Network.Potentials] are numbered.
func NamesOf(n *model.Network, variables []int) []string {
	names := make([]string, len(variables))
	for i, v := range variables {
		if v < len(n.Variables) {
			names[i] = n.Variables[v].Name
		} else {
			names[i] = fmt.Sprintf("(auxiliary %d)", v-len(n.Variables)+1)
		}
	}
	return names
}
