package native

import (
	"errors"
	"slices"
	"strconv"

	"github.com/juncture/juncture/belief"
	"github.com/juncture/juncture/format/internal/yamltree"
	"github.com/juncture/juncture/model"
)

func (r *reader) beliefs(top yamltree.Fields) (*belief.Model, error) {
	r.Need(r.Root, top, "variables", "masses")
	for name, body := range r.Pairs(top.Get("variables"), "the name of each variable as a key") {
		r.declare(name, body)
	}
	r.About("")
	var masses []belief.Mass
	var lines []int
	for i, item := range r.Items(top.Get("masses"), "a list of mass functions") {
		r.About("mass function %s", strconv.Itoa(i+1))
		masses, lines = append(masses, r.mass(item)), append(lines, item.Line())
	}
	frame, _, err := r.Build(&r.b)
	if err != nil {
		return nil, err
	}
	m, err := belief.New(frame, masses...)
	if fault, ok := errors.AsType[*belief.MassError](err); ok {
		return nil, &model.SourceError{File: r.b.File, Line: lines[fault.Index], Err: err}
	}
	return m, err
}

func (r *reader) mass(n *node) belief.Mass {
	fields := r.Fields(n, "scope", "focal", "comment")
	r.Need(n, fields, "scope", "focal")
	r.Text(fields.Get("comment"), "text")
	m := belief.Mass{Scope: r.variables(fields.Get("scope"))}
	if r.Err() != nil || len(m.Scope) == 0 {
		return m
	}
	if _, err := model.TableSize(r.declared.Cards(m.Scope)...); err != nil {
		r.Fail(fields.Get("scope"), "%w", err)
	}
	for _, item := range r.Items(fields.Get("focal"), "a list of sets with their masses") {
		focal := r.Fields(item, "set", "mass")
		r.Need(item, focal, "set", "mass")
		if r.Err() == nil {
			m.Focal = append(m.Focal, belief.Focal{Set: r.set(m.Scope, focal.Get("set")), Mass: r.Number(focal.Get("mass"))})
		}
	}
	return m
}

// set reads a set of configurations of scope, as their cells.
func (r *reader) set(scope []int, n *node) (cells []int) {
	if yamltree.IsWord(n, "all") {
		return r.box(scope, n, nil)
	}
	if yamltree.IsMapping(n) {
		return r.box(scope, n, r.bounds(scope, n))
	}
	for _, part := range r.Items(n, `a set, like [a, b] or {rain: yes}, or "all"`) {
		if len(scope) == 1 && yamltree.IsScalar(part) {
			cells = append(cells, r.state(scope[0], part))
		} else {
			cells = append(cells, r.box(scope, part, r.bounds(scope, part))...)
		}
	}
	return cells
}

// bounds reads the states that a mapping allows each variable that it names.
func (r *reader) bounds(scope []int, n *node) map[int][]int {
	allowed := map[int][]int{}
	for key, value := range r.Pairs(n, "variables with their states, like {rain: yes}") {
		v := r.variable(key)
		if _, repeated := allowed[v]; repeated {
			r.Fail(key, "%q is given twice", key.Value)
		} else if !slices.Contains(scope, v) {
			r.Fail(key, "%q is not in the scope", key.Value)
		}
		if allowed[v] = []int{}; !yamltree.IsList(value) {
			allowed[v] = []int{r.state(v, value)}
			continue
		}
		for _, state := range r.Items(value, "") {
			allowed[v] = append(allowed[v], r.state(v, state))
		}
	}
	return allowed
}

// box returns the cells in which each variable has an allowed state. One that is not listed may have any.
func (r *reader) box(scope []int, n *node, allowed map[int][]int) []int {
	cells := []int{0}
	for _, v := range scope {
		variable := &r.declared.Variables[v]
		states, listed := allowed[v]
		for s := 0; !listed && s < len(variable.States); s++ {
			states = append(states, s)
		}
		if !r.Reserve(n.Line(), len(cells)*len(states), variable.Name) {
			return nil
		}
		longer := make([]int, 0, len(cells)*len(states))
		for _, cell := range cells {
			for _, s := range states {
				longer = append(longer, cell*len(variable.States)+s)
			}
		}
		cells = longer
	}
	return cells
}
