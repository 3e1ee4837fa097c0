package native

import (
	"slices"

	"github.com/juncture/juncture/format/internal/yamltree"
	"github.com/juncture/juncture/model"
)

func (r *reader) probabilities(v int, parents []int, fields yamltree.Fields) {
	variable, listed := &r.declared.Variables[v], fields.Get("table")
	g := grid[float64]{parents: parents, width: len(variable.States), fallback: fields.Get("default")}
	g.parse = func(n *node, row []float64) { r.distribution(v, n, row) }
	if isUniform(listed) && g.fallback == nil {
		listed, g.fallback = nil, listed
	}
	g.read(r, variable.Name, listed)
	r.b.At(fields.Get("table").Line()).Table(v, parents, g.values)
	r.b.RowLines(v, g.lines)
	if fields.Get("counts") != nil {
		counts := grid[float64]{parents: parents, width: 1, parse: r.number, implied: []float64{0}}
		counts.read(r, variable.Name, fields.Get("counts"))
		r.b.Counts(v, counts.values)
	}
}

func (r *reader) utilities(v int, parents []int, fields yamltree.Fields) {
	g := grid[float64]{parents: parents, width: 1, parse: r.number, fallback: fields.Get("default")}
	g.read(r, r.declared.Variables[v].Name, fields.Get("table"))
	r.b.At(fields.Get("table").Line()).Table(v, parents, g.values)
}

func (r *reader) function(v int, parents []int, fields yamltree.Fields) {
	g := grid[int]{parents: parents, width: 1, fallback: fields.Get("default")}
	g.parse = func(n *node, row []int) { row[0] = r.state(v, n) }
	g.read(r, r.declared.Variables[v].Name, fields.Get("function"))
	r.b.At(fields.Get("function").Line()).Function(v, parents, g.values)
}

func (r *reader) restrictions(v int, parents []int, n *node) {
	if n == nil {
		return
	}
	variable := &r.declared.Variables[v]
	g := grid[bool]{parents: parents, width: len(variable.States), implied: slices.Repeat([]bool{true}, len(variable.States))}
	g.parse = func(n *node, row []bool) {
		for _, option := range r.Items(n, "a list of options") {
			row[r.state(v, option)] = true
		}
	}
	g.read(r, variable.Name, n)
	r.b.Restrict(v, g.values)
	r.b.RowLines(v, g.lines)
}

func (r *reader) factor(n *node) {
	fields := r.Fields(n, "scope", "table", "default")
	r.Need(n, fields, "scope", "table")
	scope := r.variables(fields.Get("scope"))
	if r.Err() != nil {
		return
	}
	g, name := grid[float64]{width: 1, parse: r.number, fallback: fields.Get("default")}, ""
	if last := len(scope) - 1; last >= 0 {
		variable := &r.declared.Variables[scope[last]]
		g.parents, g.width, g.parse, name = scope[:last], len(variable.States), r.Row, variable.Name
	}
	g.read(r, name, fields.Get("table"))
	r.b.At(n.Line()).Factor(scope, g.values)
}

func (r *reader) noisyMax(v int, n *node) {
	variable := &r.declared.Variables[v]
	fields := r.Fields(n, "strongest", "leak", "causes")
	r.Need(n, fields, "strongest", "causes")
	width, strongest := len(variable.States), r.state(v, fields.Get("strongest"))
	if strongest != 0 && strongest != width-1 {
		r.Fail(fields.Get("strongest"), "the strongest state must be the first or the last, with the states listed in order of strength")
	}
	effect := func(n *node, row []float64) {
		if width != 2 || !yamltree.IsScalar(n) || isUniform(n) {
			r.distribution(v, n, row)
			return
		}
		p := r.Number(n)
		if p < 0 || p > 1 {
			r.Expected(n, "a probability from 0 to 1")
		}
		row[strongest], row[1-strongest] = p, 1-p
	}
	m := model.NoisyMax{FirstStrongest: strongest == 0, Leak: make([]float64, width)}
	none := noEffect(width, m.FirstStrongest)
	var parents []int
	var lines []int32
	for cause, rows := range r.Pairs(fields.Get("causes"), "the name of each cause as a key") {
		parent := r.variable(cause)
		r.needStates(cause, parent)
		g := grid[float64]{parents: []int{parent}, width: width, parse: effect, implied: none}
		g.read(r, variable.Name, rows)
		parents, m.Effects, lines = append(parents, parent), append(m.Effects, g.values), append(lines, g.lines...)
	}
	if leak := fields.Get("leak"); leak != nil {
		effect(leak, m.Leak)
		lines = append(lines, int32(leak.Line()))
	} else {
		m.Leak = none
	}
	r.b.At(n.Line()).NoisyMax(v, parents, m)
	r.b.RowLines(v, lines)
}

// noEffect is the row of a noisy-MAX that is certain of the weakest state.
func noEffect(width int, firstStrongest bool) []float64 {
	row := make([]float64, width)
	if firstStrongest {
		row[width-1] = 1
	} else {
		row[0] = 1
	}
	return row
}
