package rl_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/juncture/juncture/internal/testmdp"
	"github.com/juncture/juncture/mdp"
	"github.com/juncture/juncture/rl"
)

// river has a small reward downstream, and a large one at the end of a hard swim up.
func river(horizon int) *mdp.Model {
	const n = 5
	b := mdp.Builder{Terms: mdp.Terms{States: mdp.Numbered(n), Actions: mdp.Listed("drift", "swim"), Discount: 0.95, Horizon: horizon}}
	for s := range n {
		b.Add(s, 0, max(s-1, 0), 1, 0.05*float64(1-min(s, 1)))
		for i, p := range []float64{0.05, 0.35, 0.6} {
			b.Add(s, 1, min(max(s+i-1, 0), n-1), p, float64(s/(n-1)))
		}
	}
	return testmdp.Must(b.Build())
}

func must[T any](x T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return x
}

func TestLearnersFindTheBestPolicy(t *testing.T) {
	for name, m := range map[string]*mdp.Model{
		"river": river(0), "river for a time": river(9), "towers": testmdp.Hanoi(2),
		"garnet": testmdp.Must(testmdp.Garnet(8, 3, 3, rand.New(rand.NewPCG(1, 1))).With(0.8, 0)),
	} {
		best, env := must(mdp.Solve(t.Context(), m, mdp.Options{})).Value, must(rl.NewSimulator(m))
		for _, tc := range []struct {
			start    func() rl.Learner
			episodes int
		}{
			{func() rl.Learner {
				if m.Horizon > 0 {
					return rl.NewQLearning(env, m.Discount, 1) // dithering seldom gets up the river in time
				}
				return rl.NewQLearning(env, m.Discount, 0)
			}, 3000},
			{func() rl.Learner { return rl.NewPosteriorSampling(env, m.Discount) }, 300},
		} {
			l, opt := tc.start(), rl.Options{Episodes: tc.episodes, Steps: 100, Discount: m.Discount}
			returns := must(rl.Train(t.Context(), env, l, opt))
			earned := must(mdp.Simulate(t.Context(), m, env.Policy(must(l.Policy(t.Context()))), mdp.Trials{Episodes: 1000}))
			if !(math.Abs(earned.Mean-best) <= 4*earned.StandardError+0.01*math.Abs(best)) {
				t.Errorf("%s, %T: earns %v, and the best is %v", name, l, earned.Mean, best)
			}
			if opt.Episodes = 20; !slices.Equal(must(rl.Train(t.Context(), env, tc.start(), opt)), returns[:20]) {
				t.Errorf("%s, %T: the same seed gives other returns", name, l)
			}
		}
	}
}

func TestFromLog(t *testing.T) {
	terms := mdp.Terms{States: mdp.Listed("a", "goal", "b", "c"), Actions: mdp.Listed("x", "y"), Discount: 1}
	m, dropped, err := rl.FromLog(terms, []rl.Transition{
		{Reward: -1}, {Reward: -2}, {Next: 1, Reward: -3, Done: true},
		{Action: 1, Next: 2}, {State: 2, Next: 3}, // free, but only because the log breaks off
	})
	if err != nil || dropped != 2 {
		t.Fatal(dropped, err)
	}
	if s := must(mdp.Solve(t.Context(), m, mdp.Options{})); !(math.Abs(s.Value+6) < 1e-7) {
		t.Errorf("three tries at 2 each are worth %v", s.Value)
	}
	if _, _, err := rl.FromLog(terms, []rl.Transition{{Next: 2}}); err == nil {
		t.Error("a log that tells nothing was taken")
	}
}

// A bandit has one state, and three arms that pay with different chances.
type bandit struct{}

func (bandit) States() int          { return 1 }
func (bandit) Actions(int) int      { return 3 }
func (bandit) Reset(*rand.Rand) int { return 0 }
func (bandit) Step(arm int, rng *rand.Rand) (int, float64, bool) {
	return 0, math.Floor(rng.Float64() + []float64{0.2, 0.7, 0.4}[arm]), true
}

func ExampleTrain() {
	learner := rl.NewPosteriorSampling(bandit{}, 1)
	if _, err := rl.Train(context.Background(), bandit{}, learner, rl.Options{Episodes: 200}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(learner.Policy(context.Background()))
	// Output: [1] <nil>
}
