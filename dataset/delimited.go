package dataset

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/juncture/juncture/dataset/internal/header"
	"github.com/juncture/juncture/internal/cell"
	"github.com/juncture/juncture/internal/lines"
)

var errNotUTF8 = errors.New(`the text is not UTF-8: save it as that (in Excel, "CSV UTF-8"), or name its encoding, as in --encoding windows-1252`)

// delimited reads CSV and TSV.
type delimited struct {
	layout
	lines   *lines.Reader
	joined  []byte // a record of several lines
	decimal byte

	totals header.Totals
	// A row that looks like sums waits here until another shows that it is a case.
	suspect     []byte
	suspectLine int

	empty header.EmptyRows
	// Empty rows that are cases wait here until a filled row shows that they are inside the table.
	waiting, waitingLine int
	held                 []byte // that row
	heldLine             int
}

func openDelimited(text *lines.Reader, want expectation) (*delimited, int, error) {
	sample := text.Sample(header.SampleRows, want.inLine)
	found, err := findLayout(sample, want)
	if err != nil {
		if errors.Is(err, header.ErrNone) && len(sample) == 0 {
			if _, cause := text.Next(true); !errors.Is(cause, io.EOF) {
				return nil, 1, cause
			}
		}
		return nil, found.firstLine, err
	}
	for range found.lastLine {
		if _, err := text.Next(true); err != nil {
			return nil, text.Number() + 1, err
		}
	}
	d := &delimited{layout: found, lines: text, decimal: cell.DecimalMark(found.body)}
	if d.body, d.totals.Sample = nil, found.body; d.decimal == d.separator { // where commas part the fields, 1,2 in quotes is as likely a list
		d.decimal = 0
	}
	d.empty.AreCases, d.totals.Expected = want.KeepsEmptyRows(found.Names), !want.KeepTotals
	return d, 0, nil
}

func (d *delimited) Columns() []string { return d.Names }

func (d *delimited) Notes() []string {
	var notes []string
	if d.Row > 0 {
		notes = append(notes, header.Note(d.firstLine))
	}
	return slices.Concat(notes, d.empty.Notes(), d.totals.Notes())
}

func (d *delimited) next(b *Block) (int, error) {
	for d.held == nil {
		record, line, err := d.record(len(b.Lines) == 0)
		if errors.Is(err, io.EOF) {
			d.empty.Skip(d.waiting)
			d.totals.Skip(d.suspectLine)
		}
		if err != nil {
			return line, err
		}
		switch blank, empty := d.emptiness(record); {
		case !empty && d.totals.Suspect(d.cellsIfTotal(record)):
			d.suspect, d.suspectLine = bytes.Clone(record), line
		case !empty:
			d.held, d.heldLine = record, line
		case !d.empty.AreCases, blank && len(d.Names) > 1:
			d.empty.Skip(1)
		case d.waiting == 0:
			d.waiting, d.waitingLine = 1, line
		default:
			d.waiting++
		}
	}
	if d.suspect != nil && (d.waiting == 0 || d.suspectLine <= d.waitingLine) {
		b.add(d.suspect, d.suspectLine, len(d.Names), d.separator)
		d.suspect, d.suspectLine, d.waitingLine = nil, 0, max(d.waitingLine, d.suspectLine+1)
		return 0, nil
	}
	if d.waiting > 0 && d.empty.Keep(d.waitingLine) {
		b.add(nil, d.waitingLine, len(d.Names), d.separator)
		d.waiting, d.waitingLine = d.waiting-1, d.waitingLine+1
		return 0, nil
	}
	b.add(d.held, d.heldLine, len(d.Names), d.separator)
	d.held = nil
	return 0, nil
}

// cellsIfTotal splits a record only if its first filled cell may be a word such as "Total".
func (d *delimited) cellsIfTotal(record []byte) [][]byte {
	start := 0
	for start < len(record) && (record[start] == d.separator || record[start] == '"' || record[start] == ' ') {
		start++
	}
	if !d.totals.Expected || len(record)-start < 3 {
		return nil
	}
	switch string([]byte{record[start] | ' ', record[start+1] | ' ', record[start+2] | ' '}) {
	case "tot", "gra", "sum":
		cells, _ := d.split(nil, bytes.Clone(record)) // a fault is reported when the row is decoded
		return cells
	}
	return nil
}

// record returns the next record, valid until the next call, and its first line.
func (d *delimited) record(wait bool) ([]byte, int, error) {
	first := d.lines.Number() + 1
	line, err := d.lines.Next(wait)
	if err != nil || !d.endsInQuotes(line, false) {
		return line, first, err
	}
	d.joined = append(d.joined[:0], line...)
	for inQuotes := true; inQuotes; inQuotes = d.endsInQuotes(line, true) {
		line, err = d.lines.Next(true)
		switch {
		case errors.Is(err, io.EOF):
			return nil, first, errUnclosedQuote
		case err != nil:
			return nil, first, err
		case len(d.joined)+len(line) > lines.MaxLength:
			return nil, first, fmt.Errorf("%w; is a quote not closed?", lines.ErrTooLong)
		}
		d.joined = append(append(d.joined, '\n'), line...)
	}
	return d.joined, first, nil
}

func (d *delimited) decode(b *Block) (int, error) {
	columns := len(d.Names)
	b.widen(columns, 0)
	if b.reserve(); b.grid.decode(b, d.dialect) {
		return 0, nil
	}
	b.dictionaries = b.dictionaries[:0]
	b.widen(columns, 0)
	cells := make([][]byte, 0, max(columns, d.mostFields))
	for row, line := range b.Lines {
		record := b.Text(row)
		if !utf8.Valid(record) {
			return line, errNotUTF8
		}
		var err error
		if len(record) == 0 {
			cells = cells[:columns]
			clear(cells)
		} else if cells, err = d.split(cells[:0], record); err != nil {
			return line, err
		}
		if len(cells) < columns || len(cells) > d.mostFields || len(cells) > columns && !allBlank(cells[columns:]) {
			return line, header.Ragged(len(cells), columns)
		}
		if err := b.code(cells); err != nil {
			return line, err
		}
	}
	return 0, nil
}

func allBlank(cells [][]byte) bool {
	return !slices.ContainsFunc(cells, func(cell []byte) bool { return len(bytes.TrimSpace(cell)) > 0 })
}
