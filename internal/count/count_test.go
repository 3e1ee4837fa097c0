package count

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func randomRows(rng *rand.Rand) *Rows {
	r, rows := new(Rows), 1+rng.IntN([]int{5, 300, 6000}[rng.IntN(3)])
	r.Forced = make([][]bool, 2+rng.IntN([]int{6, 120}[rng.IntN(2)]))
	for v := range r.Forced {
		card, gaps := []int{1, 2, 2, 3, 5, 64, 300}[rng.IntN(7)], rng.IntN(4) == 0
		states := make([]int32, rows)
		for row := range states {
			if states[row] = int32(rng.IntN(1 + rng.IntN(card))); gaps && rng.IntN(5) == 0 {
				states[row] = -1
			}
		}
		if rng.IntN(5) == 0 {
			for range rows {
				r.Forced[v] = append(r.Forced[v], rng.IntN(4) == 0)
			}
		}
		r.Cards, r.Columns = append(r.Cards, card), append(r.Columns, states)
	}
	if rng.IntN(2) == 0 {
		for range rows {
			r.Weights = append(r.Weights, []float64{0, 1, 1, 3, rng.Float64()}[rng.IntN(5)])
		}
	}
	return r
}

// countPlainly returns the counts of each joint state of a family, by its place in the family's table.
func countPlainly(r *Rows, t *Table, child int, parents []int) map[int][]float64 {
	cells := map[int][]float64{}
rows:
	for row := range r.Columns[0] {
		weight, cell := 1.0, 0
		if r.Weights != nil {
			weight = r.Weights[row]
		}
		for _, v := range append(slices.Clone(parents), child) {
			if r.Columns[v][row] < 0 || weight == 0 || r.Forced[child] != nil && r.Forced[child][row] {
				continue rows
			}
			cell = cell*r.Cards[v] + int(r.Columns[v][row])
		}
		if cells[cell] == nil {
			cells[cell] = make([]float64, t.Width)
		}
		cells[cell][0] += weight
		for v, states := range r.Columns {
			if states[row] >= 0 {
				cells[cell][t.Offsets[v]+int(states[row])] += weight
			}
		}
	}
	return cells
}

func TestCountsMatchPlainCounting(t *testing.T) {
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 0))
		r := randomRows(rng)
		table := New(r)
		c := table.NewCounter()
		for range 3 {
			family := rng.Perm(len(r.Cards))[:1+rng.IntN(min(6, len(r.Cards)))]
			child, parents := family[0], family[1:]
			want := countPlainly(r, table, child, parents)
			var cells []int
			for cell := range want {
				cells = append(cells, cell)
			}
			slices.Sort(cells)
			for _, walk := range []func(int, []int, Visitor){c.Family, c.Extend} {
				i, card := 0, r.Cards[child]
				walk(child, parents, func(state int, counts []float64, last bool) {
					if state != cells[i]%card || last != (i+1 == len(cells) || cells[i+1]/card != cells[i]/card) {
						t.Fatalf("seed %d: visit %d is of state %d, last %v", seed, i, state, last)
					}
					for p, n := range counts {
						if !(math.Abs(n-want[cells[i]][p]) < 1e-9) {
							t.Fatalf("seed %d: cell %d has %g at %d, want %g", seed, cells[i], n, p, want[cells[i]][p])
						}
					}
					i++
				})
				if i != len(cells) {
					t.Fatalf("seed %d: %d visits, want %d", seed, i, len(cells))
				}
			}
		}
	}
}

func TestAddRowsMatchesItsTwin(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	strips, rows := make([]strip, 2*mostRows), make([]int32, mostRows)
	for row := range rows {
		rows[row] = int32(row)
		for position := range uint(stripSize) {
			if rng.UintN(stripSize-1) < position { // from never to always
				s := spotOf(int(position))
				strips[2*row][s.place] |= s.mask
			}
		}
	}
	for _, n := range []int{1, 2, 15, 16, 17, 255, 256, 1000, mostRows - 1, mostRows} {
		got, want := slices.Repeat([]float64{7}, stripSize+1), slices.Repeat([]float64{7}, stripSize+1)
		addRows(got[:stripSize], strips, 2, rows[:n], 0.5)
		addRowsGo(want[:stripSize], strips, 2, rows[:n], 0.5)
		if !slices.Equal(got, want) || got[0] != 7 || got[stripSize-1] != 7+float64(n)/2 {
			t.Errorf("%d rows:\n got %v\nwant %v", n, got, want)
		}
	}
}

func TestATallTableRestoresItsLastStates(t *testing.T) {
	const rows, variables = 50_000, 130
	rng, r := rand.New(rand.NewPCG(5, 6)), new(Rows)
	for v := range variables {
		r.Cards, r.Columns = append(r.Cards, 1+(v+1)%4), append(r.Columns, make([]int32, rows))
		for row := range rows {
			r.Columns[v][row] = rng.Int32N(int32(r.Cards[v]))
		}
	}
	table := New(r)
	if table.spared == 0 {
		t.Fatal("no state was spared")
	}
	table.NewCounter().Extend(1, nil, func(state int, counts []float64, _ bool) {
		want := make([]float64, table.Width)
		for row, own := range r.Columns[1] {
			for v := 0; int(own) == state && v < variables; v++ {
				want[table.Offsets[v]+int(r.Columns[v][row])]++
			}
		}
		if !slices.Equal(counts[1:], want[1:]) {
			t.Errorf("state %d: got %v, want %v", state, counts, want)
		}
	})
}
