package tenant

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/storage/store"
)

// namePrefix starts the directory's items that lead from a tenant's name to its id.
const namePrefix = "name#"

const idLength = 16

// Registry is the operator's list of tenants.
type Registry struct {
	open store.Opener
}

// NewRegistry keeps the list under store.Directory, which open must be able to give.
func NewRegistry(open store.Opener) *Registry { return &Registry{open: open} }

// Create makes an empty tenant under a new random id.
func (r *Registry) Create(ctx context.Context, name string, now time.Time) (Tenant, error) {
	if !ValidName(name) {
		return Tenant{}, fmt.Errorf("%q cannot name a tenant: use up to 63 lower-case letters, digits and inner hyphens", name)
	}
	taken := fmt.Errorf("tenant %s already exists", name)
	if name == DefaultName {
		return Tenant{}, taken
	}
	directory, err := r.open(ctx, store.Directory)
	if err != nil {
		return Tenant{}, err
	}
	created := Tenant{ID: strings.ToLower(rand.Text()[:idLength]), Name: name, Created: now.UTC().Truncate(time.Second)}
	s, err := r.open(ctx, created.ID)
	if err != nil {
		return Tenant{}, err
	}
	// The record comes first: if we stop halfway, the name is still free.
	if created, err = Save(ctx, s, created); err != nil {
		return Tenant{}, err
	}
	err = directory.Swap(ctx, store.Item{Key: nameKey(directory, name), Value: []byte(created.ID), Version: 1}, 0)
	if errors.Is(err, store.ErrConflict) {
		return Tenant{}, errors.Join(taken, s.Delete(ctx, Key(s)))
	}
	return created, err
}

// Find returns the tenant with a name, or ErrNotFound.
func (r *Registry) Find(ctx context.Context, name string) (Tenant, error) {
	if name == DefaultName {
		return r.load(ctx, DefaultID, name)
	}
	if !ValidName(name) {
		return Tenant{}, fmt.Errorf("%w: %.70q", ErrNotFound, name)
	}
	directory, err := r.open(ctx, store.Directory)
	if err != nil {
		return Tenant{}, err
	}
	items, err := directory.Get(ctx, nameKey(directory, name))
	if err != nil {
		return Tenant{}, err
	}
	if len(items) == 0 {
		return Tenant{}, fmt.Errorf("%w: %s", ErrNotFound, name)
	}
	return r.load(ctx, string(items[0].Value), name)
}

func (r *Registry) load(ctx context.Context, id, name string) (Tenant, error) {
	s, err := r.open(ctx, id)
	if err != nil {
		return Tenant{}, err
	}
	found, err := Load(ctx, s)
	if errors.Is(err, ErrNotFound) {
		// A deletion stopped just before its last step.
		return Tenant{ID: id, Name: name, Deleting: true}, nil
	}
	return found, err
}

// List returns every tenant, by name.
func (r *Registry) List(ctx context.Context) ([]Tenant, error) {
	directory, err := r.open(ctx, store.Directory)
	if err != nil {
		return nil, err
	}
	items, err := directory.Query(ctx, store.Range{Partition: directory.Partition(store.Settings, ""), Prefix: namePrefix})
	if err != nil {
		return nil, err
	}
	items = append(items, store.Item{Key: nameKey(directory, DefaultName), Value: []byte(DefaultID)})
	tenants := make([]Tenant, len(items))
	for i, item := range items {
		if tenants[i], err = r.load(ctx, string(item.Value), strings.TrimPrefix(item.Sort, namePrefix)); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(tenants, func(a, b Tenant) int { return strings.Compare(a.Name, b.Name) })
	return tenants, nil
}

// Apply replaces a tenant's settings, its provider included.
func (r *Registry) Apply(ctx context.Context, t Tenant, settings Settings) (Tenant, error) {
	if t.Deleting {
		return Tenant{}, fmt.Errorf("tenant %s is being deleted", t.Name)
	}
	s, err := r.open(ctx, t.ID)
	if err != nil {
		return Tenant{}, err
	}
	if settings.Provider != nil {
		if err := r.claim(ctx, *settings.Provider, t.ID); err != nil {
			return Tenant{}, err
		}
	}
	t.Settings = settings
	if t, err = Save(ctx, s, t); err != nil {
		return Tenant{}, err
	}
	return t, r.release(ctx, t.ID, settings.Provider)
}

// Delete removes a tenant and all its data. Its credentials stop working at the first step and
// its name goes at the last, so a deletion that fails can be run again.
// removeCatalog deletes the partitions that only ingest knows.
func (r *Registry) Delete(ctx context.Context, t Tenant, removeCatalog func(ctx context.Context, tenantID string) error) error {
	if t.ID == DefaultID {
		return errors.New("the tenant default always exists; remove its clusters and tokens instead")
	}
	s, err := r.open(ctx, t.ID)
	if err != nil {
		return err
	}
	t.Deleting = true
	if _, err := Save(ctx, s, t); err != nil {
		return err
	}
	if err := removeCatalog(ctx, t.ID); err != nil {
		return err
	}
	for _, class := range store.Classes {
		if err := emptyClass(ctx, s, class); err != nil {
			return err
		}
	}
	if err := r.release(ctx, t.ID, nil); err != nil {
		return err
	}
	directory, err := r.open(ctx, store.Directory)
	if err != nil {
		return err
	}
	return directory.Delete(ctx, nameKey(directory, t.Name))
}

// emptyClass works in pages, because an audit log can be far larger than memory.
func emptyClass(ctx context.Context, s *store.Store, class store.Class) error {
	const page = 1000
	for {
		items, err := s.Query(ctx, store.Range{Partition: s.Partition(class, ""), Limit: page})
		if err != nil || len(items) == 0 {
			return err
		}
		keys := make([]store.Key, len(items))
		for i, item := range items {
			keys[i] = item.Key
		}
		if err := s.Delete(ctx, keys...); err != nil {
			return err
		}
	}
}

func nameKey(directory *store.Store, name string) store.Key {
	return directory.Key(store.Settings, namePrefix+name)
}
