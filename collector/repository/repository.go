// Package repository reads a checkout, a plain folder or an export of Backstage's catalog into a
// snapshot. What is wrong with one file becomes a finding, and the rest still loads.
package repository

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/model/backstage"
	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Options are the same for every way of loading. The zero value works.
type Options struct {
	// Name is the source's. It defaults to the last part of the remote, else of the path.
	Name string
	// Remote overrides the checkout's origin.
	Remote string
	// Now is when the repository was read. It defaults to the present.
	Now time.Time
}

// Load reads the checkout or plain folder at dir. The notes are lines for a terminal.
func Load(ctx context.Context, dir string, opts Options) (snap *snapshot.Snapshot, notes []string, err error) {
	dir, err = filepath.Abs(dir)
	if err != nil {
		return nil, nil, err
	}
	// A Root refuses every path that leads out of the folder, whatever links lie on the way.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, nil, fmt.Errorf("a repository must be a readable folder: %w", err)
	}
	defer root.Close()

	l := newLoader(root.FS())
	if _, err := root.Lstat(".git"); err == nil {
		l.readCheckout(ctx, dir)
	}
	return l.readFiles(filepath.Base(dir), opts)
}

// LoadFS reads a tree of files that has no git history.
func LoadFS(files fs.FS, opts Options) (snap *snapshot.Snapshot, notes []string, err error) {
	return newLoader(files).readFiles("", opts)
}

// loader gathers one source.
type loader struct {
	files fs.FS
	// ignored holds the paths that git ignores, which must not leave the machine.
	ignored map[string]bool
	// seen holds the files that were already read for descriptors.
	seen map[string]bool

	repository snapshot.Repository
	entities   map[string]snapshot.Entity
	docs       []snapshot.Doc
	docBytes   int
	findings   []snapshot.Finding
}

func newLoader(files fs.FS) *loader {
	return &loader{files: files, ignored: map[string]bool{}, seen: map[string]bool{}, entities: map[string]snapshot.Entity{}}
}

func (l *loader) readFiles(folder string, opts Options) (*snapshot.Snapshot, []string, error) {
	if opts.Name == "" {
		opts.Name = sourceName(cmp.Or(backstage.RemoteKey(cmp.Or(opts.Remote, l.repository.Remote)), folder))
	}
	paths, err := l.list()
	if err != nil {
		return nil, nil, err
	}
	l.readCodeOwners()
	l.readDescriptors(paths)
	l.readDocs(paths)
	l.fillOwners()
	l.fillRunbooks()
	snap, notes := l.finish(opts)
	return snap, notes, nil
}

func (l *loader) finish(opts Options) (*snapshot.Snapshot, []string) {
	if opts.Now.IsZero() {
		opts.Now = time.Now()
	}
	if opts.Remote != "" {
		l.repository.Remote = redact.URL(opts.Remote)
	}
	l.repository.Name = opts.Name
	l.repository.Findings, l.repository.FindingCount = l.worstFindings(), len(l.findings)
	snap := &snapshot.Snapshot{
		Source:       snapshot.Source{Kind: snapshot.RepositorySource, Name: opts.Name},
		ObservedAt:   opts.Now.UTC().Truncate(time.Second),
		About:        snapshot.About{Static: true},
		Repositories: []snapshot.Repository{l.repository},
		Docs:         l.docs,
	}
	for _, ref := range slices.Sorted(maps.Keys(l.entities)) {
		snap.Entities = append(snap.Entities, l.entities[ref])
	}
	redact.NewGate(nil).Snapshot(snap)
	return snap, notesOn(snap)
}

var unfitForName = regexp.MustCompile(`[^a-z0-9._-]+`)

// maxNameLength is that of a Kubernetes label, which every source's name fits.
const maxNameLength = 63

func sourceName(location string) string {
	name := unfitForName.ReplaceAllString(strings.ToLower(path.Base(location)), "-")
	return cmp.Or(strings.Trim(name[:min(len(name), maxNameLength)], "._-"), "repository")
}
