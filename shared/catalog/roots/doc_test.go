package roots_test

import (
	"strings"
	"testing"

	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/query"
)

func TestDocSearchAndFetch(t *testing.T) {
	f := shopFleet(t)
	f.Push(describedIn(t, "ops", "-- docs/oncall.md --\nNo heading, but memory.\n# Escapes\n"+strings.Repeat(`"`, 3990)+"\n# Long\n"+strings.Repeat("word ", 1000)+"needle"))
	replyHas(t, f.Ask(`{"from":"doc","search":"what to do when OOM killed or out of memory"}`),
		`"rows":[{"id":"shop/docs/oncall.md#out-of-memory","kind":"doc","untrusted_content":true,"heading":"Out of memory","excerpt":"Raise the limit to 512Mi."},`+
			`{"id":"ops/docs/oncall.md","kind":"doc","untrusted_content":true,"excerpt":"No heading, but memory."}],"total":2`)
	replyHas(t, f.Ask(`{"from":"doc","search":"needle"}`), `"id":"ops/docs/oncall.md#long~2"`, `word needle"`)
	replyHas(t, f.Ask(`{"from":"doc","search":"zebra"}`), `"total":0`, "no_match")
	for _, id := range []string{"shop/docs/oncall.md#out-of-memory", "docs/oncall.md#Out-Of-Memory", "https://github.com/acme/shop/blob/main/docs/oncall.md#out-of-memory"} {
		replyHas(t, f.Get("doc", id, ""), `"untrusted_content":true,"headings":["On call","Out of memory"],"text":"Raise the limit to 512Mi."`,
			`"next":"shop/docs/oncall.md#error-budget"`)
	}
	replyHas(t, f.Get("doc", "docs/oncall.md", ""), "ambiguous_id")
	replyHas(t, f.Get("doc", "shop/docs/oncall.md#out-of-memry", ""), "not_found", "shop/docs/oncall.md#out-of-memory")
	if reply := f.Get("doc", "ops/docs/oncall.md#escapes", ""); len(reply) > query.ReplyBytes || !strings.Contains(reply, `"text"`) {
		t.Errorf("%d bytes: %.200s", len(reply), reply)
	}
}

func TestTheRunbookSectionMatchesTheFailure(t *testing.T) {
	const runbooks = `
-- all.md --
# Cart
## OOMKilled
# Mail
## Pods keep crashing
## Memory pressure
## Error budget
## Registry
After ErrImagePull, renew the credentials. Look for FailedKillPod too.
-- runbooks/pay.md --
# Pending pods
`
	const link = "https://github.com/acme/ops/blob/main/all.md#mail"
	for _, c := range []struct{ service, runbook, reason, want string }{
		{"mail", link, "OOMKilled", "ops/all.md#memory-pressure"},
		{"mail", link, "Error", "ops/all.md#pods-keep-crashing"},
		{"mail", link, "ImagePullBackOff", "ops/all.md#registry"},
		{"mail", link, "FailedKillPod", "ops/all.md#registry"},
		{"mail", link, "Unschedulable", ""},
		{"cart", "all.md#cart", "OOMKilled", "ops/all.md#oomkilled"},
		{"pay", "https://wiki.example/pay", "Unschedulable", "ops/runbooks/pay.md#pending-pods"},
		{"other", "", "OOMKilled", ""},
	} {
		w := running("shop/"+c.service, c.reason)
		w.Annotations = map[string]string{"rollcall/runbook": c.runbook}
		f := catalogtest.New(t, describedIn(t, "ops", runbooks), clusterRunning("eu", "prod", w))
		want := `"runbook_section":{"id":"` + c.want + `"`
		if c.want == "" {
			want = "!runbook_section"
		}
		replyHas(t, f.Get("entity", c.service, "health"), c.reason, want)
	}
}
