package demo

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"text/template"
	"time"
)

// render writes a cluster as YAML documents.
func render(out io.Writer, c cluster, now time.Time) error {
	ago := func(minutes int) string { return now.Add(-time.Duration(minutes) * time.Minute).Format(time.RFC3339) }
	templates, err := template.New("").Funcs(template.FuncMap{
		"ago": ago, "hash": hash,
		"install": func(s service) installation { return installation{s, c} },
		// Helm encodes a release once, and the Secret does so again.
		"release": func(name string, revision int, status, description, appVersion string, age int) string {
			release := fmt.Sprintf(`{"name":%q,"version":%d,"info":{"status":%q,"description":%q,"last_deployed":%q},`+
				`"chart":{"metadata":{"name":%[1]q,"version":"1.%[2]d.0","appVersion":%[6]q}}}`, name, revision, status, description, ago(age), appVersion)
			return base64.StdEncoding.EncodeToString([]byte(base64.StdEncoding.EncodeToString([]byte(release))))
		},
	}).ParseFS(files, "objects/*.yaml")
	if err != nil {
		return err
	}
	return templates.ExecuteTemplate(out, "cluster.yaml", c)
}

// hash stands in for the commits, digests and name suffixes of a real cluster.
func hash(length int, parts ...any) string {
	sum := sha256.Sum256(fmt.Append(nil, parts...))
	return hex.EncodeToString(sum[:])[:length]
}

// installation is a service in one cluster.
type installation struct {
	service
	Cluster cluster
}

// generation is one release of an installation, and the ReplicaSet or Job that runs it.
type generation struct {
	installation
	release
	OwnerKind, OwnerName string
	Revision, Count      int
	Fault                string
}

type pod struct {
	generation
	PodName string
	Node    node
}

// Generations are what the workload's controller has made, oldest first.
func (i installation) Generations() []generation {
	previous := generation{installation: i, release: i.Previous, OwnerKind: "ReplicaSet", Revision: 11}
	current := generation{installation: i, release: i.Current, OwnerKind: "ReplicaSet", Revision: 12, Count: i.Replicas, Fault: i.PodFault}
	previous.OwnerName, current.OwnerName = i.Name+"-"+hash(9, i.Name, i.Previous), i.Name+"-"+hash(9, i.Name, i.Current)
	switch i.Kind {
	case "CronJob":
		previous.OwnerKind, previous.OwnerName, previous.Count, previous.release = "Job", i.Name+"-29411280", 1, i.Current
		current.OwnerKind, current.OwnerName, current.Count = "Job", i.Name+"-29411340", 1
		previous.Age, current.Age = 72, 12
	case "DaemonSet":
		current.Count = len(i.Cluster.Nodes)
		fallthrough
	case "StatefulSet":
		current.OwnerKind, current.OwnerName = i.Kind, i.Name
		return []generation{current}
	}
	if i.PodFault == "pull" { // the rollout is stuck, with the old pods still serving
		previous.Count, current.Count = i.Replicas, 1
	}
	return []generation{previous, current}
}

// Latest is the generation of the workload's own template.
func (i installation) Latest() generation {
	generations := i.Generations()
	return generations[len(generations)-1]
}

// Total counts the workload's pods.
func (i installation) Total() (total int) {
	for _, g := range i.Generations() {
		total += g.Count
	}
	return total
}

// TotalReady counts those that are ready.
func (i installation) TotalReady() (total int) {
	for _, g := range i.Generations() {
		total += g.ReadyCount()
	}
	return total
}

func (g generation) Image() string { return "registry.example.com/bookshop/" + g.Name + ":" + g.Tag }

// Pods are spread over the nodes. Only a DaemonSet's stay on one that is down.
func (g generation) Pods() []pod {
	var pods []pod
	for n := range g.Count {
		p := pod{generation: g, PodName: g.OwnerName + "-" + hash(5, g.Cluster.Name, g.OwnerName, n)}
		if p.Node = g.Cluster.Nodes[(n+len(g.Name))%len(g.Cluster.Nodes)]; p.Node.Down && g.Kind != "DaemonSet" {
			p.Node = g.Cluster.Nodes[0]
		}
		if g.Kind == "StatefulSet" {
			p.PodName = fmt.Sprintf("%s-%d", g.Name, n)
		}
		if g.Fault == "recovered" && n > 0 {
			p.Fault = ""
		}
		pods = append(pods, p)
	}
	return pods
}

func (g generation) ReadyCount() (ready int) {
	for _, p := range g.Pods() {
		if p.Ready() {
			ready++
		}
	}
	return ready
}

func (p pod) Ready() bool {
	return (p.Fault == "" || p.Fault == "recovered") && !p.Node.Down && p.Kind != "CronJob"
}
