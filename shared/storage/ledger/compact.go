package ledger

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// compact begins an epoch, with every record indexed and written again.
func (p *plan) compact(ctx context.Context, static bool) error {
	h, now := p.head, p.draft.now
	// The spare bank was superseded when this epoch began, and readers may use it for supersededLife.
	steady := !static && h.Epoch.First != 0 && now.Sub(time.Unix(h.Epoch.Began, 0)) >= supersededLife
	next := epoch{Bank: h.Spare.Bank, First: h.version, Began: now.Unix()}
	if !steady || next.Bank == 0 {
		next.Bank, p.ownBank = 1+rand.Int64N(1<<48), true //nolint:gosec // It has to be unique, not secret.
	}
	h.Spare = epoch{}
	if steady {
		h.Spare = h.Epoch
	}
	h.Epoch, h.Columns, h.Writes, h.WrittenBytes = next, p.draft.writer.columns, 0, 0
	clear(h.Tables)
	clear(h.Slots)

	for _, table := range snapshot.Tables {
		keys, err := p.draft.Keys(ctx, table)
		if err != nil {
			return err
		}
		entries, err := p.entries(ctx, table, keys)
		if err != nil {
			return err
		}
		if len(entries) > 0 {
			p.addRecords(recordsRole, entries, recordPartBytes)
			p.setBase(table, p.block(table, entries))
		}
	}
	return nil
}
