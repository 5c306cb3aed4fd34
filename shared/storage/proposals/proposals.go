// Package proposals keeps a tenant's proposals in the store.
package proposals

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/analysis/proposal"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/store"
)

const (
	// Format is the version of stored proposals.
	Format = 1
	// MaxKept is how many a tenant may have at once.
	MaxKept = 500
	// Lasts is how long one is kept.
	Lasts = 30 * 24 * time.Hour
)

// Save gives a proposal its id and stores it.
func Save(ctx context.Context, s *store.Store, p *proposal.Proposal) error {
	kept, err := s.Query(ctx, store.Range{Partition: s.Partition(store.Proposals, ""), Limit: MaxKept})
	if err != nil {
		return err
	}
	if len(kept) >= MaxKept {
		return query.Errorf(query.LimitExceeded, "", "a tenant has at most %d proposals, and each lasts %d days", MaxKept, Lasts/(24*time.Hour))
	}
	p.Format, p.ID = Format, "p-"+strings.ToLower(rand.Text()[:8])
	err = s.Swap(ctx, store.Item{Key: s.Key(store.Proposals, p.ID), Value: query.Marshal(p), Version: 1, Expires: p.Created.Add(Lasts)}, 0)
	if errors.Is(err, store.ErrTooLarge) {
		return query.Errorf(query.LimitExceeded, "patch", "this is too many changes to too many instances: give an environment or a cluster")
	}
	return err
}

// List reads a tenant's proposals.
func List(ctx context.Context, s *store.Store) ([]proposal.Proposal, error) {
	items, err := s.Query(ctx, store.Range{Partition: s.Partition(store.Proposals, "")})
	if err != nil {
		return nil, err
	}
	proposals := make([]proposal.Proposal, len(items))
	for i, item := range items {
		if err := json.Unmarshal(item.Value, &proposals[i]); err != nil {
			return nil, fmt.Errorf("proposal %s: %w", item.Sort, err)
		}
		if format := proposals[i].Format; format > Format {
			return nil, fmt.Errorf("proposal %s has format %d, and this release reads up to %d", item.Sort, format, Format)
		}
	}
	return proposals, nil
}
