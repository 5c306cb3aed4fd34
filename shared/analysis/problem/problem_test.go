package problem

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/shared/analysis/graph"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// failing is the Deployment of a team of its own name.
func failing(cluster, name, reason, message string) Instance {
	ref := snapshot.Deployment.Ref("shop", name)
	return Instance{
		Sighting: Sighting{Place: snapshot.Place{Namespace: "shop"}, Cluster: cluster, Kind: ref.Kind, Name: name, Ref: ref, Reason: reason, Message: message},
		ID:       ref.ID(), Owner: name, Failing: true, Image: "images.example.org/" + name + ":1",
	}
}

// many fail alike, in two clusters.
func many(n int, reason, message string) (instances []Instance) {
	for i := range n {
		instances = append(instances, failing([]string{"eu", "us"}[i%2], fmt.Sprint("w", i), reason, message))
	}
	return instances
}

func suspecting(ref snapshot.Ref, changed bool, instances ...Instance) []Instance {
	for i := range instances {
		instances[i].Suspect = &Suspect{Team: "platform", Suspect: graph.Suspect{
			Cluster: instances[i].Cluster, Group: ref.Group, Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name, Changed: changed, Reason: "PolicyDenies",
		}}
	}
	return instances
}

func downNodes(zone string, n int) (nodes []Broken) {
	for i := range n {
		nodes = append(nodes, Broken{Type: Node, Zone: zone, Sighting: Sighting{Cluster: "eu", Kind: "Node", Name: fmt.Sprint(zone, i), Reason: "NodeNotReady"}})
	}
	return nodes
}

func TestOneOutageIsOneProblem(t *testing.T) {
	database, policy := snapshot.Deployment.Ref("shop", "db"), snapshot.Ref{Group: "networking.k8s.io", Kind: "NetworkPolicy", Namespace: "shop", Name: "closed"}
	databases := []Instance{failing("eu", "db", "OOMKilled", ""), failing("us", "db", "OOMKilled", "")}
	ready := failing("eu", "web", "", "")
	ready.Failing = false
	flux := Broken{Type: Application, Stuck: true, Sighting: Sighting{Place: snapshot.Place{Namespace: "flux-system"}, Cluster: "eu", Kind: "HelmRelease", Name: "cart", Reason: "UpgradeFailed"}}
	release := func(name string) Broken {
		return Broken{Type: Release, Sighting: Sighting{Place: snapshot.Place{Namespace: "shop"}, Cluster: "eu", Kind: "Release", Name: name, Reason: "failed"}}
	}
	for name, c := range map[string]struct {
		fleet Fleet
		want  string
	}{
		"a registry":       {Fleet{Instances: many(2000, "ImagePullBackOff", "Back-off pulling image")}, "registry registry/images.example.org ImagePullBackOff 2000"},
		"one that refuses": {Fleet{Instances: many(2, "ErrImagePull", "429 Too Many Requests")}, "registry registry/images.example.org ErrImagePull 2"},
		"two typos": {
			Fleet{Instances: many(2, "ErrImagePull", "manifest unknown")},
			"image images.example.org/w0:1 ErrImagePull 1; image images.example.org/w1:1 ErrImagePull 1",
		},
		"an address": {
			Fleet{Instances: many(2000, "CrashLoopBackOff", "exit code 1: main.go:42: dial tcp db.example.org:5432: i/o timeout")},
			"endpoint endpoint/db.example.org:5432 CrashLoopBackOff 2000",
		},
		"a name that does not resolve": {
			Fleet{Instances: many(2, "CrashLoopBackOff", "dial tcp: lookup db.example.org on 10.96.0.10:53: no such host")}, "endpoint endpoint/db.example.org CrashLoopBackOff 2",
		},
		"each one's own port": {
			Fleet{Instances: many(2, "CrashLoopBackOff", "dial tcp 127.0.0.1:6379: connection refused")},
			"workload deployment/w0 CrashLoopBackOff 1; workload deployment/w1 CrashLoopBackOff 1",
		},
		"a database": {
			Fleet{Instances: append(suspecting(database, false, many(2000, "CrashLoopBackOff", "")...), databases...)}, "workload deployment/db OOMKilled 2002 by db",
		},
		"a policy with two victims": {Fleet{Instances: suspecting(policy, true, many(2, "NotReady", "")...)}, "object networkpolicy/closed PolicyDenies 2 by platform"},
		"a policy with one":         {Fleet{Instances: suspecting(policy, true, many(1, "NotReady", "")...)}, "workload deployment/w0 NotReady 1"},
		"ready behind an edit":      {Fleet{Instances: suspecting(policy, true, ready)}, "object networkpolicy/closed PolicyDenies 1 by platform"},
		"ready as it always was":    {Fleet{Instances: suspecting(policy, false, ready)}, ""},
		"a circle": {
			Fleet{Instances: append(suspecting(database, false, many(1, "NotReady", "")...), suspecting(snapshot.Deployment.Ref("shop", "w0"), false, databases[0])...)},
			"workload deployment/db OOMKilled 1; workload deployment/w0 NotReady 1",
		},
		"most of a zone":       {Fleet{Objects: downNodes("a", 3)}, "zone zone/a NodeNotReady 0"},
		"half of a zone":       {Fleet{Objects: downNodes("a", 2)}, "node node/a0 NodeNotReady 0; node node/a1 NodeNotReady 0"},
		"Flux and its release": {Fleet{Objects: []Broken{flux, release("shop-cart")}}, "gitops helmrelease/cart UpgradeFailed 0"},
		"Flux and another":     {Fleet{Objects: []Broken{flux, release("web")}}, "gitops helmrelease/cart UpgradeFailed 0; helm_release release/web HelmReleaseFailed 0"},
	} {
		c.fleet.Runs = func([]string) map[string]int { return nil }
		c.fleet.Nodes = func() map[Zone]int { return map[Zone]int{{"eu", "a"}: 4} }
		rand.New(rand.NewPCG(1, 2)).Shuffle(len(c.fleet.Instances), func(i, j int) {
			c.fleet.Instances[i], c.fleet.Instances[j] = c.fleet.Instances[j], c.fleet.Instances[i]
		})
		var got []string
		for _, p := range Find(c.fleet, func(string) bool { return true }).Problems {
			got = append(got, strings.TrimSuffix(fmt.Sprintf("%s %s %s %d by %s", p.Type, p.Subject, p.Cause, p.Reach.Instances, p.CauseOwner), " by "))
		}
		if slices.Sort(got); strings.Join(got, "; ") != c.want {
			t.Errorf("%s: got %.300q, want %q", name, got, c.want)
		}
	}
}

func TestAProblemKeepsItsIDAsVictimsJoinIt(t *testing.T) {
	database := failing("eu", "db", "OOMKilled", "")
	find := func(instances ...Instance) *Problem {
		return Find(Fleet{Instances: instances}, func(string) bool { return false }).Problems[0]
	}
	alone, joined := find(database), find(append(suspecting(database.Ref, false, failing("eu", "web", "NotReady", "")), database)...)
	if alone.ID != joined.ID || alone.VictimOwners != nil || !slices.Equal(joined.VictimOwners, []string{"web"}) || joined.Next.ID != database.ID {
		t.Errorf("alone %+v, joined %+v", alone, joined)
	}
}
