package decision

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/juncture/juncture/decision/internal/expect"
	"github.com/juncture/juncture/model"
)

// searchBudget is the work of a search that has no time limit, in counted nanoseconds.
const searchBudget = 3e9

// A search proves which strategy of a limited-memory diagram is best, by branch and
// bound over the rows of the policies. Its bound is the value of a diagram in which
// the rows that are not yet chosen may use more than the decision really knows.
type search struct {
	*team
	unsettled []*member
	branched  []*member // all but one, which responds to the others
	last      *member
	stake     *expect.Sum // of the utilities that they can affect
	relaxed   *induction  // nil if no bound is affordable
	boundTime float64

	best    float64
	choices [][]int32 // of the best strategy, by unsettled member
	started time.Time
}

var errSpent = errors.New("the search has used up its time")

// search gives the unsettled members the best policies that it finds, and returns
// by how much, at most, others could be better.
func (t *team) search(ctx context.Context, unsettled []*member) (gap float64, err error) {
	s := &search{team: t, unsettled: unsettled, started: time.Now()}
	if err := s.plan(ctx); err != nil {
		return 0, err
	}
	if err := s.climb(ctx); err != nil {
		return 0, err
	}
	s.reset()
	bound, err := s.bound(ctx)
	if err == nil && s.promising(bound) {
		err = s.explore(ctx)
	}
	if err != nil && !errors.Is(err, errSpent) {
		return 0, err
	}
	for i, m := range unsettled {
		copy(m.Choice, s.choices[i])
		m.publish()
	}
	if err == nil {
		return 0, nil
	}
	if err = s.climb(ctx); !s.promising(bound) {
		return 0, err
	}
	return bound - s.best, err
}

func (s *search) plan(ctx context.Context) (err error) {
	s.last = s.unsettled[0]
	var decisions []int
	for _, m := range s.unsettled {
		if decisions = append(decisions, m.Decision); m.freedom() >= s.last.freedom() {
			s.last = m
		}
	}
	s.branched = slices.DeleteFunc(slices.Clone(s.unsettled), func(m *member) bool { return m == s.last })
	// Leaving out what they cannot affect keeps a huge sunk utility from blurring the comparisons.
	q := expect.Question{View: s.graph.Knowing(), Terms: s.utilities}
	if s.graph.Tolerance == 0 {
		book := newLedger(s.graph, len(s.cards), s.utilities)
		q.Terms = book.downstream(decisions...)
	}
	if s.stake, err = s.compile(ctx, q, nil); err != nil {
		return err
	}
	return s.relax(ctx, q.Terms)
}

// freedom is the logarithm of the number of m's policies.
func (m *member) freedom() float64 { return float64(len(m.Choice)) * math.Log(float64(m.options())) }

// relax plans the bound. Remembering everything gives the closer one. If that is
// too costly, each variable is seen as soon as the decisions above it are taken.
func (s *search) relax(ctx context.Context, terms []*expect.Table) error {
	p, masks := s.fork(), make([]model.Factor, len(s.masks))
	p.terms = nil
	for _, t := range terms {
		p.terms = append(p.terms, model.Factor{Scope: t.Scope(), Values: t.Values()})
	}
	for _, m := range s.members {
		masks[m.Decision] = model.Factor{Scope: with(m.Given, m.Decision), Values: slices.Clone(m.allowed)}
	}
	affordable := min(max(200*s.stake.Time(), 1e6), searchBudget/20)
	p.opt.MaxWork, p.opt.MaxBytes = affordable, p.opt.MaxBytes-int64(s.cost.Bytes)
	for _, times := range [][]int{p.times, p.earliest()} {
		b := p.newInduction(times, masks)
		b.resident = true
		if err := b.plan(ctx); errors.Is(err, model.ErrLimit) {
			continue
		} else if err != nil {
			return err
		}
		s.relaxed, s.boundTime = b, b.opening.Time()
		for _, stage := range b.stages {
			s.boundTime += stage.sum.Time()
		}
		break
	}
	return nil
}

// earliest returns, by variable, the first time at which it could be known.
func (p *Problem) earliest() []int {
	times, after := slices.Clone(p.times), make([]int, len(p.times))
	now := 0
	for _, v := range p.sorted {
		if p.isDecision(v) {
			times[v], after[v] = now, now+1
			now++
			continue
		}
		for _, parent := range p.arcs[v] {
			after[v] = max(after[v], after[parent])
		}
		if v < len(p.net.Variables) || times[v] != expect.Never {
			times[v] = after[v]
		}
	}
	return times
}

func (s *search) reset() {
	for _, m := range s.unsettled {
		m.forget()
	}
}

// climb updates the policies to a local optimum.
func (s *search) climb(ctx context.Context) error {
	if err := s.update(ctx, s.unsettled); err != nil {
		return err
	}
	return s.judge(ctx)
}

// judge keeps the present strategy if it is the best so far.
func (s *search) judge(ctx context.Context) error {
	s.spent += s.stake.Time()
	value, err := s.scalar(ctx, s.stake)
	if err == nil && (s.choices == nil || better(value, s.best)) {
		s.best, s.choices = value, nil
		for _, m := range s.unsettled {
			s.choices = append(s.choices, slices.Clone(m.Choice))
		}
	}
	return err
}

// promising reports whether a bound leaves room for a better strategy. The bound
// is summed in another order than a strategy's value, so the margin is wider than a tie's.
func (s *search) promising(bound float64) bool {
	return math.IsInf(bound, 1) || bound-s.best > 0x1p-47*math.Abs(bound)
}

// bound returns a value that no way of making the missing choices passes.
func (s *search) bound(ctx context.Context) (float64, error) {
	if s.relaxed == nil {
		return math.Inf(1), nil
	}
	for _, m := range s.members {
		mask := s.relaxed.limits[m.Decision]
		values, options := mask.Values(), m.options()
		copy(values, m.allowed)
		for i := range values {
			if choice := m.Choice[i/options]; choice != None && int(choice) != i%options {
				values[i] = math.Inf(-1)
			}
		}
	}
	s.spent += s.boundTime
	return s.relaxed.run(ctx)
}

// share returns how much of its time the search has used.
func (s *search) share() float64 {
	share := s.spent / searchBudget
	if s.opt.Time > 0 {
		share = float64(time.Since(s.started)) / float64(s.opt.Time)
	}
	if s.opt.Progress != nil {
		s.opt.Progress(min(share, 1), 1)
	}
	return share
}

// explore climbs from some random strategies, since a good one prunes more, and then searches them all.
func (s *search) explore(ctx context.Context) error {
	const restarts, restartShare = 20, 0.25
	rng := rand.New(rand.NewPCG(s.opt.Seed, 1))
	for i := 0; i < restarts && s.share() < restartShare; i++ {
		for _, m := range s.unsettled {
			for row := range m.Choice {
				options := m.optionsIn(row)
				m.Choice[row] = options[rng.IntN(len(options))]
			}
			m.publish()
		}
		if err := s.climb(ctx); err != nil {
			return err
		}
	}
	s.reset()
	return s.enter(ctx, 0)
}

// optionsIn returns those that a row allows.
func (m *member) optionsIn(row int) (options []int32) {
	for option, x := range m.allowed[row*m.options():][:m.options()] {
		if x == 0 {
			options = append(options, int32(option))
		}
	}
	return options
}

// enter tries every policy of the branched members from the given one on, and leaves them with no choices.
func (s *search) enter(ctx context.Context, level int) error {
	if level == len(s.branched) {
		defer s.last.forget()
		if _, err := s.respond(ctx, s.last); err != nil {
			return err
		}
		return s.judge(ctx)
	}
	m := s.branched[level]
	defer m.forget()
	// Every option of the later members has a chance now, so a row that cannot arise never will.
	if err := s.weigh(ctx, m); err != nil {
		return err
	}
	var rows []int
	for row := range m.Choice {
		if options := m.optionsIn(row); len(options) == 1 || math.IsNaN(m.row(row)[0]) {
			m.Choice[row] = options[0]
		} else {
			rows = append(rows, row)
		}
	}
	return s.branch(ctx, level, rows)
}

// branch tries each option in the first of the rows, the most promising first.
func (s *search) branch(ctx context.Context, level int, rows []int) (err error) {
	m := s.branched[level]
	if len(rows) == 0 {
		m.publish()
		return s.enter(ctx, level+1)
	}
	row, bounds := rows[0], make([]float64, m.options())
	options := m.optionsIn(row)
	for _, option := range options {
		if m.Choice[row] = option; s.share() >= 1 {
			return errSpent
		}
		if bounds[option], err = s.bound(ctx); err != nil {
			return err
		}
	}
	slices.SortStableFunc(options, func(a, b int32) int { return cmp.Compare(bounds[b], bounds[a]) })
	for _, option := range options {
		if m.Choice[row] = option; s.promising(bounds[option]) {
			if err := s.branch(ctx, level, rows[1:]); err != nil {
				return err
			}
		}
	}
	m.Choice[row] = None
	return nil
}
