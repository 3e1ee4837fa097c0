// Package parquet adds Apache Parquet to package dataset, when it is imported.
//
// Values are read as the text that a CSV file would hold, and rows are counted from 1 in place
// of lines. Columns are written as optional strings, doubles, 64-bit integers and Booleans, compressed with Snappy.
package parquet

import (
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/dataset/internal/header"
	"github.com/juncture/juncture/internal/lines"
)

func init() { dataset.Register(dataset.Parquet, dataset.Codec{Open: open, Create: create}) }

// A source reads the flat columns of a file, holding one page of each.
type source struct {
	bytes   *io.SectionReader
	file    *parquet.File
	names   []string
	types   []dataset.Type
	notes   []string
	columns []column

	group int   // the next row group
	left  int64 // rows in the present one
	row   int
	text  []byte
	ends  []int
	cells [][]byte
}

type column struct {
	index  int // among the file's leaves
	print  printer
	pages  parquet.Pages
	page   parquet.Page
	reader parquet.ValueReader
	buffer [64]parquet.Value
	values []parquet.Value // the unread part of the buffer
}

func open(bytes *io.SectionReader, want header.Request) (_ dataset.Source, err error) {
	defer survive(&err)
	if err := checkFooter(bytes); err != nil {
		return nil, err
	}
	file, err := parquet.OpenFile(bytes, bytes.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, damaged(err)
	}
	s := &source{bytes: bytes, file: file}
	elements := file.Metadata().Schema[1:] // the tree of columns, depth first
	for _, c := range file.Root().Columns() {
		declared := &elements[0]
		elements = elements[treeSize(c):]
		switch {
		case c.Leaf() && !c.Repeated():
			logical := logicalType(c.Type(), declared)
			s.names, s.types = append(s.names, c.Name()), append(s.types, typeOf(c.Type().Kind(), logical))
			s.columns = append(s.columns, column{index: c.Index(), print: printerFor(logical)})
		case want.Known(c.Name()):
			return nil, fmt.Errorf("the column %q holds lists or records, not single values", c.Name())
		default:
			s.notes = append(s.notes, fmt.Sprintf("the column %q holds lists or records, and was left out", c.Name()))
		}
	}
	if len(s.columns) == 0 {
		return nil, errors.New("the table has no column of single values")
	}
	if want.Admit != nil {
		err = s.admit(want.Admit)
	}
	return s, err
}

// admit asks for the memory of the row group that needs most.
func (s *source) admit(ask func(bytes int64) error) error {
	var most int64
	for _, group := range s.file.Metadata().RowGroups {
		var sum int64
		for i := 0; group.NumRows != 0 && i < len(s.columns); i++ {
			bytes, err := checkPages(s.bytes, &group.Columns[s.columns[i].index].MetaData, group.NumRows)
			if err != nil {
				return err
			}
			sum += bytes
		}
		most = max(most, sum)
	}
	return ask(most)
}

func treeSize(c *parquet.Column) int {
	size := 1
	for _, child := range c.Columns() {
		size += treeSize(child)
	}
	return size
}

func (s *source) Columns() []string     { return s.names }
func (s *source) Types() []dataset.Type { return s.types }
func (s *source) Notes() []string       { return s.notes }

func (s *source) Row() (cells [][]byte, line int, err error) {
	defer survive(&err)
	s.row++
	for s.left == 0 {
		if err := s.nextGroup(); err != nil {
			return nil, s.row, err
		}
	}
	s.left--
	s.text, s.ends, s.cells = s.text[:0], append(s.ends[:0], 0), s.cells[:0]
	for i := range s.columns {
		c := &s.columns[i]
		if len(c.values) == 0 {
			if err := c.fill(); err != nil {
				return nil, s.row, damaged(fmt.Errorf("column %q: %w", s.names[i], err))
			}
		}
		if !c.values[0].IsNull() {
			s.text = c.print(s.text, c.values[0])
		}
		if c.values, s.ends = c.values[1:], append(s.ends, len(s.text)); len(s.text) > lines.MaxLength {
			return nil, s.row, lines.ErrTooLong
		}
	}
	for i, end := range s.ends[1:] {
		s.cells = append(s.cells, s.text[s.ends[i]:end])
	}
	return s.cells, s.row, nil
}

func (s *source) nextGroup() error {
	if s.group == len(s.file.RowGroups()) {
		return io.EOF
	}
	group, metadata := s.file.RowGroups()[s.group], &s.file.Metadata().RowGroups[s.group]
	if s.group, s.left = s.group+1, group.NumRows(); s.left == 0 {
		return nil
	}
	for i := range s.columns {
		c := &s.columns[i]
		if _, err := checkPages(s.bytes, &metadata.Columns[c.index].MetaData, s.left); err != nil {
			return err
		}
		if c.pages != nil {
			_ = c.pages.Close() // it only gives back buffers
		}
		c.pages, c.reader, c.values = group.ColumnChunks()[c.index].Pages(), nil, nil
	}
	return nil
}

func (c *column) fill() error {
	for {
		if c.reader != nil {
			n, err := c.reader.ReadValues(c.buffer[:])
			if c.values = c.buffer[:n]; err != nil && !errors.Is(err, io.EOF) {
				return err
			} else if n > 0 {
				return nil
			}
		}
		parquet.Release(c.page)
		var err error
		if c.page, err = c.pages.ReadPage(); err != nil {
			return err
		}
		c.reader = c.page.Values()
	}
}
