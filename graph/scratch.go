package graph

import (
	"slices"

	"github.com/juncture/juncture/internal/slab"
)

// none marks a missing vertex, clique or list entry.
const none = -1

// resized returns a slice of length n with arbitrary content, in s's memory if it fits.
func resized[T any](s []T, n int) []T {
	return slices.Grow(s[:0], n)[:n]
}

// buckets sorts items 0, 1, ... into linked lists. Walk one with
//
//	for i := b.first[bucket]; i != none; i = b.next[i]
type buckets struct {
	first, next []int32
}

func (b *buckets) reset(lists, items int) {
	b.first = slab.Filled(b.first, lists, none)
	b.next = resized(b.next, items)
}

func (b *buckets) add(list, item int32) {
	b.next[item], b.first[list] = b.first[list], item
}
