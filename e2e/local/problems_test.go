package local

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/e2e/internal/fleet"
	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/e2e/node"
)

// causes maps each planted failure to the cause that its problem must name.
var causes = map[string]string{
	"oom_crashloop":     "OOMKilled",
	"crashloop":         "CrashLoopBackOff",
	"image_pull":        "ImagePullBackOff",
	"unschedulable":     "Unschedulable",
	"deadline":          "ReadinessProbeFailed",
	"missing_configmap": "MissingConfigMap",
	"job_failed":        "BackoffLimitExceeded",
	"helm_failed":       "HelmReleaseFailed",
}

func checkProblems(t *testing.T, target node.Target, truth fleet.Truth) {
	reply := answers(t, target, queryCall(`{"from":"problem"}`))[0]
	type problem struct {
		Cause     string
		Instances []struct{ Cluster, Namespace, Workload string }
	}
	var got, want []string
	for _, row := range rig.Decode[listing[problem]](t, reply).Rows {
		if len(row.Instances) == 0 {
			t.Errorf("a %s problem says not where it is", row.Cause)
		}
		for _, i := range row.Instances {
			got = append(got, strings.Join([]string{i.Cluster, i.Namespace, i.Workload, row.Cause}, "/"))
		}
	}
	for _, planted := range truth.Planted {
		if i := slices.IndexFunc(planted.What, func(plant string) bool { return causes[plant] != "" }); i >= 0 {
			want = append(want, strings.Join([]string{planted.Cluster, planted.Namespace, planted.Name, causes[planted.What[i]]}, "/"))
		}
	}
	sameSet(t, "problems", got, want)

	bare, suspects := reply, 0
	rows := rig.Decode[listing[struct{ Suspects json.RawMessage }]](t, reply).Rows
	for _, row := range rows {
		bare = strings.Replace(bare, `"suspects":`+string(row.Suspects)+",", "", 1)
		for _, suspect := range rig.Decode[[]struct{ Kind, Name, Why string }](t, string(row.Suspects)) {
			if suspects++; suspect.Kind == "Namespace" {
				t.Errorf("no fault is planted in a Namespace, yet %s is a suspect: %s", suspect.Name, suspect.Why)
			}
		}
	}
	costs := node.Tokens(t, reply, bare)
	t.Logf("the problems cost %d tokens, and %d without their suspects", costs[0], costs[1])
	// On a live fleet every object was made a moment ago, so a problem has more suspects than in a dump.
	if costs[1] > 1500 || costs[0]-costs[1] > 100*suspects || suspects > 3*len(rows) {
		t.Errorf("want at most 1500 tokens, 3 suspects for each problem and 100 tokens for each of the %d", suspects)
	}
}
