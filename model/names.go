package model

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/juncture/juncture/internal/cell"
	"github.com/juncture/juncture/internal/spelling"
)

// Find returns the index of the named variable, or a [*NameError].
func (n *Network) Find(name string) (int, error) {
	if v, ok := n.Lookup(name); ok {
		return v, nil
	}
	names := make([]string, len(n.Variables))
	for i := range n.Variables {
		names[i] = n.Variables[i].Name
	}
	return -1, &NameError{Name: strings.Clone(name), Nearest: spelling.Nearest(name, names, 3)}
}

// FindAll is [Network.Find] for several names. It leaves out repeats.
func (n *Network) FindAll(names []string) (variables []int, err error) {
	seen := map[int]bool{}
	for _, name := range names {
		v, err := n.Find(name)
		if err != nil {
			return nil, err
		}
		if !seen[v] {
			variables, seen[v] = append(variables, v), true
		}
	}
	return variables, nil
}

// State returns the index of the named state, or a [*NameError].
// A variable with bins also takes a number, or an amount or a date like those that name its bins.
func (v *Variable) State(name string) (int, error) {
	if s := slices.Index(v.States, name); s >= 0 {
		return s, nil
	}
	if len(v.Cuts) > 0 {
		if bins, err := cell.Bins([]string{name}, '.', v.Cuts, v.States); err == nil {
			return int(bins[0]), nil
		} else if errors.Is(err, cell.ErrAmbiguous) {
			return -1, fmt.Errorf("for %q, %w", v.Name, err)
		}
	}
	return -1, &NameError{Name: name, StateOf: v.Name, Nearest: spelling.Nearest(name, v.States, 8)}
}

// A NameError reports a variable or a state that the model does not have.
type NameError struct {
	Name    string
	StateOf string   // the variable, if Name was meant as one of its states
	Nearest []string // the most similar names, best first
}

func (e *NameError) Error() string {
	message := fmt.Sprintf("no variable is named %q", e.Name)
	if e.StateOf != "" {
		message = fmt.Sprintf("variable %q has no state %q", e.StateOf, e.Name)
	}
	if len(e.Nearest) == 0 {
		return message
	}
	quoted := make([]string, len(e.Nearest))
	for i, name := range e.Nearest {
		quoted[i] = strconv.Quote(name)
	}
	return message + "; nearest: " + strings.Join(quoted, ", ")
}

func (n *Network) has(v int) bool { return v >= 0 && v < len(n.Variables) }

func (n *Network) names(scope []int) []string {
	names := make([]string, len(scope))
	for i, v := range scope {
		names[i] = n.Variables[v].Name
	}
	return names
}
