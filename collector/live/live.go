// Package live reads a running cluster into a collector.Inventory. It only gets, lists and watches.
//
// There is no informer cache: each object goes from the wire into the inventory, which keeps the
// few fields it needs. Trouble with one kind becomes a gap, trouble with the whole cluster becomes
// the snapshot's Failure, and both are retried for as long as the watcher runs.
package live

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/model/usage"
)

// Options says which cluster to read, and how much of it.
type Options struct {
	collector.Options
	// Kubeconfig is a path. When empty, it is found as kubectl finds it, or the pod's own login is used.
	Kubeconfig string
	// Context is the kubeconfig's current one when empty.
	Context string
	// NoSecrets leaves Secrets, Helm releases and the discovered kinds that hold credentials unread, as gaps.
	NoSecrets bool
	// Pace is the unit of every pause between tries, watches and samples. It is a second when zero.
	Pace   time.Duration
	Logger *slog.Logger
}

// Pauses, in units of Options.Pace.
const (
	maxReconnectPause = 8
	// maxLoginPause is longer because a credential plugin may open a browser at each try.
	maxLoginPause = 60
)

// Watcher keeps one cluster's inventory current. It is safe for concurrent use.
type Watcher struct {
	options Options
	sampler *usage.Sampler
	ready   chan struct{}
	done    chan struct{}
	// seenReady is true once the server has answered /readyz. Only the running session uses it.
	seenReady bool

	mu         sync.Mutex
	inventory  *collector.Inventory
	feeds      []*feed
	discovered *discovered
	// namespaces are the ones that the inventory is limited to.
	namespaces []string
	// failure is why the inventory is not current. It is empty when it is.
	failure string
	// turns counts the changes that the inventory's own revision does not.
	turns uint64
}

const notReadYet = "not read yet"

// Watch starts reading a cluster, and goes on until ctx ends.
func Watch(ctx context.Context, options Options) *Watcher {
	w := newWatcher(options)
	go w.run(ctx)
	return w
}

// Once reads a cluster once. If it cannot, the snapshot holds only the failure.
func Once(ctx context.Context, options Options) (*snapshot.Snapshot, error) {
	w := newWatcher(options)
	options.Alerts.Refresh(ctx)
	if err := w.session(ctx, false); err != nil {
		w.setFailure(diagnose(err).cause)
	}
	now := time.Now()
	result := w.Snapshot(now)
	if result.About.Failure != "" {
		return result, errors.New(result.About.Failure)
	}
	result.Usage = w.sampler.Flush(now)
	return result, nil
}

func newWatcher(options Options) *Watcher {
	if options.Pace == 0 {
		options.Pace = time.Second
	}
	if options.Logger == nil {
		options.Logger = slog.New(slog.DiscardHandler)
	}
	options.Logger = options.Logger.With("cluster", options.Cluster)
	return &Watcher{
		options: options, sampler: usage.NewSampler(), failure: notReadYet,
		ready: make(chan struct{}), done: make(chan struct{}),
	}
}

func (w *Watcher) run(ctx context.Context) {
	defer close(w.done)
	w.options.Alerts.Refresh(ctx)
	go w.options.Alerts.Poll(ctx, nil)
	pace := w.options.Pace
	reconnects, logins := newBackoff(pace, maxReconnectPause*pace), newBackoff(2*pace, maxLoginPause*pace)
	for {
		started := time.Now()
		err := w.session(ctx, true)
		if ctx.Err() != nil {
			return
		}
		w.setFailure(diagnose(err).cause)
		if time.Since(started) > maxLoginPause*pace {
			reconnects.Reset()
			logins.Reset()
		}
		retries := reconnects
		if _, login := errors.AsType[*loginError](err); login {
			retries = logins
		}
		if !sleep(ctx, retries.NextBackOff()) {
			return
		}
	}
}

func (w *Watcher) setFailure(cause string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if cause == w.failure {
		return
	}
	if w.failure == notReadYet {
		close(w.ready)
	} else if cause == "" {
		w.options.Logger.Info("the cluster is readable again")
	}
	if cause != "" {
		w.options.Logger.Warn("cannot read the cluster", "cause", cause)
	}
	w.failure = cause
	w.turns++
}

// Ready is closed once the cluster has been read, or has failed to be, for the first time.
func (w *Watcher) Ready() <-chan struct{} { return w.ready }

// Done is closed once the watcher's context has ended and it has stopped.
func (w *Watcher) Done() <-chan struct{} { return w.done }

// Usage holds the samples taken from the cluster's metrics API.
func (w *Watcher) Usage() *usage.Sampler { return w.sampler }

// Revision moves whenever an object changes, or the cluster fails or recovers.
func (w *Watcher) Revision() uint64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.failure != "" {
		return w.turns << 48
	}
	return w.turns<<48 + w.inventory.Revision() + w.options.Alerts.Revision()
}

// Snapshot is the cluster's state, without usage. While the cluster cannot be read it holds only
// the failure: records that may be out of date are never passed off as seen now.
func (w *Watcher) Snapshot(now time.Time) *snapshot.Snapshot {
	return w.current(now, (*collector.Inventory).Snapshot)
}

// Peek is Snapshot with only the workloads, which are not masked.
func (w *Watcher) Peek(now time.Time) *snapshot.Snapshot {
	return w.current(now, func(inventory *collector.Inventory, now time.Time) *snapshot.Snapshot {
		return &snapshot.Snapshot{Workloads: inventory.Peek(now)}
	})
}

func (w *Watcher) current(now time.Time, take func(*collector.Inventory, time.Time) *snapshot.Snapshot) *snapshot.Snapshot {
	w.mu.Lock()
	inventory, failure := w.inventory, w.failure
	w.mu.Unlock()
	if failure == "" {
		return take(inventory, now)
	}
	return &snapshot.Snapshot{
		Source:     snapshot.Source{Kind: snapshot.ClusterSource, Name: w.options.Cluster},
		ObservedAt: now,
		About:      snapshot.About{Failure: failure, Environment: w.options.Environment, Aliases: w.options.Aliases},
	}
}
