// Package doc declares the root doc, and finds the section of a runbook that speaks of a failure.
package doc

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/analysis/fulltext"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/backstage"
	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

const (
	RootName     = "doc"
	excerptBytes = 200
	// outlineItems is how many of a file's other sections a fetch names.
	outlineItems = 30
)

type section = snapshot.Doc

func ownHeading(d *section) string {
	if len(d.Headings) == 0 {
		return ""
	}
	return d.Headings[len(d.Headings)-1]
}

// Doc declares the root doc.
func Doc() *view.Root {
	return view.Stored(view.Root{
		Schema: engine.Schema{
			Name:     RootName,
			Purpose:  "Sections of READMEs, docs and runbooks. search ranks them, and fetch gives one.",
			Default:  []string{"id", "kind", "heading"},
			Order:    []string{"repository", "path", "line"},
			Search:   []string{"heading"},
			Examples: []string{`{"from":"doc","search":"out of memory","limit":3}`, `{"from":"doc","where":{"kind":"runbook"},"limit":5}`},
		},
		Scope:   auth.RepositoriesRead,
		Sources: view.FromRepositories,
		Rank:    rankSections,
		Extend:  addExcerpts,
		Resolve: resolveSection,
		Details: []view.Detail{{Name: view.SummaryDetail, Doc: "The section's text, and the outline of its file.", Answer: showSection}},
	}, snapshot.DocTable,
		view.Joined[section](engine.String, facet.ID, "Its repository, path and anchor, as in `shop/docs/runbook.md#oom`.", func(f view.Frame) *column.Column {
			repositories, paths, anchors := f.Column(facet.Repository), f.Column(facet.Path), f.Column(facet.Anchor)
			return column.Build(f.Len(), func(row int) column.Cell {
				return column.Text(sectionID(repositories.At(row).Text(), paths.At(row).Text(), anchors.At(row).Text()))
			})
		}),
		view.Joined[section](engine.String, facet.Repository, "Its repository.",
			view.ByLocation(func(_ *view.View, at view.Location) column.Cell { return column.Text(at.Reporter.Name) })).Synonyms("repo"),
		view.Text(facet.Path, "Its file.", func(d *section) string { return d.Path }).Synonyms("file"),
		view.Enum(facet.Kind, "A runbook has that word in its path or title.", func(d *section) snapshot.DocKind { return d.Kind }, snapshot.Runbook, snapshot.Readme, snapshot.OtherDoc),
		view.UntrustedText(facet.Heading, "Its heading.", ownHeading).Synonyms("title", "name", "section"),
		view.Int(facet.Line, "The line that it starts on.", func(d *section) int { return d.Line }),
		view.Text(facet.Anchor, "", func(d *section) string { return d.Anchor }).Hidden(),
		view.List(facet.Headings, "", func(d *section) []string { return d.Headings }).Hidden(),
		view.Text(facet.HeadingTerms, "", func(d *section) string { return fulltext.Bag(ownHeading(d)) }).Hidden(),
		view.Text(facet.ContextTerms, "", func(d *section) string {
			return fulltext.Bag(strings.TrimSuffix(d.Path, path.Ext(d.Path)) + " " + strings.Join(d.Headings[:max(0, len(d.Headings)-1)], " "))
		}).Hidden(),
		view.Text(facet.BodyTerms, "", func(d *section) string { return fulltext.Bag(d.Text) }).Hidden(),
	)
}

func sectionID(repository, file, anchor string) string {
	return strings.TrimSuffix(repository+"/"+file+"#"+anchor, "#")
}

func rankSections(f view.Frame, search string) *column.Column {
	headings, contexts, bodies := f.Column(facet.HeadingTerms), f.Column(facet.ContextTerms), f.Column(facet.BodyTerms)
	sections := make([]fulltext.Section, f.Len())
	for row := range sections {
		sections[row] = fulltext.Section{Heading: headings.At(row).Text(), Context: contexts.At(row).Text(), Body: bodies.At(row).Text()}
	}
	scores := fulltext.Parse(search).Rank(sections)
	return column.Build(f.Len(), func(row int) column.Cell {
		if scores[row] == 0 {
			return column.Null
		}
		return column.Number(scores[row])
	})
}

func addExcerpts(f view.Frame, request query.Request) engine.Extender {
	terms := fulltext.Parse(request.Search)
	return func(rows []uint32) func(uint32, *query.Object) {
		record := view.RecordsByRow[section](f, rows)
		return func(row uint32, object *query.Object) {
			// A heading has marked the row already.
			if f.At(facet.Heading, row) == column.Null {
				object.Set("untrusted_content", true)
			}
			present.SetKnown(object, "excerpt", terms.Excerpt(record(row).Text, excerptBytes))
		}
	}
}

// document is the sections of one file, in their order.
type document struct {
	view.Frame
	sections []uint32
}

// documentsAt finds the files that a link may mean: a path with or without its repository, or the
// file's URL on a git host.
func documentsAt(v *view.View, link string) []document {
	file, _, _ := strings.Cut(link, "#")
	if strings.Contains(file, "://") {
		remote, file := backstage.SplitFileURL(link)
		repositories := RepositoriesAt(v, remote)
		var found []document
		for _, row := range repositories.All() {
			found = append(found, documentsIn(v, repositories.Reporter(row).Name, file)...)
		}
		return found
	}
	file = strings.TrimPrefix(path.Clean(file), "/")
	if repository, rest, _ := strings.Cut(file, "/"); rest != "" {
		if found := documentsIn(v, repository, rest); found != nil {
			return found
		}
	}
	return documentsIn(v, "", file)
}

// documentsIn looks in every repository if none is named.
func documentsIn(v *view.View, repository, file string) []document {
	return documentsOf(v.Lookup(RootName, nil, facet.Path, file), repository)
}

func documentsOf(f view.Frame, repository string) []document {
	repositories, paths, lines, anchors := f.Column(facet.Repository), f.Column(facet.Path), f.Column(facet.Line), f.Column(facet.Anchor)
	byFile := func(a, b int) int {
		return cmp.Or(cmp.Compare(repositories.At(a), repositories.At(b)), cmp.Compare(paths.At(a), paths.At(b)))
	}
	var found []document
	for _, row := range slices.SortedFunc(slices.Values(f.All()), func(x, y uint32) int {
		a, b := int(x), int(y)
		// The parts of one section share a line, and "~10" comes after "~9".
		return cmp.Or(byFile(a, b), cmp.Compare(lines.At(a), lines.At(b)), len(anchors.At(a))-len(anchors.At(b)), cmp.Compare(anchors.At(a), anchors.At(b)))
	}) {
		if repository != "" && repositories.At(int(row)).Text() != repository {
			continue
		}
		if len(found) == 0 || byFile(int(found[len(found)-1].sections[0]), int(row)) != 0 {
			found = append(found, document{Frame: f})
		}
		found[len(found)-1].sections = append(found[len(found)-1].sections, row)
	}
	return found
}

// anchored is the place among the sections of the one that a link's fragment names, the first
// for a link with none, or -1.
func (d document) anchored(link string) int {
	_, anchor, _ := strings.Cut(link, "#")
	return slices.IndexFunc(d.sections, func(row uint32) bool { return anchor == "" || strings.EqualFold(d.Text(facet.Anchor, row), anchor) })
}

func resolveSection(v *view.View, request query.Fetch) (view.Target, error) {
	var targets []view.Target
	var candidates []query.Candidate
	for _, d := range documentsAt(v, request.ID) {
		if at := d.anchored(request.ID); at >= 0 {
			targets = append(targets, view.Target{Frame: d.Frame, Rows: d.sections[at : at+1]})
			candidates = append(candidates, query.Candidate{ID: d.Text(facet.ID, d.sections[at])})
		}
	}
	switch len(targets) {
	case 0:
		return view.Target{}, v.Frame(RootName).NotFound(request)
	case 1:
		return targets[0], nil
	}
	return view.Target{}, present.Ambiguous(request, candidates)
}

func showSection(t view.Target) (any, error) {
	row, coverage := t.Rows[0], t.Coverage()
	doc, repository := view.Records[section](t.Frame, t.Rows)[0], t.Text(facet.Repository, row)
	var outline []string
	for _, d := range documentsOf(t.Frame, repository) {
		for _, other := range d.sections {
			if anchor := d.Text(facet.Anchor, other); other != row && anchor != "" && !strings.Contains(anchor, "~") {
				outline = append(outline, "#"+anchor)
			}
		}
	}
	return present.Fit(outlineItems, func(most int) any {
		reply := t.Project(facet.ID, facet.Repository, facet.Path, facet.Kind, facet.Line).Object(row, most)
		reply.Set("untrusted_content", true)
		reply.Set("headings", append([]string{}, doc.Headings...))
		if most > 0 {
			reply.Set("text", doc.Text)
		} else {
			// Only a text that is mostly escapes comes to this.
			reply.Set("text", redact.Text(doc.Text, query.ReplyBytes/8))
			reply.Set("cut", true)
		}
		if doc.Next != "" {
			reply.Set("next", sectionID(repository, doc.Path, doc.Next))
		}
		if len(outline) > 0 {
			present.SetList(&reply, "other_sections", outline, most)
		}
		reply.Set("coverage", coverage)
		return reply
	})
}

// RepositoriesAt finds repositories by any spelling of their remote.
func RepositoriesAt(v *view.View, remote string) view.Frame {
	wanted := column.Text(backstage.RemoteKey(remote))
	return v.Scan(view.RepositoryRoot, nil, facet.RemoteKey, func(key column.Cell) bool { return key != column.Null && key == wanted })
}
