package workload

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// logLead is how long before the last trouble, or the last report, a link's time range starts.
const logLead = time.Hour

// LogPointers say where to read the logs that Rollcall does not store.
type LogPointers struct {
	Command string    `json:"command,omitempty"`
	Links   []logLink `json:"links,omitempty"`
}

type logLink struct {
	Name string `json:"name"`
	URL  string `json:"url"`
}

// PointToLogs makes the command and links that lead to an instance's logs.
func PointToLogs(t view.Target, row uint32, w *snapshot.Workload) LogPointers {
	pod, container := logSubject(t, w)
	cluster := t.Reporter(row)
	pointers := LogPointers{Command: logsCommand(cluster.Name, w, pod, container)}
	// A log store still has what kubectl cannot reach.
	if t.Pod != nil && t.Pod.Gone {
		pod = t.Pod.Name
	}
	to := cluster.AsOf
	from := to
	if len(w.Issues) > 0 && !w.Issues[0].At.IsZero() && w.Issues[0].At.Before(to) {
		from = w.Issues[0].At.UTC()
		pod = cmp.Or(pod, w.Issues[0].Pod)
	}
	from = from.Add(-logLead)
	values := []string{
		"{cluster}", cluster.Name, "{namespace}", w.Namespace, "{workload}", w.Name, "{pod}", cmp.Or(pod, w.Name), "{container}", container,
		"{from}", from.Format(time.RFC3339), "{to}", to.Format(time.RFC3339),
		"{from_ms}", strconv.FormatInt(from.UnixMilli(), 10), "{to_ms}", strconv.FormatInt(to.UnixMilli(), 10),
	}
	for i := 1; i < len(values); i += 2 {
		// %20 is a space in a path and a fragment too, where + is not.
		values[i] = strings.ReplaceAll(url.QueryEscape(values[i]), "+", "%20")
	}
	fill := strings.NewReplacer(values...)
	for _, link := range cluster.About.LogLinks {
		// A collector checks this too, but what it pushes is not taken on trust.
		if strings.HasPrefix(link.Template, "https://") || strings.HasPrefix(link.Template, "http://") {
			pointers.Links = append(pointers.Links, logLink{link.Name, fill.Replace(link.Template)})
		}
	}
	return pointers
}

// logsCommand gives the cluster's name as the context: failing is better than reading a namesake's log.
// With no pod on record it leaves the choice to kubectl, where kubectl can make one.
func logsCommand(cluster string, w *snapshot.Workload, pod, container string) string {
	subject := pod
	if pod == "" && w.Restarts == nil && slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet", "Job"}, w.Kind) {
		subject = id(w.Kind, w.Name)
	}
	// No real name starts with a dash, and kubectl would take one for a flag.
	if subject == "" || strings.HasPrefix(subject, "-") {
		return ""
	}
	words := []string{"kubectl", "logs", subject}
	for _, flag := range [][2]string{{"--context", cluster}, {"-n", w.Namespace}, {"-c", container}} {
		if flag[1] != "" {
			words = append(words, flag[:]...)
		}
	}
	if slices.ContainsFunc(w.Issues, func(i snapshot.ContainerIssue) bool {
		return i.Pod == pod && i.Container == container && i.Restarts > 0 && i.State != "Terminated"
	}) {
		words = append(words, "--previous")
	}
	return present.ShellCommand(words...)
}

// Logs is a detail of resource.
var Logs = view.Detail{
	Name: "logs", Doc: "With `--live-logs`, the last lines of the failing container and of its previous run. Otherwise, where to read them.",
	Answer: showLogs,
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
	LogPointers
}

type logTail struct {
	Lines []string `json:"lines"`
	Cut   bool     `json:"earlier_lines_cut,omitempty"`
	Error string   `json:"error,omitempty"`
}

// logSubject chooses the pod and container whose log is most likely to say what is wrong.
func logSubject(t view.Target, w *snapshot.Workload) (pod, container string) {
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
	if t.Pod != nil && listed(t.Pod.Name) {
		pod = t.Pod.Name
	}
	if len(w.Pods) > 0 {
		pod = cmp.Or(pod, w.Pods[0].Name)
	}
	if i := slices.IndexFunc(w.Template.Containers, func(c snapshot.Container) bool { return c.Role == "" }); i >= 0 {
		container = cmp.Or(container, w.Template.Containers[i].Name)
	}
	return pod, container
}

func showLogs(t view.Target) (any, error) {
	row := focus(t)
	w := RecordReader(t, nil)(row)[0]
	pod, container := logSubject(t, w)
	cluster, reader := t.Text(facet.Cluster, row), t.View.Logs
	logs := logsView{Untrusted: true, Cluster: cluster, Namespace: w.Namespace, Pod: pod, Container: container}
	var note string
	switch {
	case reader == nil:
		logs.LogPointers = PointToLogs(t, row, w)
		note = "Rollcall stores no logs, and reads them only with --live-logs on a kubeconfig source."
	case pod == "":
		note = "It has no pod to read."
	default:
		tail := func(previous bool) *logTail {
			text, err := reader.Tail(t.View.Context(), cluster, w.Namespace, pod, container, previous)
			if err != nil {
				return &logTail{Lines: []string{}, Error: redact.Text(err.Error(), present.MaxCauseBytes)}
			}
			return maskedTail(text)
		}
		logs.Current = tail(false)
		if slices.ContainsFunc(w.Pods, func(p snapshot.Pod) bool { return p.Name == pod && p.Restarts > 0 }) {
			logs.Previous = tail(true)
		}
		if logs.Current.Error != "" {
			logs.LogPointers = PointToLogs(t, row, w)
		}
	}
	coverage := t.Coverage()
	return present.Fit(maxLogLines, func(most int) any {
		logs.Current.keepLast(most)
		logs.Previous.keepLast(most)
		reply := heading(t)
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
