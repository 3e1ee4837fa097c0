package program

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/juncture/juncture/internal/parallel"
)

// sharedWork is the size, in multiply-adds, of the smallest step worth sharing between threads.
const sharedWork = 1 << 14

// crewWork is the size of step that calls for helpers. If all are smaller, passing their tables between cores costs what sharing saves.
const crewWork = 1 << 18

// A crew is a machine's helper goroutines. They live for one run, and spin
// between steps because a step is often shorter than the waking of a thread.
// The machine never waits for a helper to arrive, only for a part it has taken.
type crew struct {
	m       *Machine
	help    func()
	running atomic.Bool
	helpers atomic.Int32

	relay parallel.Relay
	job   job
	parts int
	// open holds the first and the end of the parts that nobody has taken, 32 bits each.
	open       atomic.Uint64
	unfinished atomic.Int32
	// aloneUntil keeps the helpers away after one was held up, as on a busy machine.
	aloneUntil time.Time
}

func (c *crew) active() bool { return c.running.Load() }

func (c *crew) start(m *Machine) {
	if time.Now().Before(c.aloneUntil) {
		return
	}
	if c.m != m {
		c.m, c.help = m, c.helper
	}
	c.running.Store(true)
	for int(c.helpers.Load()) < min(m.Threads, runtime.GOMAXPROCS(0))-1 {
		c.helpers.Add(1)
		go c.help()
	}
}

func (c *crew) stop() { c.running.Store(false) }

func (c *crew) helper() {
	defer c.helpers.Add(-1)
	for idle := 1; c.running.Load(); idle++ {
		if c.work(false) {
			idle = 0
		} else if idle%spins == 0 {
			runtime.Gosched()
		}
	}
}

// spins is how often a waiting goroutine looks before it lets others run.
const spins = 1 << 13

// share runs the job on all threads, and returns when it is done.
func (c *crew) share(j *job) {
	c.job, c.parts = *j, min(j.blocks, j.step.work/(sharedWork/4), 16*c.m.Threads)
	c.unfinished.Store(int32(c.parts))
	c.open.Store(uint64(c.parts))
	var waiting time.Time
	for idle := 1; c.unfinished.Load() > 0; idle++ {
		if !c.work(true) && idle%spins == 0 {
			if waiting.IsZero() {
				waiting = time.Now()
			}
			runtime.Gosched()
		}
	}
	c.relay.Raise()
	// No part takes a nanosecond for each multiply-add unless its thread lost the core.
	if usual := time.Millisecond + time.Duration(j.step.work/c.parts); !waiting.IsZero() && time.Since(waiting) > usual {
		c.aloneUntil = time.Now().Add(10 * time.Since(waiting))
		c.stop()
	}
}

// work does one part, if there is any. The machine takes from the front and
// helpers from the back, so each tends to read what it wrote in the step before.
func (c *crew) work(front bool) bool {
	open := c.open.Load()
	first, end := int(open>>32), int(uint32(open))
	part, rest := end-1, open-1
	if front {
		part, rest = first, open+1<<32
	}
	if first == end || !c.open.CompareAndSwap(open, rest) {
		return false
	}
	c.relay.Guard(func() { c.m.runBlocks(&c.job, part*c.job.blocks/c.parts, (part+1)*c.job.blocks/c.parts) })
	c.unfinished.Add(-1)
	return true
}
