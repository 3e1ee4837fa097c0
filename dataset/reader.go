package dataset

import (
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
	"sync/atomic"

	"github.com/juncture/juncture/dataset/internal/header"
	"github.com/juncture/juncture/internal/lines"
	"github.com/juncture/juncture/model"
)

// Options tunes a [Reader]. Options{} is ready to use.
type Options struct {
	// Format overrides the file's extension. Without either, the first bytes decide.
	Format string
	// Sheet names the sheet of a workbook. By default it is the first that holds the table.
	Sheet string
	// Encoding is that of a text file with no byte-order mark, such as "windows-1252". By default it is UTF-8.
	Encoding string
	// Model, if there is one, helps to tell the header from titles by the names of its variables.
	Model *model.Network
	// ByPosition says that a row's place matters, as when each gets a result. If every column is
	// a variable of Model, an empty row above a filled one is then a case. Other empty rows are skipped.
	ByPosition bool
	// KeepTotals takes a last row that starts with a word such as "Total" as any other. Otherwise it is
	// skipped if it holds only numbers, unless an earlier row starts so or Model has such a state.
	KeepTotals bool
	// Prompt passes on the rows of a pipe as they come. Otherwise they gather until it pauses for a moment.
	Prompt bool
	// Admit, if set, is told about how many bytes a Parquet or xlsx file is going to unpack
	// into memory, perhaps in several parts, before it does. An error refuses the file.
	Admit func(bytes int64) error
}

// A Reader reads a table from start to end. Its errors are [*model.SourceError]s.
type Reader struct {
	file    string
	format  string
	input   *input
	closer  io.Closer
	rows    rowReader
	err     error // what ended the rows
	decimal byte
	notes   []string
	taken   atomic.Int64 // rows
}

// A rowReader is the part of a Reader that depends on the format.
type rowReader interface {
	Columns() []string
	Notes() []string
	// next adds a row to b, or returns an error and its line.
	next(b *Block) (line int, err error)
	// decode fills b's dictionaries from the text that next left in it, on any goroutine.
	decode(b *Block) (line int, err error)
}

// Open opens the table at path, which may be gzipped; "-" is standard input.
func Open(path string, opt Options) (*Reader, error) { return open(path, opt, expectModel(opt.Model)) }

// NewReader reads a table from source. The name of its file gives the format and appears in errors.
func NewReader(source io.Reader, file string, opt Options) (*Reader, error) {
	return newReader(source, file, opt, expectModel(opt.Model))
}

func open(path string, opt Options, want expectation) (*Reader, error) {
	if path == "-" {
		return newReader(os.Stdin, "standard input", opt, want)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	r, err := newReader(file, path, opt, want)
	if err != nil {
		file.Close()
		return nil, err
	}
	r.closer = file
	return r, nil
}

func newReader(source io.Reader, file string, opt Options, want expectation) (*Reader, error) {
	r := &Reader{file: file}
	want.KeepTotals = want.KeepTotals || opt.KeepTotals
	want.Sheet, want.Admit, want.ByPosition = opt.Sheet, opt.Admit, opt.ByPosition
	var err error
	if r.input, err = newInput(source); err != nil {
		return nil, r.Fault(0, err)
	}
	if r.format, err = r.input.format(cmp.Or(opt.Format, FormatOf(file)), opt.Encoding); err != nil {
		return nil, r.Fault(0, err)
	}
	text := func() *lines.Reader {
		reader := lines.NewReader(r.input, r.input.live)
		if opt.Prompt {
			reader.Hurry()
		}
		return reader
	}
	line := 0
	switch r.format {
	case CSV, TSV:
		var rows *delimited
		if rows, line, err = openDelimited(text(), want); err == nil {
			r.rows, r.decimal = rows, rows.decimal
		}
	case JSONLines:
		r.rows = newObjects(text())
	case Buffers:
		r.rows, err = openBuffers(source, r.input)
	default:
		r.rows, err = r.openBinary(want.Request)
	}
	if err == nil && len(r.Columns()) > MaxColumns {
		err = ErrTooManyColumns
	}
	if err != nil {
		return nil, r.Fault(line, err)
	}
	return r, nil
}

func (r *Reader) openBinary(want header.Request) (rowReader, error) {
	if err := CheckReadable(r.format); err != nil {
		return nil, err
	}
	file, err := r.input.whole()
	if err != nil {
		return nil, err
	}
	source, err := codecs[r.format].Open(file, want)
	return sourceRows{source}, err
}

// Format is the name of the format being read.
func (r *Reader) Format() string { return r.format }

// Live reports whether the rows come from a pipe or a terminal, so that its pauses decide where blocks end.
func (r *Reader) Live() bool { return r.input.live && isText(r.format) }

// Columns returns the names in the header. In JSON lines they are the keys of the first hundred
// lines and then any others that [Reader.Read] has met.
func (r *Reader) Columns() []string { return r.rows.Columns() }

// Types returns what each column holds. Only a format that declares it has any but [Text].
func (r *Reader) Types() []Type {
	if rows, ok := r.rows.(sourceRows); ok {
		if typed, ok := rows.Source.(interface{ Types() []Type }); ok {
			return typed.Types()
		}
	}
	return make([]Type, len(r.Columns()))
}

// Notes tell the user what has been passed over so far, such as titles and empty rows.
func (r *Reader) Notes() []string { return slices.Concat(r.rows.Notes(), r.notes) }

// Progress returns how many of the file's bytes have been read and their number or, if that is not known,
// the rows so far and 0. Any goroutine may call it.
func (r *Reader) Progress() (done, total float64) {
	if r.input.size == 0 {
		return float64(r.taken.Load()), 0
	}
	return float64(min(r.input.taken.Load(), r.input.size)), float64(r.input.size)
}

// Fault places err at a line of the file, or in the file as a whole if line is 0.
func (r *Reader) Fault(line int, err error) error {
	if placed, ok := errors.AsType[*model.SourceError](err); ok {
		line, err = placed.Line, placed.Err
	}
	return &model.SourceError{File: r.file, Line: line, Err: err}
}

// Close closes the file, if [Open] opened it.
func (r *Reader) Close() error {
	if r.closer == nil {
		return nil
	}
	return r.closer.Close()
}

// Read fills b with the next rows, reusing its memory, or returns [io.EOF]. There are fewer
// than asked for at the end, when they pass 4 MiB, and when a pipe pauses.
func (r *Reader) Read(b *Block, rows int) error {
	if err := r.Cut(b, rows); err != nil {
		return err
	}
	return r.Decode(b)
}

// Cut is the quick first half of [Reader.Read]: it gives b its rows, but not yet its columns.
func (r *Reader) Cut(b *Block, rows int) error {
	const mostBytes = 4 << 20
	b.reset()
	defer func() { r.taken.Add(int64(len(b.Lines))) }()
	for r.err == nil && len(b.Lines) < rows && b.size < mostBytes {
		line, err := r.rows.next(b)
		switch {
		case err == nil:
		case errors.Is(err, lines.ErrPaused):
			return nil
		case errors.Is(err, io.EOF):
			r.err = io.EOF
		default:
			r.err = r.Fault(line, err)
		}
	}
	if len(b.Lines) > 0 {
		return nil // faults in these rows come first
	}
	return r.err
}

// Decode is the second half of [Reader.Read]. Except in JSON lines, where it may add to the
// columns, it can run on many blocks at once, while Cut goes on.
func (r *Reader) Decode(b *Block) error {
	if line, err := r.rows.decode(b); err != nil {
		return r.Fault(line, err)
	}
	b.finish(r.decimal)
	return nil
}

// sourceRows codes the rows of a [Source] as they come.
type sourceRows struct{ Source }

func (s sourceRows) next(b *Block) (int, error) {
	cells, line, err := s.Row()
	if err != nil {
		return line, err
	}
	for _, cell := range cells {
		if b.size += len(cell) + 1; len(cell) > MaxCellSize {
			return line, ErrCellTooLarge // before any cell is coded, as the earlier rows are still used
		}
	}
	b.widen(len(cells), 0)
	b.Lines = append(b.Lines, line)
	return line, b.code(cells)
}

func (sourceRows) decode(*Block) (int, error) { return 0, nil }
