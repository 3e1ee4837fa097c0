package yamltree

import (
	"strings"
	"unsafe"
)

// A Node is a scalar, a list or a mapping, and never an alias.
type Node struct {
	// Value is the text of a scalar. It may be part of the file's text, which [Document.Text] copies it out of.
	Value string
	// The rest is packed, so that a node fits into registers.
	first *Node // of its content
	line  int32
	shape uint32 // four times the size of its content, plus its kind
}

func newNode(k kind, content []Node, line int32) Node {
	return Node{first: unsafe.SliceData(content), line: line, shape: uint32(len(content))<<2 | uint32(k)}
}

func (n *Node) kind() kind { return kind(n.shape & 3) }

// content returns the items of a list, or keys and values in turn.
func (n *Node) content() []Node { return unsafe.Slice(n.first, n.shape>>2) }

type kind uint8

const (
	scalar kind = iota
	mapping
	list
	row // a list on one line that looks like numbers. Value is what lies between its brackets.
)

// Line returns the line that the node starts on, or that of its key.
func (n *Node) Line() int { return int(n.line) }

// Len returns the number of items in a list, or of keys in a mapping, and 0 for nil.
func (n *Node) Len() int {
	switch {
	case n == nil:
		return 0
	case n.kind() == row:
		return 1 + strings.Count(n.Value, ",")
	case n.kind() == mapping:
		return len(n.content()) / 2
	}
	return len(n.content())
}

// items makes the nodes of a row, which most readers never need.
func (n *Node) items() []Node {
	if n.kind() != row {
		return n.content()
	}
	items := make([]Node, 0, n.Len())
	for text := range strings.SplitSeq(n.Value, ",") {
		items = append(items, Node{Value: strings.Trim(text, " "), line: n.line})
	}
	return items
}

// IsScalar reports whether n is a name, a number or other text.
func IsScalar(n *Node) bool { return n != nil && n.kind() == scalar }

// IsList reports whether n is a list.
func IsList(n *Node) bool { return n != nil && n.kind() >= list }

// IsMapping reports whether n holds keys and their values.
func IsMapping(n *Node) bool { return n != nil && n.kind() == mapping }

// IsBlank reports whether nothing was typed for n.
func IsBlank(n *Node) bool { return IsScalar(n) && n.Value == "" }

// IsWord reports whether n is one of the format's own words, in any letter case.
func IsWord(n *Node, word string) bool { return IsScalar(n) && spells(n.Value, word) }

// spells also takes a space or a hyphen for an underscore, and the reverse.
func spells(text, word string) bool {
	if len(text) != len(word) {
		return false
	}
	for i := range len(text) {
		if folded(text[i]) != folded(word[i]) {
			return false
		}
	}
	return true
}

func folded(c byte) byte {
	switch {
	case c-'A' < 26:
		return c | 0x20
	case c == ' ' || c == '-':
		return '_'
	}
	return c
}
