package source

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall/cli/exit"
	"github.com/rollcall/rollcall/cli/render"
	"github.com/rollcall/rollcall/collector/agent"
	"github.com/rollcall/rollcall/collector/demo"
	"github.com/rollcall/rollcall/collector/dump"
	"github.com/rollcall/rollcall/collector/live"
	"github.com/rollcall/rollcall/collector/repository"
	"github.com/rollcall/rollcall/shared/model/push"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// ReadFiles reads every source but the live clusters, in the order given. Nothing is stored until
// all have been read, so that one broken file changes nothing.
func (s *Set) ReadFiles(ctx context.Context, term *render.Terminal) ([]*snapshot.Snapshot, error) {
	for _, fault := range s.ruleFaults {
		term.Notef("broken health rule: %s", render.Printable(fault.Error()))
	}
	s.readAlertsOfDumps(ctx)
	var loaders []func() (*snapshot.Snapshot, []string, error)
	series := map[string]*dump.Series{}
	for _, file := range s.dumps {
		series[file.name] = cmp.Or(series[file.name], new(dump.Series))
		loaders = append(loaders, series[file.name].Next(file.path, s.Clusters[file.name].Options))
	}
	for _, file := range s.repos {
		loaders = append(loaders, func() (*snapshot.Snapshot, []string, error) {
			return repository.Load(ctx, file.path, repository.Options{Name: file.name})
		})
	}
	for _, file := range s.entities {
		loaders = append(loaders, func() (*snapshot.Snapshot, []string, error) {
			return repository.LoadEntities(file.path, repository.Options{Name: file.name})
		})
	}

	snaps, notes := make([]*snapshot.Snapshot, len(loaders)), make([][]string, len(loaders))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, load := range loaders {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				snaps[i], notes[i], err = load()
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	printNotes(term, snaps, notes)
	for i, snap := range snaps {
		namesake := slices.ContainsFunc(snaps[:i], func(other *snapshot.Snapshot) bool { return other.Source == snap.Source })
		if namesake && snap.Source.Kind == snapshot.RepositorySource {
			return nil, exit.Usagef("two repositories are both named %q; name one, as in --repo OTHER=PATH", snap.Source.Name)
		}
	}
	if !s.Demo {
		return snaps, nil
	}
	made, err := demo.Snapshots(time.Now())
	if err != nil {
		return nil, err
	}
	for _, snap := range made {
		if s.Clusters[snap.Source.Name] != nil {
			return nil, exit.Usagef("the demo has a cluster named %q too; give yours another name", snap.Source.Name)
		}
	}
	return append(made, snaps...), nil
}

// printNotes says once what is true of several sources.
func printNotes(term *render.Terminal, snaps []*snapshot.Snapshot, notes [][]string) {
	about := map[string][]string{}
	for i, snap := range snaps {
		for _, note := range notes[i] {
			about[note] = append(about[note], snap.Source.Name)
		}
	}
	for _, note := range slices.Concat(notes...) {
		if names := about[note]; names != nil {
			term.Notef("%s: %s", strings.Join(slices.Compact(names), ", "), render.Printable(note))
			delete(about, note)
		}
	}
}

// readClusters reads each live cluster once. One that fails gives a snapshot of its failure.
func (s *Set) readClusters(ctx context.Context, term *render.Terminal) ([]*snapshot.Snapshot, error) {
	snaps := make([]*snapshot.Snapshot, len(s.Contexts))
	progress := newProgress(term, len(s.Contexts), term.Interactive())
	limited, cancel := context.WithTimeout(ctx, s.wait)
	defer cancel()
	var reads sync.WaitGroup
	for i, cluster := range s.Contexts {
		reads.Go(func() {
			// The error is in the snapshot too.
			snaps[i], _ = live.Once(limited, *s.Clusters[cluster.Cluster])
			progress.report(snaps[i])
		})
	}
	reads.Wait()
	return snaps, ctx.Err()
}

// ReadOnce gives one snapshot of every source, or several of a cluster that has several dumps.
func (s *Set) ReadOnce(ctx context.Context, term *render.Terminal) ([]*snapshot.Snapshot, error) {
	files, err := s.ReadFiles(ctx, term)
	if err != nil {
		return nil, err
	}
	clusters, err := s.readClusters(ctx, term)
	return append(files, clusters...), err
}

// Watcher is live clusters being kept current.
type Watcher struct {
	// Ready blocks until every cluster has been read once, or the wait is over.
	Ready func(ctx context.Context)
	Stop  func()
}

// Watch pushes each live cluster to transport whenever it changes.
func (s *Set) Watch(ctx context.Context, term *render.Terminal, transport push.Transport, logger *slog.Logger) Watcher {
	ctx, cancel := context.WithCancel(ctx)
	waiting, endWait := context.WithTimeout(ctx, s.wait)
	progress := newProgress(term, len(s.Contexts), true)
	var running, reported sync.WaitGroup
	s.watchAlertsOfDumps(ctx, &running, transport, logger)
	for _, cluster := range s.Contexts {
		options := *s.Clusters[cluster.Cluster]
		options.Logger = logger
		var first sync.Once
		pusher := agent.New(live.Watch(ctx, options), push.NewSender(transport), agent.Options{
			Interval: agent.LocalInterval, Logger: logger,
			OnPush: func(attempt agent.Attempt) { first.Do(func() { progress.report(attempt.Snapshot) }) },
		})
		running.Go(func() { pusher.Run(ctx) })
		reported.Go(func() {
			select {
			case <-pusher.Reported():
			case <-waiting.Done():
			}
		})
	}
	go func() {
		reported.Wait()
		endWait()
	}()
	return Watcher{
		Ready: func(ctx context.Context) {
			select {
			case <-waiting.Done():
			case <-ctx.Done():
			}
		},
		Stop: func() {
			cancel()
			running.Wait()
		},
	}
}

// progress tells of live clusters as they come in.
type progress struct {
	term    *render.Terminal
	shown   bool
	total   int
	done    atomic.Int32
	started time.Time
}

func newProgress(term *render.Terminal, total int, shown bool) *progress {
	if shown && total > 0 {
		term.Notef("Reading %s…", render.Count(total, "cluster"))
	}
	return &progress{term: term, shown: shown, total: total, started: time.Now()}
}

func (p *progress) report(snap *snapshot.Snapshot) {
	if !p.shown {
		return
	}
	outcome := fmt.Sprintf("%s in %.1f s", render.Count(len(snap.Workloads), "workload"), time.Since(p.started).Seconds())
	if snap.About.Failure != "" {
		outcome = render.Printable(snap.About.Failure)
	}
	p.term.Notef("[%d/%d] %s: %s", p.done.Add(1), p.total, snap.Source.Name, outcome)
}
