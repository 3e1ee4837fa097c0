// Package yamltree reads a YAML or a JSON file into a tree of nodes that know their
// lines, and writes either. A scalar stays the text that was typed: whether it is
// a name or a number is for its place in the document to say.
package yamltree

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"
	"unsafe"

	"github.com/juncture/juncture/format/internal/lex"
	"github.com/juncture/juncture/model"
)

// Limits on a file.
const (
	MaxDepth = 200
	// MaxMarks bounds the characters that can start a value, and so the size of the tree.
	MaxMarks = 10_000_000
	// MaxRepeated bounds what aliases repeat, counting one for each node and each byte of text.
	MaxRepeated = 1 << 24
)

const marks = ",:-?["

var errTooDeep = fmt.Errorf("%w: values may be nested at most %d deep", model.ErrLimit, MaxDepth)

// A Document is a parsed file. Its Scanner gathers the first fault and the warnings.
type Document struct {
	*lex.Scanner
	Root *Node // nil after a fault

	subject string
	names   []string
}

// ParseYAML reads a file that holds one YAML document. The file's name is for messages.
func ParseYAML(file string, data []byte) *Document { return parse(file, data, (*Document).yaml) }

// ParseJSON reads a file that holds one JSON value. The file's name is for messages.
func ParseJSON(file string, data []byte) *Document { return parse(file, data, (*Document).json) }

func parse(file string, data []byte, read func(*Document, []byte) *Node) *Document {
	d := &Document{Scanner: lex.New(file, data, lex.Syntax{})}
	data = unfence(bytes.TrimPrefix(data, []byte("\ufeff")))
	if len(data) > MaxMarks {
		if err := checkMarks(countMarks(data)); err != nil {
			d.FailAt(0, "%w", err)
		}
	}
	if !utf8.Valid(data) {
		d.FailAt(1+lex.LinesBeforeInvalid(data), "this is not UTF-8 text: save the file as UTF-8")
	}
	if d.Err() == nil {
		if root := read(d, data); d.Err() == nil {
			d.Root = root
		}
	}
	return d
}

// unfence drops the fences of a block that was copied out of Markdown.
func unfence(data []byte) []byte {
	const fence = "```"
	if end := bytes.IndexByte(data, '\n'); end >= 0 && bytes.HasPrefix(data, []byte(fence)) {
		return bytes.TrimSuffix(bytes.TrimRight(data[end:], " \r\n"), []byte(fence))
	}
	return data
}

func countMarks(data []byte) (count int) {
	for _, mark := range []byte(marks) {
		count += bytes.Count(data, []byte{mark})
	}
	return count
}

func checkMarks(count int) error {
	if count > MaxMarks {
		return fmt.Errorf("%w: a YAML or JSON file may have about %d values", model.ErrLimit, MaxMarks)
	}
	return nil
}

func (d *Document) json(data []byte) *Node {
	root, line := scan(asText(data), true)
	if root != nil {
		return root
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); !ok {
		d.FailAt(line, "%w", errTooDeep)
	} else if at := int(syntax.Offset) - 1; at >= 0 && bytes.IndexAny(data[at:], openingQuotes+closingQuotes) == 0 {
		d.FailAt(lineAt(data, at), "this is not valid JSON: it needs straight quotes, not curly ones")
	} else {
		d.FailAt(lineAt(data, at), "this is not valid JSON: %w", syntax)
	}
	return nil
}

func (d *Document) yaml(data []byte) *Node {
	if root, _ := scan(asText(data), false); root != nil {
		return root
	}
	return d.decode(respace(data))
}

// asText spares a copy of the file, which nothing changes while it is read.
func asText(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

func lineAt(data []byte, offset int) int {
	return 1 + bytes.Count(data[:min(max(offset, 0), len(data))], []byte{'\n'})
}
