package kinds

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/collector/health/rules"
)

var update = flag.Bool("update", false, "rewrite the generated files")

const chartRulesFile = "../../infra/chart/templates/_rules.tpl"

// undescribed are the built-in resources that discovery reads. Without them every cluster would have gaps.
var undescribed = []grant{
	{"", "podtemplates", false}, {"resource.k8s.io", "resourceclaimtemplates", false}, {"resource.k8s.io", "deviceclasses", true},
	{"storage.k8s.io", "csidrivers", true}, {"storage.k8s.io", "volumeattributesclasses", true}, {"networking.k8s.io", "servicecidrs", true},
	{"flowcontrol.apiserver.k8s.io", "flowschemas", true}, {"flowcontrol.apiserver.k8s.io", "prioritylevelconfigurations", true},
	{"admissionregistration.k8s.io", "validatingadmissionpolicies", true}, {"admissionregistration.k8s.io", "validatingadmissionpolicybindings", true},
	{"admissionregistration.k8s.io", "mutatingadmissionpolicies", true}, {"admissionregistration.k8s.io", "mutatingadmissionpolicybindings", true},
	{"apiextensions.k8s.io", "customresourcedefinitions", true},
}

type grant struct {
	group, resource string
	clusterScoped   bool
}

// described leaves out Secrets and namespaces, which depend on the chart's values.
func described(custom bool) (grants []grant) {
	for _, kind := range All {
		if kind.Optional == custom && !kind.Unwatched && kind.GroupKind != Secret && kind.GroupKind != Namespace {
			grants = append(grants, grant{kind.Group, kind.Resource, kind.ClusterScoped})
		}
	}
	return grants
}

func ruled() (grants []grant) {
	for _, kind := range rules.Builtin().Kinds() {
		g := grant{kind.Group, kind.Resource, kind.ClusterScoped}
		if Of(kind.GroupKind) == nil && !kind.HoldsCredentials && !IsToken(kind.GroupKind) && !slices.Contains(undescribed, g) {
			grants = append(grants, g)
		}
	}
	return grants
}

// chartRules writes one rule for each API group.
func chartRules(grants []grant, clusterScoped bool, verbs string) (text string) {
	var groups []string
	resources := map[string][]string{}
	for _, g := range grants {
		if g.clusterScoped != clusterScoped {
			continue
		}
		if resources[g.group] == nil {
			groups = append(groups, g.group)
		}
		resources[g.group] = append(resources[g.group], g.resource)
	}
	for _, group := range groups {
		text += chartRule(group, strings.Join(resources[group], ", "), verbs)
	}
	return text
}

const (
	readVerbs = "get, list, watch"
	listVerbs = "list, watch"
)

func chartRule(group, resources, verbs string) string {
	return fmt.Sprintf("- apiGroups: [%q]\n  resources: [%s]\n  verbs: [%s]\n", group, resources, verbs)
}

func TestTheChartsRulesFollowFromTheDescriptors(t *testing.T) {
	when := func(condition, rule string) string { return "{{- if " + condition + " }}\n" + rule + "{{- end }}\n" }
	define := func(name, body string) string {
		return "\n{{- define \"collector." + name + "\" -}}\n" + body + "{{- end -}}\n"
	}
	builtin := func(cluster bool) string {
		return chartRules(described(false), cluster, readVerbs) + chartRules(undescribed, cluster, listVerbs)
	}
	known := func(cluster bool) string {
		return chartRules(described(true), cluster, readVerbs) + chartRules(ruled(), cluster, listVerbs)
	}
	want := "{{/* Generated from the descriptors and the health rules by: go test ./collector/kinds -run ChartsRules -update */}}\n" +
		define("namespacedRules", builtin(false)+
			when(".Values.namespaces", chartRule("", "namespaces", "get"))+
			when(".Values.readSecrets", chartRule("", "secrets", readVerbs))+
			chartRule("metrics.k8s.io", "pods", "list")) +
		define("clusterRules", builtin(true)+chartRule(NodeMetrics.Group, "nodes", "list")+when("not .Values.namespaces", chartRule("", "namespaces", readVerbs))) +
		define("knownNamespacedRules", known(false)) + define("knownClusterRules", known(true))
	if *update {
		if err := os.WriteFile(chartRulesFile, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(chartRulesFile); err != nil || string(got) != want {
		t.Errorf("%s is out of date: run this test with -update (%v)", chartRulesFile, err)
	}
}

func TestNoTwoKindsShareAnID(t *testing.T) {
	seen := map[string]bool{}
	for _, kind := range All {
		if seen[kind.ID()] {
			t.Errorf("%s needs an Alias", kind)
		}
		seen[kind.ID()] = true
	}
}
