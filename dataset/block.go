package dataset

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/juncture/juncture/internal/cell"
)

// A Block is a run of rows, held by column. The zero value is ready for [Reader.Read].
type Block struct {
	Lines   []int // where each row starts in its file, from 1
	Columns []Column

	text         []byte // the rows that were cut, each with a separator after it
	ends         []int
	size         int // about how many bytes the rows take
	dictionaries []dictionary
	grid         grid
}

// A Column holds cells as indices into the list of their different values.
type Column struct {
	Values []string // in order of first appearance; "" is an empty cell
	Codes  []int32  // one for each row
	// Decimal is the decimal mark that the start of the file shows, or 0.
	Decimal byte
}

// ErrNotNumeric reports a column that holds something other than numbers.
var ErrNotNumeric = cell.ErrNotNumeric

// Numbers returns the number that each of the column's Values stands for, or [ErrNotNumeric].
// The column as a whole decides between a decimal point and a decimal comma, and failing that
// the rest of the table. If neither can, as when all numbers are like 1,250, that is another error.
func (c *Column) Numbers() ([]float64, error) { return cell.Numbers(c.Values, c.Decimal) }

// Cell returns the text of the cell in a row, which is empty if its code is [Missing].
func (c *Column) Cell(row int) string {
	if c.Codes[row] == Missing {
		return ""
	}
	return c.Values[c.Codes[row]]
}

// Text returns a row of a text file as it was cut, until the block is decoded.
// With it, JSON lines can be read that are not flat.
func (b *Block) Text(row int) []byte { return b.text[b.ends[row] : b.ends[row+1]-1] }

func (b *Block) reset() {
	b.Lines, b.Columns, b.text, b.ends, b.size = b.Lines[:0], b.Columns[:0], b.text[:0], append(b.ends[:0], 0), 0
	b.dictionaries = b.dictionaries[:0]
}

// add appends a row that is still text.
func (b *Block) add(text []byte, line, columns int, separator byte) {
	b.text = append(append(b.text, text...), separator)
	b.ends = append(b.ends, len(b.text))
	b.Lines = append(b.Lines, line)
	b.size += max(len(text), columns)
}

// widen adds columns up to the given count, each with some empty cells.
func (b *Block) widen(columns, rows int) {
	for c := len(b.dictionaries); c < columns; c++ {
		if c < cap(b.dictionaries) {
			b.dictionaries = b.dictionaries[:c+1]
		} else {
			b.dictionaries = append(b.dictionaries, dictionary{})
		}
		d := &b.dictionaries[c]
		d.reset()
		for range rows {
			d.codes = append(d.codes, d.code(nil))
		}
	}
}

// reserve gives each column room for the rows that were cut.
func (b *Block) reserve() {
	for c := range b.dictionaries {
		d := &b.dictionaries[c]
		d.codes = slices.Grow(d.codes, len(b.Lines))
	}
}

// code adds a cell to each column.
func (b *Block) code(cells [][]byte) error {
	cells = cells[:len(b.dictionaries)]
	for c, cell := range cells {
		d := &b.dictionaries[c]
		// Nearly every cell is short and has been seen: find those without a call.
		if len(cell) < 8 && cap(cell) >= 8 {
			key := shortKey(binary.LittleEndian.Uint64(cell[:8]), len(cell))
			if s := &d.slots[d.home(key)]; s.key == key {
				d.codes = append(d.codes, s.code)
				continue
			}
		}
		if len(cell) > MaxCellSize {
			return ErrCellTooLarge
		}
		d.codes = append(d.codes, d.code(cell))
	}
	return nil
}

// finish turns the dictionaries into columns.
func (b *Block) finish(decimal byte) {
	b.Columns = b.Columns[:0]
	for c := range b.dictionaries {
		b.Columns = append(b.Columns, b.dictionaries[c].column(decimal))
	}
}

// A dictionary gives each different text the next free code. It is a hash table with open addressing.
type dictionary struct {
	slots  []slot
	shift  uint // turns a hash into a slot
	codes  []int32
	text   []byte // the values, end to end
	ends   []int
	values []string
}

// A slot's key is a text of under 8 bytes itself, or the hash of a longer one with the top bit set.
// It is 0 while the slot is free.
type slot struct {
	key  uint64
	code int32
}

// Random hashing keeps unlucky data from being slow twice. The codes do not depend on it.
var (
	hashSeed   = maphash.MakeSeed()
	multiplier = rand.Uint64() | 1
)

func shortKey(word uint64, size int) uint64 {
	return word&(1<<(8*uint(size)&63)-1) | uint64(size+1)<<56
}

func (d *dictionary) home(key uint64) uint64 { return key * multiplier >> (d.shift & 63) }

func (d *dictionary) reset() {
	clear(d.slots)
	d.codes, d.text, d.ends = d.codes[:0], d.text[:0], append(d.ends[:0], 0)
	if d.slots == nil {
		d.resize(8)
	}
}

func (d *dictionary) code(text []byte) int32 {
	var key uint64
	if len(text) < 8 {
		var word [8]byte
		copy(word[:], text)
		key = shortKey(binary.LittleEndian.Uint64(word[:]), len(text))
	} else {
		key = maphash.Bytes(hashSeed, text) | 1<<63
	}
	at := d.home(key)
	for ; d.slots[at].key != 0; at = d.after(at) {
		if s := d.slots[at]; s.key == key && (len(text) < 8 || bytes.Equal(text, d.text[d.ends[s.code]:d.ends[s.code+1]])) {
			return s.code
		}
	}
	code := len(d.ends) - 1
	// A small table is kept free of collisions, so that a value is found at the first try.
	crowded := at != d.home(key) && len(d.slots) < 256
	d.slots[at] = slot{key, int32(code)}
	d.text = append(d.text, text...)
	d.ends = append(d.ends, len(d.text))
	if crowded || 2*code >= len(d.slots) {
		d.resize(2 * len(d.slots))
	}
	return int32(code)
}

func (d *dictionary) after(at uint64) uint64 { return (at + 1) & uint64(len(d.slots)-1) }

// resize moves the entries to a table whose size is a power of two.
func (d *dictionary) resize(size int) {
	old := d.slots
	d.slots, d.shift = make([]slot, size), uint(64-bits.TrailingZeros(uint(size)))
	for _, s := range old {
		if s.key == 0 {
			continue
		}
		at := d.home(s.key)
		for d.slots[at].key != 0 {
			at = d.after(at)
		}
		d.slots[at] = s
	}
}

// column returns the cells so far. Its slices are reused after a reset, but not its strings.
func (d *dictionary) column(decimal byte) Column {
	text := string(d.text)
	d.values = d.values[:0]
	for i, end := range d.ends[1:] {
		d.values = append(d.values, text[d.ends[i]:end])
	}
	return Column{Values: d.values, Codes: d.codes, Decimal: decimal}
}
