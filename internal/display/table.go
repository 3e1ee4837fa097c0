package display

import (
	"bufio"
	"io"
	"math"
	"slices"
	"strings"
)

// A Style is a look for text in a terminal.
type Style uint8

// The styles.
const (
	Plain Style = iota
	Strong
	Faint
	Belief
	Observed
)

var escapes = [...]string{Plain: "\x1b[0m", Strong: "\x1b[1m", Faint: "\x1b[2m", Belief: "\x1b[36m", Observed: "\x1b[33m"}

// A Cell is one entry of a [Table].
type Cell struct {
	Text  string
	Style Style
	Right bool // aligns it to the right
}

// A Table lines cells up in columns. The zero value is an empty one without colour.
type Table struct {
	Colour bool

	text   []byte // of all cells, end to end
	cells  []entry
	rows   []int // the number of cells in each
	widths []int
}

// An entry is a cell without its text, so that a long table holds no pointers.
type entry struct {
	bytes int32
	width uint8 // at most widestColumn+1
	style Style
	right bool
}

// widestColumn keeps one long text from pushing all other rows off the screen.
const widestColumn = 48

// Add appends a row, which may be shorter than others. Its text is made printable.
func (t *Table) Add(cells ...Cell) {
	t.text, t.cells, t.rows = roomy(t.text), roomy(t.cells), roomy(t.rows)
	for c, cell := range cells {
		text := Printable(cell.Text)
		width := min(Width(text), widestColumn+1)
		if c == len(t.widths) {
			t.widths = append(t.widths, 0)
		}
		if width <= widestColumn {
			t.widths[c] = max(t.widths[c], width)
		}
		t.text = append(t.text, text...)
		t.cells = append(t.cells, entry{int32(len(text)), uint8(width), cell.Style, cell.Right})
	}
	t.rows = append(t.rows, len(cells))
}

// roomy doubles a slice that is nearly full. Append adds only a quarter to a long one, and so copies it five times over.
func roomy[T any](list []T) []T {
	if len(list) > cap(list)-cap(list)/8 {
		return slices.Grow(list, len(list))
	}
	return list
}

// Write prints the rows, with no spaces at their ends.
func (t *Table) Write(w io.Writer) error {
	const gutter = 2
	out, text, cells := bufio.NewWriter(w), t.text, t.cells
	for _, count := range t.rows {
		owed := 0 // spaces, written only if text follows
		for c, cell := range cells[:count] {
			padding := max(t.widths[c]-int(cell.width), 0)
			if cell.right {
				owed, padding = owed+padding, 0
			}
			if cell.bytes > 0 {
				out.WriteString(strings.Repeat(" ", owed))
				t.writeStyled(out, text[:cell.bytes], cell.style)
				text, owed = text[cell.bytes:], 0
			}
			owed += padding + gutter
		}
		out.WriteByte('\n')
		cells = cells[count:]
	}
	return out.Flush()
}

func (t *Table) writeStyled(out *bufio.Writer, text []byte, style Style) {
	if !t.Colour || style == Plain {
		out.Write(text)
		return
	}
	out.WriteString(escapes[style])
	out.Write(text)
	out.WriteString(escapes[Plain])
}

// Bar draws a share between 0 and 1 to an eighth of a column, in at most width columns.
func Bar(share float64, width int) string {
	parts := [...]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}
	eighths := int(math.Round(min(max(share, 0), 1) * float64(8*width)))
	return strings.Repeat("█", eighths/8) + parts[eighths%8]
}
