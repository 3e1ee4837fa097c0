// Package spelling suggests the names that a user may have meant.
package spelling

import (
	"slices"
	"strings"
)

// Nearest returns up to most of the names, those that are most like want first.
func Nearest(want string, names []string, most int) []string {
	type match struct {
		name     string
		distance int
	}
	folded := fold(want)
	matches := make([]match, len(names))
	for i, name := range names {
		matches[i] = match{name, editDistance(folded, fold(name))}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return a.distance - b.distance })
	best := make([]string, min(most, len(names)))
	for i := range best {
		best[i] = matches[i].name
	}
	return best
}

const foldLength = 64

// fold drops letter case, and the tail of a name so long that comparing it would be slow.
func fold(name string) []rune {
	runes := []rune(strings.ToLower(name))
	return runes[:min(len(runes), foldLength)]
}

// editDistance counts the letters to add, drop, replace or swap with a neighbour to make b from a.
func editDistance(a, b []rune) int {
	var older, old, row [foldLength + 1]int
	for j := range len(b) + 1 {
		row[j] = j
	}
	for i, x := range a {
		older, old = old, row
		row[0] = i + 1
		for j, y := range b {
			replace := old[j]
			if x != y {
				replace++
			}
			row[j+1] = min(replace, row[j]+1, old[j+1]+1)
			if i > 0 && j > 0 && x == b[j-1] && y == a[i-1] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
