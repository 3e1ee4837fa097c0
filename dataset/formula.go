package dataset

import (
	"strings"

	"github.com/juncture/juncture/internal/cell"
)

// guard is the mark before a cell that makes a spreadsheet take it as text.
const guard = '\''

// looksLikeFormula reports whether a spreadsheet would run the text. Signed numbers
// and grades such as +/- call nothing, and other programs need them unchanged.
// Guards that the text starts with are ignored, so that adding one can always be undone.
func looksLikeFormula(text string) bool {
	text = strings.TrimLeft(text, "' \t\r\n")
	if len(text) < 2 {
		return false
	}
	switch text[0] {
	case '=', '@':
		return true
	case '+', '-':
		return strings.Trim(text, "+-/") != "" && !cell.IsNumber(text)
	}
	return false
}

// unguard removes the guard that a [Writer] put before a cell.
func unguard(cell []byte) []byte {
	if len(cell) > 0 && cell[0] == guard && looksLikeFormula(string(cell)) {
		return cell[1:]
	}
	return cell
}
