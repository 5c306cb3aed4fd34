package object

import (
	"cmp"
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Pod is a pod.
type Pod struct {
	Meta   `json:"metadata"`
	Status struct {
		Phase, Reason Word
		Message       Message
		StartTime     time.Time
		Conditions    Conditions
		// Containers has the init containers' statuses first, once the pod is decoded.
		Containers     []ContainerStatus `json:"containerStatuses"`
		InitContainers []ContainerStatus `json:"initContainerStatuses"`
	}
	Template      *Template `json:"-"`
	Node          string    `json:"-"`
	RestartPolicy string    `json:"-"`
	// Requests are what the scheduler counts for it, or nil if its spec could not be read.
	Requests *snapshot.Amounts `json:"-"`
	// Gated is true while a scheduling gate holds the pod back.
	Gated bool `json:"-"`

	// Spec is nil once the pod is decoded.
	Spec *podSpec
}

// ContainerStatus is what the kubelet says of one container.
type ContainerStatus struct {
	Name, ImageID    string
	Ready            bool
	RestartCount     int
	State, LastState ContainerState
	// AllocatedResources is nil once the pod is decoded.
	AllocatedResources *ResourceList
	// Restarts are the times of the latest restarts that were seen to happen, oldest first.
	Restarts []time.Time `json:"-"`
}

// ContainerState has one field set, or none.
type ContainerState struct{ Waiting, Running, Terminated *StateDetail }

// StateDetail is the union of what the three states say.
type StateDetail struct {
	Reason                Word
	Message               Message
	ExitCode              int
	StartedAt, FinishedAt time.Time
}

// Reduce implements Reducer.
func (p *Pod) Reduce(d *Decoder) {
	spec := cmp.Or(p.Spec, &podSpec{})
	p.adopt()
	p.applyAllocated(spec)
	p.Gated = spec.SchedulingGates > 0 || p.Status.Conditions.Get("PodScheduled").Reason == "SchedulingGated"
	p.Template, p.Node, p.RestartPolicy = d.interned.shareTemplate(spec.template(p.AllLabels, d.key)), spec.NodeName, cmp.Or(spec.RestartPolicy, "Always")
	p.Status.Containers = slices.Concat(p.Status.InitContainers, p.Status.Containers)
	p.Spec, p.Status.InitContainers = nil, nil

	secrets := p.remember(spec.secrets())
	for _, c := range p.Status.Containers {
		for _, state := range []*StateDetail{c.State.Waiting, c.State.Terminated, c.LastState.Terminated} {
			if state != nil && state.Message != "" {
				state.Message.drop(secrets)
			}
		}
	}
	p.Status.Conditions = slices.Clone(slices.DeleteFunc(p.Status.Conditions, func(c Condition) bool {
		return c.Type != "Ready" && (c.Type != "PodScheduled" || c.True())
	}))
}

// applyAllocated gives each container the requests that the scheduler counts during a resize: the
// larger of what is asked and what is held, or what is held if the node can never give more.
func (p *Pod) applyAllocated(spec *podSpec) {
	infeasible := p.Status.Conditions.Get("PodResizePending").Reason == "Infeasible"
	for i, status := range p.Status.Containers {
		at := slices.IndexFunc(spec.Containers, func(c containerSpec) bool { return c.Name == status.Name })
		if held := status.AllocatedResources; held != nil && at >= 0 {
			asked := &spec.Containers[at].Resources.Requests
			if infeasible {
				*asked = *held
			}
			asked.CPU, asked.Memory = max(asked.CPU, held.CPU), max(asked.Memory, held.Memory)
		}
		p.Status.Containers[i].AllocatedResources = nil
	}
}

// Counts reports whether a container's restarts are among the pod's. As in kubectl, an init
// container's are only until the pod has initialized.
func (p *Pod) Counts(c ContainerStatus) bool {
	isInit := func(c ContainerStatus) bool { return p.Template.Container(c.Name).Role == snapshot.InitContainer }
	unfinished := func(c ContainerStatus) bool {
		return isInit(c) && (c.State.Terminated == nil || c.State.Terminated.ExitCode != 0)
	}
	return !isInit(c) || slices.ContainsFunc(p.Status.Containers, unfinished)
}

// Finished reports whether the pod will never run again.
func (p *Pod) Finished() bool { return p.Status.Phase == "Succeeded" || p.Status.Phase == "Failed" }

// Active reports whether the pod is meant to be running.
func (p *Pod) Active() bool { return !p.Finished() && !p.Deleting() }

// Ready reports whether the pod takes traffic.
func (p *Pod) Ready() bool {
	if ready := p.Status.Conditions.Get("Ready"); ready.Type != "" {
		return ready.True()
	}
	unready := func(c ContainerStatus) bool { return !c.Ready }
	return p.Status.Phase == "Running" && !slices.ContainsFunc(p.Status.Containers, unready)
}

// Started is when the kubelet took the pod on, or else when it was made.
func (p *Pod) Started() time.Time { return cmp.Or(p.Status.StartTime, p.Created) }

// Follow carries over the restarts seen in an earlier version of the pod, and adds those since.
// Kubernetes keeps the time of the last restart alone.
func (p *Pod) Follow(earlier *Pod) {
	const kept = 3
	if earlier.UID != p.UID {
		return
	}
	for i := range p.Status.Containers {
		c := &p.Status.Containers[i]
		j := slices.IndexFunc(earlier.Status.Containers, func(e ContainerStatus) bool { return e.Name == c.Name })
		if j < 0 {
			continue
		}
		before := earlier.Status.Containers[j]
		c.Restarts = before.Restarts
		if c.RestartCount <= before.RestartCount || c.LastRestart().IsZero() {
			continue
		}
		times := slices.Clone(before.Restarts)
		if len(times) == 0 && !before.LastRestart().IsZero() {
			times = append(times, before.LastRestart())
		}
		// Of restarts that were missed, all that is known is that they came after the last one seen.
		for range min(c.RestartCount-before.RestartCount-1, kept) {
			times = append(times, cmp.Or(before.LastRestart(), earlier.Newest))
		}
		times = append(times, c.LastRestart())
		c.Restarts = times[max(0, len(times)-kept):]
	}
}

// LastRestart is when the container last ended and was started again. It is zero if it never was.
func (c ContainerStatus) LastRestart() time.Time {
	switch last := c.LastState.Terminated; {
	case c.RestartCount == 0:
		return time.Time{}
	case last != nil && !last.FinishedAt.IsZero():
		return last.FinishedAt
	case c.State.Running != nil:
		return c.State.Running.StartedAt
	}
	return time.Time{}
}
