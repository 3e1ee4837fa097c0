package layout

import "slices"

// A hierarchy is a connected graph in layers. An edge that spans several layers
// is cut at dummy vertices, so that every segment joins neighbouring layers.
type hierarchy struct {
	graph    Graph
	effort   float64  // the share of the step budgets that may be spent here
	vertices []vertex // the graph's nodes, then the dummies
	layers   [][]int  // the vertices of each layer, from left to right
	chains   [][]int  // each edge's vertices from the top; nil if it is not routed through the layers
	bands    []band   // the vertical extent of each layer
	size     int      // vertices and segments together
}

type vertex struct {
	layer, index int
	up, down     []int // neighbours in the layers above and below
	x            float64
}

type band struct{ top, bottom float64 }

func (b band) middle() float64 { return (b.top + b.bottom) / 2 }

// spareDummies bounds the dummies, beyond a few for each edge. A hub over a long
// chain would need quadratically many; its longest edges are drawn straight instead.
const spareDummies = 200_000

func newHierarchy(g Graph, ranks []int, effort float64) *hierarchy {
	h := &hierarchy{graph: g, effort: effort, chains: make([][]int, len(g.Edges))}
	levels := slices.Compact(slices.Sorted(slices.Values(ranks)))
	h.layers = make([][]int, len(levels))
	for _, r := range ranks {
		layer, _ := slices.BinarySearch(levels, r)
		h.addVertex(layer)
	}
	ends := func(e int) (upper, lower, span int) {
		upper, lower = g.Edges[e].From, g.Edges[e].To
		if h.vertices[upper].layer > h.vertices[lower].layer {
			upper, lower = lower, upper
		}
		return upper, lower, h.vertices[lower].layer - h.vertices[upper].layer
	}
	bySpan := make([][]int, len(levels))
	for e := range g.Edges {
		_, _, span := ends(e)
		bySpan[span] = append(bySpan[span], e)
	}
	budget := 2*len(g.Edges) + int(effort*spareDummies)
	for _, e := range slices.Concat(bySpan[1:]...) {
		upper, lower, span := ends(e)
		if budget -= span - 1; budget < 0 {
			break
		}
		h.chains[e] = h.addChain(upper, lower)
	}
	return h
}

func (h *hierarchy) addVertex(layer int) int {
	v := len(h.vertices)
	h.vertices = append(h.vertices, vertex{layer: layer, index: len(h.layers[layer])})
	h.layers[layer] = append(h.layers[layer], v)
	h.size++
	return v
}

func (h *hierarchy) addChain(upper, lower int) []int {
	chain := []int{upper}
	for layer := h.vertices[upper].layer + 1; layer < h.vertices[lower].layer; layer++ {
		chain = append(chain, h.addVertex(layer))
	}
	chain = append(chain, lower)
	for i, below := range chain[1:] {
		above := chain[i]
		h.vertices[above].down = append(h.vertices[above].down, below)
		h.vertices[below].up = append(h.vertices[below].up, above)
		h.size++
	}
	return chain
}

func (h *hierarchy) isDummy(v int) bool { return v >= len(h.graph.Nodes) }

// passes returns how often the hierarchy can be swept for a budget of steps, within limits.
func (h *hierarchy) passes(steps float64, least, most int) int {
	return min(max(int(h.effort*steps)/h.size, least), most)
}
