// Package dump reads a cluster from files: the output of kubectl, manifests, or a folder or archive of them.
package dump

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/collector/health/rules"
	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// ErrNoObjects keeps a wrong path from replacing a cluster with an empty one.
var ErrNoObjects = errors.New("no Kubernetes objects were found")

var extensions = []string{".json", ".jsonl", ".ndjson", ".yaml", ".yml"}

// Load reads a file, an archive, or a folder at any depth, and judges it as of the newest time in
// it. The notes say what was passed over. A broken file among others is a gap, and alone an error.
func Load(location string, options collector.Options) (snap *snapshot.Snapshot, notes []string, err error) {
	info, err := os.Stat(location)
	if err != nil {
		return nil, nil, err
	}
	l := newLoader(options)
	return l.finish(location, l.load(location, info.IsDir()))
}

// Parse is Load for one file's text.
func Parse(name string, text []byte, options collector.Options) (snap *snapshot.Snapshot, notes []string, err error) {
	l := newLoader(options)
	return l.finish(name, l.parse(name, text))
}

type loader struct {
	inventory *collector.Inventory
	rules     *rules.Set
	limits    limits
	// found counts objects of any kind, and lists, which may rightly be empty.
	found int
	seen  map[snapshot.Ref]bool
	// kinds holds the descriptors that were made for this dump.
	kinds    map[kindInDump]*kinds.Kind
	modified time.Time
	// file is the one in hand.
	file   string
	damage damage

	notes []string
	// skipped counts the objects of each kind that is not read.
	skipped                              map[string]int
	repeats, nameless, unnamed, kindless int
}

func newLoader(options collector.Options) *loader {
	options.Static = true
	return &loader{
		inventory: collector.NewInventory(options), rules: options.Rules, limits: defaultLimits,
		seen: map[snapshot.Ref]bool{}, kinds: map[kindInDump]*kinds.Kind{}, skipped: map[string]int{},
	}
}

func (l *loader) load(location string, isFolder bool) error {
	if isFolder {
		return l.readFolder(location)
	}
	if isArchive(location) {
		return l.readArchive(location)
	}
	text, err := l.readFile(location)
	if err != nil {
		return err
	}
	return l.parse(location, text)
}

func (l *loader) finish(location string, err error) (*snapshot.Snapshot, []string, error) {
	switch {
	case err != nil:
		return nil, nil, err
	case len(l.damage.faults) > 0 && len(l.seen) == 0:
		return nil, nil, l.damage.faults[0]
	case l.found == 0:
		return nil, l.allNotes(), fmt.Errorf("%s: %w", location, ErrNoObjects)
	}
	l.inventory.MarkIncomplete(l.damage.mayHaveLost)
	// Manifests hold no times.
	snap := l.inventory.Snapshot(cmp.Or(l.inventory.Newest(), l.modified.Truncate(time.Second), time.Now()))
	snap.About.Gaps = l.damage.addGap(snap.About.Gaps)
	return snap, l.allNotes(), nil
}

func (l *loader) readFolder(folder string) error {
	return fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		file := filepath.Join(folder, filepath.FromSlash(name))
		switch {
		case err != nil && name == ".":
			return fmt.Errorf("%s: %w", folder, err)
		case err != nil:
			l.damage.add(file, nil, fmt.Errorf("%s: %w", folder, err))
		case isHidden(name) && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir():
		default:
			// Opening a pipe would wait for ever.
			info, err := os.Stat(file)
			if l.wants(file, name, err != nil || info.Mode().IsRegular()) {
				text, err := l.readFile(file)
				l.parseMember(file, text, err)
			}
		}
		return nil
	})
}

func isHidden(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return strings.HasPrefix(part, ".") && strings.Trim(part, ".") != ""
	})
}

// wants decides on a member of a folder or archive. name is its path within that.
func (l *loader) wants(file, name string, regular bool) bool {
	switch {
	case isHidden(name):
	case !slices.Contains(extensions, strings.ToLower(path.Ext(name))):
		l.notes = append(l.notes, file+": passed over, as it is not named as YAML or JSON")
	case !regular:
		l.notes = append(l.notes, file+": passed over, as it is not a regular file")
	default:
		return true
	}
	return false
}

// parseMember takes what it can from one of several files.
func (l *loader) parseMember(file string, text []byte, err error) {
	if before := l.found; err == nil {
		if err = l.parse(file, text); err == nil && l.found == before {
			err = failedCollection(file, text)
		}
	}
	if err != nil {
		l.damage.add(file, text, err)
	}
}

func (l *loader) readFile(file string) ([]byte, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	return l.read(file, f, info)
}

func (l *loader) read(file string, content io.Reader, info fs.FileInfo) ([]byte, error) {
	if info.ModTime().After(l.modified) {
		l.modified = info.ModTime()
	}
	text, err := readText(content, info.Size(), l.limits.file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return text, nil
}

func (l *loader) parse(file string, text []byte) error {
	before := l.found
	l.file = file
	if err := l.limits.eachDocument(file, text, func(document []byte) error { return l.add(document, listType{}, 0) }); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	if l.found == before && failedCollection(file, text) == nil {
		l.notes = append(l.notes, file+": passed over, as it holds no Kubernetes objects")
	}
	return nil
}
