// Package lex splits the text of a model file into words, strings, numbers and punctuation.
package lex

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/juncture/juncture/model"
)

// Syntax is what sets one format's tokens apart from another's.
type Syntax struct {
	// Punctuation lists the characters that are tokens by themselves.
	Punctuation string
	// Comment starts a comment that ends with the line. '/' stands for both kinds of C comment.
	Comment byte
	// Commas lets a comma follow each number.
	Commas bool
}

// End is what [Scanner.Peek] returns at the end of the text and after a fault.
const End = 0

// The classes of byte.
const (
	inWord uint8 = iota
	punctuation
	space
	lineBreak
	comment
)

// A Scanner reads the tokens of one file. It records the first fault and from
// then on acts as if the text had ended, so a parser checks [Scanner.Err] once.
type Scanner struct {
	Store
	file      string
	data      []byte
	pos, line int
	class     [256]uint8
	commas    bool
	allowance int
	err       error
	warnings  []warning
	texts     strings.Builder // the latest that were kept
}

// Decode converts text that starts with the byte-order mark of UTF-16 to UTF-8.
func Decode(data []byte) []byte {
	if len(data) > 0 && data[0] >= 0xfe { // which spares other text a copy
		if text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data); err == nil {
			return text
		}
	}
	return data
}

// LinesBeforeInvalid counts the lines before the first that is not UTF-8.
func LinesBeforeInvalid(data []byte) (count int) {
	for line := range bytes.Lines(data) {
		if !utf8.Valid(line) {
			break
		}
		count++
	}
	return count
}

// New returns a Scanner at the start of data. The file's name is for messages.
func New(file string, data []byte, syntax Syntax) *Scanner {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	s := &Scanner{file: file, data: data, line: 1, commas: syntax.Commas, allowance: len(data) + MaxImplied}
	for _, c := range []byte(syntax.Punctuation + `"`) {
		s.class[c] = punctuation
	}
	for _, c := range []byte(" \t\f\v\x1a") { // DOS ends a text file with \x1a
		s.class[c] = space
	}
	s.class['\n'], s.class['\r'], s.class[syntax.Comment] = lineBreak, lineBreak, comment
	s.class[noBreakSpace[0]] = comment
	if bytes.IndexByte(data, End) >= 0 {
		s.FailAt(0, "the file has zero bytes, so it is binary, or UTF-16 without a byte-order mark: save it as UTF-8 text")
	}
	return s
}

// A Mark is a place in the text.
type Mark struct{ Offset, Line int }

// Mark returns the place of the next token.
func (s *Scanner) Mark() Mark {
	s.Peek()
	return Mark{s.pos, s.line}
}

// Seek goes on from m, unless there has been a fault.
func (s *Scanner) Seek(m Mark) {
	if s.err == nil {
		s.pos, s.line = m.Offset, m.Line
	}
}

// Line returns the line of the next token.
func (s *Scanner) Line() int { return s.Mark().Line }

// Remaining returns the number of bytes not yet read.
func (s *Scanner) Remaining() int { return len(s.data) - s.pos }

// RestOfLine returns the start of the raw text that follows the last token on its line, without reading it.
func (s *Scanner) RestOfLine() []byte {
	rest := s.data[s.pos:min(len(s.data), s.pos+1024)]
	if end := bytes.IndexAny(rest, "\r\n"); end >= 0 {
		return rest[:end]
	}
	return rest
}

// EndsInSpace reports whether no token is left on the line, and it ends in white space.
func (s *Scanner) EndsInSpace() bool {
	rest := s.RestOfLine()
	end := s.pos + len(rest)
	return len(bytes.TrimSpace(rest)) == 0 && end > 0 && s.class[s.data[end-1]] == space
}

// Peek passes over white space and comments, and returns the first byte of the next token.
func (s *Scanner) Peek() byte {
	data, pos := s.data, s.pos
	for ; pos < len(data); pos++ {
		if c := data[pos]; s.class[c] <= punctuation {
			s.pos = pos
			return c
		} else if c == '\n' {
			s.line++
		} else if c != ' ' {
			break
		}
	}
	s.pos = pos
	return s.peekFurther()
}

// peekFurther passes over the rarer white space and comments, so that the loop in Peek makes no calls.
func (s *Scanner) peekFurther() byte {
	data, pos := s.data, s.pos
	for ; pos < len(data); pos++ {
		switch c := data[pos]; {
		case s.class[c] <= punctuation, s.class[c] == comment && !s.startsComment(pos):
			s.pos = pos
			return c
		case s.class[c] == lineBreak:
			s.countLine(pos)
		case s.class[c] == comment:
			s.pos = pos
			s.skipComment()
			pos = s.pos - 1
		}
	}
	s.pos = pos
	return End
}

// countLine counts a line if one ends at pos, in LF, CRLF or CR.
func (s *Scanner) countLine(pos int) {
	if c := s.data[pos]; c == '\n' || c == '\r' && s.at(pos+1) != '\n' {
		s.line++
	}
}

func (s *Scanner) step() {
	s.countLine(s.pos)
	s.pos++
}

func (s *Scanner) at(pos int) byte {
	if pos < len(s.data) {
		return s.data[pos]
	}
	return End
}

// noBreakSpace comes with text copied from a web page. It is passed over like a comment.
const noBreakSpace = "\u00a0"

// startsComment tells a comment from a part of a word, given a byte of the comment class.
func (s *Scanner) startsComment(pos int) bool {
	switch s.data[pos] {
	case '/':
		return s.at(pos+1) == '/' || s.at(pos+1) == '*'
	case noBreakSpace[0]:
		return s.at(pos+1) == noBreakSpace[1]
	}
	return true
}

func (s *Scanner) skipComment() {
	if s.data[s.pos] == noBreakSpace[0] {
		s.pos += len(noBreakSpace)
		return
	}
	if s.data[s.pos] != '/' || s.data[s.pos+1] != '*' {
		for s.pos < len(s.data) && s.class[s.data[s.pos]] != lineBreak {
			s.pos++
		}
		return
	}
	length := bytes.Index(s.data[s.pos+2:], []byte("*/"))
	if length < 0 {
		s.Fail("this comment is never closed")
		return
	}
	s.stepTo(s.pos + length + len("/**/"))
}

func (s *Scanner) stepTo(end int) {
	for s.pos < end {
		s.step()
	}
}

// Accept reads the punctuation c if it comes next.
func (s *Scanner) Accept(c byte) bool {
	if s.Peek() != c {
		return false
	}
	s.pos++
	return true
}

// Expect reads the punctuation c, or fails.
func (s *Scanner) Expect(c byte) {
	if !s.Accept(c) {
		s.Expected(strconv.Quote(string(c)))
	}
}

// Before reports whether a list or a block goes on. If not, it reads the closing punctuation.
func (s *Scanner) Before(closing byte) bool {
	if c := s.Peek(); c != closing && c != End {
		return true
	}
	s.Expect(closing)
	return false
}

// inWord reports whether a word would go on at pos.
func (s *Scanner) inWord(pos int) bool {
	if pos >= len(s.data) {
		return false
	}
	class := s.class[s.data[pos]]
	return class == inWord || class == comment && !s.startsComment(pos)
}

// wordEnd returns where the word at the current place ends.
func (s *Scanner) wordEnd() int {
	for end := s.pos; end < len(s.data); end++ {
		if s.class[s.data[end]] != inWord && !s.inWord(end) {
			return end
		}
	}
	return len(s.data)
}

// AtName reports whether a word or a string comes next.
func (s *Scanner) AtName() bool {
	c := s.Peek()
	return c == '"' || c != End && s.class[c] != punctuation
}

// Keyword reads the given word, in any letter case, if it comes next.
func (s *Scanner) Keyword(word string) bool {
	if s.Peek()|0x20 != word[0]|0x20 {
		return false
	}
	end := s.pos + len(word)
	if end > len(s.data) || s.inWord(end) || string(s.data[s.pos:end]) != word && !bytes.EqualFold(s.data[s.pos:end], []byte(word)) {
		return false
	}
	s.pos = end
	return true
}

// Item reads a word and the punctuation after it, if the text goes on with exactly
// those. It is a short cut for a parser that can guess the word.
func (s *Scanner) Item(word string, after byte) bool {
	rest, end := s.data[s.pos:], len(word)
	if len(rest) < end+2 || rest[end] != after || string(rest[:end]) != word {
		return false
	}
	if s.pos += end + 1; rest[end+1] == ' ' {
		s.pos++
	}
	return true
}

// Token reads a word, or a string without its quotes and escapes. The result may alias the text.
func (s *Scanner) Token(what string) []byte {
	if s.Peek() == '"' {
		return s.quoted()
	}
	start, end := s.pos, s.wordEnd()
	if start == end {
		s.Expected(what)
		return nil
	}
	s.pos = end
	return s.data[start:end]
}

// Text is [Scanner.Token] for text that the model keeps.
func (s *Scanner) Text(what string) string { return s.Keep(s.Token(what)) }

// Keep copies text for the model, and fails if it is not UTF-8.
func (s *Scanner) Keep(text []byte) string {
	if !utf8.Valid(text) {
		s.Fail("%s is not UTF-8 text: save the file as UTF-8", Excerpt(text))
	}
	if len(text) > s.texts.Cap()-s.texts.Len() {
		size := min(2*s.texts.Cap()+128, 1<<14)
		s.texts.Reset()
		s.texts.Grow(max(size, len(text)))
	}
	s.texts.Write(text)
	return s.texts.String()[s.texts.Len()-len(text):]
}

// Attribute reads a word and returns it in lower case. The common ones take no memory.
func (s *Scanner) Attribute(common ...string) string {
	for _, word := range common {
		if s.Keyword(word) {
			return word
		}
	}
	return strings.ToLower(string(s.Token("an attribute")))
}

// Reference reads the name of a variable that b has declared, and returns its index.
func (s *Scanner) Reference(b *model.Builder) int {
	v, err := b.Find(string(s.Token("the name of a node")))
	if err != nil {
		s.Fail("%w", err)
	}
	return v
}

// Upto reads raw text, and stops before the first of the bytes in stops that is outside a string.
func (s *Scanner) Upto(stops string) []byte {
	start := s.Mark().Offset
	for s.pos < len(s.data) && strings.IndexByte(stops, s.data[s.pos]) < 0 {
		if s.data[s.pos] == '"' {
			s.quoted()
		} else {
			s.step()
		}
	}
	return bytes.TrimSpace(s.data[start:s.pos])
}

// SkipPast passes over tokens, up to and including the first stop.
func (s *Scanner) SkipPast(stop byte) {
	for s.Before(stop) {
		if s.AtName() {
			s.Token("")
		} else {
			s.pos++
		}
	}
}

// Skip passes over tokens, up to and including the first stop that is outside all brackets.
func (s *Scanner) Skip(stop byte) {
	for depth := 0; ; {
		switch c := s.Peek(); {
		case c == stop && depth == 0:
			s.pos++
			return
		case c == End, (c == ')' || c == '}') && depth == 0:
			s.Expect(stop)
			return
		case s.AtName():
			s.Token("")
		default:
			s.pos++
			switch c {
			case '(', '{':
				depth++
			case ')', '}':
				depth--
			}
		}
	}
}
