// Command rollcall-collector reads one Kubernetes cluster and pushes redacted snapshots of it to Rollcall.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/rollcall/rollcall/collector/agent"
	"github.com/rollcall/rollcall/collector/live"
	"github.com/rollcall/rollcall/shared/model/push"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/model/version"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

// The garbage collector's targets, unless GOGC is set.
const (
	// gcPercent trades some of a mostly idle CPU for memory, which every cluster reserves all day.
	gcPercent = 10
	// firstReadGCPercent uses the room that snapshots will need later, so that the first read is not mostly collection.
	firstReadGCPercent = 25
)

func main() {
	var f flags
	parser := newParser(&f)
	if _, err := parser.Parse(os.Args[1:]); err != nil {
		parser.Errorf("%v; see --help", err)
		os.Exit(exitUsage)
	}
	if err := run(&f); err != nil {
		parser.Errorf("%v", err)
		os.Exit(exitFailure)
	}
}

func newParser(f *flags) *kong.Kong {
	return kong.Must(f, kong.Name("rollcall-collector"), kong.Description(description),
		kong.DefaultEnvars("ROLLCALL"), kong.Vars{"version": version.String()})
}

func run(f *flags) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	setGCPercent(firstReadGCPercent)
	logger := slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: f.LogLevel}))
	options, err := f.liveOptions(logger)
	if err != nil {
		return err
	}
	if f.DryRun {
		return printSnapshot(ctx, options)
	}
	transport, err := f.transport()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", f.Listen)
	if err != nil {
		return fmt.Errorf("serving probes and metrics: %w", err)
	}
	logger.Info("starting", "version", version.String(), "cluster", f.Cluster, "listen", listener.Addr().String())

	options.Pack = true
	monitor := agent.NewMonitor()
	watcher := live.Watch(ctx, options)
	pusher := agent.New(watcher, thriftySender{push.NewSender(transport)},
		agent.Options{Interval: f.Interval, Logger: logger, OnPush: monitor.Observe})
	server := &http.Server{Handler: monitor.Handler(pusher), ReadHeaderTimeout: 10 * time.Second}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			logger.Error("probes and metrics are no longer served", "cause", err)
		}
	}()
	select {
	case <-watcher.Ready():
	case <-ctx.Done():
	}
	setGCPercent(gcPercent)
	debug.FreeOSMemory()
	pusher.Run(ctx)
	return server.Close()
}

// thriftySender hands back what taking a snapshot left free. The compressor's buffers do not fit in those holes, and would add to them.
type thriftySender struct{ agent.Sender }

func (s thriftySender) Send(ctx context.Context, snap *snapshot.Snapshot) (push.Receipt, error) {
	debug.FreeOSMemory()
	defer debug.FreeOSMemory()
	return s.Sender.Send(ctx, snap)
}

func setGCPercent(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

func printSnapshot(ctx context.Context, options live.Options) error {
	snap, err := live.Once(ctx, options)
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(snap)
}
