package learn

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/model"
)

// mostCensusValues is the most different values that a [Census] holds for a column.
const mostCensusValues = 1 << 21

// A Census is all that [Describe] needs to know of a table. Those of shards add up, and then give
// the schema of the whole. The zero value is that of no rows.
type Census struct {
	File    string // the first that had rows
	Rows    int
	Weight  float64        // the sum of the column of weights, if there is one
	Gaps    map[string]int // as in [dataset.Table]
	Columns []frequencies
}

// frequencies say how often a column holds each value. They list none if the options settle how it is read.
type frequencies struct {
	Name    string
	Missing int
	Decimal byte // as in [dataset.Column]
	Values  []string
	// Files and Lines say where each value first appears.
	Files []string
	Lines []int
	// Each entry is the weight of the rows with a value and, for supervised bins, a value of the class.
	Entries []frequency

	codes   map[string]int32
	entries map[[2]int32]int
}

// A frequency is a weight, with indices into [frequencies.Values]. Class may be [dataset.Missing].
type frequency struct {
	Value, Class int32
	Weight       float64
}

// TakeCensus counts the values in a shard.
func TakeCensus(t *dataset.Table, opt DataOptions) (_ *Census, err error) {
	d := &describer{source: source{Table: t, file: opt.File}, DataOptions: opt, columns: make([]Column, len(t.Columns))}
	defer func() { err = d.place(err) }()
	if d.size() == 0 {
		return new(Census), nil
	}
	if err := cmp.Or(opt.Check(), d.assignRoles()); err != nil {
		return nil, err
	}
	if opt.Weighting == Survey {
		return nil, errors.New("survey weights cannot be scaled shard by shard: give them a mean of 1, and no weighting")
	}
	if opt.Weight != "" {
		if d.rowWeights, err = d.weights(opt.Weight, opt.Weighting); err != nil {
			return nil, err
		}
	}
	class := -1
	if opt.Binning == Supervised {
		if class, err = d.find(opt.Class); err != nil {
			return nil, err
		}
		d.class = t.Columns[class].Codes
	}
	census := &Census{File: opt.File, Rows: d.size(), Weight: sum(d.rowWeights), Gaps: t.Gaps, Columns: make([]frequencies, len(t.Columns))}
	for c := range census.Columns {
		role := d.columns[c].Role
		if census.Columns[c], err = d.count(c, role == "" || role == Categories || c == class); err != nil {
			return nil, err
		}
	}
	return census, nil
}

func (d *describer) count(c int, listed bool) (frequencies, error) {
	column, f := &d.Columns[c], frequencies{Name: d.Names[c], Decimal: d.Columns[c].Decimal}
	if f.Missing = gapsIn(column.Codes); !listed {
		return f, nil
	}
	f.Values, f.Lines = column.Values, make([]int, len(column.Values))
	for row, line := range slices.Backward(d.Lines) {
		if code := column.Codes[row]; code != dataset.Missing {
			f.Lines[code] = line
		}
	}
	if d.class != nil {
		for entry := range d.weighed(c) {
			f.add(entry)
		}
		return f, f.checkSize()
	}
	f.Entries = make([]frequency, len(f.Values))
	for entry := range d.weighed(c) {
		entry.Weight += f.Entries[entry.Value].Weight
		f.Entries[entry.Value] = entry
	}
	return f, f.checkSize()
}

func (f *frequencies) checkSize() error {
	if len(f.Values) <= mostCensusValues {
		return nil
	}
	return fmt.Errorf("%w: the column %q has more than %d different values, too many to compare across shards: drop it, or give its cuts",
		model.ErrLimit, f.Name, mostCensusValues)
}

func (f *frequencies) add(entry frequency) {
	if f.entries == nil {
		f.entries = map[[2]int32]int{}
	}
	key := [2]int32{entry.Value, entry.Class}
	if at, known := f.entries[key]; known {
		f.Entries[at].Weight += entry.Weight
	} else {
		f.entries[key], f.Entries = len(f.Entries), append(f.Entries, entry)
	}
}

// Add adds the census of one shard, taken with the same options, to a sum that began as the zero value.
// The columns must be the same, in any order.
func (s *Census) Add(shard *Census, opt DataOptions) error {
	if shard.Rows == 0 {
		return nil
	}
	if s.Rows == 0 {
		s.File, s.Gaps = shard.File, map[string]int{}
		for _, f := range shard.Columns {
			s.Columns = append(s.Columns, frequencies{Name: f.Name, codes: map[string]int32{}})
		}
	}
	columns, err := s.align(shard)
	if err != nil {
		return &model.SourceError{File: shard.File, Err: err}
	}
	recodes := make([][]int32, len(columns)) // a gap's code comes first
	for c, from := range columns {
		recodes[c] = s.Columns[c].admit(from, shard.File)
		if err := s.Columns[c].checkSize(); err != nil {
			return err
		}
	}
	classes := []int32{dataset.Missing}
	if class, err := (source{Table: &dataset.Table{Names: s.names()}}).find(opt.Class); err == nil {
		classes = recodes[class]
	}
	for c, from := range columns {
		for _, entry := range from.Entries {
			s.Columns[c].add(frequency{recodes[c][1+entry.Value], classes[1+entry.Class], entry.Weight})
		}
	}
	for token, cells := range shard.Gaps {
		s.Gaps[token] += cells
	}
	s.Rows, s.Weight = s.Rows+shard.Rows, s.Weight+shard.Weight
	return nil
}

func (s *Census) names() (names []string) {
	for c := range s.Columns {
		names = append(names, s.Columns[c].Name)
	}
	return names
}

// align returns a shard's columns in the order of the sum's.
func (s *Census) align(shard *Census) (columns []*frequencies, err error) {
	theirs := source{Table: &dataset.Table{Names: shard.names()}}
	for c := range s.Columns {
		at := c
		if name := s.Columns[c].Name; c >= len(shard.Columns) || shard.Columns[c].Name != name {
			if at, err = theirs.find(name); err != nil {
				return nil, fmt.Errorf("unlike in %s, %w", s.File, err)
			}
		}
		columns = append(columns, &shard.Columns[at])
	}
	for c := range shard.Columns {
		if !slices.Contains(columns, &shard.Columns[c]) {
			return nil, fmt.Errorf("the column %q is not in %s", shard.Columns[c].Name, s.File)
		}
	}
	return columns, nil
}

// admit takes in a shard's values, and returns their codes after that of a gap.
func (f *frequencies) admit(shard *frequencies, file string) []int32 {
	f.Missing, f.Decimal = f.Missing+shard.Missing, cmp.Or(f.Decimal, shard.Decimal)
	codes := []int32{dataset.Missing}
	for i, value := range shard.Values {
		code, known := f.codes[value]
		if !known {
			code = int32(len(f.Values))
			f.codes[value], f.Values, f.Files, f.Lines = code, append(f.Values, value), append(f.Files, file), append(f.Lines, shard.Lines[i])
		}
		codes = append(codes, code)
	}
	return codes
}

// Describe decides how to read each column, as [Describe] would for all the shards in one table.
func (s *Census) Describe(opt DataOptions) (*Schema, error) {
	// The describer sees each value once, and asks the census for the rest.
	t := &dataset.Table{Names: s.names()}
	for _, f := range s.Columns {
		codes := make([]int32, len(f.Values))
		for code := range codes {
			codes[code] = int32(code)
		}
		t.Columns = append(t.Columns, dataset.Column{Values: f.Values, Codes: codes, Decimal: f.Decimal})
	}
	return describe(source{Table: t, file: opt.File, census: s}, opt)
}
