package collector_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/rollcall/rollcall/e2e/internal/kube"
	"github.com/rollcall/rollcall/e2e/internal/rig"
)

// askLive runs a query of the rollcall command on a cluster, and gives its rows.
func askLive[Row any](t *testing.T, c *kube.Cluster, args ...string) []Row {
	t.Helper()
	cmd := exec.Command(rig.Binary(t, "./cmd/rollcall"), slices.Concat([]string{"query", "--limit=500", "--kubeconfig", kube.Kubeconfig(t, c)}, args)...)
	cmd.Env = rig.Env(t)
	return rig.Decode[struct{ Rows []Row }](t, rig.Run(t, cmd)).Rows
}

func createNamespace(t *testing.T, c *kube.Cluster, name, labels string) {
	t.Helper()
	c.Create(t, fmt.Sprintf("---\n{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {%s}}}\n---\n"+
		"{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: %[1]s}}", name, labels))
}

func testNodeTotalsAgreeWithKubectl(t *testing.T, c *kube.Cluster) {
	createNamespace(t, c, "totals", "")
	c.Create(t, `---
{apiVersion: v1, kind: Node, metadata: {name: full}, status: {allocatable: {cpu: 7910m, memory: 15001Mi, pods: "110"}}}
---
{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: sandbox}, handler: sandbox, overhead: {podFixed: {cpu: 250m, memory: 120Mi}}}`)
	asks := func(name, resources string) string { return "{name: " + name + ", image: a, " + resources + "}" }
	small := asks("app", "resources: {requests: {cpu: 110m, memory: 100M}}")
	// No pod here has pod-level requests, which the scheduler counts and kubectl 1.34 passes over.
	for name, rest := range map[string]string{
		"plain":       "containers: [" + small + ", " + asks("idle", "") + "]}",
		"limits-only": "containers: [" + asks("app", "resources: {limits: {cpu: 300m, memory: 1Gi}}") + "]}",
		"zero":        "containers: [" + asks("app", "resources: {requests: {cpu: '0'}, limits: {cpu: '2'}}") + "]}",
		"sidecar": "containers: [" + small + "], initContainers: [" + asks("proxy", "restartPolicy: Always, resources: {requests: {cpu: 50m, memory: 64Mi}}") +
			", " + asks("migrate", "resources: {requests: {cpu: 700m, memory: 16Mi}}") + "]}",
		"overhead": "runtimeClassName: sandbox, containers: [" + small + "]}",
		"finished": "containers: [" + small + "]}, status: {phase: Succeeded}",
	} {
		c.Create(t, "---\n{apiVersion: v1, kind: Pod, metadata: {name: "+name+", namespace: totals}, spec: {nodeName: full, "+rest+"}")
	}

	describe := exec.Command(rig.Program(t, "kubectl"), "--kubeconfig", kube.Kubeconfig(t, c), "describe", "node", "full")
	describe.Env = rig.Env(t)
	_, allocated, _ := strings.Cut(rig.Run(t, describe), "Allocated resources:")
	totals := regexp.MustCompile(`(?m)^ +(cpu|memory) +(\S+) \((\d+)%\)`).FindAllStringSubmatch(allocated, -1)
	nodes := askLive[map[string]json.RawMessage](t, c, "node", "name=full", "--select=cpu_requested,cpu_requested_percent,memory_requested,memory_requested_percent")
	if len(totals) != 2 || len(nodes) != 1 {
		t.Fatalf("%d nodes, and kubectl says:%s", len(nodes), allocated)
	}
	for _, total := range totals {
		want, facet := resource.MustParse(total[2]), total[1]+"_requested"
		sums := askLive[struct{ Sum resource.Quantity }](t, c, "resource", "node=full", "--aggregate=sum:"+total[1]+"_request_total")
		got := rig.Decode[resource.Quantity](t, string(nodes[0][facet]))
		if percent := string(nodes[0][facet+"_percent"]); !got.Equal(want) || !sums[0].Sum.Equal(want) || percent != total[3] {
			t.Errorf("%s is %s (%s%%), and the workloads' sum %s; kubectl says%s", facet, &got, percent, &sums[0].Sum, total[0])
		}
	}
}

func testPodSecurityAgreesWithAdmission(t *testing.T, c *kube.Cluster) {
	const (
		strictPod = "runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}"
		strict    = "allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}"
	)
	spec := func(pod, podContext, container, containerContext string) string {
		return fmt.Sprintf("{securityContext: {%s}, containers: [{name: app, image: a, securityContext: {%s}, %s}], %s}", podContext, containerContext, container, pod)
	}
	specs := []string{
		spec("", strictPod, "", strict),
		spec("volumes: [{name: scratch}]", strictPod, "", strict),
		spec("", strictPod, "", "allowPrivilegeEscalation: false, capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}"),
		spec("os: {name: windows}", "runAsNonRoot: true", "", ""),
		spec("", "", "", ""),
		spec("", "runAsUser: 1000, seccompProfile: {type: RuntimeDefault}", "", strict),
		spec("", strictPod, "", strict+", runAsUser: 0"),
		spec("initContainers: [{name: init, image: a}]", strictPod, "", strict),
		spec("volumes: [{name: shared, nfs: {server: files, path: /}}]", strictPod, "", strict),
		spec("", strictPod, "", "allowPrivilegeEscalation: false, capabilities: {drop: [ALL], add: [CHOWN]}"),
		spec("", "", "", "capabilities: {add: [SYS_ADMIN]}"),
		spec("hostNetwork: true", strictPod, "ports: [{containerPort: 80}]", strict),
		spec("hostPID: true", strictPod, "", strict),
		spec("volumes: [{name: root, hostPath: {path: /}}]", strictPod, "", strict),
		spec("", strictPod, "ports: [{containerPort: 80, hostPort: 80}]", strict),
		spec("", strictPod+", sysctls: [{name: kernel.msgmax, value: '1'}]", "", strict),
		spec("", strictPod, "", strict+", seccompProfile: {type: Unconfined}"),
		spec("", strictPod, "", strict+", appArmorProfile: {type: Unconfined}"),
		spec("", strictPod+", seLinuxOptions: {type: spc_t}", "", strict),
		spec("", strictPod, "livenessProbe: {tcpSocket: {host: elsewhere, port: 80}}", strict),
	}
	createNamespace(t, c, "levels", "")
	for _, level := range []string{"baseline", "restricted"} {
		createNamespace(t, c, level, "pod-security.kubernetes.io/enforce: "+level)
	}
	for i, podSpec := range specs {
		c.Create(t, fmt.Sprintf("---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: w%d, namespace: levels},"+
			" spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: %s}}}", i, podSpec))
	}
	type row struct {
		Name      string
		Instances []struct {
			Level      string   `json:"pod_security"`
			Violations []string `json:"pod_security_violations"`
		}
	}
	rows, seen := askLive[row](t, c, "resource", "namespace=levels", "--select=pod_security,pod_security_violations"), map[string]bool{}
	for i, podSpec := range specs {
		want, refusals := "privileged", ""
		for _, level := range []string{"baseline", "restricted"} {
			status, reply, err := c.Request(t.Context(), c.AdminToken, http.MethodPost, kube.Path("v1", "Pod", level, "")+"?dryRun=All",
				"{apiVersion: v1, kind: Pod, metadata: {name: trial}, spec: "+podSpec+"}")
			switch {
			case status == http.StatusCreated:
				want = level
			case status == http.StatusForbidden && bytes.Contains(reply, []byte("violates PodSecurity")):
				refusals += rig.Decode[struct{ Message string }](t, string(reply)).Message
			default:
				t.Fatalf("%s: %d %s %v", podSpec, status, reply, err)
			}
		}
		at := slices.IndexFunc(rows, func(r row) bool { return r.Name == fmt.Sprint("w", i) })
		if at < 0 {
			t.Fatalf("w%d is not among %v", i, rows)
		}
		got := rows[at].Instances[0]
		if seen[want] = true; got.Level != want || slices.ContainsFunc(got.Violations, func(v string) bool { return !strings.Contains(refusals, v) }) {
			t.Errorf("%s: %+v, but admission makes it %s: %s", podSpec, got, want, refusals)
		}
	}
	if len(seen) != 3 {
		t.Errorf("the pods reach only the levels %v", seen)
	}
}
