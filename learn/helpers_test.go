package learn_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/learn"
	"github.com/juncture/juncture/model"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-9*max(1, math.Abs(want))) {
		t.Errorf("%s is %.15g, want %.15g", what, got, want)
	}
}

func table(t *testing.T, text string) *dataset.Table {
	r := must(dataset.NewReader(strings.NewReader(text), "t.csv", dataset.Options{}))
	return must(dataset.ReadAll(t.Context(), r, dataset.TableOptions{}))
}

func draw(rng *rand.Rand, n *model.Network, rows int) *learn.Data {
	d := new(learn.Data)
	d.Columns = make([][]int32, len(n.Variables))
	for _, v := range n.Variables {
		d.Variables = append(d.Variables, model.Variable{Name: v.Name, States: v.States})
	}
	for range rows {
		for v, state := range testnet.Sample(rng, n) {
			d.Columns[v] = append(d.Columns[v], int32(state))
		}
	}
	return d
}

func graphOf(n *model.Network) graph.Directed {
	g := make(graph.Directed, len(n.Variables))
	for v := range g {
		g[v] = n.Variables[v].Parents
	}
	return g
}

// plainScore scores a family of complete data by the textbook formulas, with none of the package's code.
func plainScore(d *learn.Data, child int, parents []int, score learn.Score) float64 {
	r, q, cases := len(d.Variables[child].States), 1, 0.0
	for _, v := range parents {
		q *= len(d.Variables[v].States)
	}
	counts := make([]float64, q*r)
	for row, state := range d.Columns[child] {
		cell, weight := 0, 1.0
		for _, v := range parents {
			cell = cell*len(d.Variables[v].States) + int(d.Columns[v][row])
		}
		if d.Weights != nil {
			weight = d.Weights[row]
		}
		if cases += weight; d.Forced == nil || d.Forced[child] == nil || !d.Forced[child][row] {
			counts[cell*r+int(state)] += weight
		}
	}
	lgamma := func(x float64) float64 { y, _ := math.Lgamma(x); return y }
	prior, total := map[learn.Score]float64{learn.K2: 1, learn.BDeu: 1 / float64(q*r)}[score], 0.0
	for row := range slices.Chunk(counts, r) {
		n := 0.0
		for _, count := range row {
			n += count
		}
		for _, count := range row {
			if prior > 0 {
				total += lgamma(prior+count) - lgamma(prior)
			} else if count > 0 {
				total += count * math.Log(count/n)
			}
		}
		if prior > 0 {
			total += lgamma(prior*float64(r)) - lgamma(prior*float64(r)+n)
		}
	}
	return total - float64(q*(r-1))*map[learn.Score]float64{learn.AIC: 1, learn.BIC: math.Log(cases) / 2}[score]
}

// everyGraph lists the acyclic graphs on n variables.
func everyGraph(n int) (all []graph.Directed) {
	for arcs := range 1 << (n * (n - 1)) {
		g := make(graph.Directed, n)
		for bit := range n * (n - 1) {
			if child := bit / (n - 1); arcs>>bit&1 != 0 {
				g[child] = append(g[child], (child+1+bit%(n-1))%n)
			}
		}
		placed := make([]bool, n)
		for range n {
			for v := range g {
				placed[v] = !slices.ContainsFunc(g[v], func(u int) bool { return !placed[u] })
			}
		}
		if !slices.Contains(placed, false) {
			all = append(all, g)
		}
	}
	return all
}

// bestByOrders returns the highest score of all graphs whose families are allowed, with no pruning.
func bestByOrders(d *learn.Data, score learn.Score, allowed func(child int, parents []int) bool) float64 {
	n := len(d.Variables)
	best := slices.Repeat([]float64{math.Inf(-1)}, 1<<n)
	best[0] = 0
	families := map[[2]int][]float64{} // by child and the variables before it
	for set := range 1 << n {
		var parents []int
		for v := range n {
			if set>>v&1 != 0 {
				parents = append(parents, v)
			}
		}
		for child := range n {
			if set>>child&1 == 0 && allowed(child, parents) {
				own := plainScore(d, child, parents, score)
				for before := set; before < 1<<n; before = (before + 1) | set {
					families[[2]int{child, before}] = append(families[[2]int{child, before}], own)
				}
			}
		}
		for child := range n {
			for _, own := range families[[2]int{child, set}] {
				if set>>child&1 == 0 {
					best[set|1<<child] = max(best[set|1<<child], best[set]+own)
				}
			}
		}
	}
	return best[1<<n-1]
}
