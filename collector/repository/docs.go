package repository

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/model/backstage"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// One repository's documents stop at these, which hold a manual of some thousand pages.
const (
	maxDocBytes = 16 << 20
	maxSections = 30_000
	// maxPathBytes keeps a section's key within what the store takes.
	maxPathBytes = 400
)

// boilerplate would crowd a search and never explains a failure.
var boilerplate = regexp.MustCompile(`(?i)(^|/)(changelog|licen[sc]e|notice|code[-_]of[-_]conduct|pull_request_template)\.\w+$|(^|/)(issue|pull_request|merge_request)_templates?/`)

func docKind(file, title string) snapshot.DocKind {
	switch {
	case mentionsRunbook.MatchString(file):
		return snapshot.Runbook
	case strings.EqualFold(stem(file), "readme"):
		return snapshot.Readme
	case mentionsRunbook.MatchString(title):
		return snapshot.Runbook
	}
	return snapshot.OtherDoc
}

// readDocs reads runbooks first, then READMEs, so that a limit costs the least useful pages.
func (l *loader) readDocs(paths []string) {
	files := slices.DeleteFunc(slices.Clone(paths), func(file string) bool { return !isMarkdown(file) || boilerplate.MatchString(file) })
	for _, kind := range []snapshot.DocKind{snapshot.Runbook, snapshot.Readme, snapshot.OtherDoc} {
		for _, file := range files {
			if docKind(file, "") == kind {
				l.readDoc(file)
			}
		}
	}
}

func (l *loader) readDoc(file string) {
	if len(file) > maxPathBytes {
		l.skip(file, "its path is longer than %d bytes", maxPathBytes)
		return
	}
	text, err := l.read(file)
	if err != nil {
		l.skip(file, "%v", err)
		return
	}
	if l.docBytes+len(text) > maxDocBytes {
		l.skip(file, "the repository's documents are larger than %d MiB", maxDocBytes>>20)
		return
	}
	l.docBytes += len(text)
	docs := sections(file, text)
	if len(l.docs)+len(docs) > maxSections {
		l.skip(file, "the repository's documents have more than %d sections", maxSections)
		return
	}
	l.docs = append(l.docs, docs...)
}

// fillRunbooks makes a runbook's path start at the repository's top, and finds one by its name
// or place for an entity that names none.
func (l *loader) fillRunbooks() {
	isDoc := map[string]bool{}
	// A runbook is found under the name of its file or folder, and under the folder that it serves.
	byName, byFolder := map[string]string{}, map[string]string{}
	for _, doc := range l.docs {
		if doc.Kind == snapshot.Runbook && !isDoc[doc.Path] {
			name, folder := backstage.RunbookSubject(doc.Path)
			byName[name] = cmp.Or(byName[name], doc.Path)
			byFolder[folder] = cmp.Or(byFolder[folder], doc.Path)
		}
		isDoc[doc.Path] = true
	}
	components := map[string]int{}
	for ref, entity := range l.entities {
		if backstage.SplitRef(ref).Kind == backstage.Component {
			components[path.Dir(entity.File)]++
		}
	}

	for ref, entity := range l.entities {
		parsed, folder := backstage.SplitRef(ref), path.Dir(entity.File)
		switch {
		case entity.Runbook.Value != "":
			entity.Runbook.Value = fromTop(entity.Runbook.Value, folder, isDoc)
		case parsed.Kind == backstage.Component && components[folder] == 1:
			entity.Runbook = fact(cmp.Or(byName[parsed.Name], byFolder[folder]), backstage.FromFileName)
		case parsed.Kind == backstage.Component || parsed.Kind == backstage.Resource:
			entity.Runbook = fact(byName[parsed.Name], backstage.FromFileName)
		}
		l.entities[ref] = entity
	}
}

// fromTop resolves a path against the descriptor's folder, else the repository's top. A URL, or a
// path that names no document, stays as it was written.
func fromTop(runbook, folder string, isDoc map[string]bool) string {
	file, _, _ := strings.Cut(runbook, "#")
	for _, base := range []string{folder, "."} {
		if candidate := path.Join(base, file); isDoc[candidate] {
			return candidate + runbook[len(file):]
		}
	}
	return runbook
}
