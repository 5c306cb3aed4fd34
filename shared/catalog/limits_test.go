package catalog_test

import (
	"fmt"
	"testing"

	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/analysis/proposal"
	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/catalog/roots"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

func TestAProposalAtItsLimitOfInstances(t *testing.T) {
	for instances, want := range map[int]string{proposal.MaxInstances: "!error", proposal.MaxInstances + 1: "at most 200 instances"} {
		cluster := &snapshot.Snapshot{Source: snapshot.Source{Kind: snapshot.ClusterSource, Name: "eu"}, ObservedAt: catalogtest.Start}
		for i := range instances {
			cluster.Workloads = append(cluster.Workloads, snapshot.Workload{
				Place: snapshot.Place{Namespace: fmt.Sprintf("shop-%03d", i)}, Kind: "Deployment", Name: "web", Service: "web", Replicas: new(2),
			})
		}
		has(t, propose(catalogtest.New(t, cluster), "web", `{"spec":{"replicas":3}}`), want)
	}
}

func TestScorecardRulesAtTheirLimit(t *testing.T) {
	var rules []tenant.Rule
	for i := range 101 {
		rules = append(rules, tenant.Rule{Name: fmt.Sprint("rule-", i), Check: tenant.Terms(`"replicas>1"`)})
	}
	if err := roots.ValidateRules(rules[:100]); err != nil {
		t.Error(err)
	}
	has(t, fmt.Sprint(roots.ValidateRules(rules)), "more than the 100 allowed")
}
