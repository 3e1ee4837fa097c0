// Package jsonscan walks through one line of JSON without allocating.
package jsonscan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"unicode/utf8"
)

// A Scanner reads values from a line. After a fault it yields nothing more, and End reports it.
// The text that it returns is part of the line, unless escapes had to be resolved.
type Scanner struct {
	line []byte
	at   int
	err  error
}

// Reset starts on a new line.
func (s *Scanner) Reset(line []byte) {
	s.line, s.at, s.err = line, 0, nil
	if !utf8.Valid(line) {
		s.Fail(errors.New("the text is not UTF-8: save the file in that encoding"))
	}
}

// End checks that the line is used up, and returns the first fault.
func (s *Scanner) End() error {
	if s.Peek(); s.at < len(s.line) {
		s.expected("the end of the line")
	}
	return s.err
}

// Fail records a fault, unless there is one already.
func (s *Scanner) Fail(err error) {
	if s.err == nil {
		s.err = err
	}
	s.at = len(s.line)
}

func (s *Scanner) expected(what string) {
	if s.err == nil {
		s.Fail(fmt.Errorf("expected %s at byte %d: each line must hold one whole JSON object", what, s.at+1))
	}
}

// Peek skips spaces and returns the byte that follows, or 0 at the end.
func (s *Scanner) Peek() byte {
	for ; s.at < len(s.line); s.at++ {
		if c := s.line[s.at]; c != ' ' && c != '\t' {
			return c
		}
	}
	return 0
}

func (s *Scanner) take(c byte) bool {
	if s.Peek() != c {
		return false
	}
	s.at++
	return true
}

// Keys reads an object. The loop's body must read the value of each key.
func (s *Scanner) Keys() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for more := s.open('{', '}'); more; more = s.more('}') {
			key := s.key()
			if s.err != nil || !yield(key) {
				return
			}
		}
	}
}

// Items reads an array. The loop's body must read each item.
func (s *Scanner) Items() func(yield func() bool) {
	return func(yield func() bool) {
		for more := s.open('[', ']'); more && yield(); {
			more = s.more(']')
		}
	}
}

// Members reads an object as Keys does, but first shows known the likely text of each member,
// such as `"smoke": "yes"`. If known has met that very text as a whole member before, it can return
// true, and the member is passed over unparsed. Otherwise read gets the key and must read the value.
// learn is then given the member's text, if it is the one that known was shown.
func (s *Scanner) Members(known func(member []byte) bool, read func(key []byte), learn func(member []byte)) {
	for more := s.open('{', '}'); more; more = s.more('}') {
		s.Peek()
		member := s.line[s.at:]
		if comma := bytes.IndexByte(member, ','); comma >= 0 {
			member = member[:comma]
		}
		for len(member) > 0 && member[len(member)-1] == '}' {
			member = member[:len(member)-1]
		}
		end := s.at + len(member)
		if known(member) {
			s.at = end
			continue
		}
		if key := s.key(); s.err == nil {
			read(key)
		}
		if s.err == nil && s.at == end {
			learn(member)
		}
	}
}

// AppendNumbers reads an array of numbers.
func (s *Scanner) AppendNumbers(numbers []float64) []float64 {
	for more := s.open('[', ']'); more; more = s.more(']') {
		text := s.Raw()
		x, err := strconv.ParseFloat(string(text), 64)
		if err != nil || x == 0 && !isZero(text) {
			s.Fail(fmt.Errorf("%.40s is not a number within the range of a float64", text))
		}
		numbers = append(numbers, x)
	}
	return numbers
}

// isZero tells zero from a number that is too small for a float64.
func isZero(number []byte) bool {
	rest := bytes.TrimLeft(number, "-0.")
	return len(rest) == 0 || rest[0] == 'e' || rest[0] == 'E'
}

// open reads an opening bracket and reports whether an item follows.
func (s *Scanner) open(opening, closing byte) bool {
	if !s.take(opening) {
		if s.at == 0 && s.Peek() == '[' {
			s.Fail(errors.New("this is a JSON array: write one object on each line, as jq -c '.[]' does"))
		}
		s.expected(string(opening))
		return false
	}
	return !s.take(closing)
}

// more reads what follows an item and reports whether it leads to another.
func (s *Scanner) more(closing byte) bool {
	if s.take(',') {
		return true
	}
	if !s.take(closing) {
		s.expected(", or " + string(closing))
	}
	return false
}

func (s *Scanner) key() []byte {
	if s.Peek() != '"' {
		s.expected("a key in double quotes")
		return nil
	}
	key := s.quoted()
	if !s.take(':') {
		s.expected(":")
	}
	return key
}

// Text reads any value: the content of a string, nothing for null, and the JSON text of the rest.
func (s *Scanner) Text() []byte {
	if s.Peek() == '"' {
		return s.quoted()
	}
	if raw := s.Raw(); string(raw) != "null" {
		return raw
	}
	return nil
}

// quoted reads the string that starts here.
func (s *Scanner) quoted() []byte {
	rest := s.line[s.at+1:]
	for i, c := range rest {
		if c == '"' {
			s.at += i + 2
			return rest[:i]
		}
		if c == '\\' || c < ' ' {
			break
		}
	}
	var text string
	if err := json.Unmarshal(s.Raw(), &text); err != nil {
		s.Fail(err)
	}
	return []byte(text)
}

// Raw reads any value and returns its JSON text. NaN, which Python writes for a gap, comes as null.
func (s *Scanner) Raw() []byte {
	s.Peek()
	raw := bytes.TrimRight(s.line[s.at:s.valueEnd()], " \t")
	switch {
	case string(raw) == "NaN":
		s.at += len(raw)
		return []byte("null")
	case !json.Valid(raw):
		s.expected("a value")
		return nil
	}
	s.at += len(raw)
	return raw
}

// valueEnd finds the comma or bracket that ends the value which starts here.
func (s *Scanner) valueEnd() int {
	depth, inString := 0, false
	for i := s.at; i < len(s.line); i++ {
		switch c := s.line[i]; {
		case c == '"':
			inString = !inString
		case inString:
			if c == '\\' {
				i++
			}
		case c == '{' || c == '[':
			depth++
		case depth == 0 && (c == ',' || c == ':' || c == '}' || c == ']'):
			return i
		case c == '}' || c == ']':
			depth--
		}
	}
	return len(s.line)
}

// Quote returns text as a JSON string.
func Quote(text string) string { return string(AppendString(nil, text)) }

// AppendString appends text as a JSON string.
func AppendString(dst []byte, text string) []byte {
	const hex = "0123456789abcdef"
	plain := 0
	for plain < len(text) && text[plain]-' ' < utf8.RuneSelf-' ' && text[plain] != '"' && text[plain] != '\\' {
		plain++
	}
	dst = append(append(dst, '"'), text[:plain]...)
	for _, c := range text[plain:] { // bytes that are not UTF-8 come as U+FFFD
		switch {
		case c == '"' || c == '\\':
			dst = append(dst, '\\', byte(c))
		case c < ' ':
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		default:
			dst = utf8.AppendRune(dst, c)
		}
	}
	return append(dst, '"')
}
