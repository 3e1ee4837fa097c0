package lex

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/juncture/juncture/model"
)

// AtNumber reports whether the next token starts like a number.
func (s *Scanner) AtNumber() bool {
	c := s.Peek()
	return c-'0' < 10 || c == '.' || c == '-' || c == '+'
}

// Count reads a whole number that is not negative.
func (s *Scanner) Count(what string) int {
	s.Peek()
	count, end := int64(0), s.pos
	for ; end < len(s.data) && s.data[end]-'0' < 10 && count <= math.MaxInt32; end++ {
		count = 10*count + int64(s.data[end]-'0')
	}
	if end == s.pos || count > math.MaxInt32 || s.inWord(end) {
		s.Expected(what)
		return 0
	}
	s.pos = end
	return int(count)
}

// Number reads a decimal number and rounds it correctly. It refuses one outside
// the range of float64: read as 0, 1e-400 would make the possible impossible.
func (s *Scanner) Number() float64 {
	s.Peek()
	if x, size := Decimal(s.data[s.pos:]); size > 0 && !s.inWord(s.pos+size) {
		s.pos += size
		return x
	}
	word := s.data[s.pos:s.wordEnd()]
	x, err := ParseNumber(word)
	switch {
	case errors.Is(err, ErrNoNumber):
		s.Expected("a number")
	case err != nil:
		s.Fail("%w", err)
	default:
		s.pos += len(word)
	}
	return x
}

// ErrNoNumber reports text that is not a decimal number.
var ErrNoNumber = errors.New("not a number")

// ParseNumber reads a whole word as [Scanner.Number] does.
func ParseNumber(word []byte) (float64, error) {
	x, err := strconv.ParseFloat(string(word), 64)
	switch {
	case !onlyDecimal(word), err != nil && !math.IsInf(x, 0):
		return 0, ErrNoNumber
	case err != nil, x == 0 && !spellsZero(word):
		return 0, fmt.Errorf("%s is outside the range of 64-bit floating point", Excerpt(word))
	}
	return x, nil
}

// onlyDecimal rules out what Go alone reads as a number: 1_0, 0x1p0, inf and nan.
func onlyDecimal(word []byte) bool {
	for _, c := range word {
		if c > '9' && c|0x20 != 'e' {
			return false
		}
	}
	return true
}

func spellsZero(number []byte) bool {
	rest := bytes.TrimLeft(number, "+-0.")
	return len(rest) == 0 || rest[0]|0x20 == 'e'
}

// Numbers appends all the numbers that come next to dst.
func (s *Scanner) Numbers(dst []float64) []float64 { return s.NumbersUpTo(dst, math.MaxInt) }

// NumbersUpTo is [Scanner.Numbers], but stops when dst has the given length.
func (s *Scanner) NumbersUpTo(dst []float64, length int) []float64 {
	for len(dst) < length && s.AtNumber() {
		before := len(dst)
		if dst = s.plainNumbers(dst, length); len(dst) == before {
			dst = append(dst, s.Number())
		}
		if s.at(s.pos) == ';' { // the end of a row, which needs no more looking
			break
		}
		if s.commas {
			s.Accept(',')
		}
	}
	return dst
}

// NestedNumbers appends the numbers in a list to dst, however its parentheses group them.
func (s *Scanner) NestedNumbers(dst []float64) []float64 {
	for depth := 0; ; {
		switch {
		case s.AtNumber():
			dst = s.Numbers(dst)
		case s.Accept('('):
			depth++
		case depth > 0 && s.Accept(')'):
			depth--
			if s.commas {
				s.Accept(',')
			}
		case depth > 0:
			s.Expected(`a number or ")"`)
			return dst
		default:
			return dst
		}
	}
}

// NumbersIn appends the numbers that make up another text, which starts on the given line.
// It returns its fault, and leaves the Scanner as it was.
func (s *Scanner) NumbersIn(dst []float64, text []byte, line int) ([]float64, *model.SourceError) {
	data, pos, before, err := s.data, s.pos, s.line, s.err
	s.data, s.pos, s.line, s.err = text, 0, line, nil
	if dst = s.Numbers(dst); s.Peek() != End {
		s.Expected("a finite number")
	}
	fault, _ := errors.AsType[*model.SourceError](s.err)
	s.data, s.pos, s.line, s.err = data, pos, before, err
	return dst, fault
}
