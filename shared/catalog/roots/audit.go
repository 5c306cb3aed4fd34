package roots

import (
	"time"

	"github.com/rollcall/rollcall/shared/access/audit"
	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
)

const auditRoot = "audit"

func init() {
	type record = audit.Record
	unknown := list("unknown", "What was asked for and does not exist.", func(r *record) []string { return r.Unknown })
	unknown.Untrusted = true
	derived(Root{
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
		rests:    onNothing,
		volatile: true,
		hints: func(f Frame) []query.Hint {
			if cut := f.view.auditHistory().CutAt; !cut.IsZero() {
				return []query.Hint{{Code: "truncated", Field: "time", Value: cut.UTC().Format(time.RFC3339), Message: "records before this time were too many to read"}}
			}
			return nil
		},
	}, func(v *View) []record { return v.auditHistory().Records },
		text("id", "Its id.", func(r *record) string { return r.ID }),
		moment("time", "When.", func(r *record) time.Time { return r.Time }),
		enum("kind", "A call, or a change of access.", func(r *record) audit.Kind { return r.Kind }, audit.Call, audit.Access),
		text("subject", "The person or service account that called.", func(r *record) string { return r.Subject }).tried("user", "who", "caller"),
		text("person", "Whom the call was for.", func(r *record) string { return r.Person }).sameAs("subject"),
		text("credential", "The token's id, or the login.", func(r *record) string { return r.Credential }).tried("token"),
		flag("agent", "It came over MCP.", func(r *record) bool { return r.Agent }).quiet(),
		text("action", "The tool, or a change such as `token.create`.", func(r *record) string { return r.Action }).tried("tool"),
		text("root", "The root that was asked of.", func(r *record) string { return r.Root }).optional(),
		foreign("request", "The arguments, masked and bounded.", func(r *record) string { return r.Request }),
		text("outcome", "`ok`, or the error's code.", func(r *record) string { return r.Outcome }).tried("status", "result"),
		count("rows", "How many rows came back.", func(r *record) int { return r.Rows }),
		unknown,
	)
}

// auditHistory is empty for a caller who is restricted in any place: a record has none, and its request may name any.
func (v *View) auditHistory() audit.History {
	return remembered(v, &v.forCall, auditRoot, func() audit.History {
		if v.Audit == nil || !v.maySee(auditRoot, "", snapshot.Place{}) {
			return audit.History{}
		}
		history, err := v.Audit.Recent(v.ctx, v.Caller.Tenant)
		v.fail(err)
		return history
	})
}
