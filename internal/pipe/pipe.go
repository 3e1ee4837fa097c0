// Package pipe offers the operations of package service to the process that started this one, which is the Python
// package. Calls run at once and are answered in any order. All ends when the parent closes the pipe, or dies.
//
// The parent has the same rights as this process, so a few operations that HTTP could not offer are added: see
// [session.operations].
package pipe

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/service"
)

// A session is the whole life of a child process.
type session struct {
	service *service.Service
	byName  map[string]*service.Operation
	kept    kept

	in      *bufio.Reader
	current atomic.Pointer[heartbeat] // of the call that the listener is answering
	began   chan struct{}             // holds a token if a call has begun since relieve last looked
	end     context.CancelCauseFunc
	running sync.RWMutex // each call holds it for reading

	writing sync.Mutex
	out     *bufio.Writer
}

// Serve answers the requests in a stream until it ends or ctx does. Calls that are then under way are cancelled.
func Serve(ctx context.Context, in io.Reader, out io.Writer, opt service.Options) error {
	return newSession(in, out, opt).serve(ctx)
}

func newSession(in io.Reader, out io.Writer, opt service.Options) *session {
	const bufferSize = 64 << 10
	registerRecords()
	s := &session{
		service: service.New(opt), byName: map[string]*service.Operation{}, began: make(chan struct{}, 1),
		in: bufio.NewReaderSize(in, bufferSize), out: bufio.NewWriterSize(out, bufferSize),
	}
	for _, op := range slices.Concat(service.Operations(), s.operations(), s.clusterOperations()) {
		s.byName[op.Name] = op
	}
	return s
}

func (s *session) serve(ctx context.Context) error {
	const grace = 500 * time.Millisecond
	ctx, s.end = context.WithCancelCause(ctx)
	go s.listen(ctx)
	go s.relieve(ctx)
	<-ctx.Done()

	tidied := make(chan struct{})
	go func() {
		s.running.Lock()
		defer s.running.Unlock()
		s.kept.releaseAll()
		s.service.Close()
		close(tidied)
	}()
	select {
	case <-tidied:
	case <-time.After(grace): // a reply may be stuck in a pipe that nobody reads
	}
	if err := context.Cause(ctx); !errors.Is(err, io.EOF) && !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// listen answers requests in turn, until one takes so long that [session.relieve] starts another
// listener. A goroutine for each would double the cost of a small query, in waking threads and growing stacks.
func (s *session) listen(ctx context.Context) {
	for ctx.Err() == nil {
		r, err := readRequest(s.in)
		if err != nil {
			s.end(err)
			return
		}
		id := r.id // the heartbeat outlasts the call, and must not hold its file
		beat := &heartbeat{latest: service.Progress{Stage: r.operation}, send: func(p service.Progress) {
			_ = s.send(id, progressKind, p) // the call does not depend on it
		}}
		s.current.Store(beat)
		select {
		case s.began <- struct{}{}:
		default:
		}
		s.answer(ctx, r, beat)
		if !s.current.CompareAndSwap(beat, nil) {
			return
		}
	}
}

// relieve leaves the listener to any call that lasts a millisecond, and starts another.
func (s *session) relieve(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.began:
		}
		beat := s.current.Load()
		if time.Sleep(time.Millisecond); beat != nil && s.current.CompareAndSwap(beat, nil) {
			go s.listen(ctx)
			beat.start()
		}
	}
}

func (s *session) answer(ctx context.Context, r *request, beat *heartbeat) {
	s.running.RLock()
	defer s.running.RUnlock()
	op := s.byName[r.operation]
	if op == nil {
		beat.stop()
		s.refuse(r.id, service.Errorf(service.NotFound, "there is no operation %q", r.operation))
		return
	}
	call := s.service.NewCall(op)
	defer call.Close()
	call.Subject, call.Request, call.File, call.Progress = r.subject, r.fields, r.file, beat.set
	result, err := call.Run(ctx)
	if beat.stop(); ctx.Err() != nil {
		return // the parent sees the pipe close, and does not take a cancellation for the call's own fault
	}
	if err == nil {
		err = s.send(r.id, resultKind, result)
	}
	if err != nil {
		s.refuse(r.id, err)
	}
}

func (s *session) refuse(id uint64, err error) {
	_ = s.send(id, errorKind, service.ErrorOf(err)) // text always encodes
}

// send fails only if the value cannot be encoded. A broken pipe ends the session.
func (s *session) send(id uint64, k kind, value any) error {
	value, file := split(value)
	fields := bytes.NewBuffer(make([]byte, 0, 256))
	if err := api.Encode(fields, value); err != nil {
		return service.Errorf(service.Internal, "writing the result: %v", err)
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	if err := writeReply(s.out, id, k, fields.Bytes(), file); err != nil {
		s.end(err)
	}
	return nil
}
