package search

import "math/bits"

// A profile holds what one variable gains by passing the variable at each place. Few places have any gain.
type profile struct {
	gains  []float64
	filled []uint64 // a bit for each place
}

type passing struct {
	place int
	gain  float64
}

func (p *profile) add(place int, gain float64) {
	p.gains[place] += gain
	p.filled[place/64] |= 1 << (place % 64)
}

// take appends the gains in the order of their places, and leaves the profile empty.
func (p *profile) take(list []passing) []passing {
	for i, word := range p.filled {
		for p.filled[i] = 0; word != 0; word &= word - 1 {
			place := 64*i + bits.TrailingZeros64(word)
			list, p.gains[place] = append(list, passing{place, p.gains[place]}), 0
		}
	}
	return list
}
