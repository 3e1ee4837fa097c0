package net

import (
	"slices"

	"github.com/juncture/juncture/model"
)

func (r *reader) potential() {
	line := r.Line()
	child, parents := r.family()
	if r.Err() != nil {
		return
	}
	v := &r.b.Declared().Variables[child]
	var data, experience []float64
	var hasExpressions bool
	for r.Expect('{'); r.Before('}'); {
		switch r.attribute() {
		case "data":
			r.scratch = r.NestedNumbers(r.scratch[:0])
			data = r.Floats.Clone(r.scratch)
			r.Expect(';')
		case "experience":
			experience = r.NestedNumbers(nil)
			r.Expect(';')
		case "model_data":
			hasExpressions = !r.Accept('(') || !r.Accept(')')
			r.SkipPast(';')
		default:
			r.Skip(';')
		}
	}
	switch {
	case v.Kind == model.Decision:
		if len(data) > 0 && slices.Min(data) != slices.Max(data) {
			r.Warn(line, "the policy saved with decision %q is not part of the model and is not used", v.Name)
		}
		r.b.At(line).Observes(child, parents)
	case hasExpressions && (len(data) == 0 || len(data) > 1 && slices.Min(data) == slices.Max(data)): // as before tables are generated
		r.FailAt(line, "the table of %q is given by expressions (model_data), which are not supported: save the file with its tables generated", v.Name)
	case len(data) == 0:
		r.FailAt(line, "the potential of %q has no data", v.Name)
	default:
		if hasExpressions {
			r.Warn(line, "the table saved with %q is used, and its expressions (model_data) are not", v.Name)
		}
		r.b.At(line).Table(child, parents, data)
		if len(experience) > 0 && slices.Min(experience) >= 0 { // a negative entry is no count: it turns learning off
			r.b.Counts(child, experience)
		}
	}
}

// family reads the head of a potential, like "(Lawn | Rain Sprinkler)".
func (r *reader) family() (int, []int) {
	r.Expect('(')
	child, parents := r.Reference(&r.b), make([]int, 0, 16)
	if r.AtName() {
		r.Fail("%q shares a potential with %q: undirected links are not supported", r.b.Declared().Variables[child].Name, r.Text("a node"))
	}
	for r.Accept('|'); r.Before(')'); r.Accept(',') {
		parents = append(parents, r.Reference(&r.b))
	}
	return child, r.Ints.Clone(parents)
}
