// Package cell reads the text of a table's cells as people write it: numbers in either style,
// amounts with a unit, dates, and the spellings of one word.
package cell

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// ErrNotNumeric reports a column that holds something other than numbers.
var ErrNotNumeric = errors.New("the column is not numeric")

// ErrAmbiguous reports a text with two readings.
var ErrAmbiguous = errors.New("can be read in two ways")

// A style is one way to write numbers or dates.
type style func(text string) (float64, bool)

func plain(text string) (float64, bool)     { return parseNumber(text, '.', 0) }
func withPoint(text string) (float64, bool) { return parseNumber(text, '.', ',') }
func withComma(text string) (float64, bool) { return parseNumber(text, ',', '.') }

// readAll returns nil unless the style fits every text.
func (s style) readAll(texts []string) (numbers []float64) {
	for _, text := range texts {
		x, ok := s(text)
		if !ok {
			return nil
		}
		numbers = append(numbers, x)
	}
	return numbers
}

// readings returns what the styles make of the texts: no list of numbers, one, or two that differ.
func readings(texts []string, styles ...style) (found [][]float64) {
	for _, s := range styles {
		if numbers := s.readAll(texts); numbers != nil && (found == nil || !slices.Equal(found[0], numbers)) {
			found = append(found, numbers)
		}
	}
	return found
}

// numberReadings prefers the style with the given decimal mark or, if that is 0, plain numbers.
func numberReadings(texts []string, decimal byte) [][]float64 {
	preferred := []style{plain}
	switch decimal {
	case '.':
		preferred = append(preferred, withPoint)
	case ',':
		preferred[0] = withComma
	}
	for _, s := range preferred {
		if numbers := s.readAll(texts); numbers != nil {
			return [][]float64{numbers}
		}
	}
	return readings(texts, withPoint, withComma)
}

// IsNumber reports whether a text is a bare number in some style.
func IsNumber(text string) bool { return numberReadings([]string{text}, 0) != nil }

// AreCodes reports whether texts have digits alone, and one of three or more starts with a zero that a number would lack.
func AreCodes(texts []string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return len(text) > 2 && text[0] == '0' }) &&
		!slices.ContainsFunc(texts, func(text string) bool { return strings.Trim(text, digits) != "" })
}

// Numbers reads bare numbers that are all in one style. Decimal is the table's decimal mark, or 0 if
// that is not known. It decides only between styles that both fit.
func Numbers(texts []string, decimal byte) ([]float64, error) {
	return only(numberReadings(texts, decimal), texts, "")
}

// only returns the one reading of some texts.
func only(found [][]float64, texts []string, unit Unit) ([]float64, error) {
	switch len(found) {
	case 0:
		return nil, ErrNotNumeric
	case 1:
		return found[0], nil
	}
	at := 0
	for found[0][at] == found[1][at] {
		at++
	}
	return nil, ambiguous(texts[at], unit)
}

func ambiguous(text string, unit Unit) error {
	advice := "its mark may set off decimals or thousands; write a decimal point and no thousands"
	if unit == Date {
		advice = "its day, month or century is in doubt; write dates like 2024-01-31"
	}
	return fmt.Errorf("%q %w: %s", text, ErrAmbiguous, advice)
}

// DecimalMark returns the mark that some rows show to set off decimals, or 0 if they show none or both.
func DecimalMark(rows [][][]byte) byte {
	var point, comma bool
	for _, row := range rows {
		for _, text := range row {
			if hasPoint, hasComma := slices.Contains(text, '.'), slices.Contains(text, ','); hasPoint && !point || hasComma && !comma {
				number, _ := cutUnit(string(text))
				_, byPoint := withPoint(number)
				_, byComma := withComma(number)
				point, comma = point || hasPoint && byPoint && !byComma, comma || hasComma && byComma && !byPoint
			}
		}
	}
	switch {
	case point == comma:
		return 0
	case point:
		return '.'
	}
	return ','
}

// parseNumber reads a finite decimal number. With a mark for thousands, spaces may serve for it too.
func parseNumber(text string, decimal, thousands byte) (float64, bool) {
	if thousands != 0 {
		whole, fraction, hasFraction := strings.Cut(strings.Replace(text, "−", "-", 1), string(decimal))
		whole, ok := ungroup(whole, rune(thousands))
		if !ok || !hasFraction && decimal != '.' && strings.Contains(whole, ".") {
			return 0, false
		}
		if text = whole; hasFraction {
			text += "." + fraction
		}
	}
	if strings.Trim(text, "0123456789+-.eE") != "" { // ParseFloat also takes words and hexadecimal
		return 0, false
	}
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil && !math.IsInf(x, 0)
}

// ungroup removes the marks between thousands, if they stand where such marks do.
func ungroup(whole string, thousands rune) (string, bool) {
	const spaces = " \u00a0\u202f"
	groups := strings.Split(strings.Map(func(c rune) rune {
		if strings.ContainsRune(spaces, c) {
			return thousands
		}
		return c
	}, whole), string(thousands))
	lead := strings.TrimLeft(groups[0], "+-")
	if len(groups) > 1 && (lead == "" || len(lead) > 3 || lead[0] == '0') {
		return "", false
	}
	return strings.Join(groups, ""), !slices.ContainsFunc(groups[1:], func(group string) bool { return len(group) != 3 })
}
