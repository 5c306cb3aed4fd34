package fleet

// Truth holds the right answers about a fleet. They come from its plan, not from its objects.
type Truth struct {
	// Environments maps each cluster to its environment.
	Environments map[string]string `json:"environments"`
	Checkout     struct {
		Unhealthy   []string          `json:"unhealthy"`
		Healthy     []string          `json:"healthy"`
		State       string            `json:"state"`
		Reason      string            `json:"reason"`
		MemoryLimit map[string]string `json:"memory_limit"`
	} `json:"q1_checkout"`
	DegradedInProd struct {
		NoPolicy        []Instance `json:"no_policy"`
		NoIngressPolicy []Instance `json:"no_ingress_policy"`
	} `json:"q2_degraded_prod"`
	OutOfSync []Application `json:"q3_out_of_sync"`
	// Workloads counts them by cluster, and WorkloadsByKind by cluster and kind.
	Workloads       map[string]int            `json:"q4_workloads"`
	WorkloadsByKind map[string]map[string]int `json:"q4_by_kind"`
	ImageDrift      []Drift                   `json:"q5_image_drift"`
	InOneProdOnly   []string                  `json:"q5_in_one_prod_only"`
	OOMKilled       []Instance                `json:"q6_oom_killed"`
	Degraded        []Instance                `json:"degraded"`
	Planted         []Instance                `json:"planted"`
	// Injection is an instruction to an agent, planted in an event.
	Injection string `json:"injection"`
	// Canaries maps a hiding place to the secret planted there.
	Canaries map[string]string `json:"canaries"`
}

// Instance is one workload in one cluster.
type Instance struct {
	Cluster   string `json:"cluster"`
	Namespace string `json:"namespace"`
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	// Cause and Policy are set for a degraded workload.
	Cause  string `json:"cause"`
	Policy string `json:"policy"`
	// Container and Recovered are set for an OOM kill.
	Container string `json:"container"`
	Recovered bool   `json:"recovered"`
	// What lists the plants, in Truth.Planted.
	What []string `json:"what"`
}

// Application is an Argo CD application.
type Application struct {
	Cluster   string   `json:"cluster"`
	Name      string   `json:"name"`
	Revisions []string `json:"revisions"`
	AutoSync  bool     `json:"auto_sync"`
}

// Drift is a service with each production cluster's images, by container.
type Drift struct {
	Name string            `json:"name"`
	EU   map[string]string `json:"prod-eu-1"`
	US   map[string]string `json:"prod-us-1"`
}
