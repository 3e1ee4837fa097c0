package learn

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/juncture/juncture/internal/count"
	"github.com/juncture/juncture/internal/parallel"
	"github.com/juncture/juncture/learn/internal/search"
)

// Averaged is the [Result.Method] of a bootstrap.
const Averaged Method = "averaged"

// A Strength says how often two variables were linked. Its arc has the commoner direction.
type Strength struct {
	Arc
	// Strength is the share of the replicates with a link either way.
	Strength float64 `json:"strength"`
	// Direction is the share of those in which it pointed this way. A link
	// whose direction the data cannot tell counts a half.
	Direction float64 `json:"direction"`

	from, to int
}

// bootstrap repeats the search on resampled cases, and returns the averaged network, which is acyclic and
// obeys the constraints. Each case is drawn a Poisson number of times, so weights count as cases.
//
// See Friedman, Goldszmidt and Wyner (1999), Data analysis with Bayesian networks: a bootstrap approach.
func (j *job) bootstrap(ctx context.Context, d *Data, whole *search.Problem) (*Result, error) {
	votes, err := j.vote(ctx)
	if err != nil {
		return nil, err
	}
	strengths := d.strengths(votes, j.Bootstrap)
	return &Result{Parents: average(whole, strengths, j.Threshold), Method: Averaged, Strengths: strengths}, nil
}

// Replicate makes one of the searches of a bootstrap for a [Remote], on one thread and within [Options.Time].
// It returns the arcs of the result, from parent to child, with both directions of those that could be reversed.
func Replicate(ctx context.Context, d *Data, opt Options, number int) ([][2]int, error) {
	if d.Remote != nil {
		return nil, errRemote
	}
	j, err := newJob(d, opt, 1)
	if err != nil {
		return nil, err
	}
	return j.replicate(ctx, number, j.Time)
}

func (j *job) replicate(ctx context.Context, number int, allowed time.Duration) ([][2]int, error) {
	rows := *j.rows
	rows.Weights = resample(rand.NewPCG(j.Seed, uint64(number)*0x9e3779b97f4a7c15+1), rows.Weights, len(rows.Columns[0]))
	p := j.problem(ctx, count.New(&rows), 1, allowed)
	result, _, err := j.search(p, false)
	if err != nil {
		return nil, err
	}
	return slices.Collect(maps.Keys(p.Class(result.Parents))), ctx.Err()
}

// votes counts two for each arc of a replicate that is compelled, and one if it could be reversed.
type votes map[[2]int]int

func (v votes) add(class [][2]int) {
	has := make(map[[2]int]bool, len(class))
	for _, arc := range class {
		has[arc] = true
	}
	for _, arc := range class {
		if v[arc]++; !has[[2]int{arc[1], arc[0]}] {
			v[arc]++
		}
	}
}

func (j *job) vote(ctx context.Context) (votes, error) {
	cast := votes{}
	if j.remote != nil {
		classes, err := j.remote.Replicates(ctx, j.Options, j.Bootstrap)
		for _, class := range classes {
			cast.add(class)
		}
		return cast, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var mu sync.Mutex
	done, allowed := 0, j.Time/time.Duration((j.Bootstrap+j.Threads-1)/j.Threads)
	parallel.Each(j.Threads, j.Bootstrap, func(_, number int) {
		if ctx.Err() != nil {
			return
		}
		class, err := j.replicate(ctx, number, max(allowed, min(j.Time, 1)))
		if err != nil {
			cancel(err)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		cast.add(class)
		if done++; j.Progress != nil {
			j.Progress(float64(done), float64(j.Bootstrap))
		}
	})
	return cast, context.Cause(ctx)
}

func resample(source rand.Source, weights []float64, rows int) []float64 {
	drawn := make([]float64, rows)
	for row := range drawn {
		poisson := distuv.Poisson{Lambda: 1, Src: source}
		if weights != nil {
			poisson.Lambda = weights[row]
		}
		if poisson.Lambda > 0 {
			drawn[row] = poisson.Rand()
		}
	}
	return drawn
}

func (d *Data) strengths(votes map[[2]int]int, replicates int) []Strength {
	strengths := []Strength{}
	for arc, along := range votes {
		from, to := arc[0], arc[1]
		if against := votes[[2]int{to, from}]; along > against || along == against && from < to {
			strengths = append(strengths, Strength{
				Arc{d.Variables[from].Name, d.Variables[to].Name},
				float64(along+against) / float64(2*replicates), float64(along) / float64(along+against), from, to,
			})
		}
	}
	slices.SortFunc(strengths, func(a, b Strength) int {
		return cmp.Or(cmp.Compare(b.Strength, a.Strength), cmp.Compare(b.Direction, a.Direction), a.from-b.from, a.to-b.to)
	})
	return strengths
}

// average directs the links that were mostly compelled one way, and the others so as to add no collider.
func average(p *search.Problem, strengths []Strength, threshold float64) [][]int {
	const compelled = 0.75
	sketch := p.NewSketch()
	for _, s := range strengths {
		switch {
		case s.Strength <= threshold:
		case s.Direction >= compelled:
			sketch.Direct(s.from, s.to)
		default:
			sketch.Link(s.from, s.to)
		}
	}
	return sketch.Graph()
}
