package decimal

import (
	"io"
	"math"
)

// A Writer buffers text in which most bytes are numbers. It keeps its first error for [Writer.Flush].
type Writer struct {
	out  io.Writer
	text []byte
	err  error
}

const block = 1 << 16

// NewWriter returns a Writer that writes to out in large blocks.
func NewWriter(out io.Writer) *Writer { return &Writer{out: out} }

// Print writes pieces of text.
func (w *Writer) Print(pieces ...string) {
	text := w.text
	for _, piece := range pieces {
		text = append(text, piece...)
	}
	if w.text = text; len(text) >= block {
		_ = w.Flush()
	}
}

// Numbers writes each number as [Append] does, with a separator between them.
func (w *Writer) Numbers(numbers []float64, separator string) {
	for before := ""; len(numbers) > 0; before = separator {
		some := numbers[:min(len(numbers), 1024)]
		w.Print(before)
		w.text, numbers = AppendAll(w.text, some, separator), numbers[len(some):]
	}
}

// Flush writes out what is buffered, and returns the first error so far.
func (w *Writer) Flush() error {
	if w.err == nil {
		_, w.err = w.out.Write(w.text)
	}
	w.text = w.text[:0]
	return w.err
}

// AppendAll appends each number as [Append] does, with a separator between them.
func AppendAll(dst []byte, numbers []float64, separator string) []byte {
	for i, x := range numbers {
		for j := 0; j < len(separator) && i > 0; j++ {
			dst = append(dst, separator[j])
		}
		if math.Float64bits(x) == 0 {
			dst = append(dst, '0')
		} else {
			dst = Append(dst, x)
		}
	}
	return dst
}
