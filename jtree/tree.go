// Package jtree answers exact queries on Bayesian and Markov networks:
// posterior marginals and joints, the probability of the evidence, the most
// probable states, and independent samples.
//
// [Compile] makes a [Tree], which may be shared. A [Session] holds one case's
// evidence, and a [Batch] answers many cases. Variables and states are given by
// their index in the network; logarithms are natural. Answers are right at any
// magnitude, and do not depend on the number of threads.
package jtree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/internal/engine"
	"github.com/juncture/juncture/internal/memlimit"
	"github.com/juncture/juncture/internal/parallel"
	"github.com/juncture/juncture/model"
)

// DefaultMaxWork is the number of multiply-adds, some tens of minutes' worth, above which a query is refused.
const DefaultMaxWork = 1e13

// A TooWideError says that an exact answer would take more MultiplyAdds than the Limit.
// It is returned as a pointer, and its cause is [model.ErrLimit].
type TooWideError = engine.TooWideError

// Options tunes [Compile]. Options{} is ready to use.
type Options struct {
	// MaxBytes bounds the tables of one session, or of all batches together. A query that would need
	// more stays exact by cutset conditioning, and takes longer. Zero means half
	// of the machine's or the container's memory.
	MaxBytes int64
	// MaxWork bounds the multiply-adds of one query. Past it the query fails at
	// once with [model.ErrLimit]. Zero means [DefaultMaxWork].
	MaxWork float64
	// Threads is how many cores a query or [Tree.Predict] may use. Zero means all.
	Threads int
	// Seed drives the search for an elimination order.
	Seed uint64
	// Heuristic restricts the greedy part of that search to one rule.
	Heuristic graph.Heuristic
	// Thorough spends some seconds on the search. Otherwise its effort is in
	// proportion to the work that it can save.
	Thorough bool
	// FewQueries says that sessions will be asked too little to pay for a program
	// that takes any evidence. Each query then plans just for itself.
	FewQueries bool
	// Progress, if set, is told now and then how far a long query has come.
	Progress func(done, total float64)
}

// A Tree is a network that is ready for queries. It never changes and may be
// shared; give each goroutine its own [Session] or [Batch].
type Tree struct {
	network *model.Network
	engine  *engine.Model
	options Options   // with the defaults filled in
	batches sync.Pool // of those that were closed
}

// Compile prepares n for queries, in time linear in its size. The junction tree
// itself is fitted to each query's evidence, so a network that is too wide as
// a whole may still answer some.
func Compile(ctx context.Context, n *model.Network, opt Options) (*Tree, error) {
	if opt.MaxBytes < 0 || !(opt.MaxWork >= 0) || opt.Threads < 0 {
		return nil, errors.New("jtree: MaxBytes, MaxWork and Threads must not be negative")
	}
	opt.MaxBytes = memlimit.Bytes(opt.MaxBytes)
	opt.MaxWork, opt.Threads = cmp.Or(opt.MaxWork, DefaultMaxWork), parallel.Threads(opt.Threads)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return newTree(n, opt)
}

func newTree(n *model.Network, opt Options) (*Tree, error) {
	potentials, err := n.Potentials()
	if err != nil {
		return nil, err
	}
	return &Tree{network: n, options: opt, engine: engine.New(potentials, len(n.Variables), engine.Options{
		MaxBytes: float64(opt.MaxBytes), MaxWork: opt.MaxWork, Seed: opt.Seed, Heuristic: opt.Heuristic, Thorough: opt.Thorough,
		FewQueries: opt.FewQueries,
	})}, nil
}

// Options returns those that t was compiled with, with the defaults filled in.
func (t *Tree) Options() Options { return t.options }

// Network returns the network that t was compiled from.
func (t *Tree) Network() *model.Network { return t.network }

// JunctionTree returns a junction tree of the whole network. Vertices past the
// network's variables are the auxiliary ones of [model.Network.Potentials].
func (t *Tree) JunctionTree(ctx context.Context) (*graph.JunctionTree, error) {
	order, err := t.engine.Order(ctx)
	if err != nil {
		return nil, err
	}
	return graph.NewJunctionTree(t.engine.Cards, t.engine.Scopes(), slices.Clone(order)), nil
}

// checkVariables fails unless each index is that of a variable.
func (t *Tree) checkVariables(variables ...int) error {
	for _, v := range variables {
		if v < 0 || v >= len(t.network.Variables) {
			return fmt.Errorf("there is no variable %d: the network has %d", v, len(t.network.Variables))
		}
	}
	return nil
}
