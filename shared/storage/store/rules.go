package store

import (
	"errors"
	"fmt"
	"time"
	"unicode/utf8"
)

// DynamoDB's limits on keys, which every driver enforces so that data can live in any of them.
const (
	MaxPartitionBytes = 2048
	MaxSortBytes      = 1024
)

// ErrBadKey is a write under a key that is empty, too long or not UTF-8.
// Reads and deletes treat such a key as absent, because users' text may end up in one.
var ErrBadKey = errors.New("the key is empty, too long or not UTF-8")

// Valid reports whether an item can be stored under k.
func (k Key) Valid() bool {
	return fits(k.Partition, MaxPartitionBytes) && fits(k.Sort, MaxSortBytes)
}

// Valid reports whether any key can lie in r.
func (r Range) Valid() bool {
	return fits(r.Partition, MaxPartitionBytes) && (r.Prefix+r.From == "" || fits(r.Prefix+r.From, MaxSortBytes))
}

func fits(part string, maxBytes int) bool {
	return part != "" && len(part) <= maxBytes && utf8.ValidString(part)
}

// Expired reports whether the item counts as absent at now.
func (i Item) Expired(now time.Time) bool {
	return !i.Expires.IsZero() && i.Expires.Unix() <= now.Unix()
}

// Replaces reports whether a Swap that was given a version may write the item over the stored one.
func (i Item) Replaces(stored, was int64) bool {
	return stored == was || was == AnyOlder && stored < i.Version
}

// CheckWrite is what a driver calls before it writes anything.
func CheckWrite(items ...Item) error {
	for _, item := range items {
		if !item.Valid() {
			return ErrBadKey
		}
		if len(item.Value) > MaxValueBytes {
			return fmt.Errorf("%w: %d bytes, and the limit is %d", ErrTooLarge, len(item.Value), MaxValueBytes)
		}
	}
	return nil
}

// DistinctKeys returns the valid keys, each once.
func DistinctKeys(keys []Key) []Key {
	seen := make(map[Key]bool, len(keys))
	distinct := make([]Key, 0, len(keys))
	for _, key := range keys {
		if key.Valid() && !seen[key] {
			seen[key] = true
			distinct = append(distinct, key)
		}
	}
	return distinct
}

// Unavailable marks a backend's failure as ErrUnavailable, and keeps its cause for the log.
func Unavailable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}
