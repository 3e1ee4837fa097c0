package layout

import (
	"context"
	"math"
	"slices"
)

const coordinateSteps = 4_000_000

// assignCoordinates gives each vertex its x and each layer its band. Segments pull
// like springs, and one layer at a time settles. Later passes weaken the long springs,
// so that most edges become upright at the price of a few that run far sideways.
func (h *hierarchy) assignCoordinates(ctx context.Context) error {
	var pools []pool
	passes := h.passes(coordinateSteps, 8, 600)
	for pass := range passes {
		if err := ctx.Err(); err != nil {
			return err
		}
		layers := slices.All(h.layers)
		if pass%2 == 1 {
			layers = slices.Backward(h.layers)
		}
		slack := 400 * math.Pow(0.02, float64(pass)/float64(passes))
		for _, layer := range layers {
			pools = h.settle(layer, slack, pools[:0])
		}
	}
	for _, chain := range h.chains {
		for dummies := chain[min(1, len(chain)):max(0, len(chain)-1)]; len(dummies) > 0; {
			dummies = dummies[h.straighten(dummies):]
		}
	}
	h.assignBands()
	return nil
}

// A pool is a run of vertices that touch, and so move as one.
type pool struct {
	count          int
	weight, moment float64
}

func (p pool) place() float64 { return p.moment / p.weight }

// settle moves a layer to where its springs balance, keeping its order and its gaps.
// With the gaps subtracted this is isotonic regression, solved by pooling adjacent violators.
func (h *hierarchy) settle(layer []int, slack float64, pools []pool) []pool {
	offset := 0.0
	for i, v := range layer {
		offset += h.separation(layer, i)
		weight, moment := h.pull(v, slack)
		p := pool{1, weight, moment - weight*offset}
		for len(pools) > 0 && pools[len(pools)-1].place() > p.place() {
			last := pools[len(pools)-1]
			p, pools = pool{p.count + last.count, p.weight + last.weight, p.moment + last.moment}, pools[:len(pools)-1]
		}
		pools = append(pools, p)
	}
	i, offset := 0, 0.0
	for _, p := range pools {
		for range p.count {
			offset += h.separation(layer, i)
			h.vertices[layer[i]].x = p.place() + offset
			i++
		}
	}
	return pools
}

// pull returns the total stiffness of v's springs, and the same weighted by where they pull.
// A spring longer than slack pulls with a nearly constant force.
func (h *hierarchy) pull(v int, slack float64) (weight, moment float64) {
	weight = 1e-6 // a faint pull towards the middle places a vertex that has no springs
	for _, neighbours := range [][]int{h.vertices[v].up, h.vertices[v].down} {
		for _, u := range neighbours {
			x, stiffness, give := h.vertices[u].x, 1.0, max(slack, 60)
			if h.isDummy(u) && h.isDummy(v) {
				stiffness, give = 4, slack // a kink in a long edge is the most visible
			}
			stiffness /= give + math.Abs(x-h.vertices[v].x)
			weight, moment = weight+stiffness, moment+stiffness*x
		}
	}
	return weight, moment
}

// straighten puts as many of a chain's dummies as have room, from the first, on one
// upright line, and returns their number. It removes the wobble that springs leave.
func (h *hierarchy) straighten(dummies []int) int {
	const farthest, squeeze = 2 * nodeGap, laneGap / 3 // a lane may narrow a little
	left, right, sum, count := math.Inf(-1), math.Inf(1), 0.0, 0
	for _, v := range dummies {
		x, layer, i := h.vertices[v].x, h.layers[h.vertices[v].layer], h.vertices[v].index
		low, high := max(left, x-farthest), min(right, x+farthest)
		if i > 0 {
			low = max(low, h.vertices[layer[i-1]].x+h.separation(layer, i)-squeeze)
		}
		if i+1 < len(layer) {
			high = min(high, h.vertices[layer[i+1]].x-h.separation(layer, i+1)+squeeze)
		}
		if count > 0 && low > high {
			break
		}
		left, right, sum, count = low, high, sum+x, count+1
	}
	for _, v := range dummies[:count] {
		h.vertices[v].x = min(max(sum/float64(count), left), right)
	}
	return count
}

// separation is the least distance between the centres of layer[i] and the vertex on its left.
func (h *hierarchy) separation(layer []int, i int) float64 {
	if i == 0 {
		return 0
	}
	return h.halfWidth(layer[i-1]) + h.halfWidth(layer[i])
}

// halfWidth includes v's part of the gap beside it.
func (h *hierarchy) halfWidth(v int) float64 {
	if h.isDummy(v) {
		return laneGap / 2.0
	}
	return (h.graph.Nodes[v].Width + nodeGap) / 2
}

// assignBands stacks the layers, further apart where segments run far sideways.
func (h *hierarchy) assignBands() {
	top := 0.0
	for _, layer := range h.layers {
		height, sideways := 0.0, 0.0
		for _, v := range layer {
			if !h.isDummy(v) {
				height = max(height, h.graph.Nodes[v].Height)
			}
			for _, u := range h.vertices[v].down {
				sideways = max(sideways, math.Abs(h.vertices[u].x-h.vertices[v].x))
			}
		}
		h.bands = append(h.bands, band{top, top + height})
		top += height + max(layerGap, min(sideways/4, 4*math.Sqrt(sideways)))
	}
}
