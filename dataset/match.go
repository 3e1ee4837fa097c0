package dataset

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/juncture/juncture/internal/cell"
	"github.com/juncture/juncture/internal/spelling"
	"github.com/juncture/juncture/model"
)

// Missing is the state, or the code, of a cell that holds no value.
const Missing = -1

// missingTokens returns the texts that stand for a gap: the given ones, or the usual ones for nil.
func missingTokens(given []string) []string {
	if given == nil {
		return []string{"?", "*", "NA", "N/A", "NaN", "null"}
	}
	return given
}

// DescribeGaps tells the user how many cells of each text were read as missing.
func DescribeGaps(gaps map[string]int) string {
	var parts []string
	for _, token := range slices.Sorted(maps.Keys(gaps)) {
		if token == "" {
			parts = append(parts, fmt.Sprintf("%d empty", gaps[token]))
		} else {
			parts = append(parts, fmt.Sprintf("%d %q", gaps[token], token))
		}
	}
	return "cells read as missing: " + strings.Join(parts, ", ")
}

// A Matcher finds the variables and states that columns and cells stand for. Names match exactly
// if they can. Otherwise letter case and padding are ignored, then the marks between a column's
// words and the spelling of a state's number, as long as only one name fits.
// A variable with bins also takes numbers.
//
// A Matcher serves one goroutine.
type Matcher struct {
	// Gaps counts the cells that [Matcher.States] read as missing, by their text.
	Gaps map[string]int

	network   *model.Network
	missing   []string
	variables nameIndex
	states    []*nameIndex
	stateOf   []int32 // for each value of a column
}

// NewMatcher matches against n. Empty cells are missing, and so are those that hold one of the
// tokens, unless the variable has a state of that name. Nil means ? * NA N/A NaN null.
func NewMatcher(n *model.Network, missing []string) *Matcher {
	return &Matcher{
		Gaps:      map[string]int{},
		network:   n,
		missing:   missingTokens(missing),
		variables: nameIndex{names: variableNames(n), tiers: columnTiers},
		states:    make([]*nameIndex, len(n.Variables)),
	}
}

// Variable returns the variable that a name stands for, or -1 if there is none.
func (m *Matcher) Variable(name string) (int, error) {
	switch matches := m.variables.find(name); len(matches) {
	case 0:
		return -1, nil
	case 1:
		return matches[0], nil
	default:
		return -1, fmt.Errorf("%q could be the variable %s: spell it exactly", name, m.variables.list(matches))
	}
}

// Variables returns the variable of each column, or -1 where the model has none.
// A column that is spelt exactly takes its variable from any that is not.
func (m *Matcher) Variables(columns []string) ([]int, error) {
	exact := make(map[string]bool, len(columns))
	for _, name := range columns {
		exact[name] = true
	}
	variables := make([]int, len(columns))
	columnOf := map[int]int{}
	for c, name := range columns {
		matches := slices.DeleteFunc(m.variables.find(name), func(v int) bool {
			return m.variables.names[v] != name && exact[m.variables.names[v]]
		})
		if variables[c] = -1; len(matches) == 0 {
			continue
		}
		if len(matches) > 1 {
			return nil, fmt.Errorf("the column %q could be the variable %s: spell it exactly", name, m.variables.list(matches))
		}
		v := matches[0]
		if other, taken := columnOf[v]; taken {
			return nil, fmt.Errorf("columns %d and %d both stand for the variable %q", other+1, c+1, m.variables.names[v])
		}
		variables[c], columnOf[v] = v, c
	}
	return variables, nil
}

// IsMissing reports whether a cell of no variable's column is empty or holds one of the tokens.
func (m *Matcher) IsMissing(cell string) bool {
	token := strings.TrimSpace(cell)
	return token == "" || slices.Contains(m.missing, token)
}

// State returns the state of variable v that a cell stands for, or [Missing].
func (m *Matcher) State(v int, text string) (int, error) { return m.state(v, text, 0) }

func (m *Matcher) state(v int, text string, decimal byte) (int, error) {
	variable := &m.network.Variables[v]
	if len(variable.States) <= 16 { // quicker than an index
		if state := slices.Index(variable.States, text); state >= 0 {
			return state, nil
		}
	}
	index, token := m.index(v), strings.TrimSpace(text)
	if token == "" || slices.Contains(m.missing, token) && len(index.findIn(1, token)) == 0 {
		return Missing, nil
	}
	if len(variable.Cuts) > 0 && len(index.findIn(2, text)) == 0 {
		if bins, err := cell.Bins([]string{token}, decimal, variable.Cuts, variable.States); err == nil {
			return int(bins[0]), nil
		} else if errors.Is(err, cell.ErrAmbiguous) {
			return Missing, err
		}
	}
	switch matches := slices.DeleteFunc(index.find(text), func(s int) bool { return cell.CurrenciesDiffer(token, variable.States[s]) }); {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return Missing, fmt.Errorf("%q could be the state %s of %q: spell it exactly", text, index.list(matches), variable.Name)
	case slices.ContainsFunc(m.missing, func(t string) bool { return strings.EqualFold(t, token) }):
		return Missing, nil
	}
	return Missing, &model.NameError{Name: text, StateOf: variable.Name, Nearest: spelling.Nearest(text, variable.States, 8)}
}

func (m *Matcher) index(v int) *nameIndex {
	if m.states[v] == nil {
		m.states[v] = &nameIndex{names: m.network.Variables[v].States, tiers: stateTiers}
	}
	return m.states[v]
}

// Recode returns the state of variable v that each of a column's Values stands for, valid until the next call.
// After an error, it has those before the value at fault.
func (m *Matcher) Recode(column *Column, v int) ([]int32, error) {
	m.stateOf = m.stateOf[:0]
	bins := m.bins(column, v)
	for _, value := range column.Values {
		if bins != nil && !m.IsMissing(value) {
			m.stateOf, bins = append(m.stateOf, bins[0]), bins[1:]
			continue
		}
		state, err := m.state(v, value, column.Decimal)
		if err != nil {
			return m.stateOf, err
		}
		m.stateOf = append(m.stateOf, int32(state))
	}
	return m.stateOf, nil
}

// bins reads all the numbers of a column at once, since together they tell their style.
// It returns nil if they must be matched one by one.
func (m *Matcher) bins(column *Column, v int) []int32 {
	variable := &m.network.Variables[v]
	if len(variable.Cuts) == 0 || slices.ContainsFunc(variable.States, cell.IsNumber) {
		return nil
	}
	bins, _ := cell.Bins(slices.DeleteFunc(slices.Clone(column.Values), m.IsMissing), column.Decimal, variable.Cuts, variable.States)
	return bins
}

// States reads column c of a block as states of variable v, and stores that of row i in
// states[i*stride]. Its error is a [*model.SourceError] for [Reader.Fault] to complete.
func (m *Matcher) States(states []int32, stride int, b *Block, c, v int) error {
	column := &b.Columns[c]
	stateOf, err := m.Recode(column, v)
	if err != nil {
		line := b.Lines[slices.Index(column.Codes, int32(len(stateOf)))]
		return &model.SourceError{Line: line, Err: fmt.Errorf("column %d: %w", c+1, err)}
	}
	for code, state := range stateOf {
		if state == Missing {
			m.Gaps[strings.TrimSpace(column.Values[code])] += count(column.Codes, int32(code))
		}
	}
	for row, code := range column.Codes {
		states[row*stride] = stateOf[code]
	}
	return nil
}

func count(codes []int32, code int32) int {
	n := 0
	for _, c := range codes {
		if c == code {
			n++
		}
	}
	return n
}
