package draw

import (
	"bufio"
	"context"
	"fmt"
	"html"
	"io"
	"math"
	"slices"

	"github.com/juncture/juncture/internal/layout"
)

// Measures of the picture, in pixels.
const (
	margin       = 20
	padding      = 10
	fontSize     = 13
	lineHeight   = 17
	headerHeight = 26 // of a node with bars
	rowFontSize  = 11
	rowHeight    = 16
	barWidth     = 56
	barHeight    = 9
	percentWidth = 42
	legendWidth  = 120 // of each entry
	legendHeight = 30
	arrowLength  = 8
)

// WriteSVG lays the drawing out and writes it as a self-contained picture. It has
// its own white background, so it can be read on a light page and on a dark one.
func (d *Drawing) WriteSVG(ctx context.Context, w io.Writer) error {
	g := d.graph()
	var l *layout.Layout
	if d.positions != nil {
		l = layout.Placed(g, d.positions)
	}
	if l == nil {
		var err error
		if l, err = layout.Layered(ctx, g); err != nil {
			return err
		}
	}

	s, legend := svg{bufio.NewWriter(w)}, d.legend()
	width, height := max(l.Width, float64(len(legend)*legendWidth)), l.Height
	if len(legend) > 0 {
		height += legendHeight
	}
	s.open(d.title, math.Ceil(width)+2*margin, math.Ceil(height)+2*margin)
	for i, link := range d.links {
		s.link(link.style, l.Routes[i])
	}
	for v := range d.nodes {
		s.node(&d.nodes[v], l.Centres[v], g.Nodes[v])
	}
	for i, entry := range legend {
		s.legendEntry(entry, float64(i*legendWidth), height-lineHeight/4)
	}
	s.printf("</svg>\n")
	return s.Flush()
}

func (d *Drawing) graph() layout.Graph {
	g := layout.Graph{Nodes: make([]layout.Node, len(d.nodes)), Edges: make([]layout.Edge, len(d.links))}
	for v := range d.nodes {
		g.Nodes[v] = d.nodes[v].measure()
	}
	for i, l := range d.links {
		g.Edges[i] = layout.Edge{From: l.from, To: l.to, Undirected: !l.style.downward}
	}
	return g
}

// A legendEntry explains a style of link or, if that is nil, the colours of a node.
type legendEntry struct {
	text    string
	link    *linkStyle
	colours palette
}

// legend lists the styles in use that need explaining.
func (d *Drawing) legend() []legendEntry {
	var entries []legendEntry
	if slices.ContainsFunc(d.nodes, func(n node) bool { return n.observed }) {
		entries = append(entries, legendEntry{text: "evidence", colours: amber})
	}
	for _, l := range d.links {
		if entry := (legendEntry{text: l.style.legend, link: l.style}); entry.text != "" && !slices.Contains(entries, entry) {
			entries = append(entries, entry)
		}
	}
	return entries
}

// measure returns a shape that holds the node's text.
func (n *node) measure() layout.Node {
	const boldness = 1.08
	width, height := 0.0, float64(len(n.lines)*lineHeight)
	for _, line := range n.lines {
		width = max(width, textWidth(line, fontSize))
	}
	switch {
	case n.bars != nil:
		width = max(boldness*width, n.stateWidth()+barWidth+percentWidth) + 2*padding
		height = float64(headerHeight + len(n.bars)*rowHeight + padding)
	case n.style.shape == layout.Oval:
		width, height = 1.1*width+2.5*padding, height+1.8*padding
	case n.style.shape == layout.Diamond:
		width, height = 1.35*width+3*padding, height+3.5*padding
	default:
		width, height = width+2*padding, height+1.4*padding
	}
	return layout.Node{Width: math.Ceil(max(width, height)), Height: height, Shape: n.style.shape}
}

// stateWidth is the room that the names of the states take beside the bars.
func (n *node) stateWidth() float64 {
	width := 0.0
	for _, b := range n.bars {
		width = max(width, textWidth(b.state, rowFontSize))
	}
	return width + padding/2
}

// An svg writes elements. Users' text enters only through escape.
type svg struct{ *bufio.Writer }

func escape(text string) string { return html.EscapeString(text) }

func (s svg) printf(format string, args ...any) { fmt.Fprintf(s, format, args...) }

func (s svg) open(title string, width, height float64) {
	s.printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" viewBox="%d %[3]d %.0[1]f %.0[2]f"`, width, height, -margin)
	s.printf(` font-family="Helvetica, Arial, 'Liberation Sans', sans-serif" font-size="%d" fill="%s" stroke-width="1.2">`+"\n", fontSize, inkColour)
	s.title(title)
	s.printf(`<rect x="%d" y="%[1]d" width="%.0f" height="%.0f" rx="8" fill="#fff"/>`+"\n", -margin, width, height)
}

func (s svg) title(text string) {
	if text != "" {
		s.printf("<title>%s</title>", escape(text))
	}
}

// text writes one line with its middle at height y. Anchor is start, middle or end.
func (s svg) text(text string, x, y, size float64, anchor string) {
	s.printf(`<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>`, x, y+0.35*size, anchor, escape(text))
}

func (s svg) link(style *linkStyle, route []layout.Point) {
	if style.arrow {
		route = s.arrowhead(style, route)
	}
	s.printf(`<path d="M%.1f %.1fC`, route[0].X, route[0].Y)
	for _, p := range route[1:] {
		s.printf(" %.1f %.1f", p.X, p.Y)
	}
	s.printf(`" fill="none" stroke="%s" stroke-dasharray="%s"/>`+"\n", style.colour, style.dashes.svg)
}

// arrowhead draws one at the end of route, and returns the route up to its base.
func (s svg) arrowhead(style *linkStyle, route []layout.Point) []layout.Point {
	last := len(route) - 1
	tip, behind := route[last], route[last-1]
	sin, cos := math.Sincos(math.Atan2(tip.Y-behind.Y, tip.X-behind.X))
	dx, dy := arrowLength*cos, arrowLength*sin
	base := layout.Point{X: tip.X - dx, Y: tip.Y - dy}
	const spread = 0.42
	s.printf(`<path d="M%.1f %.1fL%.1f %.1f %.1f %.1fz" fill="%s"/>`,
		tip.X, tip.Y, base.X-spread*dy, base.Y+spread*dx, base.X+spread*dy, base.Y-spread*dx, style.colour)
	return append(route[:last-1:last-1], layout.Point{X: behind.X - dx/2, Y: behind.Y - dy/2}, base)
}

func (s svg) legendEntry(entry legendEntry, x, y float64) {
	const sample = 28
	start, end := layout.Point{X: x, Y: y}, layout.Point{X: x + sample, Y: y}
	if entry.link != nil {
		s.link(entry.link, []layout.Point{start, start, end, end})
	} else {
		s.printf(`<rect x="%.1f" y="%.1f" width="%d" height="%d" rx="4" fill="%s" stroke="%s"/>`,
			x, y-rowHeight/2, sample, rowHeight, entry.colours.fill, entry.colours.stroke)
	}
	s.text(entry.text, end.X+padding, y, fontSize, "start")
}

// node draws n around the origin and moves it to its centre.
func (s svg) node(n *node, centre layout.Point, size layout.Node) {
	s.printf(`<g transform="translate(%.1f %.1f)">`, centre.X, centre.Y)
	s.title(n.tooltip)
	x, y := size.Width/2, size.Height/2
	switch size.Shape {
	case layout.Oval:
		s.printf(`<ellipse rx="%g" ry="%g"`, x, y)
	case layout.Diamond:
		s.printf(`<path d="M%g 0L0 %g %g 0 0 %gz"`, -x, -y, x, y)
	default:
		s.printf(`<rect x="%g" y="%g" width="%g" height="%g" rx="%g"`, -x, -y, size.Width, size.Height, n.style.radius)
	}
	s.printf(` fill="%s" stroke="%s"/>`, n.colours().fill, n.colours().stroke)
	if n.bars != nil {
		s.card(n, x-padding, -y)
	} else {
		for i, line := range n.lines {
			s.text(line, 0, (float64(i)-float64(len(n.lines)-1)/2)*lineHeight, fontSize, "middle")
		}
	}
	s.printf("</g>\n")
}

// card writes a node's caption and bars, from -right to right and down from top.
func (s svg) card(n *node, right, top float64) {
	s.printf(`<g font-weight="bold">`)
	s.text(n.lines[0], 0, top+headerHeight/2+2, fontSize, "middle")
	s.printf(`</g><g font-size="%d">`, rowFontSize)
	start := n.stateWidth() - right
	full := right - percentWidth - start
	for i, b := range n.bars {
		y := top + headerHeight + (float64(i)+0.5)*rowHeight + 2
		s.text(b.state, -right, y, rowFontSize, "start")
		s.bar(start, y, full, "#fff")
		s.bar(start, y, full*b.probability, n.colours().bar)
		s.text(percent(b.probability), right, y, rowFontSize, "end")
	}
	s.printf("</g>")
}

func (s svg) bar(x, y, width float64, colour string) {
	s.printf(`<rect x="%.1f" y="%.1f" width="%.1f" height="%d" rx="2" fill="%s"/>`, x, y-barHeight/2.0, width, barHeight, colour)
}
