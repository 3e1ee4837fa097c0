package xdsl

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/juncture/juncture/format/internal/xmltree"
	"github.com/juncture/juncture/internal/layout"
	"github.com/juncture/juncture/model"
)

// unnamed is what SMILE calls a network that has no name.
const unnamed = "Unnamed"

// GeNIe writes line breaks and backslashes in free text as C does.
var (
	unescape = strings.NewReplacer(`\\`, `\`, `\n`, "\n")
	escape   = strings.NewReplacer(`\`, `\\`, "\n", `\n`)
)

// An icon is how GeNIe shows a node.
type icon struct {
	label, comment string
	position       *model.Point
}

// extensions reads the network's name and comment, and returns the icons by identifier.
func (r *reader) extensions() map[string]icon {
	icons := make(map[string]icon, len(r.nodes))
	for _, extensions := range r.Root.All("extensions") {
		for _, genie := range extensions.All("genie") {
			r.b.Name = cmp.Or(genie.Attribute("name"), r.b.Name)
			r.b.Comment = r.freeText(genie, "comment")
			r.icons(genie, icons)
			if strings.HasPrefix(genie.Attribute("app"), "aGrUM") {
				r.agrum = genie
			}
		}
	}
	if r.b.Name == unnamed {
		r.b.Name = ""
	}
	return icons
}

func (r *reader) icons(sheet *xmltree.Element, icons map[string]icon) {
	for _, e := range sheet.All("node") {
		id := e.Attribute("id")
		look := icon{label: r.freeText(e, "name"), comment: r.freeText(e, "comment")}
		if look.label == id {
			look.label = ""
		}
		// Each submodel is a sheet of its own, so positions on it would overlap the others.
		if position := r.Optional(e, "position"); position != nil && sheet.Name == "genie" {
			if box := r.Floats(position, id); len(box) == 4 {
				look.position = &model.Point{X: box[0]/2 + box[2]/2, Y: box[1]/2 + box[3]/2}
			} else {
				r.FailAt(position.Line, "the <position> of %q has %d numbers and needs 4", id, len(box))
			}
		}
		icons[id] = look
	}
	for _, submodel := range sheet.All("submodel") {
		r.icons(submodel, icons)
	}
}

func (r *reader) freeText(e *xmltree.Element, name string) string {
	text := r.Optional(e, name).Text()
	if !strings.Contains(text, `\`) {
		return text
	}
	return unescape.Replace(text)
}

func (w *writer) extensions() error {
	sizes, centres, err := arrangeIcons(w.n)
	if err != nil {
		return err
	}
	w.Open("extensions")
	w.Open("genie", "version", "1.0", "app", "juncture", "name", cmp.Or(w.n.Name, unnamed))
	w.comment(w.n.Comment)
	for i := range w.n.Variables {
		v := &w.n.Variables[i]
		w.Open("node", "id", w.names.Variables[i])
		w.Text("name", escape.Replace(caption(v)))
		w.Empty("interior", "color", "e5f6f7")
		w.Empty("outline", "color", "000080")
		w.Empty("font", "color", "000000", "name", "Arial", "size", "8")
		left, right := span(centres[i].X, sizes[i].Width)
		top, bottom := span(centres[i].Y, sizes[i].Height)
		w.Text("position", fmt.Sprint(left, top, right, bottom))
		w.comment(v.Comment)
		w.Close()
	}
	return nil
}

func (w *writer) comment(text string) {
	if text != "" {
		w.Text("comment", escape.Replace(text))
	}
}

func caption(v *model.Variable) string { return cmp.Or(v.Label, v.Name) }

// span returns the whole pixels at the ends of a side, with the centre kept to half a pixel.
func span(centre, length float64) (from, to int) {
	const reach = 1e9
	twice := int(math.Round(2 * min(max(centre, -reach), reach)))
	from = (twice - int(length)) / 2
	return from, twice - from
}

// arrangeIcons gives each node a size and a place, which XDSL requires. Nodes
// without a position are laid out below those that have one.
func arrangeIcons(n *model.Network) (sizes []layout.Node, centres []layout.Point, err error) {
	const margin = 20
	var g layout.Graph
	bottom := 0.0
	for i := range n.Variables {
		v := &n.Variables[i]
		g.Nodes = append(g.Nodes, layout.Node{Width: float64(min(40+6*utf8.RuneCountInString(caption(v)), 200)), Height: 36})
		for _, parent := range v.Parents {
			g.Edges = append(g.Edges, layout.Edge{From: parent, To: i})
		}
		if v.Position != nil {
			bottom = max(bottom, v.Position.Y+margin)
		}
	}
	centres = make([]layout.Point, len(g.Nodes))
	if slices.ContainsFunc(n.Variables, func(v model.Variable) bool { return v.Position == nil }) {
		layered, err := layout.Layered(context.Background(), g)
		if err != nil {
			return nil, nil, err
		}
		centres = layered.Centres
	}
	for i := range centres {
		if p := n.Variables[i].Position; p != nil {
			centres[i] = layout.Point(*p)
		} else {
			centres[i].X += margin
			centres[i].Y += bottom + margin
		}
	}
	return g.Nodes, centres, nil
}
