package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/rollcall/rollcall/shared/storage/store"
)

const (
	selectLive = "SELECT sk, version, expires, value FROM items WHERE pk = ? AND (expires IS NULL OR expires > ?) "
	sweepEvery = time.Minute
)

// Table implements store.Table. A write outlasts the process once it has returned.
type Table struct {
	now     func() time.Time
	readers *sql.DB
	// Swap and Delete commit pushes and end tokens, so they use durable, which flushes them and all earlier
	// writes to disk. Every question counts and audits through Add and Put, which use quick and do not wait.
	quick, durable *sql.DB

	// writing queues this process's writers, which SQLite would make poll. It guards swept.
	writing chan struct{}
	swept   time.Time
}

// Get implements store.Table.
func (t *Table) Get(ctx context.Context, keys ...store.Key) ([]store.Item, error) {
	var items []store.Item
	err := transact(ctx, t.readers, &sql.TxOptions{ReadOnly: true}, func(tx *sql.Tx) error {
		for _, key := range store.DistinctKeys(keys) {
			item, err := t.live(ctx, tx, key)
			if err != nil {
				return err
			}
			if item.Key == key {
				items = append(items, item)
			}
		}
		return nil
	})
	if err != nil {
		return nil, store.Unavailable(err)
	}
	return items, nil
}

// Query implements store.Table.
func (t *Table) Query(ctx context.Context, r store.Range) ([]store.Item, error) {
	if !r.Valid() {
		return nil, nil
	}
	order, limit := "ASC", -1
	if r.Descending {
		order = "DESC"
	}
	if r.Limit > 0 {
		limit = r.Limit
	}
	// No key is empty or holds the byte 0xff, so these bounds hold exactly the keys with the prefix.
	from, to := max(r.Prefix, r.From, "\x00"), r.Prefix+"\xff"
	rows, err := t.readers.QueryContext(ctx, selectLive+"AND sk >= ? AND sk < ? ORDER BY sk "+order+" LIMIT ?",
		[]byte(r.Partition), t.now().Unix(), []byte(from), []byte(to), limit)
	if err != nil {
		return nil, store.Unavailable(err)
	}
	defer rows.Close()
	var items []store.Item
	for rows.Next() {
		item, err := scanItem(r.Partition, rows.Scan)
		if err != nil {
			return nil, store.Unavailable(err)
		}
		items = append(items, item)
	}
	if err := rows.Err(); err != nil {
		return nil, store.Unavailable(err)
	}
	return items, nil
}

// Put implements store.Table.
func (t *Table) Put(ctx context.Context, items ...store.Item) error {
	if err := store.CheckWrite(items...); err != nil {
		return err
	}
	return t.write(ctx, t.quick, func(tx *sql.Tx) error {
		for _, item := range items {
			if err := set(ctx, tx, item); err != nil {
				return err
			}
		}
		return nil
	})
}

// Swap implements store.Table.
func (t *Table) Swap(ctx context.Context, item store.Item, was int64) error {
	if err := store.CheckWrite(item); err != nil {
		return err
	}
	return t.write(ctx, t.durable, func(tx *sql.Tx) error {
		stored, err := t.live(ctx, tx, item.Key)
		if err != nil {
			return err
		}
		if !item.Replaces(stored.Version, was) {
			return store.ErrConflict
		}
		return set(ctx, tx, item)
	})
}

// Add implements store.Table.
func (t *Table) Add(ctx context.Context, key store.Key, delta int64, expires time.Time) (int64, error) {
	if !key.Valid() {
		return 0, store.ErrBadKey
	}
	var sum int64
	err := t.write(ctx, t.quick, func(tx *sql.Tx) error {
		stored, err := t.live(ctx, tx, key)
		if err != nil {
			return err
		}
		sum = stored.Version + delta
		return set(ctx, tx, store.Item{Key: key, Value: stored.Value, Version: sum, Expires: expires})
	})
	return sum, err
}

// Delete implements store.Table.
func (t *Table) Delete(ctx context.Context, keys ...store.Key) error {
	return t.write(ctx, t.durable, func(tx *sql.Tx) error {
		for _, key := range store.DistinctKeys(keys) {
			if _, err := tx.ExecContext(ctx, "DELETE FROM items WHERE pk = ? AND sk = ?", []byte(key.Partition), []byte(key.Sort)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (t *Table) write(ctx context.Context, db *sql.DB, work func(*sql.Tx) error) error {
	select {
	case t.writing <- struct{}{}:
		defer func() { <-t.writing }()
	case <-ctx.Done():
		return store.Unavailable(ctx.Err())
	}
	err := transact(ctx, db, nil, func(tx *sql.Tx) error {
		if err := work(tx); err != nil {
			return err
		}
		return t.sweep(ctx, tx)
	})
	if errors.Is(err, store.ErrConflict) {
		return err
	}
	return store.Unavailable(err)
}

func (t *Table) sweep(ctx context.Context, tx *sql.Tx) error {
	now := t.now()
	if now.Sub(t.swept) < sweepEvery {
		return nil
	}
	t.swept = now
	_, err := tx.ExecContext(ctx, "DELETE FROM items WHERE expires <= ?", now.Unix())
	return err
}

// live returns the zero item for an absent key.
func (t *Table) live(ctx context.Context, tx *sql.Tx, key store.Key) (store.Item, error) {
	row := tx.QueryRowContext(ctx, selectLive+"AND sk = ?", []byte(key.Partition), t.now().Unix(), []byte(key.Sort))
	item, err := scanItem(key.Partition, row.Scan)
	if errors.Is(err, sql.ErrNoRows) {
		return store.Item{}, nil
	}
	return item, err
}

func scanItem(partition string, scan func(...any) error) (store.Item, error) {
	item := store.Item{Key: store.Key{Partition: partition}}
	var expires sql.NullInt64
	err := scan(&item.Sort, &item.Version, &expires, &item.Value)
	if expires.Valid {
		item.Expires = time.Unix(expires.Int64, 0).UTC()
	}
	return item, err
}

func set(ctx context.Context, tx *sql.Tx, item store.Item) error {
	expires := sql.NullInt64{Int64: item.Expires.Unix(), Valid: !item.Expires.IsZero()}
	_, err := tx.ExecContext(ctx, `INSERT INTO items (pk, sk, version, expires, value) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET version = excluded.version, expires = excluded.expires, value = excluded.value`,
		[]byte(item.Partition), []byte(item.Sort), item.Version, expires, item.Value)
	return err
}
