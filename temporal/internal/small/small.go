// Package small multiplies vectors by matrices of a few rows, whose numbers are not negative.
package small

import "math"

// Most is the greatest length of a vector.
const Most = 32

// Multiply sets out to in times a matrix that has a row for each cell of in. Every processor gives the same bits.
func Multiply(out, in, rows []float64) {
	if rows = rows[:len(in)*len(out)]; useAVX && len(out) >= 4 {
		sumAVX(&out[0], &in[0], &rows[0], len(out), len(in))
		return
	}
	if len(in) == 2 && len(out) == 2 {
		out[0], out[1] = float64(in[0]*rows[0])+float64(in[1]*rows[2]), float64(in[0]*rows[1])+float64(in[1]*rows[3])
		return
	}
	for j := range out {
		sum := 0.0
		for i, p := range in {
			sum += float64(p * rows[i*len(out)+j])
		}
		out[j] = sum
	}
}

// Maximise is [Multiply] with the largest term for the sum, and notes its row in best. Floats of one sign compare as their
// bits do, so the last five bits can carry the row. The first wins where rounding alone could decide.
func Maximise(out []float64, best []uint8, in, rows []float64) {
	if rows = rows[:len(in)*len(out)]; useAVX && len(out) >= 4 {
		maxAVX(&out[0], &in[0], &rows[0], len(out), len(in), &counting)
	} else {
		for j := range out {
			most := uint64(0)
			for i, p := range in {
				most = max(most, (math.Float64bits(p*rows[i*len(out)+j])|(Most-1))^uint64(i))
			}
			out[j] = math.Float64frombits(most)
		}
	}
	for j, marked := range out {
		i := int(^math.Float64bits(marked) % Most)
		out[j], best[j] = in[i]*rows[i*len(out)+j], uint8(i)
	}
}

var counting = func() (numbers [Most]uint64) {
	for i := range numbers {
		numbers[i] = uint64(i)
	}
	return numbers
}()
