package collector_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/e2e/internal/kube"
	"github.com/rollcall/rollcall/e2e/internal/rig"
)

var requiredValues = []string{"cluster=test", "environment=prod", "server=https://rollcall.example.com:8443", "token.existingSecret=token"}

// rendered has the fields that the tests read, of whichever kind.
type rendered struct {
	Kind  string
	Rules []struct{ APIGroups, Resources, Verbs []string }
	Spec  struct {
		PolicyTypes []string
		Ingress     []json.RawMessage
		Egress      []struct{ Ports []struct{ Port int } }
		Template    struct {
			Spec struct {
				Containers []struct {
					Args            []string
					Resources       struct{ Limits map[string]string }
					SecurityContext struct{ ReadOnlyRootFilesystem bool }
				}
			}
		}
	}
}

func helmTemplate(t *testing.T, values ...string) *exec.Cmd {
	t.Helper()
	return exec.Command(rig.Program(t, "helm"), "template", "test", kube.ChartDir(t), "--set", strings.Join(values, ","))
}

func render(t *testing.T, values ...string) map[string]rendered {
	t.Helper()
	byKind := map[string]rendered{}
	for document := range strings.SplitSeq(rig.Run(t, helmTemplate(t, slices.Concat(requiredValues, values)...)), "\n---\n") {
		var object rendered
		if err := yaml.Unmarshal([]byte(document), &object); err != nil {
			t.Fatal(err)
		}
		byKind[object.Kind] = object
	}
	return byKind
}

func TestChartNamesWhatIsWrongWithItsValues(t *testing.T) {
	cases := map[string][]string{
		"allowHTTP":        append(slices.Clone(requiredValues), "server=http://rollcall"),
		"interval":         append(slices.Clone(requiredValues), "interval=121s"),
		"readSecret":       append(slices.Clone(requiredValues), "readSecret=false"),
		"needs namespaces": append(slices.Clone(requiredValues), "rbac.clusterScoped=false"),
	}
	for i, value := range requiredValues {
		name, _, _ := strings.Cut(value, "=")
		cases["set "+name] = slices.Delete(slices.Clone(requiredValues), i, i+1)
	}
	for want, values := range cases {
		if result := rig.Try(t, helmTemplate(t, values...)); result.Code == 0 || !strings.Contains(result.Stderr, want) {
			t.Errorf("%v: want %q in %q", values, want, result.Stderr)
		}
	}
}

func TestChartGrantsExactlyWhatIsRead(t *testing.T) {
	want := []string{"metrics.k8s.io/pods [list]", "metrics.k8s.io/nodes [list]"}
	for _, kind := range kinds.All {
		if !kind.Unwatched {
			want = append(want, kind.Group+"/"+kind.Resource+" [get list watch]")
		}
	}
	var got []string
	for _, rule := range render(t)["ClusterRole"].Rules {
		for _, resource := range rule.Resources {
			got = append(got, fmt.Sprint(strings.Join(rule.APIGroups, ","), "/", resource, " ", rule.Verbs))
		}
	}
	slices.Sort(got)
	slices.Sort(want)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestChartLocksThePodDown(t *testing.T) {
	objects := render(t)
	policy := objects["NetworkPolicy"].Spec
	if got := fmt.Sprint(policy.PolicyTypes, policy.Ingress, policy.Egress); got != "[Ingress Egress] [] [{[{53} {53}]} {[{443} {6443}]} {[{8443}]}]" {
		t.Errorf("the network policy is %s", got)
	}
	container := objects["Deployment"].Spec.Template.Spec.Containers[0]
	if !container.SecurityContext.ReadOnlyRootFilesystem || len(container.Resources.Limits) != 2 {
		t.Errorf("the container is %+v", container)
	}
}

func TestCollectorAcceptsTheChartsArguments(t *testing.T) {
	t.Parallel()
	args := render(t, "namespaces={a,b}", "readSecrets=false", "manifests=true", "serviceLabel=app", "aliases={hub-name}", "allowHTTP=true",
		"interval=120s", "resources=null", "podSecurityContext=null",
		"logLinks.grafana=https://grafana.example.com/?pod=1", "digestKey.existingSecret=key", "serverCA.existingConfigMap=ca",
	)["Deployment"].Spec.Template.Spec.Containers[0].Args
	// Past the flags, the first thing that it does is to open a file that only a pod has.
	result := rig.Try(t, exec.Command(rig.Binary(t, "cmd/rollcall-collector"), args...))
	if result.Code != 1 || !strings.Contains(result.Stderr, "/etc/rollcall/digest-key/key") {
		t.Errorf("%v gave %+v", args, result)
	}
}

func testChartRefusesWrites(t *testing.T, c *kube.Cluster) {
	c.InstallChart(t)
	token := c.ServiceAccountToken(t, kube.ChartNamespace, kube.ChartName)
	var groups metav1.APIGroupList
	decode(t, c.Do(t, http.MethodGet, "/apis", nil), &groups)
	roots := []string{"/api/v1"}
	for _, group := range groups.Groups {
		roots = append(roots, "/apis/"+group.PreferredVersion.GroupVersion)
	}
	refused := 0
	for _, root := range roots {
		var resources metav1.APIResourceList
		decode(t, c.Do(t, http.MethodGet, root, nil), &resources)
		for _, resource := range resources.APIResources {
			// Kubernetes lets anyone ask who they are and what they may do, which stores nothing.
			if strings.HasPrefix(resource.Name, "selfsubject") {
				continue
			}
			for _, write := range writesTo(root, resource) {
				if status, _, err := c.Request(t.Context(), token, write.method, write.path, "{}"); status != http.StatusForbidden {
					t.Errorf("%s %s: %d, %v", write.method, write.path, status, err)
				}
				refused++
			}
		}
	}
	if refused < 300 {
		t.Errorf("only %d writes were tried", refused)
	}
}

type write struct{ method, path string }

func writesTo(root string, resource metav1.APIResource) []write {
	if resource.Namespaced {
		root += "/namespaces/" + kube.ChartNamespace
	}
	name, subresource, _ := strings.Cut(resource.Name, "/")
	one := path.Join(root, name, kube.ChartName, subresource)
	writes := []write{{http.MethodPost, one}, {http.MethodPut, one}, {http.MethodPatch, one}, {http.MethodDelete, one}}
	if subresource == "" {
		writes = append(writes, write{http.MethodPost, root + "/" + name}, write{http.MethodDelete, root + "/" + name})
	}
	return writes
}

func testChartPodIsRestricted(t *testing.T, c *kube.Cluster) {
	c.InstallChart(t, "digestKey.existingSecret=key", "serverCA.existingConfigMap=ca", "networkPolicy.metrics.from[0].ipBlock.cidr=10.0.0.0/8")
	c.Patch(t, kube.Path("v1", "Namespace", "", kube.ChartNamespace), `{"metadata":{"labels":{"pod-security.kubernetes.io/enforce":"restricted"}}}`)
	var deployment struct {
		Spec struct {
			Template struct{ Spec json.RawMessage }
		}
	}
	decode(t, c.Do(t, http.MethodGet, kube.Path("apps/v1", "Deployment", kube.ChartNamespace, kube.ChartName), nil), &deployment)
	create := func(spec string) error {
		status, reply, err := c.Request(t.Context(), c.AdminToken, http.MethodPost,
			kube.Path("v1", "Pod", kube.ChartNamespace, "")+"?dryRun=All", `{"metadata":{"name":"a"},"spec":`+spec+`}`)
		if status != http.StatusCreated {
			return fmt.Errorf("%d %s %w", status, reply, err)
		}
		return nil
	}
	spec := string(deployment.Spec.Template.Spec)
	rig.Eventually(t, patience, func() error {
		if create(strings.ReplaceAll(spec, `"runAsNonRoot":true`, `"runAsNonRoot":false`)) == nil {
			return fmt.Errorf("the standard is not enforced on %s", spec)
		}
		return nil
	})
	if err := create(spec); err != nil {
		t.Error(err)
	}
}

func decode(t testing.TB, body []byte, into any) {
	t.Helper()
	if err := json.Unmarshal(body, into); err != nil {
		t.Fatalf("%v in %.300s", err, body)
	}
}
