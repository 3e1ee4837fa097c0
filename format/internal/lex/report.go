package lex

import (
	"fmt"
	"strings"

	"github.com/juncture/juncture/model"
)

// Err returns the first fault, a [*model.SourceError].
func (s *Scanner) Err() error { return s.err }

// Fail records a fault on the current line.
func (s *Scanner) Fail(format string, args ...any) { s.FailAt(s.line, format, args...) }

// FailAt records a fault on the given line.
func (s *Scanner) FailAt(line int, format string, args ...any) {
	if s.err == nil {
		s.err = &model.SourceError{File: s.file, Line: line, Err: fmt.Errorf(format, args...)}
	}
	s.pos = len(s.data)
}

// Expected records that the next token is not what the grammar wants.
func (s *Scanner) Expected(what string) {
	found := "the end of the file"
	if s.Peek() != End {
		found = Excerpt(s.data[s.pos:max(s.wordEnd(), s.pos+1)])
	}
	s.Fail("expected %s, found %s", what, found)
}

// Excerpt quotes the start of a token for a message.
func Excerpt(token []byte) string { return fmt.Sprintf("%.60q", string(token[:min(len(token), 256)])) }

// MaxImplied is how many table cells or states a file may imply, as a default
// row does, on top of one for each of its bytes.
const MaxImplied = 1 << 22

// Reserve reports whether count more cells may be allocated for a variable, and fails if not.
func (s *Scanner) Reserve(line, count int, variable string) bool {
	if s.allowance -= count; s.allowance < 0 {
		s.FailAt(line, "%w: with %q, the file implies over %d entries that it does not list", model.ErrLimit, variable, MaxImplied)
	}
	return s.err == nil
}

// Build returns the model that was read into b, with the Scanner's warnings and then b's.
func (s *Scanner) Build(b *model.Builder) (*model.Network, []string, error) {
	if s.err != nil {
		return nil, nil, s.err
	}
	if strings.EqualFold(b.Name, "unknown") || b.Name == "unnamedBN" { // what writers put for no name
		b.Name = ""
	}
	n, err := b.Build()
	if err != nil {
		return nil, nil, err
	}
	var warnings []string
	for _, w := range s.warnings {
		if w.repeats > 0 {
			w.text += fmt.Sprintf(" (and %d more like it)", w.repeats)
		}
		warnings = append(warnings, w.text)
	}
	return n, append(warnings, b.Warnings()...), nil
}

type warning struct {
	format, text string
	repeats      int
}

// Warn records a warning about the given line. Later ones with the same format are only counted.
func (s *Scanner) Warn(line int, format string, args ...any) {
	for i := range s.warnings {
		if s.warnings[i].format == format {
			s.warnings[i].repeats++
			return
		}
	}
	located := model.SourceError{File: s.file, Line: line, Err: fmt.Errorf(format, args...)}
	s.warnings = append(s.warnings, warning{format: format, text: located.Error()})
}
