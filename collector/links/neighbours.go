package links

import (
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// placed is a pod that has a node.
type placed struct {
	*object.Pod
	workload *kinds.Workload
}

func (l *linker) findNewcomers() (pods []placed) {
	for _, w := range l.Workloads() {
		for _, pod := range w.Pods {
			if pod.Node != "" && pod.Active() && pod.Requests != nil && l.Evidence().Now.Sub(pod.Created) < lately {
				pods = append(pods, placed{pod, w})
			}
		}
	}
	return pods
}

// crowding finds the workload that took most of what a pending pod lacks, on the nodes open to it, shortly before it
// was turned away. It is tentative, since those pods may only have replaced others.
func (l *linker) crowding(w *kinds.Workload, open map[string]bool) *snapshot.Fault {
	const before, after = 30 * time.Minute, time.Minute
	resource, amount := "memory", func(a *snapshot.Amounts) int64 { return a.Memory }
	if strings.Contains(w.Record.Message, "Insufficient cpu") {
		resource, amount = "cpu", func(a *snapshot.Amounts) int64 { return a.CPU }
	}
	at := slices.IndexFunc(w.Pods, func(pod *object.Pod) bool { return pod.Node == "" && pod.Active() && pod.Requests != nil })
	if at < 0 || !strings.Contains(w.Record.Message, "Insufficient "+resource) {
		return nil
	}
	pending, taken := w.Pods[at], map[*kinds.Workload]int64{}
	var most *kinds.Workload
	for _, pod := range l.newcomers() {
		if lead := pending.Created.Sub(pod.Created); pod.workload != w && open[pod.Node] && -after <= lead && lead <= before {
			if taken[pod.workload] += amount(pod.Requests); taken[pod.workload] > taken[most] {
				most = pod.workload
			}
		}
	}
	if most == nil || taken[most] < amount(pending.Requests) {
		return nil
	}
	return tentative(fault(reasons.Crowded, "its new pods took the "+resource+" that "+w.Ref.Name+" needs", most.Ref))
}

func (l *linker) findDownAgents() map[string][]*kinds.Workload {
	down := map[string][]*kinds.Workload{}
	for _, w := range l.Workloads() {
		if w.Ref.Kind != "DaemonSet" || w.Record.Status != snapshot.Degraded || w.Meta.Malformed != "" {
			continue
		}
		for _, pod := range w.Pods {
			if pod.Node != "" && pod.Active() && !pod.Ready() {
				down[pod.Node] = append(down[pod.Node], w)
			}
		}
	}
	return down
}

// checkNodeAgents links pods that get no network or no volume to the plugin that is down on their node. A network
// plugin runs on the host's network or is named in the error, and a storage driver is known by its name.
func (l *linker) checkNodeAgents(w *kinds.Workload) {
	var supplies func(agent *kinds.Workload) bool
	var lacking string
	switch w.Record.Reason {
	case reasons.FailedCreatePodSandBox, reasons.NetworkNotReady:
		lacking, supplies = "network", func(agent *kinds.Workload) bool {
			return agent.Template.HostNetwork || strings.Contains(strings.ToLower(w.Record.Message), agent.Ref.Name)
		}
	case reasons.FailedMount, reasons.FailedAttachVolume:
		lacking, supplies = "volume", func(agent *kinds.Workload) bool {
			return strings.Contains(agent.Ref.Name, "csi") && strings.Contains(strings.ToLower(w.Record.Message), "csi")
		}
	default:
		return
	}
	for _, pod := range w.Pods {
		// On a node that is down, every agent is.
		if !pod.Active() || pod.Ready() || pod.Node == "" || l.Judge(kinds.Node.Ref("", pod.Node)).Status == snapshot.Degraded {
			continue
		}
		for _, agent := range l.downAgents()[pod.Node] {
			if agent.Record.Reason != w.Record.Reason && supplies(agent) {
				l.blame(snapshot.Edge{Type: snapshot.Governs, From: agent.Ref, To: w.Ref}, fault(reasons.NodeAgentDown, "pods get no "+lacking+" on a node where it is not ready", agent.Ref))
			}
		}
	}
}
