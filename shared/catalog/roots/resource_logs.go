package roots

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
)

var resourceLogs = detail{
	engine.Option{Name: "logs", Doc: "With `--live-logs`, the last lines of the failing container and of its previous run. Otherwise, where to read them."},
	showLogs,
}

const (
	maxLogLines     = 60
	maxLogLineBytes = 400
	// maxTailBytes is more than any reader returns. It is there because masking needs a bound.
	maxTailBytes = 1 << 20
)

type logsView struct {
	Untrusted bool     `json:"untrusted_content"`
	Cluster   string   `json:"cluster"`
	Namespace string   `json:"namespace"`
	Pod       string   `json:"pod"`
	Container string   `json:"container"`
	Current   *logTail `json:"current,omitempty"`
	Previous  *logTail `json:"previous,omitempty"`
	logPointers
}

type logTail struct {
	Lines []string `json:"lines"`
	Cut   bool     `json:"earlier_lines_cut,omitempty"`
	Error string   `json:"error,omitempty"`
}

// logSubject chooses the pod and container whose log is most likely to say what is wrong.
func logSubject(t Target, w *workload) (pod, container string) {
	listed := func(name string) bool {
		return slices.ContainsFunc(w.Pods, func(p snapshot.Pod) bool { return p.Name == name })
	}
	for _, active := range []bool{true, false} {
		for _, issue := range w.Issues {
			if issue.Active == active && container == "" && issue.Container != "" && listed(issue.Pod) {
				pod, container = issue.Pod, issue.Container
			}
		}
	}
	if t.pod != nil && listed(t.pod.Name) {
		pod = t.pod.Name
	}
	if len(w.Pods) > 0 {
		pod = cmp.Or(pod, w.Pods[0].Name)
	}
	if i := slices.IndexFunc(w.Template.Containers, func(c snapshot.Container) bool { return c.Role == "" }); i >= 0 {
		container = cmp.Or(container, w.Template.Containers[i].Name)
	}
	return pod, container
}

func showLogs(t Target) (any, error) {
	row := t.focus()
	w := t.workloads(nil)(row)[0]
	pod, container := logSubject(t, w)
	cluster, reader := t.text("cluster", row), t.view.Logs
	logs := logsView{Untrusted: true, Cluster: cluster, Namespace: w.Namespace, Pod: pod, Container: container}
	var note string
	switch {
	case reader == nil:
		logs.logPointers = pointToLogs(t, row, w)
		note = "Rollcall stores no logs, and reads them only with --live-logs on a kubeconfig source."
	case pod == "":
		note = "It has no pod to read."
	default:
		tail := func(previous bool) *logTail {
			text, err := reader.Tail(t.view.ctx, cluster, w.Namespace, pod, container, previous)
			if err != nil {
				return &logTail{Lines: []string{}, Error: redact.Text(err.Error(), maxCauseBytes)}
			}
			return maskedTail(text)
		}
		logs.Current = tail(false)
		if slices.ContainsFunc(w.Pods, func(p snapshot.Pod) bool { return p.Name == pod && p.Restarts > 0 }) {
			logs.Previous = tail(true)
		}
		if logs.Current.Error != "" {
			logs.logPointers = pointToLogs(t, row, w)
		}
	}
	coverage := t.coverage()
	return fitted(maxLogLines, func(most int) any {
		logs.Current.keepLast(most)
		logs.Previous.keepLast(most)
		reply := t.heading()
		reply.Set("logs", logs)
		if note != "" {
			reply.Set("note", note)
		}
		reply.Set("coverage", coverage)
		return reply
	})
}

// maskedTail masks the text whole before it is cut into lines, since a private key spans several.
func maskedTail(text string) *logTail {
	tail := &logTail{Lines: []string{}}
	for line := range strings.Lines(redact.Text(text, maxTailBytes)) {
		tail.Lines = append(tail.Lines, redact.Text(strings.TrimRight(line, "\r\n"), maxLogLineBytes))
	}
	return tail
}

func (t *logTail) keepLast(lines int) {
	if t != nil && len(t.Lines) > lines {
		t.Lines, t.Cut = t.Lines[len(t.Lines)-lines:], true
	}
}
