package yamltree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/juncture/juncture/model"
)

// respace puts spaces for the no-break spaces of a web page, in indents and after keys, and for indents
// of tabs alone. Tabs in a file that is also indented with spaces have no certain width, and stay a fault.
func respace(data []byte) []byte {
	indents := "\t"
	if bytes.Contains(data, []byte("\n ")) || bytes.Contains(data, []byte("\n\u00a0")) {
		indents = " "
	}
	var text []byte
	for line := range bytes.Lines(data) {
		rest := bytes.TrimLeft(line, indents+"\u00a0")
		for _, r := range string(line[:len(line)-len(rest)]) {
			if text = append(text, ' '); r == '\t' {
				text = append(text, ' ')
			}
		}
		quote := bytes.IndexAny(rest, `"'`)
		if quote < 0 {
			quote = len(rest)
		}
		text = append(append(text, bytes.ReplaceAll(rest[:quote], []byte(":\u00a0"), []byte(": "))...), rest[quote:]...)
	}
	return text
}

// decode reads any YAML.
func (d *Document) decode(data []byte) *Node {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	var root *yaml.Node
	for d.Err() == nil {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			d.FailAt(0, "the file is empty")
		case errors.Is(err, io.EOF):
			r := resolver{Document: d, anchors: map[*yaml.Node]resolved{}}
			return new(r.resolve(root, 0).Node)
		case err != nil:
			d.failYAML(data, err)
		case root == nil:
			root = document.Content[0]
		case document.Content[0].Kind != yaml.ScalarNode || document.Content[0].Value != "":
			d.FailAt(document.Line, "a second YAML document starts here, and a file holds one")
		}
	}
	return nil
}

// hints explain the parser's messages for the commonest slips.
var hints = map[string]string{
	"found character that cannot start any token":    "indent with spaces, not tabs, and put quotes round a name that starts with a sign",
	"mapping values are not allowed in this context": "check the indentation, and put quotes round text that holds a colon",
	"did not find expected key":                      "check the indentation",
}

func (d *Document) failYAML(data []byte, err error) {
	fault, located := errors.AsType[*yaml.LoadError](err)
	if !located {
		d.FailAt(0, "this is not valid YAML: %w", err)
		return
	}
	message, line := fault.Message, fault.Mark.Line
	if fault.Stage == yaml.ReaderStage { // it knows only the offset
		line = lineAt(data, fault.Mark.Index)
	}
	if start := fault.ContextMark.Line; start > 0 && start != line {
		message += fmt.Sprintf(" %s that starts on line %d", fault.ContextMsg, start)
	}
	if hint, known := hints[fault.Message]; known {
		message += "; " + hint
	}
	d.FailAt(line, "this is not valid YAML: %s", strings.ReplaceAll(message, "flow sequence", "list"))
}

// resolved is a node with its aliases written out, and its extent.
type resolved struct {
	Node
	size, height int
}

// A resolver replaces each alias by what it stands for, within the limits.
type resolver struct {
	*Document
	anchors  map[*yaml.Node]resolved // those that are complete
	repeated int
}

func (r *resolver) resolve(n *yaml.Node, depth int) resolved {
	whole := resolved{Node: Node{Value: n.Value, line: int32(n.Line)}, size: 1 + len(n.Value)}
	content := make([]Node, len(n.Content))
	switch n.Kind {
	case yaml.AliasNode:
		return r.alias(n, depth)
	case yaml.MappingNode:
		whole.Node = newNode(mapping, content, whole.line)
	case yaml.SequenceNode:
		whole.Node = newNode(list, content, whole.line)
	default:
		if n.Style == 0 {
			whole.Value = r.uncurl(strings.Trim(n.Value, " \u00a0"), n.Line)
		}
	}
	if n.Style&yaml.TaggedStyle != 0 {
		r.FailAt(n.Line, "YAML tags such as %s are not used: put quotes round a name that starts with \"!\"", n.Tag)
	}
	if depth > MaxDepth {
		r.FailAt(n.Line, "%w", errTooDeep)
	}
	for i := 0; i < len(n.Content) && r.Err() == nil; i++ {
		part := r.resolve(n.Content[i], depth+1)
		content[i], whole.size, whole.height = part.Node, whole.size+part.size, max(whole.height, part.height+1)
		if whole.kind() == mapping && i%2 == 1 {
			content[i].line = content[i-1].line // an indented value starts on the line after its key
		}
	}
	if n.Anchor != "" {
		r.anchors[n] = whole
	}
	return whole
}

func (r *resolver) alias(n *yaml.Node, depth int) resolved {
	target, complete := r.anchors[n.Alias]
	switch r.repeated += target.size; {
	case !complete:
		r.FailAt(n.Line, "the alias *%s is inside the value that it repeats", n.Value)
	case r.repeated > MaxRepeated:
		r.FailAt(n.Line, "%w: aliases may repeat about %d characters", model.ErrLimit, MaxRepeated)
	case depth+target.height > MaxDepth:
		r.FailAt(n.Line, "%w", errTooDeep)
	}
	target.line = int32(n.Line)
	return target
}

// What word processors make of quotes.
const openingQuotes, closingQuotes = "“‘„", "”’“"

// uncurl takes one pair of curly quotes round a whole plain scalar for quotes.
func (d *Document) uncurl(text string, line int) string {
	first, start := utf8.DecodeRuneInString(text)
	if !strings.ContainsRune(openingQuotes, first) {
		return text
	}
	closing, others := "”“", "”“„"
	if first == '‘' {
		closing, others = "’", "‘" // the closing mark is also an apostrophe
	}
	last, end := utf8.DecodeLastRuneInString(text[start:])
	if inner := text[start : len(text)-end]; strings.ContainsRune(closing, last) && !strings.ContainsAny(inner, others) {
		return inner
	}
	if first != '‘' && !strings.ContainsAny(text[start:], closing) {
		d.FailAt(line, "the curly quote in %.60q is not closed: only straight quotes can hold a comma or a #", text)
	}
	return text
}
