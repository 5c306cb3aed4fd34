package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// stagedName is a checked backup that waits in the data folder for FinishRestore.
const stagedName = FileName + ".restore"

// Backup writes a consistent copy of the store in dir, which may be in use. The copy is a SQLite file.
func Backup(ctx context.Context, dir string, to io.Writer) error {
	path, err := filepath.Abs(filepath.Join(dir, FileName))
	if err != nil {
		return err
	}
	// Opening would make an empty store, and a backup of that would hide a mistyped folder.
	if _, err := os.Stat(path); err != nil {
		return fmt.Errorf("there is no store in %s: %w", dir, err)
	}
	return withScratchFile(dir, func(scratch string) error {
		db, err := pool(path, 1, "synchronous(NORMAL)")
		if err != nil {
			return err
		}
		_, err = db.ExecContext(ctx, "VACUUM INTO ?", scratch)
		if err := errors.Join(err, db.Close()); err != nil {
			return fmt.Errorf("copying %s: %w", path, err)
		}
		copied, err := os.Open(scratch)
		if err != nil {
			return err
		}
		defer copied.Close()
		_, err = io.Copy(to, copied)
		return err
	})
}

// StageRestore checks a backup and leaves it in dir. The store stays as it is until FinishRestore,
// because a running server would go on answering from its caches.
func StageRestore(ctx context.Context, dir string, from io.Reader) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return withScratchFile(dir, func(scratch string) error {
		file, err := os.OpenFile(scratch, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		size, err := io.Copy(file, from)
		if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
			return err
		}
		if err := checkBackup(ctx, scratch, size); err != nil {
			return fmt.Errorf("this is not a whole backup of Rollcall, so nothing was changed: %w", err)
		}
		return os.Rename(scratch, filepath.Join(dir, stagedName))
	})
}

func checkBackup(ctx context.Context, path string, size int64) error {
	db, err := pool(path, 1, "query_only(1)")
	if err != nil {
		return err
	}
	defer db.Close()
	var verdict string
	var version, wholeSize, tables int64
	err = db.QueryRowContext(ctx, `SELECT integrity_check, user_version, page_count * page_size,
		(SELECT count(*) FROM sqlite_schema WHERE name = 'items')
		FROM pragma_integrity_check, pragma_user_version, pragma_page_count, pragma_page_size`).Scan(&verdict, &version, &wholeSize, &tables)
	switch {
	case err != nil:
		return err
	case verdict != "ok":
		return errors.New(verdict)
	case version == 0 || tables == 0:
		return errors.New("it holds no store")
	case size != wholeSize:
		return fmt.Errorf("it has %d bytes, and should have %d", size, wholeSize)
	case version > schemaVersion:
		return fmt.Errorf("it has format %d and this release reads up to %d", version, schemaVersion)
	}
	return nil
}

// FinishRestore puts a staged backup in the store's place, and returns the folder that it moved the
// old store to. With nothing staged it returns "". Call it before Open; if it is cut short, call it again.
func FinishRestore(dir string, now time.Time) (replaced string, err error) {
	staged := filepath.Join(dir, stagedName)
	if info, _ := os.Stat(staged); info == nil {
		return "", nil // If the folder cannot be read, Open says so.
	}
	if replaced, err = os.MkdirTemp(dir, "replaced-"+now.UTC().Format("20060102T150405")+"-"); err != nil {
		return "", err
	}
	// A log that stayed behind would be replayed into the backup.
	for _, name := range []string{FileName + "-shm", FileName + "-wal", FileName} {
		if err := os.Rename(filepath.Join(dir, name), filepath.Join(replaced, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return replaced, os.Rename(staged, filepath.Join(dir, FileName))
}

// withScratchFile lends an empty private file in dir, which in a pod is the only place with room.
func withScratchFile(dir string, use func(path string) error) error {
	folder, err := os.MkdirTemp(dir, "scratch-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	path, err := filepath.Abs(filepath.Join(folder, FileName))
	if err == nil {
		err = createPrivate(path)
	}
	if err != nil {
		return err
	}
	return use(path)
}
