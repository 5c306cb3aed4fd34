// Package agent decides when a live cluster's snapshots are pushed. The in-cluster collector and a
// laptop's `rollcall serve` run the same loop.
//
// No snapshot is queued. Each try sends the state as it is then, so an outage of any length costs bounded memory.
package agent

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/rollcall/rollcall/shared/model/push"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/model/usage"
)

const (
	// DefaultInterval is how often changes are pushed to an endpoint, where each push costs money.
	DefaultInterval = time.Minute
	// LocalInterval suits a store in the same process.
	LocalInterval = time.Second
	// MaxInterval lets one push fail without the cluster turning stale, which it does after five minutes.
	MaxInterval = 2 * time.Minute

	heartbeat = time.Minute
	// pollInterval is how often a cluster is checked for changes that cannot wait, while its objects
	// change or time alone may change a verdict.
	pollInterval = 5 * time.Second

	firstBackoff = time.Second
	maxBackoff   = time.Minute
	pushLimit    = 2 * time.Minute
	// lastPushLimit fits in a pod's default grace period.
	lastPushLimit = 10 * time.Second
	// stallLimit is longer than any one turn of the loop.
	stallLimit = pushLimit + maxBackoff + time.Minute
)

// Source is a cluster that is being watched, as *live.Watcher.
type Source interface {
	Ready() <-chan struct{}
	Revision() uint64
	Snapshot(now time.Time) *snapshot.Snapshot
	// Peek is a cheap Snapshot that has only the workloads or the failure, and is not to be sent.
	Peek(now time.Time) *snapshot.Snapshot
	// Acknowledge says that a snapshot has been stored, with its changes.
	Acknowledge(*snapshot.Snapshot)
	Usage() *usage.Sampler
}

// Sender delivers snapshots, as *push.Sender.
type Sender interface {
	Send(ctx context.Context, snap *snapshot.Snapshot) (push.Receipt, error)
}

// Options tunes an Agent.
type Options struct {
	// Interval is how often ordinary changes are pushed. It is DefaultInterval when zero.
	Interval time.Duration
	Logger   *slog.Logger
	// OnPush is told of every try.
	OnPush func(Attempt)
}

// Attempt is one try to push a snapshot.
type Attempt struct {
	Snapshot *snapshot.Snapshot
	Receipt  push.Receipt
	Took     time.Duration
	Err      error
}

// Agent pushes one source's snapshots.
type Agent struct {
	source  Source
	sender  Sender
	options Options

	reported     chan struct{}
	markReported func()
	// polledAt is when the loop last went round, in Unix nanoseconds.
	polledAt atomic.Int64

	// seen is the latest summary of the source, and sent the last that was accepted.
	seen, sent summary
	// failures counts the pushes that have failed in a row, the last with lastError.
	failures  int
	lastError string
	// retries are spread at random, so that a fleet's collectors do not all return at once after an outage.
	// A refusal is retried too: a person may renew the token or upgrade the server.
	retries backoff.ExponentialBackOff
}

// New makes an agent, which does nothing until it is run.
func New(source Source, sender Sender, options Options) *Agent {
	if options.Interval == 0 {
		options.Interval = DefaultInterval
	}
	if options.Logger == nil {
		options.Logger = slog.New(slog.DiscardHandler)
	}
	a := &Agent{source: source, sender: sender, options: options, reported: make(chan struct{})}
	a.retries = backoff.ExponentialBackOff{InitialInterval: firstBackoff, Multiplier: 2, MaxInterval: maxBackoff * 3 / 4, RandomizationFactor: 1.0 / 3}
	a.markReported = sync.OnceFunc(func() { close(a.reported) })
	return a
}

// Reported is closed once the first snapshot, which may be of a failure, has been accepted.
func (a *Agent) Reported() <-chan struct{} { return a.reported }

// Stalled reports whether the loop has stopped going round. An outage does not stall it.
func (a *Agent) Stalled() bool {
	polledAt := a.polledAt.Load()
	return polledAt != 0 && time.Since(time.Unix(0, polledAt)) > stallLimit
}

// Run pushes until ctx ends, and then once more if there is anything that would be lost.
func (a *Agent) Run(ctx context.Context) {
	select {
	case <-a.source.Ready():
	case <-ctx.Done():
		return
	}
	for {
		a.polledAt.Store(time.Now().UnixNano())
		select {
		case <-time.After(a.poll(ctx)):
		case <-ctx.Done():
			a.pushLast(context.WithoutCancel(ctx))
			return
		}
	}
}

// poll pushes if that is due, and returns how long to wait before the next poll.
func (a *Agent) poll(ctx context.Context) time.Duration {
	pause := min(pollInterval, a.options.Interval)
	// The wall clock, unlike the monotonic one, goes on while a laptop sleeps.
	now, revision := time.Now().Round(0), a.source.Revision()
	waited := now.Sub(a.sent.at).Abs()
	due := a.failures > 0 || waited >= max(heartbeat, a.options.Interval) ||
		revision != a.sent.revision && waited >= a.options.Interval
	if !due && revision == a.seen.revision && (!a.seen.unsettled || now.Sub(a.seen.at) < pollInterval) {
		return pause
	}
	if !due {
		if a.seen = summarize(a.source.Peek(now), revision, now); !a.seen.isUrgentSince(a.sent) {
			return pause
		}
	}
	snap := a.source.Snapshot(now)
	if due {
		a.seen = summarize(snap, revision, now)
	}
	if snap.About.Failure == "" {
		snap.Usage = a.source.Usage().Due(now)
	}
	if err := a.push(ctx, snap); err != nil {
		return a.retries.NextBackOff()
	}
	a.sent = a.seen
	return pause
}

func (a *Agent) push(ctx context.Context, snap *snapshot.Snapshot) error {
	limited, cancel := context.WithTimeout(ctx, pushLimit)
	defer cancel()
	started := time.Now()
	receipt, err := a.sender.Send(limited, snap)
	if a.options.OnPush != nil {
		a.options.OnPush(Attempt{Snapshot: snap, Receipt: receipt, Took: time.Since(started), Err: err})
	}
	logger := a.options.Logger.With("cluster", snap.Source.Name)
	if err != nil {
		if err.Error() != a.lastError && !errors.Is(ctx.Err(), context.Canceled) {
			logger.Warn("cannot push", "cause", err)
		}
		a.failures, a.lastError = a.failures+1, err.Error()
		return err
	}
	a.source.Acknowledge(snap)
	if len(snap.Usage) > 0 {
		a.source.Usage().Acknowledge()
	}
	if a.failures > 0 {
		logger.Info("pushing again", "failed_tries", a.failures)
	}
	logger.Debug("pushed", "generation", receipt.Generation, "records", receipt.Records, "bytes", receipt.Bytes)
	a.failures, a.lastError = 0, ""
	a.retries.Reset()
	a.markReported()
	return nil
}

// pushLast saves the usage samples and the changes, which unlike objects cannot be read again after a restart.
func (a *Agent) pushLast(ctx context.Context) {
	now := time.Now()
	samples := a.source.Usage().Flush(now)
	if len(samples) == 0 && a.source.Revision() == a.sent.revision {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, lastPushLimit)
	defer cancel()
	snap := a.source.Snapshot(now)
	if snap.About.Failure == "" {
		snap.Usage = samples
		_ = a.push(ctx, snap) // It has been logged, and there is no time for another try.
	}
}
