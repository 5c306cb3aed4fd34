package ingest_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/model/usage"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// churningCluster has the random names and digests that keep a real one from compressing well.
type churningCluster struct {
	random  *rand.Rand
	snap    snapshot.Snapshot
	sampler *usage.Sampler
	serial  int
}

var nameParts = strings.Fields("cart order pay search user mail feed stock price ship tax auth media chat geo risk bill promo sync audit")

func newChurningCluster(workloads int, now time.Time) *churningCluster {
	c := &churningCluster{random: rand.New(rand.NewPCG(7, 7)), sampler: usage.NewSampler()}
	for i := range 1 + workloads/30 {
		c.snap.Nodes = append(c.snap.Nodes, snapshot.Node{Name: fmt.Sprint("node-", i), Verdict: snapshot.Verdict{Status: snapshot.Healthy}})
	}
	for range workloads {
		w := c.workload(now.Add(-time.Duration(c.random.IntN(1e7)) * time.Second))
		c.snap.Workloads = append(c.snap.Workloads, w)
		for _, link := range w.Links {
			c.snap.Connected = append(c.snap.Connected, snapshot.Connected{Place: w.Place, Kind: link.Kind, Name: link.Name, UsedBy: []snapshot.WorkloadRef{refTo(w)}})
		}
	}
	return c
}

func refTo(w snapshot.Workload) snapshot.WorkloadRef {
	return snapshot.WorkloadRef{Namespace: w.Namespace, Kind: w.Kind, Name: w.Name, Service: w.Service}
}

func (c *churningCluster) word() string { return nameParts[c.random.IntN(len(nameParts))] }

func (c *churningCluster) hex(digits int) (text string) {
	for len(text) < digits {
		text += fmt.Sprintf("%016x", c.random.Uint64())
	}
	return text[:digits]
}

func (c *churningCluster) workload(created time.Time) snapshot.Workload {
	c.serial++
	w := deployment(fmt.Sprintf("%s-%s-%d", c.word(), c.word(), c.serial), "")
	w.Place, w.Created = snapshot.Place{Environment: "prod", Namespace: c.word(), Team: c.word()}, created
	w.Labels = map[string]string{"app.kubernetes.io/name": w.Name, "team": w.Team}
	w.Links = []snapshot.Link{{Kind: "Service", Name: w.Name}, {Kind: "ConfigMap", Name: w.Name}}
	app := &w.Template.Containers[0]
	app.Resources = snapshot.Resources{CPURequest: 50 << c.random.IntN(5), MemoryRequest: 64 << (20 + c.random.IntN(5)), MemoryLimit: 2 << 30}
	app.Readiness, w.Template.Resources = "httpGet /readyz:http every 10s", app.Resources
	for range 2 + c.random.IntN(6) {
		app.Env = append(app.Env, snapshot.Setting{Name: strings.ToUpper(c.word()) + "_URL", Digest: c.hex(16)})
	}
	c.rollOut(&w, created)
	return w
}

func (c *churningCluster) rollOut(w *snapshot.Workload, now time.Time) {
	image, set := fmt.Sprintf("registry.example.com/%s:%s", w.Name, c.hex(7)), w.Name+"-"+c.hex(10)
	w.Template.Containers[0].Image, w.RunningDigests = image, map[string][]string{image: {"sha256:" + c.hex(64)}}
	w.Rollout, w.Owners = &snapshot.Rollout{StartedAt: now, Complete: true}, []snapshot.Owner{{Kind: "ReplicaSet", Name: set, Created: now}}
	w.Pods, w.Nodes, w.PodCount, w.Ready, w.Restarts = nil, nil, *w.Replicas, w.Replicas, new(0)
	for range *w.Replicas {
		node := c.snap.Nodes[c.random.IntN(len(c.snap.Nodes))].Name
		w.Pods = append(w.Pods, snapshot.Pod{Name: set + "-" + c.hex(5), Owner: "ReplicaSet/" + set, Node: node, Phase: "Running", Ready: true, Created: now})
		w.Nodes = append(w.Nodes, node)
	}
}

// step changes n workloads: it rolls them out, restarts their pods, changes their status, or replaces them.
func (c *churningCluster) step(now time.Time, n int, withUsage bool) snapshot.Snapshot {
	for range n {
		w := &c.snap.Workloads[c.random.IntN(len(c.snap.Workloads))]
		switch kind := c.random.IntN(20); {
		case kind == 0:
			*w = c.workload(now)
		case kind < 8:
			c.rollOut(w, now)
		case kind < 14:
			w.Pods[0].Restarts++
			w.Restarts, w.LastRestartAt = new(*w.Restarts+1), now
		case w.Status == snapshot.Healthy:
			w.Verdict = snapshot.Verdict{Status: snapshot.Progressing, Since: now}
		default:
			w.Verdict = snapshot.Verdict{Status: snapshot.Healthy, Since: now}
		}
	}
	if c.snap.Usage = nil; withUsage {
		for _, w := range c.snap.Workloads {
			request, load := w.Template.Resources, 0.3+c.random.Float64()/2
			c.sampler.Observe(now, w.Place, refTo(w), "app", int64(float64(request.CPURequest)*load), int64(float64(request.MemoryRequest)*(0.6+load/5)))
		}
		if c.snap.Usage = c.sampler.Due(now); c.snap.Usage != nil {
			c.sampler.Acknowledge()
		}
	}
	return c.snap
}

func (h *harness) storedBytes() (bytes int) {
	items, err := h.store.Query(h.Context(), store.Range{Partition: h.store.Partition(store.Catalog, "parts/"+prod.String())})
	h.must(err)
	for _, item := range items {
		bytes += len(item.Value)
	}
	return bytes
}

func TestStorageStopsGrowingWithinAMonthOfChurn(t *testing.T) {
	h, cluster := newHarness(t), newChurningCluster(10, start)
	var weekly [5]int
	for hour := 0; hour < len(weekly)*7*24; hour += 2 {
		h.wait(2*time.Hour - time.Minute)
		snap := cluster.step(h.now(), 3, true)
		snap.Events = []snapshot.Event{{ID: cluster.hex(16), Type: "Warning", Message: cluster.hex(100), Last: h.now()}}
		h.send(snap)
		weekly[hour/(7*24)] = max(weekly[hour/(7*24)], h.storedBytes())
	}
	if weekly[4] > weekly[1]*115/100 {
		t.Errorf("the most bytes stored, by week: %v", weekly)
	}
}
