package space

import "slices"

// Zeros returns n zeros, in the memory of buffer if that is large enough.
func Zeros(buffer []float64, n int) []float64 {
	buffer = slices.Grow(buffer[:0], n)[:n]
	clear(buffer)
	return buffer
}

// Size returns the number of multiplications in a pass over the move and all its branches.
func (m *Move) Size() int {
	size := len(m.step.Column) + len(m.Reward)
	for i := range m.Branches {
		size += len(m.Branches[i].entries)
	}
	return size
}

// Predict returns the distribution of the states that the move reaches from a belief. It reuses buffer.
func (m *Move) Predict(buffer, belief []float64) []float64 {
	predicted := Zeros(buffer, m.reach)
	if columns := m.step.Column; len(columns) == len(belief) { // the move is deterministic
		for i, p := range belief {
			predicted[columns[i]] += p
		}
		return predicted
	}
	for i, p := range belief {
		if p == 0 {
			continue
		}
		columns, values := m.step.Row(i)
		for j, column := range columns {
			predicted[column] += p * values[j]
		}
	}
	return predicted
}

// Probability returns the probability of the branch's signal after [Move.Predict].
func (b *Branch) Probability(predicted []float64) (total float64) {
	for _, e := range b.entries {
		total += predicted[e.reached] * e.probability
	}
	return total
}

// Weigh adds to belief, which is over the next sector, scale times the probability of each state with the signal.
func (b *Branch) Weigh(belief, predicted []float64, scale float64) {
	for _, e := range b.entries {
		belief[e.place] += predicted[e.reached] * e.probability * scale
	}
}

// Expect returns zeros for [Branch.Collect] to add to. It reuses buffer.
func (m *Move) Expect(buffer []float64) []float64 { return Zeros(buffer, m.reach) }

// Collect adds to expected the values of the next sector's states, each times the probability of the signal there.
func (b *Branch) Collect(expected, values []float64) {
	for _, e := range b.entries {
		expected[e.reached] += e.probability * values[e.place]
	}
}

// Back sets values to share times the move's reward, plus the discounted expectation of what was collected.
func (m *Move) Back(values, expected []float64, share, discount float64) {
	if columns := m.step.Column; len(columns) == len(values) {
		for i, reward := range m.Reward {
			values[i] = share*reward + discount*expected[columns[i]]
		}
		return
	}
	for i, reward := range m.Reward {
		columns, chances := m.step.Row(i)
		sum := 0.0
		for j, column := range columns {
			sum += chances[j] * expected[column]
		}
		values[i] = share*reward + discount*sum
	}
}

// Outcomes visits each way in which the move can go, with its states' places in this sector and in the next.
func (m *Move) Outcomes(visit func(from, branch, to int, probability float64)) {
	type ending struct {
		branch int
		entry
	}
	endings := make([][]ending, m.reach)
	for branch := range m.Branches {
		for _, e := range m.Branches[branch].entries {
			endings[e.reached] = append(endings[e.reached], ending{branch, e})
		}
	}
	for from := range m.Reward {
		columns, chances := m.step.Row(from)
		for j, column := range columns {
			for _, e := range endings[column] {
				visit(from, e.branch, int(e.place), chances[j]*e.probability)
			}
		}
	}
}
