package draw

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/juncture/juncture/decision/tree"
	"github.com/juncture/juncture/internal/layout"
	"github.com/juncture/juncture/model"
)

// MaxTreeNodes is the size of the largest decision tree that is drawn.
const MaxTreeNodes = 5000

// A TreeDrawing is a decision tree with its values and its best branches, ready to be written.
type TreeDrawing struct {
	title string
	spots []spot // each before those that follow from it
	ends  int
}

// A spot is a node, with the branch that leads to it.
type spot struct {
	parent, depth int
	row           float64
	kind          model.Kind // an end counts as a utility
	name, value   string
	branch, note  string // above and below the line
	best, dropped bool   // of an option
	followed      bool
}

// DecisionTree draws a solved tree from left to right: decisions as squares, chance as circles and ends as diamonds.
func DecisionTree(title string, s *tree.Solution) (*TreeDrawing, error) {
	if s.Nodes > MaxTreeNodes {
		return nil, fmt.Errorf("%w: the tree has %d nodes, and at most %d are drawn; findings select a part of it", model.ErrLimit, s.Nodes, MaxTreeNodes)
	}
	d := &TreeDrawing{title: shorten(title, longestTooltip)}
	d.add(&s.Root, spot{parent: -1})
	return d, nil
}

// add gives each end a row, and puts each fork midway between its outer branches. It returns v's row.
func (d *TreeDrawing) add(v *tree.Valued, s spot) float64 {
	s.kind, s.name, s.value, s.followed = model.Chance, shorten(v.Name, longestCaption), figure(v.Value), v.Followed
	if len(v.Next) == 0 {
		s.kind, s.name, s.row = model.Utility, "", float64(d.ends)
		d.ends++
	} else if v.Decision {
		s.kind = model.Decision
	}
	at := len(d.spots)
	d.spots = append(d.spots, s)
	var first float64
	for i := range v.Next {
		next := &v.Next[i]
		var notes []string
		if !v.Decision {
			notes = append(notes, percent(next.Chance))
		}
		if next.Payoff != 0 && (len(next.Next) > 0 || next.Payoff != next.Value) {
			notes = append(notes, "pays "+figure(next.Payoff))
		}
		row := d.add(next, spot{
			parent: at, depth: s.depth + 1, branch: shorten(next.Branch, longestCaption), note: strings.Join(notes, ", "),
			best: next.Best, dropped: v.Decision && !next.Best,
		})
		if i == 0 {
			first = row
		}
		d.spots[at].row = (first + row) / 2
	}
	return d.spots[at].row
}

// figure prints an amount to about six digits, without an exponent unless it is extreme.
func figure(x float64) string {
	switch size := math.Abs(x); {
	case math.IsInf(x, 0):
		return "ruin"
	case size >= 1e5 && size < 1e15:
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', 6, 64)
}

// line returns the look of the branch that leads to s.
func (s *spot) line() (colour string, width float64, pattern dashes) {
	switch {
	case s.dropped:
		return grey.stroke, 1.2, dashed
	case s.best && s.followed:
		return green.bar, 3.2, solid
	case s.best:
		return green.bar, 1.6, solid
	}
	return linkColour, 1.2, solid
}

// Measures of a tree, in pixels.
const (
	endGap     = 42 // between rows
	markRadius = 8
	fanWidth   = 34 // in which branches spread
	textRise   = 10 // from a line to the middle of the text beside it
)

// columns returns for each depth where the nodes lie and where their branches turn level, and the width of the picture.
func (d *TreeDrawing) columns() (xs, knees []float64, width float64) {
	const boldness = 1.08
	var labels, halves []float64 // by depth: the widest text on a branch, and half the widest on a fork
	for _, s := range d.spots {
		if s.depth == len(labels) {
			labels, halves = append(labels, 0), append(halves, markRadius)
		}
		labels[s.depth] = max(labels[s.depth], textWidth(s.branch, fontSize), textWidth(s.note, rowFontSize))
		if s.kind != model.Utility {
			halves[s.depth] = max(halves[s.depth], textWidth(s.name, rowFontSize)/2, boldness*textWidth(s.value, rowFontSize)/2)
		}
	}
	xs, knees = []float64{halves[0]}, []float64{0}
	for depth := 1; depth < len(labels); depth++ {
		knees = append(knees, xs[depth-1]+halves[depth-1]+fanWidth)
		xs = append(xs, knees[depth]+labels[depth]+padding+halves[depth])
	}
	for _, s := range d.spots {
		width = max(width, xs[s.depth]+2*markRadius+boldness*textWidth(s.value, fontSize))
	}
	return xs, knees, width
}

// WriteSVG writes the tree as a self-contained picture.
func (d *TreeDrawing) WriteSVG(ctx context.Context, w io.Writer) error {
	out := svg{bufio.NewWriter(w)}
	xs, knees, width := d.columns()
	y := func(s *spot) float64 { return (s.row + 0.5) * endGap }
	out.open(d.title, math.Ceil(width)+2*margin, float64(d.ends*endGap)+2*margin)
	for _, best := range []bool{false, true} { // branches share their start, where the best must lie on top
		for i := 1; i < len(d.spots); i++ {
			if s, from := &d.spots[i], &d.spots[d.spots[i].parent]; s.best == best {
				out.branch(s, layout.Point{X: xs[from.depth], Y: y(from)}, layout.Point{X: xs[s.depth], Y: y(s)}, knees[s.depth])
			}
		}
	}
	for i := range d.spots {
		out.spot(&d.spots[i], xs[d.spots[i].depth], y(&d.spots[i]))
	}
	out.printf("</svg>\n")
	if err := ctx.Err(); err != nil {
		return err
	}
	return out.Flush()
}

func (s svg) branch(at *spot, from, to layout.Point, knee float64) {
	colour, thickness, pattern := at.line()
	s.printf(`<path d="M%.1f %.1fH%.1fL%.1f %.1fH%.1f" fill="none" stroke="%s" stroke-width="%g" stroke-dasharray="%s" stroke-linejoin="round"/>`,
		from.X, from.Y, knee-fanWidth+padding/2, knee, to.Y, to.X, colour, thickness, pattern.svg)
	s.text(at.branch, knee+padding/2, to.Y-textRise, fontSize, "start")
	s.printf(`<g font-size="%d" fill="%s">`, rowFontSize, linkColour)
	s.text(at.note, knee+padding/2, to.Y+textRise, rowFontSize, "start")
	s.printf("</g>\n")
}

func (s svg) spot(at *spot, x, y float64) {
	s.printf(`<g transform="translate(%.1f %.1f)">`, x, y)
	switch at.kind {
	case model.Decision:
		s.printf(`<rect x="%d" y="%[1]d" width="%d" height="%[2]d"`, -markRadius, 2*markRadius)
	case model.Chance:
		s.printf(`<circle r="%d"`, markRadius)
	default:
		s.printf(`<path d="M%d 0L0 %[1]d %d 0 0 %[2]dz"`, -markRadius, markRadius)
	}
	colours := kindStyles[at.kind].colours
	s.printf(` fill="%s" stroke="%s"/>`, colours.fill, colours.stroke)
	if at.kind == model.Utility {
		s.text(at.value, markRadius+padding/2, 0, fontSize, "start")
	} else {
		s.printf(`<g font-size="%d">`, rowFontSize)
		s.text(at.name, 0, -2*markRadius, rowFontSize, "middle")
		s.printf(`<g font-weight="bold">`)
		s.text(at.value, 0, 2*markRadius+1, rowFontSize, "middle")
		s.printf("</g></g>")
	}
	s.printf("</g>\n")
}

// WriteDOT writes the tree in the language of Graphviz, which does its own layout.
func (d *TreeDrawing) WriteDOT(w io.Writer) error {
	label := func(above, below string) string {
		if above == "" || below == "" {
			return escapeDOT(above + below)
		}
		return escapeDOT(above) + `\n` + escapeDOT(below)
	}
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "digraph \"%s\" {\n  rankdir=LR;\n  ordering=out;\n", escapeDOT(d.title))
	fmt.Fprintf(out, "  node [fontname=\"Helvetica\", fontcolor=%q];\n  edge [fontname=\"Helvetica\", dir=none];\n", inkColour)
	for i, s := range d.spots {
		style := kindStyles[s.kind]
		fmt.Fprintf(out, "  n%d [label=\"%s\", %s, fillcolor=%q, color=%q];\n", i, label(s.name, s.value), style.dotShape(), style.colours.fill, style.colours.stroke)
		if colour, width, pattern := s.line(); s.parent >= 0 {
			fmt.Fprintf(out, "  n%d -> n%d [label=\"%s\", color=%q, penwidth=%g, style=%s];\n", s.parent, i, label(s.branch, s.note), colour, width, pattern.dot)
		}
	}
	out.WriteString("}\n")
	return out.Flush()
}
