package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/rollcall/rollcall/cli/exit"
	"github.com/rollcall/rollcall/cli/render"
	"github.com/rollcall/rollcall/shared/storage/store/sqlite"
)

// dataFlag is storeFlags for the commands that know only SQLite.
type dataFlag struct {
	Data string `placeholder:"DIR" type:"path" help:"Folder of the SQLite store (default: your data folder)."`
}

func (f dataFlag) folder() (string, error) { return storeFlags{Data: f.Data}.folder() }

type backupCommand struct {
	File string `arg:"" help:"The file to write; - is standard output."`
	dataFlag
}

func (*backupCommand) Help() string {
	return `The copy is consistent even while serve runs, and holds every tenant.

Examples:

  rollcall backup rollcall-backup.db --data /var/lib/rollcall
  kubectl -n rollcall exec deploy/rollcall -- /rollcall backup - > rollcall-backup.db`
}

func (c *backupCommand) Run(ctx context.Context, term *render.Terminal) error {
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

type restoreCommand struct {
	File string `arg:"" help:"What backup wrote; - is standard input."`
	dataFlag
}

func (*restoreCommand) Help() string {
	return `The backup is checked now, and takes the store's place when serve next starts.

Example:

  kubectl -n rollcall exec -i deploy/rollcall -- /rollcall restore - < rollcall-backup.db
  kubectl -n rollcall rollout restart deploy/rollcall`
}

func (c *restoreCommand) Run(ctx context.Context, term *render.Terminal) error {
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

// finishRestore puts what restore has left in the store's place.
func (f storeFlags) finishRestore(term *render.Terminal) error {
	folder, _ := f.folder() // Opening the store says what is wrong with the folder.
	if folder == "" || f.Table != "" {
		return nil
	}
	replaced, err := sqlite.FinishRestore(folder, time.Now())
	if err != nil {
		return fmt.Errorf("restoring the backup in %s: %w", folder, err)
	}
	if replaced != "" {
		term.Notef("Restored a backup. The store that it replaced is in %s.", replaced)
	}
	return nil
}
