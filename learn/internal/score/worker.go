package score

import (
	"math"
	"slices"

	"github.com/juncture/juncture/internal/count"
	"github.com/juncture/juncture/internal/kernel"
)

// A Worker is one thread's share of a [Scorer]. Parents must be given in ascending order.
type Worker struct {
	*count.Counter
	scorer *Scorer

	// These have an entry for each position in a vector of counts.
	terms   []float64 // of the fit, summed over the family's table
	rowSums []float64
	logs    []float64
	priors  []float64 // of one cell

	// margins has, for each state of the child that occurs, its counts in the rows where each
	// variable is known, and last in all the family's rows. It is kept only if there are gaps.
	margins [][]float64
}

func newWorker(s *Scorer) *Worker {
	vector := func() []float64 { return make([]float64, s.Width) }
	return &Worker{Counter: s.NewCounter(), scorer: s, terms: vector(), rowSums: vector(), logs: vector(), priors: vector()}
}

// Score returns the score of a family.
func (w *Worker) Score(child int, parents []int) float64 {
	s, key := w.scorer, Key(child, parents)
	scores := s.lookUp(key, 1)
	if scores == nil {
		w.sum(child, parents, false)
		scores = []float64{w.finish(child, s.Configurations(parents), w.terms[:1], len(s.Cards))}
		s.store(key, scores)
	}
	return scores[0]
}

// Additions returns the score of a family, and its score with each other variable as one more parent.
// The entries of the family's own members mean nothing. The slice must not be changed.
func (w *Worker) Additions(child int, parents []int) (score float64, with []float64) {
	s, key := w.scorer, Key(child, parents)
	scores := s.lookUp(key, 1+len(s.Cards))
	if scores == nil {
		w.sum(child, parents, true)
		q := s.Configurations(parents)
		scores = make([]float64, 1+len(s.Cards))
		scores[0] = w.finish(child, q, w.terms[:1], len(s.Cards))
		for v, card := range s.Cards {
			scores[1+v] = w.finish(child, q*float64(card), w.terms[s.Offsets[v]:][:card], v)
		}
		s.store(key, scores)
	}
	return scores[0], scores[1:]
}

// ForeseeRemovals says that the family will soon be scored without each of its parents.
func (w *Worker) ForeseeRemovals(child int, parents []int) {
	for i := 0; w.scorer.IsRemote() && i < len(parents); i++ {
		if fewer := slices.Concat(parents[:i], parents[i+1:]); w.scorer.lookUp(Key(child, fewer), 1) == nil {
			w.Foresee(child, fewer)
		}
	}
}

// Ceiling returns the child's log-likelihood with these parents. On complete data, no subset
// of them can score more than that, less its penalty.
func (w *Worker) Ceiling(child int, parents []int) float64 {
	const mostFetched = 1 << 18 // cells
	if s := w.scorer; s.IsRemote() && len(parents) > 0 && min(float64(s.Rows()), s.Configurations(parents)) > mostFetched {
		return 0 // a looser bound, but a tight one would bring every row here
	}
	ceiling, row := 0.0, 0.0
	w.Family(child, parents, func(_ int, counts []float64, last bool) {
		ceiling, row = ceiling+xLogX(counts[0]), row+counts[0]
		if last {
			ceiling, row = ceiling-xLogX(row), 0
		}
	})
	return ceiling
}

// sum counts a family, extended or not, and leaves its fit in w.terms.
func (w *Worker) sum(child int, parents []int, extended bool) {
	s, walk, width := w.scorer, w.Family, 1
	if extended {
		walk, width = w.Extend, s.Width
	}
	terms, rowSums, r := w.terms[:width], w.rowSums[:width], float64(s.Cards[child])
	clear(terms)
	if s.isBayesian() {
		cells := r * s.Configurations(parents)
		w.priors[0] = s.prior(cells)
		for v := 0; extended && v < len(s.Cards); v++ {
			for state := range s.Cards[v] {
				w.priors[s.Offsets[v]+state] = s.prior(cells * float64(s.Cards[v]))
			}
		}
	}
	if s.Gaps {
		w.margins = slices.Grow(w.margins[:0], s.Cards[child])[:s.Cards[child]]
		for _, margin := range w.margins {
			clear(margin)
		}
	}
	walk(child, parents, func(state int, counts []float64, last bool) {
		w.addTerms(counts, 1, 1)
		addProducts(rowSums, counts, s.ones, 1)
		if s.Gaps {
			w.addMargins(state, counts)
		}
		if last {
			w.addTerms(rowSums, r, -1)
			clear(rowSums)
		}
	})
}

// addTerms adds or takes away the terms of counts that each cover so many cells.
func (w *Worker) addTerms(counts []float64, cells, sign float64) {
	terms := w.terms[:len(counts)]
	switch {
	case w.scorer.isBayesian():
		for i, n := range counts {
			terms[i] += sign * logRising(cells*w.priors[i], n)
		}
		w.Steps += float64(20 * len(counts))
	case len(counts) == 1:
		terms[0] += sign * xLogX(counts[0])
	case w.scorer.PerCase > 0 && counts[0]*w.scorer.PerCase < tabulated: // no count is above the first
		addLookedUp(terms, counts, w.scorer.products[int(1-sign)/2][:], w.scorer.PerCase)
	default:
		logs := w.logs[:len(counts)]
		kernel.Log(logs, counts)
		addProducts(terms, counts, logs, sign)
	}
}

func (w *Worker) addMargins(state int, counts []float64) {
	s := w.scorer
	if w.margins[state] == nil {
		w.margins[state] = make([]float64, len(s.Cards)+1)
	}
	margin := w.margins[state]
	margin[len(s.Cards)] += counts[0]
	for v := 0; len(counts) > 1 && v < len(s.Cards); v++ {
		for _, n := range counts[s.Offsets[v]:][:s.Cards[v]] {
			margin[v] += n
		}
	}
}

// finish turns the terms of a family with q configurations of its parents into its score.
//
// With gaps, families are counted on different rows, and a fit to fewer rows would always look
// better. So the parents are credited only with their gain over having none on the very same
// rows, scaled up to all the rows in which the child is known. A penalised score also gives up
// some standard errors of that estimate, or chance alone would favour parents with many gaps.
func (w *Worker) finish(child int, q float64, terms []float64, margin int) float64 {
	const caution = 3 // standard errors
	s, fit := w.scorer, 0.0
	for _, term := range terms {
		fit += term
	}
	if !s.Gaps || s.known[child] == 0 {
		return fit - s.Penalty(child, q)
	}
	r, cases, alone := float64(s.Cards[child]), 0.0, 0.0
	for _, counts := range w.margins {
		if counts != nil {
			cases, alone = cases+counts[margin], alone+s.term(counts[margin], s.prior(r))
		}
	}
	gain := fit - (alone - s.term(cases, r*s.prior(r)))
	scale := s.known[child] / max(cases, min(1, s.known[child]))
	score := s.alone[child] - s.Penalty(child, 1) + scale*(gain-s.Penalty(child, q-1))
	if s.Kind != LogLikelihood && gain > 0 && scale > 1+1e-9 {
		score -= caution * math.Sqrt(2*gain*scale*(scale-1))
	}
	return score
}

func (s *Scorer) isBayesian() bool { return s.Kind == BDeu || s.Kind == K2 }

// prior returns the imaginary cases in each cell of a table of so many.
func (s *Scorer) prior(cells float64) float64 {
	if s.Kind == K2 {
		return 1
	}
	return s.sampleSize / cells
}

func (s *Scorer) term(n, prior float64) float64 {
	if s.isBayesian() {
		return logRising(prior, n)
	}
	return xLogX(n)
}

func xLogX(x float64) float64 {
	if x == 0 {
		return 0
	}
	return x * math.Log(x)
}

// logRising returns ln Γ(a+n) - ln Γ(a).
func logRising(a, n float64) float64 {
	if n == 0 {
		return 0
	}
	high, _ := math.Lgamma(a + n)
	low, _ := math.Lgamma(a)
	return high - low
}

// addProductsGo adds scale*x*logs to z wherever x, whose logarithms those are, is not zero.
func addProductsGo(z, x, logs []float64, scale float64) {
	for i := range z {
		if x[i] != 0 {
			z[i] += float64(scale * x[i] * logs[i]) // not fused, so that a table of products gives the same
		}
	}
}

// addLookedUpGo adds to z the table's entries for scale*x, which must be whole.
func addLookedUpGo(z, x, table []float64, scale float64) {
	for i := range z {
		z[i] += table[int(scale*x[i])]
	}
}
