package live

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/rollcall/rollcall/collector/kinds"
)

// Pauses, in units of Options.Pace.
const (
	missingKindPause = 4
	maxFeedPause     = 30
	// confirmPause parts two refusals of a kind that was readable. One alone may come from an API
	// server that has just started, and believing it would read as the deletion of every object.
	confirmPause = 2
)

// How many lists in a row may fail before a kind is a gap. Objects already read get more patience.
const (
	firstReadTries = 3
	rereadTries    = 6
)

// feed keeps the objects of one kind, in one namespace or all, current in the inventory.
type feed struct {
	kind      *kinds.Kind
	namespace string
	// held is true while the inventory has objects from a list of ours, and absent while it knows
	// that the cluster has no such kind. Both outlast a session.
	held, absent bool

	// stop ends the feed's run, and waits for it.
	stop func()

	mu  sync.Mutex
	gap string
	// pending is true until the feed has first listed, or given up, in a session.
	pending bool
}

// run calls settled once the inventory has the kind's objects or its gap, or the session has ended.
func (f *feed) run(ctx context.Context, s *session, settled func()) {
	defer settled()
	retries, failures := newBackoff(s.options.Pace/4, maxFeedPause*s.options.Pace), 0
	for {
		path, version, err := f.read(ctx, s)
		if err != nil && !isVerdict(err) {
			s.checkServer(ctx)
		}
		if ctx.Err() != nil {
			return
		}
		if failures++; err == nil {
			failures = 0
		}
		if err == nil || f.giveUp(s, err, failures) {
			if settled(); !s.follow {
				return
			}
		}
		// Hundreds of kinds may be forbidden, and each refusal is a line in the audit log.
		retries.MaxInterval = s.spread(&s.feeds)
		var pause time.Duration
		switch {
		case err == nil && version == "":
			pause = maxFeedPause * s.options.Pace
		case err == nil && f.follow(ctx, s, path, version):
			retries.Reset()
			pause = retries.NextBackOff()
		case f.absent:
			retries.Reset()
			pause = missingKindPause * s.options.Pace
		case f.held && isVerdict(err):
			pause = confirmPause * s.options.Pace
		case f.kind.Generic && isVerdict(err):
			pause = retries.MaxInterval/2 + rand.N(retries.MaxInterval/2)
		default:
			pause = retries.NextBackOff()
		}
		if !sleep(ctx, pause) {
			return
		}
	}
}

// isVerdict tells an answer about the kind from a failure to get one.
func isVerdict(err error) bool {
	return errors.Is(err, errNotServed) || statusOf(err) == http.StatusForbidden
}

// giveUp records that the kind is absent or a gap, if that is sure enough by now.
func (f *feed) giveUp(s *session, err error, failures int) bool {
	tries := firstReadTries
	switch {
	case isVerdict(err) && f.held:
		tries = 2
	case isVerdict(err):
		tries = 1
	case f.held:
		tries = rereadTries
	}
	if failures < tries {
		return false
	}
	f.setPending(false)
	wasAbsent := f.absent
	f.held, f.absent = false, errors.Is(err, errNotServed)
	if f.absent {
		if !wasAbsent || f.gapCause() != "" {
			s.inventory.Replace(f.kind, f.namespace).Commit()
			f.setGap("")
		}
	} else if cause := diagnose(err).cause; f.setGap(cause) {
		s.inventory.SetGap(f.kind, f.namespace, cause)
		level := slog.LevelWarn
		if f.kind.Generic && isVerdict(err) {
			level = slog.LevelDebug // few accounts are meant to read every custom resource
		}
		s.options.Logger.Log(context.Background(), level, "cannot read a kind", "kind", f.kind.ID(), "namespace", f.namespace, "cause", cause)
	}
	return true
}

func (f *feed) setPending(pending bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.pending = pending
}

// gapIfPending keeps a kind that is slow to list from passing for one that has no objects.
func (f *feed) gapIfPending(s *session) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.pending && f.gap == "" {
		f.gap = notReadYet
		s.inventory.SetGap(f.kind, f.namespace, f.gap)
	}
}

func (f *feed) setGap(cause string) (changed bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	changed, f.gap = f.gap != cause, cause
	return changed
}

func (f *feed) gapCause() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.gap
}

// read replaces the kind's objects, all or nothing. With no version, they cannot be watched.
func (f *feed) read(ctx context.Context, s *session) (path, version string, err error) {
	if path, err = s.discovery.collection(ctx, f.kind, f.namespace); err != nil {
		return "", "", err
	}
	slots := s.listing
	if f.kind.Generic {
		slots = s.listingDiscovered
	}
	slots <- struct{}{}
	defer func() { <-slots }()

	listing := s.inventory.Replace(f.kind, f.namespace)
	put := func(object json.RawMessage) { f.noteSkipped(s, listing.Put(object)) }
	if f.byName(s) {
		err = s.getNamespaces(ctx, put)
	} else {
		version, err = s.list(ctx, path, put)
	}
	if err != nil {
		return "", "", err
	}
	f.setPending(false)
	listing.Commit()
	f.held, f.absent = true, false
	if f.setGap("") {
		s.options.Logger.Info("a kind is readable again", "kind", f.kind.ID(), "namespace", f.namespace)
	}
	return path, version, nil
}

// byName is true for the Namespace objects of a limited collector. A Role can grant getting its own
// namespace, where listing would need, and show, them all.
func (f *feed) byName(s *session) bool { return f.kind.Kind == "Namespace" && len(s.namespaces) > 0 }

func (s *session) getNamespaces(ctx context.Context, visit func(json.RawMessage)) error {
	for _, name := range s.namespaces {
		var object json.RawMessage
		switch err := s.get(ctx, "/api/v1/namespaces/"+name, nil, &object); {
		case err == nil:
			visit(object)
		case statusOf(err) != http.StatusNotFound:
			return err
		}
	}
	return nil
}

// follow applies changes until the kind must be listed again, as when the version has expired. It
// reports whether watching worked for a while; where it never does, listing is polling.
func (f *feed) follow(ctx context.Context, s *session, path, version string) (worked bool) {
	apply := func(change event) {
		if change.deleted {
			s.inventory.Delete(f.kind, change.Namespace, change.Name)
		} else {
			f.noteSkipped(s, s.inventory.Put(f.kind, change.object))
		}
	}
	s.watches.Add(1)
	defer s.watches.Add(-1)
	for began := time.Now(); ; {
		started, span := time.Now(), s.spread(&s.watches)
		var err error
		// The spread keeps the feeds from renewing their watches all at once.
		version, err = s.watch(ctx, path, version, span/2+rand.N(span), apply)
		if err != nil || !sleep(ctx, s.options.Pace-time.Since(started)) {
			return started.Sub(began) >= s.options.Pace || time.Since(started) >= s.options.Pace && statusOf(err) == http.StatusGone
		}
	}
}

func (f *feed) noteSkipped(s *session, err error) {
	if err != nil {
		s.options.Logger.Warn("passed over an object", "kind", f.kind.ID(), "cause", err)
	}
}
