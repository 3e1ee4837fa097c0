package draw

import (
	"github.com/juncture/juncture/internal/layout"
	"github.com/juncture/juncture/model"
)

// A nodeStyle is the look of a kind of node, in SVG and DOT alike.
type nodeStyle struct {
	shape   layout.Shape
	radius  float64 // of a box's corners
	colours palette
}

type palette struct{ fill, stroke, bar string }

var (
	blue   = palette{"#eaf2fd", "#5b84b8", "#3b7dd8"}
	green  = palette{"#e7f6ec", "#4f9468", "#3f9e63"}
	purple = palette{"#f3ecfb", "#8a6bb5", "#8a5fc7"}
	grey   = palette{"#f6f7f9", "#a4adb8", "#8b95a1"}
	amber  = palette{"#fdf0d5", "#c98a1b", "#e39b17"} // evidence

	kindStyles = [...]*nodeStyle{
		model.Chance:   {layout.Oval, 0, blue},
		model.Decision: {layout.Box, 0, green},
		model.Utility:  {layout.Diamond, 0, purple},
	}
	cardStyle      = &nodeStyle{layout.Box, 8, blue} // a variable with bars
	auxiliaryStyle = &nodeStyle{layout.Oval, 0, grey}
	cliqueStyle    = &nodeStyle{layout.Box, 14, blue}
	separatorStyle = &nodeStyle{layout.Box, 0, grey}
)

func (n *node) colours() palette {
	if n.observed {
		return amber
	}
	return n.style.colours
}

// A linkStyle is the look of a kind of link, and its part in the layout.
type linkStyle struct {
	downward, arrow bool
	colour          string
	dashes          dashes
	legend          string // explains the style below the drawing
}

// dashes is one pattern in each format's own terms.
type dashes struct{ svg, dot string }

const (
	inkColour  = "#1f2937"
	linkColour = "#6b7785"
)

// hubColours tell apart the bundles of arcs that leave variables with many children.
var hubColours = [...]string{"#2f6fc4", "#c2503f", "#1f8f5f", "#8a5fc7", "#b9770e", "#12909f", "#c04d94", "#6f8a1c"}

var (
	solid  = dashes{"none", "solid"}
	dashed = dashes{"6 4", "dashed"}
	dotted = dashes{"2 3", "dotted"}

	arcStyle         = &linkStyle{downward: true, arrow: true, colour: linkColour, dashes: solid}
	informationStyle = &linkStyle{downward: true, arrow: true, colour: linkColour, dashes: dashed}
	plainArcStyle    = &linkStyle{downward: true, colour: linkColour, dashes: solid}
	plainStyle       = &linkStyle{colour: linkColour, dashes: solid}
	moralStyle       = &linkStyle{colour: "#1f8f5f", dashes: dashed, legend: "moral link"}
	fillInStyle      = &linkStyle{colour: "#d1453b", dashes: dotted, legend: "fill-in"}
)
