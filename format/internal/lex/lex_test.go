package lex

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var commas = Syntax{Punctuation: ",;", Comment: '/', Commas: true}

func TestNumbersAgreeWithStrconv(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	var want []float64
	for range 50000 {
		x := rng.Float64() * math.Pow(10, float64(2-rng.IntN(6)))
		word := strconv.FormatFloat(x, "fffge"[rng.IntN(5)], rng.IntN(21)-1, 64)
		separator := []string{" ", ", ", ",", "\n", " , ", "/**/"}[rng.IntN(6)]
		// The last word extends the repeated one, and must not be taken for it.
		for _, word := range append(slices.Repeat([]string{word}, 1+rng.IntN(3)), word+"1") {
			x, _ = strconv.ParseFloat(word, 64)
			want = append(want, x)
			text.WriteString(word + separator)
		}
	}
	s := New("test", []byte(text.String()), commas)
	if got := s.Numbers(nil); !slices.Equal(got, want) || s.Err() != nil {
		t.Errorf("the %d numbers read differ from the %d written: %v", len(got), len(want), s.Err())
	}
}

func TestNumbersUpToStopsInsideARun(t *testing.T) {
	s := New("test", []byte(strings.Repeat("2 ", 50)), Syntax{})
	if first, rest := s.NumbersUpTo(nil, 7), s.Numbers(nil); len(first) != 7 || len(rest) != 43 {
		t.Errorf("got %d and then %d numbers", len(first), len(rest))
	}
}

func TestRefusedNumbers(t *testing.T) {
	for _, word := range []string{"1_0", "0x1p0", "+inf", "-nan", "1e999", "1e-999", "0.5.5", "0.5x", "1/2", "0.5é", "-", "1e"} {
		s := New("test", []byte(word+strings.Repeat(" ", 40)), commas)
		if got := s.Numbers(nil); s.Err() == nil {
			t.Errorf("%s was read as %v", word, got)
		}
	}
}

func TestLikeWarningsAreCounted(t *testing.T) {
	s := New("test", nil, Syntax{})
	for line := range 3 {
		s.Warn(line+1, "odd %d", line)
	}
	if want := []warning{{"odd %d", "test:1: odd 0", 2}}; !slices.Equal(s.warnings, want) {
		t.Errorf("got %v", s.warnings)
	}
}

func FuzzFastPathAgreesWithStrconv(f *testing.F) {
	f.Add("0.9007199254740993")
	f.Add("1.")
	f.Fuzz(func(t *testing.T, text string) {
		s := New("test", []byte(text+strings.Repeat(" ", 32)), Syntax{})
		start := s.pos
		got := s.plainNumbers(nil, math.MaxInt)
		same := func(x float64, word string) bool {
			want, err := strconv.ParseFloat(word, 64)
			return err == nil && x == want
		}
		if s.Err() == nil && !slices.EqualFunc(got, strings.Fields(string(s.data[start:s.pos])), same) {
			t.Fatalf("got %v", got)
		}
	})
}

func FuzzQuoteReadsBack(f *testing.F) {
	f.Add("a\\\"\n\x00\\073")
	f.Fuzz(func(t *testing.T, text string) {
		if got := New("test", []byte(Quote(text)), commas).Token(""); string(got) != text {
			t.Fatalf("got %q", got)
		}
	})
}

func TestDecimalRoundsAsStrconvDoes(t *testing.T) {
	random, read := rand.New(rand.NewPCG(1, 2)), 0
	for range 200_000 {
		x := random.Float64() * math.Pow(10, float64(random.IntN(30)-20))
		text := strconv.FormatFloat(x*float64(1-2*random.IntN(2)), "fe"[random.IntN(2)], random.IntN(24)-1, 64)
		if random.IntN(4) == 0 { // halfway between two floats, or next to that
			text = strconv.FormatUint(1<<52+random.Uint64N(1<<52), 10) + []string{".5", ".501", ".499"}[random.IntN(3)]
		}
		want, _ := strconv.ParseFloat(text, 64)
		if got, size := Decimal(text); size > 0 {
			if read++; size != len(text) || math.Float64bits(got) != math.Float64bits(want) {
				t.Fatalf("%s: got %v from %d bytes", text, got, size)
			}
		}
	}
	if read < 100_000 {
		t.Errorf("only %d numbers took the fast path", read)
	}
}
