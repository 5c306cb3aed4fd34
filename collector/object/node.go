package object

// Node is a node.
type Node struct {
	Meta `json:"metadata"`
	Spec struct {
		Unschedulable bool
		Taints        []Taint
	}
	Status struct {
		Conditions  Conditions
		Allocatable ResourceList
		NodeInfo    struct{ KubeletVersion, Architecture string }
	}
}

// NodeMetrics is what metrics.k8s.io says of a node.
type NodeMetrics struct {
	Meta  `json:"metadata"`
	Usage *ResourceList
}
