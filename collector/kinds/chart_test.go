package kinds

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the generated files")

const chartRulesFile = "../../infra/chart/templates/_rules.tpl"

// chartRules writes one rule for each API group. Secrets and namespaces depend on the chart's values.
func chartRules(clusterScoped bool) string {
	var groups []string
	resources := map[string][]string{}
	for _, kind := range All {
		if kind.ClusterScoped != clusterScoped || kind.Unwatched || kind.GroupKind == Secret || kind.GroupKind == Namespace {
			continue
		}
		if resources[kind.Group] == nil {
			groups = append(groups, kind.Group)
		}
		resources[kind.Group] = append(resources[kind.Group], kind.Resource)
	}
	var rules string
	for _, group := range groups {
		rules += chartRule(group, strings.Join(resources[group], ", "), readVerbs)
	}
	return rules
}

const readVerbs = "get, list, watch"

func chartRule(group, resources, verbs string) string {
	return fmt.Sprintf("- apiGroups: [%q]\n  resources: [%s]\n  verbs: [%s]\n", group, resources, verbs)
}

func TestTheChartsRulesFollowFromTheDescriptors(t *testing.T) {
	when := func(condition, rule string) string { return "{{- if " + condition + " }}\n" + rule + "{{- end }}\n" }
	want := "{{/* Generated from the descriptors by: go test ./collector/kinds -run ChartsRules -update */}}\n" +
		"{{- define \"collector.namespacedRules\" -}}\n" + chartRules(false) +
		when(".Values.namespaces", chartRule("", "namespaces", "get")) +
		when(".Values.readSecrets", chartRule("", "secrets", readVerbs)) +
		chartRule("metrics.k8s.io", "pods", "list") + "{{- end -}}\n\n" +
		"{{- define \"collector.clusterRules\" -}}\n" + chartRules(true) + chartRule(NodeMetrics.Group, "nodes", "list") +
		when("not .Values.namespaces", chartRule("", "namespaces", readVerbs)) + "{{- end -}}\n"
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
