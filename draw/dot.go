package draw

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/juncture/juncture/internal/layout"
)

// Inside a label Graphviz also reads backslash escapes and HTML entities.
var escapeDOT = strings.NewReplacer(`"`, `\"`, `\`, `\\`, "&", "&amp;").Replace

// WriteDOT writes the drawing in the language of Graphviz, which does its own layout.
func (d *Drawing) WriteDOT(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "digraph \"%s\" {\n", escapeDOT(d.title))
	fmt.Fprintf(out, "  node [fontname=\"Helvetica\", fontcolor=%q];\n", inkColour)
	for v := range d.nodes {
		n := &d.nodes[v]
		fmt.Fprintf(out, "  n%d [label=\"%s\", %s, fillcolor=%q, color=%q];\n",
			v, n.dotLabel(escapeDOT), n.style.dotShape(), n.colours().fill, n.colours().stroke)
	}
	ranked := false // with no arcs, the undirected links have to shape the drawing
	for _, l := range d.links {
		ranked = ranked || l.style.downward
	}
	for _, l := range d.links {
		fmt.Fprintf(out, "  n%d -> n%d [color=%q, style=%s", l.from, l.to, l.style.colour, l.style.dashes.dot)
		if !l.style.arrow {
			out.WriteString(", dir=none")
		}
		if ranked && !l.style.downward {
			out.WriteString(", constraint=false")
		}
		out.WriteString("];\n")
	}
	out.WriteString("}\n")
	return out.Flush()
}

func (n *node) dotLabel(escape func(string) string) string {
	const cells = 10
	lines := make([]string, len(n.lines))
	for i, line := range n.lines {
		lines[i] = escape(line)
	}
	rows := make([]string, len(n.bars))
	for i, b := range n.bars {
		filled := min(max(int(math.Round(cells*b.probability)), 0), cells)
		bar := strings.Repeat("█", filled) + strings.Repeat("░", cells-filled)
		rows[i] = fmt.Sprintf(`%s %s %s\l`, bar, escape(b.state), percent(b.probability))
	}
	if len(rows) > 0 {
		lines = append(lines, strings.Join(rows, ""))
	}
	return strings.Join(lines, `\n`)
}

func (s *nodeStyle) dotShape() string {
	switch {
	case s.shape == layout.Oval:
		return "shape=ellipse, style=filled"
	case s.shape == layout.Diamond:
		return "shape=diamond, style=filled"
	case s.radius > 0:
		return `shape=box, style="filled,rounded"`
	}
	return "shape=box, style=filled"
}
