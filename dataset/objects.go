package dataset

import (
	"fmt"

	"github.com/juncture/juncture/dataset/internal/header"
	"github.com/juncture/juncture/internal/jsonscan"
	"github.com/juncture/juncture/internal/lines"
)

// objects reads JSON lines. Each key is a column, and one that a line lacks is an empty cell.
type objects struct {
	lines   *lines.Reader
	sampled int // how many columns the first lines have
	names   []string
	index   map[string]int
}

func newObjects(text *lines.Reader) *objects {
	o := &objects{lines: text, index: map[string]int{}}
	var scanner jsonscan.Scanner
	for _, line := range text.Sample(header.SampleRows, func(line []byte) bool { return !lines.Blank(line) }) {
		scanner.Reset(line) // a fault is reported when the line is read
		for key := range scanner.Keys() {
			o.column(key)
			scanner.Text()
		}
	}
	o.sampled = len(o.names)
	return o
}

func (o *objects) Columns() []string { return o.names }
func (o *objects) Notes() []string   { return nil }

func (o *objects) column(key []byte) int {
	c, ok := o.index[string(key)]
	if !ok {
		c = len(o.names)
		o.names = append(o.names, string(key))
		o.index[o.names[c]] = c
	}
	return c
}

func (o *objects) next(b *Block) (int, error) {
	for {
		line, err := o.lines.Next(len(b.Lines) == 0)
		if err != nil {
			return o.lines.Number() + 1, err
		}
		if !lines.Blank(line) {
			b.add(line, o.lines.Number(), o.sampled, '\n')
			return 0, nil
		}
	}
}

func (o *objects) decode(b *Block) (int, error) {
	const mostCells = 1 << 28 // keys that never repeat would make a block grow with the square of its rows
	var scanner jsonscan.Scanner
	cells := make([][]byte, len(o.names))
	seenOn := make([]int, len(o.names))
	for row, line := range b.Lines {
		clear(cells)
		scanner.Reset(b.Text(row))
		for key := range scanner.Keys() {
			c := o.column(key)
			if c == len(cells) {
				cells, seenOn = append(cells, nil), append(seenOn, 0)
			}
			if c >= MaxColumns || c*len(b.Lines) > mostCells {
				return line, fmt.Errorf("%w, and these lines have too many different keys", ErrTooManyColumns)
			}
			if seenOn[c] == line {
				return line, fmt.Errorf("the key %q appears twice", key)
			}
			cells[c], seenOn[c] = scanner.Text(), line
		}
		if err := scanner.End(); err != nil {
			return line, err
		}
		b.widen(len(cells), row)
		if err := b.code(cells); err != nil {
			return line, err
		}
	}
	return 0, nil
}
