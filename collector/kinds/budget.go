package kinds

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// PodDisruptionBudget is the kind of a budget.
var PodDisruptionBudget = snapshot.GroupKind{Group: "policy", Kind: "PodDisruptionBudget"}

var budgetKinds = []*Kind{{
	GroupKind: PodDisruptionBudget, Resource: "poddisruptionbudgets", Versions: []string{"v1", "v1beta1"}, Connected: true,
	Behavior: typed[*Budget]{edges: budgetEdges, judge: judgeBudget, summarize: summarizeBudget},
}}

// Budget is a PodDisruptionBudget.
type Budget struct {
	object.Meta `json:"metadata"`
	Spec        struct {
		Selector                     *object.Selector
		MinAvailable, MaxUnavailable string
		UnhealthyPodEvictionPolicy   string
	}
	Status struct {
		ObservedGeneration, ExpectedPods, CurrentHealthy, DesiredHealthy, DisruptionsAllowed int
		Conditions                                                                           object.Conditions
	}
}

func budgetEdges(c Cluster, b *Budget) []snapshot.Edge {
	if b.Spec.Selector == nil || b.Malformed != "" {
		return nil
	}
	return toWorkloads(b.Ref(), snapshot.Governs, c.Select(b.Namespace, b.Spec.Selector.Compile()))
}

// judgeBudget says that a budget blocks drains if it allows no disruption even when its pods are all healthy.
func judgeBudget(c Cluster, b *Budget) Judgement {
	status, allowed := b.Status, b.Status.Conditions.Get("DisruptionAllowed")
	reported := status.ObservedGeneration > 0 || status.ExpectedPods > 0
	replicas := status.ExpectedPods
	for _, w := range c.Users(b.Ref()) {
		if !reported && w.Record.Replicas != nil {
			replicas += *w.Record.Replicas
		}
	}
	switch {
	case status.DisruptionsAllowed > 0:
		return healthy
	case allowed.Reason == "SyncFailed":
		// The controller cannot count the pods, and so allows nothing.
		return verdict(snapshot.Degraded, reasons.BlocksDrain, string(allowed.Message)).since(allowed.Since)
	case replicas > 0 && (status.CurrentHealthy >= replicas || b.allowsNone(replicas)):
		return verdict(snapshot.Degraded, reasons.BlocksDrain, "it allows no disruption even with every pod healthy")
	case !reported:
		return noStatus
	case replicas == 0:
		return healthy
	}
	return verdict(snapshot.Progressing, reasons.PodsUnhealthy, fmt.Sprintf("no disruption is allowed while %d of %d pods are healthy", status.CurrentHealthy, replicas))
}

// Refuses reports whether the budget would refuse the eviction of a running pod that it selects.
func (b *Budget) Refuses(c Cluster, pod *object.Pod) bool {
	status := b.Status
	switch {
	case !pod.Ready() && b.Spec.UnhealthyPodEvictionPolicy == "AlwaysAllow":
		return false
	case !pod.Ready() && status.DesiredHealthy > 0 && status.CurrentHealthy >= status.DesiredHealthy:
		return false
	case status.ObservedGeneration == 0 && status.ExpectedPods == 0:
		return c.Judge(b.Ref()).Reason == reasons.BlocksDrain
	}
	return status.DisruptionsAllowed == 0
}

func (b *Budget) allowsNone(replicas int) bool {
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

func summarizeBudget(b *Budget) Summary {
	switch {
	case b.Spec.MaxUnavailable != "":
		return Summary{Text: "maxUnavailable " + b.Spec.MaxUnavailable}
	case b.Spec.MinAvailable != "":
		return Summary{Text: "minAvailable " + b.Spec.MinAvailable}
	}
	return Summary{}
}
