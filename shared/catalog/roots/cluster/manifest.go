package cluster

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

const manifestRoot = "manifest"

// Manifest declares the root manifest.
func Manifest() *view.Root {
	type manifest = snapshot.Manifest
	return view.Stored(view.Root{
		Schema: engine.Schema{
			Name:     manifestRoot,
			Purpose:  "Cleaned objects: Argo CD Applications. Give group and kind. cluster is the destination.",
			Default:  []string{"cluster", "managed_from", "namespace", "name", "stale"},
			Required: []string{"group", "kind"},
			Expands:  []engine.Option{{Name: "object", Doc: "The cleaned object."}},
			Examples: []string{
				`{"from":"manifest","where":{"group":"argoproj.io","kind":"Application"}}`,
				`{"from":"manifest","filter":"group=argoproj.io,kind=Application","expand":["object"],"limit":1}`,
			},
		},
		Scope:    auth.OperationsRead,
		GapKinds: []string{"Application"},
		Enabled:  func(v *view.View) bool { return v.Manifests },
		Filter: &view.RowFilter{Facet: facet.GroupKind, Allows: func(v *view.View, groupKind column.Cell) bool {
			group, kind, _ := strings.Cut(groupKind.Text(), "/")
			return v.MayReadManifests(group, kind)
		}},
		Extend: func(f view.Frame, request query.Request) engine.Extender {
			if len(request.Expand) == 0 {
				return nil
			}
			return func(rows []uint32) func(uint32, *query.Object) {
				record := view.RecordsByRow[manifest](f, rows)
				return func(row uint32, object *query.Object) {
					object.Set("untrusted_content", true)
					object.Set("object", query.Marshal(withoutHidden(f, row, record(row).Object)))
				}
			}
		},
	}, snapshot.ManifestTable, slices.Concat([]view.Field[manifest]{
		view.PerRow[manifest](engine.String, facet.ID, "Its kind in lower case, a slash, and its name.", kindAndName),
		view.Text(facet.Group, "Its API group. Required, with equality only.", func(m *manifest) string { return m.Group }),
		view.Enum(facet.Kind, "Its kind. Required, with equality only.", func(m *manifest) string { return m.Kind }),
		view.Text(facet.Name, "Its name.", func(m *manifest) string { return m.Name }),
		view.Text(facet.GroupKind, "", func(m *manifest) string { return m.Group + "/" + m.Kind }).Hidden(),
	}, view.PlaceFields[manifest](), []view.Field[manifest]{managedFrom[manifest](manifestRoot)})...)
}

// withoutHidden takes out of an Application's status.resources those that are in places which the caller may not see.
func withoutHidden(f view.Frame, row uint32, manifest json.RawMessage) any {
	v := f.View
	hides := func(root string) bool { return !v.AllowsEveryPlace(root) }
	if !hides(manifestRoot) && !slices.ContainsFunc(view.OriginRoots, hides) {
		return manifest
	}
	var object map[string]any
	v.Fail(json.Unmarshal(manifest, &object))
	status, _ := object["status"].(map[string]any)
	resources, _ := status["resources"].([]any)
	resources = slices.DeleteFunc(resources, func(resource any) bool {
		var ref snapshot.Ref
		v.Fail(json.Unmarshal(query.Marshal(resource), &ref))
		at := f.Locate(row, ref)
		return !v.MaySee(manifestRoot, at.Cluster, at.Place) || !v.MaySee(at.Origin.Root, at.Cluster, at.Place)
	})
	if delete(status, "resources"); len(resources) > 0 {
		status["resources"] = resources
	}
	return object
}
