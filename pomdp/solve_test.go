package pomdp_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"testing"

	"github.com/juncture/juncture/decision"
	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/mdp"
	"github.com/juncture/juncture/model"
	"github.com/juncture/juncture/pomdp"
)

var methods = []pomdp.Method{pomdp.Exact, pomdp.PointBased}

func TestHorizonMatchesBruteForce(t *testing.T) {
	for seed := range uint64(300) {
		w := randomWorld(seed, 1+int(seed%4))
		m, want := w.model(t), w.best(w.horizon)
		for _, method := range methods {
			if method == pomdp.Exact && w.states*w.actions*w.observations*w.horizon > 100 {
				continue
			}
			s := solve(t, m, pomdp.Options{Method: method, Seed: seed})
			earned := w.earned(t, m, s.Policy, w.horizon)
			for _, got := range []float64{s.Lower, s.Upper, s.Value, earned} {
				if !(math.Abs(got-want) < 1e-9) || !s.Converged {
					t.Fatalf("seed %d, %s: %+v earns %v, want %v", seed, method, s, earned, want)
				}
			}
		}
	}
}

func TestBoundsHoldAtAnyTimeBeforeAHorizon(t *testing.T) {
	open := 0
	for seed := range uint64(150) {
		w := randomWorld(seed, 4)
		m, want := w.model(t), w.best(4)
		for _, opt := range []pomdp.Options{
			{Method: pomdp.PointBased, Work: 1}, {Method: pomdp.PointBased, Work: 20_000}, {Method: pomdp.Exact, Epsilon: 5},
			{Work: 60_000}, {Work: 400_000},
		} {
			s := solve(t, m, opt)
			earned := w.earned(t, m, s.Policy, 4)
			if !(s.Lower <= want+1e-9 && want <= s.Upper+1e-9 && w.sign()*(earned-s.Value) >= -1e-9) {
				t.Fatalf("seed %d, %+v: %+v earns %v; the truth is %v", seed, opt, s, earned, want)
			}
			if s.Upper-s.Lower > 1e-3 {
				open++
			}
		}
	}
	if open < 50 {
		t.Errorf("only %d runs ended early", open)
	}
}

// With a small discount, brute force over a few steps pins the endless value down.
func TestEndlessBoundsNeverCrossTheTruth(t *testing.T) {
	const steps = 4
	for seed := range uint64(100) {
		w := randomWorld(seed, 0)
		w.discount = 0.2
		m, head := w.model(t), w.best(steps)
		least, most := w.tail(steps)
		check := func(lower, upper float64) {
			if !(lower <= head+most+1e-9 && head+least <= upper+1e-9) {
				t.Fatalf("seed %d: [%v, %v] misses [%v, %v]", seed, lower, upper, head+least, head+most)
			}
		}
		for _, method := range methods {
			s := solve(t, m, pomdp.Options{Method: method, Watch: check, Epsilon: 1e-3})
			check(s.Lower, s.Upper)
			earned := w.earned(t, m, s.Policy, steps)
			if !s.Converged || s.Upper-s.Lower > 1e-3 || !(earned+least-1e-3 <= s.Value && s.Value <= earned+most+1e-3) {
				t.Fatalf("seed %d, %s: %+v earns %v and %v to %v more", seed, method, s, earned, least, most)
			}
		}
	}
}

func TestMethodsAgreeWithoutAHorizon(t *testing.T) {
	tight := 0
	for seed := range uint64(100) {
		m := randomWorld(seed, 0).model(t)
		lower, upper := math.Inf(-1), math.Inf(1)
		for _, method := range methods {
			solve(t, m, pomdp.Options{Method: method, Epsilon: 1e-7, Work: 1e7, Watch: func(l, u float64) {
				lower, upper = max(lower, l), min(upper, u)
			}})
		}
		if !(lower <= upper+1e-10) {
			t.Errorf("seed %d: the lower bound %v is above the upper bound %v", seed, lower, upper)
		}
		if upper-lower < 1e-6 {
			tight++
		}
	}
	if tight < 80 {
		t.Errorf("only %d models were solved", tight)
	}
}

func TestShortHorizonEqualsItsInfluenceDiagram(t *testing.T) {
	names := func(n int) (list []string) {
		for i := range n {
			list = append(list, strconv.Itoa(i))
		}
		return list
	}
	flat := func(table [][][]float64) (cells []float64) {
		for _, rows := range table {
			for _, row := range rows {
				cells = append(cells, row...)
			}
		}
		return cells
	}
	for seed := range uint64(40) {
		w := randomWorld(seed, 4)
		w.view, w.final = nil, nil
		var b model.Builder
		state := b.Add(model.Variable{Name: "start", States: names(w.states), Table: append([]float64{}, w.start...)})
		var known []int
		for step := range w.horizon {
			var gains []float64
			for _, row := range w.reward {
				for _, reward := range row {
					gains = append(gains, w.sign()*reward*math.Pow(w.discount, float64(step)))
				}
			}
			act := b.Add(model.Variable{Name: fmt.Sprint("act", step), Kind: model.Decision, States: names(w.actions), Parents: known})
			b.Add(model.Variable{Name: fmt.Sprint("gain", step), Kind: model.Utility, Parents: []int{act, state}, Table: gains})
			state = b.Add(model.Variable{Name: fmt.Sprint("state", step), States: names(w.states), Parents: []int{act, state}, Table: flat(w.move)})
			seen := b.Add(model.Variable{Name: fmt.Sprint("seen", step), States: names(w.observations), Parents: []int{act, state}, Table: flat(w.see)})
			known = []int{act, seen}
		}
		diagram, err := b.Build()
		must(t, err)
		problem, err := decision.New(t.Context(), diagram, model.Evidence{}, decision.Options{})
		must(t, err)
		want, err := problem.Solve(t.Context())
		must(t, err)
		if got := solve(t, w.model(t), pomdp.Options{Work: 1e8}).Value; !(math.Abs(w.sign()*got-want.ExpectedUtility) < 1e-9) {
			t.Errorf("seed %d: got %v, and the diagram %v", seed, got, want.ExpectedUtility)
		}
	}
}

func corpus(t testing.TB, path ...string) *pomdp.Model {
	t.Helper()
	p, err := format.ReadDocumentFile(t.Context(), testnet.Corpus(t, path...), format.ReadOptions{})
	must(t, err)
	return p.POMDP
}

func TestThreadsDoNotChangeTheResult(t *testing.T) {
	for seed := range uint64(20) {
		m := randomWorld(seed, 0).model(t)
		for _, method := range methods {
			one := solve(t, m, pomdp.Options{Method: method, Epsilon: 1e-9, Work: 1e7, Threads: 1})
			if many := solve(t, m, pomdp.Options{Method: method, Epsilon: 1e-9, Work: 1e7, Threads: 4}); !reflect.DeepEqual(one, many) {
				t.Errorf("seed %d, %s: %+v on one thread and %+v on four", seed, method, one, many)
			}
		}
	}
}

func TestObservedVariablesAreFoundUndeclared(t *testing.T) {
	s := solve(t, corpus(t, "pomdp", "tag_avoid.pomdp"), pomdp.Options{Work: 1})
	large := 0
	for _, states := range s.Policy.Sectors {
		if len(states) > 30 {
			large++
		}
	}
	if large != 1 {
		t.Errorf("%d sectors span several places of the robot, and only the start should", large)
	}
}

func TestFarFuturesOfASmallModel(t *testing.T) {
	p, err := format.ReadDocumentFile(t.Context(), "../examples/tiger.pomdp", format.ReadOptions{})
	must(t, err)
	for _, tc := range []struct {
		discount float64
		horizon  int
	}{{0.999, 0}, {1, 300}} {
		m, err := p.POMDP.With(tc.discount, tc.horizon)
		must(t, err)
		if s := solve(t, m, pomdp.Options{Epsilon: 1, Work: 4e8}); !s.Converged {
			t.Errorf("%+v: %+v", tc, s)
		}
	}
}

func TestLimits(t *testing.T) {
	w := randomWorld(1, 0)
	w.discount = 1
	if _, err := pomdp.Solve(t.Context(), w.model(t), pomdp.Options{}); !errors.Is(err, pomdp.ErrEndless) {
		t.Errorf("discount 1: %v", err)
	}
	w.horizon = 1 << 30
	for _, method := range methods {
		if _, err := pomdp.Solve(t.Context(), w.model(t), pomdp.Options{Method: method, MaxBytes: 1 << 20}); !errors.Is(err, model.ErrLimit) {
			t.Errorf("%s with a vast horizon: %v", method, err)
		}
	}
	w.discount, w.horizon = 0.999, 0
	for _, method := range methods {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := pomdp.Solve(ctx, w.model(t), pomdp.Options{Method: method, Epsilon: 1e-300, Watch: func(_, _ float64) { cancel() }})
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("%s, cancelled: %v", method, err)
		}
	}
}

func TestDiscountsNearOne(t *testing.T) {
	tight := 0
	for seed := range uint64(40) {
		w := randomWorld(seed, 0)
		w.discount = []float64{0.99, 0.9999}[seed%2]
		m := w.model(t)
		s := solve(t, m, pomdp.Options{Work: 1e7, Threads: 1})
		if again := solve(t, m, pomdp.Options{Work: 1e7, Threads: 3}); seed < 4 && !reflect.DeepEqual(s, again) {
			t.Errorf("seed %d: threads change the result", seed)
		}
		exact := solve(t, m, pomdp.Options{Method: pomdp.Exact, Work: 1e7})
		if !(max(s.Lower, exact.Lower) <= min(s.Upper, exact.Upper)+1e-6) {
			t.Errorf("seed %d: [%v, %v] misses [%v, %v]", seed, s.Lower, s.Upper, exact.Lower, exact.Upper)
		}
		if (s.Upper-s.Lower)*(1-w.discount) < 0.05 {
			tight++
		}
		if seed%4 == 0 {
			earnsItsBound(t, m, pomdp.Options{Work: 1e7}, mdp.Trials{Episodes: 30})
		}
	}
	if tight < 30 {
		t.Errorf("only %d gaps are narrow", tight)
	}
}
