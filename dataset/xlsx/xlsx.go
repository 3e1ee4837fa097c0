// Package xlsx lets package dataset read Excel workbooks, when it is imported.
//
// A sheet is streamed, and its cells are read as the text that a CSV file would hold:
// numbers in full, dates as 2024-01-31, and formulas by their saved results.
// The format is that of ECMA-376, part 1.
package xlsx

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/dataset/internal/header"
	"github.com/juncture/juncture/model"
)

func init() { dataset.Register(dataset.XLSX, dataset.Codec{Open: open}) }

// open takes the sheet that was asked for, or else the first visible one that has
// the most expected columns. If none has any, it is the first with a table.
func open(file *io.SectionReader, want header.Request) (dataset.Source, error) {
	book, err := openWorkbook(file, want.Admit)
	if err != nil {
		return nil, err
	}
	var best *table
	var names []string
	for _, entry := range book.sheets {
		names = append(names, entry.Name)
		if asked := strings.EqualFold(entry.Name, want.Sheet); !asked && (want.Sheet != "" || entry.hidden()) {
			continue
		}
		if t := openTable(book, entry, want); best == nil || slices.Compare(t.merit(), best.merit()) > 0 {
			best = t
		}
	}
	switch {
	case best == nil:
		return nil, fmt.Errorf("the workbook has no sheet %q: it has %q", want.Sheet, names)
	case best.fault != nil:
		return nil, best.fault
	case want.Sheet == "" && len(names) > 1:
		best.notes = append(best.notes, fmt.Sprintf("of the workbook's %d sheets, %q was read", len(names), best.name))
	}
	return best, nil
}

// A table is the rows of a sheet from its header down.
type table struct {
	header.Header
	name   string
	sheet  *sheet
	known  func(string) bool
	fault  error
	notes  []string
	margin int // empty columns to its left
	top    int // the header's row

	ahead  []row // rows that have been read but not returned
	err    error // what follows them
	last   int   // the number of the row last returned
	empty  header.EmptyRows
	totals header.Totals
	cells  [][]byte
}

func openTable(book *workbook, entry sheetEntry, want header.Request) *table {
	t := &table{name: entry.Name, known: want.Known, margin: mostColumns}
	if t.sheet, t.fault = book.openSheet(entry); t.fault != nil {
		return t
	}
	for size := 0; t.err == nil && len(t.ahead) < header.SampleRows && (size < 1<<20 || len(t.ahead) < 3); {
		if t.readAhead(); t.err == nil {
			r := t.ahead[len(t.ahead)-1]
			t.margin, size = min(t.margin, slices.IndexFunc(r.cells, filled)), size+r.size
		}
	}
	if len(t.ahead) == 0 {
		if t.fault = t.err; errors.Is(t.err, io.EOF) {
			t.fault = header.ErrNone
		}
		return t
	}
	sample := make([][][]byte, len(t.ahead))
	for i, r := range t.ahead {
		sample[i] = r.cells[t.margin:]
	}
	t.Header = header.Find(sample, want.Known)
	t.top, t.ahead = t.ahead[t.Header.Row].number, t.ahead[t.Header.Row+1:]
	for _, r := range t.ahead {
		t.totals.Sample = append(t.totals.Sample, r.cells)
	}
	if err := t.Check(sample); err != nil {
		t.fault = &model.SourceError{Line: t.top, Err: err}
	}
	if t.Header.Row > 0 {
		t.notes = append(t.notes, header.Note(t.top))
	}
	t.last, t.empty.AreCases, t.totals.Expected = t.top, want.KeepsEmptyRows(t.Names), !want.KeepTotals
	return t
}

func filled(cell []byte) bool { return len(bytes.TrimSpace(cell)) > 0 }

// merit orders the sheets. One that cannot be read is reported rather than passed over.
func (t *table) merit() []int {
	if t.fault != nil && len(t.Names) == 0 && !errors.Is(t.fault, header.ErrNone) {
		return []int{0, 2, 1}
	}
	return []int{t.Known, min(len(t.Names), 2), min(len(t.ahead), 1)}
}

// readAhead queues the next row that has a filled cell.
func (t *table) readAhead() {
	for t.err == nil {
		var r row
		if r, t.err = t.sheet.next(); t.err == nil && slices.ContainsFunc(r.cells, filled) {
			t.ahead = append(t.ahead, r)
			return
		}
	}
}

func (t *table) Columns() []string { return t.Names }
func (t *table) Notes() []string   { return slices.Concat(t.notes, t.empty.Notes(), t.totals.Notes()) }

func (t *table) Row() ([][]byte, int, error) {
	if len(t.ahead) == 0 {
		t.readAhead()
	}
	if len(t.ahead) == 0 {
		if errors.Is(t.err, io.EOF) {
			return nil, 0, t.checkMerges()
		}
		return nil, 0, t.err
	}
	r := t.ahead[0]
	t.cells = append(t.cells[:0], make([][]byte, len(t.Names))...)
	for t.last++; t.last < r.number; t.last++ {
		if t.empty.Keep(t.last) {
			return t.cells, t.last, nil
		}
	}
	if t.ahead = t.ahead[1:]; t.totals.Suspect(r.cells) && len(t.ahead) == 0 {
		for c := range r.cells {
			r.cells[c] = bytes.Clone(r.cells[c])
		}
		if t.readAhead(); errors.Is(t.err, io.EOF) && len(t.ahead) == 0 {
			t.totals.Skip(r.number)
			t.last--
			return t.Row()
		}
	}
	for c, cell := range r.cells {
		if column := c - t.margin; 0 <= column && column < len(t.cells) {
			t.cells[column] = cell
		} else if filled(cell) {
			return nil, r.number, fmt.Errorf("the cell %s has no column name above it", cellName(c, r.number))
		}
	}
	return t.cells, r.number, nil
}

// checkMerges returns io.EOF, unless merged cells hide values that matter: all but the first
// of them are saved as empty. A sheet lists them only after its rows.
func (t *table) checkMerges() error {
	for _, m := range t.sheet.merges {
		for c := max(m.left, t.margin); m.top > t.top && m.top <= t.last && c <= m.right && c < t.margin+len(t.Names); c++ {
			if hides := c > m.left || m.bottom > m.top; hides && (t.Known == 0 || t.known(t.Names[c-t.margin])) {
				return &model.SourceError{Line: m.top, Err: fmt.Errorf("the cells %s:%s are merged: unmerge them and fill in each",
					cellName(m.left, m.top), cellName(m.right, m.bottom))}
			}
		}
	}
	return io.EOF
}
