package program

import (
	"math"
	"math/rand/v2"
	"testing"
)

// eachState visits every joint state of variables with the given sizes.
func eachState(sizes []int, visit func(state []int)) {
	state := make([]int, len(sizes))
	for more := true; more; {
		visit(state)
		more = false
		for v := 0; !more && v < len(sizes); v++ {
			state[v] = (state[v] + 1) % sizes[v]
			more = state[v] > 0
		}
	}
}

func cellOf(axes, sizes, state []int) (cell int) {
	for _, v := range axes {
		cell = cell*sizes[v] + state[v]
	}
	return cell
}

// randomContraction has from a few to some hundreds of thousands of terms, over short axes and very long ones.
func randomContraction(rng *rand.Rand) (sizes []int, scopes [3][]int) {
	menu := [][]int{{2}, {2, 3, 4, 5, 7}, {2, 3, 131, 200, 256}, {2, 5, 2053, 4100, 6000}}[rng.IntN(4)]
	for work, most := 1, 1<<(2+rng.IntN(18)); work < most; {
		size := menu[rng.IntN(len(menu))]
		if work*size > 1<<19 {
			size = 2
		}
		sizes, work = append(sizes, size), work*size
	}
	roles := [][]int{{1, 2, 3, 5, 6, 7}, {3, 5, 6}, {5}, {5, 7}}[rng.IntN(4)] // a bit each for a, b and c
	for v := range sizes {
		for t, role := 0, roles[rng.IntN(len(roles))]; t < 3; t++ {
			if role>>t&1 != 0 {
				scopes[t] = append(scopes[t], v)
			}
		}
	}
	for _, scope := range scopes {
		rng.Shuffle(len(scope), func(i, j int) { scope[i], scope[j] = scope[j], scope[i] })
	}
	return sizes, scopes
}

// Small whole numbers make every result exact. In some trials one cell is far from the rest, which forces the wide path.
func TestContractionsMatchTheirDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for trial := range 200 {
		sizes, scopes := randomContraction(rng)
		op, far := Op(trial%4/3), trial%5 == 0
		var b Builder
		b.Reset(sizes, make([]int32, len(sizes)), 1)
		leaves := []Table{b.Input(scopes[0]), One}
		if len(scopes[1]) > 0 {
			leaves[1] = b.Input(scopes[1])
		}
		result := b.Contract(leaves[0], leaves[1], scopes[2], op)
		if op == Sum && trial%2 == 0 { // the caller, and not the builder, chooses the layout
			result = b.SumLike(leaves[0], leaves[1], b.Input(scopes[2]))
		}
		result = b.Keep(result)
		p := b.Finish(0)

		m, values := Machine{Threads: 1 + trial%3}, [2][]float64{{1}, {1}}
		m.Bind(p)
		for i, leaf := range leaves {
			if leaf == One {
				continue
			}
			cells := m.Write(leaf)
			for j := range cells {
				cells[j] = float64(rng.IntN(9))
			}
			if far {
				cells[rng.IntN(len(cells))] = 0x1p1020
			}
			values[i] = append([]float64(nil), cells...)
			m.Measure(leaf)
		}
		var goal Goal
		goal.Set(p, []Table{result})
		if err := m.Run(t.Context(), &goal); err != nil {
			t.Fatal(err)
		}

		want := make([]float64, p.tables[result].cells) // over 2^1022, so that all is in range
		eachState(sizes, func(state []int) {
			term := values[0][cellOf(scopes[0], sizes, state)] * 0x1p-511 * (values[1][cellOf(scopes[1], sizes, state)] * 0x1p-511)
			if cell := &want[cellOf(p.Axes(result), sizes, state)]; op == Sum {
				*cell += term
			} else {
				*cell = max(*cell, term)
			}
		})
		for i := range want {
			if got := m.At(result, i).Times(NumberOf(0x1p-1022)).Float(); !(math.Abs(got-want[i]) <= 1e-13*want[i]) {
				t.Fatalf("trial %d, sizes %v, scopes %v: cell %d is %v, want %v", trial, sizes, scopes, i, got, want[i])
			}
		}
	}
}
