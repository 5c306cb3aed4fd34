package dump

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxNamed is how many files, or kinds, the notes name.
const maxNamed = 20

func (l *loader) allNotes() []string {
	var notes []string
	for _, fault := range l.damage.faults {
		notes = append(notes, fault.Error()+"; passed over as damaged")
	}
	notes = append(notes, l.notes...)
	if extra := len(notes) - maxNamed; extra > 0 {
		notes = append(notes[:maxNamed:maxNamed], fmt.Sprintf("%d more files were passed over", extra))
	}
	var kinds []string
	for _, kind := range slices.Sorted(maps.Keys(l.skipped)) {
		kinds = append(kinds, fmt.Sprintf("%s (%d)", kind, l.skipped[kind]))
	}
	if len(kinds) > maxNamed {
		kinds = append(kinds[:maxNamed], "and others")
	}
	if len(kinds) > 0 {
		notes = append(notes, "passed over kinds that Rollcall does not read: "+strings.Join(kinds, ", "))
	}
	if l.kindless > 0 {
		notes = append(notes, fmt.Sprintf("passed over objects with no kind: %d", l.kindless))
	}
	if l.nameless > 0 {
		notes = append(notes, fmt.Sprintf("passed over objects with no metadata.name: %d", l.nameless))
	}
	if l.unnamed > 0 {
		notes = append(notes, fmt.Sprintf("custom resources with no metadata.name, which are called unnamed-1 and so on: %d", l.unnamed))
	}
	if l.repeats > 0 {
		notes = append(notes, fmt.Sprintf("objects that appear again, of which the last copy counts: %d", l.repeats))
	}
	return notes
}
