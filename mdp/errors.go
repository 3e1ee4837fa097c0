package mdp

import (
	"errors"
	"fmt"
	"slices"

	"github.com/juncture/juncture/mdp/internal/bellman"
	"github.com/juncture/juncture/model"
)

// An UnboundedError reports that the undiscounted total has no finite value at the start, and the state that is the cause.
type UnboundedError struct {
	State  string
	Reason string

	drawn bool // the start is one of several states, as it is by default in a file
}

func (e *UnboundedError) Error() string {
	if e.drawn {
		return e.Reason + "; give a start that can keep away from there, a discount below 1, or a horizon"
	}
	return e.Reason + "; give a discount below 1, or a horizon"
}

// explain puts the solver's errors in the model's words.
func (m *Model) explain(err error, run *bellman.Run) error {
	switch {
	case errors.Is(err, bellman.ErrNoBound) && run.Over():
		return fmt.Errorf("%w: the time ran out before the error of the undiscounted values could be bounded", model.ErrLimit)
	case errors.Is(err, bellman.ErrNoBound):
		return fmt.Errorf("%w: with discount 1 the process runs so long, or loops so cheaply, that rounding hides the error of its values; give a discount below 1", model.ErrLimit)
	}
	u, ok := errors.AsType[*bellman.UnboundedError](err)
	if !ok {
		return err
	}
	what, state := "reward", m.States.Name(u.State)
	if m.Costs {
		what = "cost"
	}
	reason := fmt.Sprintf("the total %s is unbounded with discount 1: from state %q no policy is sure to reach an end, and going on is never free", what, state)
	switch u.Fault {
	case bellman.Gains:
		reason = fmt.Sprintf("the total %s is unbounded with discount 1: a policy can gain for ever among states that include %q, where %q gains",
			what, state, m.Actions.Name(int(m.Action[u.Choice])))
	case bellman.Swings:
		reason = fmt.Sprintf("the total %s has no limit with discount 1: gains and losses can cancel for ever among states that include %q", what, state)
	}
	return &UnboundedError{state, reason, slices.Max(m.Start) < 1}
}
