// Package dump reads a cluster from files: the output of kubectl get, manifests, or a folder of either.
package dump

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// ErrNoObjects keeps a wrong path from replacing a cluster with an empty one.
var ErrNoObjects = errors.New("no Kubernetes objects were found")

var extensions = []string{".json", ".jsonl", ".ndjson", ".yaml", ".yml"}

// Load reads a file, or a folder at any depth, and judges it as of the newest time in it. The notes
// say what was passed over. One broken file fails the whole dump, with its name and position.
func Load(location string, options collector.Options) (snap *snapshot.Snapshot, notes []string, err error) {
	info, err := os.Stat(location)
	if err != nil {
		return nil, nil, err
	}
	l := newLoader(options)
	if info.IsDir() {
		err = l.readFolder(location)
	} else {
		err = l.readFile(location)
	}
	return l.finish(location, err)
}

// Parse is Load for one file's text.
func Parse(name string, text []byte, options collector.Options) (snap *snapshot.Snapshot, notes []string, err error) {
	l := newLoader(options)
	return l.finish(name, l.parse(name, text))
}

type loader struct {
	inventory *collector.Inventory
	limits    limits
	// found counts objects of any kind, and lists, which may rightly be empty.
	found    int
	seen     map[identity]bool
	modified time.Time

	notes []string
	// skipped counts the objects of each kind that is not read.
	skipped                     map[string]int
	repeats, nameless, kindless int
}

func newLoader(options collector.Options) *loader {
	options.Static = true
	return &loader{inventory: collector.NewInventory(options), limits: defaultLimits, seen: map[identity]bool{}, skipped: map[string]int{}}
}

func (l *loader) finish(location string, err error) (*snapshot.Snapshot, []string, error) {
	if err != nil {
		return nil, nil, err
	}
	if l.found == 0 {
		return nil, l.allNotes(), fmt.Errorf("%s: %w", location, ErrNoObjects)
	}
	// Manifests hold no times.
	asOf := cmp.Or(l.inventory.Newest(), l.modified.Truncate(time.Second), time.Now())
	return l.inventory.Snapshot(asOf), l.allNotes(), nil
}

func (l *loader) readFolder(folder string) error {
	return fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		file := filepath.Join(folder, filepath.FromSlash(name))
		hidden := name != "." && strings.HasPrefix(entry.Name(), ".")
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", folder, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir():
		case !slices.Contains(extensions, strings.ToLower(path.Ext(name))):
			l.notes = append(l.notes, file+": passed over, as it is not named as YAML or JSON")
		default:
			// Opening a pipe would wait for ever.
			if info, err := os.Stat(file); err == nil && !info.Mode().IsRegular() {
				l.notes = append(l.notes, file+": passed over, as it is not a regular file")
				return nil
			}
			return l.readFile(file)
		}
		return nil
	})
}

func (l *loader) readFile(file string) error {
	text, modified, err := readText(file, l.limits.file)
	if err != nil {
		return err
	}
	if modified.After(l.modified) {
		l.modified = modified
	}
	return l.parse(file, text)
}

func (l *loader) parse(file string, text []byte) error {
	before := l.found
	if err := l.limits.eachDocument(file, text, func(document []byte) error { return l.add(document, listType{}, 0) }); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	if l.found == before {
		l.notes = append(l.notes, file+": passed over, as it holds no Kubernetes objects")
	}
	return nil
}
