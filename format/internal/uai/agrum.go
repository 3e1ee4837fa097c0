package uai

import (
	"bytes"
	"slices"
	"strconv"
)

// aGrUM lays its tables out with the first variable fastest, but for the child, and its readers expect that.
// Its files are known by their comments. They are read as the model that it held.

const (
	agrumMarkov = "# nbr Nodes" // after the number of variables
	agrumName   = "   # "       // after each scope of a Bayesian network, and before the child's name
)

// agrumMarks gathers what points to aGrUM as the writer of a Bayesian network.
type agrumMarks struct {
	comments int  // scopes that end in its style of comment
	named    bool // some comment is not the child's index, so the model was not just loaded from a UAI file
	spaces   int  // tables that end in a space
}

func (m *agrumMarks) afterScope(rest []byte, scope []int) {
	if name, found := bytes.CutPrefix(rest, []byte(agrumName)); found && len(scope) > 0 {
		m.comments++
		m.named = m.named || string(bytes.TrimSpace(name)) != strconv.Itoa(scope[len(scope)-1])
	}
}

// orderParents reverses the parents in each scope if aGrUM wrote the file. The scopes are those of all tables.
func (r *reader) orderParents(scopes [][]int) {
	matters := slices.IndexFunc(scopes, func(scope []int) bool { return r.varying(scope[:max(len(scope)-1, 0)]) > 1 })
	if r.Err() != nil || r.agrum.comments < len(scopes) || matters < 0 {
		return
	}
	const remedy = "Save the model there as BIF or XMLBIF; or remove the comments if the last parent runs fastest, as is standard"
	switch {
	case r.agrum.spaces < len(scopes):
		r.FailAt(0, "table %d is ambiguous: the comments are like those of aGrUM, in which the first parent runs fastest, but the rest of the file is not. %s", matters, remedy)
	case !r.agrum.named:
		r.FailAt(0, "table %d is ambiguous: aGrUM wrote a model that it had loaded from a UAI file, whose parents it may have read in reverse. %s", matters, remedy)
	default:
		r.Warn(0, "aGrUM wrote this file, so it is read as aGrUM reads it, with the first parent fastest; other programs will misread it")
		for _, scope := range scopes {
			slices.Reverse(scope[:len(scope)-1])
		}
	}
}

// varying counts the variables that have more than one state.
func (r *reader) varying(scope []int) (count int) {
	for _, v := range scope {
		if v < len(r.cards) && r.cards[v] > 1 {
			count++
		}
	}
	return count
}

// orderFactor gives a scope of aGrUM's, which is in no order, that of the table which comes next.
// A comment such as "# {2, 0}" follows the table's size, and starts with the fastest variable.
func (r *reader) orderFactor(table int, scope []int) {
	start := r.Mark()
	r.Count("the size of a table")
	var order []int
	for field := range bytes.FieldsFuncSeq(r.RestOfLine(), func(c rune) bool { return c < '0' || c > '9' }) {
		v, _ := strconv.Atoi(string(field))
		order = append(order, v)
	}
	if slices.Equal(slices.Sorted(slices.Values(order)), slices.Sorted(slices.Values(scope))) {
		slices.Reverse(order)
		copy(scope, order)
	} else if r.varying(scope) > 1 {
		r.Fail("table %d is ambiguous: aGrUM wrote this file, and the comment that gives the order of the table's variables is missing or does not match its scope", table)
	}
	r.Seek(start)
}
