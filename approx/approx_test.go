package approx_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/juncture/juncture/approx"
	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/internal/oracle"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/jtree"
	"github.com/juncture/juncture/model"
)

var methods = []approx.Method{approx.Auto, approx.Loopy, approx.MiniBucket, approx.Importance, approx.Gibbs}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// pairwise builds a Markov network with a factor on each pair for which weights returns one.
func pairwise(variables, states int, weights func(u, v int) []float64) *model.Network {
	b := model.Builder{Markov: true}
	for v := range variables {
		b.Variable(fmt.Sprint("v", v), strings.Split("abcdefghijklmnop"[:states], "")...)
		for u := range v {
			if values := weights(u, v); values != nil {
				b.Factor([]int{u, v}, values)
			}
		}
	}
	return testnet.Must(b.Build())
}

// glass is a square lattice with random couplings of the given strength, and weak fields.
func glass(side int, strength float64, seed uint64) *model.Network {
	rng := testnet.Rand(seed)
	return pairwise(side*side, 2, func(u, v int) []float64 {
		if v-u != side && (v-u != 1 || v%side == 0) {
			return nil
		}
		w := math.Exp(strength * (2*rng.Float64() - 1))
		return []float64{w * (0.8 + 0.4*rng.Float64()), 1 / w, 1 / w, w}
	})
}

// pigeons must each have a hole of their own. Arc consistency cannot see that they are too many.
func pigeons(birds, holes int) *model.Network {
	return pairwise(birds, holes, func(int, int) []float64 {
		values := make([]float64, holes*holes)
		for i := range values {
			values[i] = float64(min(i%(holes+1), 1))
		}
		return values
	})
}

func session(t *testing.T, n *model.Network, evidence model.Evidence) *jtree.Session {
	s := must(jtree.Compile(t.Context(), n, jtree.Options{})).NewSession()
	if err := s.SetEvidence(evidence); err != nil {
		t.Fatal(err)
	}
	return s
}

// distance returns the largest error in the marginals, and the error in ln Z.
func distance(t *testing.T, n *model.Network, evidence model.Evidence, got *approx.Posterior) (marginals, logZ float64) {
	exact, want := must(session(t, n, evidence).Marginals(t.Context())), make([][]float64, len(n.Variables))
	for v := range want {
		want[v] = exact.Of(v)
	}
	if slack := 1e-9 * (1 + math.Abs(exact.LogEvidence)); !(got.Lower-slack <= exact.LogEvidence && exact.LogEvidence <= got.Upper+slack) {
		t.Errorf("%v: ln Z is %v, outside %v to %v", got.Method, exact.LogEvidence, got.Lower, got.Upper)
	}
	return oracle.MaxDiff(got.Marginals, want), math.Abs(got.LogEvidence - exact.LogEvidence)
}

func TestMethodsComeNearOnALattice(t *testing.T) {
	n := glass(14, 0.5, 1)
	evidence := model.Evidence{Findings: map[string]string{"v7": "a"}, Likelihoods: map[string][]float64{"v50": {1, 9}}}
	for method, limits := range map[approx.Method][2]float64{
		approx.Loopy: {0.03, 0.5}, approx.MiniBucket: {0.1, 3}, approx.Importance: {0.02, 0.02}, approx.Gibbs: {0.03, 0.1},
	} {
		opt := approx.Options{Method: method, MaxBytes: 256 << 10, Samples: 20000}
		got := must(approx.Marginals(t.Context(), n, evidence, opt))
		if d, z := distance(t, n, evidence, got); got.Exact || !got.Converged || !(d < limits[0]) || !(z < limits[1]) {
			t.Errorf("%v is off by %g, and by %g in ln Z: %+v", method, d, z, got.Quality)
		}
	}
}

func TestASeedRepeatsOnAnyThreads(t *testing.T) {
	for _, n := range []*model.Network{glass(9, 4, 2), pigeons(7, 8)} {
		for _, method := range methods {
			opt := approx.Options{Method: method, MaxBytes: 1, Samples: 2000, Seed: 5, Threads: 1}
			want := must(approx.Marginals(t.Context(), n, model.Evidence{}, opt))
			opt.Threads = 3
			if got := must(approx.Marginals(t.Context(), n, model.Evidence{}, opt)); !reflect.DeepEqual(got, want) {
				t.Errorf("%v differs on three threads", method)
			}
		}
	}
	n, opt := glass(12, 2, 3), approx.Options{Method: approx.Importance, MaxBytes: 1 << 17, Samples: 3000, Threads: 1}
	posterior, best := must(approx.Marginals(t.Context(), n, model.Evidence{}, opt)), must(approx.MostProbable(t.Context(), n, model.Evidence{}, opt))
	opt.Threads = 5
	if !reflect.DeepEqual(posterior, must(approx.Marginals(t.Context(), n, model.Evidence{}, opt))) ||
		!reflect.DeepEqual(best, must(approx.MostProbable(t.Context(), n, model.Evidence{}, opt))) {
		t.Error("swarms side by side, or the search, differ on five threads")
	}
}

func TestAutoIsExactWhenItCanBe(t *testing.T) {
	n, evidence := testnet.Asia(), model.Evidence{Findings: map[string]string{"dysp": "yes"}, Interventions: map[string]string{"lung": "yes"}}
	for _, limit := range []time.Duration{0, time.Minute} {
		got := must(approx.Marginals(t.Context(), n, evidence, approx.Options{Time: limit}))
		if d, z := distance(t, n, evidence, got); !got.Exact || got.Method != approx.Auto || d+z > 1e-12 {
			t.Errorf("off by %g and %g: %+v", d, z, got.Quality)
		}
	}
	got := must(approx.Marginals(t.Context(), n, evidence, approx.Options{Method: approx.Importance, Samples: 1000}, 3))
	if got.Marginals[0] != nil || got.Marginals[3][0] != 1 || got.StandardErrors[3][0] != 0 {
		t.Errorf("with the forced variable as the target, got %v", got.Marginals)
	}
}

func TestGibbsIsHonestAboutZeros(t *testing.T) {
	opt := approx.Options{Method: approx.Gibbs, Samples: 40000}
	// The OR gate would trap a chain that changed one variable at a time.
	asia, evidence := testnet.Asia(), model.Evidence{Findings: map[string]string{"xray": "yes"}}
	got := must(approx.Marginals(t.Context(), asia, evidence, opt))
	if d, _ := distance(t, asia, evidence, got); got.Trapped || !got.Converged || d > 0.02 {
		t.Errorf("off by %g: %+v", d, got.Quality)
	}
	opt.Samples = 2000
	if got := must(approx.Marginals(t.Context(), pigeons(7, 7), model.Evidence{}, opt)); !got.Trapped || got.Converged {
		t.Errorf("no pigeon can move alone, but got %+v", got.Quality)
	}
	sticky := pairwise(12, 2, func(int, int) []float64 { return []float64{9, 1, 1, 8.9} })
	if got := must(approx.Marginals(t.Context(), sticky, model.Evidence{}, opt)); got.Trapped || got.Converged || got.RHat < 2 {
		t.Errorf("chains cannot pass between two modes, but got %+v", got.Quality)
	}
}

func TestImpossibleIsNotTheSameAsNotFound(t *testing.T) {
	asia := model.Evidence{Findings: map[string]string{"lung": "yes", "either": "no", "smoke": "no"}}
	for _, method := range methods {
		_, err := approx.Marginals(t.Context(), testnet.Asia(), asia, approx.Options{Method: method})
		if e, ok := errors.AsType[*jtree.ImpossibleError](err); !ok || len(e.Conflict) != 2 {
			t.Errorf("%v on a plain conflict: %v", method, err)
		}
		_, err = approx.Marginals(t.Context(), pigeons(6, 5), model.Evidence{}, approx.Options{Method: method, MaxBytes: 1})
		if _, ok := errors.AsType[*jtree.ImpossibleError](err); !ok {
			t.Errorf("%v on six pigeons: %v", method, err)
		}
		_, err = approx.Marginals(t.Context(), pigeons(17, 16), model.Evidence{}, approx.Options{Method: method, Time: 20 * time.Millisecond})
		if !errors.Is(err, approx.ErrNoState) {
			t.Errorf("%v on seventeen pigeons: %v", method, err)
		}
	}
	if _, err := approx.MostProbable(t.Context(), pigeons(17, 16), model.Evidence{}, approx.Options{Time: 20 * time.Millisecond}); !errors.Is(err, approx.ErrNoState) {
		t.Errorf("the search on seventeen pigeons: %v", err)
	}
}

// Half of the findings take one state far below the range of a float64, and the rest bring it back.
func TestEvidenceOfAnyMagnitude(t *testing.T) {
	var b model.Builder
	hub, evidence := b.Variable("hub", "a", "b"), model.Evidence{Findings: map[string]string{}}
	b.Table(hub, nil, []float64{0.3, 0.7})
	for i := range 600 {
		middle, leaf := b.Variable(fmt.Sprint("m", i), "a", "b"), b.Variable(fmt.Sprint("f", i), "a", "b")
		b.Table(middle, []int{hub}, []float64{1 - 1e-5, 1e-5, 1e-5, 1 - 1e-5})
		b.Table(leaf, []int{middle}, []float64{0.999, 0.001, 0.001, 0.999})
		evidence.Findings[fmt.Sprint("f", i)] = []string{"a", "b"}[i/300]
	}
	n := testnet.Must(b.Build())
	for _, method := range methods[:4] {
		got := must(approx.Marginals(t.Context(), n, evidence, approx.Options{Method: method, Samples: 5000}))
		if d, z := distance(t, n, evidence, got); !(z < 1e-7) || !(d < 1e-9 || method == approx.Importance && d < 0.03) {
			t.Errorf("%v is off by %g, and by %g in ln Z", method, d, z)
		}
	}
}

func TestSearchProvesTheOptimumInLittleMemory(t *testing.T) {
	for seed := range uint64(6) {
		n := glass(9, 2, seed)
		if seed%2 == 1 {
			n = testnet.Bayesian(testnet.Rand(seed), testnet.Options{Variables: 40, Zeros: 0.2})
		}
		want := must(session(t, n, model.Evidence{}).MostProbable(t.Context()))
		got := must(approx.MostProbable(t.Context(), n, model.Evidence{}, approx.Options{MaxBytes: 20 << 10}))
		if !got.Exact || math.Abs(got.LogProbability-want.LogProbability) > 1e-9 {
			t.Errorf("seed %d: got %v, at most %v; want %v", seed, got.LogProbability, got.Upper, want.LogProbability)
		}
	}
}

func TestProgressAndCancellation(t *testing.T) {
	n := glass(40, 2, 4)
	for i, method := range append(methods, approx.Auto) {
		ctx, cancel := context.WithCancel(t.Context())
		latest := 0.0
		opt := approx.Options{Method: method, Progress: func(done, total float64) {
			if done < latest || done > total {
				t.Errorf("%v: progress went from %v to %v of %v", method, latest, done, total)
			}
			latest = done
			cancel()
		}}
		var err error
		if i < len(methods) {
			_, err = approx.Marginals(ctx, n, model.Evidence{}, opt)
		} else {
			_, err = approx.MostProbable(ctx, n, model.Evidence{}, opt)
		}
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("%v: got %v", method, err)
		}
	}
}

func TestTheShortestTimeStillAnswers(t *testing.T) {
	n := glass(10, 1, 5)
	for _, method := range methods {
		distance(t, n, model.Evidence{}, must(approx.Marginals(t.Context(), n, model.Evidence{}, approx.Options{Method: method, Time: 1})))
	}
	got, want := must(approx.MostProbable(t.Context(), n, model.Evidence{}, approx.Options{Time: 1})), must(session(t, n, model.Evidence{}).MostProbable(t.Context()))
	if !(got.LogProbability <= want.LogProbability+1e-9 && want.LogProbability <= got.Upper+1e-9) {
		t.Errorf("%v is not within %v to %v", want.LogProbability, got.LogProbability, got.Upper)
	}
}

func TestBadArguments(t *testing.T) {
	for want, c := range map[string]struct {
		evidence model.Evidence
		opt      approx.Options
		target   int
	}{
		"Jeffrey":                    {evidence: model.Evidence{Jeffrey: map[string][]float64{"lung": {0.5, 0.5}}}},
		"lunge":                      {evidence: model.Evidence{Findings: map[string]string{"lunge": "yes"}}},
		"but has 1":                  {evidence: model.Evidence{Likelihoods: map[string][]float64{"lung": {1}}}},
		"negative":                   {opt: approx.Options{Time: -1}},
		"unknown approximate method": {opt: approx.Options{Method: 9}},
		"no variable 8":              {target: 8},
	} {
		if _, err := approx.Marginals(t.Context(), testnet.Asia(), c.evidence, c.opt, c.target); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestCorpusInLittleMemory(t *testing.T) {
	for file, log10Z := range map[string]float64{"linkage_11.uai": -31.1776, "linkage_13.uai.gz": -76.0389, "2bitcomp_5.cnf.uai": 15.9930} {
		n, _, err := format.ReadFile(testnet.Corpus(t, "uai", file), "")
		got := must(approx.Marginals(t.Context(), must(n, err), model.Evidence{}, approx.Options{Method: approx.Importance, MaxBytes: 16 << 20, Samples: 10000}))
		if want := log10Z * math.Ln10; math.Abs(got.LogEvidence-want) > 0.1*math.Ln10 || got.Lower > want || got.Upper < want {
			t.Errorf("%s: got %v, want %v: %+v", file, got.LogEvidence, want, got.Quality)
		}
	}
}

func BenchmarkLattice(b *testing.B) {
	n := glass(50, 1, 1)
	for _, method := range methods[1:] {
		b.Run(method.String(), func(b *testing.B) {
			for b.Loop() {
				must(approx.Marginals(b.Context(), n, model.Evidence{}, approx.Options{Method: method, MaxBytes: 64 << 20, Samples: 10000}))
			}
		})
	}
}

func TestNoisyORsHaveAStartingStateInLittleMemory(t *testing.T) {
	for name, best := range map[string]float64{"Promedus_17": -22.275792459472676, "MAP_Promedas_70": -9.490293077876608} {
		path := testnet.Corpus(t, "uai", name+".uai")
		n, _, err := format.ReadFile(path, "")
		if err != nil {
			t.Fatal(err)
		}
		evidence := must(format.ReadEvidence(name, must(os.ReadFile(path+".evid"))))
		opt := approx.Options{MaxBytes: 200 << 10, Time: 20 * time.Millisecond}
		if e := must(approx.MostProbable(t.Context(), n, evidence, opt)); !(e.LogProbability <= best+1e-9 && best-1e-9 <= e.Upper) {
			t.Errorf("%s: %v and %v do not bound %v", name, e.LogProbability, e.Upper, best)
		}
		opt.Method = approx.Gibbs
		if p := must(approx.Marginals(t.Context(), n, evidence, opt)); p.Converged || !(p.Upper > best) {
			t.Errorf("%s: the chains' quality is %+v", name, p.Quality)
		}
	}
}

func TestParticlesSurviveTinyMiniBuckets(t *testing.T) {
	path := testnet.Corpus(t, "uai", "Promedus_11.uai")
	n, _, err := format.ReadFile(path, "")
	evidence := must(format.ReadEvidence(path+".evid", must(os.ReadFile(path+".evid"))))
	opt := approx.Options{Method: approx.Importance, MaxBytes: 64 << 10, Samples: 1000, Threads: 1}
	got := must(approx.Marginals(t.Context(), must(n, err), evidence, opt))
	if truth := -8.39145 * math.Ln10; got.Converged || !(got.Lower <= truth && truth <= got.Upper) {
		t.Errorf("got %v with %+v, and the truth is %v", got.LogEvidence, got.Quality, truth)
	}
	if opt.Threads = 3; must(approx.Marginals(t.Context(), n, evidence, opt)).LogEvidence != got.LogEvidence {
		t.Error("threads change the result")
	}
}
