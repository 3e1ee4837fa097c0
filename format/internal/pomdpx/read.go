// Package pomdpx reads POMDPX, the factored XML format of the SARSOP solver, with its tables and
// its decision diagrams. The variables are multiplied out: a state, an action or an observation is
// named by its variables' values with commas between them, and the last variable changes fastest.
// Fully observed variables come first, and form the model's views.
package pomdpx

import (
	"slices"
	"strconv"
	"strings"

	"github.com/juncture/juncture/format/internal/xmltree"
	"github.com/juncture/juncture/internal/distribution"
	"github.com/juncture/juncture/mdp"
	"github.com/juncture/juncture/model"
	"github.com/juncture/juncture/pomdp"
)

// MaxImplied bounds the table rows, table entries and transitions that a file may stand for, all told.
const MaxImplied = 1 << 25

type element = xmltree.Element

// A role is the part that a variable plays in one step.
type role int

const (
	before role = 1 << iota // a state variable's previous value
	after
	action
	observation
	reward
)

type variable struct {
	name     string
	role     role
	values   mdp.Names
	numerals bool      // some value is named by a number, so a number is not taken for an index
	previous *variable // of a state variable's current value
	value    int       // while the model is multiplied out
}

type reader struct {
	*xmltree.Document
	named    map[string]*variable
	roles    map[role][]*variable
	observed int // how many state variables are fully observed
	implied  int
	limit    int // on implied
	rescaled distribution.Rescaled
}

// Read parses a file. It returns the process behind the observations, the POMDP, and any warnings.
// The file's name is for messages.
// The limit stands in for [MaxImplied] if it is lower.
func Read(file string, data []byte, limit int) (*mdp.Model, *pomdp.Model, []string, error) {
	r := reader{limit: min(limit, MaxImplied), Document: xmltree.Parse(file, data, "pomdpx"), named: map[string]*variable{}, roles: map[role][]*variable{}}
	r.Only(r.Root, "description", "discount", "variable", "initialstatebelief", "statetransitionfunction", "obsfunction", "rewardfunction")
	var b pomdp.Builder
	b.File, b.Name = file, r.Root.Attribute("id")
	for _, e := range r.Root.All("description") {
		b.Comment = strings.TrimSpace(b.Comment + "\n" + e.Text())
	}
	discount := r.One(r.Root, "discount")
	if numbers := r.Floats(discount, "the model"); len(numbers) == 1 && numbers[0] > 0 && numbers[0] <= 1 {
		b.Discount = numbers[0]
	} else {
		r.FailAt(discount.Line, "the discount must be one number above 0 and at most 1")
	}
	r.declare(r.One(r.Root, "variable"))
	if r.Err() == nil {
		r.expand(&b)
	}
	if r.Err() != nil {
		return nil, nil, nil, r.Err()
	}
	m, err := b.Build()
	if err != nil {
		return nil, nil, nil, err
	}
	return m.Model, m, append(r.rescaled.Warnings(file), b.Warnings()...), nil
}

// spend reports whether the file may stand for count more things, and fails if not.
func (r *reader) spend(line, count int) bool {
	if r.implied += count; r.implied > r.limit {
		r.FailAt(line, "%w: a POMDPX file may stand for at most %d rows, entries and transitions", model.ErrLimit, r.limit)
	}
	return r.Err() == nil
}

func (r *reader) declare(list *element) {
	r.Only(list, "statevar", "actionvar", "obsvar", "rewardvar")
	var hidden []*element
	for _, e := range list.Children {
		switch e.Name {
		case "statevar":
			switch flag := strings.ToLower(strings.TrimSpace(e.Attribute("fullyObs"))); flag {
			case "true", "1":
				r.addState(e)
				r.observed++
			case "false", "0", "":
				hidden = append(hidden, e)
			default:
				r.FailAt(e.Line, "fullyObs must be true or false, and is %.40q", flag)
			}
		case "actionvar":
			r.add(e, "vname", action, r.values(e, "a"))
		case "obsvar":
			r.add(e, "vname", observation, r.values(e, "o"))
		default:
			r.add(e, "vname", reward, mdp.Numbered(1))
		}
	}
	for _, e := range hidden {
		r.addState(e)
	}
	if len(r.roles[before]) == 0 || len(r.roles[action]) == 0 {
		r.FailAt(list.Line, "a model needs at least one <StateVar> and one <ActionVar>")
	}
}

func (r *reader) addState(e *element) {
	values := r.values(e, "s")
	previous := r.add(e, "vnamePrev", before, values)
	r.add(e, "vnameCurr", after, values).previous = previous
}

func (r *reader) add(e *element, attribute string, role role, values mdp.Names) *variable {
	v := &variable{name: strings.TrimSpace(e.Attribute(attribute)), role: role, values: values}
	if v.name == "" {
		r.FailAt(e.Line, "<%s> has no %s", e.Name, attribute)
	} else if r.named[v.name] != nil {
		r.FailAt(e.Line, "two variables are named %.60q", v.name)
	}
	for _, list := range e.All("valueenum") {
		v.numerals = slices.ContainsFunc(strings.Fields(list.Text()), func(name string) bool {
			_, err := strconv.Atoi(name)
			return err == nil
		})
	}
	r.named[v.name], r.roles[role] = v, append(r.roles[role], v)
	return v
}

// values reads a variable's values. Those that are only counted are named by a letter and their index.
func (r *reader) values(e *element, letter string) mdp.Names {
	r.Only(e, "valueenum", "numvalues")
	if len(e.Children) != 1 {
		r.FailAt(e.Line, "<%s> needs either <ValueEnum> or <NumValues>", e.Name)
		return mdp.Numbered(1)
	}
	given := e.Children[0]
	if given.Name == "numvalues" {
		n, err := strconv.ParseUint(given.Text(), 10, 31)
		if err != nil || n == 0 {
			r.FailAt(given.Line, "<NumValues> must be a whole number from 1 to %d, and is %.40q", MaxImplied, given.Text())
		}
		r.spend(given.Line, int(min(n, MaxImplied+1)))
		return mdp.Generated(int(n), func(i int) string { return letter + strconv.Itoa(i) })
	}
	names := strings.Fields(given.Text())
	if len(names) == 0 {
		r.FailAt(given.Line, "<ValueEnum> is empty")
	}
	sorted := slices.Sorted(slices.Values(names))
	for i := 1; i < len(sorted); i++ {
		if sorted[i] == sorted[i-1] {
			r.FailAt(given.Line, "the value %.60q is listed twice", sorted[i])
		}
	}
	return mdp.Listed(names...)
}

// variables returns those that an element lists, each of which must have one of the roles.
func (r *reader) variables(e *element, roles role, rule string) (list []*variable) {
	names := strings.Fields(e.Text())
	if len(names) == 1 && names[0] == "null" {
		return nil
	}
	for _, name := range names {
		switch v := r.named[name]; {
		case r.Err() != nil:
		case v == nil:
			r.FailAt(e.Line, "no variable is named %.60q", name)
		case v.role&roles == 0:
			r.FailAt(e.Line, "%q cannot be in this <%s>: %s", name, e.Name, rule)
		case slices.Contains(list, v):
			r.FailAt(e.Line, "%q is listed twice", name)
		default:
			list = append(list, v)
		}
	}
	return list
}

// value returns the index of a value, given by its name or its number, or fails and returns 0.
func (r *reader) value(line int, v *variable, name string) int {
	if name != "" && name[0] <= '9' && !v.numerals { // a failed conversion is slow
		if i, err := strconv.Atoi(name); err == nil && i >= 0 && i < v.values.Len() {
			return i
		}
	}
	if r.Err() != nil {
		return 0 // each miss searches for similar names
	}
	i, err := v.values.Find("value", name)
	if err != nil {
		r.FailAt(line, "in %q, %w", v.name, err)
	}
	return i
}

// size returns the number of joint values, or more than MaxImplied.
func size(variables []*variable) int {
	n := int64(1)
	for _, v := range variables {
		n = min(n*int64(v.values.Len()), MaxImplied+1)
	}
	return int(n)
}

// index returns the joint value that the variables have.
func index(variables []*variable) (i int) {
	for _, v := range variables {
		i = i*v.values.Len() + v.value
	}
	return i
}

// assign gives the variables a joint value.
func assign(variables []*variable, i int) {
	for _, v := range slices.Backward(variables) {
		i, v.value = i/v.values.Len(), i%v.values.Len()
	}
}

// joint returns the names of the joint values. A comma inside a value is escaped, so that they differ.
func joint(variables []*variable) mdp.Names {
	switch len(variables) {
	case 0:
		return mdp.Listed("none")
	case 1:
		return variables[0].values
	}
	escape := strings.NewReplacer(`\`, `\\`, ",", `\,`)
	return mdp.Generated(size(variables), func(i int) string {
		parts := make([]string, len(variables))
		for k, v := range slices.Backward(variables) {
			i, parts[k] = i/v.values.Len(), escape.Replace(v.values.Name(i%v.values.Len()))
		}
		return strings.Join(parts, ",")
	})
}
