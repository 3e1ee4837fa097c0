package lex

import "bytes"

// An Arena hands out short slices from longer ones, so that a model of many small tables takes few allocations.
type Arena[T any] struct {
	free []T
	used int
}

// Make returns count zeros, with no room to append more.
func (a *Arena[T]) Make(count int) []T {
	const least, most = 32, 4096 // items in a block, which grows with the model
	if count > len(a.free) {
		block := min(max(a.used/2, least), most)
		if a.used += count; 4*count > block {
			return make([]T, count)
		}
		a.free, a.used = make([]T, block), a.used+block
	}
	items := a.free[:count:count]
	a.free = a.free[count:]
	return items
}

// Clone returns a copy of items, and nil for none.
func (a *Arena[T]) Clone(items []T) []T {
	if len(items) == 0 {
		return nil
	}
	return append(a.Make(len(items))[:0], items...)
}

// A Store holds the small parts of a model that is being read.
type Store struct {
	Floats  Arena[float64]
	Ints    Arena[int]
	Lines   Arena[int32]
	Strings Arena[string]
}

// Occurrences estimates how many variables a text declares, by a word that starts each and one that starts
// the tables after them. The bound keeps a text that only repeats the word from claiming much memory.
func Occurrences(data []byte, word, until string) int {
	declarations, _, _ := bytes.Cut(data, []byte(until))
	return min(bytes.Count(declarations, []byte(word)), len(data)/64)
}
