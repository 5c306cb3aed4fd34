package sqlite

import (
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/storetest"
)

var counter = store.Key{Partition: "tenant#limits#", Sort: "calls"}

func open(t *testing.T, dir string, now func() time.Time) *Table {
	t.Helper()
	table, err := OpenWithClock(t.Context(), dir, now)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = table.Close() })
	return table
}

func TestContract(t *testing.T) {
	storetest.Run(t, func(t *testing.T, now func() time.Time) store.Table { return open(t, t.TempDir(), now) })
}

func TestHandlesShareANewFile(t *testing.T) {
	const handles, adds = 6, 10
	dir := filepath.Join(t.TempDir(), "my data #1 100%", "é")
	var group sync.WaitGroup
	for range handles {
		group.Go(func() {
			table, err := Open(t.Context(), dir)
			if err != nil {
				t.Error(err)
				return
			}
			defer table.Close()
			for range adds {
				if _, err := table.Add(t.Context(), counter, 1, time.Time{}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	if sum, err := open(t, dir, time.Now).Add(t.Context(), counter, 0, time.Time{}); err != nil || sum != handles*adds {
		t.Errorf("the counter is %d, %v", sum, err)
	}
	files, _ := filepath.Glob(filepath.Join(dir, FileName+"*"))
	if len(files) == 0 {
		t.Fatal("the database is not in its folder")
	}
	for _, file := range files {
		if info, err := os.Stat(file); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("%s is not private: %v", file, err)
		}
	}
}

func TestUnusableFilesAreNamedAndLeftAlone(t *testing.T) {
	newer := t.TempDir()
	if _, err := open(t, newer, time.Now).quick.Exec("PRAGMA user_version = 2"); err != nil {
		t.Fatal(err)
	}
	other, content := t.TempDir(), strings.Repeat("not a database\n", 100)
	file := filepath.Join(other, FileName)
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	for dir, want := range map[string]string{newer: "upgrade Rollcall", other: "not a database", file: "data folder"} {
		if _, err := Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), dir) {
			t.Errorf("opening %s gave %v, want %q", dir, err, want)
		}
	}
	if after, _ := os.ReadFile(file); string(after) != content {
		t.Error("the file was changed")
	}
}

func TestExpiredRowsAreDeleted(t *testing.T) {
	now := time.Now()
	table := open(t, t.TempDir(), func() time.Time { return now })
	for _, sort := range []string{"first", "second"} {
		if err := table.Put(t.Context(), store.Item{Key: store.Key{Partition: "p", Sort: sort}, Expires: now.Add(time.Second)}); err != nil {
			t.Fatal(err)
		}
		now = now.Add(sweepEvery)
	}
	var rows int
	if err := table.readers.QueryRow("SELECT count(*) FROM items").Scan(&rows); err != nil || rows != 1 {
		t.Errorf("%d rows are left, %v", rows, err)
	}
}

func TestOnlyAFileThatWasTruncatedOpensWithAWarning(t *testing.T) {
	var log strings.Builder
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	dir := t.TempDir()
	for range 2 {
		if err := open(t, dir, time.Now).Close(); err != nil || log.Len() > 0 {
			t.Fatal(err, log.String())
		}
	}
	if err := os.Truncate(filepath.Join(dir, FileName), 0); err != nil {
		t.Fatal(err)
	}
	if open(t, dir, time.Now); !strings.Contains(log.String(), "level=WARN") || !strings.Contains(log.String(), FileName) {
		t.Errorf("the log has %q", log.String())
	}
}
