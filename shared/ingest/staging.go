package ingest

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/model/push"
	"github.com/rollcall/rollcall/shared/storage/ledger"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// stagedLife is how long a piece waits for the last one of its push.
const stagedLife = 15 * time.Minute

// stage keeps a piece in the store, since the next one may reach another process. Its key does not name
// its push, so a source can never stage more than one push's worth. The checksum tells pushes apart.
func (s *Service) stage(ctx context.Context, st *store.Store, piece push.Piece) error {
	if err := ledger.Expect(ctx, st, piece.Source, s.now()); err != nil {
		return err
	}
	var items []store.Item
	for chunk := range slices.Chunk(piece.Payload, store.MaxValueBytes) {
		items = append(items, store.Item{
			Key:     store.Key{Partition: ledger.StagingPartition(st, piece.Source), Sort: fmt.Sprintf("%03d/%03d", piece.Piece, len(items))},
			Value:   chunk,
			Version: stagedVersion(piece.Header),
			Expires: s.now().Add(stagedLife),
		})
	}
	if err := st.Put(ctx, items...); err != nil {
		return fmt.Errorf("keep piece %d of a push: %w", piece.Piece, err)
	}
	return nil
}

func stagedVersion(header push.Header) int64 {
	return 1 + int64(crc32.ChecksumIEEE([]byte(header.SHA256)))
}

// assemble gives the body that a last piece completes.
func assemble(ctx context.Context, st *store.Store, last push.Piece) ([]byte, error) {
	if last.Pieces == 1 {
		return last.Payload, nil
	}
	items, err := st.Query(ctx, store.Range{Partition: ledger.StagingPartition(st, last.Source)})
	if err != nil {
		return nil, fmt.Errorf("read the pieces of a push: %w", err)
	}
	var chunks [][]byte
	for _, item := range items {
		if item.Version == stagedVersion(last.Header) {
			chunks = append(chunks, item.Value)
		}
	}
	body := slices.Concat(append(chunks, last.Payload)...)
	if !last.Matches(body) {
		return nil, push.Refuse(push.MissingPiece, "some of the push's %d pieces are missing, expired or from another push: send them all again", last.Pieces)
	}
	return body, nil
}
