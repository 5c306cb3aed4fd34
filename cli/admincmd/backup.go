package admincmd

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/rollcall/rollcall/cli/exit"
	"github.com/rollcall/rollcall/cli/option"
	"github.com/rollcall/rollcall/cli/render"
	"github.com/rollcall/rollcall/shared/storage/store/sqlite"
)

// dataFlag is option.StoreFlags for the commands that know only SQLite.
type dataFlag struct {
	Data string `placeholder:"DIR" type:"path" help:"Folder of the SQLite store (default: your data folder)."`
}

func (f dataFlag) folder() (string, error) { return option.StoreFlags{Data: f.Data}.Folder() }

// Backup is 'rollcall backup'.
type Backup struct {
	File string `arg:"" help:"The file to write; - is standard output."`
	dataFlag
}

func (*Backup) Help() string {
	return `The copy is consistent even while serve runs, and holds every tenant.

Examples:

  rollcall backup rollcall-backup.db --data /var/lib/rollcall
  kubectl -n rollcall exec deploy/rollcall -- /rollcall backup - > rollcall-backup.db`
}

func (c *Backup) Run(ctx context.Context, term *render.Terminal) error {
	folder, err := c.folder()
	if err != nil {
		return err
	}
	if c.File == "-" {
		if term.Width() > 0 {
			return exit.Usagef("a backup is binary, and a terminal would spoil it: name a file, or leave -t out of kubectl exec")
		}
		return sqlite.Backup(ctx, folder, term.Out)
	}
	store, _ := os.Stat(filepath.Join(folder, sqlite.FileName))
	if target, err := os.Stat(c.File); err == nil && os.SameFile(store, target) {
		return exit.Usagef("%s is the store itself; name another file", c.File)
	}
	// An earlier backup under this name stays whole until the new one is.
	file, err := os.CreateTemp(filepath.Dir(c.File), filepath.Base(c.File)+".partial-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(sqlite.Backup(ctx, folder, file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), c.File)
}

// Restore is 'rollcall restore'.
type Restore struct {
	File string `arg:"" help:"What backup wrote; - is standard input."`
	dataFlag
}

func (*Restore) Help() string {
	return `The backup is checked now, and takes the store's place when serve next starts.

Example:

  kubectl -n rollcall exec -i deploy/rollcall -- /rollcall restore - < rollcall-backup.db
  kubectl -n rollcall rollout restart deploy/rollcall`
}

func (c *Restore) Run(ctx context.Context, term *render.Terminal) error {
	folder, err := c.folder()
	if err != nil {
		return err
	}
	backup := term.In
	if c.File != "-" {
		file, err := os.Open(c.File)
		if err != nil {
			return err
		}
		defer file.Close()
		backup = file
	}
	if err := sqlite.StageRestore(ctx, folder, backup); err != nil {
		return err
	}
	term.Notef("The backup is whole. It replaces the store in %s when 'rollcall serve' next starts.", folder)
	return nil
}
