package roots

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

func init() {
	type manifest = snapshot.Manifest
	stored(Root{
		Schema: engine.Schema{
			Name:     "manifest",
			Purpose:  "Cleaned objects: Argo CD Applications. Give group and kind. cluster is the destination.",
			Default:  []string{"cluster", "managed_from", "namespace", "name", "stale"},
			Required: []string{"group", "kind"},
			Expands:  []engine.Option{{Name: "object", Doc: "The cleaned object."}},
			Examples: []string{
				`{"from":"manifest","where":{"group":"argoproj.io","kind":"Application"}}`,
				`{"from":"manifest","filter":"group=argoproj.io,kind=Application","expand":["object"],"limit":1}`,
			},
		},
		Scope:   auth.OperationsRead,
		kinds:   []string{"Application"},
		offered: func(v *View) bool { return v.Manifests },
		admits: &admission{facet: "group_kind", allows: func(v *View, groupKind column.Cell) bool {
			group, kind, _ := strings.Cut(groupKind.Text(), "/")
			return v.grant.Manifest(group, kind)
		}},
		extend: func(f Frame, request query.Request) engine.Extender {
			if len(request.Expand) == 0 {
				return nil
			}
			return func(rows []uint32) func(uint32, *query.Object) {
				record := recordsByRow[manifest](f, rows)
				return func(row uint32, object *query.Object) {
					object.Set("untrusted_content", true)
					object.Set("object", query.Marshal(record(row).Object))
				}
			}
		},
	}, snapshot.ManifestTable, slices.Concat([]field[manifest]{
		rowwise[manifest](engine.String, "id", "Its kind in lower case, a slash, and its name.", kindAndName),
		text("group", "Its API group. Required, with equality only.", func(m *manifest) string { return m.Group }),
		enum("kind", "Its kind. Required, with equality only.", func(m *manifest) string { return m.Kind }),
		text("name", "Its name.", func(m *manifest) string { return m.Name }),
		text("group_kind", "", func(m *manifest) string { return m.Group + "/" + m.Kind }).hidden(),
	}, placed[manifest](), []field[manifest]{managedFrom[manifest]("manifest")})...)
}
