package yamltree

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/juncture/juncture/format/internal/lex"
	"github.com/juncture/juncture/internal/spelling"
)

// The methods that read values take a nil node for a key that was left out, and give
// an empty result for it. They also give an empty result after a fault.

// About says what later faults are about, like `variable %.60q` with its name. "" is for the whole file.
func (d *Document) About(subject string, names ...string) {
	d.subject, d.names = subject, append(d.names[:0], names...)
}

// Fail records a fault on the line of n.
func (d *Document) Fail(n *Node, format string, args ...any) {
	if d.Err() != nil {
		return
	}
	if d.subject != "" {
		format = "in " + d.subject + ": " + format
		for _, name := range slices.Backward(d.names) {
			args = append([]any{name}, args...)
		}
	}
	d.FailAt(n.Line(), format, args...)
}

// Expected records that n is not what belongs in its place.
func (d *Document) Expected(n *Node, what string) {
	found := lex.Excerpt([]byte(n.Value))
	switch {
	case IsList(n):
		found = "a list"
	case IsMapping(n):
		found = "keys with values"
	case IsBlank(n):
		found = "nothing"
	}
	d.Fail(n, "expected %s, found %s", what, found)
}

func (d *Document) is(n *Node, right bool, what string) bool {
	if n == nil || d.Err() != nil {
		return false
	}
	if !right {
		d.Expected(n, what)
	}
	return right
}

// Pairs yields the keys of a mapping, which are scalars, with their values. The caller checks for repeats.
func (d *Document) Pairs(n *Node, what string) iter.Seq2[*Node, *Node] {
	return func(yield func(key, value *Node) bool) {
		if !d.is(n, IsMapping(n), what) {
			return
		}
		for rest := n.content(); len(rest) >= 2; rest = rest[2:] {
			if key := &rest[0]; !d.is(key, key.kind() == scalar, "one name as a key") || !yield(key, &rest[1]) {
				return
			}
		}
	}
}

// Fields are the values of a mapping that has fixed keys.
type Fields []Node

// Get returns the value of a key, or nil if it is left out or blank.
func (f Fields) Get(key string) *Node {
	for i := 0; i < len(f); i += 2 {
		if f[i].Value == key && !IsBlank(&f[i+1]) {
			return &f[i+1]
		}
	}
	return nil
}

// Keys yields the keys that are given, spelt as the format spells them.
func (f Fields) Keys(yield func(*Node) bool) {
	for i := 0; i < len(f) && yield(&f[i]); {
		i += 2
	}
}

// Fields reads a mapping, whose keys may be in any letter case. An unknown or a repeated key is a fault.
func (d *Document) Fields(n *Node, keys ...string) Fields {
	if n != nil && !IsMapping(n) {
		d.Expected(n, fmt.Sprintf("keys such as %q", keys[0]))
	}
	if n == nil || d.Err() != nil {
		return nil
	}
	fields, given := Fields(n.content()), uint64(0)
	for at := 0; at < len(fields) && d.is(&fields[at], fields[at].kind() == scalar, "one name as a key"); at += 2 {
		key := &fields[at]
		i := slices.Index(keys, key.Value)
		if i < 0 {
			if i = slices.IndexFunc(keys, func(word string) bool { return spells(key.Value, word) }); i < 0 {
				d.Fail(key, "unknown key %.60q; nearest: %q", key.Value, spelling.Nearest(key.Value, keys, 1)[0])
				break
			}
			fields = slices.Clone(fields) // under an alias, the same key may be a name
			fields[at].Value = keys[i]
		}
		if given&(1<<i) != 0 {
			d.Fail(key, "the key %q is given twice", keys[i])
		}
		given |= 1 << i
	}
	if d.Err() != nil {
		return nil
	}
	return fields
}

// Need fails unless the fields of n have each of the keys.
func (d *Document) Need(n *Node, fields Fields, keys ...string) {
	for _, key := range keys {
		if fields.Get(key) == nil {
			d.Fail(n, "%q is missing", key)
		}
	}
}

// Items yields the items of a list, with their indices.
func (d *Document) Items(n *Node, what string) iter.Seq2[int, *Node] {
	return func(yield func(int, *Node) bool) {
		if !d.is(n, IsList(n), what) {
			return
		}
		for i, items := 0, n.items(); i < len(items) && yield(i, &items[i]); {
			i++
		}
	}
}

// Name returns a scalar as it was typed, for looking up.
func (d *Document) Name(n *Node, what string) string {
	if !d.is(n, IsScalar(n), what) {
		return ""
	}
	return n.Value
}

// Text is [Document.Name] for text that the model keeps.
func (d *Document) Text(n *Node, what string) string {
	if text := d.Name(n, what); text != "" {
		return d.Keep([]byte(text))
	}
	return ""
}

// Choice returns the index of the option that n names, in any letter case, or 0 if there is none.
func (d *Document) Choice(n *Node, what string, options ...string) int {
	if n == nil {
		return 0
	}
	text := d.Name(n, "a "+what)
	i := slices.IndexFunc(options, func(word string) bool { return spells(text, word) })
	if i < 0 {
		d.Fail(n, "unknown %s %.60q: choose one of %s", what, text, strings.Join(options, ", "))
	}
	return max(i, 0)
}
