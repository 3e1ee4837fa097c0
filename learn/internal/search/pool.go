package search

import (
	"slices"
	"sort"

	"github.com/juncture/juncture/learn/internal/score"
)

// A family is a set of parents with its score.
type family struct {
	parents  []int
	score    float64
	explored bool // its neighbours have been offered to the pool
}

// A pool holds, for each variable, the families that have been met and that beat all their known
// subsets. Only those can be the best that an order allows.
type pool struct {
	*Problem
	families [][]*family        // by child, best first
	users    [][]user           // for each variable, the children that may take it as a parent
	userAt   map[[2]int32]int32 // by parent and child, the place in that list
	extended map[string]bool
	steps    float64
}

// A user has those families of a child that hold some parent, best first.
type user struct {
	child    int
	top      float64 // the best score, which most often settles a question without a look at the list
	families []*family
}

// holding returns the child's families that have the parent.
func (p *pool) holding(child, parent int) []*family {
	if at, ok := p.userAt[[2]int32{int32(parent), int32(child)}]; ok {
		return p.users[parent][at].families
	}
	return nil
}

func (p *Problem) newPool() *pool {
	n := p.size()
	pl := &pool{Problem: p, families: make([][]*family, n), users: make([][]user, n), userAt: map[[2]int32]int32{}, extended: map[string]bool{}}
	pl.offerGraph(p.Required)
	return pl
}

func (p *pool) offerGraph(g [][]int) {
	scores := make([]float64, len(g))
	p.Each(len(g), func(w *score.Worker, v int) { scores[v] = w.Score(v, g[v]) })
	for v, parents := range g {
		if !p.isBeaten(p.families[v], parents, scores[v]) {
			p.add(v, parents, scores[v])
		}
	}
}

// isBeaten reports whether a list has a subset of parents that scores as well.
func (p *pool) isBeaten(list []*family, parents []int, score float64) bool {
	for _, f := range list {
		if p.steps += 3; f.score < score-p.Tolerance {
			break
		}
		if isSubset(f.parents, parents) {
			return true
		}
	}
	return false
}

func isSubset(a, b []int) bool {
	for _, v := range a {
		for len(b) > 0 && b[0] < v {
			b = b[1:]
		}
		if len(b) == 0 || b[0] != v {
			return false
		}
	}
	return true
}

func (p *pool) add(child int, parents []int, score float64) {
	f := &family{parents: parents, score: score}
	insert := func(list []*family) []*family {
		p.steps += float64(100 + len(list)/8)
		return slices.Insert(list, sort.Search(len(list), func(i int) bool { return list[i].score < score }), f)
	}
	p.families[child] = insert(p.families[child])
	for _, parent := range parents {
		key := [2]int32{int32(parent), int32(child)}
		at, ok := p.userAt[key]
		if !ok {
			at = int32(len(p.users[parent]))
			p.userAt[key], p.users[parent] = at, append(p.users[parent], user{child: child})
		}
		u := &p.users[parent][at]
		u.families = insert(u.families)
		u.top = u.families[0].score
	}
}

// An extension is a family to be scored with each further parent.
type extension struct {
	child   int
	parents []int
	score   float64
	with    []float64
}

// explore offers the pool every family that adds, drops or swaps one parent of the children's chosen ones.
func (p *pool) explore(children []int, chosen []*family) {
	var batch []extension
	plan := func(child int, parents []int) {
		if key := score.Key(child, parents); !p.extended[key] {
			p.extended[key], batch = true, append(batch, extension{child: child, parents: parents})
		}
	}
	for _, child := range children {
		f := chosen[child]
		f.explored = true
		for _, parent := range f.parents {
			if !p.requires(parent, child) {
				plan(child, without(f.parents, parent))
			}
		}
		plan(child, f.parents)
	}
	p.Each(len(batch), func(w *score.Worker, i int) {
		if e := &batch[i]; !p.isOver() {
			e.score, e.with = w.Additions(e.child, e.parents)
		}
	})
	for _, e := range batch {
		if e.with != nil {
			p.offer(e)
		}
	}
}

func (p *pool) offer(e extension) {
	bar := e.score
	at := slices.IndexFunc(p.families[e.child], func(f *family) bool { return f.score < e.score-p.Tolerance || isSubset(f.parents, e.parents) })
	if p.steps += float64(3*at + 5*len(e.with)); p.families[e.child][at].score < e.score-p.Tolerance {
		p.add(e.child, e.parents, e.score)
	} else {
		bar = p.families[e.child][at].score
	}
	for v, score := range e.with {
		if score > bar+p.Tolerance && p.mayAdd(e.child, e.parents, v) {
			if parents := with(e.parents, v); !p.isBeaten(p.holding(e.child, v), parents, score) {
				p.add(e.child, parents, score)
			}
		}
	}
}
