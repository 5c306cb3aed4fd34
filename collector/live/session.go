package live

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	// concurrentLists keeps a start, or a restart of the API server, from flooding it.
	concurrentLists = 4
	// readyLimit is how long a server that is not ready is waited for before it is read anyway.
	readyLimit = 20 * time.Second
	// minWatchSpan, in units of Options.Pace, bounds how long a permission outlives its removal:
	// Kubernetes authorizes a watch only when it starts.
	minWatchSpan = 30
	maxWatchSpan = 300
	// probePause, in the same units, bounds how long a dead link passes for a quiet cluster.
	probePause = 10
)

// session is one login to a cluster, which lasts until the cluster as a whole cannot be read.
type session struct {
	*client
	options   Options
	discovery *discovery
	inventory *collector.Inventory
	// namespaces are the only ones to read, if there are any.
	namespaces []string
	// follow is false for a session that ends when everything has been read once.
	follow bool
	// listing has a slot for each list in flight. Discovered kinds have their own, so that those that hang hold up no others.
	listing, listingDiscovered chan struct{}
	// feeds counts those that were started, and watches those that are watching.
	feeds, watches atomic.Int64
	running        sync.WaitGroup
	probes         singleflight.Group
	// serverVersion belongs to the probe in flight.
	serverVersion string
	end           context.CancelCauseFunc
}

// session reads every kind and, if it is to follow them, keeps them current until something ends it.
func (w *Watcher) session(ctx context.Context, follow bool) error {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	s, err := w.openSession(ctx)
	if err != nil {
		return err
	}
	defer s.running.Wait()
	defer end(nil)
	s.end, s.follow = end, follow
	feeds, discovered := w.attach(s)
	if err := s.probe(ctx); err != nil {
		return err
	}
	settled := s.start(ctx, feeds)
	for range feeds {
		<-settled
	}
	if ctx.Err() == nil && nothingReadable(feeds) == nil {
		discovered.read(ctx, s)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := nothingReadable(feeds); err != nil {
		return err
	}
	meter := &meter{session: s, sampler: w.sampler}
	meter.sample(ctx)
	w.setFailure("")
	if !follow {
		return nil
	}
	s.running.Go(func() { discovered.follow(ctx, s) })
	s.running.Go(func() {
		for sleep(ctx, samplePause*w.options.Pace) {
			meter.sample(ctx)
		}
	})
	for sleep(ctx, probePause*w.options.Pace) {
		s.checkServer(ctx)
		if err := nothingReadable(feeds); err != nil {
			return err
		}
		if s.confined() && s.mayList(ctx, "/api/v1/pods") == nil {
			return errors.New("the login has gained rights, so the cluster is being read again")
		}
	}
	return context.Cause(ctx)
}

// spread is the pause at which count feeds, each asking once, make about two requests a second.
func (s *session) spread(count *atomic.Int64) time.Duration {
	return time.Duration(min(max(count.Load()/2, minWatchSpan), maxWatchSpan)) * s.options.Pace
}

// nothingReadable fails a cluster none of whose workloads can be read, which is no empty cluster.
func nothingReadable(feeds []*feed) error {
	var cause string
	for _, f := range feeds {
		if f.kind.Kind == "Pod" || f.kind.Group == "apps" || f.kind.Group == "batch" {
			if cause = f.gapCause(); cause == "" {
				return nil
			}
		}
	}
	return errors.New(cause + ": no kind of workload can be listed")
}

func (w *Watcher) openSession(ctx context.Context) (*session, error) {
	options := w.options
	c, err := connect(ctx, options)
	if err != nil {
		return nil, err
	}
	if err := w.awaitReady(ctx, c); err != nil {
		return nil, err
	}
	s := &session{
		client: c, options: options, namespaces: options.Namespaces,
		discovery: newDiscovery(c, missingKindPause*options.Pace),
		listing:   make(chan struct{}, concurrentLists), listingDiscovered: make(chan struct{}, concurrentLists),
	}
	if len(s.namespaces) == 0 && c.confinedToNamespace(ctx) {
		s.namespaces = []string{c.namespace}
	}
	return s, nil
}

// awaitReady waits out a start-up, when a server forbids what it will allow and lacks custom
// resources that it will have.
func (w *Watcher) awaitReady(ctx context.Context, c *client) error {
	for deadline := time.Now().Add(readyLimit); ; {
		err := c.get(ctx, "/readyz", nil, nil)
		status := statusOf(err)
		if status == 0 {
			w.seenReady = w.seenReady || err == nil
			return err
		}
		// A server that has yet to load its roles forbids even this question. So do some for good.
		starting := status == http.StatusInternalServerError || status == http.StatusForbidden && w.seenReady
		if !starting || time.Now().After(deadline) || !sleep(ctx, w.options.Pace) {
			return nil
		}
	}
}

// confinedToNamespace recognises a developer's login, which reads its context's namespace and no other.
func (c *client) confinedToNamespace(ctx context.Context) bool {
	return c.mayList(ctx, "/api/v1/namespaces/"+c.namespace+"/pods") == nil &&
		statusOf(c.mayList(ctx, "/api/v1/pods")) == http.StatusForbidden &&
		statusOf(c.mayList(ctx, "/apis/apps/v1/deployments")) == http.StatusForbidden
}

// confined is true when it is the login that limits the namespaces, and not the options.
func (s *session) confined() bool { return len(s.namespaces) > len(s.options.Namespaces) }

// attach gives a session the inventory and feeds of the one before, unless it reads other namespaces.
func (w *Watcher) attach(s *session) ([]*feed, *discovered) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.inventory == nil || !slices.Equal(w.namespaces, s.namespaces) {
		options := w.options.Options
		options.Namespaces = s.namespaces
		options.Aliases = append(slices.Clone(options.Aliases), s.aliases()...)
		w.inventory, w.namespaces, w.feeds = collector.NewInventory(options), s.namespaces, s.plan()
		w.discovered = &discovered{feeds: map[snapshot.GroupKind][]*feed{}}
		if w.options.NoSecrets {
			w.inventory.SetGap(kinds.Of(kinds.Secret), "", secretsOff)
		}
	}
	s.inventory = w.inventory
	return w.feeds, w.discovered
}

// aliases are what an Argo CD hub may know the cluster by. A pod's own address for its API server
// is left out, since it is the same in many clusters.
func (s *session) aliases() []string {
	if s.inPod {
		return nil
	}
	if s.options.Context == "" || s.options.Context == s.options.Cluster {
		return []string{s.address()}
	}
	return []string{s.address(), s.options.Context}
}

// plan lists the feeds of the kinds that have a descriptor.
func (s *session) plan() (feeds []*feed) {
	for _, kind := range kinds.All {
		if !kind.Unwatched && (kind.GroupKind != kinds.Secret || !s.options.NoSecrets) {
			feeds = append(feeds, s.feedsOf(kind)...)
		}
	}
	return feeds
}

func (s *session) feedsOf(kind *kinds.Kind) (feeds []*feed) {
	if kind.ClusterScoped {
		return []*feed{{kind: kind}}
	}
	for _, namespace := range s.scopes() {
		feeds = append(feeds, &feed{kind: kind, namespace: namespace})
	}
	return feeds
}

// probe notes the server's version, which an upgrade changes under a running collector.
func (s *session) probe(ctx context.Context) error {
	_, err, _ := s.probes.Do("", func() (any, error) {
		version, err := s.version(ctx)
		if err == nil && version != s.serverVersion {
			s.serverVersion = version
			s.inventory.SetVersion(version)
		}
		return nil, err
	})
	return err
}

// checkServer ends the session if the server or the login is gone, which tells the whole cluster's
// trouble from one kind's.
func (s *session) checkServer(ctx context.Context) {
	err := s.probe(ctx)
	if err != nil {
		// Asked twice, since a new session lists everything, which a busy server can least afford.
		// The second try also has a new token, if a plugin's was refused.
		err = s.probe(ctx)
	}
	if err != nil {
		s.end(err)
	}
}
