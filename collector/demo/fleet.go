package demo

import "fmt"

// The ages of things, in minutes.
const (
	hour = 60
	day  = 24 * hour
)

type cluster struct {
	Name, Environment, Region, Version string
	Nodes                              []node
	Services                           []service
}

type node struct {
	Name, Zone string
	Down       bool
	// Kubelet is its version, where that is not the cluster's.
	Kubelet string
}

// service is a workload, all that comes with it, and whatever is wrong with it in one cluster.
type service struct {
	Name, Namespace, Team, Kind string
	// Tool is argocd, flux, helm or none.
	Tool     string
	Replicas int
	// Current is the release that was asked for, and Previous the one before.
	Current, Previous release
	Host              string
	// Calls are the Services that it has addresses of, as name.namespace.
	Calls            []string
	Autoscaled, Open bool
	Critical, High   int
	// usedCPU and usedMemory are typical of one pod, in millicores and MiB.
	usedCPU, usedMemory int64

	// PodFault is oom, crash, pull, key, exit or recovered, as objects/pod.yaml plays them.
	PodFault                       string
	OutOfSync, Pinned, HelmFailure bool
	// Misrouted is true if its Service has been patched to forward to a port that no container has.
	Misrouted bool
	Timeout   string
	// Edited is how long ago its ConfigMap was last edited by hand, and 0 for never.
	Edited int
}

type release struct {
	Tag, CPU, Memory string
	Age              int
}

// String leaves out the age, so that a release has one commit and one ReplicaSet in the demo's past and present.
func (r release) String() string { return r.Tag + " " + r.CPU + " " + r.Memory }

func services() []service {
	settled := func(tag, before, cpu, memory string) (release, release) {
		return release{tag, cpu, memory, 4 * day}, release{before, cpu, memory, 19 * day}
	}
	var all []service
	add := func(s service, tag, before, cpu, memory string) {
		s.Current, s.Previous = settled(tag, before, cpu, memory)
		s.Timeout = "5s"
		all = append(all, s)
	}
	add(service{Name: "storefront", Namespace: "shop", Team: "web", Kind: "Deployment", Tool: "argocd", Replicas: 4,
		Host: "www", Calls: []string{"cart.shop", "search.catalog"}, Autoscaled: true, High: 2, usedCPU: 170, usedMemory: 290}, "5.31.0", "5.30.2", "250m", "512Mi")
	add(service{Name: "cart", Namespace: "shop", Team: "orders", Kind: "Deployment", Tool: "argocd", Replicas: 2,
		usedCPU: 60, usedMemory: 150}, "1.18.3", "1.17.0", "100m", "256Mi")
	add(service{Name: "checkout", Namespace: "shop", Team: "orders", Kind: "Deployment", Tool: "argocd", Replicas: 3,
		Calls: []string{"payments.billing"}, High: 1, usedCPU: 130, usedMemory: 310}, "3.8.1", "3.7.4", "200m", "512Mi")
	add(service{Name: "payments", Namespace: "billing", Team: "billing", Kind: "Deployment", Tool: "helm", Replicas: 3,
		Host: "pay", usedCPU: 120, usedMemory: 240}, "2.4.0", "2.3.9", "200m", "384Mi")
	add(service{Name: "invoices", Namespace: "billing", Team: "billing", Kind: "CronJob", Tool: "flux", Open: true},
		"1.2.6", "1.2.5", "100m", "256Mi")
	add(service{Name: "search", Namespace: "catalog", Team: "discovery", Kind: "Deployment", Tool: "argocd", Replicas: 3,
		Calls: []string{"catalog-db.catalog"}, Critical: 1, High: 6, usedCPU: 330, usedMemory: 640}, "7.2.0", "7.1.5", "500m", "1Gi")
	add(service{Name: "recommendations", Namespace: "catalog", Team: "discovery", Kind: "Deployment", Tool: "flux", Replicas: 2,
		Calls: []string{"catalog-db.catalog"}, Open: true, usedCPU: 90, usedMemory: 380}, "0.9.14", "0.9.11", "2", "4Gi")
	add(service{Name: "catalog-db", Namespace: "catalog", Team: "discovery", Kind: "StatefulSet", Tool: "helm", Replicas: 3,
		usedCPU: 640, usedMemory: 1300}, "17.5", "17.4", "1", "2Gi")
	add(service{Name: "notifications", Namespace: "shop", Team: "web", Kind: "Deployment", Tool: "none", Replicas: 1,
		Open: true, usedCPU: 30, usedMemory: 70}, "latest", "latest", "50m", "128Mi")
	add(service{Name: "log-agent", Namespace: "observability", Team: "platform", Kind: "DaemonSet", Tool: "helm",
		usedCPU: 35, usedMemory: 75}, "4.1.2", "4.0.8", "50m", "128Mi")
	return all
}

func newCluster(name, environment, region, version string, nodes int) cluster {
	c := cluster{Name: name, Environment: environment, Region: region, Version: version, Services: services()}
	for i := range nodes {
		c.Nodes = append(c.Nodes, node{Name: fmt.Sprintf("%s-node-%d", name, i+1), Zone: region + string(rune('a'+i%3))})
	}
	return c
}

func (c cluster) service(name string) *service {
	for i := range c.Services {
		if c.Services[i].Name == name {
			return &c.Services[i]
		}
	}
	panic("the demo has no service " + name)
}

func (s *service) deploy(next release) { s.Previous, s.Current = s.Current, next }

// clusters tells the story.
func clusters() []cluster {
	eu := newCluster("prod-eu", "prod", "eu-west-1", "v1.34.3", 4)
	checkout := eu.service("checkout")
	checkout.deploy(release{"3.9.0", "200m", "256Mi", 38}) // someone halved its memory
	checkout.PodFault, checkout.OutOfSync, checkout.Open, checkout.usedMemory = "oom", true, true, 226
	eu.service("cart").Misrouted = true // every pod stays ready
	eu.service("payments").Edited = mended
	eu.service("invoices").PodFault = "exit"

	us := newCluster("prod-us", "prod", "us-east-2", "v1.33.6", 5)
	us.Nodes[3].Kubelet, us.Nodes[4].Down = "v1.30.14", true
	search := us.service("search")
	search.deploy(release{"7.2.1-hotfx", "500m", "1Gi", 24})
	search.PodFault = "pull"
	cart := us.service("cart")
	cart.Current, cart.Previous = cart.Previous, release{"1.16.2", "100m", "256Mi", 40 * day} // never synced
	cart.OutOfSync, cart.Timeout = true, "30s"
	storefront := us.service("storefront")
	storefront.Replicas, storefront.Pinned, storefront.usedCPU = 8, true, 260
	us.service("payments").PodFault = "recovered"

	staging := newCluster("staging", "staging", "eu-west-1", "v1.34.3", 2)
	for i := range staging.Services {
		staging.Services[i].Replicas = 1
	}
	staging.service("checkout").deploy(release{"3.9.0", "200m", "512Mi", 26 * hour})
	staging.service("recommendations").Replicas = 0
	staging.service("notifications").PodFault = "key"
	staging.service("payments").HelmFailure = true
	return []cluster{eu, us, staging}
}
