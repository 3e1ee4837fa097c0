package native

import (
	"fmt"
	"slices"
	"strings"

	"github.com/juncture/juncture/format/internal/yamltree"
	"github.com/juncture/juncture/model"
)

// A grid is a table in a file: one level of keys for each parent, and then a row.
type grid[T any] struct {
	parents []int
	width   int
	parse   func(n *node, row []T) // into a row of zeros

	// What stands for the rows that are not listed: either or neither.
	fallback *node
	implied  []T

	values []T
	lines  []int32 // of each row; 0 until it is given
}

// read fills the grid from n, which may be nil if no row is listed. The name is for messages.
func (g *grid[T]) read(r *reader, name string, n *node) {
	if r.Err() != nil {
		return
	}
	place := n
	if n == nil {
		place = g.fallback
	}
	cards := append(make([]int, 0, 16), g.width)
	for _, parent := range g.parents {
		cards = append(cards, len(r.declared.Variables[parent].States))
	}
	size, err := model.TableSize(cards...)
	if err != nil {
		r.Fail(place, "%w", err)
	}
	if !r.Reserve(place.Line(), size, name) {
		return
	}
	g.values, g.lines = make([]T, size), r.Lines.Make(size/g.width)
	if n != nil {
		g.descend(r, n, g.parents, 0)
	}
	if g.fallback != nil {
		g.implied = make([]T, g.width)
		g.parse(g.fallback, g.implied)
	}
	for row, line := range g.lines {
		switch {
		case line != 0:
		case g.implied == nil:
			r.Fail(place, "there is no row for %s", r.declared.Configuration(g.parents, row))
			return
		default:
			copy(g.values[row*g.width:], g.implied)
			if g.fallback != nil {
				g.lines[row] = int32(g.fallback.Line())
			}
		}
	}
}

// descend reads the rows under n. The parents before rest have led to the given row.
func (g *grid[T]) descend(r *reader, n *node, rest []int, row int) {
	if len(rest) == 0 {
		if g.lines[row] != 0 {
			r.Fail(n, "the row for %s is also on line %d", r.declared.Configuration(g.parents, row), g.lines[row])
		}
		g.lines[row] = int32(n.Line())
		g.parse(n, g.values[row*g.width:][:g.width])
		return
	}
	parent := &r.declared.Variables[rest[0]]
	if !yamltree.IsMapping(n) {
		r.Expected(n, fmt.Sprintf("the states of %q as keys", parent.Name))
	}
	state := -1
	for key, value := range r.Pairs(n, "") {
		if state++; !r.names(rest[0], state, key.Value) { // most files list the states in order
			state = r.key(rest[0], key)
		}
		if r.Err() == nil {
			g.descend(r, value, rest[1:], row*len(parent.States)+state)
		}
	}
}

// names reports whether a key surely names this state of a parent.
func (r *reader) names(parent, state int, key string) bool {
	v := &r.declared.Variables[parent]
	if state >= len(v.States) {
		return false
	}
	rest, found := strings.CutSuffix(key, v.States[state])
	return found && (rest == "" || !r.equalsSigns && len(rest) == len(v.Name)+1 && rest[len(v.Name)] == '=' && rest[:len(v.Name)] == v.Name)
}

// key returns the state of a parent that a key names, as "state" or as "parent=state".
func (r *reader) key(parent int, key *node) int {
	if state, known := r.lookup(parent, key.Value); known {
		return state
	}
	bare := *key
	bare.Value = strings.TrimPrefix(key.Value, r.declared.Variables[parent].Name+"=")
	if other, _, found := strings.Cut(bare.Value, "="); found && bare.Value == key.Value {
		if _, err := r.b.Find(other); err == nil {
			r.Fail(key, "expected a state of %q, found %q: keys are nested in the order of the parents", r.declared.Variables[parent].Name, key.Value)
		}
	}
	return r.state(parent, &bare)
}

// number reads a row of width one.
func (r *reader) number(n *node, row []float64) { row[0] = r.Number(n) }

func isUniform(n *node) bool { return yamltree.IsWord(n, "uniform") }

// distribution reads a row over the states of v.
func (r *reader) distribution(v int, n *node, row []float64) {
	switch {
	case isUniform(n):
		for s := range row {
			row[s] = 1 / float64(len(row))
		}
	case yamltree.IsMapping(n):
		given := make([]int, 0, 16)
		for key, value := range r.Pairs(n, "") {
			s := r.state(v, key)
			if row[s] = r.Number(value); r.Err() == nil {
				given = append(given, s)
			}
		}
		if s, found := repeated(given); found {
			r.Fail(n, "this row has the state %q twice", r.declared.Variables[v].States[s])
		}
	case yamltree.IsList(n):
		r.Row(n, row)
	default:
		r.Expected(n, "a row of probabilities, like [0.2, 0.8]")
	}
}

// repeated sorts the indices, and returns one that is among them twice.
func repeated(indices []int) (index int, found bool) {
	slices.Sort(indices)
	for i := 1; i < len(indices); i++ {
		if indices[i] == indices[i-1] {
			return indices[i], true
		}
	}
	return 0, false
}
