// Package synthetic makes the clusters of a large fleet as snapshots, and changes them minute by minute.
// The same arguments give the same cluster.
package synthetic

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/model/usage"
)

const (
	// servicesPerWorkload is how many services the fleet has for each workload of one cluster.
	servicesPerWorkload = 4
	// changesPerWorkload fills the timeline of 1,000 workloads, as half a day at this rate of change does.
	changesPerWorkload = 5
	// changesPerDay is about what Step makes of each workload.
	changesPerDay    = 18
	degradedPercent  = 2
	workloadsPerNode = 12
)

var (
	environments = []string{"prod", "prod", "staging", "prod", "dev"}
	regions      = []string{"eu-west-1", "us-east-1", "us-west-2", "ap-south-1", "eu-north-1", "sa-east-1", "ca-central-1"}
	failures     = []string{"CrashLoopBackOff", "CrashLoopBackOff", "OOMKilled", "ImagePullBackOff"}
	proxyBuild   = newDice(0, 0).build()
)

// Cluster is one cluster as its collector sees it.
type Cluster struct {
	dice
	source      snapshot.Source
	environment string
	now         time.Time
	nodes       []snapshot.Node
	zones       map[string]string
	proxy       snapshot.Container
	instances   []*instance
	// absent holds the numbers of the services that do not run here.
	absent  []int
	history []snapshot.Change
	sampler *usage.Sampler
	// load is apart from the cluster's dice, so that sampling changes no record.
	load dice
}

// NewCluster makes a fleet's nth cluster. A tenth of its services run in every cluster.
func NewCluster(n, workloads int, now time.Time) *Cluster {
	region := regions[n%len(regions)]
	c := &Cluster{
		dice: newDice(2, n), environment: environments[n%len(environments)], now: now, zones: map[string]string{}, sampler: usage.NewSampler(), load: newDice(3, n),
		proxy: snapshot.Container{Name: "proxy", Image: "registry.example.com/mesh/proxy:" + proxyBuild.tag, Resources: snapshot.Resources{CPURequest: 50, MemoryRequest: 64 << 20}},
	}
	c.source = snapshot.Source{Kind: snapshot.ClusterSource, Name: fmt.Sprintf("%s-%s-%02d", c.environment, region, n)}
	for i := range 3 + workloads/workloadsPerNode {
		node := snapshot.Node{
			Place: snapshot.Place{Environment: c.environment}, Verdict: snapshot.Verdict{Status: snapshot.Healthy},
			Name: fmt.Sprintf("ip-10-%d-%d-%d.%s.compute.internal", n, i, c.IntN(256), region), Zone: region + c.pick([]string{"a", "b", "c"}),
			Version: "v1.34.3", InstanceType: "m7g.4xlarge", Architecture: "arm64", Ready: new(true),
			CPUAllocatable: 15890, MemoryAllocatable: 60 << 30, Created: c.within(30 * 24 * time.Hour),
		}
		c.nodes, c.zones[node.Name] = append(c.nodes, node), node.Zone
	}
	for number := range servicesPerWorkload * workloads {
		c.absent = append(c.absent, number)
	}
	rest := c.absent[workloads/10:]
	c.Shuffle(len(rest), func(i, j int) { rest[i], rest[j] = rest[j], rest[i] })
	for range workloads {
		c.instances = append(c.instances, c.agedInstance())
	}
	if c.environment == "prod" && n%25 == 0 {
		c.fail(c.instances[0], "OOMKilled", c.within(time.Hour))
	}
	return c
}

func (c *Cluster) within(age time.Duration) time.Time {
	return c.now.Add(-time.Duration(c.Int64N(int64(age)))).Truncate(time.Second)
}

func (c *Cluster) nextService() service {
	number := c.absent[0]
	c.absent = c.absent[1:]
	return newService(number)
}

// agedInstance has the past that some days of change leave behind.
func (c *Cluster) agedInstance() *instance {
	in := c.newInstance(c.nextService(), c.within(400*24*time.Hour))
	b := in.current
	if c.percent(20) {
		b = c.build()
	}
	c.rollOut(in, b, c.within(3*24*time.Hour))
	if c.percent(60) {
		c.restart(in, c.within(2*24*time.Hour))
	}
	if c.percent(degradedPercent) {
		c.fail(in, c.pick(failures), c.within(time.Hour))
	}
	for range changesPerWorkload {
		c.history = append(c.history, c.pastChange(in, 12*time.Hour))
	}
	return in
}

func (c *Cluster) pastChange(in *instance, age time.Duration) snapshot.Change {
	repository := "registry.example.com/" + in.team + "/" + in.name + ":"
	change := in.workload.Change(c.within(age), snapshot.ReplicasField, "", strconv.Itoa(1+c.IntN(3)), strconv.Itoa(4+c.IntN(3)))
	switch kind := c.IntN(10); {
	case kind < 4:
		change.Field, change.Subject, change.From, change.To = snapshot.ImageField, "app", repository+c.build().tag, repository+c.build().tag
	case kind < 6:
		change.Field, change.Subject, change.From, change.To = snapshot.GitOpsRevisionField, in.name, c.hex(40), c.hex(40)
	}
	change.Seeded = true
	return change
}

func (c *Cluster) snapshotOf(instances []*instance) *snapshot.Snapshot {
	s := &snapshot.Snapshot{
		Source: c.source, ObservedAt: c.now,
		About: snapshot.About{Environment: c.environment, Version: "v1.34.3", DigestKeyID: "5f1c9e0a", Metrics: true},
	}
	for _, in := range instances {
		in.addTo(s)
	}
	return s
}

// Snapshot is the cluster's whole state, with its timeline as of NewCluster and without usage.
func (c *Cluster) Snapshot() *snapshot.Snapshot {
	s := c.snapshotOf(c.instances)
	s.Nodes, s.Changes, s.Objects = c.nodes, c.history, append(s.Objects, c.clusterObjects()...)
	return s
}

// Forget empties the timeline that Snapshot gives.
func (c *Cluster) Forget() { c.history = nil }

// Source names the cluster.
func (c *Cluster) Source() snapshot.Source { return c.source }

// Changes makes up the timeline of a period, at the rate of Step.
func (c *Cluster) Changes(end time.Time, period time.Duration) (changes []snapshot.Change) {
	c.now = end
	for _, in := range c.instances {
		for range changesPerDay * period / (24 * time.Hour) {
			changes = append(changes, c.pastChange(in, period))
		}
	}
	return changes
}

// Step changes one workload in a hundred, and gives their records before and after.
func (c *Cluster) Step(now time.Time) (before, after *snapshot.Snapshot) {
	c.now = now
	degraded := 0
	for _, in := range c.instances {
		if in.workload.Status == snapshot.Degraded {
			degraded++
		}
	}
	// Checkout stays as it is, so that fleets of different sizes give it the same health bundle.
	order := c.Perm(len(c.instances) - 1)
	if degraded*100 > degradedPercent*len(c.instances) {
		first := slices.IndexFunc(order, func(i int) bool { return c.instances[i+1].workload.Status == snapshot.Degraded })
		order[0], order[max(first, 0)] = order[max(first, 0)], order[0]
	}
	before, after = c.snapshotOf(nil), c.snapshotOf(nil)
	for _, i := range order[:max(1, len(c.instances)/100)] {
		c.instances[i+1].addTo(before)
		c.instances[i+1] = c.change(c.instances[i+1], c.within(time.Minute))
		c.instances[i+1].addTo(after)
	}
	return before, after
}

func (c *Cluster) change(in *instance, at time.Time) *instance {
	switch w, kind := &in.workload, c.IntN(100); {
	case w.Status == snapshot.Degraded:
		c.heal(in, at)
	case kind < 3:
		gone := in.number
		in = c.newInstance(c.nextService(), at)
		c.absent = append(c.absent, gone)
		c.rollOut(in, in.current, at)
	case kind < 11:
		c.fail(in, c.pick(failures), at)
	case kind < 30:
		c.restart(in, at)
	case kind < 65 || w.Replicas == nil:
		c.rollOut(in, c.build(), at)
	default:
		w.Replicas = new(1 + (*w.Replicas+c.IntN(4))%5)
		c.placePods(in, at)
	}
	return in
}

// Sample reads every container's usage, and gives what a push at this minute would carry.
func (c *Cluster) Sample() []snapshot.Usage {
	for _, in := range c.instances {
		// Each service has a level of its own, from far under its request to somewhat over it.
		level := float64(10+in.number*37%110) / 100
		for _, container := range in.workload.Template.Containers {
			for range in.workload.Pods {
				cpu, memory := float64(container.Resources.CPURequest), float64(container.Resources.MemoryRequest)
				c.sampler.Observe(c.now, in.workload.Place, in.ref(), container.Name,
					int64(cpu*level*(0.4+c.load.Float64())), int64(memory*level*(0.8+c.load.Float64()/5)))
			}
		}
	}
	due := c.sampler.Due(c.now)
	if due != nil {
		c.sampler.Acknowledge()
	}
	return due
}
