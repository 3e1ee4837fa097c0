package dataset

import (
	"encoding/binary"
	"math/bits"
)

// markChunk is how many bytes are searched at once, and so how many marks may be added at once.
const markChunk = 64

// findMarksGo writes the place after each mark in text, whose length is a multiple of markChunk, and returns
// their number. It stops when there may be no room for those of another chunk. The other places are undefined.
func findMarksGo(places []uint32, text []byte, mark byte) (found int) {
	const ones, low = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	const gather = 0x0102040810204080 // moves the low bit of each byte into the top byte
	for base := 0; base < len(text) && found+markChunk <= len(places); base += markChunk {
		mask := uint64(0)
		for at := 0; at < markChunk; at += 8 {
			x := binary.LittleEndian.Uint64(text[base+at:]) ^ ones*uint64(mark)
			mask |= ^(x&low + low | x | low) >> 7 * gather >> 56 << at
		}
		for ; mask != 0; mask &= mask - 1 {
			places[found] = uint32(base + bits.TrailingZeros64(mask) + 1)
			found++
		}
	}
	return found
}
