package watch

import (
	"bytes"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/catalog/roots"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/ingest"
	"github.com/rollcall/rollcall/shared/model/push"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/memory"
	"github.com/rollcall/rollcall/shared/storage/store/storetest"
)

func TestSweep(t *testing.T) {
	ctx, heard, table := t.Context(), time.Now().Truncate(time.Second), storetest.NewMeter(memory.New())
	open := store.Shared(table)
	acme, err := tenant.NewRegistry(open).Create(ctx, "acme", heard)
	if err != nil {
		t.Fatal(err)
	}
	service := ingest.New(ingest.Options{Open: open, Indexer: roots.Indexer(), Now: func() time.Time { return heard }})
	cluster := func(name string) snapshot.Source { return snapshot.Source{Kind: snapshot.ClusterSource, Name: name} }
	for _, id := range []string{tenant.DefaultID, acme.ID} {
		sender := push.NewSender(service.Local(id))
		_, live := sender.Send(ctx, &snapshot.Snapshot{Source: cluster("live"), ObservedAt: heard})
		_, dump := sender.Send(ctx, &snapshot.Snapshot{Source: cluster("dump"), ObservedAt: heard, About: snapshot.About{Static: true}})
		if err := errors.Join(live, dump, service.Expect(ctx, id, cluster("being-installed"))); err != nil {
			t.Fatal(err)
		}
	}
	var log bytes.Buffer
	logger := slog.New(slog.NewTextHandler(&log, nil))
	late := heard.Add(view.StaleAfter + time.Second)

	if stale, err := Sweep(ctx, open, heard.Add(view.StaleAfter), logger); stale != 0 || err != nil {
		t.Errorf("at the limit: %d stale, %v", stale, err)
	}
	if stale, err := Sweep(ctx, open, late, logger); stale != 2 || err != nil || !strings.Contains(log.String(), "tenant_name=acme cluster=live") {
		t.Errorf("past the limit: %d stale, %v\n%s", stale, err, &log)
	}
	table.FailBefore(func(call storetest.Call) error {
		if call.Keys[0].Partition == acme.ID+"#catalog#" {
			return errors.New("throttled")
		}
		return nil
	})
	if stale, err := Sweep(ctx, open, late, logger); stale != 1 || !errors.Is(err, store.ErrUnavailable) {
		t.Errorf("with one tenant unreadable: %d stale, %v", stale, err)
	}
}
