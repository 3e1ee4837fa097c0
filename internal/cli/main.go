// Package cli is the juncture command: a thin shell with one file for each
// subcommand. Results go to standard output, and everything else to standard error.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/juncture/juncture/internal/atomicfile"
	"github.com/juncture/juncture/model"
)

// The exit statuses.
const (
	exitDone        = 0
	exitBadInput    = 1
	exitBadUsage    = 2
	exitLimit       = 3
	exitInterrupted = 130
	exitClosedPipe  = 141 // as if SIGPIPE had ended the process
)

// Main runs the command that os.Args names and returns its exit status.
func Main() int {
	delayCollection()
	signal.Ignore(syscall.SIGPIPE) // losing the reader of the progress reports must not lose the work
	a := newApp()
	ctx, stop := a.interruptible()
	defer stop()

	cmd, err := a.rootCommand().ExecuteContextC(ctx)
	if flushErr := a.stdout.Flush(); err == nil && flushErr != nil {
		a.running, err = true, fmt.Errorf("writing the result: %w", flushErr)
	}
	switch {
	case err == nil:
		return exitDone
	case ctx.Err() != nil:
		a.note("juncture: interrupted")
		return exitInterrupted
	case errors.Is(err, syscall.EPIPE):
		if !isTerminal(os.Stderr) { // whoever typed "| head" meant it, but a log should say so
			a.note("juncture: the output's pipe was closed before the result was complete")
		}
		return exitClosedPipe
	}
	a.note("juncture: %v", withWayOut(err))
	switch {
	case !a.running || errors.As(err, new(usageError)):
		a.showUsage(cmd)
		return exitBadUsage
	case errors.Is(err, model.ErrLimit):
		return exitLimit
	}
	return exitBadInput
}

// delayCollection lets the heap reach 16 MiB before it is first collected, which most commands never do.
func delayCollection() {
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(400)
		runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
	}
}

// runtimeBytes is what the process takes besides its work.
const runtimeBytes = 32 << 20

// limitHeap has garbage collected before it would take the work past so many bytes.
func limitHeap(bytes int64) {
	debug.SetMemoryLimit(min(bytes, debug.SetMemoryLimit(-1)-runtimeBytes) + runtimeBytes)
}

// interruptible returns a context that Ctrl-C cancels. The command then has a
// moment to tidy up; one that is blocked, as on reading a terminal, is ended.
func (a *app) interruptible() (context.Context, context.CancelFunc) {
	const grace = 2 * time.Second
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	disarm := context.AfterFunc(ctx, func() {
		stop() // a second Ctrl-C ends the process at once
		time.Sleep(time.Duration(a.drain.Load()))
		atomicfile.Abandon()
		time.Sleep(grace)
		a.note("juncture: interrupted")
		os.Exit(exitInterrupted)
	})
	return ctx, func() {
		disarm()
		stop()
	}
}
