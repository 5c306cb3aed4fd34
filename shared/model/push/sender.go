package push

import (
	"context"
	"errors"
	"sync"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Reply is ingest's answer to a piece. It is empty for all but the last.
type Reply struct {
	Generation int64 `json:"generation,omitempty"`
	// Base is what the next push names to build on this one.
	Base int64 `json:"base,omitempty"`
	// Older is true for a dump that took the place of a newer one, and so was not compared with it.
	Older bool `json:"older,omitempty"`
}

// Transport carries one piece to ingest. A refusal is an *Error.
type Transport interface {
	Push(ctx context.Context, piece []byte) (Reply, error)
}

// Receipt describes a push that ingest has stored.
type Receipt struct {
	Generation int64
	// Bytes went over the transport. Records were put or deleted, and none makes a heartbeat.
	Bytes   int
	Records int
	// Whole is true when the push was not a delta.
	Whole bool
	// Older is the reply's.
	Older bool
}

// Sender pushes successive snapshots, each as its difference from the last that was acknowledged.
// It is safe for concurrent use, and for any number of sources.
type Sender struct {
	transport Transport
	streams   sync.Map
}

// stream is what ingest is known to hold of one source.
type stream struct {
	mu   sync.Mutex
	base int64
	sent digests
}

// NewSender starts every source with its whole state.
func NewSender(transport Transport) *Sender { return &Sender{transport: transport} }

// Send returns once the snapshot is stored. It goes on to the whole state if ingest asks for that,
// and leaves other retries to the caller, who will have a newer snapshot by then.
func (s *Sender) Send(ctx context.Context, snap *snapshot.Snapshot) (Receipt, error) {
	loaded, _ := s.streams.LoadOrStore(snap.Source, &stream{})
	to := loaded.(*stream)
	to.mu.Lock()
	defer to.mu.Unlock()

	receipt, err := s.send(ctx, to, snap)
	if refusal, ok := errors.AsType[*Error](err); ok && (refusal.Code == BaseMismatch || refusal.Code == MissingPiece) {
		to.base, to.sent = 0, nil
		return s.send(ctx, to, snap)
	}
	return receipt, err
}

func (s *Sender) send(ctx context.Context, to *stream, snap *snapshot.Snapshot) (Receipt, error) {
	failed := snap.About.Failure != ""
	// A dump or a checkout is always sent whole, since ingest lets its old records expire otherwise.
	if failed || snap.About.Static {
		to.base, to.sent = 0, nil
	}
	e, err := encode(snap, to.base, to.sent)
	if err != nil {
		return Receipt{}, err
	}
	receipt := Receipt{Records: e.records, Whole: to.base == 0 && !failed}
	var reply Reply
	for _, piece := range e.pieces {
		if reply, err = s.transport.Push(ctx, piece); err != nil {
			return Receipt{}, err
		}
		receipt.Bytes += len(piece)
	}
	if reply.Base == 0 {
		return Receipt{}, errors.New("the server did not acknowledge the push: check that the address is Rollcall's")
	}
	if !failed {
		to.base, to.sent = reply.Base, e.digests
	}
	receipt.Generation, receipt.Older = reply.Generation, reply.Older
	return receipt, nil
}
