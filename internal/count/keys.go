package count

import "unsafe"

// These loops take most of a search's time. They check no bounds: [Counter.setKeys] makes every key
// smaller than the size that it returns, and each list by key has two entries for each of those.

func entry[T any](list []T, i int) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(list)), i*int(unsafe.Sizeof(list[0]))))
}

// addByKey adds the weights of even rows to their keys' first entries, and those of odd rows to the second.
func addByKey(sums []float64, keys []uint16, weights []float64) {
	weights = weights[:len(keys)]
	for row := 1; row < len(keys); row += 2 {
		*entry(sums, 2*int(keys[row-1])) += weights[row-1]
		*entry(sums, 2*int(keys[row])+1) += weights[row]
	}
	if last := len(keys) - 1; last&1 == 0 {
		sums[2*int(keys[last])] += weights[last]
	}
}

// countHalves counts the keys of the low half in their first entries, and those of the high half in the second.
func countHalves(counts []int32, low, high []uint16) {
	high = high[:len(low)]
	for i, key := range low {
		*entry(counts, 2*int(key))++
		*entry(counts, 2*int(high[i])+1)++
	}
}

// placeHalves puts each row where its key's entry says, and moves that on.
func placeHalves(order, next []int32, low, high []uint16) {
	high = high[:len(low)]
	for i, key := range low {
		a, b := entry(next, 2*int(key)), entry(next, 2*int(high[i])+1)
		first, second := *a, *b
		*a, *b = first+1, second+1
		*entry(order, int(first)), *entry(order, int(second)) = int32(i), int32(len(low)+i)
	}
}
