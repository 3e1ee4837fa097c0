package learn

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/internal/cell"
	"github.com/juncture/juncture/model"
)

const (
	mostUnbinned    = 10   // different numbers
	mostCategories  = 1000 // different texts, unless the column is declared categorical
	leastIdentified = 20   // different values, before a column is taken for an identifier
)

// A describer decides what each column of a table is.
type describer struct {
	source
	DataOptions
	columns    []Column
	kept       []bool          // whatever they look like
	taken      map[string]bool // the names of variables
	rowWeights []float64
	meanWeight float64 // 0 without weights
	class      []int32 // the state of the class in each row, once it is known
	classes    int
	merged     []string // a note for each column whose letter case was ignored
}

func (d *describer) describeAll() (err error) {
	if d.size() == 0 {
		return errors.New("the table has no rows")
	}
	if err := d.assignRoles(); err != nil {
		return err
	}
	if d.Weight != "" && d.census == nil {
		if d.rowWeights, err = d.weights(d.Weight, d.Weighting); err != nil {
			return err
		}
		d.meanWeight = sum(d.rowWeights) / float64(len(d.rowWeights))
	} else if d.census != nil {
		d.meanWeight = d.census.Weight / float64(d.census.Rows)
	}
	class := -1
	if d.Class != "" {
		if class, err = d.find(d.Class); err != nil {
			return err
		}
		if err := d.describeClass(class); err != nil {
			return err
		}
	}
	for c := 0; c < len(d.columns) && err == nil; c++ {
		if c != class {
			err = d.describe(c)
		}
	}
	return err
}

// assignRoles marks the columns that the options name.
func (d *describer) assignRoles() error {
	d.kept, d.taken = make([]bool, len(d.columns)), map[string]bool{}
	var err error
	each := func(names []string, do func(c int, name string)) {
		for _, name := range names {
			c, fault := d.find(name)
			if err = cmp.Or(err, fault); fault == nil {
				do(c, name)
			}
		}
	}
	give := func(role Role, names ...string) {
		each(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" }), func(c int, name string) {
			if earlier := d.columns[c].Role; earlier != "" && earlier != role {
				err = cmp.Or(err, fmt.Errorf("the column %q cannot be both %s and %s", name, earlier, role))
			}
			d.columns[c].Role, d.kept[c] = role, true
		})
	}
	give(Weights, d.Weight)
	give(Interventions, d.Intervention)
	give(Dropped, d.Drop...)
	give(Categories, d.Categorical...)
	give(Binned, slices.Sorted(maps.Keys(d.Cuts))...)
	each(slices.Sorted(maps.Keys(d.Cuts)), func(c int, name string) { d.columns[c].Cuts = slices.Clone(d.Cuts[name]) })
	each(d.Only, func(c int, _ string) { d.kept[c] = true })
	for c := range d.columns {
		if d.Only != nil && !d.kept[c] {
			d.columns[c].Role = Dropped
		}
	}
	return err
}

func (d *describer) describeClass(c int) error {
	d.kept[c] = true
	if err := d.describe(c); err != nil {
		return err
	}
	column := &d.columns[c]
	if column.States == nil {
		return fmt.Errorf("the column %q is %s, so it cannot be the class", column.Name, column.Role)
	}
	if d.Binning != Supervised {
		return nil
	}
	n := &model.Network{Variables: []model.Variable{{Name: column.Name, States: column.States, Cuts: column.Cuts}}}
	states, err := d.states(c, dataset.NewMatcher(n, []string{}), 0, false)
	d.class, d.classes = states, len(column.States)
	return err
}

func (d *describer) describe(c int) (err error) {
	column, values := &d.columns[c], d.Columns[c].Values
	column.Name = cell.Composed(d.Names[c])
	column.Missing = d.gaps(c)
	switch {
	case column.Role == Weights || column.Role == Interventions || column.Role == Dropped:
		return nil
	case column.Role == Binned:
		_, unit, fault := cell.Measures(values, d.Columns[c].Decimal)
		if column.States = cell.BinNames(column.Cuts, unit); fault != nil {
			_, err = d.cells(c).AllNumbers()
		}
	case len(values) == 0:
		column.Role = Empty
	case column.Role == Categories:
		d.categorise(c, d.merge(c, values, cell.Stored))
	case d.Binning == NoBinning:
		d.categorise(c, d.words(c))
	default:
		err = d.guess(c)
	}
	if len(column.States) == 1 {
		column.Role = Constant
	}
	if column.States == nil {
		return err
	}
	if column.Name == "" {
		return fmt.Errorf("column %d has no name", c+1)
	}
	if d.taken[column.Name] {
		return fmt.Errorf("two columns are named %q", column.Name)
	}
	d.taken[column.Name] = true
	return err
}

// guess tells numbers from texts.
func (d *describer) guess(c int) error {
	column, values := &d.columns[c], d.Columns[c].Values
	numbers, unit, err := cell.Measures(values, d.Columns[c].Decimal)
	if err != nil {
		if err = d.checkTexts(c, err); err == nil {
			d.categorise(c, d.words(c))
		}
		return err
	}
	if cell.AreCodes(values) {
		d.categorise(c, d.words(c))
		return nil
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(numbers)))
	if !d.kept[c] && (unit == "" || unit == cell.Date) && d.isSerial(c, distinct) {
		column.Role = Identifier
		return nil
	}
	if len(distinct) > mostUnbinned {
		column.Role, column.Cuts = Binned, d.cuts(c, numbers, distinct)
		column.States = cell.BinNames(column.Cuts, unit)
		return nil
	}
	states, err := d.shortestSpellings(c, numbers)
	if err == nil {
		d.categorise(c, states)
	}
	return err
}

// categorise makes the values states, in an order that does not depend on that of the rows.
func (d *describer) categorise(c int, values []string) {
	column := &d.columns[c]
	switch known := d.known(c); {
	case d.kept[c]:
	case len(values) >= leastIdentified && 2*len(values) > known, len(values) == known && d.isNamedAsIdentifier(c):
		column.Role = Identifier
		return
	case len(values) > mostCategories:
		column.Role = TooVaried
		return
	}
	column.Role, column.States = Categories, slices.SortedFunc(slices.Values(values), func(a, b string) int {
		return cmp.Or(strings.Compare(strings.ToLower(a), strings.ToLower(b)), strings.Compare(a, b))
	})
	if numbers, _, err := cell.Measures(values, d.Columns[c].Decimal); err == nil {
		number := map[string]float64{}
		for code, value := range values {
			number[value] = numbers[code]
		}
		slices.SortStableFunc(column.States, func(a, b string) int { return cmp.Compare(number[a], number[b]) })
	}
}

// known returns how often a column was observed. In a table of counts, a value in one row has still been seen many times.
// A name like an identifier's outweighs that.
func (d *describer) known(c int) int {
	cells := d.length() - d.columns[c].Missing
	if d.isNamedAsIdentifier(c) {
		return cells
	}
	return int(float64(cells) * min(max(1, math.Round(d.meanWeight)), 1000))
}

var identifierName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*$|(?i:(^|[ _.-])(id|uuid|key|index)$)|[a-z]I[dD]$`)
})

func (d *describer) isNamedAsIdentifier(c int) bool { return identifierName().MatchString(d.Names[c]) }

// isSerial reports whether a column's numbers only tell its rows apart: they are whole, and
// either it is named like an identifier or they count up with few gaps and no repeats.
func (d *describer) isSerial(c int, distinct []float64) bool {
	known, span := d.known(c), distinct[len(distinct)-1]-distinct[0]
	if 2*len(distinct) <= known || slices.ContainsFunc(distinct, func(x float64) bool { return x != math.Trunc(x) }) {
		return false
	}
	if len(distinct) == known && known >= leastIdentified && span < 2*float64(known) {
		return true
	}
	return (len(distinct) == known || len(distinct) >= leastIdentified) && d.isNamedAsIdentifier(c)
}

// weighed yields the known cells of a column in the chosen rows, with what d.class has for each.
func (d *describer) weighed(c int) iter.Seq[frequency] {
	return func(yield func(frequency) bool) {
		classOf := func(i int) int32 {
			if d.class == nil || i == dataset.Missing {
				return dataset.Missing
			}
			return d.class[i]
		}
		if d.census != nil {
			for _, f := range d.census.Columns[c].Entries {
				if !yield(frequency{f.Value, classOf(int(f.Class)), f.Weight}) {
					return
				}
			}
			return
		}
		for row, code := range d.codes(c) {
			weight := 1.0
			if d.rowWeights != nil {
				weight = d.rowWeights[row]
			}
			if code != dataset.Missing && !yield(frequency{code, classOf(row), weight}) {
				return
			}
		}
	}
}
