package graph

import (
	"math/bits"

	"github.com/juncture/juncture/internal/slab"
)

// denseLimit is the most vertices for which a bit matrix beats lists and a hash table.
const denseLimit = 64 * 64

// fillGraph is a graph that gains links and loses vertices as elimination goes on.
// A small one is a bit matrix. A large one is neighbour lists and a set of links, so
// that no operation on a hub's neighbour has to read the hub's whole list.
type fillGraph struct {
	steps int // work done, for the caller to collect

	words int      // in a row of the matrix; 0 for a large graph
	rows  []uint64 // the matrix
	used  []uint64 // for each row, a bit for each word that may not be zero

	lists   [][]int32 // may still hold removed vertices
	removed []bool
	links   linkSet
}

func (g *fillGraph) reset(n int) {
	if n <= denseLimit {
		g.words = max(1, (n+63)/64)
		g.rows, g.used = slab.Zeroed(g.rows, n*g.words), slab.Zeroed(g.used, n)
		return
	}
	g.words = 0
	g.removed = slab.Zeroed(g.removed, n)
	g.lists = resized(g.lists, n)
	for v := range g.lists {
		g.lists[v] = g.lists[v][:0]
	}
	g.links.reset(n)
}

func (g *fillGraph) linked(a, b int32) bool {
	if g.words == 0 {
		return g.links.has(a, b)
	}
	return g.rows[int(a)*g.words+int(b>>6)]>>(b&63)&1 != 0
}

// link joins two vertices that are not yet linked.
func (g *fillGraph) link(a, b int32) {
	if g.words == 0 {
		g.links.add(a, b)
		g.lists[a], g.lists[b] = append(g.lists[a], b), append(g.lists[b], a)
		return
	}
	g.rows[int(a)*g.words+int(b>>6)] |= 1 << (b & 63)
	g.rows[int(b)*g.words+int(a>>6)] |= 1 << (a & 63)
	g.used[a] |= 1 << (b >> 6 & 63)
	g.used[b] |= 1 << (a >> 6 & 63)
}

// unlink takes v, which is being eliminated, from the neighbours of u.
func (g *fillGraph) unlink(u, v int32) {
	if g.words == 0 {
		g.removed[v] = true
		return
	}
	g.rows[int(u)*g.words+int(v>>6)] &^= 1 << (v & 63)
}

// common appends to out the vertices that are linked to both a and b.
// With a equal to b, these are its neighbours.
func (g *fillGraph) common(out []int32, a, b int32) []int32 {
	if g.words == 0 {
		return g.commonInLists(out, a, b)
	}
	rowA, rowB := g.rows[int(a)*g.words:], g.rows[int(b)*g.words:]
	used := g.used[a] & g.used[b]
	g.steps += 20 + 4*bits.OnesCount64(used)
	for ; used != 0; used &= used - 1 {
		i := bits.TrailingZeros64(used)
		for word := rowA[i] & rowB[i]; word != 0; word &= word - 1 {
			out = append(out, int32(i<<6+bits.TrailingZeros64(word)))
		}
	}
	return out
}

func (g *fillGraph) commonInLists(out []int32, a, b int32) []int32 {
	if len(g.lists[a]) > len(g.lists[b]) {
		a, b = b, a
	}
	live := g.lists[a][:0]
	for _, u := range g.lists[a] {
		if g.removed[u] {
			continue
		}
		live = append(live, u)
		if a == b || g.links.has(b, u) {
			out = append(out, u)
		}
	}
	g.lists[a] = live
	g.steps += 60 + 12*len(live)
	return out
}

// linkSet is a hash set of unordered pairs of vertices. A Go map takes several times as
// long, and allocates again after being cleared.
type linkSet struct {
	slots, spare []uint64 // open addressing; 0 is free
	count        int
}

func (s *linkSet) reset(vertices int) {
	if cap(s.spare) > cap(s.slots) {
		s.slots, s.spare = s.spare, s.slots
	}
	s.slots, s.count = slab.Zeroed(s.slots, 4<<bits.Len(uint(vertices))), 0
}

func linkKey(a, b int32) uint64 { return uint64(max(a, b))<<32 | uint64(min(a, b)) }

// find returns the slot that holds key, or the free one where it belongs.
func (s *linkSet) find(key uint64) *uint64 {
	mask := uint64(len(s.slots) - 1)
	i := key * 0x9e3779b97f4a7c15 >> bits.LeadingZeros64(mask)
	for s.slots[i] != key && s.slots[i] != 0 {
		i = (i + 1) & mask
	}
	return &s.slots[i]
}

func (s *linkSet) has(a, b int32) bool { return *s.find(linkKey(a, b)) != 0 }

func (s *linkSet) add(a, b int32) {
	if s.count++; 2*s.count > len(s.slots) {
		s.slots, s.spare = slab.Zeroed(s.spare, 2*len(s.slots)), s.slots
		for _, key := range s.spare {
			if key != 0 {
				*s.find(key) = key
			}
		}
	}
	key := linkKey(a, b)
	*s.find(key) = key
}
