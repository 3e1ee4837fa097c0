package api

import (
	"io"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/internal/decimal"
)

// stepLines prints rows as nested JSON.
type stepLines struct {
	out   io.Writer
	parts []linePart
	end   string
	text  []byte
}

// A linePart is a text column after its label, or a run of numbers.
type linePart struct {
	label   string
	column  int
	kind    dataset.Type
	numbers *decimal.Template
}

func newStepLines(out io.Writer, l *stepLayout) *stepLines {
	s, column := &stepLines{out: out, end: l.before[:len(l.before)-1] + "}\n"}, 0
	var run []string
	endRun := func() {
		if run != nil {
			s.parts, run = append(s.parts, linePart{numbers: decimal.NewTemplate(run, "null")}), nil
		}
	}
	for i, field := range l.fields {
		if field.Numeric {
			run = append(run, l.labels[i])
			continue
		}
		if l.labels[i] != "" {
			endRun()
			s.parts = append(s.parts, linePart{label: l.labels[i], column: column, kind: field.Type})
		}
		column++
	}
	endRun()
	return s
}

func (s *stepLines) Write(rows *dataset.Rows) error {
	text, numbers := s.text[:0], rows.Numbers
	for row := range rows.N {
		for _, part := range s.parts {
			if part.numbers != nil {
				text, numbers = part.numbers.Append(text, numbers), numbers[part.numbers.Len():]
			} else {
				text = part.kind.AppendJSON(append(text, part.label...), rows.Text[part.column].Cell(row))
			}
		}
		text = append(text, s.end...)
	}
	s.text = text
	_, err := s.out.Write(text)
	return err
}

func (s *stepLines) Close() error { return nil }
