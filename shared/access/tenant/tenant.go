package tenant

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/rollcall/rollcall/shared/storage/store"
)

// The tenant that always exists. Its id is the only one that is not random.
const (
	DefaultID   = "default"
	DefaultName = "default"
)

// format is the version of the stored record.
const format = 1

// ErrNotFound is a tenant that was never created, or has been deleted.
var ErrNotFound = errors.New("no such tenant")

var namePattern = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$`)

// ValidName reports whether a name can be a tenant's, and so a segment of its URLs.
func ValidName(name string) bool { return namePattern.MatchString(name) }

// Tenant is one customer or organisation, with data of its own.
type Tenant struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Created time.Time `json:"created,omitzero"`
	// Deleting shuts out every credential while the tenant's data is removed.
	Deleting bool     `json:"deleting,omitempty"`
	Settings Settings `json:"settings"`
	// Revision counts the writes of the record.
	Revision int64 `json:"-"`
}

type record struct {
	Format int `json:"format"`
	Tenant
}

// Key addresses a tenant's record, for callers that read it in a batch with other items.
func Key(s *store.Store) store.Key { return s.Key(store.Settings, "tenant") }

// Load reads the tenant that a store is bound to.
func Load(ctx context.Context, s *store.Store) (Tenant, error) {
	items, err := s.Get(ctx, Key(s))
	if err != nil {
		return Tenant{}, err
	}
	return FromItems(s, items)
}

// FromItems finds the tenant among the results of a Get that asked for Key.
func FromItems(s *store.Store, items []store.Item) (Tenant, error) {
	for _, item := range items {
		if item.Key != Key(s) {
			continue
		}
		var stored record
		if err := json.Unmarshal(item.Value, &stored); err != nil {
			return Tenant{}, fmt.Errorf("reading the settings of tenant %s: %w", s.Tenant(), err)
		}
		if stored.Format > format {
			return Tenant{}, fmt.Errorf("the settings of tenant %s have format %d, and this build reads up to %d", s.Tenant(), stored.Format, format)
		}
		stored.Revision = item.Version
		return stored.Tenant, nil
	}
	if s.Tenant() == DefaultID {
		return Tenant{ID: DefaultID, Name: DefaultName}, nil
	}
	return Tenant{}, ErrNotFound
}

// Save writes the next revision of t, or returns store.ErrConflict if another writer came first.
// It does not validate, nor claim a provider: see Registry.Apply.
func Save(ctx context.Context, s *store.Store, t Tenant) (Tenant, error) {
	value, err := json.Marshal(record{Format: format, Tenant: t})
	if err != nil {
		return Tenant{}, err
	}
	was := t.Revision
	t.Revision++
	return t, s.Swap(ctx, store.Item{Key: Key(s), Value: value, Version: t.Revision}, was)
}
