package cli

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"time"

	"github.com/rollcall/rollcall/cli/exit"
	"github.com/rollcall/rollcall/cli/option"
	"github.com/rollcall/rollcall/cli/render"
	"github.com/rollcall/rollcall/cli/source"
	"github.com/rollcall/rollcall/collector/demo"
	"github.com/rollcall/rollcall/collector/live"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/catalog"
	"github.com/rollcall/rollcall/shared/catalog/roots"
	"github.com/rollcall/rollcall/shared/ingest"
	"github.com/rollcall/rollcall/shared/model/push"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/memory"
)

// hostFlags are all that decides what a catalog in this process holds.
type hostFlags struct {
	source.Flags
	option.StoreFlags
	Tenant   string `group:"Store" default:"default" placeholder:"NAME" help:"The tenant within the store."`
	LiveLogs bool   `group:"Sources" help:"Let fetch's detail 'logs' read a masked tail from the live clusters."`
}

// host is Rollcall in this process: the ingest and catalog of the Lambdas, over a local or named store.
type host struct {
	flags   hostFlags
	sources *source.Set
	// open holds tokens, settings and marks, and snapshots holds the catalog.
	open, snapshots store.Opener
	tenant          tenant.Tenant
	ingest          *ingest.Service
	logger          *slog.Logger
	close           func()
	// inMemory is true when the catalog ends with the process.
	inMemory bool
}

// openHost opens the store for some sources, and reads none of them yet.
func (f hostFlags) openHost(ctx context.Context, term *render.Terminal, from *source.Set, logger *slog.Logger) (*host, error) {
	if f.LiveLogs && len(from.Contexts) == 0 {
		return nil, exit.Usagef("--live-logs needs a live cluster: give --context or --all-contexts")
	}
	h := &host{flags: f, sources: from, logger: logger, inMemory: from.Demo || !from.Empty() && !f.StoreFlags.Named()}
	table, done, err := f.Open(ctx)
	if err != nil && (f.StoreFlags.Named() || from.Empty()) {
		return nil, err
	} else if err != nil {
		term.Notef("Tokens, marks and row numbers will not be kept: %v", err)
		table, done = memory.New(), func() {}
	}
	h.open, h.snapshots, h.close = store.Shared(table), store.Shared(table), done
	if h.inMemory {
		h.snapshots = store.Shared(memory.New())
	}
	if h.tenant, err = tenant.NewRegistry(h.open).Find(ctx, f.Tenant); err == nil {
		err = h.chooseDigestKey()
	}
	if err != nil {
		done()
		return nil, err
	}
	h.ingest = ingest.New(ingest.Options{Open: h.snapshots, Indexer: roots.Indexer(), Logger: logger})
	return h, nil
}

// chooseDigestKey lets local sources show drift of values with no setup. Snapshots that are stored
// need the same key at each run. A shared table gets none but the one that its collectors have.
func (h *host) chooseDigestKey() error {
	if h.flags.DigestKeyFile != "" || len(h.sources.Clusters) == 0 || h.flags.Table != "" && !h.inMemory {
		return nil
	}
	key := rand.Text()
	if !h.inMemory {
		folder, err := h.flags.Folder()
		if err != nil {
			return err
		}
		if key, err = keepSecret(filepath.Join(folder, "digest-key"), key); err != nil {
			return err
		}
	}
	for _, cluster := range h.sources.Clusters {
		cluster.DigestKey = []byte(key)
	}
	return nil
}

// catalog completes the options that a command cares about with the host's own.
func (h *host) catalog(options catalog.Options) *catalog.Catalog {
	options.Open, options.Personal, options.Logger = h.snapshots, h.open, h.logger
	options.Manifests, options.Audit = h.flags.Manifests, true
	if h.inMemory {
		options.SourceSet = fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(h.sources.Identity(), "\n"))))
	}
	if h.flags.LiveLogs {
		logs := live.Logs{}
		for _, cluster := range h.sources.Contexts {
			logs[cluster.Cluster] = *h.sources.Clusters[cluster.Cluster]
		}
		options.Logs = logs
	}
	return catalog.New(options)
}

func (h *host) store(ctx context.Context, snaps []*snapshot.Snapshot) error {
	if err := h.storeDemosPast(ctx, snaps); err != nil {
		return err
	}
	sender := push.NewSender(h.ingest.Local(h.tenant.ID))
	for _, snap := range snaps {
		if _, err := sender.Send(ctx, snap); err != nil {
			return fmt.Errorf("storing %s: %w", snap.Source, err)
		}
	}
	return nil
}

// storeDemosPast lets each earlier snapshot arrive when it was taken, so that at reaches it. The demo's present ones come first in snaps.
func (h *host) storeDemosPast(ctx context.Context, snaps []*snapshot.Snapshot) error {
	if !h.sources.Demo {
		return nil
	}
	past, err := demo.Past(snaps[0].ObservedAt)
	if err != nil {
		return err
	}
	var then time.Time
	sender := push.NewSender(ingest.New(ingest.Options{Open: h.snapshots, Indexer: roots.Indexer(), Now: func() time.Time { return then }}).Local(h.tenant.ID))
	for _, snap := range past {
		then = snap.ObservedAt
		if _, err := sender.Send(ctx, snap); err != nil {
			return fmt.Errorf("storing the past of %s: %w", snap.Source, err)
		}
	}
	return nil
}

// follow stores the files, and keeps the live clusters current until it is stopped.
func (h *host) follow(ctx context.Context, term *render.Terminal) (source.Watcher, error) {
	snaps, err := h.sources.ReadFiles(ctx, term)
	if err == nil {
		err = h.store(ctx, snaps)
	}
	if err != nil {
		return source.Watcher{}, err
	}
	// A cluster that outlasts the wait must show as missing, not be left out without a word.
	for _, cluster := range h.sources.Contexts {
		if err := h.ingest.Expect(ctx, h.tenant.ID, snapshot.Source{Kind: snapshot.ClusterSource, Name: cluster.Cluster}); err != nil {
			return source.Watcher{}, err
		}
	}
	return h.sources.Watch(ctx, term, h.ingest.Local(h.tenant.ID), h.logger), nil
}
