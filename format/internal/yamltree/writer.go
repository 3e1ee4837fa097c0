package yamltree

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/juncture/juncture/internal/decimal"
	"github.com/juncture/juncture/internal/jsonscan"
)

// A Writer puts together a document in YAML or JSON, with one key to a line.
// It starts inside the outermost mapping.
type Writer struct {
	json        bool
	text        []byte
	full        [][]byte // the text before, in blocks
	size, marks int      // of those
	open        []level
	err         error
}

// A level is a mapping or a list that is being written.
type level struct {
	brackets string
	filled   bool
	item     bool // a mapping in a list, whose first key shares a line with the dash
}

// NewYAML starts a document in YAML.
func NewYAML() *Writer { return &Writer{open: []level{{brackets: "{}"}}} }

// NewJSON starts a document in JSON.
func NewJSON() *Writer {
	return &Writer{json: true, text: []byte("{"), open: []level{{brackets: "{}"}}}
}

// Open starts a mapping.
func (w *Writer) Open(key string) {
	w.key(key)
	w.push(level{brackets: "{}"})
}

// OpenList starts a list of mappings.
func (w *Writer) OpenList(key string) {
	w.key(key)
	w.push(level{brackets: "[]"})
}

// OpenItem starts a mapping in a list.
func (w *Writer) OpenItem() {
	if w.next(); !w.json {
		w.put("- ")
	}
	w.push(level{brackets: "{}", item: true})
}

// Close ends the innermost mapping or list.
func (w *Writer) Close() {
	inner := w.open[len(w.open)-1]
	w.open = w.open[:len(w.open)-1]
	switch {
	case w.json:
		if inner.filled {
			w.newLine()
		}
		w.put(inner.brackets[1:])
	case !inner.filled:
		w.put(" " + inner.brackets)
	}
}

// Text writes a name or other text.
func (w *Writer) Text(key, text string) {
	w.key(key)
	w.put(" ")
	w.scalar(text)
}

// Number writes a finite number with the fewest digits that read back exactly.
func (w *Writer) Number(key string, x float64) {
	w.key(key)
	w.put(" ")
	w.number(x)
}

// Texts writes a list of names on one line.
func (w *Writer) Texts(key string, names []string) {
	w.inline(key, "[]", len(names), func(i int) { w.scalar(names[i]) })
}

// Numbers writes a list of numbers on one line.
func (w *Writer) Numbers(key string, numbers []float64) {
	w.key(key)
	w.text = append(decimal.AppendAll(append(w.text, " ["...), numbers, ", "), ']')
}

// NamedNumbers writes a mapping from names to numbers, on one line if it can.
func (w *Writer) NamedNumbers(key string, names []string, numbers []float64) {
	if slices.ContainsFunc(names, isLong) {
		w.Open(key)
		for i, name := range names {
			w.Number(name, numbers[i])
		}
		w.Close()
		return
	}
	w.inline(key, "{}", len(names), func(i int) {
		w.scalar(names[i])
		w.put(": ")
		w.number(numbers[i])
	})
}

// Len returns the number of bytes so far.
func (w *Writer) Len() int { return w.size + len(w.text) }

// Finish ends the document and writes it out, unless it passes a limit and so could not be read again.
func (w *Writer) Finish(out io.Writer) error {
	for len(w.open) > 0 {
		w.Close()
	}
	w.put("\n")
	w.setAside()
	err := cmp.Or(w.err, checkMarks(w.marks))
	for i := 0; i < len(w.full) && err == nil; i++ {
		_, err = out.Write(w.full[i])
	}
	return err
}

func (w *Writer) setAside() {
	w.full, w.size, w.marks = append(w.full, bytes.Clone(w.text)), w.Len(), w.marks+countMarks(w.text)
	w.text = w.text[:0]
}

func (w *Writer) push(l level) {
	if w.json {
		if !l.item {
			w.put(" ")
		}
		w.put(l.brackets[:1])
	}
	if w.open = append(w.open, l); len(w.open) >= MaxDepth {
		w.err = errTooDeep
	}
}

// next goes to where the next entry of the innermost level starts.
func (w *Writer) next() {
	inner := &w.open[len(w.open)-1]
	if w.json && inner.filled {
		w.put(",")
	}
	if w.json || inner.filled || !inner.item && w.Len() > 0 {
		w.newLine()
	}
	inner.filled = true
}

var indents = "\n" + strings.Repeat("  ", MaxDepth)

func (w *Writer) newLine() {
	depth := min(len(w.open), MaxDepth)
	if !w.json {
		depth--
	}
	if len(w.text) > 1<<16 {
		w.setAside()
	}
	w.put(indents[:1+2*depth])
}

func (w *Writer) key(key string) {
	w.next()
	if w.json || !isLong(key) {
		w.scalar(key)
	} else {
		w.put("? ")
		w.scalar(key)
		w.newLine()
	}
	w.put(":")
}

// isLong reports whether a key, once escaped, might pass the 1024 characters
// beyond which YAML needs a question mark before it.
func isLong(key string) bool { return len(key) > 250 }

func (w *Writer) inline(key, brackets string, count int, item func(i int)) {
	w.key(key)
	w.text = append(w.text, ' ', brackets[0])
	for i := range count {
		if i > 0 {
			w.put(", ")
		}
		item(i)
	}
	w.put(brackets[1:])
}

func (w *Writer) put(text string) { w.text = append(w.text, text...) }

func (w *Writer) number(x float64) { w.text = decimal.Append(w.text, x) }

func (w *Writer) scalar(text string) {
	switch {
	case w.json:
		w.text = jsonscan.AppendString(w.text, text)
	case isPlain(text):
		w.put(text)
	case !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }):
		w.text = append(append(append(w.text, '"'), text...), '"')
	default:
		w.text = strconv.AppendQuote(w.text, text) // Go's escapes are all YAML's too
	}
}

// isPlain reports whether every YAML reader takes text for a string without quotes.
func isPlain(text string) bool {
	for i, r := range text {
		if !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r) && !strings.ContainsRune("_.-=/ ", r)) {
			return false
		}
	}
	for _, word := range [...]string{"", "y", "n", "yes", "no", "on", "off", "true", "false", "null"} {
		if spells(text, word) {
			return false
		}
	}
	return !strings.HasSuffix(text, " ")
}
