package roots

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// movingTags name whatever was built last.
var movingTags = []string{"latest", "main", "master", "stable", "edge", "nightly", "dev", "develop"}

// practiceFields are the facets of resource that only rules read, so that they cost its description nothing.
func practiceFields() []field[workload] {
	over := func(name, doc string, holds func([]snapshot.Container) bool) field[workload] {
		return typed(engine.Boolean, name, doc, func(w *workload) column.Cell {
			if len(w.Template.Containers) == 0 {
				return column.Null
			}
			return column.Bool(holds(w.Template.Containers))
		}).hidden()
	}
	some := func(name, doc string, holds func(snapshot.Container) bool) field[workload] {
		return over(name, doc, func(all []snapshot.Container) bool { return slices.ContainsFunc(all, holds) })
	}
	every := func(name, doc string, holds func(snapshot.Container) bool) field[workload] {
		return over(name, doc, func(all []snapshot.Container) bool {
			return !slices.ContainsFunc(all, func(c snapshot.Container) bool { return !holds(c) })
		})
	}
	return []field[workload]{
		every("requests_set", "Every lasting container requests CPU and memory.", func(c snapshot.Container) bool {
			// Kubernetes takes a limit for the request where there is none.
			r := c.Resources
			return c.Role == snapshot.InitContainer || r.CPURequest+r.CPULimit > 0 && r.MemoryRequest+r.MemoryLimit > 0
		}),
		some("has_readiness_probe", "A main container has a readiness probe.", func(c snapshot.Container) bool { return c.Role == "" && c.Readiness != "" }),
		some("has_liveness_probe", "A main container has a liveness probe.", func(c snapshot.Container) bool { return c.Role == "" && c.Liveness != "" }),
		every("images_pinned", "Every image has a digest, or a tag that is not a moving one.", func(c snapshot.Container) bool {
			return strings.Contains(c.Image, "@") || imageTag(c.Image) != "" && !slices.Contains(movingTags, imageTag(c.Image))
		}).brings("images"),
		every("non_root", "The security context of every container rules out root.", func(c snapshot.Container) bool { return c.NonRoot }),
		some("privileged", "A container is privileged.", func(c snapshot.Container) bool { return c.Privileged }),
		maybeFlag("has_pdb", "A PodDisruptionBudget selects its pods.", func(w *workload) *bool { return w.HasPDB }).hidden(),
	}
}
