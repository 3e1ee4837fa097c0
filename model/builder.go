package model

import (
	"fmt"
	"slices"
)

// A Builder puts a [Network] together and checks it. The zero value is ready to use.
//
// Its methods record the first fault and [Builder.Build] reports it, so callers
// check one error. It takes ownership of every slice that it is given.
type Builder struct {
	Name, Comment string
	Markov        bool
	// File names the source in errors and warnings.
	File string
	// RowsAreWeights rescales every row with a positive sum, as Hugin does.
	// Otherwise a row may miss 1 by at most 0.001.
	RowsAreWeights bool

	net           Network
	sources       []source // one for each variable
	factorLines   []int
	temporalLines []int
	orderLine     int
	line          int
	err           error
	warnings      []string
}

// source is where a variable stands in its file.
type source struct {
	defined       int32
	hasDefinition bool
	rows          []int32
}

// rowLine returns the best known line for a row of the variable's table.
func (s *source) rowLine(row int) int {
	if row < len(s.rows) && s.rows[row] > 0 {
		return int(s.rows[row])
	}
	return int(s.defined)
}

// At sets the line of the source file that the following calls come from.
func (b *Builder) At(line int) *Builder {
	b.line = line
	return b
}

// Grow makes room for that many more variables and factors, which spares a large model much copying.
func (b *Builder) Grow(variables, factors int) {
	b.net.Variables, b.sources = slices.Grow(b.net.Variables, variables), slices.Grow(b.sources, variables)
	b.net.fitIndex(cap(b.net.Variables))
	if b.Markov {
		b.net.Factors, b.factorLines = slices.Grow(b.net.Factors, factors), slices.Grow(b.factorLines, factors)
	}
}

// Add declares a variable and returns its index, which counts from 0. The
// variable may already carry its parents, even ones not yet declared, and its table.
func (b *Builder) Add(v Variable) int {
	index := len(b.net.Variables)
	if index == cap(b.net.Variables) {
		b.Grow(max(index, 8), 0) // append would grow a long list by only a quarter
	}
	b.net.Variables = append(b.net.Variables, v)
	if !b.net.register(index) {
		b.fail("variable %q is declared twice", v.Name)
	}
	if err := v.checkDeclaration(); err != nil {
		b.fail("%w", err)
	}
	b.sources = append(b.sources, source{defined: int32(b.line), hasDefinition: v.definitions() > 0})
	return index
}

// Variable declares a chance variable and returns its index.
func (b *Builder) Variable(name string, states ...string) int {
	return b.Add(Variable{Name: name, States: states})
}

// Declared returns the model so far, which has not been checked and must not be changed.
func (b *Builder) Declared() *Network { return &b.net }

// States returns the states of variable v, or nil if there is no such variable.
func (b *Builder) States(v int) []string {
	if !b.net.has(v) {
		return nil
	}
	return b.net.Variables[v].States
}

// Find returns the index of a declared variable, or a [*NameError] without file and line.
func (b *Builder) Find(name string) (int, error) { return b.net.Find(name) }

// Table gives v one row for each configuration of parents, the last parent
// running fastest. A row is a distribution over v's states, or one utility.
func (b *Builder) Table(v int, parents []int, values []float64) {
	if values == nil {
		values = []float64{} // an empty table is too short, not missing
	}
	b.define(v, parents).Table = values
}

// RowLines gives the source line of each row of v's table, for errors.
func (b *Builder) RowLines(v int, lines []int32) {
	if b.net.has(v) {
		b.sources[v].rows = lines
	}
}

// Function makes v deterministic: it has one of states for each configuration of parents.
func (b *Builder) Function(v int, parents []int, states []int) {
	if states == nil {
		states = []int{}
	}
	b.define(v, parents).Function = states
}

// NoisyMax makes v the strongest of the independent effects of its parents.
func (b *Builder) NoisyMax(v int, parents []int, m NoisyMax) {
	b.define(v, parents).NoisyMax = &m
}

// Combine makes a utility the sum or the product of other utilities.
func (b *Builder) Combine(utility int, parts []int, c Combination) {
	b.define(utility, parts).Combination = &c
}

// Observes says what is known when a decision is taken: its information links.
func (b *Builder) Observes(decision int, parents []int) { b.define(decision, parents) }

// Restrict says which options of a decision may be chosen: see [Variable.Allowed].
func (b *Builder) Restrict(decision int, allowed []bool) { b.variable(decision).Allowed = allowed }

// Counts gives the number of cases behind each row of v's table.
func (b *Builder) Counts(v int, counts []float64) { b.variable(v).Counts = counts }

// DecisionOrder lists every decision in the order in which they are taken.
func (b *Builder) DecisionOrder(decisions []int) {
	b.net.DecisionOrder, b.orderLine = decisions, b.line
}

// LimitedMemory says whether each decision knows only its parents.
func (b *Builder) LimitedMemory(limited bool) { b.net.LimitedMemory = limited }

// Temporal says that previous is the value that current had one step earlier: see [Network.Temporal].
func (b *Builder) Temporal(previous, current int) {
	b.net.Temporal = append(b.net.Temporal, TemporalPair{previous, current})
	b.temporalLines = append(b.temporalLines, b.line)
}

// Factor adds a table of weights to a Markov network. The last variable of scope runs fastest.
func (b *Builder) Factor(scope []int, values []float64) {
	b.net.Factors = append(b.net.Factors, Factor{Scope: scope, Values: values})
	b.factorLines = append(b.factorLines, b.line)
}

// Build checks the model, in time linear in its size, and returns it. An error
// is a [*SourceError]. The Builder must not be added to afterwards.
func (b *Builder) Build() (*Network, error) {
	if b.err != nil {
		return nil, b.err
	}
	n := b.net
	n.fitIndex(len(n.Variables))
	n.Name, n.Comment, n.Markov = b.Name, b.Comment, b.Markov
	check := validator{Builder: b, n: &n, seen: make([]int, len(n.Variables))}
	if b.err = check.network(); b.err != nil {
		return nil, b.err
	}
	return &n, nil
}

// Err returns the first fault among the calls so far, a [*SourceError]. Most faults show only in [Builder.Build].
func (b *Builder) Err() error { return b.err }

// Warnings lists what [Builder.Build] put right in the model.
func (b *Builder) Warnings() []string { return b.warnings }

// define gives v its parents and returns it, to take its table.
func (b *Builder) define(v int, parents []int) *Variable {
	variable := b.variable(v)
	if !b.net.has(v) {
		return variable
	}
	src := &b.sources[v]
	if src.hasDefinition {
		b.fail("variable %q has two tables", variable.Name)
	}
	src.hasDefinition, src.defined = true, int32(b.line)
	variable.Parents = parents
	return variable
}

// variable returns v, or records a fault and returns a stand-in.
func (b *Builder) variable(v int) *Variable {
	if !b.net.has(v) {
		b.fail("no variable has the index %d", v)
		return &Variable{}
	}
	return &b.net.Variables[v]
}

// fail records a fault at the current line, unless there is an earlier one.
func (b *Builder) fail(format string, args ...any) {
	if b.err == nil {
		b.err = b.errorAt(b.line, format, args...)
	}
}

func (b *Builder) errorAt(line int, format string, args ...any) error {
	return &SourceError{File: b.File, Line: line, Err: fmt.Errorf(format, args...)}
}
