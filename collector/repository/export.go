package repository

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/rollcall/rollcall/shared/snapshot"
)

// maxExportBytes holds tens of thousands of entities with their relations.
const maxExportBytes = 128 << 20

var (
	pageInfo   = regexp.MustCompile(`"pageInfo"\s*:`)
	nextCursor = regexp.MustCompile(`"nextCursor"\s*:\s*"[^"]`)
)

// LoadEntities reads an export of Backstage's catalog API: the list from /entities, pages from
// /entities/by-query one after another, or YAML documents.
func LoadEntities(file string, opts Options) (snap *snapshot.Snapshot, notes []string, err error) {
	opened, err := os.Open(file)
	if err != nil {
		return nil, nil, err
	}
	defer opened.Close()
	text, err := readText(opened, maxExportBytes)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", file, err)
	}

	name := filepath.Base(file)
	l := newLoader(nil)
	l.repository.Export = true
	// Backstage has followed the Locations already.
	l.addDocuments(name, text)
	if len(l.entities) == 0 {
		// Pushing this would erase the last good export.
		if len(l.findings) > 0 {
			return nil, nil, fmt.Errorf("%s holds no Backstage entity: %s", file, l.findings[0].Reason)
		}
		return nil, nil, fmt.Errorf("%s holds no Backstage entity", file)
	}
	if cursors := len(nextCursor.FindAllIndex(text, -1)); cursors > 0 && cursors >= len(pageInfo.FindAllIndex(text, -1)) {
		l.skip(name, "the last page has a nextCursor, so the export lacks the pages after it")
	}
	if opts.Name == "" {
		opts.Name = sourceName(stem(name))
	}
	snap, notes = l.finish(opts)
	return snap, notes, nil
}
