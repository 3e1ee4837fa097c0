package learn

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/model"
)

// mostBins is the most bins that may be asked for.
const mostBins = 1000

// A Weighting is what the weights of rows mean.
type Weighting string

// The weightings.
const (
	// CaseCounts says that each row was observed so many times.
	CaseCounts Weighting = "counts"
	// Survey says that each row was observed once, and stands for a share of a population.
	// The weights are scaled to a mean of 1, since larger ones bring no more evidence.
	Survey Weighting = "survey"
)

// Weightings lists the weightings.
func Weightings() []Weighting { return []Weighting{CaseCounts, Survey} }

// DataOptions says how a table's columns are read. DataOptions{} is ready to use.
type DataOptions struct {
	// Only, unless nil, lists the columns that become variables, whatever they look like.
	Only []string `json:"columns,omitempty"`
	// Drop lists columns to leave out.
	Drop []string `json:"drop,omitempty"`
	// Categorical lists columns whose values are states, even if they look like numbers or identifiers.
	Categorical []string `json:"categorical,omitempty"`

	// Binning applies to numeric columns with more than 10 different values.
	Binning Binning `json:"discretize,omitempty"`
	// Bins is the number to aim at. Zero means 5, or 3 under 250 cases, or up to 10 if supervised.
	Bins int `json:"bins,omitempty"`
	// Cuts gives some columns their bins: see [model.Variable].
	Cuts map[string][]float64 `json:"cuts,omitempty"`
	// Class names the column that guides [Supervised] binning.
	Class string `json:"class,omitempty"`

	// Weight names the column that says how many cases each row stands for.
	Weight string `json:"weight,omitempty"`
	// Weighting is [CaseCounts] if it is empty, except that [Validate] does not guess.
	Weighting Weighting `json:"weighting,omitempty"`
	// Intervention names the column that lists, with ";" or "," between them, the variables that were set in each row.
	Intervention string `json:"intervention,omitempty"`

	// File names the table in errors.
	File string `json:"-"`
}

// Check reports a fault that shows without the data.
func (o *DataOptions) Check() error {
	if err := cmp.Or(check("binning", o.Binning, Binnings()), check("weighting", o.Weighting, Weightings())); err != nil {
		return err
	}
	switch {
	case o.Weighting != "" && o.Weight == "":
		return errors.New("a weighting needs a column of weights")
	case o.Bins != 0 && (o.Bins < 2 || o.Bins > mostBins):
		return fmt.Errorf("the number of bins must be from 2 to %d", mostBins)
	case o.Binning == Supervised && o.Class == "":
		return errors.New("supervised binning needs a class")
	}
	for _, name := range slices.Sorted(maps.Keys(o.Cuts)) {
		cuts := o.Cuts[name]
		if len(cuts) == 0 || !slices.IsSorted(cuts) || len(slices.Compact(slices.Clone(cuts))) < len(cuts) ||
			slices.ContainsFunc(cuts, func(x float64) bool { return x-x != 0 }) {
			return fmt.Errorf("the cuts of %q must be finite numbers that increase", name)
		}
	}
	return nil
}

// A Schema says how the rows of a table become [Data].
type Schema struct {
	// Variables have names, states and bins, but no parents or tables.
	Variables []model.Variable
	// Weight, Intervention, File and Weighting are as in [DataOptions].
	Weight, Intervention, File string
	Weighting                  Weighting
	// Missing are further texts that stand for a gap where they name no state, as in
	// [dataset.NewMatcher]. [Describe] lists none, since the table has lost them already.
	Missing []string

	// Columns and Notes tell the user what [Describe] decided.
	Columns []Column
	Notes   []string
}

// A Role is what a column was taken to be.
type Role string

// The roles. Only the first three make a variable.
const (
	Categories    Role = "categories"
	Binned        Role = "binned"
	Constant      Role = "constant"
	Weights       Role = "weights"
	Interventions Role = "interventions"
	Identifier    Role = "identifier"
	TooVaried     Role = "too varied"
	Empty         Role = "empty"
	Dropped       Role = "dropped"
)

// A Column reports how one column of a table was read.
type Column struct {
	Name    string    `json:"name"`
	Role    Role      `json:"role"`
	States  []string  `json:"states,omitempty"`
	Cuts    []float64 `json:"cuts,omitempty"`
	Missing int       `json:"missing"` // cells
}

// Describe decides how to read each column. Bins are learnt from the given rows alone, or from all if
// rows is nil. Categories come from the whole table, so that the schema applies to its other rows too.
func Describe(t *dataset.Table, rows []int, opt DataOptions) (*Schema, error) {
	return describe(source{Table: t, rows: rows, file: opt.File}, opt)
}

func describe(src source, opt DataOptions) (*Schema, error) {
	if err := opt.Check(); err != nil {
		return nil, err
	}
	d := &describer{source: src, DataOptions: opt, columns: make([]Column, len(src.Columns))}
	if err := d.describeAll(); err != nil {
		return nil, d.place(err)
	}
	s := &Schema{Weight: opt.Weight, Weighting: opt.Weighting, Intervention: opt.Intervention, File: opt.File, Missing: []string{}, Columns: d.columns}
	for _, c := range d.columns {
		if c.States != nil {
			s.Variables = append(s.Variables, model.Variable{Name: c.Name, States: c.States, Cuts: c.Cuts})
		}
	}
	if s.Notes = append(notesOn(d.columns), d.merged...); len(s.Variables) == 0 {
		return nil, d.place(errors.New(strings.Join(append([]string{"no column is left to learn from"}, s.Notes...), "; ")))
	}
	return s, nil
}

// Prepare describes a table and converts all its rows. To save memory it overwrites the table's
// codes, so the table must not be used again.
func Prepare(t *dataset.Table, opt DataOptions) (*Schema, *Data, error) {
	s, err := Describe(t, nil, opt)
	if err != nil {
		return nil, nil, err
	}
	d, err := s.apply(source{Table: t, file: s.File}, true)
	return s, d, err
}

func notesOn(columns []Column) (notes []string) {
	for _, left := range []struct {
		role Role
		why  string
	}{
		{Identifier, "they look like identifiers"},
		{TooVaried, fmt.Sprintf("they hold more than %d different texts", mostCategories)},
		{Empty, "they are empty"},
	} {
		var names []string
		for _, c := range columns {
			if c.Role == left.role {
				names = append(names, fmt.Sprintf("%q", c.Name))
			}
		}
		if names != nil {
			notes = append(notes, fmt.Sprintf("columns left out because %s: %s", left.why, strings.Join(names, ", ")))
		}
	}
	for _, c := range columns {
		spelling := map[string]string{}
		for _, state := range c.States {
			if other := spelling[strings.ToLower(state)]; other != "" {
				notes = append(notes, fmt.Sprintf("%q and %q differ only in letter case, and are two states of %q", other, state, c.Name))
				break
			}
			spelling[strings.ToLower(state)] = state
		}
	}
	return notes
}

// Apply converts the given rows of a table, or all if rows is nil. Columns and cells are matched
// by name, as in [dataset.Matcher], and a variable with bins takes numbers.
func (s *Schema) Apply(t *dataset.Table, rows []int) (*Data, error) {
	return s.apply(source{Table: t, rows: rows, file: s.File}, false)
}

func (s *Schema) apply(src source, inPlace bool) (d *Data, err error) {
	defer func() { err = src.place(err) }()
	d = &Data{Variables: s.Variables}
	d.File, d.Lines, d.Columns = s.File, pick(src.Lines, src.rows), make([][]int32, len(s.Variables))
	m := dataset.NewMatcher(&model.Network{Variables: s.Variables}, s.Missing)
	variables, err := m.Variables(src.Names)
	if err != nil {
		return nil, err
	}
	if s.Weight != "" {
		d.Weights, err = src.weights(s.Weight, s.Weighting)
	}
	if s.Intervention != "" && err == nil {
		d.Forced, err = src.forced(s.Intervention, m, s.Variables)
	}
	columnOf := slices.Repeat([]int{-1}, 1+len(s.Variables))
	for c, v := range variables {
		columnOf[1+v] = c
	}
	for v := 0; v < len(s.Variables) && err == nil; v++ {
		c := columnOf[1+v]
		if c < 0 {
			return nil, fmt.Errorf("there is no column for the variable %q", s.Variables[v].Name)
		}
		d.Columns[v], err = src.states(c, m, v, inPlace)
	}
	if err = cmp.Or(err, checkWeights(d.Weights, src.size())); err != nil {
		return nil, err
	}
	for token, cells := range src.Gaps {
		m.Gaps[token] += cells
	}
	d.Gaps = m.Gaps
	return d, nil
}
