package doc

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/analysis/fulltext"
	"github.com/rollcall/rollcall/shared/analysis/ownership"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/backstage"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// SectionPointer leads from a health bundle to a section, which fetch gives whole.
type SectionPointer struct {
	ID        string `json:"id"`
	Untrusted bool   `json:"untrusted_content"`
	Heading   string `json:"heading,omitempty"`
	Excerpt   string `json:"excerpt,omitempty"`
}

// RunbookSection finds the section of an entity's runbook that speaks of a failure. The reasons
// come worst first. It finds none sooner than one that is about something else.
func RunbookSection(v *view.View, e *ownership.Entity, runbook snapshot.Fact, reasons []string) (SectionPointer, bool) {
	v = v.AsCaller()
	if len(reasons) == 0 || !v.May(RootName) {
		return SectionPointer{}, false
	}
	for _, d := range runbooksOf(v, e, runbook.Value) {
		headings, bodies := d.Column(facet.HeadingTerms), d.Column(facet.BodyTerms)
		sections := make([]fulltext.Section, len(d.sections))
		for i, row := range d.sections {
			sections[i] = fulltext.Section{Heading: headings.At(int(row)).Text(), Body: bodies.At(int(row)).Text()}
		}
		if at := ownership.SectionAbout(reasons, sections); at >= 0 {
			row := d.sections[at]
			// A heading with only subsections under it has its first words in the next one.
			texts := view.Records[section](d.Frame, d.sections[at:min(at+2, len(d.sections))])
			if texts[0].Text == "" && len(texts[len(texts)-1].Headings) > len(texts[0].Headings) {
				texts = texts[1:]
			}
			return SectionPointer{d.Text(facet.ID, row), true, d.Text(facet.Heading, row), fulltext.Query{}.Excerpt(texts[0].Text, excerptBytes)}, true
		}
	}
	return SectionPointer{}, false
}

// runbooksOf is the document that a runbook's link names or, where that is not in the catalog, the
// runbooks that are named after the entity.
func runbooksOf(v *view.View, e *ownership.Entity, link string) []document {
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
		return []document{found[0].linkedSection(link)}
	}
	named := v.Scan(RootName, nil, facet.Path, func(file column.Cell) bool {
		name, _ := backstage.RunbookSubject(file.Text())
		return name == e.Ref.Name
	})
	return slices.DeleteFunc(documentsOf(named, ""), func(d document) bool { return d.Text(facet.Kind, d.sections[0]) != string(snapshot.Runbook) })
}

// linkedSection narrows a document to the section that a link names and its subsections, since one file may serve many services.
func (d document) linkedSection(link string) document {
	start := d.anchored(link)
	if start < 0 || !strings.Contains(link, "#") {
		return d
	}
	trail := string(d.At(facet.Headings, d.sections[start]))
	end := start + 1
	for end < len(d.sections) && strings.HasPrefix(string(d.At(facet.Headings, d.sections[end])), trail) {
		end++
	}
	return document{d.Frame, d.sections[start:end]}
}
