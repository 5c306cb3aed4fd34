package object

import "slices"

// Claim is a PersistentVolumeClaim.
type Claim struct {
	Meta `json:"metadata"`
	Spec struct {
		StorageClassName string
		Resources        struct{ Requests struct{ Storage string } }
	}
	Status struct{ Phase Word }
}

// Autoscaler is a HorizontalPodAutoscaler of any version.
type Autoscaler struct {
	Meta `json:"metadata"`
	Spec struct {
		ScaleTargetRef Ref
		MinReplicas    *int
		MaxReplicas    int
		Metrics        []struct{ Resource, ContainerResource resourceMetric }
	}
	Status struct {
		CurrentReplicas, DesiredReplicas int
		Conditions                       Conditions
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

// reduce reads what autoscaling/v1 keeps in an annotation.
func (a *Autoscaler) reduce(d *Decoder) {
	if conditions := a.AllAnnotations["autoscaling.alpha.kubernetes.io/conditions"]; conditions != "" && len(a.Status.Conditions) == 0 {
		d.unmarshal([]byte(conditions), &a.Status.Conditions, &a.Meta)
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

// Floor is the fewest replicas that the autoscaler allows.
func (a *Autoscaler) Floor() int {
	if a.Spec.MinReplicas == nil {
		return 1
	}
	return *a.Spec.MinReplicas
}

// Budget is a PodDisruptionBudget.
type Budget struct {
	Meta `json:"metadata"`
	Spec struct {
		Selector                     *Selector
		MinAvailable, MaxUnavailable string
	}
	Status struct {
		ObservedGeneration, ExpectedPods, CurrentHealthy, DisruptionsAllowed int
		Conditions                                                           Conditions
	}
}

// Binding is a RoleBinding or ClusterRoleBinding. The role's rules are never read.
type Binding struct {
	Meta `json:"metadata"`
	// Subjects are the service accounts alone, once the object is decoded.
	Subjects []Ref
}

func (b *Binding) reduce(*Decoder) {
	b.Subjects = slices.DeleteFunc(b.Subjects, func(r Ref) bool { return r.Kind != "ServiceAccount" })
}
