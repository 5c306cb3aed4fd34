package repository

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/rollcall/rollcall/shared/model/snapshot"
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
	// An export may hold kinds of a company's own, so kubectl's output would otherwise pass for one.
	if !slices.ContainsFunc(slices.Collect(maps.Values(l.entities)), isStandard) {
		return nil, nil, fmt.Errorf("%s holds no entity of a standard Backstage kind, such as Component or Group", file)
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

func isStandard(e snapshot.Entity) bool { return slices.Contains(standardKinds, e.Kind) }
