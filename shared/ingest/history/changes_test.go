package history_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/rollcall/rollcall/collector/journal"
	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

func TestAnEditThatIsUndoneBetweenPushesIsKeptOnceThoughAnswersAreLost(t *testing.T) {
	c := newCluster(t, shop()...)
	c.apply(service(9090, wrote("kubectl-patch", "spec", "ports")))
	c.apply(service(5000, wrote("helm", "spec", "ports")))
	c.apply("{kind: NetworkPolicy, metadata: {namespace: shop, name: deny, creationTimestamp: <-0s>, managedFields: [" + wrote("kubectl-create", "spec") + "]}, spec: {podSelector: {}}}")
	c.remove("NetworkPolicy/deny")
	c.pushUnacknowledged()
	c.push()
	c.start()
	c.push()
	c.expect("",
		"12:01:11 cart spec spec.ports[http].targetPort 5000>9090 kubectl-patch", "12:01:21 cart spec spec.ports[http].targetPort 9090>5000 helm",
		"12:01:31 deny created > kubectl-create", "12:01:41 deny deleted >")
	c.replyHas(`{"from":"change","where":{"name":"deny"},"select":["workload","group"],"limit":1}`, `"group":"networking.k8s.io"`, `!"workload":"`)
	if left := c.inventory.Snapshot(c.Now).Changes; slices.ContainsFunc(left, func(c snapshot.Change) bool { return !c.Seeded }) {
		t.Errorf("the collector still holds %+v", left)
	}
}

func editEverything(c *cluster) {
	c.apply(service(9090, wrote("kubectl-patch", "spec", "ports")))
	c.apply(secret("planted-two", wrote("vault", "stringData", "password")))
	c.apply(configMap("debug", wrote("kubectl-edit", "data", "LOG")))
	c.apply(web(3, "web:2", wrote("helm", "spec", "template"), scaledBy("kubectl")))
}

func TestAWatchedEditHasItsWriterAndTimeAndReachesTheWorkloadsThatReadIt(t *testing.T) {
	c := newCluster(t, shop()...)
	editEverything(c)
	c.push()
	c.expect("",
		"12:01:11 cart spec spec.ports[http].targetPort 5000>9090 kubectl-patch",
		"12:01:21 keys spec stringData[password] (hidden)>(changed) vault", "12:01:21 web config Secret/keys/password (hidden)>(changed) vault",
		"12:01:31 settings spec data[LOG] info>debug kubectl-edit", "12:01:31 web config ConfigMap/settings/LOG info>debug kubectl-edit",
		"12:01:41 web image app web:1>web:2 helm", "12:01:41 web replicas 2>3 kubectl")
}

func TestAfterARestartIngestTellsWhatItCan(t *testing.T) {
	c := newCluster(t, append(shop(), object("Service", "old", "spec: {}"))...)
	c.inventory = nil
	editEverything(c)
	c.remove("Service/old")
	c.apply("{kind: Service, metadata: {namespace: shop, name: new, creationTimestamp: <-0s>, managedFields: [" + wrote("helm", "spec") + "]}, spec: {type: NodePort}}")
	for range 2 {
		c.start()
		c.push()
	}
	c.expect("",
		"12:01:11 cart spec spec.ports[http].targetPort 5000>9090 kubectl-patch", "12:01:21 keys spec stringData[password] >(changed) vault",
		"12:01:31 settings spec data[LOG] info>debug kubectl-edit", "12:01:31 web config ConfigMap/settings/LOG info>debug kubectl-edit",
		"12:01:41 web image app web:1>web:2 helm", "12:01:51 new created > helm", "12:03:01 web replicas 2>3 kubectl", "12:03:01 old deleted >")
}

func TestOfTwoWritersThatNobodyWatchedNeitherIsBlamedForTheOther(t *testing.T) {
	c := newCluster(t, object("Service", "cart", "spec: {type: ClusterIP, selector: {app: web}}"))
	c.inventory = nil
	c.apply(object("Service", "cart", "spec: {type: NodePort, selector: {app: api}}", wrote("one", "spec", "type"), wrote("other", "spec", "selector")))
	c.start()
	c.push()
	c.expect("by=other,subject=spec.type")
	c.replyHas(`{"from":"change"}`, `"total":2`)
}

func TestAGapIsNoDeletionAndWhatChangedInItIsTold(t *testing.T) {
	c := newCluster(t, append(shop(), object("Secret", "old", "type: Opaque"))...)
	watching := c.inventory
	watching.SetGap(kinds.Of(kinds.Secret), "", "forbidden")
	c.push()
	c.expect("")
	c.inventory = nil
	c.apply(secret("planted-two", wrote("vault", "stringData", "password")))
	c.remove("Secret/old")
	c.inventory = watching
	c.list("Secret")
	c.push()
	c.expect("kind=Secret", "12:02:12 keys spec stringData[password] (hidden)>(changed) vault", "12:03:22 old deleted >")
}

func TestAnAutoscalerAndAHeartbeatLeaveOneRowAnHour(t *testing.T) {
	c := newCluster(t, append(shop(), object("ConfigMap", "state", "data: {beat: start}"))...)
	for step := range 20 {
		c.apply(web(3+step, "web:1", scaledBy("kube-controller-manager")), object("ConfigMap", "state", fmt.Sprintf("data: {beat: at-%d}", step), wrote("agent", "data")))
		if c.push(); step == 10 {
			c.pushUnacknowledged()
		}
	}
	c.apply(web(0, "web:1", scaledBy("kubectl")))
	c.push()
	c.expect("field=replicas", "12:24:41 web replicas 2>22 kube-controller-manager", "12:25:52 web replicas 22>0 kubectl")
	c.replyHas(`{"from":"change","where":{"name":"state"}}`, `"total":6`)
}

func TestAFloodThatNoServerTakesIsBoundedFairlyAndAdmitted(t *testing.T) {
	c := newCluster(t, shop()...)
	c.apply(service(9090, wrote("kubectl-patch", "spec", "ports")))
	for i := range journal.MaxChanges/2 + 1 {
		c.must(c.inventory.Put(kinds.Of(snapshot.Job), fmt.Appendf(nil, `{"metadata":{"namespace":"shop","name":"job-%d"}}`, i)))
		c.inventory.Delete(kinds.Of(snapshot.Job), "shop", fmt.Sprint("job-", i))
	}
	c.push()
	c.expect("name=cart", "12:01:11 cart spec spec.ports[http].targetPort 5000>9090 kubectl-patch")
	c.replyHas(`{"from":"change","limit":1}`, fmt.Sprint(`"total":`, journal.MaxChanges), "changes_cut")
}

func TestASlowClockIsCorrectedAndReported(t *testing.T) {
	c := newSlowCluster(t, 2*time.Hour, shop()...)
	c.apply(service(9090, wrote("kubectl-patch", "spec", "ports")))
	c.push()
	c.expect("time>-1h,field=spec", "12:01:11 cart spec spec.ports[http].targetPort 5000>9090 kubectl-patch")
	c.replyHas(`{"from":"change"}`, "clock is 2h0m behind")
}

func TestAWorkloadThatIsKnownOnlyFromItsPodsForAWhileHasNotChanged(t *testing.T) {
	pod := `{kind: Pod, metadata: {namespace: shop, name: web-a, labels: {app: web}, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, controller: true}]},
		spec: {containers: [{name: app, image: 'web:1', envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: keys}}]}]}}`
	c := newCluster(t, append(shop(), pod)...)
	c.inventory.SetGap(kinds.Of(snapshot.Deployment), "", "forbidden")
	c.push()
	c.list("Deployment")
	c.push()
	c.expect("")
}
