package approx

import (
	"slices"

	"github.com/juncture/juncture/internal/support"
)

// Small mini-buckets see few of the zeros ahead, and every particle may die. In a wary swarm each particle also keeps
// the states that arc consistency leaves it, and draws among those. That is many times slower, and still unbiased.

// wary returns the proposal for such swarms. Any bucket may then deliver less than its message promised.
func (q *proposal) wary() *proposal {
	w := *q
	w.isWary, w.sent = true, slices.Clone(q.sent)
	for i, message := range q.messages {
		if v := q.minis[i].scope[0]; len(q.bucket(v)) == 1 {
			w.sent[v].add(message, q.sizes)
		}
	}
	return &w
}

// waryBytes is the memory of a particle's live states, and of their copy.
func (q *proposal) waryBytes() (bytes float64) {
	for v := range q.live {
		bytes += 2 * float64(10+len(q.domains.Alive(v)))
	}
	return bytes
}

// restrict takes from the scores, in each lane, the states of v that are out.
func (s *swarm) restrict(v, from, count int) {
	origin := s.origins[v]
	for lane := range count {
		alive := s.left[from+lane].Alive(origin)
		for choice, state := range s.live[origin] {
			if !alive[state] {
				s.scores[choice*count+lane] = minusInf
			}
		}
	}
}

// commit rules out what each lane's state of v forbids.
func (s *swarm) commit(v int) {
	origin := s.origins[v]
	for lane, choice := range s.column(v) {
		if d := &s.left[lane]; s.logs[lane] > minusInf && (!d.Fix(origin, int(s.live[origin][choice])) || !d.Propagate()) {
			s.logs[lane] = minusInf
		}
	}
}

// inherit gives each lane the live states of its ancestor.
func (s *swarm) inherit(ancestors []uint16) {
	if s.heirs == nil {
		s.heirs = make([]support.Domains, s.width)
	}
	for lane, ancestor := range ancestors {
		s.heirs[lane].Copy(&s.left[ancestor])
	}
	s.left, s.heirs = s.heirs, s.left
}
