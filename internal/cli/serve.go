package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/juncture/juncture/internal/memlimit"
	"github.com/juncture/juncture/internal/server"
	"github.com/juncture/juncture/internal/service"
	"github.com/juncture/juncture/internal/web"
)

// tokenVariable holds the token. A flag would show it to every user of the machine.
const tokenVariable = "JUNCTURE_TOKEN"

type serveFlags struct {
	address, tokenFile, logLevel string
	maxBody                      byteSize
	service                      service.Options
	server                       server.Options
}

func (a *app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve [MODEL|DIR]...",
		Short: "Answer queries over HTTP, and in a browser",
		Long: `Answer queries over HTTP, and in a browser.

Each model is named after its file. Nothing is read or written but the files and the
folders that are given. An address that is not loopback needs a token, in ` + tokenVariable + `
or --token-file. /openapi.json lists the routes.`,
		Example: `  juncture serve examples/asia.bif
  juncture serve examples --addr 127.0.0.1:9000 --max-memory 2GiB`,
	}
	f, flags := &serveFlags{maxBody: server.DefaultMaxBody, logLevel: "info"}, cmd.Flags()
	flags.StringVar(&f.address, "addr", "127.0.0.1:8080", "listen at `HOST:PORT`; port 0 takes any that is free")
	flags.StringVar(&f.tokenFile, "token-file", "", "ask every client for the token in this `FILE`")
	flags.Var(&f.maxBody, "max-body", "refuse a request of more than this `size`")
	flags.DurationVar(&f.service.Timeout, "timeout", time.Minute, "stop a request after this long")
	flags.DurationVar(&f.service.JobTimeout, "job-timeout", time.Hour, "stop a job after this long")
	flags.IntVar(&f.service.Concurrency, "concurrency", 0, "run `N` requests at once (default: four for each core)")
	flags.Int64Var(&f.server.MaxConnections, "max-connections", server.DefaultMaxConnections, "keep at most `N` connections open")
	flags.IntVar(&f.service.Threads, "request-threads", 0, "let one large request or job use `N` threads (default: all cores)")
	flags.DurationVar(&f.server.Drain, "drain", server.DefaultDrain, "when told to stop, let requests finish for this long")
	levels := []string{"debug", "info", "warn", "error"}
	flags.Var(&choice{&f.logLevel, levels}, "log-level", "log from this `level` up: "+strings.Join(levels, ", ")+"; debug shows every request")
	completeFlag(cmd, "log-level", oneOf(levels...))
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.serve(cmd.Context(), args, f) }
	return cmd
}

// settleServe completes the options from the flags.
func (a *app) settleServe(f *serveFlags) error {
	if min(f.service.Timeout, f.service.JobTimeout, f.server.Drain) <= 0 || f.server.MaxConnections < 1 || f.service.Threads < 0 || f.service.Concurrency < 0 {
		return usagef("the limits on time, connections, threads and concurrency must be positive")
	}
	if _, _, err := net.SplitHostPort(f.address); err != nil {
		return usagef("--addr takes a host and a port, such as 127.0.0.1:9000, not %q", f.address)
	}
	token := os.Getenv(tokenVariable)
	if f.tokenFile != "" {
		text, err := os.ReadFile(f.tokenFile)
		if err != nil {
			return err
		}
		if token = string(text); strings.TrimSpace(token) == "" {
			return fmt.Errorf("%s holds no token", f.tokenFile)
		}
	}
	var level slog.Level
	if err := level.UnmarshalText([]byte(f.logLevel)); err != nil {
		return err
	}
	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
	if a.json {
		log = slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
	}
	f.service.Memory, f.service.Seed, f.service.Log = memlimit.Bytes(int64(a.maxMemory)), a.seed, log
	f.service.Patience = min(5*time.Second, f.service.Timeout)
	f.server.Token, f.server.MaxBody, f.server.Version, f.server.Log = strings.TrimSpace(token), int64(f.maxBody), version(), log
	f.server.Workbench = web.Files()
	return nil
}

func (a *app) serve(ctx context.Context, paths []string, f *serveFlags) error {
	if err := a.settleServe(f); err != nil {
		return err
	}
	svc := service.New(f.service)
	defer svc.Close()
	for _, path := range paths {
		if err := svc.Open(ctx, path, a.format); err != nil {
			return err
		}
	}
	s, err := server.Listen(f.address, svc, f.server)
	switch {
	case errors.Is(err, server.ErrNoToken):
		return usagef("%w: set %s or --token-file", err, tokenVariable)
	case errors.Is(err, syscall.EADDRINUSE):
		return fmt.Errorf("%w: choose another port with --addr", err)
	case err != nil:
		return err
	}
	// Near the limit the collector runs more often, which also empties the pools of idle sessions.
	limitHeap(f.service.Memory)
	// A small heap is collected every few hundred requests. Pages that are never touched make it look larger, for free.
	defer runtime.KeepAlive(make([]byte, runtimeBytes/2))
	a.drain.Store(int64(f.server.Drain))

	if a.json {
		err = a.printJSON(map[string]string{"url": s.URL()})
	} else {
		_, err = fmt.Fprintf(a.stdout, "Serving at %s\n", s.URL())
	}
	if err = cmp.Or(err, a.stdout.Flush()); err != nil {
		return err
	}
	return s.Serve(ctx)
}
