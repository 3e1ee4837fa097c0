// Package score gives the decomposable scores of families. Logarithms are natural, and higher is better.
package score

import (
	"encoding/binary"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/juncture/juncture/internal/count"
	"github.com/juncture/juncture/internal/kernel"
	"github.com/juncture/juncture/internal/parallel"
)

// A Kind is a way to score.
type Kind int

// The scores.
const (
	BIC Kind = iota
	AIC
	BDeu
	K2
	LogLikelihood
)

// A Scorer scores the families of one table. Each score depends on the family alone, and not on
// what was asked before. It serves one goroutine, and shares its work out by [Scorer.Each].
type Scorer struct {
	*count.Table
	Kind Kind
	// Tolerance is the difference that rounding can make to a family's score, with a wide margin.
	Tolerance float64

	sampleSize   float64 // of BDeu
	perParameter float64
	alone        []float64             // each variable's fit with no parents, if there are gaps
	known        []float64             // the weight of the rows behind that
	products     [2][tabulated]float64 // n ln n for small counts, and its negative
	ones         []float64             // for each position, so that a sum is a sum of products
	workers      []*Worker

	mu     sync.Mutex
	cache  map[string][]float64
	cached int // numbers
}

const tabulated = 2048

// New returns a scorer that uses so many threads.
func New(t *count.Table, kind Kind, sampleSize float64, threads int) *Scorer {
	s := &Scorer{Table: t, Kind: kind, sampleSize: sampleSize, Tolerance: 1e-11 * t.Cases, cache: map[string][]float64{}}
	s.ones = slices.Repeat([]float64{1}, t.Width)
	switch kind {
	case BIC:
		s.perParameter = max(0, math.Log(t.Cases)/2)
	case AIC:
		s.perParameter = 1
	}
	if t.PerCase > 0 && !s.isBayesian() {
		var counts, logs [tabulated]float64
		for i := range counts {
			counts[i] = float64(i) / t.PerCase
		}
		kernel.Log(logs[:], counts[:])
		addProducts(s.products[0][:], counts[:], logs[:], 1)
		addProducts(s.products[1][:], counts[:], logs[:], -1)
	}
	for range threads {
		s.workers = append(s.workers, newWorker(s))
	}
	if !t.Gaps {
		return s
	}
	s.alone, s.known = make([]float64, len(t.Cards)), make([]float64, len(t.Cards))
	s.Each(len(t.Cards), func(w *Worker, v int) {
		w.Family(v, nil, func(_ int, counts []float64, _ bool) { s.known[v] += counts[0] })
		w.sum(v, nil, false)
		s.alone[v] = w.terms[0]
	})
	return s
}

// Configurations returns the number of joint states of some variables.
func (s *Scorer) Configurations(variables []int) float64 {
	q := 1.0
	for _, v := range variables {
		q *= float64(s.Cards[v])
	}
	return q
}

// Penalty returns what the score takes off for a table with so many rows.
func (s *Scorer) Penalty(child int, configurations float64) float64 {
	return s.perParameter * float64(s.Cards[child]-1) * configurations
}

// Steps returns the work done so far, in steps of about a nanosecond on one thread.
func (s *Scorer) Steps() float64 {
	steps := 0.0
	for _, w := range s.workers {
		steps += w.Steps
	}
	return steps
}

// Total returns the score of a graph, given as each variable's parents in ascending order.
func (s *Scorer) Total(parents [][]int) float64 {
	scores := make([]float64, len(parents))
	s.Each(len(parents), func(w *Worker, v int) { scores[v] = w.Score(v, parents[v]) })
	total := 0.0
	for _, score := range scores {
		total += score
	}
	return total
}

// Key returns a map key for a family.
func Key(child int, parents []int) string {
	key := binary.AppendUvarint(make([]byte, 0, 32), uint64(child))
	for _, v := range parents {
		key = binary.AppendUvarint(key, uint64(v))
	}
	return string(key)
}

// lookUp returns the cached scores under a key, if there are at least so many.
func (s *Scorer) lookUp(key string, size int) []float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if scores := s.cache[key]; len(scores) >= size {
		return scores
	}
	return nil
}

func (s *Scorer) store(key string, scores []float64) {
	const perEntry = 12 // the map's own memory
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cache[key] = scores
	s.cached += len(scores) + perEntry
}

// Each calls do for each of so many tasks, on several threads if that pays, and waits.
func (s *Scorer) Each(tasks int, do func(w *Worker, task int)) {
	const mostCached = 8 << 20
	const worthSharing = 200_000 // rows and positions
	if s.cached > mostCached {   // only between batches, so that the steps do not depend on the threads
		clear(s.cache)
		s.cached = 0
	}
	if s.IsRemote() {
		s.eachRemote(tasks, do)
		return
	}
	threads := len(s.workers)
	if tasks*(s.Rows()+20*s.Width) < worthSharing {
		threads = 1
	}
	parallel.Each(threads, tasks, func(thread, task int) { do(s.workers[thread], task) })
}

// eachRemote runs many tasks at once, whatever the threads, so that their families share each pass.
func (s *Scorer) eachRemote(tasks int, do func(w *Worker, task int)) {
	const mostAtOnce = 256
	atOnce := min(tasks, mostAtOnce)
	for len(s.workers) < atOnce {
		s.workers = append(s.workers, newWorker(s))
	}
	var next atomic.Int64
	var all sync.WaitGroup
	var relay parallel.Relay
	s.Join(atOnce)
	for _, w := range s.workers[:atOnce] {
		all.Go(func() {
			relay.Guard(func() {
				for task := next.Add(1); task <= int64(tasks); task = next.Add(1) {
					do(w, int(task-1))
				}
			})
			var leaving parallel.Relay // the others wait for this even after a panic, and it may make their pass
			leaving.Guard(s.Leave)
			relay.Guard(leaving.Raise)
		})
	}
	all.Wait()
	relay.Raise()
}
