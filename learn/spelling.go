package learn

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/juncture/juncture/internal/cell"
)

// ErrStray reports a text in a column of many numbers. It may stand for a gap, or show that they are codes.
var ErrStray = errors.New("is not a number like the rest of its column")

// ErrCodes reports two texts, such as 1.1 and 1.10, that are one number but may be two codes.
var ErrCodes = errors.New("may be one number or two codes")

// checkTexts refuses to make states of a column that could not be read as numbers, if it was meant as numbers.
func (d *describer) checkTexts(c int, cause error) error {
	const fewStrays, mostStrays, fewUnits = 3, 12, 3
	values := d.Columns[c].Values
	if len(values) <= mostUnbinned {
		return nil
	}
	const word = "no unit at all"
	units, counts := make([]cell.Unit, len(values)), map[cell.Unit]int{}
	for code, value := range values {
		unit, isAmount := cell.UnitOf(value)
		if !isAmount {
			unit = word
		}
		if units[code], counts[unit] = unit, counts[unit]+1; counts[word] > min(max(fewStrays, len(values)/10), mostStrays) {
			return nil
		}
	}
	words := counts[word]
	if delete(counts, word); len(values)-words <= mostUnbinned || len(counts) > fewUnits {
		return nil
	}
	usual := slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b cell.Unit) int { return counts[a] - counts[b] })
	stray := slices.Index(units, word)
	if stray < 0 && !errors.Is(cause, cell.ErrAmbiguous) {
		stray = slices.IndexFunc(units, func(unit cell.Unit) bool { return unit != usual })
	}
	switch {
	case stray >= 0:
		cause = fmt.Errorf("%q %w", values[stray], ErrStray)
	case errors.Is(cause, cell.ErrNotNumeric):
		cause = errors.New("its numbers or dates are written in different styles")
	}
	return d.cells(c).Fault(max(stray, 0), cause)
}

// words returns a column's values with one spelling of each.
func (d *describer) words(c int) []string {
	values := d.merge(c, d.merge(c, d.Columns[c].Values, cell.Stored), cell.Evened)
	clashes := slices.DeleteFunc(groupBy(values, cell.Folded), func(group []string) bool { return len(group) == 1 })
	if cell.CaseIsIdle(clashes) {
		first := slices.MinFunc(clashes, func(a, b []string) int { return strings.Compare(slices.Min(a), slices.Min(b)) })
		d.merged = append(d.merged, fmt.Sprintf("%q and %q are taken as one state of %q", slices.Min(first), slices.Max(first), d.columns[c].Name))
		return d.merge(c, values, cell.Folded)
	}
	return values
}

// merge keeps the commonest of those values of a column that have the same key.
func (d *describer) merge(c int, values []string, key func(string) string) (kept []string) {
	groups, weights := groupBy(values, key), map[string]float64{}
	if len(groups) < len(values) {
		byCode := make([]float64, len(d.Columns[c].Values))
		for f := range d.weighed(c) {
			byCode[f.Value] += f.Weight
		}
		for code, value := range d.Columns[c].Values {
			weights[cell.Composed(value)] += byCode[code]
		}
	}
	for _, group := range groups {
		kept = append(kept, cell.Composed(slices.MaxFunc(group, func(a, b string) int {
			return cmp.Or(cmp.Compare(weights[cell.Composed(a)], weights[cell.Composed(b)]), len(b)-len(a), strings.Compare(a, b))
		})))
	}
	return kept
}

func groupBy(values []string, key func(string) string) (groups [][]string) {
	places := make(map[string]int, len(values))
	for i, value := range values {
		k := key(value)
		if at, known := places[k]; known {
			groups[at] = append(groups[at], value)
		} else {
			places[k], groups = len(groups), append(groups, values[i:i+1:i+1])
		}
	}
	return groups
}

// shortestSpellings keeps one of the texts, such as 1 and 1.0, that stand for one number.
// It refuses a pair such as 1.1 and 1.10, which are two versions or two diagnoses as often as one amount.
func (d *describer) shortestSpellings(c int, numbers []float64) ([]string, error) {
	values, spelling := d.Columns[c].Values, map[float64]string{}
	isSpelling := func(text string, x float64) bool {
		code := slices.Index(values, text)
		return code >= 0 && numbers[code] == x
	}
	for code, x := range numbers {
		if math.Abs(x) >= 1e15 { // a float64 may not tell such codes apart
			return values, nil
		}
		text := values[code]
		if short, padded := strings.CutSuffix(text, "0"); padded && strings.Contains(strings.TrimSuffix(short, "."), ".") && isSpelling(short, x) {
			return nil, d.cells(c).Fault(code, fmt.Errorf("%q and %q %w", short, text, ErrCodes))
		}
		if old := spelling[x]; old == "" || cmp.Or(len(text)-len(old), strings.Compare(text, old)) < 0 {
			spelling[x] = text
		}
	}
	return slices.Collect(maps.Values(spelling)), nil
}
