package dataset

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"unicode/utf8"
)

// A grid decodes delimited text column by column, if every separator in it ends a cell, as in most blocks.
// A cell is known by its bytes as they stand, so only the first of its kind is checked, trimmed and unquoted.
type grid struct {
	starts []uint32 // of each cell, row by row, and of what follows the last
	seen   *[1 << seenBits]sighting
	// Columns are numbered on from block to block, so that earlier sightings need no clearing.
	column, taken uint32
	cells         [][]byte
	raw           []byte
}

const seenBits = 11

// A sighting is a cell's first 16 bytes, or its first and last 8 if it has more.
type sighting struct {
	low, high uint64
	tag       uint64 // the column, and the cell's size
	start     uint32
	code      int32
}

// firstBytes has the masks for so many bytes of two words.
var firstBytes = func() (masks [17][2]uint64) {
	for size := range masks {
		masks[size] = [2]uint64{1<<(8*min(size, 8)) - 1, 1<<(8*max(size-8, 0)) - 1}
	}
	return masks
}()

// decode fills the block's dictionaries, or reports false and leaves them in any state.
func (g *grid) decode(b *Block, d dialect) bool {
	rows, columns, size := len(b.Lines), len(b.dictionaries), len(b.text)
	padded := (size + 16 + markChunk - 1) &^ (markChunk - 1)
	b.text = append(b.text, make([]byte, padded-size)...)
	g.starts = slices.Grow(g.starts[:0], 1+rows*columns+markChunk)[:1+rows*columns+markChunk]
	if g.starts[0] = 0; findMarks(g.starts[1:], b.text, d.separator) != rows*columns {
		return false
	}
	for row, end := range b.ends {
		if int(g.starts[row*columns]) != end {
			return false
		}
	}
	if g.seen == nil {
		g.seen = new([1 << seenBits]sighting)
	}
	return g.decodeTiles(b, d)
}

// decodeTiles takes so few rows at a time that their text stays in cache from one column to the next,
// unless there are too many columns for their sightings to last from one tile to the next.
func (g *grid) decodeTiles(b *Block, d dialect) bool {
	rows, columns, tile := len(b.Lines), len(b.dictionaries), 64
	if columns > len(g.seen)/8 {
		tile = rows
	}
	if g.taken > math.MaxUint32-MaxColumns {
		*g.seen, g.taken = [len(g.seen)]sighting{}, 0
	}
	base := g.taken + 1
	g.taken += uint32(columns)
	for first := 0; first < rows; first += tile {
		end := min(first+tile, rows)
		for c := range b.dictionaries {
			into := &b.dictionaries[c]
			into.codes, g.column = into.codes[:end], base+uint32(c)
			for row := first; ; row++ {
				if row += g.recall(into.codes[row:], b.text, row*columns+c, columns); row == end {
					break
				}
				if !g.meet(into, row, b.text, row*columns+c, d) {
					return false
				}
			}
		}
	}
	return true
}

func (g *grid) slot(low, high uint64) *sighting {
	return &g.seen[(low+bits.RotateLeft64(high, 5)+uint64(g.column)<<32)*multiplier>>(64-seenBits)]
}

// recallGo codes every so many cells from one on, up to the first that is long or new, and returns their number.
func (g *grid) recallGo(codes []int32, text []byte, cell, stride int) int {
	starts, column := g.starts, uint64(g.column)<<32
	for row := range codes {
		start := uint(starts[cell])
		size := uint(starts[cell+1]) - start - 1
		if size >= uint(len(firstBytes)) {
			return row
		}
		words := (*[16]byte)(text[start : start+16 : start+16])
		low, high := binary.LittleEndian.Uint64(words[:8])&firstBytes[size][0], binary.LittleEndian.Uint64(words[8:])&firstBytes[size][1]
		s := g.slot(low, high)
		if (s.low^low)|(s.high^high)|(s.tag^(column|uint64(size))) != 0 {
			return row
		}
		codes[row], cell = s.code, cell+stride
	}
	return len(codes)
}

// meet codes any one cell, unless it is at fault or only a part of one in quotes.
func (g *grid) meet(into *dictionary, row int, text []byte, cell int, d dialect) bool {
	start := g.starts[cell]
	raw := text[start : g.starts[cell+1]-1]
	now := sighting{low: binary.LittleEndian.Uint64(text[start:]), tag: uint64(g.column)<<32 | uint64(len(raw)), start: start}
	if len(raw) < len(firstBytes) {
		now.low, now.high = now.low&firstBytes[len(raw)][0], binary.LittleEndian.Uint64(text[start+8:])&firstBytes[len(raw)][1]
	} else {
		now.high = binary.LittleEndian.Uint64(raw[len(raw)-8:])
	}
	s := g.slot(now.low, now.high)
	if s.tag != now.tag || !bytes.Equal(raw, text[s.start:][:len(raw)]) {
		value, ok := g.clean(raw, d)
		if !ok {
			return false
		}
		now.code = into.code(value)
		*s = now
	}
	into.codes[row] = s.code
	return true
}

func (g *grid) clean(raw []byte, d dialect) (value []byte, ok bool) {
	if len(raw) > MaxCellSize || !utf8.Valid(raw) {
		return nil, false
	}
	if value = d.trim(raw); len(value) == 0 || value[0] != '"' && !d.isPadding(value[0]) {
		return unguard(value), true
	}
	var err error
	g.raw = append(g.raw[:0], raw...) // which splitting may overwrite
	if g.cells, err = d.split(g.cells[:0], g.raw); err != nil {
		return nil, false
	}
	return g.cells[0], true
}
