package rl

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/juncture/juncture/mdp"
)

type posteriorSampling struct {
	discount  float64
	first     []int
	tallies   []tally // by pair
	low, high float64 // of the rewards
	plan      []int32
}

// A tally is the experience of one action in one state.
type tally struct {
	tries, reward float64 // the count and the sum of the rewards
	squares       float64 // about their mean
	next          []int32
	counts        []float64
}

// NewPosteriorSampling returns a learner that holds beliefs about the model. For each episode it draws one model from them, and acts
// as is best there (Strens, 2000). An action's transitions have a Dirichlet belief whose prior weighs as much
// as one step, spread evenly. Its mean reward has a Student belief, as wide at first as the rewards
// seen so far. The heavy tails leave room for rewards far above those, so untried actions stay attractive.
// Since a drawn model may never end, a discount of 1 is planned for as 0.999.
func NewPosteriorSampling(env Environment, discount float64) Learner {
	if discount == 1 {
		discount = 0.999
	}
	first := pairs(env)
	return &posteriorSampling{discount: discount, first: first, tallies: make([]tally, first[env.States()])}
}

// end is the state that follows the end of an episode.
func (l *posteriorSampling) end() int { return len(l.first) - 1 }

func (l *posteriorSampling) Learn(t Transition) {
	if t.Done {
		t.Next = l.end()
	}
	seen := &l.tallies[l.first[t.State]+t.Action]
	i, found := slices.BinarySearch(seen.next, int32(t.Next))
	if !found {
		seen.next, seen.counts = slices.Insert(seen.next, i, int32(t.Next)), slices.Insert(seen.counts, i, 0)
	}
	seen.counts[i]++
	if seen.tries > 0 {
		gap := t.Reward - seen.reward/seen.tries
		seen.squares += gap * gap * seen.tries / (seen.tries + 1)
	}
	seen.tries, seen.reward = seen.tries+1, seen.reward+t.Reward
	l.low, l.high = min(l.low, t.Reward), max(l.high, t.Reward)
}

func (l *posteriorSampling) Begin(ctx context.Context, rng *rand.Rand) (err error) {
	var weights []float64
	l.plan, err = l.solve(ctx, 1e-3, func(b *mdp.Builder, s, a int, seen *tally) {
		// The prior counts as one more try, with the highest reward yet.
		n := seen.tries + 1
		squares := seen.squares + l.scale()*l.scale()/4
		reward := (seen.reward+l.high)/n + rng.NormFloat64()*math.Sqrt(squares/(2*gamma(n/2, rng))/n)
		reward = min(max(reward, -mdp.MaxReward), mdp.MaxReward)
		prior := gamma(1, rng)
		sum := prior
		weights = weights[:0]
		for i, count := range seen.counts {
			weights = append(weights, gamma(count, rng))
			sum += weights[i]
		}
		for i, next := range seen.next {
			b.Add(s, a, int(next), weights[i]/sum, reward)
		}
		// Breaking the prior's share like a stick keeps the draw sparse. The last piece takes the crumbs.
		for left := prior / sum; left > 0; {
			piece := left
			if left > 1e-3 {
				piece *= rng.Float64()
			}
			b.Add(s, a, rng.IntN(l.end()+1), piece, reward)
			left -= piece
		}
	})
	return err
}

func (l *posteriorSampling) scale() float64 { return cmp.Or(l.high-l.low, 1) }

func (l *posteriorSampling) Act(state int, _ *rand.Rand) int { return int(l.plan[state]) }

// Policy implements [Learner]. It is the best for the frequencies that were seen, among the actions that were tried.
// A state in which none was tried counts as the worst.
func (l *posteriorSampling) Policy(ctx context.Context) ([]int32, error) {
	return l.solve(ctx, 1e-7, func(b *mdp.Builder, s, a int, seen *tally) {
		for i, next := range seen.next {
			b.Add(s, a, int(next), seen.counts[i]/seen.tries, seen.reward/seen.tries)
		}
		if a == 0 && !slices.ContainsFunc(l.tallies[l.first[s]:l.first[s+1]], func(t tally) bool { return t.tries > 0 }) {
			b.Add(s, a, s, 1, l.low)
		}
	})
}

// solve plans for the model that add describes, to a share of the range of rewards.
func (l *posteriorSampling) solve(ctx context.Context, precision float64, add func(b *mdp.Builder, s, a int, seen *tally)) ([]int32, error) {
	b := mdp.Builder{Terms: mdp.Terms{States: mdp.Numbered(l.end() + 1), Actions: mdp.Numbered(len(l.tallies)), Discount: l.discount}}
	for s := range l.end() {
		for pair := l.first[s]; pair < l.first[s+1]; pair++ {
			add(&b, s, pair-l.first[s], &l.tallies[pair])
		}
	}
	m, err := b.Build()
	if err != nil {
		return nil, err
	}
	solution, err := mdp.Solve(ctx, m, mdp.Options{Epsilon: precision * l.scale()})
	if err != nil {
		return nil, err
	}
	return solution.Policy.Rules[0].Actions[:l.end()], nil
}

// gamma draws from the gamma distribution, by the method of Marsaglia and Tsang (2000).
func gamma(shape float64, rng *rand.Rand) float64 {
	if shape < 1 {
		return gamma(shape+1, rng) * math.Exp(-rng.ExpFloat64()/shape)
	}
	d := shape - 1.0/3
	for {
		x := rng.NormFloat64()
		v := 1 + x/math.Sqrt(9*d)
		if v = v * v * v; v > 0 && -rng.ExpFloat64() < x*x/2+d-d*v+d*math.Log(v) {
			return d * v
		}
	}
}
