package predict

import (
	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/internal/column"
)

// matchColumns settles which columns are evidence and which pass through, and how blocks are decoded.
func (r *run) matchColumns() (func() decoder, error) {
	n, names := r.tree.Network(), r.source.Columns()
	isJSON := r.source.Format() == dataset.JSONLines
	variables, err := r.variablesOf(names, isJSON)
	if err != nil {
		return nil, err
	}
	matched, types := len(names) == 0, r.source.Types()
	pass := func(c int, listed *[]string) {
		r.passed, r.types, *listed = append(r.passed, names[c]), append(r.types, types[c]), append(*listed, names[c])
	}
	for c, v := range variables {
		switch {
		case v < 0 && isJSON && sectionOf(names[c]) != "":
			matched = true
		case v < 0:
			pass(c, &r.summary.foreign)
		case r.withheld[v]:
			pass(c, &r.summary.withheld)
			fallthrough
		default:
			matched = true
		}
	}
	if !matched {
		return nil, column.Unrelated(n, names)
	}
	if isJSON {
		return r.newObjectDecoder, nil
	}
	return func() decoder { return r.newTableDecoder(variables) }, nil
}

// variablesOf lets different lines of JSON spell a variable differently; a table has one column for each.
func (r *run) variablesOf(names []string, isJSON bool) (variables []int, err error) {
	matcher := dataset.NewMatcher(r.tree.Network(), r.Missing)
	if !isJSON {
		return matcher.Variables(names)
	}
	variables = make([]int, len(names))
	for c := 0; c < len(names) && err == nil; c++ {
		variables[c], err = matcher.Variable(names[c])
	}
	return variables, err
}

func (r *run) newTableDecoder(variables []int) decoder {
	matcher := dataset.NewMatcher(r.tree.Network(), r.Missing)
	return func(j *job) error {
		if r.source.Format() != dataset.JSONLines { // those were decoded as they were taken
			if err := r.source.Decode(&j.block); err != nil {
				return err
			}
		}
		matcher.Gaps, j.columns = j.gaps, j.columns[:0]
		for c, v := range variables {
			if v < 0 || r.withheld[v] {
				j.columns = append(j.columns, j.block.Columns[c])
			} else if err := matcher.States(j.cases.States[v:], len(r.withheld), &j.block, c, v); err != nil {
				return r.source.Fault(0, err)
			}
		}
		return nil
	}
}

// passedNames returns the names under which columns pass through, given the results' own.
func (r *run) passedNames(own []string) []string {
	names, renamed := column.PassedNames(r.passed, own)
	r.summary.renamed = append(r.summary.renamed, renamed...)
	return names
}
