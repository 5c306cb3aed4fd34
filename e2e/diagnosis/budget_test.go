package diagnosis

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/e2e/node"
	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

var letters = [2]rune{'a', 'z'}

// fleets have messages from ranges of characters that cost many tokens when they are drawn at random.
var fleets = map[string]struct {
	alphabet   [2]rune
	nameLength int
}{
	"ASCII": {[2]rune{' ', '~'}, 8}, "Chinese": {[2]rune{0x4e00, 0x9fff}, 8}, "rare Chinese": {[2]rune{0x20000, 0x2a6d0}, 60}, "emoji": {[2]rune{0x1f300, 0x1f5ff}, 30},
}

func random(r *rand.Rand, alphabet [2]rune, length int) string {
	text := make([]rune, length)
	for i := range text {
		text[i] = alphabet[0] + r.Int32N(alphabet[1]-alphabet[0]+1)
	}
	return string(text)
}

// failingCluster runs "web" so that it has nothing in common with any other cluster's.
func failingCluster(r *rand.Rand, alphabet [2]rune, nameLength int) *snapshot.Snapshot {
	name := func() string { return random(r, letters, nameLength) }
	message := func() string { return random(r, alphabet, 1000) }
	began := catalogtest.Start.Add(-time.Hour)
	w := snapshot.Workload{
		Place: snapshot.Place{Environment: "prod", Namespace: name()}, Kind: "Deployment", Name: "web", Service: "web",
		Verdict: snapshot.Verdict{Status: snapshot.Degraded, Reason: "X" + name(), Message: message(), Since: began},
		Pods:    []snapshot.Pod{{Name: name()}}, Network: snapshot.Network{Selected: new(r.IntN(2) == 0)},
	}
	s := &snapshot.Snapshot{
		Source: snapshot.Source{Kind: snapshot.ClusterSource, Name: name()}, ObservedAt: catalogtest.Start,
		About: snapshot.About{
			Environment: "prod", Gaps: []snapshot.Gap{{Kind: "Secret", Cause: random(r, alphabet, 40)}},
			LogLinks: []snapshot.LogLink{{Name: "logs", Template: "https://logs.example.com/{cluster}/{namespace}/{pod}?" + name()}},
		},
	}
	for i := range 6 {
		container := snapshot.Container{Name: fmt.Sprint("c", i), Image: name() + ":" + name(), Env: []snapshot.Setting{{Name: name(), Value: "1"}}}
		w.Template.Containers = append(w.Template.Containers, container)
		w.Issues = append(w.Issues, snapshot.ContainerIssue{Container: container.Name, Reason: w.Reason, Active: true, Image: container.Image, Message: message()})
		w.Links = append(w.Links, snapshot.Link{Kind: "Secret", Name: name(), Status: snapshot.Degraded, Reason: "MissingKey", MissingKeys: []string{name()}})
		s.Changes = append(s.Changes, w.Change(began.Add(-time.Minute), snapshot.ImageField, container.Name, name(), container.Image))
		s.Events = append(s.Events, snapshot.Event{
			Place: w.Place, ID: name(), Workload: &snapshot.WorkloadRef{Namespace: w.Namespace, Kind: w.Kind, Name: w.Name, Service: w.Service},
			Kind: "Pod", Name: name(), Type: "Warning", Reason: "Failed", Message: message(), Count: r.IntN(1e6), Last: began,
		})
	}
	s.Workloads = []snapshot.Workload{w}
	return s
}

func TestAServiceThatFailsDifferentlyInAHundredClustersFitsTheBudget(t *testing.T) {
	var names, bundles []string
	for name, c := range fleets {
		r := rand.New(rand.NewPCG(uint64(c.alphabet[0]), 1))
		var fleet []*snapshot.Snapshot
		for range 100 {
			fleet = append(fleet, failingCluster(r, c.alphabet, c.nameLength))
		}
		bundle := catalogtest.New(t, fleet...).Get("resource", "web", "health")
		slices.Reverse(fleet)
		if catalogtest.New(t, fleet...).Get("resource", "web", "health") != bundle {
			t.Errorf("%s: two catalogs of one fleet give different bundles", name)
		}
		for _, part := range []string{"Degraded in all 100 instances", `"items":[{"in":`, `"more":{"clusters":{"from":"resource"`} {
			if !strings.Contains(bundle, part) {
				t.Errorf("%s: no %s in %s", name, part, bundle)
			}
		}
		names, bundles = append(names, name), append(bundles, bundle)
	}
	for i, tokens := range node.Tokens(t, bundles...) {
		t.Logf("%s: %d tokens, %d bytes", names[i], tokens, len(bundles[i]))
		if tokens >= 3000 || len(bundles[i]) > query.ReplyBytes {
			t.Errorf("%s is over the budget", names[i])
		}
	}
}
