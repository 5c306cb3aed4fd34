package sqlite

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/storage/store"
)

func TestABackupReplacesEvenADamagedStoreAndNothingElseDoes(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, live, damaged := t.Context(), t.TempDir(), t.TempDir()
	item := store.Item{Key: store.Key{Partition: "p", Sort: "s"}, Value: bytes.Repeat([]byte("kept"), 5000)}
	table, err := Open(ctx, live)
	check(err)
	defer table.Close()
	check(table.Put(ctx, item))
	var backup bytes.Buffer
	check(Backup(ctx, live, &backup))
	if err := Backup(ctx, t.TempDir(), &backup); err == nil {
		t.Error("an empty folder has a backup")
	}

	check(os.WriteFile(filepath.Join(damaged, FileName), []byte("not a database"), 0o600))
	whole := backup.String()
	for name, bad := range map[string]string{
		"empty": "", "text": "error: no such pod\n", "a byte short": whole[:len(whole)-1], "half": whole[:len(whole)/2],
		"with a message after": whole + "command terminated\n", "through a terminal": strings.ReplaceAll(whole, "\n", "\r\n"),
	} {
		if err := StageRestore(ctx, damaged, strings.NewReader(bad)); err == nil {
			t.Fatalf("%s: it is taken for a backup", name)
		}
	}
	if replaced, err := FinishRestore(damaged, time.Now()); replaced != "" || err != nil {
		t.Fatalf("with nothing staged it gives %q, %v", replaced, err)
	}

	check(StageRestore(ctx, damaged, &backup))
	replaced, err := FinishRestore(damaged, time.Now())
	check(err)
	if old, _ := os.ReadFile(filepath.Join(replaced, FileName)); string(old) != "not a database" {
		t.Error("the old store is lost")
	}
	restored, err := Open(ctx, damaged)
	check(err)
	defer restored.Close()
	if items, err := restored.Get(ctx, item.Key); err != nil || len(items) != 1 || !bytes.Equal(items[0].Value, item.Value) {
		t.Errorf("got %d items, %v", len(items), err)
	}
}
