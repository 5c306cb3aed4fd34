package object

// Scheduling is what a pod asks of its node, besides its node selector and resources.
type Scheduling struct {
	Tolerations []Toleration
	Affinity    *Affinity
}

// Toleration lets a pod onto a node with a matching Taint.
type Toleration struct{ Key, Operator, Value, Effect string }

// Taint keeps pods off a node.
type Taint struct{ Key, Value, Effect string }

// Affinity has the rules that must hold, and not those that are only preferred.
type Affinity struct {
	NodeAffinity struct {
		Required *NodeSelector `json:"requiredDuringSchedulingIgnoredDuringExecution"`
	}
	PodAffinity, PodAntiAffinity struct {
		Required []PodAffinityTerm `json:"requiredDuringSchedulingIgnoredDuringExecution"`
	}
}

// NodeSelector matches a node that any of its terms matches.
type NodeSelector struct {
	NodeSelectorTerms []struct{ MatchExpressions, MatchFields []Requirement }
}

// PodAffinityTerm names the pods that a pod must, or must not, share a topology with.
type PodAffinityTerm struct {
	LabelSelector *Selector
	TopologyKey   string
}
