package roots

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// logLead is how long before the last trouble, or the last report, a link's time range starts.
const logLead = time.Hour

// logPointers say where to read the logs that Rollcall does not store.
type logPointers struct {
	Command string    `json:"command,omitempty"`
	Links   []logLink `json:"links,omitempty"`
}

type logLink struct {
	Name string `json:"name"`
	URL  string `json:"url"`
}

func pointToLogs(t Target, row uint32, w *workload) logPointers {
	pod, container := logSubject(t, w)
	cluster := t.reporter(row)
	pointers := logPointers{Command: logsCommand(cluster.Name, w, pod, container)}
	// A log store still has what kubectl cannot reach.
	if t.pod != nil && t.pod.Gone {
		pod = t.pod.Name
	}
	to := asOf(cluster)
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
func logsCommand(cluster string, w *workload, pod, container string) string {
	subject := pod
	if pod == "" && w.Restarts == nil && slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet", "Job"}, w.Kind) {
		subject = workloadID(w.Kind, w.Name)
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
	return shellCommand(words...)
}
