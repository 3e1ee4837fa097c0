package count

import (
	"encoding/binary"
	"math/bits"
)

const (
	planeSize = 32
	stripSize = 8 * planeSize
	mostRows  = 2048 // in one call of addRows; its assembly counts to 4095
)

// A strip is 256 bits of a row. Position p is bit p/32 of byte p%32, so that a shift and a mask
// bring 32 neighbouring positions into the bytes of a vector.
type strip [planeSize]byte

// A spot is the byte and the bit of a position in a row of strips.
type spot struct {
	place uint32
	mask  byte
}

func spotOf(position int) spot {
	return spot{uint32(position/stripSize*planeSize + position%planeSize), 1 << (position / planeSize % 8)}
}

// addRowsGo adds weight to counts[p] for each of the rows whose strip, strips[row*stride], has
// position p set. The length of counts is a multiple of 32 that covers all such positions.
func addRowsGo(counts []float64, strips []strip, stride int, rows []int32, weight float64) {
	if len(rows) < 4 {
		for _, row := range rows {
			addRow(counts, &strips[int(row)*stride], weight)
		}
		return
	}
	const nibbles, bytes = 0x1111111111111111, 0x0f0f0f0f0f0f0f0f
	for ; len(rows) > 0; rows = rows[min(255, len(rows)):] {
		for at := 0; at < planeSize; at += 8 {
			var planes [8]uint64
			for rest := rows[:min(255, len(rows))]; len(rest) > 0; rest = rest[min(15, len(rest)):] {
				var a, b, c, d uint64
				for _, row := range rest[:min(15, len(rest))] {
					word := binary.LittleEndian.Uint64(strips[int(row)*stride][at:])
					a, b, c, d = a+word&nibbles, b+word>>1&nibbles, c+word>>2&nibbles, d+word>>3&nibbles
				}
				for i, sums := range [4]uint64{a, b, c, d} {
					planes[i] += sums & bytes
					planes[i+4] += sums >> 4 & bytes
				}
			}
			for plane, sums := range planes[:len(counts)/planeSize] {
				for i := range 8 {
					counts[plane*planeSize+at+i] += weight * float64(uint8(sums>>(8*i)))
				}
			}
		}
	}
}

func addRow(counts []float64, s *strip, weight float64) {
	for at := 0; at < planeSize; at += 8 {
		for word := binary.LittleEndian.Uint64(s[at:]); word != 0; word &= word - 1 {
			bit := bits.TrailingZeros64(word)
			counts[bit&7*planeSize+at+bit>>3] += weight
		}
	}
}
