package repository

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/rollcall/rollcall/shared/model/backstage"
	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	// maxFindings keeps the repository's record small when a whole tree is bad.
	maxFindings  = 100
	maxLineBytes = 300
	maxURLBytes  = 1000
	// namesInNote is how many references one line of the terminal spells out.
	namesInNote = 5
)

var findingOrder = []snapshot.FindingCode{snapshot.InvalidDescriptor, snapshot.DuplicateName, snapshot.Skipped}

func (l *loader) report(code snapshot.FindingCode, file string, line int, format string, args ...any) {
	l.findings = append(l.findings, snapshot.Finding{
		Code: code, File: cleanLine(file), Line: line, Reason: cleanLine(fmt.Sprintf(format, args...)),
	})
}

func (l *loader) skip(file, format string, args ...any) {
	l.report(snapshot.Skipped, file, 0, format, args...)
}

func (l *loader) worstFindings() []snapshot.Finding {
	slices.SortStableFunc(l.findings, func(a, b snapshot.Finding) int {
		return cmp.Compare(slices.Index(findingOrder, a.Code), slices.Index(findingOrder, b.Code))
	})
	return l.findings[:min(len(l.findings), maxFindings)]
}

// notesOn words the findings for a terminal, with what this source alone shows of its references.
func notesOn(snap *snapshot.Snapshot) []string {
	var notes []string
	repository := snap.Repositories[0]
	for _, finding := range repository.Findings {
		notes = append(notes, finding.String())
	}
	if more := repository.FindingCount - len(repository.Findings); more > 0 {
		notes = append(notes, fmt.Sprintf("%d more findings are not listed", more))
	}

	dependsOn := map[string][]string{}
	for _, entity := range snap.Entities {
		dependsOn[entity.Ref] = entity.DependsOn
		// The catalog finds this too, so it is not stored, but whoever pushes should hear of it.
		if _, err := labels.Parse(entity.Annotations[backstage.KubernetesSelectorKey]); err != nil {
			reason := fmt.Sprintf("the label selector of %s cannot be read: %v", entity.Name, err)
			notes = append(notes, snapshot.Finding{Code: snapshot.InvalidDescriptor, File: cleanLine(entity.File), Reason: cleanLine(reason)}.String())
		}
	}
	var dangling []string
	for _, entity := range snap.Entities {
		for _, reference := range backstage.References(&entity) {
			if _, described := dependsOn[reference.Value]; !described {
				dangling = append(dangling, reference.Value)
			}
		}
	}
	for _, entity := range snap.Entities {
		for _, dependent := range entity.DependencyOf {
			dependsOn[dependent] = append(slices.Clip(dependsOn[dependent]), entity.Ref)
		}
	}
	for _, cycle := range backstage.Cycles(dependsOn) {
		notes = append(notes, "dependency cycle: "+backstage.Some(cycle, namesInNote))
	}
	if len(dangling) > 0 {
		slices.Sort(dangling)
		notes = append(notes, "dangling references, unless another source has them: "+backstage.Some(slices.Compact(dangling), namesInNote))
	}
	return notes
}

// cleanLine makes foreign text one bounded line with no known secret in it.
func cleanLine(text string) string {
	return redact.Text(strings.Join(strings.Fields(text), " "), maxLineBytes)
}

// cleanLink keeps the query and fragment, without which a link to a dashboard or a section is useless.
func cleanLink(link string) string { return redact.Text(strings.TrimSpace(link), maxURLBytes) }

// cleanDocument masks a section. The limit leaves room for masks, which may be longer than what they hide.
func cleanDocument(text string) string { return redact.Text(text, 4*maxFileBytes) }
