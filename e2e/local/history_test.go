package local

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/e2e/internal/kube"
	"github.com/rollcall/rollcall/e2e/internal/rig"
)

type changeRow struct {
	Time                                     time.Time
	Kind, Name, Field, Subject, From, To, By string
}

func (c changeRow) String() string {
	return strings.Join(strings.Fields(fmt.Sprintf("%s/%s %s %s %s>%s %s", c.Kind, c.Name, c.Field, c.Subject, c.From, c.To, c.By)), " ")
}

const cartImage = "registry.example.com/cart:"

// edits are commands, each with all the changes that it must give. Those joined by && run within one push.
var edits = []struct {
	command string
	want    []string
}{
	{"helm upgrade shop testdata/shop --set tag=1.1.0,minAvailable=2", []string{
		"Deployment/cart image app " + cartImage + "1.0.0>" + cartImage + "1.1.0 helm",
		"PodDisruptionBudget/cart spec spec.minAvailable 1>2 helm",
		"Deployment/cart helm_revision shop 1>2",
	}},
	{"kubectl set image deployment/cart app=" + cartImage + kube.CrashingTag, []string{
		"Deployment/cart image app " + cartImage + "1.1.0>" + cartImage + kube.CrashingTag + " kubectl-set",
	}},
	{"kubectl rollout undo deployment/cart", []string{"Deployment/cart image app " + cartImage + kube.CrashingTag + ">" + cartImage + "1.1.0 kubectl"}},
	{"kubectl scale deployment/cart --replicas=3", []string{"Deployment/cart replicas 2>3 kubectl"}},
	{"kubectl rollout restart deployment/cart", []string{
		"Deployment/cart spec spec.template.metadata.annotations[kubectl.kubernetes.io/restartedAt] (unset)>(hidden) kubectl-rollout",
	}},
	{"kubectl set env deployment/cart API_TOKEN=planted-token-0451", []string{"Deployment/cart config app/env/API_TOKEN (unset)>(hidden) kubectl-set"}},
	{`kubectl patch service/cart -p {"spec":{"ports":[{"port":80,"targetPort":9090}]}} && kubectl patch service/cart -p {"spec":{"ports":[{"port":80,"targetPort":5000}]}}`, []string{
		"Service/cart spec spec.ports[http].targetPort 5000>9090 kubectl-patch", "Service/cart spec spec.ports[http].targetPort 9090>5000 kubectl-patch",
	}},
	{`kubectl patch configmap/cart -p {"data":{"LOG_LEVEL":"debug"}}`, []string{
		"ConfigMap/cart spec data[LOG_LEVEL] info>debug kubectl-patch", "Deployment/cart config ConfigMap/cart/LOG_LEVEL info>debug kubectl-patch",
	}},
	{`kubectl patch secret/cart -p {"stringData":{"PASSWORD":"planted-second-0451"}}`, []string{
		"Secret/cart spec data[PASSWORD] (hidden)>(changed) kubectl-patch", "Deployment/cart config Secret/cart/PASSWORD (hidden)>(changed) kubectl-patch",
	}},
	{"kubectl label namespace/shop tier=gold", []string{"Namespace/shop spec metadata.labels[tier] (unset)>gold kubectl-label"}},
	{"kubectl label namespace/shop tier-", []string{"Namespace/shop spec metadata.labels[tier] gold>(unset)"}},
	{"kubectl annotate service/cart note=planted-note-0451", []string{"Service/cart spec metadata.annotations[note] (unset)>(hidden) kubectl-annotate"}},
	{"kubectl taint node node-a pool=spot:PreferNoSchedule", []string{
		"Node/node-a spec spec.taints[pool] (unset)>{effect: PreferNoSchedule, key: pool, value: spot} kubectl-taint",
	}},
	{"kubectl create quota compute --hard=pods=20", []string{"ResourceQuota/compute created > kubectl-create"}},
	{"kubectl delete service/cart", []string{"Service/cart deleted >"}},
}

// editedCluster is a cluster with real controllers, and a server that watches it.
type editedCluster struct {
	served
	kubeconfig string
}

func (c editedCluster) run(t *testing.T, commands string) {
	t.Helper()
	for command := range strings.SplitSeq(commands, " && ") {
		words := strings.Fields(command)
		rig.Run(t, exec.Command(rig.Program(t, words[0]), append(words[1:], "--kubeconfig", c.kubeconfig, "--namespace", "shop")...))
	}
}

func (c editedCluster) changesSince(t *testing.T, since time.Time) []changeRow {
	t.Helper()
	reply := c.query(t, `{"from":"change","limit":100,"filter":"field!=status,time>=`+since.UTC().Format(time.RFC3339)+`"}`)
	if strings.Contains(reply, "planted") {
		t.Errorf("a secret is in %s", reply)
	}
	return rig.Decode[listing[changeRow]](t, reply).Rows
}

func (c editedCluster) await(t *testing.T, arguments string) {
	t.Helper()
	rig.Eventually(t, 3*freshness, func() error {
		if reply := c.query(t, arguments); rig.Decode[listing[struct{}]](t, reply).Total != 1 {
			return fmt.Errorf("%s gives %s", arguments, reply)
		}
		return nil
	})
}

// nextSecond waits for one, since Kubernetes dates nothing more finely.
func nextSecond() time.Time {
	next := time.Now().Truncate(time.Second).Add(time.Second)
	time.Sleep(time.Until(next))
	return next
}

func TestEditsWithKubectlAndHelmAreRecordedWithTheirWriterAndTime(t *testing.T) {
	cluster := kube.Start(t, "edited")[0]
	cluster.RunControllers(t, "node-a")
	c := editedCluster{kubeconfig: kube.Kubeconfig(t, cluster)}
	c.run(t, "helm install shop testdata/shop --create-namespace && kubectl rollout status deployment/cart")
	c.served = newLaptop(t, "KUBECONFIG="+c.kubeconfig).serve(t, "--context", cluster.Name)
	c.await(t, `{"from":"resource","filter":"name=cart,status=Healthy"}`)

	began := nextSecond()
	var all []string
	for _, edit := range edits {
		from := nextSecond()
		c.run(t, edit.command)
		// A write with no time of its own is dated when the collector sees it.
		until := time.Now().Add(time.Second)
		rig.Eventually(t, freshness, func() error {
			rows := c.changesSince(t, from)
			for _, want := range edit.want {
				if !slices.ContainsFunc(rows, func(row changeRow) bool { return row.String() == want && !row.Time.After(until) }) {
					return fmt.Errorf("%s, run from %s, gave %v, and not %q", edit.command, from.Format(time.TimeOnly), rows, want)
				}
			}
			return nil
		})
		if all = append(all, edit.want...); strings.HasSuffix(edit.command, kube.CrashingTag) {
			c.await(t, `{"from":"incident","filter":"workload=cart,status=open,cause=CrashLoopBackOff"}`)
		}
		if strings.Contains(edit.command, "undo") {
			c.await(t, `{"from":"resource","filter":"name=cart,status=Healthy,status_since>=`+from.UTC().Format(time.RFC3339)+`"}`)
			c.await(t, `{"from":"incident","filter":"workload=cart,status=resolved,cause=CrashLoopBackOff"}`)
		}
	}

	// The controllers have been at work all along, and now have the cluster to themselves.
	time.Sleep(5 * time.Second)
	var got []string
	for _, row := range c.changesSince(t, began) {
		got = append(got, row.String())
	}
	sameSet(t, "the changes", got, all)
}
