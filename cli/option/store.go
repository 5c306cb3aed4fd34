package option

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/rollcall/rollcall/cli/exit"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/dynamo"
	"github.com/rollcall/rollcall/shared/storage/store/sqlite"
)

// StoreFlags are the STORE of the command line.
type StoreFlags struct {
	Data  string `group:"Store" placeholder:"DIR" type:"path" help:"Folder of the SQLite store (default: your data folder)."`
	Table string `group:"Store" placeholder:"NAME" help:"DynamoDB table, reached with your AWS credentials."`
}

// Named reports whether the flags name a store.
func (f StoreFlags) Named() bool { return f.Data != "" || f.Table != "" }

// Open opens the named store, else the one in the user's data folder. The caller must call done.
func (f StoreFlags) Open(ctx context.Context) (table store.Table, done func(), err error) {
	if f.Data != "" && f.Table != "" {
		return nil, nil, exit.Usagef("--data and --table name two stores; give one")
	}
	if f.Table != "" {
		table, err := dynamo.Open(ctx, f.Table)
		return table, func() {}, err
	}
	folder, err := f.Folder()
	if err != nil {
		return nil, nil, err
	}
	db, err := sqlite.Open(ctx, folder)
	if err != nil {
		return nil, nil, err
	}
	return db, func() { _ = db.Close() }, nil
}

// Folder is where this machine's files go: the SQLite store and the token of serve.
func (f StoreFlags) Folder() (string, error) {
	if f.Data != "" {
		return f.Data, nil
	}
	return userDataFolder()
}

func userDataFolder() (string, error) {
	base := os.Getenv("XDG_DATA_HOME")
	var err error
	switch {
	case base != "":
	case runtime.GOOS == "windows" || runtime.GOOS == "darwin":
		base, err = os.UserConfigDir()
	default:
		base, err = os.UserHomeDir()
		base = filepath.Join(base, ".local", "share")
	}
	if err != nil {
		return "", fmt.Errorf("find your data folder (or name one with --data): %w", err)
	}
	return filepath.Join(base, "rollcall"), nil
}
