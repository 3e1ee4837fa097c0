package header

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/juncture/juncture/internal/cell"
)

// Totals tells a row of sums at the foot of a table from a case.
type Totals struct {
	// Expected is cleared by the first row that starts like one of sums, since any later one is then a case too.
	Expected bool

	// Sample holds the first rows below the header, which sums must fit.
	Sample [][][]byte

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
	if t.rows <= 2 || len(row) == 1 {
		return false
	}
	amounts, sums := false, false
	for c := first + 1; c < len(row); c++ {
		if _, isAmount := cell.UnitOf(string(row[c])); isAmount {
			amounts, sums = true, sums || t.mayBeSum(c, row[c])
		} else if !IsTotal(row[c]) && len(bytes.Trim(row[c], " -")) > 0 {
			return false
		}
	}
	return sums || !amounts
}

// mayBeSum reports whether an amount adds up or counts column c of the rows above, as far as the sample shows.
func (t *Totals) mayBeSum(c int, text []byte) bool {
	above := t.rows - 1
	var texts []string
	for _, row := range t.Sample[:min(above, len(t.Sample))] {
		if c < len(row) {
			if _, isAmount := cell.UnitOf(string(row[c])); isAmount {
				texts = append(texts, string(row[c]))
			}
		}
	}
	if texts == nil {
		return true
	}
	numbers, _, err := cell.Measures(append(texts, string(text)), cell.DecimalMark(t.Sample))
	if err != nil {
		return false
	}
	x, numbers, sum := numbers[len(texts)], numbers[:len(texts)], 0.0
	for _, y := range numbers {
		sum += y
	}
	standsOut := x < slices.Min(numbers) || x > slices.Max(numbers)
	if above > len(t.Sample) {
		return standsOut && math.Abs(x) >= math.Abs(sum)
	}
	const rounding = 0.02
	return x != 0 && math.Abs(x-sum) <= rounding*math.Abs(sum) || standsOut && x == float64(above)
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
