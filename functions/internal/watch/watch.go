// Package watch finds the collectors that have gone silent, for the operator's alarm.
// Nothing else would notice them until someone asked a question.
package watch

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/storage/ledger"
	"github.com/rollcall/rollcall/shared/storage/store"
)

const (
	tenantsAtOnce = 16
	// cacheBytes is small because only heads are read.
	cacheBytes = 4 << 20
)

// Sweep logs each silent collector of every tenant, and then their number, which template.yaml makes
// a metric of. A tenant that cannot be read fails the sweep, but does not hide the others.
func Sweep(ctx context.Context, open store.Opener, now time.Time, logger *slog.Logger) (int, error) {
	tenants, err := tenant.NewRegistry(open).List(ctx)
	if err != nil {
		return 0, err
	}
	reader := ledger.NewReader(cacheBytes)
	failures := make([]error, len(tenants))
	var stale atomic.Int64
	var group errgroup.Group
	group.SetLimit(tenantsAtOnce)
	for i, owner := range tenants {
		group.Go(func() error {
			silent, err := silentSources(ctx, open, reader, owner.ID, now)
			if err != nil {
				failures[i] = fmt.Errorf("tenant %s: %w", owner.Name, err)
			}
			stale.Add(int64(len(silent)))
			for _, source := range silent {
				logger.WarnContext(ctx, "a collector is silent", "tenant", owner.ID, "tenant_name", owner.Name, "cluster", source.Name, "last_heard", source.HeardAt)
			}
			return nil
		})
	}
	_ = group.Wait() // The errors are in failures.
	logger.InfoContext(ctx, "collectors checked", "tenants", len(tenants), "stale_collectors", stale.Load())
	return int(stale.Load()), errors.Join(failures...)
}

// silentSources leaves out a cluster that has never reported: its collector is still being installed.
func silentSources(ctx context.Context, open store.Opener, reader *ledger.Reader, tenantID string, now time.Time) (silent []*ledger.Source, err error) {
	st, err := open(ctx, tenantID)
	if err != nil {
		return nil, err
	}
	fleet, err := reader.Open(ctx, st)
	if err != nil {
		return nil, err
	}
	for _, source := range fleet.Sources {
		if source.Generation > 0 && !source.About.Static && now.Sub(source.HeardAt) > view.StaleAfter {
			silent = append(silent, source)
		}
	}
	return silent, nil
}
