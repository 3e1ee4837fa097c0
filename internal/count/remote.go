package count

import (
	"slices"
	"sync"
)

// An Extent is what a search must know of some rows, besides their counts. Those of shards add up.
type Extent struct {
	Rows   int // that differ from the others of their shard
	Cases  float64
	Gaps   bool
	Forced []bool // by variable
}

// Extent describes the table's rows.
func (t *Table) Extent() Extent { return Extent{t.Rows(), t.Cases, t.Gaps, t.forced} }

// Add adds the extent of other rows of the same variables.
func (e *Extent) Add(other Extent) {
	e.Rows, e.Cases, e.Gaps = e.Rows+other.Rows, e.Cases+other.Cases, e.Gaps || other.Gaps
	if e.Forced == nil {
		e.Forced = make([]bool, len(other.Forced))
	}
	for v, forced := range other.Forced {
		e.Forced[v] = e.Forced[v] || forced
	}
}

// A remote gathers the queries of many counters into passes over rows that lie elsewhere.
type remote struct {
	pass func([]Query) []Cells
	rows int

	mu      sync.Mutex
	busy    int // counters that may yet add to the next pass
	queries []Query
	waiting []waiter
}

type waiter struct {
	queries int
	answers chan []Cells
}

// Remote returns a table whose counts come from pass, which answers each query in turn.
// Its counters may count only between [Table.Join] and [Table.Leave].
func Remote(cards []int, e Extent, pass func([]Query) []Cells) *Table {
	t := &Table{Cards: cards, Cases: e.Cases, Gaps: e.Gaps, Forced: slices.Contains(e.Forced, true), forced: e.Forced}
	t.remote = &remote{pass: pass, rows: e.Rows}
	t.place()
	return t
}

// IsRemote reports whether the rows lie elsewhere.
func (t *Table) IsRemote() bool { return t.remote != nil }

// Join says that so many counters of a remote table set to work. A pass starts when each of them waits or has left.
func (t *Table) Join(counters int) {
	t.remote.mu.Lock()
	defer t.remote.mu.Unlock()
	t.remote.busy += counters
}

// Leave says that one of them has no more to count.
func (t *Table) Leave() { t.remote.ask(nil) }

// ask waits for the answers to its queries. The last counter to ask makes the pass for all.
func (r *remote) ask(queries []Query) []Cells { return <-r.submit(queries) }

func (r *remote) submit(queries []Query) <-chan []Cells {
	answers := make(chan []Cells, 1)
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(queries) > 0 {
		r.queries, r.waiting = append(r.queries, queries...), append(r.waiting, waiter{len(queries), answers})
	} else {
		close(answers)
	}
	if r.busy--; r.busy == 0 && r.waiting != nil {
		cells := make([]Cells, len(r.queries))
		defer func() { // even if the pass panics, or the others would wait for ever
			for _, w := range r.waiting {
				w.answers <- cells[:w.queries]
				cells = cells[w.queries:]
			}
			r.busy, r.queries, r.waiting = len(r.waiting), nil, nil
		}()
		copy(cells, r.pass(r.queries))
	}
	return answers
}

// Foresee says that [Counter.Family] will soon be asked for a family of a remote table, so that it can share a pass.
func (c *Counter) Foresee(child int, parents []int) {
	c.foreseen = append(c.foreseen, Query{Child: child, Parents: parents})
}

// fetch visits a family of a remote table, and returns the number of its cells.
func (c *Counter) fetch(q Query, width int, visit Visitor) int {
	at := slices.IndexFunc(c.asked, func(old Query) bool {
		return old.Child == q.Child && old.Extended == q.Extended && slices.Equal(old.Parents, q.Parents)
	})
	if at < 0 {
		q.Parents = slices.Clone(q.Parents)
		at, c.asked, c.foreseen = len(c.foreseen), slices.Concat(c.foreseen, []Query{q}), nil
		c.fetched = c.table.remote.ask(c.asked)
	}
	c.fetched[at].replay(len(q.Parents), width, visit)
	return len(c.fetched[at].Counts) / width
}
