package pomdp

import (
	"context"
	"slices"

	"github.com/juncture/juncture/internal/enum"
	"github.com/juncture/juncture/pomdp/internal/prune"
	"github.com/juncture/juncture/pomdp/internal/search"
	"github.com/juncture/juncture/pomdp/internal/space"
)

// A Method is a way to solve a POMDP.
type Method int

// The methods.
const (
	// Auto is PointBased. It also tries Exact where that may do better, and keeps the better bounds.
	Auto Method = iota
	// Exact is value iteration with incremental pruning. It finds the best value at every belief, and suits few states.
	Exact
	// PointBased tightens both bounds at the beliefs that matter to the start, for as long as it may.
	PointBased
)

var methods = enum.Names[Method]{Kind: "POMDP method", Names: []string{"auto", "exact", "point-based"}}

// Methods lists every method.
func Methods() []Method { return methods.All() }

// ParseMethod returns the method that [Method.String] names. The empty name is [Auto].
func ParseMethod(name string) (Method, error) { return methods.Parse(name) }

// String returns the method's name, as on the command line.
func (m Method) String() string { return methods.String(m) }

// fewStates is the size of sector up to which pruning is worth half of the effort.
const fewStates = 12

// run returns a result and the method that found its policy.
func run(ctx context.Context, sp *space.Space, limits space.Limits, opt Options) (*space.Result, Method, error) {
	switch {
	case opt.Method == Exact:
		result, err := prune.Solve(ctx, sp, limits)
		return result, Exact, err
	case opt.Method == PointBased || sp.Horizon == 0:
		result, err := search.Solve(ctx, sp, limits, opt.Seed)
		return result, PointBased, err
	}
	// Pruning takes time in proportion to the horizon while its sets stay small. A search must cover each step afresh.
	quiet := limits
	quiet.Report = func(_, _ float64, _ int64) {}
	short := quiet.Part(0.25)
	short.Work = min(limits.Work, DefaultWork) / 16
	if result, err := prune.Solve(ctx, sp, short); err == nil && result.Stop == space.Converged {
		return result, Exact, nil
	}
	if slices.ContainsFunc(sp.Sectors, func(s space.Sector) bool { return len(s.States) > fewStates }) {
		result, err := search.Solve(ctx, sp, limits, opt.Seed)
		return result, PointBased, err
	}
	result, err := search.Solve(ctx, sp, limits.Part(0.5), opt.Seed)
	if err != nil {
		return nil, PointBased, err
	}
	quiet.Work /= 2
	return result, refine(ctx, sp, quiet, result), ctx.Err()
}

// refine improves what a search found by pruning, coarsely at first and then more finely until a limit is reached.
func refine(ctx context.Context, sp *space.Space, limits space.Limits, best *space.Result) Method {
	method, goal := PointBased, limits.Epsilon
	for limits.Epsilon = best.Upper - best.Lower; limits.Epsilon > goal && best.Stop != space.Converged; {
		limits.Epsilon = max(min(limits.Epsilon, best.Upper-best.Lower)/16, goal)
		result, err := prune.Solve(ctx, sp, limits)
		if err != nil {
			break
		}
		if limits.Work -= result.Work; result.Lower > best.Lower {
			method, best.Lower, best.Vectors = Exact, result.Lower, result.Vectors
		}
		if best.Upper = max(min(best.Upper, result.Upper), best.Lower); best.Upper-best.Lower <= goal {
			best.Stop = space.Converged
		}
	}
	return method
}
