// Package tabular reads decision processes from tables, and reads and writes their policies as tables.
package tabular

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/model"
)

// A table is a whole file, with its columns under the names that were expected.
type table struct {
	*dataset.Table
	file    string
	columns map[string]*dataset.Column
	others  []int // the columns that were not expected
	notes   []string
}

// loosely drops what people vary in a column's name.
func loosely(name string) string {
	return strings.Map(func(c rune) rune {
		if strings.ContainsRune(" _-.", c) {
			return -1
		}
		return c
	}, strings.ToLower(name))
}

// readTable reads a table that must have the needed columns, and may have the optional ones.
func readTable(ctx context.Context, source io.Reader, file string, opt dataset.Options, needed, optional []string) (*table, error) {
	names := slices.Concat(needed, optional)
	opt.Model = new(model.Network) // tells the header from a title
	for _, name := range names {
		opt.Model.Variables = append(opt.Model.Variables, model.Variable{Name: name})
	}
	opt.KeepTotals = true // a state may be called total
	r, err := dataset.NewReader(source, file, opt)
	if err != nil {
		return nil, err
	}
	t := &table{file: file, columns: map[string]*dataset.Column{}}
	if t.Table, err = dataset.ReadAll(ctx, r, dataset.TableOptions{Missing: []string{}}); err != nil {
		return nil, err
	}
	for c, header := range t.Names {
		i := slices.IndexFunc(names, func(name string) bool { return loosely(name) == loosely(header) })
		if i < 0 {
			t.others = append(t.others, c)
			continue
		}
		if t.columns[names[i]] != nil {
			return nil, t.fault(-1, "two columns stand for %q", names[i])
		}
		t.columns[names[i]] = &t.Columns[c]
	}
	for _, name := range needed {
		if t.columns[name] == nil {
			return nil, t.fault(-1, "the table has no column %q: it needs %s", name, strings.Join(needed, ", "))
		}
	}
	if t.notes = r.Notes(); len(t.Lines) == 0 {
		return nil, t.fault(-1, "the table has no rows")
	}
	return t, nil
}

// fault places an error at a row, or in the whole file for -1.
func (t *table) fault(row int, format string, args ...any) error {
	err := &model.SourceError{File: t.file, Err: fmt.Errorf(format, args...)}
	if row >= 0 {
		err.Line = t.Lines[row]
	}
	return err
}

// filled fails if one of the named columns has an empty cell.
func (t *table) filled(names ...string) error {
	for _, name := range names {
		if column := t.columns[name]; column != nil && slices.Contains(column.Codes, dataset.Missing) {
			return t.fault(slices.Index(column.Codes, dataset.Missing), "the %s is empty", name)
		}
	}
	return nil
}

// numbers returns a function from a row to its number in a column, which is absent if there is no such column.
func (t *table) numbers(name string, absent float64) (func(row int) float64, error) {
	column := t.columns[name]
	if column == nil {
		return func(int) float64 { return absent }, nil
	}
	if err := t.filled(name); err != nil {
		return nil, err
	}
	values, err := column.Numbers()
	if err == nil {
		return func(row int) float64 { return values[column.Codes[row]] }, nil
	}
	for code, text := range column.Values {
		if _, err := (&dataset.Column{Values: []string{text}}).Numbers(); errors.Is(err, dataset.ErrNotNumeric) {
			return nil, t.fault(slices.Index(column.Codes, int32(code)), "the %s %.60q is not a number", name, text)
		}
	}
	if errors.Is(err, dataset.ErrNotNumeric) {
		return nil, t.fault(-1, "the column %q mixes decimal points and decimal commas", name)
	}
	return nil, t.fault(-1, "in the column %q, %w", name, err)
}
