package bellman

import (
	"context"
	"math"
	"time"

	"github.com/juncture/juncture/internal/parallel"
)

// A Method is what is done between two backups.
type Method int

// The methods.
const (
	Auto           Method = iota // whatever suits the problem
	Values                       // nothing: value iteration
	Policies                     // the policy is evaluated in full
	ModifiedPolicy               // the policy is followed for some steps
)

// A Run holds the settings of one computation, and counts its work.
type Run struct {
	Context  context.Context
	Method   Method
	Threads  int       // 0 means all cores
	Deadline time.Time // zero means none
	Progress func(done, total float64)

	Start []float64 // by state: those above 0 must have finite values

	Iterations int // backups of all states so far
}

// Over reports whether work must stop.
func (r *Run) Over() bool {
	return r.Context.Err() != nil || !r.Deadline.IsZero() && time.Now().After(r.Deadline)
}

// Count records an iteration, out of a total if that is known.
func (r *Run) Count(total int) {
	if r.Iterations++; r.Progress != nil {
		r.Progress(float64(r.Iterations), float64(total))
	}
}

// blocks divide the states in a way that does not depend on the threads, so neither does any rounding.
type blocks struct{ states, count, threads int }

// newBlocks weighs threads against sweeps, which carry news only within a block.
func newBlocks(states, threads int) blocks {
	count := 1
	if states > 8192 {
		count = 2 * int(math.Ceil(math.Sqrt(float64(states))/160))
		threads = parallel.Threads(threads)
	}
	return blocks{states, count, threads}
}

func (b blocks) each(work func(block, from, to int)) {
	parallel.Each(b.threads, b.count, func(_, i int) {
		work(i, int(int64(i)*int64(b.states)/int64(b.count)), int(int64(i+1)*int64(b.states)/int64(b.count)))
	})
}

// An extent is the least and the greatest of some numbers.
type extent struct{ low, high float64 }

func (e *extent) take(x float64) {
	if x < e.low {
		e.low = x
	}
	if x > e.high {
		e.high = x
	}
}

func (e *extent) join(other extent) { e.low, e.high = min(e.low, other.low), max(e.high, other.high) }

func (e extent) span() float64 { return e.high - e.low }

func (e extent) size() float64 { return max(e.high, -e.low) }
