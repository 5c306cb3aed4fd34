// Package sqlite is the store driver for one machine. Several processes may share its file.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// FileName is the database inside a data folder.
const FileName = "rollcall.db"

const (
	schemaVersion = 1
	// lockWait is how long a write waits for another process's.
	lockWait   = 15 * time.Second
	maxReaders = 8
)

// Keys are blobs so that they sort by bytes. The value comes last so that reading the rest skips its pages.
const schema = `
CREATE TABLE items (
	pk BLOB NOT NULL, sk BLOB NOT NULL, version INTEGER NOT NULL, expires INTEGER, value BLOB,
	PRIMARY KEY (pk, sk)
);
CREATE INDEX items_by_expiry ON items (expires) WHERE expires IS NOT NULL;`

// Open opens the table in dir, and creates both if they are not there. Only the user may read them.
func Open(ctx context.Context, dir string) (*Table, error) { return OpenWithClock(ctx, dir, time.Now) }

// OpenWithClock is Open for a table whose items expire by now.
func OpenWithClock(ctx context.Context, dir string, now func() time.Time) (*Table, error) {
	path, err := filepath.Abs(filepath.Join(dir, FileName))
	if err == nil {
		err = createPrivate(path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the data folder %s: %w", dir, err)
	}
	t := &Table{now: now, writing: make(chan struct{}, 1)}
	if err := t.connect(ctx, path); err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", path, errors.Join(err, t.Close()))
	}
	return t, nil
}

// createPrivate never opens an existing file: closing it would drop this process's SQLite locks on it.
func createPrivate(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, os.ErrExist) {
		if staysEmpty(path) {
			slog.Warn("the database file is empty, so this is a new store: if it held data, stop and restore a backup", "file", path)
		}
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

// staysEmpty waits a little, since another process may have only just created the file.
func staysEmpty(path string) bool {
	for range 50 {
		if info, err := os.Stat(path); err != nil || info.Size() > 0 {
			return false
		}
		time.Sleep(10 * time.Millisecond)
	}
	return true
}

func (t *Table) connect(ctx context.Context, path string) (err error) {
	if t.readers, err = pool(path, maxReaders, "query_only(1)"); err != nil {
		return err
	}
	if t.quick, err = pool(path, 1, "synchronous(NORMAL)"); err != nil {
		return err
	}
	if t.durable, err = pool(path, 1, "synchronous(FULL)"); err != nil {
		return err
	}
	// SQLite does not wait for the lock that turning on WAL needs, so two first opens must take turns here.
	pause := backoff.NewExponentialBackOff()
	pause.InitialInterval = 10 * time.Millisecond
	_, err = backoff.Retry(ctx, func() (struct{}, error) {
		err := t.migrate(ctx)
		if failure, ok := errors.AsType[*driver.Error](err); err == nil || ok && failure.Code()&0xff == codes.SQLITE_BUSY {
			return struct{}{}, err
		}
		return struct{}{}, backoff.Permanent(err)
	}, backoff.WithBackOff(pause), backoff.WithMaxElapsedTime(lockWait))
	return err
}

func pool(path string, connections int, pragma string) (*sql.DB, error) {
	options := url.Values{
		"_txlock": {"immediate"},
		"_pragma": {fmt.Sprintf("busy_timeout(%d)", lockWait.Milliseconds()), "journal_size_limit(33554432)", pragma},
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode()}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db, nil
}

func (t *Table) migrate(ctx context.Context) error {
	if _, err := t.quick.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	return transact(ctx, t.quick, nil, func(tx *sql.Tx) error {
		var found int
		if err := tx.QueryRowContext(ctx, "PRAGMA user_version").Scan(&found); err != nil {
			return err
		}
		if found > schemaVersion {
			return fmt.Errorf("it has format %d and this release reads up to %d: upgrade Rollcall", found, schemaVersion)
		}
		if found == schemaVersion {
			return nil
		}
		_, err := tx.ExecContext(ctx, fmt.Sprintf("%s PRAGMA user_version = %d", schema, schemaVersion))
		return err
	})
}

// Close releases the file.
func (t *Table) Close() error {
	var err error
	for _, db := range []*sql.DB{t.readers, t.quick, t.durable} {
		if db != nil {
			err = errors.Join(err, db.Close())
		}
	}
	return err
}

func transact(ctx context.Context, db *sql.DB, options *sql.TxOptions, work func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, options)
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback() // The first error is the one that explains.
		return err
	}
	return tx.Commit()
}
