package bundle

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/analysis/graph"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/model/backstage"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// sentence answers "is it healthy; where not, and why?" from names and reasons alone: it holds no foreign text.
func (b *bundle) sentence(names int) string {
	var parts []string
	for _, status := range snapshot.Statuses {
		rows := slices.DeleteFunc(slices.Clone(b.ordered), func(row uint32) bool { return b.Text(facet.Status, row) != string(status) })
		if len(rows) > 0 {
			parts = append(parts, b.stateInWords(status, rows, names))
		}
	}
	parts[0] = b.examined[0].Service + " is " + parts[0]
	// A change of its own is no news beside a likely cause, and would point away from one that lies elsewhere.
	if graph.HasLikely(b.suspects) && names > 1 {
		parts = append(parts, b.suspects[0].String())
	} else if at := slices.IndexFunc(b.changes, func(c changeView) bool { return c.suspect }); at >= 0 {
		parts = append(parts, b.changesInWords(b.changes[at]))
	}
	if alerts := b.firing.inWords(); alerts != "" {
		parts = append(parts, alerts)
	}
	parts = append(parts, b.deliveryInWords()...)
	if len(b.risks) > 0 {
		risk := b.risks[0]
		parts = append(parts, fmt.Sprintf("%s %s is broken (%s) in %s", risk.Kind, query.Clip(risk.Name), risk.Reason, backstage.Some(risk.In, 1)))
	}
	if stale := slices.DeleteFunc(slices.Clone(b.Rows), func(row uint32) bool { return b.At(facet.Stale, row) != column.True }); len(stale) > 0 {
		parts = append(parts, "no recent report from "+backstage.Some(b.ClustersOf(stale), names))
	}
	if missing := b.coverage.MissingTotal; missing > 0 {
		parts = append(parts, "never heard from "+present.Plural(missing, "cluster"))
	}
	return strings.Join(parts, "; ") + "."
}

func (b *bundle) stateInWords(status snapshot.Status, rows []uint32, names int) string {
	where := backstage.Some(b.placesOf(rows), names)
	if len(rows) > names && len(rows) == len(b.Rows) {
		where = "all " + present.Plural(len(rows), "instance")
	} else if len(rows) > names {
		where = fmt.Sprintf("%d of %d instances", len(rows), len(b.Rows))
	}
	words := string(status) + " in " + where
	var reasons []string
	for _, counted := range countReasons(b.Frame, rows) {
		if counted.Reason != string(status) {
			reasons = append(reasons, counted.Reason)
		}
	}
	if status == snapshot.Healthy || reasons == nil {
		return words
	}
	why := backstage.Some(reasons, names)
	if focus := b.examined[0]; len(rows) == 1 && rows[0] == focus.row && len(focus.Issues) > 0 && focus.Issues[0].Active {
		if issue := focus.Issues[0]; issue.MemoryLimit > 0 {
			why += fmt.Sprintf(": container %s, limit %s", issue.Container, snapshot.FormatBytes(issue.MemoryLimit))
		} else if issue.Container != "" {
			why += ": container " + issue.Container
		}
	}
	return words + " (" + why + ")"
}

// deliveryInWords tells of a release or a sync that problem lists, so that the two never disagree.
func (b *bundle) deliveryInWords() (parts []string) {
	if len(b.helm.stuck) > 0 {
		parts = append(parts, "its Helm release has failed or is stuck in "+backstage.Some(b.helm.stuck, 1))
	}
	if len(b.gitops.stuck) > 0 {
		parts = append(parts, "its sync has failed or is stuck in "+backstage.Some(b.gitops.stuck, 1))
	}
	return parts
}

// changesInWords names what changed at the same moment as the nearest change.
func (b *bundle) changesInWords(nearest changeView) string {
	var fields []string
	for _, change := range b.changes {
		if change.In == nearest.In && change.Time.Equal(nearest.Time) && !slices.Contains(fields, change.Field) {
			fields = append(fields, change.Field)
		}
	}
	words := strings.Join(fields, ", ") + " changed"
	if nearest.Field == string(snapshot.CreatedField) {
		words = "it was created"
	}
	if nearest.In != "" {
		words += " in " + nearest.In
	}
	if nearest.Before == present.ShortDuration(0) {
		return words + " as the trouble began"
	}
	return words + " " + nearest.Before + " before the trouble"
}
