package graph

import (
	"math"
	"math/bits"

	"github.com/juncture/juncture/internal/slab"
)

// queue holds vertices, least key first, whose keys may change. It is a tournament tree,
// which unlike a heap is updated without a branch that depends on the keys.
//
// An entry is the bits of a key, which must not be negative, with the vertex in place of the
// last of them. So the lower vertex wins a tie.
type queue struct {
	winners []uint64 // node i is the lesser of 2i and 2i+1; the second half is the vertices
	mask    uint64   // the bits of an entry that hold the vertex
}

const absent = math.MaxUint64

func (q *queue) reset(vertices int) {
	q.mask = 1<<bits.Len(uint(vertices)) - 1
	q.winners = slab.Filled(q.winners, 2*int(q.mask+1), absent) // equal depths keep the loop predictable
}

func (q *queue) empty() bool { return q.winners[1] == absent }

// set adds v or changes its key.
func (q *queue) set(v int32, key float64) { q.replay(v, math.Float64bits(key)&^q.mask|uint64(v)) }

func (q *queue) remove(v int32) { q.replay(v, absent) }

// pop removes and returns the vertex with the least key.
func (q *queue) pop() int32 {
	v := int32(q.winners[1] & q.mask)
	q.remove(v)
	return v
}

func (q *queue) replay(v int32, entry uint64) {
	winners := q.winners
	for i := uint(len(winners)/2 + int(v)); i > 1; i /= 2 {
		winners[i] = entry
		entry = min(entry, winners[i^1])
	}
	winners[1] = entry
}
