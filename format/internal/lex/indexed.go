package lex

import (
	"fmt"
	"strconv"

	"github.com/juncture/juncture/model"
)

// maxUnlistedStates is how many states a file may declare on top of one for each
// of its bytes. Only a variable that is in no table can have that many.
const maxUnlistedStates = 1 << 16

// Indexed reads the number of states of count variables, and declares them with
// their kinds. Variables and states are named by their index from 0.
func (s *Scanner) Indexed(b *model.Builder, count int, kind func(v int) model.Kind) (cards []int) {
	allowance := s.Remaining() + maxUnlistedStates
	var digits [20]byte
	var numerals []string                // shared by all variables
	room := min(count, s.Remaining()/32) // a variable takes far more memory than the two bytes that declare it
	cards = make([]int, 0, room)
	b.Grow(room, 0)
	for len(cards) < count {
		v, line, card := len(cards), s.Line(), s.Count("a number of states")
		if allowance -= card; allowance < 0 {
			s.Fail("%w: the file declares over %d more states than its tables can cover", model.ErrLimit, maxUnlistedStates)
		}
		if card == 0 {
			s.Fail("variable %d has no states", v)
		}
		if s.err != nil {
			break
		}
		for len(numerals) < card {
			numerals = append(numerals, strconv.Itoa(len(numerals)))
		}
		b.At(line).Add(model.Variable{Name: s.Keep(strconv.AppendInt(digits[:0], int64(v), 10)), States: numerals[:card:card], Kind: kind(v)})
		cards = append(cards, card)
	}
	return cards
}

// Scope reads a count, and then that many indices below limit.
func (s *Scanner) Scope(limit int) []int {
	size := s.Count("the size of a scope")
	scope := s.Ints.Make(min(size, limit))[:0]
	for len(scope) < size && s.err == nil {
		v := s.Count("the index of a variable")
		if v >= limit {
			s.Fail("there is no variable %d: the file declares %d, counted from 0", v, limit)
		}
		scope = append(scope, v)
	}
	return scope
}

// Counted reads a count and then that many numbers: the table, of the given index, over scope.
func (s *Scanner) Counted(index int, scope, cards []int) []float64 {
	line, count := s.Line(), s.Count("the size of a table")
	if s.err != nil {
		return nil
	}
	axes := make([]int, 0, 32)
	for _, v := range scope {
		axes = append(axes, cards[v])
	}
	switch size, err := model.TableSize(axes...); {
	case err != nil:
		s.FailAt(line, "table %d is too big: %w", index, err)
	case count != size:
		s.FailAt(line, "table %d declares %d numbers and its scope needs %d", index, count, size)
	}
	values := s.NumbersUpTo(s.Floats.Make(min(count, s.Remaining()/2))[:0], count)
	if len(values) < count {
		s.Expected(fmt.Sprintf("number %d of the %d in table %d", len(values)+1, count, index))
	}
	return values
}
