package history_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// app is a StatefulSet of a team, with its one pod, which waits for a reason or else is ready.
func app(name, team, image, waiting string, writes ...string) []string {
	spec := fmt.Sprintf("{containers: [{name: app, image: '%s', envFrom: [{configMapRef: {name: settings}}]}]}", image)
	ready, state := 1, "ready: true, state: {running: {}}"
	if waiting != "" {
		ready, state = 0, "restartCount: 5, state: {waiting: {reason: "+waiting+"}}"
	}
	return []string{
		object("StatefulSet", name+", labels: {team: "+team+"}",
			fmt.Sprintf("spec: {replicas: 1, template: {spec: %s}}, status: {replicas: 1, updatedReplicas: 1, readyReplicas: %d}", spec, ready), writes...),
		object("Pod", name+"-0, ownerReferences: [{kind: StatefulSet, name: "+name+", controller: true}]", fmt.Sprintf(
			"spec: %s, status: {phase: Running, conditions: [{type: Ready, status: '%t', lastTransitionTime: <-0s>}], containerStatuses: [{name: app, %s}]}",
			spec, ready == 1, state)),
	}
}

// expectIncidents takes each as "status cause subject started duration workloads suspect", newest first.
func (c *cluster) expectIncidents(want ...string) {
	c.Helper()
	reply := c.Ask(`{"from":"incident"}`)
	var listing struct {
		Rows []struct {
			Status, Cause, Subject, Duration string
			Started                          time.Time
			Instances                        []struct{ Workload string }
			Suspect                          struct{ Name, By string }
		}
	}
	c.must(json.Unmarshal([]byte(reply), &listing))
	var got []string
	for _, r := range listing.Rows {
		got = append(got, strings.TrimSpace(fmt.Sprint(r.Status, " ", r.Cause, " ", r.Subject, " ", r.Started.Format("15:04"), " ", r.Duration, " ", r.Instances, " ", r.Suspect)))
	}
	if !slices.Equal(got, want) {
		c.Errorf("the incidents are\n%s\nwant\n%s\nin %s", strings.Join(got, "\n"), strings.Join(want, "\n"), reply)
	}
}

func (c *cluster) after(pause time.Duration, documents ...string) {
	c.Helper()
	c.Now = c.Now.Add(pause)
	c.push()
	c.apply(documents...)
	c.push()
}

func TestAnIncidentOutlastsItsProblemWithTheChangeBeforeIt(t *testing.T) {
	c := newCluster(t, append(app("api", "red", "api:1", ""), configMap("info"))...)
	c.after(time.Hour, app("api", "red", "api:2", "CrashLoopBackOff", wrote("helm", "spec", "template"))...)
	c.expectIncidents("open CrashLoopBackOff statefulset/api 13:02 1m [{api}] {api helm}")
	// A crash loop has its good minutes.
	c.after(10*time.Minute, app("api", "red", "api:2", "")[1:]...)
	c.after(0, app("api", "red", "api:2", "CrashLoopBackOff")[1:]...)
	c.after(20*time.Minute, app("api", "red", "api:1", "", wrote("kubectl", "spec", "template"))...)
	c.after(30*time.Hour, app("api", "red", "api:3", "CrashLoopBackOff", wrote("argocd-controller", "spec", "template"))...)
	c.expectIncidents(
		"open CrashLoopBackOff statefulset/api 19:41 1m [{api}] {api argocd-controller}",
		"resolved CrashLoopBackOff statefulset/api 13:02 37m [{api}] {api helm}")
	c.replyHas(`{"from":"incident","where":{"started":{"gt":"-24h"}}}`, `"total":1`, "!history_starts")
	c.replyHas(`{"from":"incident","where":{"started":{"gt":"-48h"},"minutes":{"gt":30}}}`, `"total":1`, `"resolved"`, "history_starts")

	c.after(8*24*time.Hour, app("api", "red", "api:3", "")...)
	c.after(13 * time.Hour)
	c.replyHas(`{"from":"incident"}`, `"total":1`, `"duration":"8d"`)
}

func TestIncidentsAreFoldedForEachCaller(t *testing.T) {
	c := newCluster(t, slices.Concat(app("api", "red", "api:1", ""), app("mail", "blue", "mail:1", ""), []string{configMap("info")})...)
	c.remove("ConfigMap/settings")
	c.after(0, slices.Concat(app("api", "red", "api:1", "CreateContainerConfigError"), app("mail", "blue", "mail:1", "CreateContainerConfigError"))...)
	c.after(20*time.Minute, slices.Concat(app("api", "red", "api:1", ""), app("mail", "blue", "mail:1", ""), []string{configMap("info")})...)
	c.expectIncidents("resolved MissingConfigMap configmap/settings 12:02 23m [{api} {mail}] {settings }")

	c.Configure(tenant.Settings{Policies: `forbid (principal, action, resource) when { resource.team != "blue" };`})
	c.expectIncidents("resolved CreateContainerConfigError statefulset/mail 12:02 23m [{mail}] { }")
	c.replyHas(`{"from":"incident"}`, "!api", "!settings")
}

func TestAGapEndsNoIncidentUntilItShowsThatTheWorkloadIsGone(t *testing.T) {
	c := newCluster(t, append(app("api", "red", "api:1", "CrashLoopBackOff"), configMap("info"))...)
	watching := c.inventory
	for _, kind := range []snapshot.GroupKind{snapshot.StatefulSet, kinds.Pod} {
		watching.SetGap(kinds.Of(kind), "", "forbidden")
	}
	c.after(time.Hour)
	c.replyHas(`{"from":"incident"}`, `!"resolved"`)
	c.remove("StatefulSet/api")
	c.remove("Pod/api-0")
	c.list("StatefulSet")
	c.list("Pod")
	c.push()
	c.expectIncidents("resolved CrashLoopBackOff statefulset/api 12:00 1h4m [{api}] { }")
}

func TestALinkThatWentIsKeptForSomeHours(t *testing.T) {
	c := newCluster(t, shop()...)
	c.remove("Service/cart")
	c.push()
	suspected := func() bool { return strings.Contains(c.Get("resource", "web", "health"), `"name":"cart"`) }
	if !suspected() {
		t.Errorf("the deleted Service is no suspect: %s", c.Get("resource", "web", "health"))
	}
	if c.after(7 * time.Hour); suspected() {
		t.Errorf("it still is: %s", c.Get("resource", "web", "health"))
	}
}
