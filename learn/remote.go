package learn

import (
	"cmp"
	"context"
	"errors"

	"github.com/juncture/juncture/fit"
	"github.com/juncture/juncture/internal/count"
	"github.com/juncture/juncture/model"
)

// Remote stands for rows that lie in other processes, in shards that have the variables of one [Schema].
// It gets one call at a time. Only this module's own clusters implement it.
type Remote interface {
	// Extent returns the sum of the shards' extents.
	Extent(ctx context.Context) (count.Extent, error)
	// Count returns the sums of their counts. A search puts as many queries into a call as it can.
	Count(ctx context.Context, queries []count.Query) ([]count.Cells, error)
	// Replicates returns the results of [Replicate] on all rows, for the numbers below n.
	Replicates(ctx context.Context, opt Options, n int) ([][][2]int, error)
	// Source returns the rows as they are fitted to n.
	Source(n *model.Network) (fit.Source, error)
	// Complete returns the rows as [fit.Complete] fills them.
	Complete(n *model.Network, draws float64, seed uint64) (Remote, error)
}

var errRemote = errors.New("this needs the rows in one process")

// table returns what the search counts in, and a context that ends if a remote pass fails.
// The search then stops, on counts of nothing, and [job.finish] reports the cause.
func (j *job) table(ctx context.Context) (*count.Table, context.Context, error) {
	if j.remote == nil {
		return count.New(j.rows), ctx, nil
	}
	extent, err := j.remote.Extent(ctx)
	if err != nil || extent.Cases == 0 {
		return nil, nil, cmp.Or(err, ErrNoCases)
	}
	ctx, fail := context.WithCancelCause(ctx)
	return count.Remote(j.rows.Cards, extent, func(queries []count.Query) []count.Cells {
		if ctx.Err() == nil {
			counts, err := j.remote.Count(ctx, queries)
			if err == nil {
				return counts
			}
			fail(err)
		}
		return make([]count.Cells, len(queries))
	}), ctx, nil
}
