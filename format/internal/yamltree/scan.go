package yamltree

import (
	"encoding/json"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/juncture/juncture/format/internal/lex"
)

// A scanner reads all of JSON, and the YAML that programs write: no anchors, tabs or scalars over several lines.
// It copies no text. At anything else, faults included, it gives up and leaves the file to a library.
type scanner struct {
	text       string
	pos, start int // start is that of the line
	line       int32
	json       bool
	depth      int
	failed     bool

	stack []Node // the content of all open nodes
	nodes lex.Arena[Node]
}

// scan returns the root, or nil and the line on which it gave up.
func scan(text string, json bool) (*Node, int) {
	s := scanner{text: text, line: 1, json: json}
	var root Node
	if json {
		s.space()
		root = s.flow()
		s.space()
	} else {
		root = s.block(s.nextLine())
	}
	if s.failed || s.pos < len(text) {
		return nil, int(s.line)
	}
	return &root, 0
}

func (s *scanner) giveUp() Node {
	s.failed, s.pos = true, len(s.text)
	return Node{}
}

func (s *scanner) at(pos int) byte {
	if pos < len(s.text) {
		return s.text[pos]
	}
	return 0
}

// pad passes over spaces, and returns the byte after them.
func (s *scanner) pad() byte {
	pos := s.pos
	for text := s.text; pos < len(text) && text[pos] == ' '; {
		pos++
	}
	s.pos = pos
	return s.at(pos)
}

// space passes over spaces and line ends, and returns the byte after them.
func (s *scanner) space() byte {
	for ; ; s.pos++ {
		switch c := s.pad(); {
		case c == '\n':
			s.line, s.start = s.line+1, s.pos+1
			for strings.HasPrefix(s.text[s.pos+1:], "    ") {
				s.pos += 4
			}
		case c == '\r' && (s.json || s.at(s.pos+1) == '\n'), c == '\t' && s.json:
		default:
			return c
		}
	}
}

// nextLine passes over white space and comments, and returns the indent of what follows, or -1 at the end.
func (s *scanner) nextLine() int {
	for s.space() == '#' {
		for s.pos < len(s.text) && s.text[s.pos] != '\n' && s.text[s.pos] != '\r' {
			if r, size := utf8.DecodeRuneInString(s.text[s.pos:]); unicode.IsPrint(r) {
				s.pos += size
			} else {
				s.giveUp()
			}
		}
	}
	if s.pos == len(s.text) {
		return -1
	}
	return s.pos - s.start
}

// endsLine reports whether nothing but a comment is left on the line.
func (s *scanner) endsLine() bool {
	c := s.pad()
	return c == '\n' || c == '\r' || c == 0 || c == '#' && s.text[s.pos-1] == ' '
}

func (s *scanner) enter() (first int) {
	if s.depth++; s.depth > MaxDepth {
		s.giveUp()
	}
	return len(s.stack)
}

func (s *scanner) leave(k kind, line int32, first int) Node {
	n := newNode(k, s.nodes.Clone(s.stack[first:]), line)
	s.stack, s.depth = s.stack[:first], s.depth-1
	return n
}

func (s *scanner) push(n Node) {
	if len(s.stack) == cap(s.stack) {
		s.stack = append(make([]Node, 0, 2*len(s.stack)+64), s.stack...)
	}
	s.stack = append(s.stack, n)
}

func (s *scanner) atDash() bool { return s.at(s.pos) == '-' && s.at(s.pos+1) == ' ' }

// block reads the mapping or the list that starts here, and stops at the first token after it.
func (s *scanner) block(indent int) Node {
	line, first, k := s.line, s.enter(), mapping
	if s.atDash() {
		k = list
	}
	for !s.failed {
		if k == list {
			s.push(s.item())
		} else {
			s.pair(indent)
		}
		if next := s.nextLine(); next > indent {
			s.giveUp()
		} else if next < indent || k == list && !s.atDash() {
			break
		}
	}
	return s.leave(k, line, first)
}

func (s *scanner) item() Node {
	s.pos++
	s.pad()
	pos, line := s.pos, s.line
	if !s.atDash() {
		if n := s.flow(); s.at(s.pos) != ':' || n.kind() != scalar {
			return s.alone(n)
		}
	}
	s.pos, s.line = pos, line
	return s.block(pos - s.start)
}

// alone checks that a value is the last on its line.
func (s *scanner) alone(n Node) Node {
	if s.failed || !s.endsLine() {
		return s.giveUp()
	}
	return n
}

func (s *scanner) pair(indent int) {
	key := s.key()
	var value Node
	if s.failed {
		return
	} else if !s.endsLine() {
		value = s.alone(s.flow())
	} else if next := s.nextLine(); next > indent || next == indent && s.atDash() {
		value = s.block(next)
	}
	value.line = key.line
	s.push(key)
	s.push(value)
}

// key reads a scalar and its colon.
func (s *scanner) key() Node {
	const longest = 1000 // YAML allows a little more
	pos, quoted := s.pos, s.at(s.pos) == '"'
	key := s.scalar()
	if s.json && (!quoted || s.space() != ':') || !s.json && (s.at(s.pos) != ':' || s.at(s.pos+1) > ' ' || s.pos-pos > longest) {
		return s.giveUp()
	}
	s.pos++
	return key
}

// flow reads a scalar, or anything in brackets.
func (s *scanner) flow() Node {
	opening, k := s.at(s.pos), list
	if opening == '{' {
		k = mapping
	} else if opening != '[' {
		return s.scalar()
	} else if n, ok := s.row(); ok {
		return n
	}
	line, first, closing := s.line, s.enter(), opening+2
	if s.failed {
		return Node{}
	}
	for s.pos++; s.space() != closing && !s.failed; {
		if len(s.stack) > first {
			if s.at(s.pos) != ',' {
				return s.giveUp()
			}
			s.pos++
			s.space()
		}
		if k == list {
			s.push(s.flow())
			continue
		}
		key := s.key()
		s.space()
		value := s.flow()
		value.line = key.line
		s.push(key)
		s.push(value)
	}
	s.pos = min(s.pos+1, len(s.text))
	return s.leave(k, line, first)
}

// The classes of byte, as bits.
const (
	startsPlain = 1 << iota
	inPlain
	inRow
	inQuotes
)

var classes = func() (table [256]uint8) {
	for c := byte(' '); c <= '~'; c++ {
		for class, is := range [...]bool{
			c|0x20-'a' < 26 || c-'0' < 10 || c == '_' || c == '(',
			strings.IndexByte(":#,?[]{}", c) < 0,
			strings.IndexByte("0123456789.e+-, ", c) >= 0,
			c != '"' && c != '\'' && c != '\\',
		} {
			if is {
				table[c] |= 1 << class
			}
		}
	}
	return table
}()

// run returns the end of the bytes of a class that start at pos.
func (s *scanner) run(pos int, class uint8) int {
	for text := s.text; pos < len(text) && classes[text[pos]]&class != 0; {
		pos++
	}
	return pos
}

func (s *scanner) row() (n Node, ok bool) {
	start := s.pos + 1
	if s.at(start)-'0' >= 10 {
		return n, false
	}
	end := start
	for text := s.text; len(text)-end >= 8; end += 8 {
		t := text[end : end+8]
		if classes[t[0]]&classes[t[1]]&classes[t[2]]&classes[t[3]]&classes[t[4]]&classes[t[5]]&classes[t[6]]&classes[t[7]]&inRow == 0 {
			break
		}
	}
	if end = s.run(end, inRow); s.at(end) != ']' || s.text[end-1]-'0' >= 10 {
		return n, false
	}
	s.pos = end + 1
	return Node{Value: s.text[start:end], line: s.line, shape: uint32(row)}, true
}

func (s *scanner) scalar() Node {
	c, start := s.at(s.pos), s.pos
	if c == '"' || c == '\'' && !s.json {
		return s.quoted(c)
	}
	if classes[c]&startsPlain == 0 && (c != '-' || s.at(start+1)-'0' >= 10) {
		if r, _ := utf8.DecodeRuneInString(s.text[start:]); !unicode.IsLetter(r) {
			return s.giveUp()
		}
	}
	end := s.run(start, inPlain)
	for s.at(end) >= utf8.RuneSelf {
		r, size := utf8.DecodeRuneInString(s.text[end:])
		if !unicode.IsPrint(r) {
			return s.giveUp()
		}
		end = s.run(end+size, inPlain)
	}
	for s.text[end-1] == ' ' {
		end--
	}
	n := Node{Value: s.text[start:end], line: s.line}
	if s.pos = end; s.json && c-'0' >= 10 && c != '-' && n.Value != "true" && n.Value != "false" {
		if n.Value != "null" {
			return s.giveUp()
		}
		n.Value = ""
	}
	return n
}

func (s *scanner) quoted(quote byte) Node {
	end, escaped := s.run(s.pos+1, inQuotes), false
	for ; s.at(end) != quote; end = s.run(end, inQuotes) {
		r, size := utf8.DecodeRuneInString(s.text[min(end, len(s.text)):])
		if size == 0 || r < ' ' || !s.json && !unicode.IsPrint(r) {
			return s.giveUp()
		}
		if end += size; r == '\\' && quote == '"' {
			end, escaped = end+1, true
		}
	}
	n := Node{Value: s.text[s.pos+1 : end], line: s.line}
	if escaped {
		var text string
		if json.Unmarshal([]byte(s.text[s.pos:end+1]), &text) != nil {
			return s.giveUp()
		}
		n.Value = text
	}
	s.pos = end + 1
	return n
}
