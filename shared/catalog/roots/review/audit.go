package review

import (
	"time"

	"github.com/rollcall/rollcall/shared/access/audit"
	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
)

const auditRoot = "audit"

// Audit declares the root audit.
func Audit() *view.Root {
	type record = audit.Record
	unknown := view.List("unknown", "What was asked for and does not exist.", func(r *record) []string { return r.Unknown }).Untrusted()
	return view.Derived(view.Root{
		Schema: engine.Schema{
			Name:    auditRoot,
			Purpose: "Who asked what, for whom, with what outcome; changes of access.",
			Default: []string{"time", "subject", "person", "agent", "action", "root", "outcome", "request", "unknown"},
			Order:   []string{"time desc", "id desc"},
			Search:  []string{"subject", "person", "request"},
			Examples: []string{
				`{"from":"audit","where":{"kind":"access"},"limit":20}`,
				`{"from":"audit","where":{"unknown":{"exists":true}},"aggregate":{"op":"count","group_by":["unknown"]}}`,
			},
		},
		Scope:    auth.AdminRead,
		Sources:  view.FromNeither,
		Volatile: true,
		Hints: func(f view.Frame) []query.Hint {
			if cut := auditHistory(f.View).CutAt; !cut.IsZero() {
				return []query.Hint{{Code: "truncated", Field: "time", Value: cut.UTC().Format(time.RFC3339), Message: "records before this time were too many to read"}}
			}
			return nil
		},
	}, func(v *view.View) []record { return auditHistory(v).Records },
		view.Text(facet.ID, "Its id.", func(r *record) string { return r.ID }),
		view.Time(facet.Time, "When.", func(r *record) time.Time { return r.Time }),
		view.Enum(facet.Kind, "A call, or a change of access.", func(r *record) audit.Kind { return r.Kind }, audit.Call, audit.Access),
		view.Text(facet.Subject, "The person or service account that called.", func(r *record) string { return r.Subject }).Synonyms("user", "who", "caller"),
		view.Text("person", "Whom the call was for.", func(r *record) string { return r.Person }).SameAs("subject"),
		view.Text("credential", "The token's id, or the login.", func(r *record) string { return r.Credential }).Synonyms("token"),
		view.Bool("agent", "It came over MCP.", func(r *record) bool { return r.Agent }).OmitFalse(),
		view.Text("action", "The tool, or a change such as `token.create`.", func(r *record) string { return r.Action }).Synonyms("tool"),
		view.Text("root", "The root that was asked of.", func(r *record) string { return r.Root }).Optional(),
		view.UntrustedText("request", "The arguments, masked and bounded.", func(r *record) string { return r.Request }),
		view.Text("outcome", "`ok`, or the error's code.", func(r *record) string { return r.Outcome }).Synonyms("status", "result"),
		view.Int("rows", "How many rows came back.", func(r *record) int { return r.Rows }),
		unknown,
	)
}

// auditHistory is empty for a caller who is restricted in any place: a record has none, and its request may name any.
func auditHistory(v *view.View) audit.History {
	return view.CallMemo(v, auditRoot, func() audit.History {
		if v.Audit == nil || !v.MaySee(auditRoot, "", snapshot.Place{}) {
			return audit.History{}
		}
		history, err := v.Audit.Recent(v.Context(), v.Caller.Tenant)
		v.Fail(err)
		return history
	})
}
