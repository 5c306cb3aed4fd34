package health

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	maxIssues     = 10
	maxIssueNodes = 10
)

// rank puts a cause before what may only be its symptom.
func rank(reason string) int {
	switch reason {
	case reasons.OOMKilled:
		return 0
	case reasons.NodeNotReady:
		return 2
	case reasons.Flapping:
		return 3
	case reasons.ReadinessProbeFailed, reasons.StartupProbeFailed, reasons.StuckInitializing, reasons.StuckPending:
		return 4
	case reasons.NotReady, reasons.Restarted, reasons.Failed:
		return 5
	}
	return 1
}

// sortTroubles puts the likeliest cause first.
func sortTroubles(troubles []trouble) {
	past := func(t trouble) int {
		if t.active {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(troubles, func(a, b trouble) int {
		return cmp.Or(past(a)-past(b), rank(a.reason)-rank(b.reason), b.at.Compare(a.at))
	})
}

// degraded is the verdict that sorted troubles give: the first one's, since the earliest like it.
func degraded(troubles []trouble) snapshot.Verdict {
	lead := troubles[0]
	v := snapshot.Verdict{Status: snapshot.Degraded, Reason: lead.reason, Message: lead.message, Since: lead.since}
	for _, t := range troubles {
		if t.active && t.reason == lead.reason && !t.since.IsZero() && t.since.Before(v.Since) {
			v.Since = t.since
		}
	}
	if lead.container == nil {
		return v
	}
	if limit := memoryLimit(lead); lead.reason == reasons.OOMKilled && limit > 0 {
		v.Message = fmt.Sprintf("memory limit %s, %s", resource.NewQuantity(limit, resource.BinarySI), v.Message)
	}
	v.Message = strings.TrimSuffix("container "+lead.container.Name+": "+v.Message, ": ")
	return v
}

func memoryLimit(t trouble) int64 {
	return cmp.Or(t.pod.Template.Container(t.containerName()).Resources.MemoryLimit, t.pod.Template.PodLevel.MemoryLimit)
}

// fold gives one issue for each container and reason of sorted troubles.
func fold(troubles []trouble) []snapshot.ContainerIssue {
	var issues []snapshot.ContainerIssue
	for _, t := range troubles {
		i := slices.IndexFunc(issues, func(issue snapshot.ContainerIssue) bool {
			return issue.Container == t.containerName() && issue.Reason == t.reason && issue.Active == t.active
		})
		if i < 0 && len(issues) == maxIssues {
			continue
		}
		if i < 0 {
			i, issues = len(issues), append(issues, newIssue(t))
		}
		issue := &issues[i]
		issue.Pods++
		if t.container != nil {
			issue.Restarts += t.container.RestartCount
		}
		if t.pod.Node != "" && len(issue.Nodes) < maxIssueNodes && !slices.Contains(issue.Nodes, t.pod.Node) {
			issue.Nodes = append(issue.Nodes, t.pod.Node)
			slices.Sort(issue.Nodes)
		}
	}
	return issues
}

func newIssue(t trouble) snapshot.ContainerIssue {
	issue := snapshot.ContainerIssue{
		Container: t.containerName(), Reason: t.reason, State: t.state, Active: t.active,
		Image: t.pod.Template.Container(t.containerName()).Image, ExitCode: t.exitCode,
		Pod: t.pod.Name, Message: t.message, At: t.at,
	}
	if t.reason == reasons.OOMKilled {
		issue.MemoryLimit = memoryLimit(t)
	}
	return issue
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
