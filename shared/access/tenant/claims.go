package tenant

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/rollcall/rollcall/shared/storage/store"
)

// The directory says who owns each pair of issuer and audience. If two tenants shared one,
// a login for either would open both.
const (
	pairPrefix = "provider#"
	// deployment owns the pair of /mcp. It cannot be a tenant's id.
	deployment = "#deployment"
)

// ErrProviderTaken is a pair of issuer and audience that already has an owner.
var ErrProviderTaken = errors.New("this pair of issuer and audience is in use")

// ClaimForDeployment records the deployment's own provider, so that no tenant is given the same.
func (r *Registry) ClaimForDeployment(ctx context.Context, p Provider) error {
	if err := r.claim(ctx, p, deployment); err != nil {
		return err
	}
	return r.release(ctx, deployment, &p)
}

func (r *Registry) claim(ctx context.Context, p Provider, owner string) error {
	directory, err := r.open(ctx, store.Directory)
	if err != nil {
		return err
	}
	key := pairKey(directory, p)
	if err := directory.Swap(ctx, store.Item{Key: key, Value: []byte(owner), Version: 1}, 0); !errors.Is(err, store.ErrConflict) {
		return err
	}
	items, err := directory.Get(ctx, key)
	switch {
	case err != nil:
		return err
	case len(items) == 0:
		return store.ErrConflict
	case string(items[0].Value) == owner:
		return nil
	case string(items[0].Value) == deployment:
		return fmt.Errorf("%w by the deployment itself: choose another audience", ErrProviderTaken)
	}
	return fmt.Errorf("%w by the tenant with id %s: choose another audience", ErrProviderTaken, items[0].Value)
}

// release frees every pair of an owner but the one to keep, and so also those that a failed Apply left.
func (r *Registry) release(ctx context.Context, owner string, keep *Provider) error {
	directory, err := r.open(ctx, store.Directory)
	if err != nil {
		return err
	}
	items, err := directory.Query(ctx, store.Range{Partition: directory.Partition(store.Settings, ""), Prefix: pairPrefix})
	if err != nil {
		return err
	}
	var unused []store.Key
	for _, item := range items {
		if string(item.Value) == owner && (keep == nil || item.Key != pairKey(directory, *keep)) {
			unused = append(unused, item.Key)
		}
	}
	return directory.Delete(ctx, unused...)
}

func pairKey(directory *store.Store, p Provider) store.Key {
	return directory.Key(store.Settings, fmt.Sprintf("%s%x", pairPrefix, sha256.Sum256([]byte(p.Pair()))))
}
