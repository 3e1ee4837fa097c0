package xmltree

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/juncture/juncture/format/internal/lex"
	"github.com/juncture/juncture/model"
)

// A parser reads plain tags and text itself, without copying them. It hands any other token to encoding/xml.
type parser struct {
	*lex.Scanner
	rest      []byte
	line      int
	converted bool

	open     []frame
	children []*Element // of all open elements
	elements lex.Arena[Element]
	lists    lex.Arena[*Element]
	names    [256]struct{ raw, folded string } // the latest of each hash
}

// A frame is an open element.
type frame struct {
	*Element
	name  []byte // as it was typed
	first int    // among the children
}

// parse returns the outermost elements.
func parse(s *lex.Scanner, data []byte) []*Element {
	if len(data) > MaxTags && bytes.Count(data, []byte{'<'}) > MaxTags {
		s.FailAt(0, "%w: an XML file may have at most %d tags", model.ErrLimit, MaxTags)
	}
	p := &parser{Scanner: s, rest: bytes.TrimLeft(data, "\ufeff"), line: 1, open: []frame{{Element: new(Element)}}}
	if p.text(); bytes.HasPrefix(p.rest, []byte("<?xml")) {
		p.token() // it may change the encoding
	}
	if !utf8.Valid(p.rest) {
		p.malformed(p.line+lex.LinesBeforeInvalid(p.rest), "invalid UTF-8")
	}
	for p.text(); len(p.rest) > 0 && s.Err() == nil; p.text() {
		if !p.tag() {
			p.token()
		}
	}
	if len(p.open) > 1 {
		p.malformed(p.line, "unexpected EOF")
	}
	return p.children
}

func (p *parser) malformed(line int, cause string) {
	p.FailAt(line, "this is not well-formed XML: %s", cause)
}

func (p *parser) advance(size int) {
	p.line += bytes.Count(p.rest[:size], []byte{'\n'})
	p.rest = p.rest[size:]
}

// text reads up to the next tag, unless there is an entity before it.
func (p *parser) text() {
	text, size, lines := p.rest, 0, 0
	for ; size < len(text) && text[size] <= ' '; size++ {
		if text[size] == '\n' {
			lines++
		}
	}
	if size < len(text) && text[size] != '<' {
		if size = bytes.IndexByte(text, '<'); size < 0 {
			size = len(text)
		}
		if bytes.IndexByte(text[:size], '&') >= 0 {
			return
		}
		lines = bytes.Count(text[:size], []byte{'\n'})
	}
	p.rest, p.line = text[size:], p.line+lines
	if inner := &p.open[len(p.open)-1]; size > 0 && len(p.children) == inner.first {
		inner.add(text[:size:size], false)
	}
}

// add appends to the text, which no child has yet followed.
func (e *Element) add(text []byte, decoded bool) {
	switch {
	case e.text == nil && !decoded:
		e.text = text
		return
	case !decoded:
		text = lineFeeds(text)
	}
	if !e.decoded {
		e.text, e.decoded = lineFeeds(e.text), true
	}
	e.text = append(e.text, text...)
}

// lineFeeds gives text the line ends that XML gives it.
func lineFeeds(text []byte) []byte {
	if bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
}

// nameEnd returns the end of the ASCII name that starts at text[i].
func nameEnd(text []byte, i int) int {
	for start := i; i < len(text); i++ {
		if c := text[i]; c|0x20-'a' >= 26 && c != '_' && (i == start || c-'0' >= 10) {
			break
		}
	}
	return i
}

// tag reads a tag without name spaces, entities or odd spacing, if one comes next.
func (p *parser) tag() bool {
	text := p.rest
	if len(text) < 3 || text[0] != '<' {
		return false
	}
	if text[1] == '/' {
		name := p.open[len(p.open)-1].name
		if end := 2 + len(name); name == nil || end >= len(text) || text[end] != '>' || !bytes.Equal(text[2:end], name) {
			return false
		}
		p.rest = text[len(name)+3:]
		p.close()
		return true
	}
	named := nameEnd(text, 1)
	end := attributesEnd(text, named)
	empty := end < len(text) && text[end] == '/'
	if empty {
		end++
	}
	if named == 1 || end >= len(text) || text[end] != '>' {
		return false
	}
	if p.rest = text[named:]; end > named {
		p.advance(end - named)
	}
	p.rest = p.rest[1:]
	if p.start(text[1:named], text[named:end]); empty {
		p.close()
	}
	return true
}

// attributesEnd passes over plain attributes, and the white space around them.
func attributesEnd(text []byte, i int) int {
	for i < len(text) && text[i] <= ' ' {
		i++
		equals := nameEnd(text, i)
		if equals == i {
			continue
		}
		if equals+2 >= len(text) || text[equals] != '=' || text[equals+1] != '"' && text[equals+1] != '\'' {
			break
		}
		end := equals + 2
		for ; end < len(text) && text[end] != text[equals+1]; end++ {
			if c := text[end]; c == '&' || c == '<' || c == '\r' {
				return i
			}
		}
		i = end + 1
	}
	return i
}

func (p *parser) start(name, attributes []byte) {
	if len(p.open) > MaxDepth {
		p.FailAt(p.line, "%w: XML elements may be nested at most %d deep", model.ErrLimit, MaxDepth)
	}
	known := &p.names[byte(len(name))*37+name[0]*11+name[len(name)-1]]
	if known.raw != string(name) {
		known.raw = string(name)
		known.folded = strings.ToLower(known.raw[strings.IndexByte(known.raw, ':')+1:])
	}
	e := &p.elements.Make(1)[0]
	e.Name, e.Line, e.attributes = known.folded, p.line, attributes
	p.children = append(p.children, e)
	p.open = append(p.open, frame{e, name, len(p.children)})
}

func (p *parser) close() {
	inner := p.open[len(p.open)-1]
	inner.Children = p.lists.Clone(p.children[inner.first:])
	p.open, p.children = p.open[:len(p.open)-1], p.children[:inner.first]
}

// token reads any one token.
func (p *parser) token() {
	decoder, charset := xml.NewDecoder(bytes.NewReader(p.rest)), ""
	decoder.CharsetReader = func(name string, input io.Reader) (io.Reader, error) {
		charset = name
		return input, nil
	}
	token, err := decoder.RawToken()
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		p.malformed(p.line+syntax.Line-1, syntax.Msg)
	} else if err != nil {
		p.FailAt(p.line, "%w", err)
	}
	size := int(decoder.InputOffset())
	empty := bytes.HasSuffix(p.rest[:size], []byte("/>"))
	p.advance(size)
	switch inner := &p.open[len(p.open)-1]; token := token.(type) {
	case xml.StartElement:
		var attributes []byte
		for _, a := range token.Attr {
			attributes = append(attributes, " "+a.Name.Local+"=\x00"+a.Value+"\x00"...)
		}
		if p.start(qualified(token.Name), attributes); empty {
			p.close()
		}
	case xml.EndElement:
		if name := qualified(token.Name); bytes.Equal(name, inner.name) {
			p.close()
		} else if inner.name == nil {
			p.malformed(p.line, "unexpected end element </"+string(name)+">")
		} else {
			p.malformed(p.line, "element <"+string(inner.name)+"> closed by </"+string(name)+">")
		}
	case xml.CharData:
		if len(p.children) == inner.first {
			inner.add(token, true)
		}
	case xml.ProcInst:
		if charset != "" && len(p.children) == 0 {
			p.convert(charset)
		}
	}
}

func qualified(name xml.Name) []byte {
	if name.Space == "" {
		return []byte(name.Local)
	}
	return []byte(name.Space + ":" + name.Local)
}

// convert decodes the rest of the file from the encoding that it declares.
func (p *parser) convert(charset string) {
	encoding, err := htmlindex.Get(charset)
	if err != nil {
		p.FailAt(p.line, "the file declares the encoding %.40q, and no such encoding is known", charset)
	} else if !p.converted {
		p.converted = true
		if p.rest, err = encoding.NewDecoder().Bytes(p.rest); err != nil {
			p.FailAt(p.line, "%w", err)
		}
	}
}
