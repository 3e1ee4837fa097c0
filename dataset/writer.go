package dataset

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

// A Field describes a column that is written.
type Field struct {
	Name    string
	Numeric bool
	Type    Type // of a field that is not numeric
}

// Rows are a run of rows to be written. They may be filled and written again and again.
type Rows struct {
	N       int
	Text    []Column  // one for each field that is not numeric; "" and the code [Missing] are gaps
	Numbers []float64 // N rows of one number for each numeric field; one that is not finite is a gap

	text    []byte
	encoded bool
	cells   escaped
}

// A Sink takes the rows of a file for a [Codec].
type Sink interface {
	Write(*Rows) error
	Close() error
}

// A Writer writes a table that a [Reader] reads back unchanged, numbers at full precision.
// In CSV and TSV, text that a spreadsheet would run as a formula gets an apostrophe before it.
type Writer struct {
	out    io.Writer
	text   *textFormat // nil if there is a sink
	header []byte      // held back until there are rows, or the table is complete
	sink   Sink
}

// NewWriter starts a table in the named format. Fields must have different names.
func NewWriter(out io.Writer, format string, fields []Field) (*Writer, error) {
	seen := make(map[string]bool, len(fields))
	for _, field := range fields {
		if seen[field.Name] {
			return nil, fmt.Errorf("two columns are named %q", field.Name)
		}
		seen[field.Name] = true
	}
	if len(fields) == 0 {
		return nil, errors.New("a table needs at least one column")
	}
	w := &Writer{out: out}
	switch format = strings.ToLower(format); format {
	case CSV:
		w.text = delimitedFormat(fields, ",")
	case TSV:
		w.text = delimitedFormat(fields, "\t")
	case JSONLines:
		w.text = objectFormat(fields)
	default:
		if err := CheckWritable(format); err != nil {
			return nil, err
		}
		var err error
		w.sink, err = codecs[format].Create(out, fields)
		return w, err
	}
	w.header = w.text.header
	return w, nil
}

// Encode does most of the work of [Writer.Write] ahead of it. It is optional, and can run
// on many Rows at once.
func (w *Writer) Encode(rows *Rows) {
	if w.text != nil {
		w.text.encode(rows)
		rows.encoded = true
	}
}

// Write adds rows to the table.
func (w *Writer) Write(rows *Rows) error {
	if w.sink != nil {
		return w.sink.Write(rows)
	}
	if !rows.encoded {
		w.text.encode(rows)
	}
	rows.encoded = false
	if err := w.start(); err != nil {
		return err
	}
	_, err := w.out.Write(rows.text)
	return err
}

func (w *Writer) start() (err error) {
	if len(w.header) > 0 {
		_, err = w.out.Write(w.header)
	}
	w.header = nil
	return err
}

// Close completes the table. It does not close what the table is written to.
func (w *Writer) Close() error {
	if w.sink != nil {
		return w.sink.Close()
	}
	return w.start()
}
