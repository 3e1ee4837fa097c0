package learn

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/juncture/juncture/dataset"
)

// A Binning is a way to cut a numeric column into states.
type Binning string

// The binnings.
const (
	// Quantile, the default, gives bins about equal weight. A value that fills a bin
	// by itself, such as a common zero, gets its own.
	Quantile Binning = "quantile"
	// EqualWidth cuts the range evenly.
	EqualWidth Binning = "width"
	// Supervised cuts where that tells most about the class, while the description gets shorter.
	Supervised Binning = "supervised"
	// NoBinning takes each different text as a state.
	NoBinning Binning = "none"
)

// Binnings lists the binnings.
func Binnings() []Binning { return []Binning{Quantile, EqualWidth, Supervised, NoBinning} }

// A sample is the different numbers of a column in ascending order, with the weight of each.
type sample struct{ values, weights []float64 }

func sum(values []float64) float64 {
	total := 0.0
	for _, x := range values {
		total += x
	}
	return total
}

// cutsBefore returns round cuts that start a bin at each of the given places.
func (s *sample) cutsBefore(places []int) (cuts []float64) {
	slices.Sort(places)
	for _, at := range slices.Compact(places) {
		if 0 < at && at < len(s.values) {
			cuts = append(cuts, roundest(s.values[at-1], s.values[at]))
		}
	}
	return cuts
}

// roundest returns a number of few digits that is above low and at most high.
func roundest(low, high float64) float64 {
	if low < 0 && high >= 0 {
		return 0
	}
	for digits := range 17 {
		for _, near := range []float64{low/2 + high/2, high} {
			if x, _ := strconv.ParseFloat(strconv.FormatFloat(near, 'e', digits, 64), 64); low < x && x <= high {
				return x
			}
		}
	}
	return high
}

func (s *sample) quantileCuts(bins int) []float64 {
	var places []int
	total := sum(s.weights)
	light, spare := total, bins
	for i, weight := range s.weights {
		if weight >= total/float64(bins) {
			places, light, spare = append(places, i, i+1), light-weight, spare-1
		}
	}
	// The runs between the heavy values share the other bins by their weight.
	bounds := slices.Concat([]int{0}, places, []int{len(s.values)})
	for run := range slices.Chunk(bounds, 2) {
		first, end := run[0], run[1]
		left := sum(s.weights[first:end])
		for own := math.Round(float64(spare) * left / light); own > 1 && first < end; own-- {
			taken := s.weights[first]
			for first++; first < end && taken+s.weights[first]/2 < left/own; first++ {
				taken += s.weights[first]
			}
			places, left = append(places, first), left-taken
		}
	}
	return s.cutsBefore(places)
}

func (s *sample) equalCuts(bins int) (cuts []float64) {
	low, high := s.values[0], s.values[len(s.values)-1]
	width := high/float64(bins) - low/float64(bins)
	for i := 1; i < bins; i++ {
		cut := low + float64(i)*width
		cuts = append(cuts, roundest(cut-width/1000, cut+width/1000))
	}
	return slices.Compact(cuts)
}

// supervisedCuts makes the best split that is left, until none shortens the description or there
// are so many bins. Classes has the weight of each class at each value.
//
// See Fayyad and Irani (1993), Multi-interval discretization of continuous-valued attributes.
func (s *sample) supervisedCuts(classes [][]float64, bins int) []float64 {
	bounds := []int{0, len(s.values)}
	for len(bounds) <= bins {
		best, most := 0, 0.0
		for i, end := range bounds[1:] {
			if at, gain := bestSplit(classes[bounds[i]:end]); gain > most {
				best, most = bounds[i]+at, gain
			}
		}
		if most == 0 {
			break
		}
		bounds = append(bounds, best)
		slices.Sort(bounds)
	}
	if len(bounds) == 2 {
		return s.quantileCuts(2) // it may still tell about other variables
	}
	return s.cutsBefore(bounds)
}

// bestSplit returns where to split some values, and the nats that this saves after its own cost.
func bestSplit(classes [][]float64) (at int, gain float64) {
	below, above := make([]float64, len(classes[0])), make([]float64, len(classes[0]))
	for _, weights := range classes {
		for k, weight := range weights {
			above[k] += weight
		}
	}
	cases, kinds, entropy := classEntropy(above)
	least := math.Inf(1)
	for i, weights := range classes[:len(classes)-1] {
		for k, weight := range weights {
			below[k], above[k] = below[k]+weight, above[k]-weight
		}
		n1, k1, h1 := classEntropy(below)
		n2, k2, h2 := classEntropy(above)
		if length := n1*h1 + n2*h2; length < least && cases > 1 {
			naming := kinds*math.Log(3) + math.Log1p(-2*math.Pow(3, -kinds))
			least, at = length, i+1
			gain = cases*entropy - length - math.Log(cases-1) - naming + kinds*entropy - k1*h1 - k2*h2
		}
	}
	return at, gain
}

func classEntropy(weights []float64) (cases, kinds, entropy float64) {
	cases = sum(weights)
	for _, weight := range weights {
		if weight > 1e-9 {
			kinds, entropy = kinds+1, entropy-weight/cases*math.Log(weight/cases)
		}
	}
	return cases, kinds, entropy
}

// cuts bins a column whose codes stand for the given numbers.
func (d *describer) cuts(c int, numbers, distinct []float64) []float64 {
	s, classes := d.sampleOf(c, numbers, distinct)
	if len(s.values) < 2 { // the chosen rows say nothing
		s, classes = &sample{distinct, slices.Repeat([]float64{1}, len(distinct))}, nil
	}
	bins := cmp.Or(d.Bins, 5)
	if d.Bins == 0 && sum(s.weights) < 250 {
		bins = 3
	}
	switch {
	case d.Binning == EqualWidth:
		return s.equalCuts(bins)
	case classes != nil:
		return s.supervisedCuts(classes, cmp.Or(d.Bins, 10))
	}
	return s.quantileCuts(bins)
}

// sampleOf weighs the numbers in the chosen rows, and by class too if that is known.
func (d *describer) sampleOf(c int, numbers, distinct []float64) (s *sample, classes [][]float64) {
	rank := make([]int, len(numbers))
	for code, x := range numbers {
		rank[code], _ = slices.BinarySearch(distinct, x)
	}
	weights, byClass := make([]float64, len(distinct)), make([]float64, len(distinct)*d.classes)
	for f := range d.weighed(c) {
		if weights[rank[f.Value]] += f.Weight; f.Class != dataset.Missing {
			byClass[rank[f.Value]*d.classes+int(f.Class)] += f.Weight
		}
	}
	s = new(sample)
	for i, weight := range weights {
		if weight == 0 {
			continue
		}
		if s.values, s.weights = append(s.values, distinct[i]), append(s.weights, weight); d.class != nil {
			classes = append(classes, byClass[i*d.classes:][:d.classes])
		}
	}
	return s, classes
}
