package kinds

import (
	"fmt"
	"strings"
	"time"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// HorizontalPodAutoscaler is the kind of an autoscaler.
var HorizontalPodAutoscaler = snapshot.GroupKind{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}

var autoscalerKinds = []*Kind{{
	GroupKind: HorizontalPodAutoscaler, Resource: "horizontalpodautoscalers", Versions: []string{"v2", "v1"}, Connected: true,
	Behavior: typed[*Autoscaler]{edges: autoscalerEdges, judge: judgeAutoscaler, summarize: summarizeAutoscaler},
}}

// Autoscaler is a HorizontalPodAutoscaler of any version.
type Autoscaler struct {
	object.Meta `json:"metadata"`
	Spec        struct {
		ScaleTargetRef object.Ref
		MinReplicas    *int
		MaxReplicas    int
		Metrics        []struct{ Resource, ContainerResource resourceMetric }
	}
	Status struct {
		CurrentReplicas, DesiredReplicas int
		LastScaleTime                    time.Time
		Conditions                       object.Conditions
	}
}

type resourceMetric struct {
	Name                     string
	TargetAverageUtilization int
	Target                   struct{ AverageUtilization int }
}

func (m resourceMetric) isCPUUtilization() bool {
	return m.Name == "cpu" && max(m.TargetAverageUtilization, m.Target.AverageUtilization) > 0
}

// Reduce reads what autoscaling/v1 keeps in an annotation.
func (a *Autoscaler) Reduce(d *object.Decoder) {
	if conditions := a.AllAnnotations["autoscaling.alpha.kubernetes.io/conditions"]; conditions != "" && len(a.Status.Conditions) == 0 {
		d.Unmarshal([]byte(conditions), &a.Status.Conditions, &a.Meta)
	}
}

// ScalesOnCPU reports whether the CPU request steers the autoscaler, as it does by default.
func (a *Autoscaler) ScalesOnCPU() bool {
	for _, metric := range a.Spec.Metrics {
		if metric.Resource.isCPUUtilization() || metric.ContainerResource.isCPUUtilization() {
			return true
		}
	}
	return len(a.Spec.Metrics) == 0
}

// floor is the fewest replicas that the autoscaler allows.
func (a *Autoscaler) floor() int {
	if a.Spec.MinReplicas == nil {
		return 1
	}
	return *a.Spec.MinReplicas
}

func autoscalerEdges(c Cluster, a *Autoscaler) []snapshot.Edge {
	return []snapshot.Edge{needs(c, a.Ref(), snapshot.Scales, c.Resolve(a.Spec.ScaleTargetRef, a.Namespace))}
}

func judgeAutoscaler(c Cluster, a *Autoscaler) Judgement {
	if target := c.Resolve(a.Spec.ScaleTargetRef, a.Namespace); Absent(c, target) {
		return verdict(snapshot.Degraded, reasons.MissingTarget, DoesNotExist(target))
	}
	conditions := a.Status.Conditions
	able, active, limited := conditions.Get("AbleToScale"), conditions.Get("ScalingActive"), conditions.Get("ScalingLimited")
	atCeiling := a.Spec.MaxReplicas > a.floor() && a.Status.CurrentReplicas >= a.Spec.MaxReplicas
	switch {
	case strings.HasPrefix(string(able.Reason), "Failed"):
		return fromCondition(snapshot.Degraded, able)
	case active.Reason == "ScalingDisabled":
		return verdict(snapshot.Suspended, reasons.ScaledToZero, "").since(active.Since)
	case active.False():
		return fromCondition(snapshot.Degraded, active)
	case atCeiling && !limited.False():
		return verdict(snapshot.Degraded, reasons.AtMaxReplicas, fmt.Sprintf("pinned at its maximum of %d replicas", a.Spec.MaxReplicas)).since(limited.Since)
	case able.True() || limited.True():
		return healthy
	case len(conditions) == 0 && a.Status.CurrentReplicas == 0:
		return noStatus
	}
	return verdict(snapshot.Progressing, reasons.WaitingToScale, string(able.Message))
}

func summarizeAutoscaler(a *Autoscaler) Summary {
	return Summary{Text: fmt.Sprintf("%d of %d-%d replicas", a.Status.CurrentReplicas, a.floor(), a.Spec.MaxReplicas)}
}
