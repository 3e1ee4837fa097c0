package model

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/juncture/juncture/internal/distribution"
)

// validator checks the structure of what a Builder has gathered.
type validator struct {
	*Builder
	n        *Network
	seen     []int // for each variable, the number of the last scope that held it
	scopes   int
	cards    []int
	rescaled distribution.Rescaled
}

func (c *validator) network() error {
	if len(c.n.Variables) == 0 {
		return c.errorAt(0, "the model has no variables")
	}
	for v := range c.n.Variables {
		err := c.definition(v)
		if err == nil {
			err = cmp.Or(c.counts(v), c.restrictions(v))
		}
		if err != nil {
			return c.locate(int(c.sources[v].defined), err)
		}
	}
	for i, f := range c.n.Factors {
		if err := c.factor(f); err != nil {
			return c.locate(c.factorLines[i], err)
		}
	}
	if cycle := c.n.cycle(); cycle != nil {
		return c.errorAt(int(c.sources[cycle[0]].defined), "the arcs form a cycle: %s", c.n.describeCycle(cycle))
	}
	if err := c.decisionOrder(); err != nil {
		return c.locate(c.orderLine, err)
	}
	if err := c.timeSlices(); err != nil {
		return err
	}
	c.warnings = append(c.warnings, c.rescaled.Warnings(c.File)...)
	return nil
}

// locate gives err a line, unless it has a better one.
func (c *validator) locate(line int, err error) error {
	if _, located := errors.AsType[*SourceError](err); located {
		return err
	}
	return c.errorAt(line, "%w", err)
}

// checkDeclaration checks all that does not depend on other variables.
func (v *Variable) checkDeclaration() error {
	switch {
	case v.Name == "":
		return errors.New("a variable has no name")
	case !utf8.ValidString(v.Name):
		return fmt.Errorf("the name %q is not UTF-8 text", v.Name)
	case v.Kind > Utility:
		return fmt.Errorf("variable %q is of no known kind", v.Name)
	case v.Kind == Utility && len(v.States) > 0:
		return fmt.Errorf("utility %q cannot have states", v.Name)
	case v.Kind != Utility && len(v.States) == 0:
		return fmt.Errorf("variable %q has no states", v.Name)
	case v.Position != nil && !allFinite(v.Position.X, v.Position.Y):
		return fmt.Errorf("the position of %q is not a pair of finite numbers", v.Name)
	}
	return cmp.Or(v.checkStates(), v.checkCuts())
}

func (v *Variable) checkStates() error {
	const few = 16 // up to this many, a search costs less than a map
	var seen map[string]bool
	if len(v.States) > few {
		seen = make(map[string]bool, len(v.States))
	}
	for i, state := range v.States {
		switch {
		case state == "":
			return fmt.Errorf("a state of %q has no name", v.Name)
		case !utf8.ValidString(state):
			return fmt.Errorf("the state %q of %q is not UTF-8 text", state, v.Name)
		case seen[state], seen == nil && slices.Contains(v.States[:i], state):
			return fmt.Errorf("variable %q has the state %q twice", v.Name, state)
		}
		if seen != nil {
			seen[state] = true
		}
	}
	return nil
}

func (v *Variable) checkCuts() error {
	if len(v.Cuts) > 0 && len(v.Cuts) != len(v.States)-1 {
		return fmt.Errorf("variable %q has %d cuts, which make %d bins, but it has %d states", v.Name, len(v.Cuts), len(v.Cuts)+1, len(v.States))
	}
	for i, cut := range v.Cuts {
		if notFinite(cut) || i > 0 && cut <= v.Cuts[i-1] {
			return fmt.Errorf("the cuts of %q must be finite numbers that increase", v.Name)
		}
	}
	return nil
}

// definitions counts the ways in which the variable's value is given.
func (v *Variable) definitions() int {
	count := 0
	for _, given := range [...]bool{v.Table != nil, v.Function != nil, v.NoisyMax != nil, v.Combination != nil} {
		if given {
			count++
		}
	}
	return count
}

func (c *validator) definition(index int) error {
	v := &c.n.Variables[index]
	if c.n.Markov {
		if v.Kind != Chance || len(v.Parents) > 0 || v.definitions() > 0 {
			return fmt.Errorf("%q must be a plain variable without parents or a table: a Markov network has only factors", v.Name)
		}
		return nil
	}
	if err := c.scope(v.Parents, v.Combination != nil); err != nil {
		return fmt.Errorf("among the parents of %q, %w", v.Name, err)
	}
	switch {
	case v.Kind == Decision && v.definitions() > 0:
		return fmt.Errorf("decision %q cannot have a table", v.Name)
	case v.Kind == Decision:
		return nil
	case v.definitions() == 0:
		return fmt.Errorf("variable %q has no table", v.Name)
	case v.definitions() > 1:
		return fmt.Errorf("variable %q has two tables", v.Name)
	case v.Kind == Utility:
		return c.utility(index)
	case v.Combination != nil:
		return fmt.Errorf("%q is no utility, so it cannot combine utilities", v.Name)
	case v.Function != nil:
		return c.function(index)
	case v.NoisyMax != nil:
		return c.noisyMax(index)
	}
	return c.table(index)
}

// scope checks that a list holds distinct variables: all of them utilities, or none.
func (c *validator) scope(scope []int, utilities bool) error {
	c.scopes++
	for _, v := range scope {
		if !c.n.has(v) {
			return fmt.Errorf("no variable has the index %d", v)
		}
		name, isUtility := c.n.Variables[v].Name, c.n.Variables[v].Kind == Utility
		switch {
		case c.seen[v] == c.scopes:
			return fmt.Errorf("%q is listed twice", name)
		case isUtility && !utilities:
			return fmt.Errorf("%q is a utility, on which only a sum or a product of utilities can depend", name)
		case utilities && !isUtility:
			return fmt.Errorf("%q is not a utility", name)
		}
		c.seen[v] = c.scopes
	}
	return nil
}

// size checks that a table has width numbers for each configuration of scope.
func (c *validator) size(has int, scope []int, width int) error {
	c.cards = append(c.cards[:0], width)
	for _, v := range scope {
		c.cards = append(c.cards, len(c.n.Variables[v].States))
	}
	needs, err := TableSize(c.cards...)
	if err != nil {
		return fmt.Errorf("is too big: %w", err)
	}
	if has != needs {
		return fmt.Errorf("has %d numbers and needs %d", has, needs)
	}
	return nil
}

func (c *validator) counts(index int) error {
	v := &c.n.Variables[index]
	if v.Counts == nil {
		return nil
	}
	if v.Kind != Chance || v.Table == nil {
		return fmt.Errorf("%q cannot have counts, because it has no table of probabilities", v.Name)
	}
	err := c.size(len(v.Counts), v.Parents, 1)
	if err == nil {
		_, err = distribution.Sum(v.Counts)
	}
	if err != nil {
		return fmt.Errorf("the list of counts of %q %w", v.Name, err)
	}
	return nil
}

func (c *validator) function(index int) error {
	v := &c.n.Variables[index]
	if err := c.size(len(v.Function), v.Parents, 1); err != nil {
		return fmt.Errorf("the function of %q %w", v.Name, err)
	}
	for row, state := range v.Function {
		if state < 0 || state >= len(v.States) {
			return c.errorAt(c.sources[index].rowLine(row), "%s has no state with the index %d", c.rowName(v, v.Parents, row), state)
		}
	}
	return nil
}

func (c *validator) factor(f Factor) error {
	if !c.n.Markov {
		return errors.New("only a Markov network can have factors")
	}
	if err := c.scope(f.Scope, false); err != nil {
		return fmt.Errorf("in the scope of a factor, %w", err)
	}
	err := c.size(len(f.Values), f.Scope, 1)
	if err == nil {
		_, err = distribution.Sum(f.Values)
	}
	if err != nil {
		return fmt.Errorf("the factor over (%s) %w", strings.Join(c.n.names(f.Scope), ", "), err)
	}
	return nil
}

// rowName names a row of v's table like "Lawn | Rain=no".
func (c *validator) rowName(v *Variable, given []int, row int) string {
	if len(given) == 0 {
		return v.Name
	}
	return v.Name + " | " + c.n.Configuration(given, row)
}

func notFinite(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }

func allFinite(xs ...float64) bool { return !slices.ContainsFunc(xs, notFinite) }
