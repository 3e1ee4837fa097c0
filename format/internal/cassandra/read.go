// Package cassandra reads Anthony Cassandra's text format for MDPs and POMDPs, as used by pomdp-solve.
package cassandra

import (
	"slices"
	"strconv"
	"strings"

	"github.com/juncture/juncture/format/internal/lex"
	"github.com/juncture/juncture/internal/distribution"
	"github.com/juncture/juncture/mdp"
	"github.com/juncture/juncture/model"
	"github.com/juncture/juncture/pomdp"
)

// MaxImplied is how many entries wildcards and words such as uniform may imply, on top of one for each byte of the file.
const MaxImplied = 1 << 24

// all is the index of a wildcard.
const all = -1

// An axis is the states, the actions or the observations.
type axis struct {
	what     string
	names    mdp.Names
	listed   map[string]int
	numerals bool // some name is a whole number, so no number is taken for an index
}

type reader struct {
	*lex.Scanner
	b                             mdp.Builder
	states, actions, observations axis
	transitions, sights           distributions
	rewards                       rewards
	limit, allowance              int
	declared                      []string
	numbers                       []float64
}

// Read parses a file, and returns its model and any warnings. If the file declares observations,
// hidden is the whole model and m is the process behind it; otherwise hidden is nil.
// Later lines replace earlier ones. The file's name is for messages.
// The limit stands in for [MaxImplied] if it is lower.
func Read(file string, data []byte, limit int) (m *mdp.Model, hidden *pomdp.Model, warnings []string, err error) {
	limit = min(limit, MaxImplied)
	r := reader{
		Scanner: lex.New(file, data, lex.Syntax{Punctuation: ":*", Comment: '#'}),
		b:       mdp.Builder{File: file},
		states:  axis{what: "state"}, actions: axis{what: "action"}, observations: axis{what: "observation"},
		limit: limit, allowance: limit + len(data),
	}
	for r.Peek() != lex.End {
		r.statement()
	}
	r.need(0, &r.states, &r.actions)
	if r.Err() != nil {
		return nil, nil, nil, r.Err()
	}
	return r.build()
}

func (r *reader) statement() {
	line := r.Line()
	switch {
	case r.Keyword("T"):
		r.need(line, &r.states, &r.actions)
		r.distribution(&r.transitions, &r.states, line)
	case r.Keyword("O"):
		r.need(line, &r.states, &r.actions, &r.observations)
		r.distribution(&r.sights, &r.observations, line)
	case r.Keyword("R"):
		r.need(line, &r.states, &r.actions)
		r.reward(line)
	case r.Keyword("start"):
		r.need(line, &r.states)
		r.start(line)
	case r.heading("discount"):
		if r.b.Discount = r.Number(); !(r.b.Discount > 0 && r.b.Discount <= 1) {
			r.FailAt(line, "the discount must be above 0 and at most 1, but is %g", r.b.Discount)
		}
	case r.heading("values"):
		if r.b.Costs = r.Keyword("cost") || r.Keyword("costs"); !r.b.Costs && !r.Keyword("reward") && !r.Keyword("rewards") {
			r.Expected(`"reward" or "cost"`)
		}
	case r.heading("states"):
		r.declare(&r.states, line)
	case r.heading("actions"):
		r.declare(&r.actions, line)
		count := r.actions.names.Len()
		r.transitions.entries.actions, r.sights.entries.actions, r.rewards.wide.actions = count, count, count
	case r.heading("observations"):
		if r.rewards.cells != nil {
			r.FailAt(line, "the observations must be declared before any reward")
		}
		r.declare(&r.observations, line)
	case r.AtNumber():
		r.Fail("there are more numbers than the entry above has places for")
	default:
		r.Expected("T, O, R, start, discount, values, states, actions or observations")
	}
}

// heading reads a word and its colon, which a file may have only once.
func (r *reader) heading(word string) bool {
	if !r.Keyword(word) {
		return false
	}
	r.once(word)
	r.Expect(':')
	return true
}

func (r *reader) once(word string) {
	if slices.Contains(r.declared, word) {
		r.Fail("%q is given twice", word)
	}
	r.declared = append(r.declared, word)
}

func (r *reader) need(line int, axes ...*axis) {
	for _, x := range axes {
		if x.names.Len() == 0 {
			r.FailAt(line, `"%ss:" is missing: it must come before the start and the entries`, x.what)
		}
	}
}

// spend reports whether the file may imply count more entries, and fails if not.
func (r *reader) spend(line, count int) bool {
	if r.allowance -= count; r.allowance < 0 {
		r.FailAt(line, "%w: the file implies over %d entries that it does not list", model.ErrLimit, r.limit)
	}
	return r.Err() == nil
}

// inList reports whether a name comes next, and not the next statement.
func (r *reader) inList() bool {
	if !r.AtName() {
		return false
	}
	defer r.Seek(r.Mark())
	if strings.EqualFold(string(r.Token("")), "start") && (r.Keyword("include") || r.Keyword("exclude")) {
		return false
	}
	return r.Peek() != ':'
}

// declare reads a count or a list of names.
func (r *reader) declare(x *axis, line int) {
	var names []string
	x.listed = map[string]int{}
	for r.inList() {
		name := r.Text("a name")
		if _, repeated := x.listed[name]; repeated {
			r.Fail("the %s %.60q is declared twice", x.what, name)
		}
		x.listed[name], names = len(names), append(names, name)
		if _, err := strconv.Atoi(name); err == nil {
			x.numerals = true
		}
	}
	if x.names = mdp.Listed(names...); len(names) == 1 && strings.Trim(names[0], "+-.0123456789") == "" {
		count, _ := strconv.Atoi(names[0]) // 0 if it is not whole, and the largest int if it is huge
		if x.names, x.listed, x.numerals = (mdp.Names{}), nil, false; count > 0 && r.spend(line, min(count, mdp.MaxTransitions)) {
			x.names = mdp.Numbered(count)
		}
	}
	if x.names.Len() == 0 {
		r.FailAt(line, "expected the number of %ss, or their names", x.what)
	}
	if pairs := int64(r.states.names.Len()) * int64(r.actions.names.Len()); pairs > int64(r.allowance) {
		r.spend(line, r.allowance+1) // each pair will need an entry
	}
}

// index reads a name, a number from 0 or a wildcard.
func (r *reader) index(x *axis) int {
	if r.Accept('*') {
		return all
	}
	word := r.Token("a name, a number or *")
	if i, ok := x.listed[string(word)]; ok {
		return i
	}
	i, err := strconv.Atoi(string(word))
	switch {
	case r.Err() != nil:
	case err == nil && !x.numerals && i >= 0 && i < x.names.Len():
		return i
	case err == nil && !x.numerals || x.listed == nil:
		r.Fail("there is no %s %s: they are numbered from 0 to %d", x.what, lex.Excerpt(word), x.names.Len()-1)
	default:
		_, err = x.names.Find(x.what, string(word))
		r.Fail("%w", err)
	}
	return 0
}

// row reads count numbers, which last until the next call.
func (r *reader) row(count int) []float64 {
	line := r.Line()
	if r.numbers = r.NumbersUpTo(r.numbers[:0], count); len(r.numbers) == 0 {
		r.Expected("a number")
	} else if len(r.numbers) < count {
		r.FailAt(line, "this row has %d numbers and needs %d", len(r.numbers), count)
	}
	return r.numbers
}

func (r *reader) start(line int) {
	r.once("start")
	include, exclude := r.Keyword("include"), r.Keyword("exclude")
	r.Expect(':')
	n, mark := r.states.names.Len(), r.Mark()
	if r.Err() != nil || !include && !exclude && r.uniform() {
		return
	}
	if !include && !exclude && r.atDistribution() {
		r.b.Start = slices.Clone(r.row(n))
		if _, err := distribution.Normalise(r.b.Start); err != nil {
			r.FailAt(mark.Line, "the start distribution %w", err)
		}
		return
	}
	listed, count := make([]bool, n), 0
	for r.inList() {
		if s := r.index(&r.states); !listed[s] {
			listed[s], count = true, count+1
		}
	}
	if count > 1 && !include && !exclude {
		r.FailAt(line, `"start:" takes one state or a probability for each: list several after "start include:"`)
	}
	if exclude {
		count = n - count
	}
	if count == 0 {
		r.FailAt(line, "the start leaves no state")
	}
	r.b.Start = make([]float64, n)
	for s := range listed {
		if listed[s] != exclude {
			r.b.Start[s] = 1 / float64(count)
		}
	}
}

// uniform takes that keyword, unless a state is spelt the same.
func (r *reader) uniform() bool {
	mark := r.Mark()
	if !r.Keyword("uniform") {
		return false
	}
	r.Seek(mark)
	_, isState := r.states.listed[string(r.Token(""))]
	if isState {
		r.Seek(mark)
	}
	return !isState
}

// atDistribution tells probabilities from one state, whose name may start with a digit.
func (r *reader) atDistribution() bool {
	if !r.AtNumber() {
		return false
	}
	defer r.Seek(r.Mark())
	word := string(r.Token(""))
	_, listed := r.states.listed[word]
	i, err := strconv.Atoi(word)
	return r.AtNumber() || !listed && (err != nil || i == 1 && r.states.names.Len() == 1)
}
