package ledger

import (
	"context"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// compact begins an epoch, with every record indexed and written again.
func (p *plan) compact(ctx context.Context, stamp Stamp) error {
	h := p.head
	h.Epoch = epoch{Bank: p.nextBank(stamp), First: h.version, Began: p.draft.now.Unix()}
	h.Spare, h.Columns, h.Writes, h.WrittenBytes = epoch{}, p.draft.writer.columns, 0, 0
	clear(h.Tables)
	clear(h.Slots)

	for _, table := range snapshot.Tables {
		keys, err := p.draft.unsealedKeys(ctx, table)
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
