package decision

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/internal/plan"
	"github.com/juncture/juncture/internal/program"
	"github.com/juncture/juncture/model"
)

// A lottery has a weight for each of some totals, which rise.
type lottery []prize

type prize struct {
	total, slack float64 // the slack bounds its rounding
	weight       program.Number
}

const rounding = 0x1p-53

// nothing returns the table that changes no other.
func nothing() *lotteries { return &lotteries{cells: []lottery{{{weight: program.NumberOf(1)}}}} }

// A convolution sends tables of lotteries up a join tree. A cell costs far more than one of the engine's,
// but a table grows only with the number of totals, and not with its square.
type convolution struct {
	*tables
	live  [][]int32
	spare lottery
	room  int64   // for more prizes
	work  float64 // prizes that have been moved
}

// A lotteries is such a table.
type lotteries struct {
	scope []int
	cells []lottery
}

const prizeBytes, prizeWork = 32, 1000

// convolve returns the risk profile of a diagram with many utilities, or nil if it is too wide.
func (p *Problem) convolve(ctx context.Context, strategy Strategy, terms []model.Factor) ([]Outcome, error) {
	const mostCells = 1 << 22
	c := &convolution{tables: &p.tables, room: min(p.opt.MaxBytes/4, 8*maxMerged) / prizeBytes}
	factors := slices.DeleteFunc(slices.Clone(p.probabilities), func(f model.Factor) bool { return f.Values == nil })
	for _, policy := range strategy {
		factors = append(factors, model.Factor{Scope: with(policy.Given, policy.Decision), Values: indicators(policy.Choice, p.cards[policy.Decision])})
	}
	sizes := make([]int, len(p.cards))
	for v, card := range p.cards {
		var live []int32
		for state := range card {
			if v >= len(p.states) || p.states[v] == unknown || p.states[v] == state {
				live = append(live, int32(state))
			}
		}
		c.live, sizes[v] = append(c.live, live), len(live)
	}
	all := slices.Concat(factors, terms)
	var scopes [][]int
	for _, f := range all {
		scopes = append(scopes, slices.DeleteFunc(slices.Clone(f.Scope), func(v int) bool { return sizes[v] == 1 }))
	}
	order, cells, err := new(graph.Searcher).Order(ctx, sizes, scopes, graph.Options{Seed: p.opt.Seed})
	if err != nil || cells > min(mostCells, float64(c.room)/4) {
		return nil, err
	}
	var tree plan.Tree
	tree.Build(sizes, scopes, order, nil)
	held := make([]lotteries, len(tree.Nodes))
	total := *nothing()
	for _, node := range tree.PostOrder() {
		switch n := &tree.Nodes[node]; {
		case n.Left == plan.None:
			held[node] = c.leaf(all[node], int(node) >= len(factors))
		case n.Right == plan.None:
			held[node] = c.combine(ctx, &held[n.Left], nothing(), n.Scope)
		default:
			held[node] = c.combine(ctx, &held[n.Left], &held[n.Right], n.Scope)
		}
		if tree.Nodes[node].Parent == plan.None {
			total = c.combine(ctx, &total, &held[node], nil)
		}
		if c.room < 0 || c.work*prizeWork > p.opt.MaxWork {
			return nil, fmt.Errorf("%w: the risk profile has too many different totals", model.ErrLimit)
		}
	}
	return total.cells[0].outcomes(), ctx.Err()
}

func (c *convolution) leaf(f model.Factor, utility bool) lotteries {
	t := lotteries{scope: f.Scope}
	source := program.NewSource(f.Scope, c.cards, nil)
	for _, at := range source.Offsets(f.Scope, c.live) {
		var own lottery
		if x := f.Values[at]; utility {
			own = lottery{{x, rounding * math.Abs(x), program.NumberOf(1)}}
		} else if x > 0 {
			own = lottery{{weight: program.NumberOf(x)}}
		}
		t.cells, c.room = append(t.cells, own), c.room-int64(len(own))
	}
	return t
}

// offsets returns where each state of some variables lies in a table over the scope, which has no others.
func (c *convolution) offsets(scope, variables []int) []int {
	offsets := []int{0}
	for _, v := range variables {
		stride := 0
		if at := slices.Index(scope, v); at >= 0 {
			stride = c.size(scope[at+1:])
		}
		longer := make([]int, 0, len(offsets)*len(c.live[v]))
		for _, offset := range offsets {
			for state := range c.live[v] {
				longer = append(longer, offset+state*stride)
			}
		}
		offsets = longer
	}
	return offsets
}

func (c *convolution) size(scope []int) int {
	cells := 1
	for _, v := range scope {
		cells *= len(c.live[v])
	}
	return cells
}

// combine adds the totals of two tables, which it empties, and sums out all but the scope. It stops short at a limit.
func (c *convolution) combine(ctx context.Context, a, b *lotteries, scope []int) lotteries {
	variables := slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.scope, b.scope))))
	out := lotteries{scope, make([]lottery, c.size(scope))}
	first, second := c.offsets(a.scope, variables), c.offsets(b.scope, variables)
	for i, at := range c.offsets(scope, variables) {
		long, short := a.cells[first[i]], b.cells[second[i]]
		if len(long) < len(short) {
			long, short = short, long
		}
		for j := 0; j < len(short) && c.room >= 0 && ctx.Err() == nil; j++ {
			c.room += int64(len(out.cells[at]))
			c.spare = out.cells[at].plus(c.spare[:0], long, short[j])
			out.cells[at] = append(out.cells[at][:0], c.spare...)
			c.room, c.work = c.room-int64(len(c.spare)), c.work+float64(len(c.spare))
		}
	}
	for _, own := range slices.Concat(a.cells, b.cells) {
		c.room += int64(len(own))
	}
	*a, *b = lotteries{}, lotteries{}
	return out
}

// plus appends to dst the sum of l and of another lottery that is combined with a prize. Totals that differ by rounding alone are one.
func (l lottery) plus(dst, other lottery, by prize) lottery {
	for len(l)+len(other) > 0 {
		var next prize
		if len(other) > 0 && (len(l) == 0 || other[0].total+by.total < l[0].total) {
			next = prize{other[0].total + by.total, other[0].slack + by.slack, other[0].weight.Times(by.weight)}
			if other = other[1:]; by.total != 0 && next.total != by.total {
				next.slack += rounding * math.Abs(next.total)
			}
		} else {
			next, l = l[0], l[1:]
		}
		if last := len(dst) - 1; last >= 0 && next.total-dst[last].total <= next.slack+dst[last].slack {
			dst[last].slack = max(dst[last].slack, next.slack)
			dst[last].weight = dst[last].weight.Plus(next.weight)
		} else {
			dst = append(dst, next)
		}
	}
	return dst
}

func (l lottery) outcomes() (profile []Outcome) {
	var sum program.Number
	for _, p := range l {
		sum = sum.Plus(p.weight)
	}
	for _, p := range l {
		if chance := p.weight.Over(sum).Float(); chance > 0 {
			profile = append(profile, Outcome{p.total, chance})
		}
	}
	return profile
}
