package count

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/juncture/juncture/internal/kernel"
	"github.com/juncture/juncture/internal/slab"
)

// A Counter counts families in one table. Give each goroutine its own.
type Counter struct {
	// Steps grows with the work done, by about one for each nanosecond.
	Steps float64

	table        *Table
	family       []column // the parents, and then the child
	cards        []int
	keys         []uint16
	order, spare []int32
	ends         []int32
	cells        []cell
	totals       []float64
	counts       []float64
	held         []float64 // the counts of every cell
	isWide       bool      // the family has too many cells for one key

	// For a remote table: what the next pass will also ask, and what the last one asked and gave.
	foreseen, asked []Query
	fetched         []Cells
}

// A cell is the run of sorted rows in which a family has one joint state.
type cell struct {
	start, end int32
	state      int // of the child
	parents    int // differs between neighbours if their parents' states do
}

// A Visitor takes the counts of one joint state of a family, and must not keep them. Calls come in
// the order of the family's table, leave out states that no row has, and mark the last for each
// configuration of the parents.
type Visitor func(state int, counts []float64, last bool)

// mostKeys is the number of joint states that one pass can sort by.
const mostKeys = 1 << 16

// NewCounter returns a counter for t.
func (t *Table) NewCounter() *Counter {
	if t.IsRemote() {
		return &Counter{table: t}
	}
	return &Counter{
		table:  t,
		keys:   make([]uint16, t.Rows(), (t.Rows()+3)&^3),
		order:  make([]int32, t.Rows()),
		counts: make([]float64, t.Width),
	}
}

// Family counts the rows in which the family is all known and the child was not forced.
// Each visit has a single count.
func (c *Counter) Family(child int, parents []int, visit Visitor) {
	var cells int
	if c.table.IsRemote() {
		cells = c.fetch(Query{child, parents, false}, 1, visit)
	} else {
		cells = c.sum(child, parents, visit)
	}
	c.Steps += float64(c.table.Rows() + 40*cells)
}

func (c *Counter) sum(child int, parents []int, visit Visitor) (cells int) {
	c.choose(child, parents)
	if first, size := c.setKeys(len(c.family)); first == 0 {
		c.sumByKey(size)
	} else {
		c.sortWidely()
		c.totals = c.totals[:0]
		for _, cell := range c.cells {
			total := 0.0
			for _, row := range c.order[cell.start:cell.end] {
				total += c.table.weights[row]
			}
			c.totals = append(c.totals, total)
		}
	}
	for i, cell := range c.cells {
		visit(cell.state, c.totals[i:i+1], c.isLast(i))
	}
	return len(c.cells)
}

// Extend is like [Counter.Family], but each visit also counts every state of every variable
// among those rows, at its place in [Table.Offsets].
func (c *Counter) Extend(child int, parents []int, visit Visitor) {
	var cells int
	t := c.table
	if t.IsRemote() {
		cells = c.fetch(Query{child, parents, true}, t.Width, visit)
	} else {
		cells = c.extend(child, parents, visit)
	}
	c.Steps += float64(t.Rows()*(3+t.strips+2*len(t.wide)) + cells*(100+2*t.Width))
}

func (c *Counter) extend(child int, parents []int, visit Visitor) (cells int) {
	c.choose(child, parents)
	if first, size := c.setKeys(len(c.family)); first == 0 {
		c.sortByKey(size, nil)
		c.cells = c.cells[:0]
		start := int32(0)
		for key, end := range c.ends {
			if end > start {
				c.addCell(key, start, end)
			}
			start = end
		}
	} else {
		c.sortWidely()
	}
	t := c.table
	if largest := c.cellToSpare(); largest >= 0 {
		c.visitSparing(largest, visit)
		return len(c.cells)
	}
	for i, cell := range c.cells {
		clear(c.counts)
		t.add(c.counts, c.order[cell.start:cell.end])
		visit(cell.state, c.counts, c.isLast(i))
	}
	return len(c.cells)
}

// cellToSpare returns a cell that is quicker found as what the others leave of the whole table, or -1.
func (c *Counter) cellToSpare() int {
	const mostHeld = 1 << 15
	t, largest, most, rows := c.table, -1, 0, 0
	for i, cell := range c.cells {
		size := int(cell.end - cell.start)
		if rows += size; size > most {
			largest, most = i, size
		}
	}
	if t.whole == nil || rows < t.Rows() || most < 64*len(c.cells) || len(c.cells)*t.Width > mostHeld {
		return -1
	}
	return largest
}

func (c *Counter) visitSparing(spared int, visit Visitor) {
	t := c.table
	c.held = slab.Zeroed(c.held, len(c.cells)*t.Width)
	counts := func(i int) []float64 { return c.held[i*t.Width:][:t.Width] }
	copy(counts(spared), t.whole)
	for i, cell := range c.cells {
		if i != spared {
			t.add(counts(i), c.order[cell.start:cell.end])
			kernel.AddScaled(counts(spared), counts(spared), counts(i), -1)
		}
	}
	for i, cell := range c.cells {
		visit(cell.state, counts(i), c.isLast(i))
	}
}

func (c *Counter) isLast(i int) bool {
	return i+1 == len(c.cells) || c.cells[i+1].parents != c.cells[i].parents
}

func (c *Counter) choose(child int, parents []int) {
	c.family, c.cards, c.isWide = c.family[:0], c.cards[:0], false
	for _, v := range parents {
		c.family, c.cards = append(c.family, c.table.columns[v]), append(c.cards, c.table.Cards[v])
	}
	c.family, c.cards = append(c.family, c.table.outcomes[child]), append(c.cards, c.table.Cards[child])
}

// setKeys numbers each row's joint state in family[first:end], which is as long as a key can hold.
func (c *Counter) setKeys(end int) (first, size int) {
	keys := inFours(c.keys)
	copy(keys, inFours(c.family[end-1].states))
	first, size = end-1, c.family[end-1].radix
	for ; first > 0 && size*c.family[first-1].radix <= mostKeys; first-- {
		stride := uint64(size)
		for i, states := range inFours(c.family[first-1].states)[:len(keys)] {
			keys[i] += states * stride
		}
		size *= c.family[first-1].radix
	}
	return first, size
}

// inFours views states as words, so that one multiplication serves four rows.
func inFours(states []uint16) []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(states))), cap(states)/4)
}

// addCell adds the cell of a key unless it holds a gap, and reports whether it did.
func (c *Counter) addCell(key int, start, end int32) bool {
	if c.table.Gaps || c.table.Forced {
		rest := key
		for i, column := range slices.Backward(c.family) {
			if rest%column.radix == c.cards[i] {
				return false
			}
			rest /= column.radix
		}
	}
	radix := c.family[len(c.family)-1].radix
	c.cells = append(c.cells, cell{start, end, key % radix, key / radix})
	return true
}

func (c *Counter) sumByKey(size int) {
	// Two sums for each key, so that a common key does not wait for its own last addition.
	sums := slices.Grow(c.totals[:0], 2*size)[:2*size]
	clear(sums)
	addByKey(sums, c.keys, c.table.weights)
	c.cells, c.totals = c.cells[:0], sums[:0]
	for key := range size {
		if total := sums[2*key] + sums[2*key+1]; total > 0 && c.addCell(key, 0, 0) {
			c.totals = append(c.totals, total)
		}
	}
}

// sortByKey puts rows into c.order by a stable counting sort, and notes where each key ends.
// Nil stands for all rows in ascending order.
func (c *Counter) sortByKey(size int, rows []int32) {
	// The rows go as two halves in step, for the same reason as in sumByKey.
	next := slices.Grow(c.ends[:0], 2*size)[:2*size]
	clear(next)
	keys, order := c.keys, c.order
	half := 0
	if rows == nil {
		half = len(keys) / 2
	}
	low, high := keys[:half], keys[half:][:half]
	countHalves(next, low, high)
	for _, key := range keys[2*half:] {
		next[2*int(key)+1]++
	}
	sum := int32(0)
	for i, n := range next {
		next[i], sum = sum, sum+n
	}
	placeHalves(order, next, low, high)
	for i := 2 * half; i < len(keys); i++ {
		row := int32(i)
		if rows != nil {
			row = rows[i]
		}
		at := &next[2*int(keys[row])+1]
		order[*at] = row
		*at++
	}
	for key := range size {
		next[key] = next[2*key+1]
	}
	c.ends = next[:size]
}

// sortWidely finds the cells of a family that has too many for one key, by a radix sort.
func (c *Counter) sortWidely() {
	c.isWide = true
	var rows []int32
	for end := len(c.family); end > 0; {
		if end < len(c.family) {
			c.spare = append(c.spare[:0], c.order...)
			rows = c.spare
		}
		first, size := c.setKeys(end)
		c.sortByKey(size, rows)
		end = first
		c.Steps += float64(size + 8*c.table.Rows())
	}
	c.cells = c.cells[:0]
	child, configuration, known := len(c.family)-1, 0, false
	for i, row := range c.order {
		differs := 0
		for i > 0 && differs <= child && c.family[differs].states[row] == c.family[differs].states[c.order[i-1]] {
			differs++
		}
		if differs < child {
			configuration++
		}
		if differs <= child {
			if known = c.isKnown(row); known {
				c.cells = append(c.cells, cell{int32(i), 0, int(c.family[child].states[row]), configuration})
			}
		}
		if known {
			c.cells[len(c.cells)-1].end = int32(i + 1)
		}
	}
}

func (c *Counter) isKnown(row int32) bool {
	for i, column := range c.family {
		if int(column.states[row]) == c.cards[i] {
			return false
		}
	}
	return true
}

// add adds the weights of some rows, which ascend, to the counts of their states.
func (t *Table) add(counts []float64, rows []int32) {
	for _, v := range t.wide {
		own, states := counts[t.Offsets[v]:][:t.Cards[v]], t.columns[v].states
		for _, row := range rows {
			if state := int(states[row]); state < len(own) {
				own[state] += t.weights[row]
			}
		}
	}
	for len(rows) > 0 {
		n, end := min(len(rows), mostRows), t.runEnd[rows[0]]
		switch {
		case rows[n-1] < end:
		case rows[1] >= end:
			n = 1
		default:
			n, _ = slices.BinarySearch(rows[:n], end)
		}
		for s := range t.strips {
			addRows(counts[s*stripSize:min((s+1)*stripSize, cmp.Or(t.spared, t.narrow))], t.bits[s:], t.strips, rows[:n], t.weights[rows[0]])
		}
		rows = rows[n:]
	}
	if t.spared > 0 {
		t.restore(counts)
	}
}
