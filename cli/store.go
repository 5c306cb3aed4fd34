package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"runtime"

	"github.com/rollcall/rollcall/shared/store"
)

// storeFlags are the STORE of the command line.
type storeFlags struct {
	Data  string `group:"Store" placeholder:"DIR" type:"path" help:"Folder of the SQLite store (default: your data folder)."`
	Table string `group:"Store" placeholder:"NAME" help:"DynamoDB table, reached with your AWS credentials."`
}

func (f storeFlags) named() bool { return f.Data != "" || f.Table != "" }

// open opens the named store, else the one in the user's data folder. The caller must call done.
func (f storeFlags) open(ctx context.Context) (table store.Table, done func(), err error) {
	if f.Data != "" && f.Table != "" {
		return nil, nil, usagef("--data and --table name two stores; give one")
	}
	_ = ctx
	return nil, nil, errors.New("no store driver is linked")
}

// folder is where this machine's files go: the SQLite store and the token of serve.
func (f storeFlags) folder() (string, error) {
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

// localPerson is whom local calls, and the tokens made from the store directly, are for.
func localPerson() string {
	if current, err := user.Current(); err == nil && current.Username != "" {
		return current.Username
	}
	return "local"
}
