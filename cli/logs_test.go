package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

const crashingPods = `{"metadata":{"resourceVersion":"1"},"items":[{
	"metadata":{"name":"worker","namespace":"shop"},
	"spec":{"containers":[{"name":"proxy","image":"proxy:1"},{"name":"app","image":"worker:1"}]},
	"status":{"phase":"Running","containerStatuses":[
		{"name":"proxy","ready":true,"state":{"running":{}}},
		{"name":"app","restartCount":7,"state":{"waiting":{"reason":"CrashLoopBackOff"}},"lastState":{"terminated":{"exitCode":1,"reason":"Error"}}}]}}]}`

// withCrashingPod points the kubeconfig at a stand-in, because a real API server has no logs without a kubelet.
func (u user) withCrashingPod(logs http.HandlerFunc) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Query().Has("watch"):
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		case r.URL.Path == "/api/v1/namespaces/shop/pods/worker/log":
			logs(w, r)
		case r.URL.Path == "/api/v1/pods":
			fmt.Fprint(w, crashingPods)
		default:
			fmt.Fprint(w, `{"gitVersion":"v1.34.3","metadata":{"resourceVersion":"1"},"items":[]}`)
		}
	}))
	u.t.Cleanup(server.Close)
	u.write("kubeconfig", "current-context: lab\ncontexts: [{name: lab, context: {cluster: a}}]\nclusters: [{name: a, cluster: {server: '"+server.URL+"'}}]")
}

func TestLiveLogsAreAMaskedTailOfBothRunsAndOnlyOnRequest(t *testing.T) {
	u := newUser(t)
	var reads atomic.Int32
	u.withCrashingPod(func(w http.ResponseWriter, r *http.Request) {
		reads.Add(1)
		fmt.Fprint(w, "first line\n", strings.Repeat("retrying\n", 80), "password=hunter2hunter2\n\x1b[2J\n")
		fmt.Fprintf(w, "end of %s, previous %s\n", r.FormValue("container"), r.FormValue("previous"))
	})
	const fetch = "fetch resource worker --detail logs"
	u.run(fetch, 0).says("only with --live-logs", "kubectl logs worker")
	u.run("fetch resource worker --detail health --live-logs", 0).says("CrashLoopBackOff")
	if reads.Load() != 0 {
		t.Errorf("logs were read %d times unasked", reads.Load())
	}

	url, _ := u.serve("--context lab --live-logs")
	for _, result := range []outcome{
		u.run(fetch+" --live-logs", 0).says(`"untrusted_content":true`, `"earlier_lines_cut":true`),
		u.run(fetch+" --live-logs -o table", 0),
		u.run(fetch+" --server "+url+" --token "+u.servedToken(), 0),
		u.pipe(callTool("fetch", `{"root":"resource","id":"worker","detail":"logs"}`), "mcp --live-logs", 0),
	} {
		result.says("end of app, previous false", "end of app, previous true").omits("hunter2", "first line", "\x1b")
	}
}

func TestLogsThatCannotBeReadSayWhyAndWhereElseToLook(t *testing.T) {
	u := newUser(t)
	u.withCrashingPod(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
	u.run("fetch resource worker --detail logs --live-logs", 0).says("needs get on pods/log in shop", "kubectl logs worker")
}
