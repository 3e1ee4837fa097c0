// Package model describes discrete graphical models: Bayesian networks, Markov
// networks and influence diagrams, and the evidence that is entered into them.
//
// A [Builder] makes a [Network] and is the one place where models are checked.
// Variables and states are addressed by their index; names are opaque UTF-8 text.
// Every table is laid out with the last variable of its scope running fastest.
package model

import (
	"slices"
	"strings"
)

// Kind is the part that a variable plays in a model.
type Kind uint8

// The kinds of variable. Only influence diagrams have the last two.
const (
	Chance Kind = iota
	Decision
	Utility
)

// String returns "chance", "decision" or "utility".
func (k Kind) String() string {
	switch k {
	case Decision:
		return "decision"
	case Utility:
		return "utility"
	default:
		return "chance"
	}
}

// A Network is a checked model. It must not be changed once built, and may then
// be shared between goroutines.
type Network struct {
	Name, Comment string
	Variables     []Variable

	// Markov marks an undirected model. Its distribution is the normalised
	// product of Factors, and its variables have no parents and no tables.
	Markov  bool
	Factors []Factor

	// DecisionOrder lists every decision in the order in which they are taken.
	// It is nil when the order is left to the arcs.
	DecisionOrder []int
	// LimitedMemory says that each decision knows only its parents. Otherwise it
	// also knows every earlier decision and whatever those knew.
	LimitedMemory bool

	// Temporal makes this a two-slice model. Its Previous variables are the
	// first slice: their tables give the start. All other variables are the
	// second slice, which repeats at each step.
	Temporal []TemporalPair

	index []int32 // a hash table of the variables by name
}

// A TemporalPair says that Previous is the value that Current had one step earlier.
type TemporalPair struct{ Previous, Current int }

// A Variable is a node of a model. In a directed model, a chance variable has
// exactly one of Table, Function and NoisyMax.
type Variable struct {
	Name           string
	States         []string // none for a utility
	Kind           Kind
	Label, Comment string
	Position       *Point // nil when the variable has not been placed

	// Parents are a chance variable's causes, what is known when a decision is
	// taken, or a utility's arguments.
	Parents []int

	// Table has one row for each configuration of Parents: a distribution over
	// States, or a single utility.
	Table []float64
	// Function gives a deterministic variable's state for each configuration of Parents.
	Function []int
	// NoisyMax describes independent causes in space linear in their number.
	NoisyMax *NoisyMax
	// Combination makes a utility from its Parents, which are utilities too, in
	// place of a Table. The total utility is the sum of the utilities that no
	// combination uses.
	Combination *Combination

	// Allowed has a row for each configuration of a decision's Parents, which
	// marks the options that may be chosen. It is nil when all always may.
	Allowed []bool
	// Cuts, if there are any, make the states bins of a number x: state i holds
	// Cuts[i-1] <= x < Cuts[i], and the first and the last bin are unbounded.
	Cuts []float64
	// Counts, if there are any, give the number of cases behind each row of Table.
	Counts []float64
}

// A Combination is the sum, the weighted sum or the product of other utilities.
type Combination struct {
	Product bool
	Weights []float64 // of a sum, one for each parent; nil weighs each by 1
}

// A Point is the centre of a node in a drawing, with y growing downwards.
type Point struct{ X, Y float64 }

// NoisyMax lets each parent, and a leak, propose a state independently. The
// variable takes the strongest proposal. Noisy-OR is the case of two states.
type NoisyMax struct {
	// Effects[i] has one row for each state of parent i: the distribution of
	// that parent's proposal, without the leak.
	Effects [][]float64
	// Leak is the distribution of the proposal of all causes left out of the model.
	Leak []float64
	// FirstStrongest says that states are listed from strongest to weakest.
	// Otherwise the last state is the strongest.
	FirstStrongest bool
}

// A Factor is a table of non-negative weights over the variables in Scope.
type Factor struct {
	Scope  []int
	Values []float64
}

// IsDiagram reports whether the model has a decision or a utility.
func (n *Network) IsDiagram() bool {
	for i := range n.Variables {
		if n.Variables[i].Kind != Chance {
			return true
		}
	}
	return false
}

// Cards returns the number of states of each variable in scope.
func (n *Network) Cards(scope []int) []int {
	cards := make([]int, len(scope))
	for i, v := range scope {
		cards[i] = len(n.Variables[v].States)
	}
	return cards
}

// Configuration names one row of a table over scope, like "Rain=no, Wind=strong".
func (n *Network) Configuration(scope []int, row int) string {
	parts := make([]string, len(scope))
	for i, v := range slices.Backward(scope) {
		states := n.Variables[v].States
		parts[i] = n.Variables[v].Name + "=" + states[row%len(states)]
		row /= len(states)
	}
	return strings.Join(parts, ", ")
}
