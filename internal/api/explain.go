package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/juncture/juncture"
	"github.com/juncture/juncture/explain"
)

// The parts of an explanation.
const (
	FindingsPart    = "findings"
	NextPart        = "next"
	SensitivityPart = "sensitivity"
)

// ExplainParts lists the names that [ExplainRequest.Parts] takes.
func ExplainParts() []string { return []string{FindingsPart, NextPart, SensitivityPart} }

// DefaultTop is how many candidates, bars and changes an explanation lists.
const DefaultTop = 10

// An ExplainRequest asks why one state of a target has the probability that it has.
type ExplainRequest struct {
	Evidence
	Target   string             `json:"target"`
	State    string             `json:"state,omitempty"`    // "" means the most probable one
	Parts    []string           `json:"parts,omitempty"`    // some of [ExplainParts]; none means all that suit the evidence
	Top      int                `json:"top,omitempty"`      // 0 means [DefaultTop]
	All      bool               `json:"all,omitempty"`      // lifts Top
	Costs    map[string]float64 `json:"costs,omitempty"`    // of the variables that can be observed; none means any
	Spread   float64            `json:"spread,omitempty"`   // 0 means [explain.DefaultSpread]
	Wanted   *float64           `json:"wanted,omitempty"`   // a probability to reach by changing one parameter
	Absolute bool               `json:"absolute,omitempty"` // rank those changes by difference, not by odds
}

// An ExplainResult holds the parts that were asked for.
type ExplainResult struct {
	Target      string             `json:"target"`
	State       string             `json:"state"`
	Probability float64            `json:"probability"`
	Influence   *explain.Influence `json:"influence,omitempty"`
	Next        *explain.Advice    `json:"next,omitempty"`
	Sensitivity *explain.Tornado   `json:"sensitivity,omitempty"`
	Tuning      *explain.Tuning    `json:"tuning,omitempty"`
}

// Check finds the faults that need no model.
func (r *ExplainRequest) Check() error {
	for _, part := range r.Parts {
		if !slices.Contains(ExplainParts(), part) {
			return fmt.Errorf("an explanation has no part %q: choose from %s", part, strings.Join(ExplainParts(), ", "))
		}
	}
	switch {
	case r.Target == "":
		return errors.New("an explanation needs a target")
	case r.Top < 0:
		return fmt.Errorf("top must not be negative, but is %d", r.Top)
	case r.Spread != 0 && !(r.Spread > 1), math.IsInf(r.Spread, 0):
		return fmt.Errorf("the spread must be a factor above 1, but is %g", r.Spread)
	case r.Wanted != nil && !(*r.Wanted >= 0 && *r.Wanted <= 1):
		return fmt.Errorf("the wanted probability must be from 0 to 1, but is %g", *r.Wanted)
	case r.Absolute && r.Wanted == nil:
		return errors.New("absolute ranks the changes that reach a wanted probability, and none is given")
	case len(r.Jeffrey) > 1 && (r.Wanted != nil || r.Asks(SensitivityPart)):
		return explain.ErrJeffrey
	case len(r.Costs) > 0 && !r.Asks(NextPart):
		return fmt.Errorf("costs apply only to the part %q", NextPart)
	}
	return nil
}

// Asks reports whether the result will have a part.
func (r *ExplainRequest) Asks(part string) bool {
	if len(r.Parts) == 0 {
		return part != SensitivityPart || len(r.Jeffrey) <= 1
	}
	return slices.Contains(r.Parts, part)
}

// Answer works out each part.
func (r *ExplainRequest) Answer(ctx context.Context, m *juncture.Model) (*ExplainResult, error) {
	if err := r.Check(); err != nil {
		return nil, err
	}
	c, err := m.Explain(ctx, r.Observed(), r.Target, r.State)
	if err != nil {
		return nil, err
	}
	result, top := &ExplainResult{Target: r.Target, State: c.State(), Probability: c.Probability()}, cmp.Or(r.Top, DefaultTop)
	if r.All {
		top = math.MaxInt
	}
	if r.Asks(NextPart) {
		if result.Next, err = c.Next(ctx, r.Costs); err != nil {
			return nil, inPart(NextPart, err)
		}
		result.Next.Candidates = result.Next.Candidates[:min(top, len(result.Next.Candidates))]
	}
	if r.Asks(FindingsPart) {
		if result.Influence, err = c.Influence(ctx); err != nil {
			return nil, inPart(FindingsPart, err)
		}
	}
	if !r.Asks(SensitivityPart) && r.Wanted == nil {
		return result, nil
	}
	s, err := c.Sensitivity(ctx)
	if err == nil && r.Asks(SensitivityPart) {
		result.Sensitivity, err = s.Tornado(r.Spread, top)
	}
	if err == nil && r.Wanted != nil {
		result.Tuning, err = s.Reach(explain.Goal{Probability: *r.Wanted, Absolute: r.Absolute}, top)
	}
	if err != nil {
		return nil, inPart(SensitivityPart, err)
	}
	return result, nil
}

// inPart says which part passed a limit, since the others may not.
func inPart(part string, err error) error {
	if errors.Is(err, juncture.ErrLimit) {
		return fmt.Errorf("%w (in the part %q; ask for the others alone)", err, part)
	}
	return err
}
