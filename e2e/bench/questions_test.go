package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/e2e/internal/figures"
	"github.com/rollcall/rollcall/e2e/internal/fleet"
	"github.com/rollcall/rollcall/e2e/internal/kube"
	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/e2e/node"
)

// rightAnswers are in the order of incident: each is a set of clusters, names or "cluster/name".
func rightAnswers(truth fleet.Truth) [][]string {
	places := func(instances []fleet.Instance) (found []string) {
		for _, instance := range instances {
			found = append(found, instance.Cluster+"/"+instance.Name)
		}
		return found
	}
	var counts, outOfSync, drifted []string
	for cluster, count := range truth.Workloads {
		counts = append(counts, fmt.Sprint(cluster, "/", count))
	}
	for _, application := range truth.OutOfSync {
		outOfSync = append(outOfSync, application.Cluster+"/"+application.Name)
	}
	for _, drift := range truth.ImageDrift {
		drifted = append(drifted, drift.Name)
	}
	return [][]string{truth.Checkout.Unhealthy, places(truth.DegradedInProd.NoPolicy), counts, outOfSync, drifted, places(truth.OOMKilled)}
}

func rollcallAnswers(s *session) [][]string {
	type row struct {
		Name, Cluster, Reason string
		Count                 int
		Instances             []row
	}
	var health struct{ Clusters struct{ Deviating []row } }
	text, _ := s.call("fetch", bundle.fetch)
	check(json.Unmarshal([]byte(text), &health))
	answers := make([][]string, sixQuestions)
	for _, instance := range health.Clusters.Deviating {
		if instance.Reason == "OOMKilled" {
			answers[0] = append(answers[0], instance.Cluster)
		}
	}
	for i := 1; i < sixQuestions; i++ {
		var reply page[row]
		text, _ := s.call("query", json.RawMessage(incident[i].query))
		check(json.Unmarshal([]byte(text), &reply))
		for _, r := range reply.Rows {
			switch {
			case r.Count > 0:
				answers[i] = append(answers[i], fmt.Sprint(r.Cluster, "/", r.Count))
			case r.Cluster != "":
				answers[i] = append(answers[i], r.Cluster+"/"+r.Name)
			case strings.Contains(incident[i].query, "image_drift"):
				answers[i] = append(answers[i], r.Name)
			default:
				for _, instance := range r.Instances {
					answers[i] = append(answers[i], instance.Cluster+"/"+r.Name)
				}
			}
		}
	}
	return answers
}

// BenchmarkSixQuestions asks both servers over stdio, of the same four API servers, and holds both to the right answers.
func BenchmarkSixQuestions(b *testing.B) {
	peerBinary := os.Getenv("ROLLCALL_BENCH_PEER")
	if peerBinary == "" {
		rig.Missing(b, "kubernetes-mcp-server, which scripts/bench installs")
	}
	f := fleet.Generate(b, fleet.Options{Seed: 1})
	kubeconfig := kube.Kubeconfig(b, f.Live(b)...)
	theirCommand := exec.Command(peerBinary, "--kubeconfig", kubeconfig, "--cluster-provider", "kubeconfig")
	theirCommand.Env = rig.Env(b, "OTEL_SDK_DISABLED=true", "DO_NOT_TRACK=1")
	theirs := connect(b, theirCommand)
	ours := connect(b, exec.Command(rig.Binary(b, "cmd/rollcall"), append([]string{"mcp", "--all-contexts", "--kubeconfig", kubeconfig}, f.EnvironmentFlags()...)...))

	round := func(name string, s *session, ask func() [][]string) time.Duration {
		s.texts, s.waiting = nil, 0
		got := ask()
		for i, want := range rightAnswers(f.Truth) {
			if !slices.Equal(slices.Sorted(slices.Values(got[i])), slices.Compact(slices.Sorted(slices.Values(want)))) {
				b.Fatalf("%s answers question %d with %v, not %v", name, i+1, got[i], want)
			}
		}
		return s.waiting
	}
	var ourTimes, theirTimes []time.Duration
	for range 1 + 5 {
		ourTimes = append(ourTimes, round("Rollcall", ours, func() [][]string { return rollcallAnswers(ours) }))
		theirTimes = append(theirTimes, round("the peer", theirs, peer{theirs, f.Clusters}.answers))
	}
	// The first round only warms both up.
	ourTime, theirTime := median(ourTimes[1:]), median(theirTimes[1:])
	faster := figures.Ratio(theirTime, ourTime)
	figures.Report(b, figures.Row{
		Measure: "The six questions, warm: time", Rollcall: fmt.Sprintf("%s (1/%.0f), %d calls", figures.Time(ourTime), faster, len(ours.texts)),
		Baseline: fmt.Sprintf("%s, %d calls, kubernetes-mcp-server", figures.Time(theirTime), len(theirs.texts)), Target: "≤ 1/50", Met: faster >= 50,
	})

	tokens := func(s *session) (total int) {
		for _, count := range node.Tokens(b, s.texts...) {
			total += count
		}
		return total
	}
	ourTokens, theirTokens := tokens(ours), tokens(theirs)
	fewer := figures.Ratio(theirTokens, ourTokens)
	figures.Report(b, figures.Row{
		Measure: "The six questions: tokens", Rollcall: fmt.Sprintf("%d (1/%.1f)", ourTokens, fewer), Baseline: fmt.Sprint(theirTokens), Target: "≤ 1/46", Met: fewer >= 46,
	})
}
