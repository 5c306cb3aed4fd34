package collector

import (
	"cmp"

	"github.com/rollcall/rollcall/collector/health"
	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

func zoneOf(node *object.Node) string {
	return cmp.Or(node.Labels.Get("topology.kubernetes.io/zone"), node.Labels.Get("failure-domain.beta.kubernetes.io/zone"))
}

func (s *survey) nodes() []snapshot.Node {
	loads := loadByNode(all[*object.Pod](s, kinds.Pod))
	var records []snapshot.Node
	for _, node := range all[*object.Node](s, kinds.Node) {
		labels, ready := node.Labels.Map(), node.Status.Conditions.Get("Ready")
		record := snapshot.Node{
			Place:   snapshot.Place{Environment: cmp.Or(environmentLabel(node.Labels), s.clusterEnvironment)},
			Verdict: s.evidence.Node(node), Name: node.Name, Version: node.Status.NodeInfo.KubeletVersion, Zone: zoneOf(node),
			InstanceType: cmp.Or(labels["node.kubernetes.io/instance-type"], labels["beta.kubernetes.io/instance-type"]),
			Architecture: cmp.Or(node.Status.NodeInfo.Architecture, labels["kubernetes.io/arch"]),
			Labels:       publish(labels), Ready: known(ready.True(), ready.Type != ""), Unschedulable: node.Spec.Unschedulable,
			Pressure: set(health.Pressure(node)), Created: node.Created, Muted: s.muted(&node.Meta),
			CPUAllocatable: int64(node.Status.Allocatable.CPU), MemoryAllocatable: int64(node.Status.Allocatable.Memory),
		}
		for _, taint := range atMost(maxLabels, node.Spec.Taints) {
			record.Taints = append(record.Taints, taint.Key+":"+taint.Effect)
		}
		s.describeLoad(&record, loads[node.Name])
		records = append(records, record)
	}
	return records
}
