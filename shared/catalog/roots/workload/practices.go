package workload

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// symptomFields let problems be found without reading a record. They are null for what is well, and so cost little.
func symptomFields() []view.Field[snapshot.Workload] {
	unlessEmpty := func(name facet.Handle, items func(*snapshot.Workload) []string) view.Field[snapshot.Workload] {
		return view.Typed(engine.List, name, "", func(w *snapshot.Workload) column.Cell {
			if found := items(w); len(found) > 0 {
				return column.List(found...)
			}
			return column.Null
		}).Hidden()
	}
	return []view.Field[snapshot.Workload]{
		view.Muted(func(w *snapshot.Workload) string { return w.Muted }),
		view.Text(facet.FailingImage, "", func(w *snapshot.Workload) string { return w.LeadIssue().Image }).Hidden(),
		unlessEmpty(facet.FailingNodes, func(w *snapshot.Workload) []string { return w.LeadIssue().Nodes }),
		unlessEmpty(facet.BrokenLinks, func(w *snapshot.Workload) (links []string) {
			for _, link := range w.Links {
				if link.Status == snapshot.Degraded {
					links = append(links, strings.Join(append([]string{link.Kind, link.Name, link.Reason}, link.MissingKeys...), " "))
				}
			}
			return links
		}),
	}
}

// ParseLink reads an item of facet.BrokenLinks.
func ParseLink(item string) snapshot.Link {
	words := append(strings.Split(item, " "), "", "")
	return snapshot.Link{Kind: words[0], Name: words[1], Reason: words[2], MissingKeys: slices.DeleteFunc(words[3:], func(key string) bool { return key == "" })}
}

// movingTags name whatever was built last.
var movingTags = []string{"latest", "main", "master", "stable", "edge", "nightly", "dev", "develop"}

// PracticeFields are the facets of resource that only rules read, so that they cost its description nothing.
func PracticeFields() []view.Field[snapshot.Workload] {
	over := func(name, doc string, holds func([]snapshot.Container) bool) view.Field[snapshot.Workload] {
		return view.Typed(engine.Boolean, name, doc, func(w *snapshot.Workload) column.Cell {
			if len(w.Template.Containers) == 0 {
				return column.Null
			}
			return column.Bool(holds(w.Template.Containers))
		}).Hidden()
	}
	some := func(name, doc string, holds func(snapshot.Container) bool) view.Field[snapshot.Workload] {
		return over(name, doc, func(all []snapshot.Container) bool { return slices.ContainsFunc(all, holds) })
	}
	every := func(name, doc string, holds func(snapshot.Container) bool) view.Field[snapshot.Workload] {
		return over(name, doc, func(all []snapshot.Container) bool {
			return !slices.ContainsFunc(all, func(c snapshot.Container) bool { return !holds(c) })
		})
	}
	return []view.Field[snapshot.Workload]{
		every("requests_set", "Every lasting container requests CPU and memory.", func(c snapshot.Container) bool {
			// Kubernetes takes a limit for the request where there is none.
			r := c.Resources
			return c.Role == snapshot.InitContainer || r.CPURequest+r.CPULimit > 0 && r.MemoryRequest+r.MemoryLimit > 0
		}),
		some("has_readiness_probe", "A main container has a readiness probe.", func(c snapshot.Container) bool { return c.Role == "" && c.Readiness != "" }),
		some("has_liveness_probe", "A main container has a liveness probe.", func(c snapshot.Container) bool { return c.Role == "" && c.Liveness != "" }),
		every("images_pinned", "Every image has a digest, or a tag that is not a moving one.", func(c snapshot.Container) bool {
			return strings.Contains(c.Image, "@") || imageTag(c.Image) != "" && !slices.Contains(movingTags, imageTag(c.Image))
		}).AlsoShow("images"),
		every("non_root", "The security context of every container rules out root.", func(c snapshot.Container) bool { return c.NonRoot }),
		some("privileged", "A container is privileged.", func(c snapshot.Container) bool { return c.Privileged }),
		view.NullableBool("has_pdb", "A PodDisruptionBudget selects its pods.", func(w *snapshot.Workload) *bool { return w.HasPDB }).Hidden(),
	}
}
