package xmltree

import (
	"bufio"
	"encoding/xml"
	"io"

	"github.com/juncture/juncture/internal/decimal"
)

// A Writer writes indented XML. It keeps its first error for [Writer.Finish].
type Writer struct {
	out  *bufio.Writer
	open []string
}

// NewWriter starts a document in UTF-8.
func NewWriter(w io.Writer) *Writer {
	out := bufio.NewWriterSize(w, 1<<16)
	out.WriteString(xml.Header)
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
	w.indent()
	w.print("</", name, ">\n")
}

// Empty writes an element that has only attributes.
func (w *Writer) Empty(name string, attributes ...string) { w.tag(name, attributes, " />\n") }

// Text writes an element that holds text.
func (w *Writer) Text(name, text string) {
	w.tag(name, nil, ">")
	w.escape(text)
	w.print("</", name, ">\n")
}

// Floats writes an element that holds numbers, each with the fewest digits that read back exactly.
func (w *Writer) Floats(name string, numbers []float64) {
	w.tag(name, nil, ">")
	for i, x := range numbers {
		if i > 0 {
			w.out.WriteByte(' ')
		}
		w.out.Write(decimal.Append(w.out.AvailableBuffer(), x))
	}
	w.print("</", name, ">\n")
}

// Finish ends all open elements and flushes.
func (w *Writer) Finish() error {
	for len(w.open) > 0 {
		w.Close()
	}
	return w.out.Flush()
}

func (w *Writer) print(pieces ...string) {
	for _, piece := range pieces {
		w.out.WriteString(piece)
	}
}

func (w *Writer) indent() {
	for range w.open {
		w.out.WriteByte('\t')
	}
}

func (w *Writer) tag(name string, attributes []string, end string) {
	w.indent()
	w.print("<", name)
	for ; len(attributes) > 0; attributes = attributes[2:] {
		w.print(" ", attributes[0], `="`)
		w.escape(attributes[1])
		w.out.WriteByte('"')
	}
	w.out.WriteString(end)
}

func (w *Writer) escape(text string) {
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '"' || c == '&' || c == '\'' || c == '<' || c == '>' {
			_ = xml.EscapeText(w.out, []byte(text)) // Flush reports any error
			return
		}
	}
	w.out.WriteString(text)
}
