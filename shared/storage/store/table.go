// Package store is the one narrow table that Rollcall keeps everything in, and the handle that
// binds it to a tenant. Drivers live in sub-packages and pass the suite in storetest.
package store

import (
	"context"
	"errors"
	"time"
)

// MaxValueBytes leaves room for keys within DynamoDB's 400 KB item, even in emulators that count the
// value in base64. Every driver enforces it.
const MaxValueBytes = 300_000

var (
	// ErrConflict is a Swap that found another version than the one it was given.
	ErrConflict = errors.New("the item was changed by another writer")
	// ErrTooLarge is a value over MaxValueBytes.
	ErrTooLarge = errors.New("the item is too large")
	// ErrUnavailable wraps every failure of the backend.
	ErrUnavailable = errors.New("the store is unavailable")
)

// AnyOlder stands in a Swap for every version below the item's, and for none. It spares reading what is written over.
const AnyOlder = -1

// Key addresses an item. Sort is never empty.
type Key struct {
	Partition string
	Sort      string
}

// Item is a value under a key.
type Item struct {
	Key
	Value []byte
	// Version is chosen by the writer and compared by Swap. For a counter it is the count.
	Version int64
	// Expires, unless zero, is the second from which the item counts as absent.
	Expires time.Time
}

// Range selects items of one partition by their sort keys.
type Range struct {
	Partition string
	// Prefix is what the keys start with, and From the least of them. A range has at most one of the two.
	Prefix     string
	From       string
	Descending bool
	// Limit is the most items to return; zero returns all.
	Limit int
}

// Table is what a driver provides. Reads are strongly consistent and never return an expired item.
// A call takes any number of keys, and either does all its work or returns an error.
type Table interface {
	// Get returns the items that exist, in any order.
	Get(ctx context.Context, keys ...Key) ([]Item, error)
	// Query returns a range in the byte order of its sort keys.
	Query(ctx context.Context, r Range) ([]Item, error)
	// Put writes items whatever was there. It is not atomic: after an error, any of them may be written.
	Put(ctx context.Context, items ...Item) error
	// Swap writes item if the stored version is was, where 0 stands for absent. See also AnyOlder.
	// After ErrConflict nothing was written. After ErrUnavailable the item may have been.
	Swap(ctx context.Context, item Item, was int64) error
	// Add atomically adds delta to a counter, which starts at 0, and returns the sum.
	Add(ctx context.Context, key Key, delta int64, expires time.Time) (int64, error)
	// Delete removes the items that exist.
	Delete(ctx context.Context, keys ...Key) error
}
