// Package xmltree reads an XML file into a tree of elements that know their lines.
package xmltree

import (
	"bytes"
	"slices"
	"strings"

	"github.com/juncture/juncture/format/internal/lex"
	"github.com/juncture/juncture/model"
)

// Limits on a file. Entities that a file declares are never expanded.
const (
	MaxDepth = 200
	MaxTags  = 1 << 24 // start tags and end tags
)

// An Element is a tag with its content. Its Name is in lower case, without a name space.
type Element struct {
	Name       string
	Line       int
	Children   []*Element
	attributes []byte // each as name, "=", and its value between two equal bytes
	text       []byte
	decoded    bool // the line ends in text are already as XML has them
}

// A Document is a parsed file. Its Scanner gathers the first fault and the warnings.
type Document struct {
	*lex.Scanner
	Root    *Element // empty after a fault
	scratch []float64
}

// Parse reads a file whose outermost element must be root. The file's name is for messages.
func Parse(file string, data []byte, root string) *Document {
	d := &Document{Scanner: lex.New(file, data, lex.Syntax{}), Root: &Element{}}
	switch top := parse(d.Scanner, data); {
	case d.Err() != nil:
	case len(top) == 0:
		d.FailAt(0, "the file has no XML element, and needs <%s>", root)
	case !strings.EqualFold(top[0].Name, root):
		d.FailAt(top[0].Line, "expected <%s>, found <%s>: this is another format", root, top[0].Name)
	case len(top) > 1:
		d.FailAt(top[1].Line, "<%s> comes after the end of <%s>", top[1].Name, root)
	default:
		d.Root = top[0]
	}
	return d
}

// Text returns the text of e without the white space around it, or "" if e is nil.
func (e *Element) Text() string {
	return string(e.trimmed())
}

func (e *Element) trimmed() []byte {
	if e == nil {
		return nil
	}
	text := bytes.TrimSpace(e.text)
	if !e.decoded {
		return lineFeeds(text)
	}
	return text
}

// Attribute returns the value of an attribute, named in any letter case, or "".
func (e *Element) Attribute(name string) string { return string(e.attribute(name)) }

func (e *Element) attribute(name string) []byte {
	for rest := e.attributes; ; {
		equals := bytes.IndexByte(rest, '=')
		if equals < 0 {
			return nil
		}
		value := rest[equals+2:]
		value = value[:bytes.IndexByte(value, rest[equals+1])]
		if start := equals - len(name); start > 0 && rest[start-1] <= ' ' && bytes.EqualFold(rest[start:equals], []byte(name)) {
			return value
		}
		rest = rest[equals+len(value)+3:]
	}
}

// All returns the children that have one of the names. The list must not be changed.
func (e *Element) All(names ...string) []*Element {
	var found []*Element
	first := 0
	for i, child := range e.Children {
		switch {
		case !slices.Contains(names, child.Name):
		case found == nil:
			first, found = i, e.Children[i:i+1:i+1]
		case i == first+len(found): // most stand together, and need no copy
			found = e.Children[first : i+1 : i+1]
		default:
			found = append(found, child)
		}
	}
	return found
}

// Optional returns the named child of e, or nil. Two of them are a fault.
func (d *Document) Optional(e *Element, name string) *Element {
	found := e.All(name)
	if len(found) == 0 {
		return nil
	}
	if len(found) > 1 {
		d.FailAt(found[1].Line, "<%s> has more than one <%s>", e.Name, name)
	}
	return found[0]
}

// One returns the only child of e with that name, or else fails and returns an empty element.
func (d *Document) One(e *Element, name string) *Element {
	child := d.Optional(e, name)
	if child == nil {
		d.FailAt(e.Line, "<%s> has no <%s>", e.Name, name)
		return &Element{Name: name, Line: e.Line}
	}
	return child
}

// Only fails if e has a child with none of the names. Skipping one might change the model.
func (d *Document) Only(e *Element, names ...string) {
	for _, child := range e.Children {
		if !slices.Contains(names, child.Name) {
			d.FailAt(child.Line, "<%s> inside <%s> is not supported", child.Name, e.Name)
		}
	}
}

// Floats reads the text of e as numbers with white space between them. They belong to the named variable.
func (d *Document) Floats(e *Element, variable string) []float64 {
	d.Only(e)
	const long = 1 << 14 // bytes, from which a table is read straight into its own memory
	numbers := d.scratch[:0]
	if len(e.text) >= long {
		numbers = make([]float64, 0, bytes.Count(e.text, []byte{' '})+bytes.Count(e.text, []byte{'\n'})+1)
	}
	numbers, fault := d.NumbersIn(numbers, e.text, e.Line)
	if fault != nil {
		d.FailAt(fault.Line, "in the <%s> of %q: %w", e.Name, variable, fault.Err)
	}
	if len(e.text) >= long {
		return numbers
	}
	d.scratch = numbers
	return append(d.Store.Floats.Make(len(numbers))[:0], numbers...)
}

// Find returns the index of a variable that e names, or fails and returns -1.
func (d *Document) Find(b *model.Builder, e *Element, name string) int {
	if d.Err() != nil {
		return -1 // each miss searches all names for similar ones
	}
	v, err := b.Find(name)
	if err != nil {
		d.FailAt(e.Line, "in <%s>: %w", e.Name, err)
	}
	return v
}
