package health

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// bindingGrace is how long a claim may take to get its volume.
const bindingGrace = 2 * time.Minute

// Selection is what a Service's selector finds.
type Selection int

// What a selector can find.
const (
	// SelectsSome also stands in a dump with neither pods nor workloads, where nothing can be held against it.
	SelectsSome Selection = iota
	SelectsSuspended
	SelectsNone
	// SelectsUnknown is a selector that matches no workload, where pods were not read.
	SelectsUnknown
)

// Service judges a Service. Pods that are there but failing are their workload's problem.
func (e Evidence) Service(s *object.Service, selection Selection) snapshot.Verdict {
	switch {
	case s.Odd != "":
		return unreadable(s.Odd)
	case selection == SelectsNone:
		return verdict(snapshot.Degraded, "NoMatchingPods", "the Service's selector matches no pod and no workload")
	case selection == SelectsUnknown:
		return verdict(snapshot.Unknown, "PodsNotRead", "its selector matches no workload, and pods were not read")
	case selection == SelectsSuspended:
		return verdict(snapshot.Suspended, "ScaledToZero", "")
	case s.Spec.Type != "LoadBalancer":
		return healthy
	case s.Status == nil:
		return noStatus
	}
	return e.addressed(&s.Meta, s.Status.LoadBalancer)
}

func (e Evidence) addressed(meta *object.Meta, balancer object.LoadBalancer) snapshot.Verdict {
	if len(balancer.Ingress) > 0 {
		return healthy
	}
	if event := e.latest(meta, "SyncLoadBalancerFailed", "FailedBuildModel", "FailedDeployModel", "AllocationFailed"); event != nil {
		return fromEvent(snapshot.Degraded, event)
	}
	return verdict(snapshot.Progressing, "NoAddress", "no load balancer has given it an address")
}

// Route judges an Ingress or HTTPRoute whose backends are all there.
func (e Evidence) Route(r *object.Route) snapshot.Verdict {
	switch {
	case r.Odd != "":
		return unreadable(r.Odd)
	case len(r.Backends) == 0 && !r.Answers:
		return verdict(snapshot.Degraded, "NoBackend", "it names no backend")
	case r.Status == nil:
		return noStatus
	case r.Kind == "Ingress":
		return e.addressed(&r.Meta, r.Status.LoadBalancer)
	case len(r.Status.Parents) == 0:
		return verdict(snapshot.Progressing, "NoGateway", "no Gateway has accepted it")
	}
	for _, parent := range r.Status.Parents {
		for _, name := range []string{"Accepted", "ResolvedRefs"} {
			if condition := parent.Conditions.Get(name); condition.False() {
				return fromCondition(snapshot.Degraded, condition)
			}
		}
	}
	return healthy
}

// Claim judges a PersistentVolumeClaim. blocksPod is true if a pod that needs it cannot be scheduled.
func (e Evidence) Claim(c *object.Claim, blocksPod bool) snapshot.Verdict {
	switch {
	case c.Odd != "":
		return unreadable(c.Odd)
	case c.Status.Phase == "":
		return noStatus
	case c.Status.Phase == "Bound":
		return healthy
	case c.Status.Phase == "Lost":
		return verdict(snapshot.Degraded, "VolumeLost", "the claim's volume no longer exists")
	}
	pending := since(verdict(snapshot.Degraded, "Pending", "the claim is pending, with no volume"), c.Created)
	switch event := e.latest(&c.Meta, "ProvisioningFailed", "FailedBinding", "WaitForFirstConsumer", "WaitForPodScheduled"); {
	case event != nil && strings.HasPrefix(string(event.Reason), "WaitFor"):
		return fromEvent(snapshot.Progressing, event)
	case event != nil:
		pending.Message = string(event.Message)
	case !blocksPod && !c.Created.IsZero() && !e.older(c.Created, bindingGrace):
		pending.Status = snapshot.Progressing
	}
	return pending
}

// Autoscaler judges a HorizontalPodAutoscaler whose target is there.
func Autoscaler(a *object.Autoscaler) snapshot.Verdict {
	conditions := a.Status.Conditions
	able, active, limited := conditions.Get("AbleToScale"), conditions.Get("ScalingActive"), conditions.Get("ScalingLimited")
	atCeiling := a.Spec.MaxReplicas > a.Floor() && a.Status.CurrentReplicas >= a.Spec.MaxReplicas
	switch {
	case a.Odd != "":
		return unreadable(a.Odd)
	case strings.HasPrefix(string(able.Reason), "Failed"):
		return fromCondition(snapshot.Degraded, able)
	case active.Reason == "ScalingDisabled":
		return since(verdict(snapshot.Suspended, "ScaledToZero", ""), active.Since)
	case active.False():
		return fromCondition(snapshot.Degraded, active)
	case atCeiling && !limited.False():
		return since(verdict(snapshot.Degraded, "AtMaxReplicas", fmt.Sprintf("pinned at its maximum of %d replicas", a.Spec.MaxReplicas)), limited.Since)
	case able.True() || limited.True():
		return healthy
	case len(conditions) == 0 && a.Status.CurrentReplicas == 0:
		return noStatus
	}
	return verdict(snapshot.Progressing, "WaitingToScale", string(able.Message))
}

// Budget judges a PodDisruptionBudget over pods of which replicas are wanted. It blocks drains if
// it allows no disruption even when they are all healthy.
func Budget(b *object.Budget, replicas int) snapshot.Verdict {
	status, allowed := b.Status, b.Status.Conditions.Get("DisruptionAllowed")
	blocks := verdict(snapshot.Degraded, "BlocksDrain", "it allows no disruption even with every pod healthy")
	reported := status.ObservedGeneration > 0 || status.ExpectedPods > 0
	if reported {
		replicas = status.ExpectedPods
	}
	switch {
	case b.Odd != "":
		return unreadable(b.Odd)
	case status.DisruptionsAllowed > 0:
		return healthy
	case allowed.Reason == "SyncFailed":
		// The controller cannot count the pods, and so allows nothing.
		return since(verdict(snapshot.Degraded, blocks.Reason, string(allowed.Message)), allowed.Since)
	case replicas > 0 && (status.CurrentHealthy >= replicas || allowsNone(b, replicas)):
		return blocks
	case !reported:
		return noStatus
	case replicas == 0:
		return healthy
	}
	return verdict(snapshot.Progressing, "PodsUnhealthy", fmt.Sprintf("no disruption is allowed while %d of %d pods are healthy", status.CurrentHealthy, replicas))
}

func allowsNone(b *object.Budget, replicas int) bool {
	if b.Spec.MaxUnavailable != "" {
		return strings.TrimSuffix(b.Spec.MaxUnavailable, "%") == "0"
	}
	number, isPercent := strings.CutSuffix(b.Spec.MinAvailable, "%")
	needed, _ := strconv.Atoi(number)
	if isPercent {
		needed = (needed*replicas + 99) / 100 // the controller rounds up
	}
	return needed >= replicas
}
