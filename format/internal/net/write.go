package net

import (
	"io"
	"slices"
	"strings"

	"github.com/juncture/juncture/format/internal/emit"
	"github.com/juncture/juncture/format/internal/lex"
	"github.com/juncture/juncture/format/internal/rename"
	"github.com/juncture/juncture/model"
)

type writer struct {
	*emit.Writer
	n        *model.Network
	names    rename.Names
	requoted bool
}

// Write writes a Bayesian network or an influence diagram, with compact variables
// as full tables and sums of utilities as scaled tables. The notes say what was renamed or left out.
func Write(w io.Writer, n *model.Network) (notes []string, err error) {
	if n, notes, err = emit.WithoutSums(n, "Hugin NET"); err != nil {
		return nil, err
	}
	out, err := emit.New(w, n, "Hugin NET", model.Decisions|model.Labels|model.Comments|model.Positions|model.Counts)
	if err != nil {
		return nil, err
	}
	file := writer{Writer: out, n: n, names: rename.Network(n, nodeName, singleQuoted)}
	file.Print("net\n{\n")
	file.text("name", n.Name)
	file.text("HR_Desc", n.Comment)
	file.Print("}\n")
	for v, position := range positions(n) {
		file.node(v, position)
	}
	for v := range n.Variables {
		file.potential(v)
	}
	notes = append(notes, file.names.Notes...)
	if file.requoted {
		notes = append(notes, "double quotes in labels and comments are written as single quotes")
	}
	return file.Finish(notes...)
}

// nodeName also avoids the words that pyAgrum reserves.
func nodeName(name string) string {
	switch name {
	case "net", "node", "potential", "data", "experience":
		return name + "_"
	}
	return rename.Identifier(name)
}

// singleQuoted is needed because other readers end a string at any double quote, escaped or not.
func singleQuoted(text string) string { return strings.ReplaceAll(text, `"`, "'") }

// positions returns where Hugin draws each variable.
func positions(n *model.Network) []*model.Point {
	all := make([]*model.Point, len(n.Variables))
	for v := range all {
		all[v] = emit.Pixel(n.Variables[v].Position)
	}
	flip(slices.DeleteFunc(slices.Clone(all), func(p *model.Point) bool { return p == nil }))
	return all
}

func (w *writer) text(attribute, text string) {
	if text != "" {
		w.requoted = w.requoted || singleQuoted(text) != text
		w.Print("  ", attribute, " = ", lex.Quote(singleQuoted(text)), ";\n")
	}
}

var keywords = [...]string{model.Chance: "node", model.Decision: "decision", model.Utility: "utility"}

func (w *writer) node(index int, position *model.Point) {
	v, name := &w.n.Variables[index], w.names.Variables[index]
	w.Print("\n", keywords[v.Kind], " ", name, "\n{\n")
	w.text("label", emit.Label(v, name))
	w.text("HR_Desc", v.Comment)
	if position != nil {
		w.Print("  position = (")
		w.Numbers([]float64{position.X, position.Y}, " ")
		w.Print(");\n")
	}
	if v.Kind != model.Utility {
		w.Print("  states = (")
		for _, state := range w.names.States[index] {
			w.Print(" ", lex.Quote(state))
		}
		w.Print(" );\n")
	}
	w.Print("}\n")
}

func (w *writer) potential(index int) {
	v := &w.n.Variables[index]
	w.Print("\npotential ")
	w.Family(index, w.names.Variables, " ")
	w.Print("\n{\n")
	cards := w.n.Cards(v.Parents)
	switch v.Kind {
	case model.Chance:
		w.table("data", w.Table(index), append(cards, len(v.States)))
	case model.Utility:
		w.table("data", v.Table, cards)
	}
	if v.Counts != nil {
		w.table("experience", v.Counts, cards)
	}
	w.Print("}\n")
}

// table writes one level of parentheses for each of cards, and at least one, with a row on each line.
func (w *writer) table(attribute string, values []float64, cards []int) {
	if len(cards) == 0 {
		cards = []int{1}
	}
	last := len(cards) - 1
	states, opened := make([]int, last), len(cards)
	before := "  " + attribute + " = "
	for row := range slices.Chunk(values, cards[last]) {
		w.Print(before, strings.Repeat("(", opened))
		w.Numbers(row, " ")
		opened = 1
		for i := last - 1; i >= 0; i-- {
			if states[i]++; states[i] < cards[i] {
				break
			}
			states[i], opened = 0, opened+1
		}
		w.Print(strings.Repeat(")", opened))
		before = "\n    "
	}
	w.Print(";\n")
}
