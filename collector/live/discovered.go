package live

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	// maxDiscoveredFeeds bounds the watches, and so the memory and the load on the API server, that
	// discovery may add. A kind has one, or one in each namespace of a limited collector.
	maxDiscoveredFeeds = 2000
	// stallPause, in units of Options.Pace, is how long the first snapshot waits while no discovered
	// kind finishes. Behind a dead conversion webhook, a list takes minutes to fail.
	stallPause = 10
	// minStall is for a Pace that is shorter than a busy server's answer.
	minStall = 5 * time.Second
)

const secretsOff = "reading Secrets is turned off"

// discovered is the state of the kinds that have no descriptor. It outlasts a session, and only the running one uses it.
type discovered struct {
	feeds map[snapshot.GroupKind][]*feed
	// unread has the causes of the gaps that are no feed's.
	unread map[snapshot.GroupKind]string
}

// selection is what to do with the kinds that a server lists.
type selection struct {
	read   []*kinds.Kind
	unread map[snapshot.GroupKind]string
}

// selectKinds gives a cause for each kind, or group of unknown kinds, that is not to be read.
func (s *session) selectKinds(ctx context.Context, limit int) selection {
	found, unknown := s.discovery.undescribed(ctx)
	chosen := selection{unread: map[snapshot.GroupKind]string{}}
	for group, err := range unknown {
		chosen.unread[snapshot.GroupKind{Group: group, Kind: "*"}] = "its kinds cannot be discovered: " + diagnose(err).cause
	}
	var ruled, others []*kinds.Kind
	for _, kind := range found {
		switch known, hasRule := s.options.Rules.Kind(kind.GroupKind); {
		case kinds.IsToken(kind.GroupKind):
			chosen.unread[kind.GroupKind] = "it holds credentials"
		case s.options.NoSecrets && (known.HoldsCredentials || kind.Kind == kinds.Secret.Kind):
			chosen.unread[kind.GroupKind] = secretsOff
		case hasRule:
			ruled = append(ruled, kind)
		default:
			others = append(others, kind)
		}
	}
	for _, kind := range append(ruled, others...) {
		if limit -= len(s.feedsOf(kind)); limit < 0 {
			chosen.unread[kind.GroupKind] = fmt.Sprintf("discovery is at its limit of %d watches", maxDiscoveredFeeds)
		} else {
			chosen.read = append(chosen.read, kind)
		}
	}
	return chosen
}

// update brings the feeds and gaps in line with what the server lists, and returns the new feeds.
// A kind that has gone keeps its feed, which confirms the absence before it drops anything.
func (d *discovered) update(ctx context.Context, s *session) (added []*feed) {
	chosen := s.selectKinds(ctx, maxDiscoveredFeeds)
	if ctx.Err() != nil {
		return nil
	}
	maps.DeleteFunc(chosen.unread, func(kind snapshot.GroupKind, _ string) bool { return d.feeds[kind] != nil })
	for _, kind := range chosen.read {
		// A CRD may be deleted, and come back with another scope or plural.
		if feeds := d.feeds[kind.GroupKind]; feeds != nil {
			if was := feeds[0].kind; was.Resource == kind.Resource && was.ClusterScoped == kind.ClusterScoped {
				continue
			}
			for _, f := range feeds {
				f.stop()
				s.inventory.Replace(f.kind, f.namespace).Commit()
			}
		}
		d.feeds[kind.GroupKind] = s.feedsOf(kind)
		added = append(added, d.feeds[kind.GroupKind]...)
	}
	for kind, cause := range chosen.unread {
		if d.unread[kind] != cause {
			s.inventory.SetGap(kinds.Generic(kind, "", "", false), "", cause)
		}
	}
	for kind := range d.unread {
		if chosen.unread[kind] == "" {
			s.inventory.Replace(kinds.Generic(kind, "", "", false), "").Commit()
		}
	}
	d.unread = chosen.unread
	return added
}

// read starts the feeds of the discovered kinds, and returns once each has its objects or a gap.
func (d *discovered) read(ctx context.Context, s *session) {
	d.update(ctx, s)
	feeds := slices.Concat(slices.Collect(maps.Values(d.feeds))...)
	settled := s.start(ctx, feeds)
	for range feeds {
		select {
		case <-settled:
		case <-time.After(max(stallPause*s.options.Pace, minStall)):
			for _, f := range feeds {
				f.gapIfPending(s)
			}
			return
		}
	}
}

// follow picks up the kinds that appear later.
func (d *discovered) follow(ctx context.Context, s *session) {
	for sleep(ctx, missingKindPause*s.options.Pace) {
		s.start(ctx, d.update(ctx, s))
	}
}

// start runs feeds until the session ends. The channel gets a value as each has its objects or a gap.
func (s *session) start(ctx context.Context, feeds []*feed) <-chan struct{} {
	settled := make(chan struct{}, len(feeds))
	for _, f := range feeds {
		ctx, cancel := context.WithCancel(ctx)
		done := make(chan struct{})
		f.stop = func() { cancel(); <-done }
		f.setPending(true)
		s.feeds.Add(1)
		s.running.Go(func() {
			defer close(done)
			defer cancel()
			f.run(ctx, s, sync.OnceFunc(func() { settled <- struct{}{} }))
		})
	}
	return settled
}
