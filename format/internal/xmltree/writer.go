package xmltree

import (
	"encoding/xml"
	"io"
	"strings"

	"github.com/juncture/juncture/internal/decimal"
)

// A Writer writes indented XML. It keeps its first error for [Writer.Finish].
type Writer struct {
	out  *decimal.Writer
	open []string
}

// NewWriter starts a document in UTF-8.
func NewWriter(w io.Writer) *Writer {
	out := decimal.NewWriter(w)
	out.Print(xml.Header)
	return &Writer{out: out}
}

// Open starts an element. The attributes are names and values in turn.
func (w *Writer) Open(name string, attributes ...string) {
	w.tag(name, attributes, ">\n")
	w.open = append(w.open, name)
}

// Close ends the innermost open element.
func (w *Writer) Close() {
	name := w.open[len(w.open)-1]
	w.open = w.open[:len(w.open)-1]
	w.out.Print(w.indent(), "</", name, ">\n")
}

// Empty writes an element that has only attributes.
func (w *Writer) Empty(name string, attributes ...string) { w.tag(name, attributes, " />\n") }

// Text writes an element that holds text.
func (w *Writer) Text(name, text string) {
	w.tag(name, nil, ">")
	w.escape(text)
	w.out.Print("</", name, ">\n")
}

// Floats writes an element that holds numbers, each with the fewest digits that read back exactly.
func (w *Writer) Floats(name string, numbers []float64) {
	w.tag(name, nil, ">")
	w.out.Numbers(numbers, " ")
	w.out.Print("</", name, ">\n")
}

// Finish ends all open elements and flushes.
func (w *Writer) Finish() error {
	for len(w.open) > 0 {
		w.Close()
	}
	return w.out.Flush()
}

func (w *Writer) indent() string { return strings.Repeat("\t", len(w.open)) }

func (w *Writer) tag(name string, attributes []string, end string) {
	w.out.Print(w.indent(), "<", name)
	for ; len(attributes) > 0; attributes = attributes[2:] {
		w.out.Print(" ", attributes[0], `="`)
		w.escape(attributes[1])
		w.out.Print(`"`)
	}
	w.out.Print(end)
}

func (w *Writer) escape(text string) {
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '"' || c == '&' || c == '\'' || c == '<' || c == '>' {
			var escaped strings.Builder
			_ = xml.EscapeText(&escaped, []byte(text))
			text = escaped.String()
			break
		}
	}
	w.out.Print(text)
}
