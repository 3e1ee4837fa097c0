package layout

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	orderingSteps  = 600_000
	sweepsPerStart = 12
)

// reduceCrossings orders the layers. It sweeps up and down from several starting
// orders and keeps the arrangement with the fewest crossings.
func (h *hierarchy) reduceCrossings(ctx context.Context) error {
	if len(h.layers) == len(h.vertices) {
		return ctx.Err()
	}
	o := &orderer{hierarchy: h, rng: rand.New(rand.NewPCG(1, 1)), keys: make([]float64, len(h.vertices))}
	o.above, o.below = make([][]int, len(h.vertices)), make([][]int, len(h.vertices))
	best, fewest := make([]float64, len(h.vertices)), math.MaxInt
	for sweep := range h.passes(orderingSteps, 4, 100*sweepsPerStart) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if sweep%sweepsPerStart == 0 {
			o.start()
		} else {
			o.sweep(sweep%2 == 1)
		}
		if count := h.crossings(); count < fewest {
			fewest = count
			for v := range h.vertices {
				best[v] = float64(h.vertices[v].index)
			}
		}
		if fewest == 0 {
			break
		}
	}
	for _, layer := range h.layers {
		h.sortLayer(layer, best)
	}
	return nil
}

// An orderer holds the scratch memory of crossing reduction, by vertex.
type orderer struct {
	*hierarchy
	rng          *rand.Rand
	keys         []float64
	above, below [][]int // the sorted indices of a vertex's neighbours
	starts       int
}

// start orders the layers by a depth-first walk, which draws a tree without
// crossings. The first walk follows the declared order, and later ones are random.
func (o *orderer) start() {
	seen := make([]bool, len(o.vertices))
	stack := slices.Concat(o.layers...)
	o.arrange(stack)
	for visits := 0.0; len(stack) > 0; {
		v := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if seen[v] {
			continue
		}
		seen[v], o.keys[v], visits = true, visits, visits+1
		before := len(stack)
		stack = append(append(stack, o.vertices[v].down...), o.vertices[v].up...)
		o.arrange(stack[before:])
	}
	for _, layer := range o.layers {
		o.sortLayer(layer, o.keys)
	}
	o.starts++
}

// arrange prepares vertices to be taken from the end.
func (o *orderer) arrange(vertices []int) {
	if o.starts == 0 {
		slices.Reverse(vertices)
		return
	}
	o.rng.Shuffle(len(vertices), func(i, j int) { vertices[i], vertices[j] = vertices[j], vertices[i] })
}

// sweep sorts each layer by the barycentres of its neighbours in the layer before, then sifts each.
func (o *orderer) sweep(downwards bool) {
	layers, before := slices.All(o.layers), func(v int) []int { return o.vertices[v].up }
	if !downwards {
		layers, before = slices.Backward(o.layers), func(v int) []int { return o.vertices[v].down }
	}
	for _, layer := range layers {
		key := 0.0 // a vertex with no such neighbours follows the one on its left
		for _, v := range layer {
			if neighbours := before(v); len(neighbours) > 0 {
				sum := 0
				for _, u := range neighbours {
					sum += o.vertices[u].index
				}
				key = float64(sum) / float64(len(neighbours))
			}
			o.keys[v] = key
		}
		o.sortLayer(layer, o.keys)
	}
	for _, layer := range layers {
		o.sift(layer)
	}
}

// sift moves each vertex of a layer to the nearby place where it causes the fewest crossings.
func (o *orderer) sift(layer []int) {
	const reach = 12
	for _, v := range layer {
		o.above[v] = o.sortedIndices(o.above[v][:0], o.vertices[v].up)
		o.below[v] = o.sortedIndices(o.below[v][:0], o.vertices[v].down)
	}
	for _, v := range slices.Clone(layer) {
		from := o.vertices[v].index
		to, bestGain := from, 0
		for _, step := range []int{-1, 1} {
			gain := 0
			for i := from + step; i >= max(0, from-reach) && i < min(len(layer), from+reach+1); i += step {
				u := layer[i]
				gain += step * (swapGain(o.above[v], o.above[u]) + swapGain(o.below[v], o.below[u]))
				if gain > bestGain {
					to, bestGain = i, gain
				}
			}
		}
		for step := cmp.Compare(to, from); from != to; from += step {
			layer[from] = layer[from+step]
			o.vertices[layer[from]].index = from
		}
		layer[to], o.vertices[v].index = v, to
	}
}

// swapGain counts the crossings saved when two adjacent vertices change places,
// given the sorted indices of their neighbours in one other layer.
func swapGain(left, right []int) int {
	gain, smaller, notLarger := 0, 0, 0
	for _, index := range left {
		for smaller < len(right) && right[smaller] < index {
			smaller++
		}
		for notLarger < len(right) && right[notLarger] <= index {
			notLarger++
		}
		gain += smaller - (len(right) - notLarger)
	}
	return gain
}

func (h *hierarchy) sortedIndices(dst, vertices []int) []int {
	for _, v := range vertices {
		dst = append(dst, h.vertices[v].index)
	}
	slices.Sort(dst)
	return dst
}

func (h *hierarchy) sortLayer(layer []int, keys []float64) {
	slices.SortStableFunc(layer, func(u, v int) int { return cmp.Compare(keys[u], keys[v]) })
	for i, v := range layer {
		h.vertices[v].index = i
	}
}

// crossings counts the pairs of segments that cross, as inversions, with a Fenwick tree.
func (h *hierarchy) crossings() int {
	var tree, ends []int
	count := 0
	for i, lower := range h.layers[1:] {
		tree = append(tree[:0], make([]int, len(lower)+1)...)
		earlier := 0
		for _, v := range h.layers[i] {
			ends = h.sortedIndices(ends[:0], h.vertices[v].down)
			for _, end := range ends {
				count += earlier
				for j := end + 1; j > 0; j -= j & -j {
					count -= tree[j]
				}
				for j := end + 1; j < len(tree); j += j & -j {
					tree[j]++
				}
				earlier++
			}
		}
	}
	return count
}
