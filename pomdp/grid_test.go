package pomdp_test

import (
	"math"
	"testing"

	"github.com/juncture/juncture/pomdp"
)

// A grid brackets the best gain of a world of two states, at any discount. A belief is the probability of the second state.
type grid struct {
	*world
	actions []int // by point
}

const gridCells = 40

// eliminate solves a diagonally dominant system, whose last column is the right side.
func eliminate(rows [][]float64) (x []float64) {
	for i, pivot := range rows {
		for j, row := range rows {
			factor := row[i] / pivot[i]
			for k := i; k < len(row) && j != i; k++ {
				row[k] -= factor * pivot[k]
			}
		}
	}
	for i, row := range rows {
		x = append(x, row[len(rows)]/row[i])
	}
	return x
}

// after returns the chance of an observation, and the next belief in cells.
func (g *grid) after(point, action, observation int) (chance, place float64) {
	b := float64(point) / gridCells
	var joint [2]float64
	for s := range joint {
		joint[s] = ((1-b)*g.move[action][0][s] + b*g.move[action][1][s]) * g.see[action][s][observation]
	}
	chance = joint[0] + joint[1]
	return chance, gridCells * joint[1] / max(chance, 1e-300)
}

func interpolate(weights []float64, place, weight float64) {
	i := min(int(place), gridCells-1)
	weights[i] += weight * (float64(i+1) - place)
	weights[i+1] += weight * (place - float64(i))
}

// equation says that a point's value is that of an action there.
func (g *grid) equation(point, action int) []float64 {
	row, b := make([]float64, gridCells+2), float64(point)/gridCells
	row[point], row[gridCells+1] = 1, g.sign()*((1-b)*g.reward[action][0]+b*g.reward[action][1])
	for o := range g.observations {
		chance, place := g.after(point, action, o)
		interpolate(row, place, -g.discount*chance)
	}
	return row
}

func weighed(weights, values []float64) (sum float64) {
	for i, value := range values {
		sum += weights[i] * value
	}
	return sum
}

// upper iterates policies on the grid. The true value is convex, so interpolation overstates it.
func (g *grid) upper() float64 {
	for {
		var rows [][]float64
		for point, action := range g.actions {
			rows = append(rows, g.equation(point, action))
		}
		values, settled := eliminate(rows), true
		for point := range g.actions {
			for action := range g.world.actions {
				if row := g.equation(point, action); row[gridCells+1]-weighed(row, values) > 1e-8 {
					g.actions[point], settled = action, false
				}
			}
		}
		if settled {
			start := make([]float64, gridCells+1)
			interpolate(start, gridCells*g.start[1], 1)
			return weighed(start, values)
		}
	}
}

// lower returns what the grid's actions earn, if the agent remembers only the nearest point.
func (g *grid) lower() float64 {
	rows := make([][]float64, 2*len(g.actions))
	for i := range rows {
		state, action := i%2, g.actions[i/2]
		rows[i] = make([]float64, len(rows)+1)
		rows[i][i], rows[i][len(rows)] = 1, g.sign()*g.reward[action][state]
		for o := range g.observations {
			_, place := g.after(i/2, action, o)
			for next, p := range g.move[action][state] {
				rows[i][2*int(math.Round(place))+next] -= g.discount * p * g.see[action][next][o]
			}
		}
	}
	return weighed(eliminate(rows)[2*int(math.Round(gridCells*g.start[1])):], g.start)
}

func TestBoundsNearDiscountOneMeetThoseOfAGrid(t *testing.T) {
	tight := 0
	for seed := uint64(100); tight < 20; seed++ {
		w := randomWorld(seed, 0)
		if w.states != 2 || w.actions < 2 || w.view != nil {
			continue
		}
		w.discount = []float64{0.986, 0.995, 0.9995, 0.99999}[seed%4]
		g, steps := &grid{w, make([]int, gridCells+1)}, 1/(1-w.discount)
		most, least := g.upper(), g.lower()
		if most-least < 1e-4*steps {
			tight++
		}
		for _, work := range []int64{1e3, 1e5, 5e6} {
			s := solve(t, w.model(t), pomdp.Options{Work: work})
			a, b := w.sign()*s.Lower, w.sign()*s.Upper
			if !(min(a, b) <= most+1e-8*steps && max(a, b) >= least-1e-8*steps) {
				t.Errorf("seed %d, work %d: gains from %v to %v miss [%v, %v]", seed, work, a, b, least, most)
			}
		}
	}
}
