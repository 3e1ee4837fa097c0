package temporal

import (
	"context"
	"fmt"

	"github.com/juncture/juncture/model"
)

// A Sequence is the findings of some steps, in memory.
type Sequence struct {
	Steps int
	// Columns holds each variable's state, or [Unobserved], at each step. It is nil for one that is never observed.
	// As in [Filter.Step], a finding on the first slice belongs to the first step.
	Columns [][]int32

	// Name, File and Lines, which are optional, say where the steps came from.
	Name, File string
	Lines      []int
	// Weight is how many cases the sequence stands for in fitting. Nil means one.
	Weight *float64
}

// findings writes those of step t, which counts from 0.
func (q *Sequence) findings(t int, dst []int32) []int32 {
	for v, column := range q.Columns {
		if dst[v] = Unobserved; column != nil {
			dst[v] = column[t]
		}
	}
	return dst
}

func (q *Sequence) fault(t int, err error) error {
	if q.Lines == nil || err == nil {
		return err
	}
	return &model.SourceError{File: q.File, Line: q.Lines[t], Err: err}
}

func (m *Model) checkShape(q *Sequence) error {
	if len(q.Columns) != len(m.cards) || q.Steps < 0 || q.Lines != nil && len(q.Lines) != q.Steps {
		return fmt.Errorf("a sequence needs a column, if only a nil one, for each of the %d variables, and a line for each step or none", len(m.cards))
	}
	for v, column := range q.Columns {
		if column != nil && len(column) != q.Steps {
			return fmt.Errorf("the sequence has %d steps, and a column of another length for %q", q.Steps, m.network.Variables[v].Name)
		}
	}
	return nil
}

// check fails unless the steps could be taken, if not whether they are possible. It returns the cells of their largest belief.
func (m *Model) check(q *Sequence) (cells float64, err error) {
	if err := m.checkShape(q); err != nil {
		return 0, err
	}
	findings, states, before := m.NoFindings(), m.NoFindings(), m.NoFindings()
	for t := range q.Steps {
		if err = m.join(states, q.findings(t, findings), before, t+1); err == nil {
			err = m.checkDecisions(states, t+1)
		}
		if err != nil {
			return 0, q.fault(t, err)
		}
		own := 1.0
		for _, pair := range m.network.Temporal {
			if states[pair.Current] == Unobserved {
				own *= float64(m.cards[pair.Current])
			}
		}
		cells, states, before = max(cells, own), before, states
	}
	return cells, nil
}

// locate returns the error of the first impossible step of a sequence that has one.
func (m *Model) locate(ctx context.Context, q *Sequence) error {
	f, err := m.NewFilter()
	findings := m.NoFindings()
	for t := 0; err == nil && t < q.Steps; t++ {
		err = q.fault(t, f.Step(ctx, q.findings(t, findings), nil))
	}
	return err
}
