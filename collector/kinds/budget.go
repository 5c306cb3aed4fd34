package kinds

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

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
	switch other := overlapping(c, b); {
	case other != "":
		return verdict(snapshot.Degraded, reasons.BudgetsOverlap, "PodDisruptionBudget "+other+" selects the same pods, and a pod with two budgets cannot be evicted")
	case status.DisruptionsAllowed > 0:
		return healthy
	case b.guardedByOperator(c):
		return verdict(snapshot.Healthy, reasons.GuardedByOperator, "it allows no eviction by design: its operator moves the pods when a node is drained")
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

// overlapping names another budget that selects one of this one's pods.
func overlapping(c Cluster, b *Budget) string {
	for _, w := range c.Users(b.Ref()) {
		for _, edge := range c.EdgesTo(w.Ref) {
			other := Get[*Budget](c, edge.From)
			if other == nil || other == b || other.Spec.Selector == nil || w.Dormant() {
				continue
			}
			own, others := b.Spec.Selector.Compile(), other.Spec.Selector.Compile()
			both := func(set labels.Set) bool { return own.Matches(set) && others.Matches(set) }
			if len(w.Pods) == 0 && !w.Batch() && both(w.PodLabels) || slices.ContainsFunc(w.Pods, func(pod *object.Pod) bool { return pod.Active() && both(pod.Template.Labels) }) {
				return other.Name
			}
		}
	}
	return ""
}

// drainAwareGroups are those of the operators that watch for drains, and hold a budget shut until they have made the pod safe to move.
var drainAwareGroups = []string{"cnpg.io", "enterprisedb.io", "strimzi.io", "k8s.elastic.co", "rook.io", "longhorn.io", "kubevirt.io", "acid.zalan.do"}

// guardedByOperator also knows a budget on a database's primary, which a switchover empties.
func (b *Budget) guardedByOperator(c Cluster) bool {
	ref, _ := b.Owner()
	group := "." + c.Resolve(ref, b.Namespace).Group
	if slices.ContainsFunc(drainAwareGroups, func(suffix string) bool { return strings.HasSuffix(group, "."+suffix) }) {
		return true
	}
	// A chart's primary is a StatefulSet's own pod, which has the role for good. An operator labels the pod that has it now.
	for _, w := range c.Users(b.Ref()) {
		for key, role := range b.Spec.Selector.MatchLabels {
			if (role == "primary" || role == "master" || role == "leader") && (w.Controller == nil || w.Template.Labels[key] != role) {
				return true
			}
		}
	}
	return false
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
