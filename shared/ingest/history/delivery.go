package history

import (
	"context"
	"strings"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// compare stores records as they are, and observes the changes of those that were there before.
func compare[R any](ctx context.Context, a *applier, table snapshot.Table, edits map[string][]byte, changes func(before, after *R) []snapshot.Change) error {
	err := eachEdit(ctx, a.records, table, edits, func(e edit[R]) error {
		if a.Before != nil && e.before != nil && e.after != nil {
			a.observed = append(a.observed, changes(e.before, e.after)...)
		}
		return nil
	})
	a.write(table, edits)
	return err
}

func (a *applier) gitOpsChanges(before, after *snapshot.GitOps) []snapshot.Change {
	from, to := deployedRevisions(before), deployedRevisions(after)
	// A revision that is not known is no evidence of a deployment, unless its time is.
	if from == to || to == "" || from == "" && !after.DeployedAt.After(a.Before.At) {
		return nil
	}
	return after.RevisionChanges(a.when(after.DeployedAt), from, to)
}

func deployedRevisions(g *snapshot.GitOps) string {
	var revisions []string
	for _, source := range g.Sources {
		if source.DeployedRevision != "" {
			revisions = append(revisions, source.DeployedRevision)
		}
	}
	return strings.Join(revisions, ",")
}

func (a *applier) helmChanges(before, after *snapshot.HelmRelease) []snapshot.Change {
	if before.Revision == after.Revision || before.Revision == 0 || after.Revision == 0 {
		return nil
	}
	return after.RevisionChanges(a.when(after.UpdatedAt), before.Revision, after.Revision)
}
