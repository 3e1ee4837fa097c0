package approx

import (
	"context"
	"math"
	"slices"

	"github.com/juncture/juncture/internal/kernel"
	"github.com/juncture/juncture/internal/slab"
	"github.com/juncture/juncture/internal/support"
)

// A swarm is a population of particles: importance sampling with resampling, or
// sequential Monte Carlo. A particle's weight changes only at a bucket that was split,
// by the ratio of the bucket's true sum to what its messages promised. When weights grow
// uneven, heavy particles replace light and dead ones. The estimate of Z stays unbiased.
type swarm struct {
	*proposal
	lanes
	logs    []float64 // by lane: the logarithm of its weight
	weights []float64
	spare   []float64
	copied  []uint16

	// Resampling moves only the columns that are still to be read, and records
	// each lane's ancestor. The other columns stay as their generation left them.
	active     []int
	generation []int // by variable
	ancestors  slab.Slab[uint16]
	history    [][]uint16 // by generation, after the first

	left, heirs []support.Domains // by lane, if the swarm is wary
}

// maxParticles bounds a swarm. Lanes are numbered in 16 bits.
const maxParticles = 1 << 14

func (q *proposal) newSwarm(particles int) *swarm {
	s := &swarm{proposal: q, generation: make([]int, len(q.sites)), copied: make([]uint16, particles)}
	s.lanes = newLanes(len(q.sites), particles, stream{})
	s.logs, s.weights = make([]float64, particles), make([]float64, particles)
	if q.isWary {
		s.left = make([]support.Domains, particles)
	}
	return s
}

// run draws every particle, and returns the logarithm of the estimate of Z, which is
// -Inf if all die. A sharpness other than 1 favours likely states more or less, and
// makes the estimate meaningless.
func (s *swarm) run(ctx context.Context, random stream, sharpness float64) (float64, error) {
	s.random, s.active, s.history = random, s.active[:0], s.history[:0]
	s.ancestors.Reset()
	clear(s.logs)
	for lane := range s.left {
		s.left[lane].Copy(s.domains)
	}
	logZ := s.start()
	for v := range slices.Backward(s.sites) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		split := s.sent[v].terms != nil
		if s.advance(v, sharpness, split); split {
			mean, effective := s.weigh()
			if mean == minusInf {
				return mean, nil
			}
			if effective < float64(s.width)/2 {
				// The weights do not depend on v's own state, so copies may draw it afresh.
				logZ += mean
				s.resample(v)
				s.advance(v, sharpness, false)
			}
		}
		if s.isWary {
			s.commit(v)
		}
		s.active, s.generation[v] = append(s.active, v), len(s.history)
	}
	mean, _ := s.weigh()
	return logZ + mean, nil
}

// advance draws v in every lane.
func (s *swarm) advance(v int, sharpness float64, reweigh bool) {
	for from := 0; from < s.width; from += stretch {
		logs := s.logs[from:min(from+stretch, s.width)]
		if s.score(&s.sites[v], from, len(logs)); s.isWary {
			s.restrict(v, from, len(logs))
		}
		if s.draw(&s.sites[v], sharpness); !reweigh {
			continue
		}
		s.spare = slab.Zeroed(s.spare, len(logs))
		kernel.Log(s.spare, s.total)
		s.score(&s.sent[v], from, len(logs))
		for i, promised := range s.scores {
			if s.spare[i] == minusInf || promised == minusInf {
				logs[i] = minusInf
			} else {
				logs[i] += s.spare[i] + sharpness*(s.top[i]-promised)
			}
		}
	}
}

// weigh scales the weights to sum to 1. It returns the logarithm of their mean before that, and their effective number.
func (s *swarm) weigh() (mean, effective float64) {
	top, sum := exponentials(s.weights, s.logs)
	squares := 0.0
	for _, w := range s.weights {
		squares += w * w
	}
	return top + math.Log(sum/float64(s.width)), 1 / squares
}

// resample starts a new generation, just before v is drawn.
func (s *swarm) resample(v int) {
	ancestors := s.ancestors.Take(s.width)
	s.random.pick(s.weights, ancestors)
	if s.history = append(s.history, ancestors); s.isWary {
		s.inherit(ancestors)
	}
	s.active = slices.DeleteFunc(s.active, func(u int) bool { return s.lastUse[u] > v })
	for _, u := range s.active {
		column := s.column(u)
		copy(s.copied, column)
		for lane, ancestor := range ancestors {
			column[lane] = s.copied[ancestor]
		}
		s.generation[u] = len(s.history)
	}
	clear(s.logs)
}

// eachGeneration visits the variables whose columns belong to each generation, the latest first.
// Between two generations it passes the ancestors to step.
func (s *swarm) eachGeneration(visit func(v int), step func(ancestors []uint16)) {
	members := make([][]int, len(s.history)+1)
	for v, g := range s.generation {
		members[g] = append(members[g], v)
	}
	for g, variables := range slices.Backward(members) {
		for _, v := range variables {
			visit(v)
		}
		if g > 0 {
			step(s.history[g-1])
		}
	}
}

// tally sets out, after a run that left a particle alive, to the weighted share of the particles in each state.
func (s *swarm) tally(first []int, out []float64) {
	clear(out)
	weights, earlier := slices.Clone(s.weights), make([]float64, s.width)
	s.eachGeneration(func(v int) {
		shares := out[first[v]:]
		for lane, state := range s.column(v) {
			shares[state] += weights[lane]
		}
	}, func(ancestors []uint16) {
		clear(earlier)
		for lane, ancestor := range ancestors {
			earlier[ancestor] += weights[lane]
		}
		weights, earlier = earlier, weights
	})
}

// sample returns, after a run that left a particle alive, the states of so many, picked by weight.
func (s *swarm) sample(count int) [][]uint16 {
	lanes, states := make([]uint16, count), make([][]uint16, count)
	s.random.pick(s.weights, lanes)
	for i := range states {
		states[i] = make([]uint16, len(s.sites))
	}
	s.eachGeneration(func(v int) {
		for i, lane := range lanes {
			states[i][v] = s.column(v)[lane]
		}
	}, func(ancestors []uint16) {
		for i, lane := range lanes {
			lanes[i] = ancestors[lane]
		}
	})
	return states
}
