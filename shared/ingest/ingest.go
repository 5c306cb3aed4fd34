// Package ingest is the only writer of catalog data. It checks a push, adds history to it and commits it,
// for collectors and for local sources alike.
package ingest

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/rollcall/rollcall/shared/model/push"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/ledger"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// defaultCacheBytes spares the next push of some dozens of large clusters from reading their indexes.
const defaultCacheBytes = 48 << 20

// ErrNoSource is what Remove gives for a source that is not there.
var ErrNoSource = ledger.ErrNoSource

// Options wires a Service. Open and Indexer are required.
type Options struct {
	Open       store.Opener
	Indexer    ledger.Indexer
	CacheBytes int64
	Now        func() time.Time
	Logger     *slog.Logger
}

// Service takes pushes. Any number of them may share a store.
type Service struct {
	open   store.Opener
	writer *ledger.Writer
	now    func() time.Time
	logger *slog.Logger
}

// New makes a Service.
func New(options Options) *Service {
	s := &Service{open: options.Open, now: options.Now, logger: cmp.Or(options.Logger, slog.New(slog.DiscardHandler))}
	if s.now == nil {
		s.now = time.Now
	}
	s.writer = ledger.NewWriter(options.Indexer, cmp.Or(options.CacheBytes, defaultCacheBytes))
	return s
}

// Expect lists a source as missing until its first push. It leaves one that is there as it is.
func (s *Service) Expect(ctx context.Context, tenantID string, source snapshot.Source) error {
	if err := source.Validate(); err != nil {
		return err
	}
	st, err := s.open(ctx, tenantID)
	if err != nil {
		return err
	}
	return ledger.Expect(ctx, st, source, s.now())
}

// Remove deletes a source and its history. A collector that still has a token brings it back.
func (s *Service) Remove(ctx context.Context, tenantID string, source snapshot.Source) error {
	st, err := s.open(ctx, tenantID)
	if err != nil {
		return err
	}
	return ledger.Remove(ctx, st, source, s.now())
}

// RemoveAll deletes all of a tenant's sources.
func (s *Service) RemoveAll(ctx context.Context, tenantID string) error {
	st, err := s.open(ctx, tenantID)
	if err != nil {
		return err
	}
	return ledger.RemoveAll(ctx, st, s.now())
}

// Local is a transport for whoever holds the store's own credentials, and so may write any source.
func (s *Service) Local(tenantID string) push.Transport { return local{s, tenantID} }

type local struct {
	service  *Service
	tenantID string
}

func (l local) Push(ctx context.Context, data []byte) (push.Reply, error) {
	piece, err := push.ParsePiece(data)
	if err != nil {
		return push.Reply{}, err
	}
	return l.service.receive(ctx, l.tenantID, piece)
}

// receive gives a *push.Error for the sender's faults, and any other error for ours.
func (s *Service) receive(ctx context.Context, tenantID string, piece push.Piece) (push.Reply, error) {
	st, err := s.open(ctx, tenantID)
	if err != nil {
		return push.Reply{}, err
	}
	if !piece.IsLast() {
		return push.Reply{}, s.stage(ctx, st, piece)
	}
	body, err := assemble(ctx, st, piece)
	if err != nil {
		return push.Reply{}, err
	}
	p, err := push.Decode(piece.Header, body)
	if err != nil {
		return push.Reply{}, err
	}
	if err := validate(p); err != nil {
		return push.Reply{}, err
	}
	reply, err := s.apply(ctx, st, p)
	if errors.Is(err, ledger.ErrUnindexable) {
		return reply, push.Refuse(push.InvalidRecord, "%v", err)
	}
	return reply, err
}
