package header

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/juncture/juncture/internal/cell"
)

// Totals tells a row of sums at the foot of a table from a case.
type Totals struct {
	// Expected is cleared by the first row that starts like one of sums, since any later one is then a case too.
	Expected bool

	rows, line int
}

// IsTotal reports whether a cell holds a word that labels sums.
func IsTotal(text []byte) bool {
	if text = bytes.TrimSpace(text); len(text) < len("sum") || len(text) > len("grand total:") {
		return false
	}
	return slices.ContainsFunc([]string{"total", "totals", "grand total", "sum"}, func(word string) bool {
		return bytes.EqualFold(bytes.TrimSuffix(text, []byte(":")), []byte(word))
	})
}

// Suspect is shown each filled row, or nil for one that cannot start with such a word.
// It reports whether the row holds sums, should it be the last.
func (t *Totals) Suspect(row [][]byte) bool {
	t.rows++
	first := slices.IndexFunc(row, func(text []byte) bool { return len(text) > 0 })
	if !t.Expected || first < 0 || !IsTotal(row[first]) {
		return false
	}
	t.Expected = false
	return t.rows > 2 && len(row) > 1 && !slices.ContainsFunc(row[first+1:], func(text []byte) bool {
		_, isAmount := cell.UnitOf(string(text))
		return !isAmount && !IsTotal(text) && len(bytes.Trim(text, " -")) > 0
	})
}

// Skip records that the suspect row on a line was the last.
func (t *Totals) Skip(line int) { t.line = line }

// Notes tell the user of it.
func (t *Totals) Notes() []string {
	if t.line == 0 {
		return nil
	}
	return []string{fmt.Sprintf("the row of totals on line %d was skipped", t.line)}
}
