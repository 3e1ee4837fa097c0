package native

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/juncture/juncture/format/internal/yamltree"
	"github.com/juncture/juncture/model"
)

type node = yamltree.Node

// The keys that a document or a variable may have.
var (
	topKeys = [...][]string{
		directedNetwork: {"variables", "decision_order", "memory", "previous"},
		markovNetwork:   {"variables", "factors"},
		beliefFunctions: {"variables", "masses"},
		decisionTree:    {"tree"},
		decisionProcess: {"discount", "horizon", "start", "states", "changes"},
		hiddenProcess:   {"discount", "horizon", "start", "states", "observations", "views"},
	}
	markovKeys   = []string{"states", "cuts", "label", "comment", "position"}
	variableKeys = [...][]string{
		model.Chance:   append([]string{"kind", "parents", "table", "function", "default", "noisy_max", "counts"}, markovKeys...),
		model.Decision: append([]string{"kind", "parents", "allowed"}, markovKeys...),
		model.Utility:  {"kind", "parents", "table", "default", "sum", "product", "label", "comment", "position"},
	}
	roles           = [...]string{model.Chance: "a chance variable", model.Decision: "a decision variable", model.Utility: "a utility variable"}
	allVariableKeys = append([]string{"states"}, slices.Concat(variableKeys[:]...)...) // messages cite the first
)

type reader struct {
	*yamltree.Document
	kind        kind
	equalsSigns bool // some state is named like "variable=state"
	branches    int  // of a tree, so far
	b           model.Builder
	declared    *model.Network         // so far
	states      map[int]map[string]int // of the variables that have many
}

func (r *reader) network(top yamltree.Fields) (*model.Network, []string, error) {
	r.Need(r.Root, top, "variables")
	count := top.Get("variables").Len()
	bodies, names := make([]yamltree.Fields, 0, count), make([]*node, 0, count)
	r.b.Grow(count, top.Get("factors").Len())
	for name, body := range r.Pairs(top.Get("variables"), "the name of each variable as a key") {
		names, bodies = append(names, name), append(bodies, r.declare(name, body))
	}
	for v, fields := range bodies {
		if r.Err() == nil && !r.b.Markov {
			r.about(names[v])
			r.define(v, names[v], fields)
		}
	}
	for i, factor := range r.Items(top.Get("factors"), "a list of factors") {
		r.About("factor %s", strconv.Itoa(i+1))
		r.factor(factor)
	}
	if r.About(`"decision_order"`); top.Get("decision_order") != nil {
		r.b.At(top.Get("decision_order").Line()).DecisionOrder(r.variables(top.Get("decision_order")))
	}
	if r.About(`"memory"`); top.Get("memory") != nil {
		r.b.LimitedMemory(r.Choice(top.Get("memory"), "kind of memory", "no-forgetting", "limited") == 1)
	}
	r.About(`"previous"`)
	for current, previous := range r.Pairs(top.Get("previous"), "variables as keys, each with its previous value") {
		r.b.At(current.Line()).Temporal(r.variable(previous), r.variable(current))
	}
	return r.Build(&r.b)
}

func (r *reader) about(name *node) { r.About("variable %q", name.Value) }

// declare reads all of a variable that does not depend on others, and returns its fields.
func (r *reader) declare(name, body *node) yamltree.Fields {
	r.about(name)
	fields := r.Fields(body, allVariableKeys...)
	v := model.Variable{
		Name:  r.Text(name, ""),
		Kind:  model.Kind(r.Choice(fields.Get("kind"), "kind", "chance", "decision", "utility")),
		Label: r.Text(fields.Get("label"), "text"), Comment: r.Text(fields.Get("comment"), "text"),
		Cuts: r.Numbers(fields.Get("cuts")),
	}
	keys, role := variableKeys[v.Kind], roles[v.Kind]
	switch r.kind {
	case markovNetwork:
		keys, role = markovKeys, "a variable of a Markov network"
	case beliefFunctions:
		keys, role = markovKeys, "a variable of belief functions"
	}
	for key := range fields.Keys {
		if !slices.Contains(keys, key.Value) {
			r.Fail(key, "%s cannot have %q", role, key.Value)
		}
	}
	if states := fields.Get("states"); states != nil {
		v.States = r.Strings.Make(states.Len())
		for s, state := range r.Items(states, "a list of states, like [yes, no]") {
			v.States[s] = r.Text(state, "the name of a state")
			if rest, found := strings.CutPrefix(state.Value, v.Name); found && strings.HasPrefix(rest, "=") {
				r.equalsSigns = true
			}
		}
	}
	if position := fields.Get("position"); position != nil {
		if xy := r.Numbers(position); len(xy) == 2 {
			v.Position = &model.Point{X: xy[0], Y: xy[1]}
		} else {
			r.Fail(position, "the position has %d numbers and needs 2", len(xy))
		}
	}
	r.b.At(name.Line()).Add(v)
	if fault, ok := errors.AsType[*model.SourceError](r.b.Err()); ok { // tables rely on sound lists of states
		r.FailAt(fault.Line, "%w", fault.Err)
	}
	return fields
}

// define reads how a variable of a directed model depends on others.
func (r *reader) define(v int, name *node, fields yamltree.Fields) {
	form := r.form(fields)
	parents := r.parents(fields.Get("parents"))
	if r.Err() != nil {
		return
	}
	switch kind := r.declared.Variables[v].Kind; {
	case kind == model.Decision:
		r.b.At(name.Line()).Observes(v, parents)
		r.restrictions(v, parents, fields.Get("allowed"))
	case form == "" && kind == model.Utility:
		r.Fail(name, `one of "table", "sum" and "product" is missing`)
	case form == "":
		r.Fail(name, `one of "table", "function" and "noisy_max" is missing; "table: uniform" will do until there are numbers`)
	case form == "table" && kind == model.Utility:
		r.utilities(v, parents, fields)
	case form == "table":
		r.probabilities(v, parents, fields)
	case form == "function":
		r.function(v, parents, fields)
	case form == "noisy_max":
		r.noisyMax(v, fields.Get(form))
	default:
		r.combination(v, fields.Get(form), form == "product")
	}
}

// form returns the one key that defines a variable, or "", and checks the keys that go with it.
func (r *reader) form(fields yamltree.Fields) (form string) {
	for _, key := range [...]string{"table", "function", "noisy_max", "sum", "product"} {
		if fields.Get(key) == nil {
			continue
		}
		if form != "" {
			r.Fail(fields.Get(key), "give %q or %q, not both", form, key)
		}
		form = key
	}
	hasRows := form == "table" || form == "function"
	switch {
	case form == "":
	case !hasRows && fields.Get("parents") != nil:
		r.Fail(fields.Get("parents"), `leave out "parents": they are the variables that %q names`, form)
	case !hasRows && fields.Get("default") != nil:
		r.Fail(fields.Get("default"), `%q cannot have a "default"`, form)
	case form != "table" && fields.Get("counts") != nil:
		r.Fail(fields.Get("counts"), `%q cannot have "counts"`, form)
	}
	return form
}

func (r *reader) combination(v int, n *node, product bool) {
	c := model.Combination{Product: product}
	var parts []int
	if yamltree.IsMapping(n) && !product {
		for part, weight := range r.Pairs(n, "") {
			parts, c.Weights = append(parts, r.variable(part)), append(c.Weights, r.Number(weight))
		}
	} else {
		parts = r.variables(n)
	}
	r.b.At(n.Line()).Combine(v, parts, c)
}

// variable returns the index of the variable that n names, or fails and returns 0.
func (r *reader) variable(n *node) int {
	name := r.Name(n, "the name of a variable")
	if r.Err() != nil {
		return 0 // each miss searches all names for similar ones
	}
	v, err := r.b.Find(name)
	if err != nil {
		r.Fail(n, "%w", err)
	}
	return max(v, 0)
}

func (r *reader) variables(n *node) []int {
	list := make([]int, 0, 16)
	for _, item := range r.Items(n, "a list of variables, like [a, b]") {
		list = append(list, r.variable(item))
	}
	return r.Ints.Clone(list)
}

// parents reads a list of variables whose states can be the keys of rows.
func (r *reader) parents(n *node) []int {
	list := r.variables(n)
	for _, v := range list {
		r.needStates(n, v)
	}
	return list
}

func (r *reader) needStates(n *node, v int) {
	if parent := &r.declared.Variables[v]; parent.Kind == model.Utility {
		r.Fail(n, `%q is a utility, on which only a "sum" or a "product" can depend`, parent.Name)
	}
}

// state returns the index of the state of v that n names, or fails and returns 0.
func (r *reader) state(v int, n *node) int {
	name := r.Name(n, "the name of a state")
	s, known := r.lookup(v, name)
	if !known && r.Err() == nil {
		binless := r.declared.Variables[v]
		binless.Cuts = nil // a table names its states, and takes no numbers for them
		_, err := binless.State(name)
		r.Fail(n, "%w", err)
	}
	return s
}

func (r *reader) lookup(v int, name string) (state int, known bool) {
	const few = 12 // up to this many, a search costs less than a map
	states := r.declared.Variables[v].States
	if len(states) <= few {
		state = slices.Index(states, name)
		return max(state, 0), state >= 0
	}
	index := r.states[v]
	if index == nil {
		index = make(map[string]int, len(states))
		for s, state := range states {
			index[state] = s
		}
		r.states[v] = index
	}
	state, known = index[name]
	return state, known
}
