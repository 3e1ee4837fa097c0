package main

import (
	"context"
	"fmt"
	"math"
)

// A peerTiming is pyAgrum's best time for one task.
type peerTiming struct {
	Milliseconds float64   `json:"ms"`        // for each case
	Cases        int       `json:"cases"`     // timed, after the first
	Target       string    `json:"target"`    // of the task "targets"
	Posterior    []float64 `json:"posterior"` // of the target, in the last case
}

// pyagrum times one of the tasks of peers/infer_pyagrum.py. There are no timings
// for a network that the reference table shows to be beyond it.
func (b *bench) pyagrum(ctx context.Context, n *network, task string) (timings []peerTiming, err error) {
	const mostCases = 200
	if math.IsNaN(n.reference["pyagrum_ms"]) {
		return nil, nil
	}
	cases, err := b.casesFile(n, 1+mostCases)
	if err != nil {
		return nil, err
	}
	err = b.peer(ctx, &timings, "infer_pyagrum.py", task, n.path, cases, "--budget", fmt.Sprint(b.budget.Seconds()))
	return timings, err
}

// pyagrumTime is [bench.pyagrum] for a task that has one time, or NaN.
func (b *bench) pyagrumTime(ctx context.Context, n *network, task string) (float64, error) {
	timings, err := b.pyagrum(ctx, n, task)
	if len(timings) == 0 {
		return math.NaN(), err
	}
	return timings[0].Milliseconds, err
}
