package model

import (
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/juncture/juncture/internal/cell"
)

// Find returns the index of the named variable, or a [*NameError].
func (n *Network) Find(name string) (int, error) {
	if v, ok := n.Lookup(name); ok {
		return v, nil
	}
	names := make([]string, len(n.Variables))
	for i := range n.Variables {
		names[i] = n.Variables[i].Name
	}
	return -1, &NameError{Name: strings.Clone(name), Nearest: Nearest(name, names, 3)}
}

// State returns the index of the named state, or a [*NameError].
// A variable with bins also takes a number, or an amount or a date like those that name its bins.
func (v *Variable) State(name string) (int, error) {
	if s := slices.Index(v.States, name); s >= 0 {
		return s, nil
	}
	if len(v.Cuts) > 0 {
		if bins, err := cell.Bins([]string{name}, '.', v.Cuts, v.States); err == nil {
			return int(bins[0]), nil
		}
	}
	return -1, &NameError{Name: name, StateOf: v.Name, Nearest: Nearest(name, v.States, 8)}
}

// Bin returns the state that holds a number, by the variable's Cuts.
func (v *Variable) Bin(x float64) int {
	return sort.Search(len(v.Cuts), func(i int) bool { return x < v.Cuts[i] })
}

// A NameError reports a variable or a state that the model does not have.
type NameError struct {
	Name    string
	StateOf string   // the variable, if Name was meant as one of its states
	Nearest []string // the most similar names, best first
}

func (e *NameError) Error() string {
	message := fmt.Sprintf("no variable is named %q", e.Name)
	if e.StateOf != "" {
		message = fmt.Sprintf("variable %q has no state %q", e.StateOf, e.Name)
	}
	if len(e.Nearest) == 0 {
		return message
	}
	quoted := make([]string, len(e.Nearest))
	for i, name := range e.Nearest {
		quoted[i] = strconv.Quote(name)
	}
	return message + "; nearest: " + strings.Join(quoted, ", ")
}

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

func (n *Network) has(v int) bool { return v >= 0 && v < len(n.Variables) }

func (n *Network) names(scope []int) []string {
	names := make([]string, len(scope))
	for i, v := range scope {
		names[i] = n.Variables[v].Name
	}
	return names
}
