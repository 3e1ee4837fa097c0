package cell

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// Composed returns a text without padding, and with its accents encoded in the usual way.
func Composed(text string) string { return norm.NFC.String(strings.TrimSpace(text)) }

// Evened is like [Composed], but also evens out spaces and the width of letters, and drops a full stop after a word.
func Evened(text string) string {
	text = strings.Join(strings.Fields(norm.NFC.String(width.Fold.String(text))), " ")
	word := strings.TrimSuffix(text, ".")
	if last, _ := utf8.DecodeLastRuneInString(word); unicode.IsLetter(last) {
		return word
	}
	return text
}

// Folded is like [Evened], but also ignores letter case.
func Folded(text string) string { return strings.ToLower(Evened(text)) }

// CaseIsIdle reports whether letter case tells nothing in a column, given each group of its values that differ
// in nothing else. That holds for words such as yes, Yes and YES, but not for codes such as AA and Aa, A/a, AaBb or 5 Mb.
func CaseIsIdle(groups [][]string) (idle bool) {
	for _, group := range groups {
		for _, text := range group {
			if text != strings.ToUpper(text) && hasInnerCapital(text) {
				return false
			}
			idle = idle || hasWord(text)
		}
	}
	return idle || len(groups) == 1 && strings.EqualFold(groups[0][0], "no")
}

func hasWord(text string) bool {
	words := strings.FieldsFunc(text, func(c rune) bool { return !unicode.IsLetter(c) })
	return slices.ContainsFunc(words, func(word string) bool { return utf8.RuneCountInString(word) > 2 })
}

func hasInnerCapital(text string) bool {
	inWord := false
	for _, c := range text {
		if inWord && unicode.IsUpper(c) {
			return true
		}
		inWord = unicode.IsLetter(c)
	}
	return false
}

// Stored returns one text for the ways in which programs write the same Boolean, whole number or date.
func Stored(text string) string {
	if strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
		return strings.ToLower(text)
	}
	if whole, cut := strings.CutSuffix(text, ".0"); cut && len(whole) < 16 && IsNumber(text) {
		return whole
	}
	if date, cut := strings.CutSuffix(text, " 00:00:00"); cut {
		if _, ok := dayFirst(date); ok {
			return date
		}
	}
	return Composed(text)
}
