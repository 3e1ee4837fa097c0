package search

import (
	"math"
	"slices"
	"sort"
)

// An ordering is an order of the variables in which each has the best family of the pool that
// lies wholly before it. Required arcs always point forwards.
type ordering struct {
	*pool
	arrangement
	requiredBy [][]int

	queue    []int // variables that may have a better place
	queued   []bool
	changed  []int // variables whose chosen family may be unexplored
	profile  profile
	passed   []passing
	improved []int // variables whose families have been added to since the last save
}

// An arrangement is the part of an ordering that can be saved and restored.
type arrangement struct {
	order, place []int
	chosen       []*family
}

func (a *arrangement) copyFrom(b *arrangement) {
	a.order, a.place, a.chosen = append(a.order[:0], b.order...), append(a.place[:0], b.place...), append(a.chosen[:0], b.chosen...)
}

func (a *arrangement) total() float64 {
	total := 0.0
	for _, f := range a.chosen {
		total += f.score
	}
	return total
}

func (p *pool) newOrdering(order []int) *ordering {
	n := p.size()
	o := &ordering{pool: p, requiredBy: p.Required.Children(), queued: make([]bool, n), profile: profile{make([]float64, n+1), make([]uint64, n/64+1)}}
	o.place, o.chosen = make([]int, n), make([]*family, n)
	o.setOrder(order)
	return o
}

func (o *ordering) setOrder(order []int) {
	o.order = order
	for i, v := range order {
		o.place[v] = i
	}
	for _, v := range order {
		o.rechoose(v)
	}
}

// best returns the first family of a list that scores above a floor and whose parents all stand
// before a place. The parent called in counts as being before it, and the one called out as not.
func (o *ordering) best(list []*family, floor float64, before, in, out int) *family {
next:
	for i, f := range list {
		if f.score <= floor {
			o.steps += float64(6 * i)
			return nil
		}
		for _, parent := range f.parents {
			if o.place[parent] >= before && parent != in || parent == out {
				continue next
			}
		}
		o.steps += float64(6 * i)
		return f
	}
	o.steps += float64(6 * len(list))
	return nil
}

func (o *ordering) rechoose(v int) {
	o.choose(v, o.best(o.families[v], math.Inf(-1), o.place[v], -1, -1))
}

func (o *ordering) choose(v int, f *family) {
	old := o.chosen[v]
	if f == nil || f == old {
		return
	}
	o.chosen[v], o.changed = f, append(o.changed, v)
	o.enqueue(v)
	o.enqueue(f.parents...)
	if old != nil {
		o.enqueue(old.parents...)
	}
}

func (o *ordering) enqueue(variables ...int) {
	for _, v := range variables {
		if !o.queued[v] {
			o.queued[v], o.queue = true, append(o.queue, v)
		}
	}
}

// span returns the first and the last place that v's required arcs let it take.
func (o *ordering) span(v int) (first, last int) {
	last = len(o.order) - 1
	for _, parent := range o.Required[v] {
		first = max(first, o.place[parent]+1)
	}
	for _, child := range o.requiredBy[v] {
		last = min(last, o.place[child]-1)
	}
	return first, last
}

// move takes v to another place, or as near to it as its span allows.
func (o *ordering) move(v, to int) {
	first, last := o.span(v)
	from, to := o.place[v], min(max(to, first), last)
	step := 1
	if to < from {
		step = -1
	}
	for at := from; at != to; at += step {
		o.order[at] = o.order[at+step]
		o.place[o.order[at]] = at
	}
	o.order[to], o.place[v] = v, to
	for i := range o.users[v] {
		u, w := &o.users[v][i], o.users[v][i].child
		switch at := o.place[w]; {
		case to < at && at <= from:
			if u.top > o.chosen[w].score {
				o.choose(w, o.best(u.families, o.chosen[w].score, at, -1, -1))
			}
		case from <= at && at < to && slices.Contains(o.chosen[w].parents, v):
			o.rechoose(w)
		}
	}
	o.rechoose(v)
	o.steps += float64(2*step*(to-from) + 2*len(o.users[v]))
}

// bestPlace returns the place for v that gains most. Moving v changes only its own choice, and
// whether each other variable may use it, so one pass over the order prices every place.
func (o *ordering) bestPlace(v int) int {
	from := o.place[v]
	first, last := o.span(v)
	hope := 0.0 // the most that moving earlier can gain
	for i := range o.users[v] {
		u, w := &o.users[v][i], o.users[v][i].child
		switch at, now := o.place[w], o.chosen[w]; {
		case at < first || at > last, u.top < now.score: // it neither has v nor wants it
		case at < from:
			if f := o.best(u.families, now.score, at, v, -1); f != nil {
				o.profile.add(at, f.score-now.score)
				hope += f.score - now.score
			}
		case slices.Contains(now.parents, v):
			o.profile.add(at, o.best(o.families[w], math.Inf(-1), at, -1, v).score-now.score)
		}
	}
	first = max(first, o.addOwnSteps(v, hope))

	best, most := from, o.Tolerance
	o.passed = o.profile.take(o.passed[:0])
	after := sort.Search(len(o.passed), func(i int) bool { return o.passed[i].place >= from })
	for i, gain := after-1, 0.0; i >= 0 && o.passed[i].place >= first && hope > 0; i-- {
		if gain += o.passed[i].gain; gain > most {
			best, most = o.passed[i].place, gain+o.Tolerance
		}
	}
	for i, gain := after, 0.0; i < len(o.passed) && o.passed[i].place <= last; i++ {
		if o.passed[i].place == from {
			continue
		}
		if gain += o.passed[i].gain; gain > most {
			best, most = o.passed[i].place, gain+o.Tolerance
		}
	}
	o.steps += float64(len(o.order) + 8*len(o.users[v]))
	return best
}

// addOwnSteps adds to the profile how v's own score changes as it passes each place.
// It returns the earliest place at which v has lost less than hope.
func (o *ordering) addOwnSteps(v int, hope float64) (earliest int) {
	from, floor := o.place[v], o.chosen[v].score-hope
	var above *family
	earliest = len(o.order) + 1
	for _, f := range o.families[v] {
		if o.steps += 10; f.score < floor || earliest == 0 {
			break
		}
		needs := 0 // the place after its last parent
		for _, parent := range f.parents {
			needs = max(needs, o.place[parent]+1)
		}
		if needs >= earliest {
			continue
		}
		switch {
		case above == nil:
		case earliest-1 > from:
			o.profile.add(earliest-1, above.score-f.score)
		default:
			o.profile.add(earliest-1, f.score-above.score)
		}
		above, earliest = f, needs
	}
	return earliest
}

// settle explores the chosen families until no variable finds a better one.
func (o *ordering) settle() {
	for len(o.changed) > 0 && !o.stopped() {
		slices.Sort(o.changed)
		fresh := slices.DeleteFunc(slices.Compact(o.changed), func(v int) bool { return o.chosen[v].explored })
		if o.changed = o.changed[:0]; len(fresh) == 0 {
			return
		}
		o.changed, o.improved = nil, append(o.improved, fresh...)
		o.explore(fresh, o.chosen)
		for _, v := range fresh {
			o.enqueue(v)
			o.rechoose(v)
		}
	}
}

// descend moves variables to their best places until none in the queue has a better one.
func (o *ordering) descend() {
	for o.settle(); len(o.queue) > 0; o.settle() {
		for len(o.queue) > 0 {
			v := o.queue[0]
			o.queue, o.queued[v] = o.queue[1:], false
			if to := o.bestPlace(v); to != o.place[v] {
				o.move(v, to)
			}
		}
	}
}

func (o *ordering) save(to *arrangement) {
	to.copyFrom(&o.arrangement)
	o.improved = o.improved[:0]
	o.steps += float64(4 * len(o.order))
}

// restore goes back to an arrangement, with the families that have been found since.
func (o *ordering) restore(saved *arrangement) {
	o.copyFrom(saved)
	for _, v := range o.improved {
		o.rechoose(v)
	}
}
