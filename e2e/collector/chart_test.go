package collector_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/rollcall/rollcall/collector/health/rules"
	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/e2e/internal/kube"
	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

var requiredValues = []string{"cluster=test", "environment=prod", "server=https://rollcall.example.com:8443", "token.existingSecret=token"}

// rendered has the fields that the tests read, of whichever kind.
type rendered struct {
	Kind  string
	Data  map[string]string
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
		"allowHTTP":            append(slices.Clone(requiredValues), "server=http://rollcall"),
		"interval":             append(slices.Clone(requiredValues), "interval=121s"),
		"readSecret":           append(slices.Clone(requiredValues), "readSecret=false"),
		"shows Secrets":        append(slices.Clone(requiredValues), "customResources=all", "readSecrets=false"),
		`not "*"`:              append(slices.Clone(requiredValues), "customResources={known,*}"),
		"only one of":          append(slices.Clone(requiredValues), "customResources={known,all}"),
		"set image.repository": append(slices.Clone(requiredValues), "image.repository="),
		"needs namespaces":     append(slices.Clone(requiredValues), "rbac.clusterScoped=false"),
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

// grants lists a role's rules as group/resource [verbs].
func (r rendered) grants() (grants []string) {
	for _, rule := range r.Rules {
		for _, resource := range rule.Resources {
			grants = append(grants, fmt.Sprint(strings.Join(rule.APIGroups, ","), "/", resource, " ", rule.Verbs))
		}
	}
	return grants
}

func TestChartGrantsWhatCustomResourcesSays(t *testing.T) {
	known := render(t)["ClusterRole"].grants()
	for _, kind := range kinds.All {
		if slices.Contains(known, kind.Group+"/"+kind.Resource+" [get list watch]") == kind.Unwatched {
			t.Errorf("the grant of %s is wrong", kind)
		}
	}
	for _, grant := range known {
		name, verbs, _ := strings.Cut(grant, " ")
		described := slices.ContainsFunc(kinds.All, func(kind *kinds.Kind) bool { return kind.Group+"/"+kind.Resource == name })
		if !described && verbs != "[list watch]" && verbs != "[list]" {
			t.Errorf("%s is more than is needed", grant)
		}
	}
	for _, kind := range rules.Builtin().Kinds() {
		if kinds.Of(kind.GroupKind) == nil && slices.Contains(known, kind.Group+"/"+kind.Resource+" [list watch]") == kind.HoldsCredentials {
			t.Errorf("the grant of %s is wrong", kind)
		}
	}
	for values, want := range map[string]string{
		"customResources=known":                         "ClusterRole: cert-manager argo",
		"customResources=null":                          "ClusterRole: cert-manager argo",
		"customResources=none":                          "ClusterRole:",
		"customResources=all":                           "ClusterRole: cert-manager argo */* [list watch]",
		"customResources={none,a.example,b.example}":    "ClusterRole: a.example,b.example/* [list watch]",
		"customResources={a.example},readSecrets=false": "ClusterRole: cert-manager argo a.example/* [list watch]",
		"customResources=all,namespaces={shop}":         "ClusterRole: Role: cert-manager argo */* [list watch]",
	} {
		var got []string
		objects := render(t, values)
		for _, role := range []string{"ClusterRole", "Role"} {
			grants := objects[role].grants()
			if len(grants) > 0 {
				got = append(got, role+":")
			}
			if slices.Contains(grants, "cert-manager.io/certificates [list watch]") {
				got = append(got, "cert-manager")
			}
			if slices.Contains(grants, "argoproj.io/applications [get list watch]") {
				got = append(got, "argo")
			}
			got = append(got, slices.DeleteFunc(grants, func(grant string) bool { return !strings.Contains(grant, "*") })...)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", values, got, want)
		}
	}
}

func TestChartsHealthRulesAreRead(t *testing.T) {
	for _, values := range []string{
		"healthRules[0].group=example.com,healthRules[0].kind=Widget,healthRules[0].current=has(status.ok)",
		`healthRules.widgets=group: example.com` + "\nkind: Widget\ncurrent: has(status.ok)",
	} {
		folder := t.TempDir()
		for name, text := range render(t, values)["ConfigMap"].Data {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		set, err := rules.Load(folder)
		if _, ok := set.Kind(snapshot.GroupKind{Group: "example.com", Kind: "Widget"}); err != nil || !ok || set.Faults() != nil {
			t.Errorf("%s: %v, %v", values, err, set.Faults())
		}
	}
}

func TestChartNamesTheAPIServerAsCiliumNeeds(t *testing.T) {
	objects := render(t, "networkPolicy.apiServer.cilium=true")
	if got := fmt.Sprint(objects["NetworkPolicy"].Spec.Egress, len(objects["CiliumNetworkPolicy"].Spec.Egress)); got != "[{[{53} {53}]} {[{8443}]}] 1" {
		t.Errorf("the policies are %s", got)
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

func TestChartLetsTheCollectorReachAlertmanager(t *testing.T) {
	objects := render(t, "alertmanager.url=http://alerts.monitoring:9093/prefix")
	if egress := fmt.Sprint(objects["NetworkPolicy"].Spec.Egress); !strings.Contains(egress, "{9093}") {
		t.Errorf("the egress is %s", egress)
	}
	if args := objects["Deployment"].Spec.Template.Spec.Containers[0].Args; !slices.Contains(args, "--alertmanager=http://alerts.monitoring:9093/prefix") {
		t.Errorf("the arguments are %q", args)
	}
	// A flag would win over the variable that holds the password.
	withSecret := rig.Run(t, helmTemplate(t, append(slices.Clone(requiredValues), "alertmanager.url=https://alerts", "alertmanager.existingSecret=alerts")...))
	if strings.Contains(withSecret, "--alertmanager=") || !strings.Contains(withSecret, "ROLLCALL_ALERTMANAGER") {
		t.Error("the Secret's URL is not the one that is used")
	}
}

func TestCollectorAcceptsTheChartsArguments(t *testing.T) {
	t.Parallel()
	args := render(t, "namespaces={a,b}", "readSecrets=false", "manifests=true", "serviceLabel=app", "aliases={hub-name}", "allowHTTP=true",
		"alertmanager.url=http://alerts:9093", "alertmanager.matchers={cluster=prod,team!=x}",
		"interval=120s", "healthRules[0].group=example.com", "resources=null", "podSecurityContext=null",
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
	c.InstallChart(t, "healthRules[0].group=example.com", "digestKey.existingSecret=key", "serverCA.existingConfigMap=ca", "networkPolicy.metrics.from[0].ipBlock.cidr=10.0.0.0/8")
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
