// Package count counts the rows of a table by family: a child and its parents.
//
// One pass counts a family with every other variable added in turn. Rows are sorted into
// the family's cells, and each row is also held as a string of bits, one for each state of
// each variable. Adding up a cell's strings by position gives all the counts at once.
package count

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/juncture/juncture/internal/memlimit"
	"github.com/juncture/juncture/internal/slab"
	"github.com/juncture/juncture/model"
)

// MaxStates is the most states that a variable may have.
const MaxStates = 1<<16 - 2

// A variable with more states than this would cost more as bits than it does cell by cell.
const mostBits = 64

// A Table holds weighted rows, ready to count. It never changes, and may be shared.
type Table struct {
	Cards []int
	Cases float64 // the sum of the weights
	// Gaps says that some cell is missing, and Forced that an intervention set one.
	Gaps, Forced bool
	// PerCase is 1 if every count is whole, 4 if it is so many quarters, as in filled rows, and otherwise 0.
	PerCase float64
	// Offsets gives the position of each variable's first state in a vector of counts.
	// Position 0 counts every row.
	Offsets []int
	Width   int // of such a vector

	columns  []column
	outcomes []column // the columns as children: a forced state is a gap
	forced   []bool
	weights  []float64 // ascending, so that equal ones are counted together
	runEnd   []int32   // for each row, the first that is heavier
	strips   int       // in each row of bits
	bits     []strip
	narrow   int // the positions that the bits cover
	// spared, unless it is 0, says that the bits leave out each variable's last state, and cover so many positions.
	spared int
	whole  []float64 // the counts of all rows, if they are exact
	wide   []int     // the variables after those

	remote *remote // if it is set, the table holds no rows
}

// A column writes a gap as the state after the last. Its capacity is a multiple of four.
type column struct {
	states []uint16
	radix  int // the number of states, and one more if there are gaps
}

// Rows is what a [Table] is made from. A negative state is a gap. Weights, Forced and
// any column of Forced may be nil.
type Rows struct {
	Cards   []int
	Columns [][]int32
	Forced  [][]bool
	Weights []float64
}

// CheckMemory refuses so many searches at once, each with a table of these rows and
// so many bytes for each pair of variables, if they would pass the limit.
func (r *Rows) CheckMemory(searches int, perPair float64, limit int64) error {
	rows, variables, perRow := 0.0, float64(len(r.Cards)), 64.0
	if r.Columns != nil {
		rows = float64(len(r.Columns[0]))
	}
	for _, card := range r.Cards {
		if perRow += 2; card <= mostBits {
			perRow += float64(card) / 8
		}
	}
	if need := 4*rows*variables + float64(searches)*(perRow*rows+perPair*variables*variables); need > float64(limit) {
		return fmt.Errorf("%w: the search needs about %s of memory, and may take %s",
			model.ErrLimit, memlimit.Format(need), memlimit.Format(float64(limit)))
	}
	return nil
}

// New merges identical rows, drops those of no weight, and lays out the rest. There must be a column.
func New(r *Rows) *Table {
	t := &Table{Cards: r.Cards, forced: make([]bool, len(r.Cards))}
	kept := r.distinct()
	kept = byWeight(kept)
	t.weights, t.runEnd = make([]float64, len(kept)), make([]int32, len(kept))
	for i, row := range slices.Backward(kept) {
		t.weights[i], t.runEnd[i] = row.weight, int32(i+1)
		if i+1 < len(kept) && kept[i+1].weight == row.weight {
			t.runEnd[i] = t.runEnd[i+1]
		}
		t.Cases += row.weight
	}
	for _, parts := range []float64{4, 1} {
		if !slices.ContainsFunc(t.weights, func(w float64) bool { return w*parts != math.Trunc(w*parts) }) {
			t.PerCase = parts
		}
	}
	padded := (len(kept) + 3) &^ 3
	room, places := slab.Large[uint16](padded*len(r.Cards)), make([]int32, len(kept))
	for i, row := range kept {
		places[i] = row.row
	}
	for v, card := range r.Cards {
		c := gather(room[v*padded:][:len(kept):padded], r.Columns[v], card, places)
		t.Gaps = t.Gaps || c.radix > card
		t.columns = append(t.columns, c)
		if r.Forced != nil && r.Forced[v] != nil {
			c, t.Forced, t.forced[v] = c.without(r.Forced[v], card, places), true, true
		}
		t.outcomes = append(t.outcomes, c)
	}
	t.place()
	t.spare()
	if t.setBits(); t.isExact() {
		for row := range places {
			places[row] = int32(row)
		}
		t.whole = make([]float64, t.Width)
		t.add(t.whole, places)
	}
	return t
}

// Rows returns the number of different rows.
func (t *Table) Rows() int {
	if t.IsRemote() {
		return t.remote.rows
	}
	return len(t.weights)
}

// IsForced reports whether interventions may have set a variable.
func (t *Table) IsForced(v int) bool { return t.forced[v] }

type weightedRow struct {
	row    int32
	weight float64
}

// distinct returns the first of each set of identical rows, with the weight of them all, unless that is 0.
func (r *Rows) distinct() []weightedRow {
	twins, repeats := r.likelyTwins()
	// Columns are checked one by one, since comparing two whole rows would miss the cache in each.
	for v, states := range r.Columns {
		separate(states, twins, repeats)
		if r.Forced != nil && r.Forced[v] != nil {
			separate(r.Forced[v], twins, repeats)
		}
	}
	all := make([]weightedRow, len(twins))
	for row, twin := range twins {
		weight := 1.0
		if r.Weights != nil {
			weight = r.Weights[row]
		}
		all[twin] = weightedRow{twin, all[twin].weight + weight}
	}
	return slices.DeleteFunc(all, func(r weightedRow) bool { return r.weight == 0 })
}

// likelyTwins returns for each row the first with the same hash, and the rows for which that is another.
func (r *Rows) likelyTwins() (twins, repeats []int32) {
	hashes := make([]uint64, len(r.Columns[0]))
	for first, last := 0, len(r.Columns)-1; first <= last; first += 4 {
		at := func(i int) []int32 { return r.Columns[min(first+i, last)][:len(hashes)] }
		a, b, c, d := at(0)[:len(hashes)], at(1)[:len(hashes)], at(2)[:len(hashes)], at(3)[:len(hashes)]
		for row, hash := range hashes {
			four := uint64(a[row]) + uint64(b[row])<<16 + uint64(c[row])<<32 + uint64(d[row])<<48
			hashes[row] = (bits.RotateLeft64(hash, 23) + four) * 0x9e3779b97f4a7c15
		}
	}
	for _, marks := range r.Forced {
		for row, forced := range marks {
			if hashes[row] *= 0x9e3779b97f4a7c15; forced {
				hashes[row] = ^hashes[row]
			}
		}
	}
	size := bits.Len(uint(2 * len(hashes)))
	slots := make([]int32, 1<<size) // rows, from 1
	twins = make([]int32, len(hashes))
	for row, hash := range hashes {
		at := int(hash >> (64 - size))
		for slots[at] != 0 && hashes[slots[at]-1] != hash {
			at = (at + 1) & (len(slots) - 1)
		}
		if slots[at] == 0 {
			slots[at] = int32(row + 1)
		} else {
			repeats = append(repeats, int32(row))
		}
		twins[row] = slots[at] - 1
	}
	return twins, repeats
}

// separate makes a row its own twin if a column shows that the hashes collided.
func separate[T comparable](column []T, twins, repeats []int32) {
	for _, row := range repeats {
		if column[row] != column[twins[row]] {
			twins[row] = row
		}
	}
}

// byWeight sorts rows by weight and then by their place. Most have the least weight, and need no sorting.
func byWeight(rows []weightedRow) []weightedRow {
	least := math.Inf(1)
	for _, r := range rows {
		least = min(least, r.weight)
	}
	var heavier []weightedRow
	light := rows[:0]
	for _, r := range rows {
		if r.weight == least {
			light = append(light, r)
		} else {
			heavier = append(heavier, r)
		}
	}
	slices.SortFunc(heavier, func(a, b weightedRow) int { return cmp.Or(cmp.Compare(a.weight, b.weight), int(a.row-b.row)) })
	return append(light, heavier...)
}

func gather(into []uint16, states []int32, card int, rows []int32) column {
	var all int32
	for i, row := range rows[:len(into)] {
		state := states[row]
		into[i], all = uint16(state), all|state
	}
	if all >= 0 {
		return column{into, card}
	}
	for i, state := range into {
		into[i] = min(state, uint16(card))
	}
	return column{into, card + 1}
}

// without returns a copy of the column with gaps in the marked rows.
func (c column) without(marked []bool, card int, rows []int32) column {
	c.states = append(make([]uint16, 0, cap(c.states)), c.states...)
	for i, row := range rows {
		if marked[row] {
			c.states[i], c.radix = uint16(card), card+1
		}
	}
	return c
}

// place gives each state its position in a vector of counts.
func (t *Table) place() {
	t.Offsets, t.Width = make([]int, len(t.Cards)), 1
	for v, card := range t.Cards {
		if card > mostBits {
			t.wide = append(t.wide, v)
		} else {
			t.Offsets[v], t.Width = t.Width, t.Width+card
		}
	}
	t.narrow = (t.Width + planeSize - 1) / planeSize * planeSize
	t.Width, t.strips = t.narrow, (t.narrow+stripSize-1)/stripSize
	for _, v := range t.wide {
		t.Offsets[v], t.Width = t.Width, t.Width+t.Cards[v]
	}
}

// isExact reports whether sums of weights are free of rounding, so that they can be taken from each other.
func (t *Table) isExact() bool { return t.PerCase > 0 && t.Cases < 1<<50 }

// spare shortens the bits of a tall table, whose counting waits for memory. The count of each variable's
// last state is then what the others leave.
func (t *Table) spare() {
	const tall = 50_000
	positions := 1
	for _, card := range t.Cards {
		positions += card - 1
	}
	strips := (positions + stripSize - 1) / stripSize
	if t.Rows() >= tall && strips < t.strips && !t.Gaps && t.wide == nil && t.isExact() {
		t.strips, t.spared = strips, (positions+planeSize-1)/planeSize*planeSize
	}
}

// restore moves counts from their spared positions to the usual ones, and adds those of the last states.
func (t *Table) restore(counts []float64) {
	for v, card := range slices.Backward(t.Cards) {
		own, rest := counts[t.Offsets[v]:][:card], counts[0]
		for state := card - 2; state >= 0; state-- {
			own[state] = counts[t.Offsets[v]-v+state]
			rest -= own[state]
		}
		own[card-1] = rest
	}
}

func (t *Table) setBits() {
	t.bits = slab.Large[strip](t.Rows() * t.strips)
	if len(t.bits) == 0 {
		return
	}
	// Where each state's bit lies in a row. A gap has none.
	spots := make([]spot, t.narrow+len(t.Cards))
	for v, card := range t.Cards {
		for state := 0; card <= mostBits && state < card; state++ {
			if own := &spots[t.Offsets[v]+v+state]; t.spared == 0 {
				*own = spotOf(t.Offsets[v] + state)
			} else if state < card-1 {
				*own = spotOf(t.Offsets[v] - v + state)
			}
		}
	}
	all, stride := unsafe.Slice(&t.bits[0][0], len(t.bits)*planeSize), t.strips*planeSize
	block := max(64, 512/t.strips) // rows whose bits stay in cache
	for first := 0; first < t.Rows(); first += block {
		end := min(first+block, t.Rows())
		for row := first; row < end; row++ {
			all[row*stride] = 1 // position 0
		}
		for v, card := range t.Cards {
			if card <= mostBits {
				setColumn(all[first*stride:], stride, t.columns[v].states[first:end], spots[t.Offsets[v]+v:])
			}
		}
	}
}

func setColumn(rows []byte, stride int, states []uint16, spots []spot) {
	at := 0
	for _, state := range states {
		s := spots[state]
		rows[at+int(s.place)] |= s.mask
		at += stride
	}
}
