package header

import "slices"

// A Request says what the caller knows of a table before it is opened.
type Request struct {
	// These are as in the reader's options.
	Sheet                  string
	Admit                  func(bytes int64) error
	ByPosition, KeepTotals bool
	// Known tells whether a column of some name is expected.
	Known func(name string) bool
}

// KeepsEmptyRows reports whether an empty row is a case, inside a table with these columns.
func (r Request) KeepsEmptyRows(columns []string) bool {
	return r.ByPosition && !slices.ContainsFunc(columns, func(name string) bool { return !r.Known(name) })
}
