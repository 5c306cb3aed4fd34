package roots

import (
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
)

// shortHealth is the most telling of a failing instance's bundle, for other roots to embed.
type shortHealth struct {
	Untrusted bool        `json:"untrusted_content"`
	Cluster   string      `json:"cluster"`
	Issue     *issueView  `json:"issue,omitempty"`
	Change    *changeView `json:"change,omitempty"`
	Next      query.Fetch `json:"next"`
}

// troubleInShort is nil for an instance that is not Degraded, or that the caller may not fetch.
func troubleInShort(resources Frame, row uint32) *shortHealth {
	own := resources.view.own()
	if resources.text("status", row) != string(snapshot.Degraded) || !own.may(resourceRoot) {
		return nil
	}
	b := bundle{Target: Target{Frame: Frame{own, resources.contents}}}
	b.examined = []examined{{workload: &records[workload](resources, []uint32{row})[0], row: row, cluster: resources.text("cluster", row)}}
	short := &shortHealth{
		Untrusted: true, Cluster: b.examined[0].cluster,
		Next: query.Fetch{Root: resourceRoot, ID: resources.text(engine.ID, row), Detail: "health"},
	}
	if issues := b.findIssues(); len(issues) > 0 {
		short.Issue = &issues[0]
		short.Issue.Message = shorten(short.Issue.Message, maxEvidenceBytes)
	}
	if changes := b.findChanges(); len(changes) > 0 && changes[0].suspect {
		short.Change = &changes[0]
	}
	return short
}
