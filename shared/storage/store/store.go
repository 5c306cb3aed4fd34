package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

// Class is the second part of a partition key, so that IAM can grant by kind of data.
type Class string

// The classes of data.
const (
	Catalog   Class = "catalog"
	Settings  Class = "settings"
	Tokens    Class = "tokens"
	Limits    Class = "limits"
	Audit     Class = "audit"
	Marks     Class = "marks"
	Proposals Class = "proposals"
)

// Classes lists every class. Only Catalog has partitions other than its unnamed one,
// which lets a tenant be deleted without a scan.
var Classes = []Class{Catalog, Settings, Tokens, Limits, Audit, Marks, Proposals}

// Directory stands in the place of a tenant id for the operator's list of tenants.
const Directory = "directory"

// ErrForeignKey is a key outside the tenant that a Store is bound to. It is always a bug.
var ErrForeignKey = errors.New("the key belongs to another tenant")

// Opener gives a tenant's store. On AWS its credentials reach that tenant's keys alone.
type Opener func(ctx context.Context, tenantID string) (*Store, error)

// Shared opens every tenant on the same table.
func Shared(table Table) Opener {
	return func(_ context.Context, tenantID string) (*Store, error) { return Bind(table, tenantID) }
}

// Store is a Table that refuses the keys of all tenants but one.
type Store struct {
	table  Table
	tenant string
}

// Bind limits table to one tenant.
func Bind(table Table, tenantID string) (*Store, error) {
	if tenantID == "" || strings.ContainsAny(tenantID, "#*?$") {
		return nil, fmt.Errorf("%q is not a tenant id", tenantID)
	}
	return &Store{table: table, tenant: tenantID}, nil
}

// Tenant is the id that the store is bound to.
func (s *Store) Tenant() string { return s.tenant }

// Partition is the key of one of a class's partitions. The name is usually empty.
func (s *Store) Partition(class Class, name string) string {
	return s.tenant + "#" + string(class) + "#" + nameEscaper.Replace(name)
}

// nameEscaper keeps a cluster called "x#tokens#" from matching IAM's pattern for another class.
var nameEscaper = strings.NewReplacer("%", "%25", "#", "%23")

// Key addresses an item in a class's unnamed partition.
func (s *Store) Key(class Class, sort string) Key {
	return Key{Partition: s.Partition(class, ""), Sort: sort}
}

func (s *Store) own(keys ...Key) error {
	for _, key := range keys {
		if !strings.HasPrefix(key.Partition, s.tenant+"#") {
			return ErrForeignKey
		}
	}
	return nil
}

// Get implements Table.
func (s *Store) Get(ctx context.Context, keys ...Key) ([]Item, error) {
	if err := s.own(keys...); err != nil {
		return nil, err
	}
	return s.table.Get(ctx, keys...)
}

// Query implements Table.
func (s *Store) Query(ctx context.Context, r Range) ([]Item, error) {
	if err := s.own(Key{Partition: r.Partition}); err != nil {
		return nil, err
	}
	return s.table.Query(ctx, r)
}

// Put implements Table.
func (s *Store) Put(ctx context.Context, items ...Item) error {
	for _, item := range items {
		if err := s.own(item.Key); err != nil {
			return err
		}
	}
	return s.table.Put(ctx, items...)
}

// Swap implements Table.
func (s *Store) Swap(ctx context.Context, item Item, was int64) error {
	if err := s.own(item.Key); err != nil {
		return err
	}
	return s.table.Swap(ctx, item, was)
}

// Add implements Table.
func (s *Store) Add(ctx context.Context, key Key, delta int64, expires time.Time) (int64, error) {
	if err := s.own(key); err != nil {
		return 0, err
	}
	return s.table.Add(ctx, key, delta, expires)
}

// Delete implements Table.
func (s *Store) Delete(ctx context.Context, keys ...Key) error {
	if err := s.own(keys...); err != nil {
		return err
	}
	return s.table.Delete(ctx, keys...)
}
