package learn

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/juncture/juncture/fit"
	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/internal/parallel"
	"github.com/juncture/juncture/learn/internal/search"
	"github.com/juncture/juncture/model"
)

// A proposal gives new tables to some variables, among them a hidden one that comes last in the network.
type proposal struct {
	graph     graph.Directed
	members   []int
	variables []model.Variable // the members, with their parents and tables
	score     float64          // of the members' families
}

// A bench is filled data on which proposals are tried, and the effort that each gets.
type bench struct {
	*refiner
	filled *Data
	// optimism is what a parameter gains by chance, because the rows are only a sample.
	optimism           float64
	sizes              []int
	starts, iterations int
}

// roughBench is for ranking many proposals, and fineBench for settling one.
func (e *refiner) roughBench(filled *Data) *bench {
	return (&bench{refiner: e, sizes: []int{2, 3, 5, 8}, starts: 3, iterations: 16}).sample(filled, 2000)
}

func (e *refiner) fineBench(filled *Data) *bench {
	return (&bench{refiner: e, sizes: []int{2, 3, 4, 5, 6, 8, 10, 12}, starts: 5, iterations: 40}).sample(filled, 10000)
}

// sample gives the bench about so many rows, drawn in proportion to their weights, unless there are no more.
func (b *bench) sample(filled *Data, rows int) *bench {
	if b.filled = filled; len(filled.Weights) <= rows {
		return b
	}
	rng, unit := rand.New(rand.NewPCG(b.opt.Seed, 0xbe4c)), b.cases/float64(rows)
	b.filled = &Data{Variables: filled.Variables}
	var picked []int
	for row, weight := range filled.Weights {
		if rng.Float64()*unit < weight {
			picked, b.filled.Weights = append(picked, row), append(b.filled.Weights, max(weight, unit))
			b.optimism += max(weight, unit) * max(unit-weight, 0) / b.cases / 2
		}
	}
	for _, column := range filled.Columns {
		b.filled.Columns = append(b.filled.Columns, pick(column, picked))
	}
	for _, column := range filled.Forced {
		b.filled.Forced = append(b.filled.Forced, pick(column, picked))
	}
	return b
}

// propose tries a hidden parent on each tightly linked group, and lists the outcomes with the greatest gain first.
func (b *bench) propose(c *candidate) ([]*proposal, error) {
	g, sets := c.parents(), groups(c.network)
	proposals, faults := make([]*proposal, len(sets)), make([]error, len(sets))
	parallel.Each(b.opt.Threads, len(sets), func(_, i int) {
		if !b.late() {
			proposals[i], faults[i] = b.proposeFor(g, sets[i])
		}
	})
	proposals = slices.DeleteFunc(proposals, func(p *proposal) bool { return p == nil })
	slices.SortStableFunc(proposals, func(a, b *proposal) int { return cmp.Compare(b.score, a.score) })
	return proposals, cmp.Or(faults...)
}

// proposeFor returns the best hidden parent for a group, with its gain for a score, or nil.
func (b *bench) proposeFor(g graph.Directed, group []int) (best *proposal, err error) {
	before, err := b.fitFamilies(g, group, 0)
	if err != nil {
		return nil, err
	}
	for _, rewired := range rewirings(g, group) {
		p, err := b.bestSize(rewired, append(slices.Clip(group), len(g)))
		if err != nil {
			return nil, err
		}
		if p == nil {
			continue
		}
		if p.score -= before.score; best == nil || p.score > best.score {
			best = p
		}
	}
	return best, nil
}

// rewirings returns graphs in which a new variable replaces the arcs within the group.
// Arcs from outside either stay, or lead to the new variable instead.
func rewirings(g graph.Directed, group []int) []graph.Directed {
	h := len(g)
	staying, moving := append(slices.Clone(g), nil), append(slices.Clone(g), nil)
	for _, v := range group {
		outside := slices.DeleteFunc(slices.Clone(g[v]), func(parent int) bool { return slices.Contains(group, parent) })
		staying[v], moving[v], moving[h] = append(slices.Clip(outside), h), []int{h}, append(moving[h], outside...)
	}
	slices.Sort(moving[h])
	if moving[h] = slices.Compact(moving[h]); len(moving[h]) == 0 || !search.IsAcyclic(moving) {
		return []graph.Directed{staying}
	}
	return []graph.Directed{staying, moving}
}

// bestSize gives the hidden variable more states while that pays. It returns nil if the tables would be too large.
func (b *bench) bestSize(g graph.Directed, members []int) (best *proposal, err error) {
	for _, states := range b.sizes {
		p, err := b.fitFamilies(g, members, states)
		if err != nil {
			return nil, err
		}
		if p == nil || best != nil && p.score <= best.score {
			break
		}
		if best = p; b.late() {
			break
		}
	}
	return best, nil
}

// fitFamilies fits the members' tables alone, taking all else in the filled data as known. Unless states is 0,
// g's last variable is hidden and has so many. A proposal with more cells than there are cases is then nil.
func (b *bench) fitFamilies(g graph.Directed, members []int, states int) (*proposal, error) {
	involved := slices.Clone(members)
	for _, v := range members {
		for _, parent := range g[v] {
			if !slices.Contains(involved, parent) {
				involved = append(involved, parent)
			}
		}
	}
	variables, data := localise(b.filled, g, involved, len(members), states)
	cells := 0.0
	for _, v := range variables[:len(members)] {
		size := float64(len(v.States))
		for _, parent := range v.Parents {
			size *= float64(len(variables[parent].States))
		}
		cells += size
	}
	if states > 0 && cells > min(b.cases, search.MostTableCells) {
		return nil, nil
	}
	flat, err := fit.Uniform(variables)
	if err != nil {
		return nil, err
	}
	opt := b.scoring()
	opt.Runs, opt.Tolerance, opt.MaxIterations, opt.Threads = b.starts, 1e-5, b.iterations, 1
	fitted, err := fit.Tables(b.ctx, flat, data, opt)
	if err != nil {
		return nil, err
	}
	p := &proposal{graph: g, members: members, variables: slices.Clone(fitted.Network.Variables[:len(members)])}
	for i, v := range members {
		p.variables[i].Parents = g[v]
	}
	p.score = fitted.LogLikelihood - b.penalty(p.variables) - b.optimism*parameters(p.variables)
	return p, nil
}

// localise cuts out the involved variables, of which the first few keep their families.
// The others count as forced, so that they add nothing to the likelihood.
func localise(filled *Data, g graph.Directed, involved []int, members, states int) ([]model.Variable, *fit.Data) {
	variables := make([]model.Variable, len(involved))
	data := &fit.Data{Columns: make([][]int32, len(involved)), Forced: make([][]bool, len(involved)), Weights: filled.Weights}
	always := slices.Repeat([]bool{true}, len(filled.Weights))
	for i, v := range involved {
		if states > 0 && v == len(g)-1 {
			variables[i] = hiddenVariable(filled.Variables[:v], states)
		} else if variables[i], data.Columns[i] = filled.Variables[v], filled.Columns[v]; i >= members {
			data.Forced[i] = always
		} else if filled.Forced != nil {
			data.Forced[i] = filled.Forced[v]
		}
		variables[i].Parents = nil
		for j := 0; i < members && j < len(g[v]); j++ {
			variables[i].Parents = append(variables[i].Parents, slices.Index(involved, g[v][j]))
		}
	}
	return variables, data
}

// hiddenVariable takes a name that no other variable has.
func hiddenVariable(others []model.Variable, states int) (h model.Variable) {
	for i := 1; h.Name == "" || slices.ContainsFunc(others, func(v model.Variable) bool { return v.Name == h.Name }); i++ {
		h.Name = fmt.Sprint("hidden", i)
	}
	for s := range states {
		h.States = append(h.States, fmt.Sprint("h", s+1))
	}
	return h
}

// groups lists sets of variables whose links may be the trace of a hidden cause, the most crowded first:
// each variable with its neighbours, the near-clique that grows from it, and its component if that is small.
func groups(n *model.Network) [][]int {
	const mostGroups, largest = 32, 40
	neighbours := make([][]int, len(n.Variables))
	for v := range n.Variables {
		for _, parent := range n.Variables[v].Parents {
			neighbours[v], neighbours[parent] = append(neighbours[v], parent), append(neighbours[parent], v)
		}
	}
	var found [][]int
	for v, around := range neighbours {
		for _, group := range [][]int{append([]int{v}, around...), grow(neighbours, v, 0.5, largest), grow(neighbours, v, 0, largest+1)} {
			if slices.Sort(group); fewestChildren <= len(group) && len(group) <= largest {
				found = append(found, group)
			}
		}
	}
	slices.SortFunc(found, slices.Compare)
	found = slices.CompactFunc(found, slices.Equal)
	slices.SortStableFunc(found, func(a, b []int) int { return cmp.Compare(crowding(n, b), crowding(n, a)) })
	return found[:min(len(found), mostGroups)]
}

// grow adds to v the variable with the most links into the group, while it has them to this share of it.
func grow(neighbours [][]int, v int, share float64, most int) []int {
	group, links := []int{v}, map[int]int{}
	for len(group) < most {
		for _, u := range neighbours[v] {
			if !slices.Contains(group, u) {
				links[u]++
			}
		}
		v = -1
		for u, count := range links {
			if v < 0 || cmp.Or(count-links[v], len(neighbours[u])-len(neighbours[v]), v-u) > 0 {
				v = u
			}
		}
		if v < 0 || float64(links[v]) < share*float64(len(group)) {
			break
		}
		delete(links, v)
		group = append(group, v)
	}
	return group
}

// crowding returns the arcs within a group for each of its members.
func crowding(n *model.Network, group []int) float64 {
	arcs := 0
	for _, v := range group {
		for _, parent := range n.Variables[v].Parents {
			if _, inside := slices.BinarySearch(group, parent); inside {
				arcs++
			}
		}
	}
	return float64(arcs) / float64(len(group))
}
