package dataset

import (
	"slices"
	"strings"

	"github.com/juncture/juncture/internal/decimal"
	"github.com/juncture/juncture/internal/jsonscan"
)

// A textFormat prints rows as CSV, TSV or JSON lines.
type textFormat struct {
	header []byte
	parts  []rowPart
	end    string // of a row
	gap    string
	escape func(t Type, dst []byte, cell string) []byte
	types  []Type // of the text fields
}

// A rowPart is one text field after its label, or a run of numeric fields.
type rowPart struct {
	label   string
	numbers *decimal.Template
}

func delimitedFormat(fields []Field, separator string) *textFormat {
	f := &textFormat{end: "\n", escape: func(_ Type, dst []byte, cell string) []byte { return appendField(dst, cell) }}
	if len(fields) == 1 {
		f.gap = `""` // a blank line is no row
	}
	labels := make([]string, len(fields))
	for i, field := range fields {
		if i > 0 {
			labels[i] = separator
		}
		f.header = appendField(append(f.header, labels[i]...), field.Name)
	}
	f.header = append(f.header, f.end...)
	f.divide(fields, labels)
	return f
}

func objectFormat(fields []Field) *textFormat {
	f := &textFormat{end: "}\n", gap: "null", escape: Type.AppendJSON}
	labels := make([]string, len(fields))
	for i, field := range fields {
		labels[i] = "," + jsonscan.Quote(field.Name) + ":"
	}
	labels[0] = "{" + labels[0][1:]
	f.divide(fields, labels)
	return f
}

func (f *textFormat) divide(fields []Field, labels []string) {
	for first := 0; first < len(fields); {
		end := first
		for end < len(fields) && fields[end].Numeric {
			end++
		}
		if end > first {
			f.parts, first = append(f.parts, rowPart{numbers: decimal.NewTemplate(labels[first:end], f.gap)}), end
		} else {
			f.types = append(f.types, fields[first].Type)
			f.parts, first = append(f.parts, rowPart{label: labels[first]}), first+1
		}
	}
}

// appendField quotes any separator, since a spreadsheet may expect another than ours.
func appendField(dst []byte, cell string) []byte {
	if looksLikeFormula(cell) {
		cell = string(guard) + cell
	}
	if !strings.ContainsAny(cell, separators+"\"\r\n") && cell == strings.TrimSpace(cell) {
		return append(dst, cell...)
	}
	return append(append(append(dst, '"'), strings.ReplaceAll(cell, `"`, `""`)...), '"')
}

// escaped holds, for each text field, a gap and then each value as it is printed after its label,
// so that each is escaped only once.
type escaped struct {
	text  []byte
	ends  []int
	picks []int32 // row by row, where each cell starts in ends
}

// shortCell is the size up to which a cell is copied without a call, and so the room that must follow it.
const shortCell = 16

func (e *escaped) fill(f *textFormat, rows *Rows) {
	columns, c := len(rows.Text), 0
	e.text, e.ends, e.picks = e.text[:0], append(e.ends[:0], 0), slices.Grow(e.picks[:0], rows.N*columns)[:rows.N*columns]
	for _, part := range f.parts {
		if part.numbers != nil {
			continue
		}
		e.text = append(append(e.text, part.label...), f.gap...)
		first := int32(len(e.ends))
		e.ends = append(e.ends, len(e.text))
		for _, value := range rows.Text[c].Values {
			if e.text = append(e.text, part.label...); value == "" {
				e.text = append(e.text, f.gap...)
			} else {
				e.text = f.escape(f.types[c], e.text, value)
			}
			e.ends = append(e.ends, len(e.text))
		}
		for row, code := range rows.Text[c].Codes[:rows.N] {
			e.picks[row*columns+c] = first + code
		}
		c++
	}
	e.text = slices.Grow(e.text, shortCell)
}

func (f *textFormat) encode(rows *Rows) {
	e := &rows.cells
	e.fill(f, rows)
	text, numbers, picks := rows.text[:0], rows.Numbers, e.picks
	for range rows.N {
		for i := range f.parts {
			if template := f.parts[i].numbers; template != nil {
				text, numbers = template.Append(text, numbers), numbers[template.Len():]
				continue
			}
			cell, at := e.text[e.ends[picks[0]]:e.ends[picks[0]+1]], len(text)
			if picks = picks[1:]; len(cell) > shortCell || at+shortCell > cap(text) {
				text = append(text, cell...)
				continue
			}
			*(*[shortCell]byte)(text[at : at+shortCell]) = [shortCell]byte(cell[:shortCell])
			text = text[:at+len(cell)]
		}
		text = append(text, f.end...)
	}
	rows.text = text
}
