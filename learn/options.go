package learn

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/internal/memlimit"
	"github.com/juncture/juncture/internal/parallel"
	"github.com/juncture/juncture/learn/internal/search"
	"github.com/juncture/juncture/model"
)

// A Method is a way to search.
type Method string

// The methods.
const (
	// Auto, the default, runs Tabu, then Order, and then Exact if that is cheap.
	Auto Method = "auto"
	// Exact proves that no graph scores higher. It suits up to about 25 variables.
	Exact Method = "exact"
	// Order goes on from Tabu's graph through the orders of the variables.
	Order Method = "order"
	// HillClimbing adds, removes or reverses the arc that gains most, until none gains.
	HillClimbing Method = "hill-climbing"
	// Tabu goes on from there, through graphs that it has not seen.
	Tabu Method = "tabu"
	// PC is the order-independent PC algorithm, with G² tests in place of a score.
	PC Method = "pc"
	// ChowLiu finds the tree of greatest likelihood.
	ChowLiu Method = "chow-liu"
	// TAN adds the tree of greatest likelihood to naive Bayes.
	TAN Method = "tan"
	// NaiveBayes makes the class the parent of every other variable.
	NaiveBayes Method = "naive-bayes"
	// Given makes no search: the graph is the required arcs.
	Given Method = "given"
)

// Methods lists the methods.
func Methods() []Method {
	return []Method{Auto, Exact, Order, HillClimbing, Tabu, PC, ChowLiu, TAN, NaiveBayes, Given}
}

// maximises reports whether the method searches for a high score.
func (m Method) maximises() bool {
	return !slices.Contains([]Method{PC, ChowLiu, TAN, NaiveBayes, Given}, m)
}

// A Score is what a search maximises.
type Score string

// The scores.
const (
	BIC  Score = "bic"  // the default: log-likelihood less ln(cases)/2 for each parameter
	AIC  Score = "aic"  // log-likelihood less 1 for each parameter
	BDeu Score = "bdeu" // log marginal likelihood with [Options.SampleSize] cases spread over each table
	K2   Score = "k2"   // log marginal likelihood with one case in each cell
)

// Scores lists the scores, in the order of the kinds that compute them.
func Scores() []Score { return []Score{BIC, AIC, BDeu, K2} }

// The defaults of [Options].
const (
	DefaultMaxCells = 1e8
	DefaultAlpha    = 0.01
)

// Options tunes a search. Options{} is ready to use.
type Options struct {
	Method Method `json:"method,omitempty"`
	Score  Score  `json:"score,omitempty"`
	// SampleSize is BDeu's equivalent sample size. Zero means 1.
	SampleSize float64 `json:"equivalent_sample_size,omitempty"`
	// Alpha is the level of PC's tests. Zero means [DefaultAlpha].
	Alpha float64 `json:"alpha,omitempty"`
	// Class names the class of TAN and naive Bayes, or the root of a Chow-Liu tree.
	Class string `json:"class,omitempty"`

	Required  []Arc `json:"required,omitempty"`
	Forbidden []Arc `json:"forbidden,omitempty"`
	// Tiers forbids every arc from a later list to an earlier one. Variables in none are free.
	Tiers [][]string `json:"tiers,omitempty"`
	// MaxParents and MaxTreewidth are no bounds if they are zero.
	MaxParents   int `json:"max_parents,omitempty"`
	MaxTreewidth int `json:"max_treewidth,omitempty"`
	// MaxCells bounds the cells in a junction tree's cliques, so that the result can be queried.
	// Zero means [DefaultMaxCells].
	MaxCells float64 `json:"max_cells,omitempty"`

	// Hidden lets [Model] add hidden variables, as long as each shortens the description.
	Hidden bool `json:"hidden,omitempty"`
	// Bootstrap is a number of searches on resampled cases, whose averaged network is then the result.
	Bootstrap int `json:"bootstrap,omitempty"`
	// Threshold is the strength that a link must pass to enter that network. Zero means 0.5.
	Threshold float64 `json:"threshold,omitempty"`
	// PseudoCount, if set, is the prior of [Model]'s tables, as in [fit.PseudoCount].
	PseudoCount *float64 `json:"pseudo_count,omitempty"`

	// Initial is the graph from which a score is maximised, less any arcs that break the rules above.
	Initial graph.Directed `json:"-"`
	// Time ends the search with the best graph so far. Auto and Order use it all, unless the
	// optimum is proved. Zero lets the search end by itself, after work that is counted in steps.
	Time time.Duration `json:"-"`
	Seed uint64        `json:"-"`
	// Threads is how many cores to use. Zero means all.
	Threads int `json:"-"`
	// MaxBytes bounds the memory that is foreseen. Zero means half of the machine's.
	MaxBytes int64 `json:"-"`
	// Progress, if set, is told how many searches of a bootstrap have ended.
	Progress func(done, total float64) `json:"-"`
	// Watch, if set, is told each stage that [Model] reaches. The last is "fitting".
	Watch func(stage string) `json:"-"`
}

// Check reports a fault that shows without the data.
func (o *Options) Check() error {
	if err := cmp.Or(check("method", o.Method, Methods()), check("score", o.Score, Scores())); err != nil {
		return err
	}
	switch {
	case o.SampleSize != 0 && !(1e-9 <= o.SampleSize && o.SampleSize <= 1e9):
		return errors.New("the equivalent sample size must be between 1e-9 and 1e9")
	case !(0 <= o.Alpha && o.Alpha < 1):
		return errors.New("the level of the tests must be between 0 and 1")
	case o.MaxParents < 0 || o.MaxTreewidth < 0 || !(o.MaxCells >= 0) || o.Time < 0 || o.Threads < 0 || o.MaxBytes < 0:
		return errors.New("a bound must not be negative")
	case o.Class == "" && (o.Method == TAN || o.Method == NaiveBayes):
		return fmt.Errorf("the method %s needs a class", o.Method)
	case o.Initial != nil && !o.Method.maximises():
		return fmt.Errorf("the method %s takes no initial model", o.Method)
	}
	return o.checkSequel()
}

// checkSequel checks what follows the first search.
func (o *Options) checkSequel() error {
	switch {
	case o.Bootstrap < 0 || o.Bootstrap > 1e6 || !(0 <= o.Threshold && o.Threshold < 1):
		return errors.New("the bootstrap takes up to a million replicates, and a threshold between 0 and 1")
	case o.Hidden && o.Bootstrap > 0:
		return errors.New("hidden variables cannot be averaged by the bootstrap")
	case o.Hidden && (!o.Method.maximises() || o.Score != "" && o.Score != BIC):
		return errors.New("hidden variables need the score bic, and a method that maximises it")
	case o.PseudoCount != nil && !(0 <= *o.PseudoCount && *o.PseudoCount <= 1e15):
		return errors.New("the pseudo-count must be between 0 and 1e15")
	}
	return nil
}

func (o *Options) reach(stage string) {
	if o.Watch != nil {
		o.Watch(stage)
	}
}

func (o *Options) setDefaults() {
	o.Method, o.Score = cmp.Or(o.Method, Auto), cmp.Or(o.Score, BIC)
	o.SampleSize, o.Alpha, o.MaxCells = cmp.Or(o.SampleSize, 1), cmp.Or(o.Alpha, DefaultAlpha), cmp.Or(o.MaxCells, DefaultMaxCells)
	o.Threads = min(parallel.Threads(o.Threads), runtime.GOMAXPROCS(0))
	o.MaxBytes, o.Threshold = memlimit.Bytes(o.MaxBytes), cmp.Or(o.Threshold, 0.5)
}

// rules checks the constraints against the data and each other.
func (o *Options) rules(d *Data) (r search.Rules, err error) {
	r.MaxWidth, r.MaxCells = cmp.Or(o.MaxTreewidth, math.MaxInt), o.MaxCells
	r.MaxParents = min(cmp.Or(o.MaxParents, math.MaxInt), r.MaxWidth)
	if r.Required, err = d.Graph(o.Required); err != nil {
		return r, fmt.Errorf("the required arcs: %w", err)
	}
	if r.Forbidden, err = o.forbidden(d); err != nil {
		return r, err
	}
	for child, parents := range r.Required {
		name, cards := d.Variables[child].Name, []int{len(d.Variables[child].States)}
		if len(parents) > r.MaxParents {
			return r, fmt.Errorf("%q has %d required parents, and the bounds allow %d", name, len(parents), r.MaxParents)
		}
		for _, parent := range parents {
			if r.Forbidden[child] != nil && r.Forbidden[child][parent] {
				return r, fmt.Errorf("the arc %v is required, but also forbidden or against the tiers", Arc{d.Variables[parent].Name, name})
			}
			cards = append(cards, len(d.Variables[parent].States))
		}
		if _, err := model.TableSize(cards...); err != nil {
			return r, fmt.Errorf("the required parents of %q: %w", name, err)
		}
	}
	return r, nil
}

func (o *Options) forbidden(d *Data) ([][]bool, error) {
	lists, err := d.parentsIn(o.Forbidden)
	if err != nil {
		return nil, fmt.Errorf("the forbidden arcs: %w", err)
	}
	var later []int
	for _, names := range slices.Backward(o.Tiers) {
		ahead := len(later)
		for _, name := range names {
			v, err := d.find(name)
			if err != nil {
				return nil, fmt.Errorf("the tiers: %w", err)
			}
			if slices.Contains(later, v) {
				return nil, fmt.Errorf("the tiers list %q twice", name)
			}
			lists[v], later = append(lists[v], later[:ahead]...), append(later, v)
		}
	}
	forbidden := make([][]bool, len(lists))
	for child, parents := range lists {
		if len(parents) > 0 {
			forbidden[child] = make([]bool, len(lists))
		}
		for _, parent := range parents {
			forbidden[child][parent] = true
		}
	}
	return forbidden, nil
}
