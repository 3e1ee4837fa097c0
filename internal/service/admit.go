package service

import (
	"context"
	"fmt"
	"time"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/internal/memlimit"
)

// admitModel waits until a model's text may be parsed, and returns the function to call afterwards.
//
// A few bytes can imply large tables, and a network's parser keeps to a fixed limit without asking for memory.
// So texts are parsed one at a time, and each sets that limit aside, or a share of the memory if that is less.
func (c *Call) admitModel(ctx context.Context, name, formatName string, data []byte) (leave func(), err error) {
	s := c.service
	if s.opt.Memory == 0 {
		return func() {}, nil
	}
	select {
	case s.parsing <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(s.opt.Patience):
		return nil, fmt.Errorf("%w: another model is being read", memlimit.ErrBusy)
	}
	implied, admitted := &memlimit.Claim{Budget: s.budget}, false
	release := func() {
		implied.Close()
		<-s.parsing
	}
	defer func() {
		if !admitted {
			release()
		}
	}()
	if err := c.claim.Reserve(ctx, min(parsedSize*int64(len(data)), s.shares.query)); err != nil {
		return nil, err
	}
	if table := dataset.FormatOf("." + formatName); table == dataset.Parquet || table == dataset.XLSX {
		err = c.admitTransitions(ctx, name, table, data)
	} else {
		err = implied.Take(ctx, min(impliedBytes, s.shares.job/2))
	}
	admitted = err == nil
	return release, err
}

// impliedBytes is about the most memory that a network's text can make its parser take for what it does not list.
const impliedBytes = 128 << 20

// admitTransitions tries whether the rows of a packed table fit, with room to make a process of them.
func (c *Call) admitTransitions(ctx context.Context, name, formatName string, data []byte) error {
	rows, err := c.readTable(ctx, name, data, dataset.Options{Format: formatName})
	if err == nil {
		err = c.claim.Reserve(ctx, c.service.shares.query)
	}
	if err == nil {
		_, err = dataset.ReadAll(ctx, rows, dataset.TableOptions{Missing: []string{}, MaxBytes: max(c.service.shares.query/4, 1)})
	}
	return err
}
