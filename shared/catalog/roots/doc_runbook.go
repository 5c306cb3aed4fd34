package roots

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/analysis/fulltext"
	"github.com/rollcall/rollcall/shared/analysis/ownership"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// sectionPointer leads from a health bundle to a section, which fetch gives whole.
type sectionPointer struct {
	ID        string `json:"id"`
	Untrusted bool   `json:"untrusted_content"`
	Heading   string `json:"heading,omitempty"`
	Excerpt   string `json:"excerpt,omitempty"`
}

// runbookSection finds the section of an entity's runbook that speaks of a failure. The reasons
// come worst first. It finds none sooner than one that is about something else.
func runbookSection(v *View, e *entity, runbook snapshot.Fact, reasons []string) (sectionPointer, bool) {
	v = v.own()
	if len(reasons) == 0 || !v.may(docRoot) {
		return sectionPointer{}, false
	}
	for _, d := range runbooksOf(v, e, runbook.Value) {
		headings, bodies := d.Column("heading_terms"), d.Column("body_terms")
		sections := make([]fulltext.Section, len(d.sections))
		for i, row := range d.sections {
			sections[i] = fulltext.Section{Heading: headings.At(int(row)).Text(), Body: bodies.At(int(row)).Text()}
		}
		if at := ownership.SectionAbout(reasons, sections); at >= 0 {
			row := d.sections[at]
			// A heading with only subsections under it has its first words in the next one.
			texts := records[section](d.Frame, d.sections[at:min(at+2, len(d.sections))])
			if texts[0].Text == "" && len(texts[len(texts)-1].Headings) > len(texts[0].Headings) {
				texts = texts[1:]
			}
			return sectionPointer{d.text(engine.ID, row), true, d.text("heading", row), fulltext.Query{}.Excerpt(texts[0].Text, excerptBytes)}, true
		}
	}
	return sectionPointer{}, false
}

// runbooksOf is the document that a runbook's link names or, where that is not in the catalog, the
// runbooks that are named after the entity.
func runbooksOf(v *View, e *entity, link string) []document {
	var found []document
	if file, _, _ := strings.Cut(link, "#"); file != "" && e.Descriptor != nil {
		found = documentsIn(v, e.Descriptor.Source, file)
	}
	if found == nil && link != "" {
		// A bare path that several repositories have could be any service's.
		if found = documentsAt(v, link); len(found) > 1 {
			found = nil
		}
	}
	if found != nil {
		return []document{found[0].under(link)}
	}
	named := v.scan(docRoot, nil, "path", func(file column.Cell) bool {
		name, _ := ownership.RunbookSubject(file.Text())
		return name == e.Ref.Name
	})
	return slices.DeleteFunc(documentsOf(named, ""), func(d document) bool { return d.text("kind", d.sections[0]) != string(snapshot.Runbook) })
}

// under narrows a document to the section that a link names and its subsections, since one file may serve many services.
func (d document) under(link string) document {
	start := d.anchored(link)
	if start < 0 || !strings.Contains(link, "#") {
		return d
	}
	trail := string(d.at("headings", d.sections[start]))
	end := start + 1
	for end < len(d.sections) && strings.HasPrefix(string(d.at("headings", d.sections[end])), trail) {
		end++
	}
	return document{d.Frame, d.sections[start:end]}
}
