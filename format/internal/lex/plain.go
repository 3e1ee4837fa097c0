package lex

import (
	"encoding/binary"
	"math"
	"math/bits"
)

var powersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16}

// powersOfFive are all that fit in 64 bits.
var powersOfFive = func() (powers [28]uint64) {
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = 5 * powers[i-1]
	}
	return powers
}()

// Decimal reads the number that text starts with, correctly rounded, and returns its size. That is 0 for
// what it leaves to strconv: over 19 digits, over 27 decimal places, a large number, or none at all.
func Decimal[T string | []byte](text T) (x float64, size int) {
	var digits uint64
	i, places := 0, 0
	if len(text) > 0 && text[0] == '-' {
		i++
	}
	first := i
	for ; i < len(text) && text[i]-'0' < 10 && digits < 1e18; i++ {
		digits = 10*digits + uint64(text[i]-'0')
	}
	if i == first {
		return 0, 0
	}
	if i < len(text) && text[i] == '.' {
		for i++; len(text)-i >= 8 && digits < 1e11; {
			t := text[i : i+8]
			value, count := leadingDigits(uint64(t[0]) | uint64(t[1])<<8 | uint64(t[2])<<16 | uint64(t[3])<<24 |
				uint64(t[4])<<32 | uint64(t[5])<<40 | uint64(t[6])<<48 | uint64(t[7])<<56)
			if digits, places, i = digits*powersOfTen[count]+value, places+count, i+count; count < 8 {
				break
			}
		}
		for ; i < len(text) && text[i]-'0' < 10 && digits < 1e18; i++ {
			digits, places = 10*digits+uint64(text[i]-'0'), places+1
		}
	}
	if len(text)-i >= 3 && text[i]|0x20 == 'e' && (text[i+1] == '-' || text[i+1] == '+') && text[i+2]-'0' < 10 {
		sign, exponent := ','-int(text[i+1]), 0 // the comma lies between the two signs
		for i += 2; i < len(text) && text[i]-'0' < 10 && exponent < 100; i++ {
			exponent = 10*exponent + int(text[i]-'0')
		}
		places -= sign * exponent
	}
	if uint(places) >= uint(len(powersOfFive)) || i < len(text) && (text[i]-'0' < 10 || text[i]|0x20 == 'e') {
		return 0, 0
	}
	if x = quotient(digits, places); first > 0 {
		x = -x
	}
	return x, i
}

// quotient returns digits/10^places, correctly rounded.
func quotient(digits uint64, places int) float64 {
	if digits <= 1<<53 && places < len(powersOfTen) {
		return float64(int64(digits)) / float64(int64(powersOfTen[places])) // both are exact (Clinger, 1990)
	}
	if digits == 0 {
		return 0
	}
	// Divide by 5^places, to 62 or 63 bits. A remainder goes into the last bit, which breaks any tie.
	divisor := powersOfFive[places]
	up, down := bits.LeadingZeros64(digits), bits.LeadingZeros64(divisor)
	digits <<= up
	whole, remainder := bits.Div64(digits>>2, digits<<62, divisor<<down)
	return float64(int64(whole|min(remainder, 1))) * math.Float64frombits(uint64(1023+down-up-62-places)<<52)
}

// plainNumbers is the fast path, where nearly all of a large file is read: a run of
// numbers on one line that [Decimal] can read. It stops before anything else.
func (s *Scanner) plainNumbers(dst []float64, length int) []float64 {
	const window = 32 // holds any common number and its separator, and spares the bounds checks
	rest := s.data[s.pos:]
	for len(rest) >= window && len(dst) < length {
		text := (*[window]byte)(rest)
		if s.class[text[0]] != inWord {
			break
		}
		digit, size := uint64(text[0]-'0'), 1
		x := float64(int64(digit))
		if text[1] == '.' && text[2] == '0' && s.class[text[3]] != inWord {
			size = 3 // 0.0 and 1.0 need no division
		} else if text[1] == '.' {
			fraction, places := leadingDigits(binary.LittleEndian.Uint64(text[2:]))
			if places == 8 {
				more, count := leadingDigits(binary.LittleEndian.Uint64(text[10:]))
				count = min(count, 7) // any more are left to Decimal, below
				fraction, places = fraction*powersOfTen[count]+more, 8+count
			}
			x, size = float64(int64(digit*powersOfTen[places]+fraction))/float64(int64(powersOfTen[places])), 2+places
		}
		// Up to 9e15, the digits are exact in float64.
		if class := s.class[text[size]]; digit > 8 || class == inWord || class == comment {
			x, size = Decimal(text[:window-2])
			if class := s.class[text[size]]; size == 0 || class == inWord || class == comment {
				break
			}
		}
		end := size
		if text[size] == ',' && s.commas {
			size++
		}
		if text[size] == ' ' {
			size++
		}
		dst, rest = append(dst, x), rest[size:]

		// Big tables are mostly runs of zeros. One comparison recognises a repeat with its separator.
		if size > end && size <= 16 {
			low, high := binary.LittleEndian.Uint64(text[:]), binary.LittleEndian.Uint64(text[8:])
			lowMask, highMask := byteMasks[size], byteMasks[max(size-8, 0)]
			for len(rest) >= 16 && len(dst) < length &&
				(binary.LittleEndian.Uint64(rest)^low)&lowMask|(binary.LittleEndian.Uint64(rest[8:])^high)&highMask == 0 {
				dst, rest = append(dst, x), rest[size:]
			}
		}
	}
	s.pos = len(s.data) - len(rest)
	return dst
}

// byteMasks[n] selects the first n bytes of a word, or all of them.
var byteMasks = func() (masks [17]uint64) {
	for n := range masks {
		masks[n] = 1<<(8*n) - 1
	}
	return masks
}()

// leadingDigits returns the value and the count of the digits that eight bytes start with, the first lowest.
func leadingDigits(text uint64) (value uint64, count int) {
	const ones = 0x0101010101010101
	text ^= '0' * ones
	count = bits.TrailingZeros64((text|(text+(0x80-10)*ones))&(0x80*ones)) >> 3
	text <<= uint(64 - 8*count)
	text = text * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	text = text * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return text * (10000<<32 + 1) >> 32, count
}
