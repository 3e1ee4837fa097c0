package pomdpx

import (
	"slices"
	"strings"

	"github.com/juncture/juncture/format/internal/xmltree"
)

// A walk turns the paths of a decision diagram into entries of a table.
type walk struct {
	*reader
	t         *table
	scope     []*variable
	path      pattern
	templates map[string]*element
}

func (r *reader) diagram(parameter *element, t *table) {
	r.Only(parameter, "dag", "subdagtemplate")
	w := walk{r, t, t.scope, t.everything(), map[string]*element{}}
	for _, e := range parameter.All("subdagtemplate") {
		if w.templates[e.Attribute("id")] != nil {
			r.FailAt(e.Line, "two templates are named %.60q", e.Attribute("id"))
		}
		w.templates[e.Attribute("id")] = e
	}
	w.below(r.One(parameter, "dag"), 0)
}

// below follows the one child of a diagram, a template or an edge.
func (w *walk) below(holder *element, depth int) {
	w.Only(holder, "node", "subdag", "terminal")
	if len(holder.Children) != 1 {
		w.FailAt(holder.Line, "<%s> needs one <Node>, <SubDAG> or <Terminal>", holder.Name)
	} else if depth > xmltree.MaxDepth {
		w.FailAt(holder.Line, "a template includes itself, or the diagram is over %d levels deep", xmltree.MaxDepth)
	}
	if !w.spend(holder.Line, 1) {
		return
	}
	switch e := holder.Children[0]; e.Name {
	case "terminal":
		w.fill(e.Line, w.t, w.path, content{numbers: w.Floats(e, w.t.children[0].name)})
	case "node":
		w.Only(e, "edge")
		if i := w.position(e); i >= 0 {
			for _, edge := range e.Children {
				w.with(i, w.value(edge.Line, w.scope[i], edge.Attribute("val")), func() { w.below(edge, depth+1) })
			}
		}
	default:
		w.shorthand(e, depth)
	}
}

// position returns the place in the scope of the variable that e names, or fails and returns -1.
func (w *walk) position(e *element) int {
	i := slices.Index(w.scope, w.named[strings.TrimSpace(e.Attribute("var"))])
	if i < 0 {
		w.FailAt(e.Line, "%.60q is neither in <Var> nor in <Parent>", e.Attribute("var"))
	}
	return i
}

// with goes on under one value of a variable, unless the path has given it another.
func (w *walk) with(i, value int, rest func()) {
	if old := w.path[i]; (old == every || old == value) && w.spend(0, 1) {
		w.path[i] = value
		rest()
		w.path[i] = old
	}
}

func (w *walk) shorthand(e *element, depth int) {
	kind := strings.ToLower(e.Attribute("type"))
	if kind == "template" {
		if template := w.templates[e.Attribute("idref")]; template != nil {
			w.below(template, depth+1)
		} else {
			w.FailAt(e.Line, "no template is named %.60q", e.Attribute("idref"))
		}
		return
	}
	i := w.position(e)
	if i < 0 {
		return
	}
	v := w.scope[i]
	certain := func() { w.fill(e.Line, w.t, w.path, content{constant: 1}) }
	switch previous := slices.Index(w.scope, v.previous); {
	case kind == "deterministic":
		w.with(i, w.value(e.Line, v, e.Attribute("val")), certain)
	case kind == "uniform":
		w.fill(e.Line, w.t, w.path, content{constant: 1 / float64(v.values.Len())})
	case kind != "persistent":
		w.FailAt(e.Line, "the type of a <SubDAG> must be deterministic, persistent, uniform or template, and is %.40q", kind)
	case previous < 0:
		w.FailAt(e.Line, "%q can be persistent only if its previous value is in <Parent>", v.name)
	default:
		for value := 0; value < v.values.Len() && w.spend(e.Line, 1); value++ {
			w.with(previous, value, func() { w.with(i, value, certain) })
		}
	}
}
