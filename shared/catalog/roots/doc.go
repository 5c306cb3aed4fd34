package roots

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/analysis/fulltext"
	"github.com/rollcall/rollcall/shared/analysis/ownership"
	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

const (
	docRoot      = "doc"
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

func init() {
	stored(Root{
		Schema: engine.Schema{
			Name:     docRoot,
			Purpose:  "Sections of READMEs, docs and runbooks. search ranks them, and fetch gives one.",
			Default:  []string{"id", "kind", "heading"},
			Order:    []string{"repository", "path", "line"},
			Search:   []string{"heading"},
			Examples: []string{`{"from":"doc","search":"out of memory","limit":3}`, `{"from":"doc","where":{"kind":"runbook"},"limit":5}`},
		},
		Scope:   auth.RepositoriesRead,
		rests:   onRepositories,
		rank:    rankSections,
		extend:  addExcerpts,
		resolve: resolveSection,
		details: []detail{{engine.Option{Name: summaryDetail, Doc: "The section's text, and the outline of its file."}, showSection}},
	}, snapshot.DocTable,
		joined[section](engine.String, "id", "Its repository, path and anchor, as in `shop/docs/runbook.md#oom`.", func(f Frame) *column.Column {
			repositories, paths, anchors := f.Column("repository"), f.Column("path"), f.Column("anchor")
			return column.Build(f.rows, func(row int) column.Cell {
				return column.Text(sectionID(repositories.At(row).Text(), paths.At(row).Text(), anchors.At(row).Text()))
			})
		}),
		joined[section](engine.String, "repository", "Its repository.",
			located(func(_ *View, at location) column.Cell { return column.Text(at.reporter.Name) })).tried("repo"),
		text("path", "Its file.", func(d *section) string { return d.Path }).tried("file"),
		enum("kind", "A runbook has that word in its path or title.", func(d *section) snapshot.DocKind { return d.Kind }, snapshot.Runbook, snapshot.Readme, snapshot.OtherDoc),
		foreign("heading", "Its heading.", ownHeading).tried("title", "name", "section"),
		count("line", "The line that it starts on.", func(d *section) int { return d.Line }),
		text("anchor", "", func(d *section) string { return d.Anchor }).hidden(),
		list("headings", "", func(d *section) []string { return d.Headings }).hidden(),
		text("heading_terms", "", func(d *section) string { return fulltext.Bag(ownHeading(d)) }).hidden(),
		text("context_terms", "", func(d *section) string {
			return fulltext.Bag(strings.TrimSuffix(d.Path, path.Ext(d.Path)) + " " + strings.Join(d.Headings[:max(0, len(d.Headings)-1)], " "))
		}).hidden(),
		text("body_terms", "", func(d *section) string { return fulltext.Bag(d.Text) }).hidden(),
	)
}

func sectionID(repository, file, anchor string) string {
	return strings.TrimSuffix(repository+"/"+file+"#"+anchor, "#")
}

func rankSections(f Frame, search string) *column.Column {
	headings, contexts, bodies := f.Column("heading_terms"), f.Column("context_terms"), f.Column("body_terms")
	sections := make([]fulltext.Section, f.rows)
	for row := range sections {
		sections[row] = fulltext.Section{Heading: headings.At(row).Text(), Context: contexts.At(row).Text(), Body: bodies.At(row).Text()}
	}
	scores := fulltext.Parse(search).Rank(sections)
	return column.Build(f.rows, func(row int) column.Cell {
		if scores[row] == 0 {
			return column.Null
		}
		return column.Number(scores[row])
	})
}

func addExcerpts(f Frame, request query.Request) engine.Extender {
	terms := fulltext.Parse(request.Search)
	return func(rows []uint32) func(uint32, *query.Object) {
		record := recordsByRow[section](f, rows)
		return func(row uint32, object *query.Object) {
			// A heading has marked the row already.
			if f.at("heading", row) == column.Null {
				object.Set("untrusted_content", true)
			}
			setKnown(object, "excerpt", terms.Excerpt(record(row).Text, excerptBytes))
		}
	}
}

// document is the sections of one file, in their order.
type document struct {
	Frame
	sections []uint32
}

// documentsAt finds the files that a link may mean: a path with or without its repository, or the
// file's URL on a git host.
func documentsAt(v *View, link string) []document {
	file, _, _ := strings.Cut(link, "#")
	if strings.Contains(file, "://") {
		remote, file := ownership.SplitFileURL(link)
		repositories := repositoriesAt(v, remote)
		var found []document
		for _, row := range repositories.all() {
			found = append(found, documentsIn(v, repositories.reporter(row).Name, file)...)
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
func documentsIn(v *View, repository, file string) []document {
	return documentsOf(v.lookup(docRoot, nil, "path", file), repository)
}

func documentsOf(f Frame, repository string) []document {
	repositories, paths, lines, anchors := f.Column("repository"), f.Column("path"), f.Column("line"), f.Column("anchor")
	byFile := func(a, b int) int {
		return cmp.Or(cmp.Compare(repositories.At(a), repositories.At(b)), cmp.Compare(paths.At(a), paths.At(b)))
	}
	var found []document
	for _, row := range slices.SortedFunc(slices.Values(f.all()), func(x, y uint32) int {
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
	return slices.IndexFunc(d.sections, func(row uint32) bool { return anchor == "" || strings.EqualFold(d.text("anchor", row), anchor) })
}

func resolveSection(v *View, request query.Fetch) (Target, error) {
	var targets []Target
	var candidates []query.Candidate
	for _, d := range documentsAt(v, request.ID) {
		if at := d.anchored(request.ID); at >= 0 {
			targets = append(targets, Target{Frame: d.Frame, rows: d.sections[at : at+1]})
			candidates = append(candidates, query.Candidate{ID: d.text(engine.ID, d.sections[at])})
		}
	}
	switch len(targets) {
	case 0:
		return Target{}, v.frame(docRoot).notFound(request)
	case 1:
		return targets[0], nil
	}
	return Target{}, ambiguous(request, candidates)
}

func showSection(t Target) (any, error) {
	row, coverage := t.rows[0], t.coverage()
	doc, repository := records[section](t.Frame, t.rows)[0], t.text("repository", row)
	var outline []string
	for _, d := range documentsOf(t.Frame, repository) {
		for _, other := range d.sections {
			if anchor := d.text("anchor", other); other != row && anchor != "" && !strings.Contains(anchor, "~") {
				outline = append(outline, "#"+anchor)
			}
		}
	}
	return fitted(outlineItems, func(most int) any {
		reply := t.root.Project("id", "repository", "path", "kind", "line").Object(t.Frame, row, most)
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
			setList(&reply, "other_sections", outline, most)
		}
		reply.Set("coverage", coverage)
		return reply
	})
}
