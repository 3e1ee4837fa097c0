package plan

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// checkNode works out from the leaves alone what the node's scope and costs must be, and returns how often each variable occurs below it.
func checkNode(t *testing.T, tree *Tree, node int32, everywhere map[int]int) (below map[int]int) {
	n := &tree.Nodes[node]
	below = map[int]int{}
	if n.Left == None {
		for _, v := range n.Scope {
			below[v]++
		}
		return below
	}
	work, cells, met := 1.0, 1.0, map[int]bool{}
	for _, child := range [...]int32{n.Left, n.Right} {
		if child == None {
			continue
		}
		if tree.Nodes[child].Parent != node {
			t.Fatalf("node %d is not the parent of its child %d", node, child)
		}
		for v, count := range checkNode(t, tree, child, everywhere) {
			below[v] += count
		}
		for _, v := range tree.Nodes[child].Scope {
			met[v] = true
		}
	}
	var scope []int
	for v := range met {
		if work *= float64(tree.sizes[v]); below[v] < everywhere[v] {
			scope, cells = append(scope, v), cells*float64(tree.sizes[v])
		}
	}
	if slices.Sort(scope); !slices.Equal(scope, slices.Sorted(slices.Values(n.Scope))) || work != n.Work || cells != n.Cells {
		t.Fatalf("node %d is %+v, want the scope %v, %v cells and %v of work", node, n, scope, cells, work)
	}
	return below
}

func TestImproveKeepsATrueTreeAndLowersItsCost(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var tree Tree
	for trial := range 30 {
		// A band of up to 600 variables, which takes several regions.
		sizes, order := make([]int, 20+20*trial), []int{}
		scopes, everywhere := [][]int{}, map[int]int{}
		for v := range sizes {
			sizes[v], order = 2+rng.IntN(1+trial%4), append(order, v)
			for range 2 {
				if u := v - 1 - rng.IntN(10); u >= 0 {
					scopes = append(scopes, []int{u, v})
					everywhere[u]++
					everywhere[v]++
				}
			}
		}
		tree.Build(sizes, scopes, order, nil)
		before := tree.Cost()
		tree.Improve(t.Context(), func(float64) float64 { return 3e3 * float64(len(sizes)) }, uint64(trial))
		for _, root := range tree.Roots {
			checkNode(t, &tree, root, everywhere)
		}
		if after := tree.Cost(); !(after < before) {
			t.Errorf("trial %d: the cost went from %v to %v", trial, before, after)
		}
	}
}
