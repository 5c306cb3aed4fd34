// Package proposal checks and keeps the patches that agents suggest. It has no way to apply one.
package proposal

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// Format is the version of stored proposals.
const Format = 1

// The limits of proposals. One is meant to be read by a person, in one reply.
const (
	MaxPatchBytes  = 2000
	MaxReasonBytes = 1000
	MaxChanges     = 20
	MaxInstances   = 200
	// MaxKept is how many a tenant may have at once.
	MaxKept = 500
	// Lasts is how long one is kept.
	Lasts = 30 * 24 * time.Hour
)

// Request is the arguments of the propose tool.
type Request struct {
	Target query.Fetch
	Patch  json.RawMessage
	Reason string
}

// DecodeRequest reads the arguments of the propose tool.
func DecodeRequest(raw json.RawMessage) (Request, error) {
	arguments, err := query.Arguments(raw, "id", "patch", "reason", "cluster", "namespace", "environment")
	if err != nil {
		return Request{}, err
	}
	r := Request{Target: query.Fetch{Root: "resource"}, Patch: arguments["patch"]}
	err = query.ReadTexts(arguments, map[string]*string{
		"id": &r.Target.ID, "cluster": &r.Target.Cluster, "namespace": &r.Target.Namespace, "environment": &r.Target.Environment, "reason": &r.Reason,
	})
	switch {
	case err != nil:
		return r, err
	case r.Target.ID == "" || r.Patch == nil || r.Reason == "":
		return r, query.Errorf(query.InvalidQuery, "", "propose needs the id of a workload, a patch and a reason")
	case len(r.Reason) > MaxReasonBytes:
		return r, query.Errorf(query.LimitExceeded, "reason", "a reason has at most %d bytes", MaxReasonBytes)
	}
	r.Reason = redact.Text(r.Reason, 2*MaxReasonBytes)
	return r, nil
}

// Proposal is a patch as it was when it was made. Whether it still stands is worked out on reading.
type Proposal struct {
	Format  int       `json:"format"`
	ID      string    `json:"id"`
	Created time.Time `json:"created"`
	Person  string    `json:"person"`
	Subject string    `json:"subject"`
	Agent   bool      `json:"agent,omitempty"`
	// Workload is the id of a resource.
	Workload  string          `json:"workload"`
	Kind      string          `json:"kind"`
	Reason    string          `json:"reason"`
	Patch     json.RawMessage `json:"patch"`
	Instances []Instance      `json:"instances"`
}

// Instance is one workload that a proposal would change.
type Instance struct {
	snapshot.Place
	Cluster string `json:"cluster"`
	Name    string `json:"name"`
	// Spec is a hash of the spec that the patch was checked against.
	Spec string `json:"spec"`
	// Settled are the patch's values that the instance had already, and Changes the others.
	Settled []Change `json:"settled,omitempty"`
	Changes []Change `json:"changes"`
}

// Save gives a proposal its id and stores it.
func Save(ctx context.Context, s *store.Store, p *Proposal) error {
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
func List(ctx context.Context, s *store.Store) ([]Proposal, error) {
	items, err := s.Query(ctx, store.Range{Partition: s.Partition(store.Proposals, "")})
	if err != nil {
		return nil, err
	}
	proposals := make([]Proposal, len(items))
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
