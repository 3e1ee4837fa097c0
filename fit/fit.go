// Package fit estimates the tables of a Bayesian network from data: by counting
// where rows are complete, and by EM where cells are missing or variables hidden.
//
// [Tables] fits columns in memory. Beneath it, a [Fitter] drives EM over any [Source]
// of [Statistics]: [Rows], which may be streamed from files larger than memory, or
// several [Shards], which may live in other processes. Variables and states are given
// by their index, logarithms are natural, and no result depends on the number of threads.
package fit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/juncture/juncture/internal/memlimit"
	"github.com/juncture/juncture/internal/parallel"
	"github.com/juncture/juncture/model"
)

// Options says what is fitted, and how. Options{} is ready to use.
type Options struct {
	Prior Prior
	// Update adds the data to the cases that lie behind the tables already, as their
	// [model.Variable.Counts] say. Prior then serves only the rows that have none.
	Update bool
	// Experience is the number of cases that Update takes to be behind each row of a table without counts.
	Experience float64

	// Fixed lists the variables whose tables stay as they are. Deterministic and noisy-MAX ones always do.
	Fixed []int
	// KeepZeros keeps every probability of 0. Otherwise the given tables are only where EM starts.
	KeepZeros bool
	// Tied lists groups of variables that share one table, which starts as that of the first.
	Tied [][]int
	// SkipImpossible leaves out, and counts, the rows that what is kept rules out. Otherwise they are an error.
	SkipImpossible bool

	// Runs is how often EM runs: once from the given tables, then from random ones. Zero means
	// [DefaultRuns] if no row shows some variable together with its parents, and otherwise 1.
	Runs int
	// MaxIterations bounds the passes over the data in one run. Zero means [DefaultMaxIterations].
	MaxIterations int
	// Tolerance ends EM when a round gains less than this share of the objective. Zero means [DefaultTolerance].
	Tolerance float64
	// Plain takes only EM's own steps, with no extrapolation.
	Plain bool
	// Seed drives the random starts.
	Seed uint64

	// Threads is how many cores to use. Zero means all.
	Threads int
	// MaxBytes bounds the rows that are kept in memory, and the tables of a propagation. Zero means half of the machine's memory.
	MaxBytes int64
	// Watch, if set, is told of each step that EM takes.
	Watch func(Step)
}

// The defaults of [Options].
const (
	DefaultRuns          = 20
	DefaultMaxIterations = 2000
	DefaultTolerance     = 1e-9
)

func (o *Options) complete() error {
	if o.Runs < 0 || o.MaxIterations < 0 || !(o.Tolerance >= 0) || o.Threads < 0 || o.MaxBytes < 0 {
		return errors.New("the runs, iterations, tolerance, threads and memory must not be negative")
	}
	o.MaxIterations, o.Tolerance = cmp.Or(o.MaxIterations, DefaultMaxIterations), cmp.Or(o.Tolerance, DefaultTolerance)
	o.Threads, o.MaxBytes = parallel.Threads(o.Threads), memlimit.Bytes(o.MaxBytes)
	return cmp.Or(checkCases("the prior", o.Prior.cases), checkCases("the experience", o.Experience))
}

// A Step is a point that EM has reached.
type Step struct {
	Run       int // from 0
	Iteration int // within the run
	// Objective is the log-likelihood, plus that of the prior's imaginary cases. It never falls within a run.
	Objective float64
}

// A Result is a fitted network.
type Result struct {
	// Network's counts are the cases behind each fitted row, the prior's included.
	Network *model.Network
	// LogLikelihood is the logarithm of the data's probability in Network.
	LogLikelihood float64
	Tally
	// Iterations counts the passes over the data, in all Runs. Complete data needs one.
	Iterations, Runs int
	// Converged says that the tables had stopped improving. If any row is incomplete,
	// they are a local optimum, and another start might find a better one.
	Converged bool
	// Notes tell the user which tables the data did not determine.
	Notes []string
}

// Tables fits the tables of n to the data.
func Tables(ctx context.Context, n *model.Network, data *Data, opt Options) (*Result, error) {
	f, err := New(n, opt)
	if err != nil {
		return nil, err
	}
	rows, err := f.NewRows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	if err := rows.Add(ctx, data); err != nil {
		return nil, err
	}
	return f.Run(ctx, rows)
}

// Uniform returns the network of these variables, with their parents, in which every table is uniform.
func Uniform(variables []model.Variable) (*model.Network, error) {
	var b model.Builder
	for _, v := range variables {
		cards := []int{len(v.States)}
		for _, parent := range v.Parents {
			if parent < 0 || parent >= len(variables) {
				return nil, fmt.Errorf("%q has the parent %d, and there are %d variables", v.Name, parent, len(variables))
			}
			cards = append(cards, len(variables[parent].States))
		}
		cells, err := model.TableSize(cards...)
		if err != nil {
			return nil, fmt.Errorf("the table of %q: %w", v.Name, err)
		}
		v.Table, v.Function, v.NoisyMax, v.Counts = slices.Repeat([]float64{1 / float64(len(v.States))}, cells), nil, nil, nil
		b.Add(v)
	}
	return b.Build()
}
