package space

import "time"

// A Vector is the value, in each state of a sector, of a plan that starts with an action.
type Vector struct {
	Action int
	Values []float64
}

// A Result is what a solver found.
type Result struct {
	// Vectors is by stage and sector. An agent that always takes the action of the vector that is
	// highest at its belief earns at least that vector's value.
	Vectors      [][][]Vector
	Lower, Upper float64 // at the start
	Stop         Stop
	Work         int64 // what it took
}

// A Stop is the reason why a solver ended.
type Stop string

// The reasons.
const (
	Converged   Stop = "converged"
	OutOfTime   Stop = "time"
	OutOfWork   Stop = "work"
	OutOfMemory Stop = "memory"
	Rounding    Stop = "rounding"
)

// Limits tell a solver when to end. Only Deadline may be left out.
type Limits struct {
	Epsilon  float64
	Work     int64 // in units of about a nanosecond
	Deadline time.Time
	Bytes    int64
	Threads  int
	Report   func(lower, upper float64, work int64)
}

// Passed returns the limit that so much work and memory, or the clock, has passed, or "".
func (l *Limits) Passed(work, bytes int64) Stop {
	switch {
	case work >= l.Work:
		return OutOfWork
	case bytes >= l.Bytes:
		return OutOfMemory
	case !l.Deadline.IsZero() && time.Now().After(l.Deadline):
		return OutOfTime
	}
	return ""
}

// Part returns the limits for a share of the work, and of the time that is left.
func (l Limits) Part(share float64) Limits {
	if l.Work = int64(float64(l.Work) * share); !l.Deadline.IsZero() {
		l.Deadline = time.Now().Add(time.Duration(float64(time.Until(l.Deadline)) * share))
	}
	return l
}

// Value returns what the vectors of the first stage promise at the start.
func (s *Space) Value(first [][]Vector) (total float64) {
	for _, root := range s.Roots {
		vectors := first[root.Sector]
		best := Dot(root.Belief, vectors[0].Values)
		for _, v := range vectors[1:] {
			best = max(best, Dot(root.Belief, v.Values))
		}
		total += root.Probability * best
	}
	return total
}

// Covered reports whether one of the vectors is nowhere more than the tolerance below the values.
func Covered(values []float64, vectors []Vector, tolerance float64) bool {
next:
	for _, v := range vectors {
		for i, rival := range v.Values[:len(values)] {
			if rival+tolerance < values[i] {
				continue next
			}
		}
		return true
	}
	return false
}
