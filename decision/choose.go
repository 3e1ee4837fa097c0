package decision

import (
	"context"
	"math"
	"slices"

	"github.com/juncture/juncture/decision/internal/expect"
)

func (b *bench) allocate(p *Policy) {
	rows := int(b.graph.Cells(p.Given))
	p.Choice, p.values = make([]int32, rows), make([]float64, rows*p.options())
}

// choose takes the first of the best options in each row, and writes its value to
// best unless that is nil. A row that cannot arise has the value NaN.
func (b *bench) choose(p *Policy, mask *expect.Table, best []float64) {
	options := p.options()
	var allowed []float64
	for row := range p.Choice {
		values := p.values[row*options:][:options]
		choice, most := 0, values[0]
		for option, x := range values[1:] {
			if better(x, most) {
				choice, most = option+1, x
			}
		}
		switch {
		case finite(most):
		case math.IsNaN(most):
			choice = None
		case mask != nil: // every option is ruinous, but the choice must still be allowed
			if allowed == nil {
				allowed = b.allowed(p, mask)
			}
			choice = slices.Index(allowed[row*options:][:options], 0)
		}
		if p.Choice[row] = int32(choice); best != nil {
			best[row] = most
		}
	}
}

// allowed spreads a mask, which may be nil, over a policy's rows and options.
func (b *bench) allowed(p *Policy, mask *expect.Table) []float64 {
	table := make([]float64, len(p.values))
	if mask != nil {
		b.graph.Spread(mask, with(p.Given, p.Decision)).Add(table, mask.Values(), 1)
	}
	return table
}

// complete adds to a policy the utilities that its decision cannot affect, unless rest is nil.
func (b *bench) complete(ctx context.Context, p *Policy, rest *expect.Sum) error {
	if rest == nil {
		return nil
	}
	p.Total, p.offsets = true, make([]float64, len(p.Choice))
	if err := rest.Answer(ctx, &b.runner, p.offsets); err != nil {
		return err
	}
	for row, x := range p.offsets {
		if math.IsNaN(x) {
			p.Choice[row] = None
		}
	}
	return nil
}

// join rewrites each policy that depends on others of its block as a function of
// what those depend on, if that makes it smaller.
func (b *bench) join(strategy Strategy) {
	earlier := map[int]*Policy{}
	states := make([]int, len(b.cards))
	for i := range strategy {
		p := &strategy[i]
		var partners []*Policy
		var given []int
		for _, v := range p.Given {
			uses := []int{v}
			if partner := earlier[v]; partner != nil && b.times[v] == b.times[p.Decision] {
				partners, uses = append(partners, partner), partner.Given
			}
			given = append(given, uses...)
		}
		given = slices.Compact(b.inTime(given))
		if earlier[p.Decision] = p; b.graph.Cells(given) >= float64(len(p.Choice)) {
			continue
		}
		partners = slices.DeleteFunc(partners, func(partner *Policy) bool { return slices.Contains(given, partner.Decision) })
		for _, partner := range partners {
			partner.With, p.With = append(partner.With, p.Decision), append(p.With, partner.Decision)
		}
		*p = b.substitute(p, given, partners, states)
	}
}

// substitute returns p over other variables, which settle the partners' choices.
func (b *bench) substitute(p *Policy, given []int, partners []*Policy, states []int) Policy {
	rowOf := func(of *Policy) (row int) {
		for _, v := range of.Given {
			row = row*b.cards[v] + states[v]
		}
		return row
	}
	joined, situation := *p, make([]int, len(given))
	joined.Given, joined.offsets = given, nil
	b.allocate(&joined)
	for row := range joined.Choice {
		joined.Situation(row, situation)
		for i, v := range given {
			states[v] = situation[i]
		}
		possible := true
		for _, partner := range partners {
			choice := int(partner.Choice[rowOf(partner)])
			states[partner.Decision], possible = max(choice, 0), possible && choice != None
		}
		from := rowOf(p)
		if joined.Choice[row] = p.Choice[from]; !possible {
			joined.Choice[row] = None
		}
		if copy(joined.row(row), p.row(from)); p.offsets != nil {
			joined.offsets = append(joined.offsets, p.offsets[from])
		}
	}
	return joined
}
