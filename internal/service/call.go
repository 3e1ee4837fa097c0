package service

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/juncture/juncture"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/memlimit"
	"github.com/juncture/juncture/model"
)

// A Call is one use of an operation. It holds memory from the service's budget until it is closed.
type Call struct {
	// Subject names the model or the job, if the operation has one.
	Subject string
	// Request is a JSON object. Nothing stands for {}.
	Request []byte
	// File is the content of a model or a table, if the operation takes one.
	File []byte
	// Progress, if set, is told how far a long operation has come, perhaps by several goroutines.
	Progress func(Progress)

	service *Service
	op      *Operation
	claim   memlimit.Claim
	entry   *entry // the model as it was when the call first looked
	isJob   bool
}

// Progress is how far long work has come.
type Progress struct {
	Stage string  `json:"stage"`
	Done  float64 `json:"done"`
	Total float64 `json:"total"` // 0 if it is not known
}

// NewCall starts to put a call together.
func (s *Service) NewCall(op *Operation) *Call {
	return &Call{service: s, op: op, claim: memlimit.Claim{Budget: s.budget}}
}

// Close gives the call's memory back, once its result has been sent. A job keeps its own until it ends.
func (c *Call) Close() {
	if !c.isJob {
		c.claim.Close()
	}
}

// Run carries the call out. A panic in it becomes an error.
func (c *Call) Run(ctx context.Context) (any, error) {
	s := c.service
	if c.op.Has(Instant) {
		return c.run(ctx, 0)
	}
	if err := s.awaitTurn(ctx); err != nil {
		return nil, err
	}
	defer func() { <-s.turns }()
	return c.run(ctx, s.opt.Timeout)
}

func (c *Call) run(ctx context.Context, timeout time.Duration) (result any, err error) {
	defer c.contain(&err)
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	result, err = c.op.handle(memlimit.WithClaim(ctx, &c.claim), c)
	switch {
	case err == nil:
		return result, nil
	case errors.Is(err, context.DeadlineExceeded):
		return nil, Errorf(Timeout, "the work took more than the %v that it may", timeout)
	}
	return nil, err
}

// contain, when deferred, turns a panic into an error.
func (c *Call) contain(err *error) {
	if cause := recover(); cause != nil {
		c.service.opt.Log.Error("panic", "operation", c.op.Name, "subject", c.Subject, "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
		*err = Errorf(Internal, "a fault in juncture stopped this request; the log has the details")
	}
}

// unclaimed is the size up to which a text is not worth counting against the budget.
const unclaimed = 32 << 10

// parsedSize is about how many bytes each byte of a text takes while it is parsed.
const parsedSize = 16

func (c *Call) decode(ctx context.Context, request any) error {
	if len(c.Request) == 0 {
		return nil
	}
	if len(c.Request) > unclaimed {
		if err := c.claim.Take(ctx, parsedSize*int64(len(c.Request))); err != nil {
			return err
		}
	}
	return api.Decode("request", c.Request, request)
}

// Read returns all of r, in memory that is claimed as the bytes arrive. The size is -1 if it is not known.
func (c *Call) Read(ctx context.Context, r io.Reader, size int64) ([]byte, error) {
	if 0 <= size && size <= unclaimed {
		data := make([]byte, size)
		_, err := io.ReadFull(r, data)
		return data, err
	}
	b := c.newBuffer(ctx)
	_, err := io.Copy(b, r)
	return b.data, err
}

// A buffer claims memory before it grows.
type buffer struct {
	ctx   context.Context
	claim *memlimit.Claim
	limit int64
	data  []byte
}

func (c *Call) newBuffer(ctx context.Context) *buffer {
	return &buffer{ctx: ctx, claim: &c.claim, limit: c.service.shares.query}
}

func (b *buffer) Write(p []byte) (int, error) {
	if need := int64(len(b.data) + len(p)); need > int64(cap(b.data)) {
		if need > b.limit {
			return 0, fmt.Errorf("%w: a file may have at most %s here", model.ErrLimit, memlimit.Format(float64(b.limit)))
		}
		size := min(max(need, 2*int64(cap(b.data))), b.limit)
		if err := b.claim.Take(b.ctx, size); err != nil {
			return 0, err
		}
		b.claim.Give(int64(cap(b.data)))
		b.data = append(make([]byte, 0, size), b.data...)
	}
	b.data = append(b.data, p...)
	return len(p), b.ctx.Err()
}

// unpack returns a file that is gzipped as its text, within the call's memory, and any other as it is.
func (c *Call) unpack(ctx context.Context, name string, data []byte) ([]byte, error) {
	if !bytes.HasPrefix(data, gzipMagic) {
		return data, nil
	}
	zip, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		data, err = c.Read(ctx, zip, -1)
	}
	if err == nil && bytes.HasPrefix(data, gzipMagic) {
		err = errors.New("the file is gzipped twice")
	}
	if err != nil {
		return nil, &model.SourceError{File: name, Err: fmt.Errorf("decompressing: %w", err)}
	}
	return data, nil
}

var gzipMagic = []byte{0x1f, 0x8b}

// Seeding lets a request have its own random numbers.
type Seeding struct {
	Seed uint64 `json:"seed,omitempty"` // 0 means the service's
}

func (c *Call) seed(asked uint64) uint64 { return cmp.Or(asked, c.service.opt.Seed) }

func (c *Call) report(stage string, done, total float64) {
	if c.Progress != nil {
		c.Progress(Progress{stage, done, total})
	}
}

// network returns the call's model, if that is a network or a diagram.
func (c *Call) network(ctx context.Context) (*model.Network, error) {
	e, err := c.model(ctx)
	if err != nil {
		return nil, err
	}
	if e.Network == nil {
		return nil, c.wrongKind()
	}
	return e.Network, nil
}

func (c *Call) wrongKind() error {
	return fmt.Errorf("%s does not take %q, whose kind is %s", c.op.Name, c.Subject, c.entry.kind())
}

// compiled returns the call's model as all queries share it.
func (c *Call) compiled(ctx context.Context) (*juncture.Model, error) {
	if _, err := c.network(ctx); err != nil {
		return nil, err
	}
	m, err := c.entry.compiled()
	switch lack, is := errors.AsType[*model.FeatureError](err); {
	case is && lack.Feature == model.TwoSlices:
		err = fmt.Errorf("%w: filter follows a sequence, and unroll writes some steps out", err)
	case is && lack.Feature == model.Decisions:
		err = fmt.Errorf("%w: decide solves it, and gives its marginals if asked", err)
	}
	return m, err
}
