package pomdp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"time"

	"github.com/juncture/juncture/internal/memlimit"
	"github.com/juncture/juncture/pomdp/internal/space"
)

// Defaults of [Options].
const (
	DefaultEpsilon = 1e-4
	DefaultWork    = 5e9
)

// Options tunes [Solve]. Options{} is ready to use.
type Options struct {
	Method Method
	// Epsilon is the gap between the bounds at which to stop. Zero means DefaultEpsilon, times the
	// largest reward if that is below 1, or with a horizon only rounding.
	Epsilon float64
	// Work ends the search after so many units, each about a nanosecond of one core. Equal work and seeds give
	// equal results on any number of threads. Zero means DefaultWork, or no limit if Time is set.
	Work     int64
	Time     time.Duration // ends the search by the clock; 0 means no limit
	MaxBytes int64         // 0 means half of the machine's memory
	Threads  int           // 0 means all cores
	Seed     uint64
	// Progress, if set, is told now and then how much of the work or the time is spent.
	Progress func(done, total float64)
	// Watch, if set, is given the bounds so far just as often.
	Watch func(lower, upper float64)
}

// A Solution is a policy with bounds on the best value at the start, in the model's own terms.
type Solution struct {
	Policy       *Policy
	Lower, Upper float64
	// Value is what the policy is sure to achieve on average: Lower for rewards, and Upper for costs.
	Value float64
	// Converged says that the bounds are within epsilon. If not, Limit is "time", "work", "memory" or "rounding".
	Converged bool
	Limit     string
	Method    Method
}

// ErrEndless reports a model whose total reward need not be finite.
var ErrEndless = errors.New("a POMDP needs a discount below 1, or a horizon")

// Solve plans from the model's start, under its discount and horizon. The bounds hold whenever it
// stops, up to rounding. Reaching a limit is an error only if there are not yet any bounds.
func Solve(ctx context.Context, m *Model, opt Options) (*Solution, error) {
	started := time.Now()
	m, err := m.With(0, 0)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(m.check(), opt.check()); err != nil {
		return nil, err
	}
	if m.Discount == 1 && m.Horizon == 0 {
		return nil, ErrEndless
	}
	limits := space.Limits{
		Work: cmp.Or(opt.Work, DefaultWork), Bytes: memlimit.Bytes(opt.MaxBytes),
		Threads: min(cmp.Or(opt.Threads, math.MaxInt), runtime.GOMAXPROCS(0)),
	}
	if opt.Time > 0 {
		limits.Work, limits.Deadline = cmp.Or(opt.Work, math.MaxInt64), started.Add(opt.Time-opt.Time/32) // the rest is for the policy
	}
	limits.Report = func(lower, upper float64, work int64) {
		if opt.Watch != nil {
			opt.Watch(m.ownBounds(lower, upper))
		}
		if opt.Progress != nil {
			opt.Progress(min(max(float64(work)/float64(limits.Work), elapsed(started, opt.Time)), 1), 1)
		}
	}
	sp, err := space.New(ctx, m.problem(), limits.Bytes)
	if err != nil {
		return nil, err
	}
	if limits.Epsilon = cmp.Or(opt.Epsilon, DefaultEpsilon*min(sp.Scale()/sp.Steps, 1)); opt.Epsilon == 0 && m.Horizon > 0 {
		limits.Epsilon = min(sp.Scale()*1e-12, DefaultEpsilon)
	}
	result, method, err := run(ctx, sp, limits, opt)
	if err != nil {
		return nil, err
	}
	s := &Solution{Policy: newPolicy(m, sp, result), Value: m.Own(result.Lower), Converged: result.Stop == space.Converged, Method: method}
	if s.Lower, s.Upper = m.ownBounds(result.Lower, result.Upper); !s.Converged {
		s.Limit = string(result.Stop)
	}
	return s, nil
}

// elapsed returns the part of a time limit that has passed, or 0 if there is none.
func elapsed(started time.Time, limit time.Duration) float64 {
	if limit == 0 {
		return 0
	}
	return float64(time.Since(started)) / float64(limit)
}

func (opt *Options) check() error {
	switch {
	case opt.Method < Auto || opt.Method > PointBased:
		return fmt.Errorf("unknown method %d", int(opt.Method))
	case !(opt.Epsilon >= 0) || opt.Work < 0 || opt.Time < 0 || opt.MaxBytes < 0 || opt.Threads < 0:
		return errors.New("epsilon and the limits cannot be negative")
	}
	return nil
}

// ownBounds turns bounds on a gain into bounds in the model's own terms.
func (m *Model) ownBounds(lower, upper float64) (float64, float64) {
	if m.Costs {
		return m.Own(upper), m.Own(lower)
	}
	return lower, upper
}

// problem returns the model as the solvers take it. A signal is an observation with a view.
func (m *Model) problem() *space.Problem {
	p := &space.Problem{
		States: m.States.Len(), Actions: m.Actions.Len(), Signals: m.Observations.Len(),
		Discount: m.Discount, Horizon: m.Horizon, Reward: m.Reward, Final: m.Final,
		Transition: space.Rows{Start: m.Row, Column: m.Next, Value: m.Probability},
		Signal:     space.Rows{Start: m.SeenRow, Column: m.Seen, Value: m.SeenProbability},
	}
	if m.View != nil {
		signals := map[[2]int32]int32{}
		p.Signal.Column = make([]int32, len(m.Seen))
		for s, view := range m.View {
			for i := m.SeenRow[s*p.Actions]; i < m.SeenRow[(s+1)*p.Actions]; i++ {
				key := [2]int32{view, m.Seen[i]}
				signal, known := signals[key]
				if !known {
					signal = int32(len(signals))
					signals[key] = signal
				}
				p.Signal.Column[i] = signal
			}
		}
		p.Signals = len(signals)
	}
	starts := make([][]int32, max(m.Views.Len(), 1))
	for s, chance := range m.Start {
		if chance > 0 {
			starts[m.view(s)] = append(starts[m.view(s)], int32(s))
		}
	}
	for _, states := range starts {
		for _, s := range states {
			p.Start.Add(s, m.Start[s])
		}
		if len(states) > 0 {
			p.Start.End()
		}
	}
	return p
}
