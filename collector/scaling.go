package collector

import (
	"fmt"

	"github.com/rollcall/rollcall/collector/health"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

func (s *survey) addAutoscalers() {
	const kind = "HorizontalPodAutoscaler"
	for _, w := range s.workloads {
		w.record.ScalesOnCPU = known(false, s.wasRead(kind, w.record.Namespace))
	}
	for _, scaler := range all[*object.Autoscaler](s, kind) {
		c := s.add(&scaler.Meta, health.Autoscaler(scaler))
		c.record.Summary = fmt.Sprintf("%d of %d-%d replicas", scaler.Status.CurrentReplicas, scaler.Floor(), scaler.Spec.MaxReplicas)
		target := subject(scaler.Spec.ScaleTargetRef.Kind, scaler.Namespace, scaler.Spec.ScaleTargetRef.Name)
		if w := s.homeOf(target); w != nil {
			if c.users = []*workload{w}; scaler.ScalesOnCPU() {
				w.record.ScalesOnCPU = new(true)
			}
		} else if scaler.Odd == "" && s.deleted(scaler.Spec.ScaleTargetRef, scaler.Namespace) {
			c.record.Verdict = snapshot.Verdict{Status: snapshot.Degraded, Reason: "MissingTarget", Message: target.Kind + " " + target.Name + " does not exist"}
		}
	}
}

func (s *survey) addBudgets() {
	const kind = "PodDisruptionBudget"
	for _, w := range s.workloads {
		w.record.HasPDB = known(false, s.wasRead(kind, w.record.Namespace))
	}
	for _, budget := range all[*object.Budget](s, kind) {
		var users []*workload
		if budget.Spec.Selector != nil && budget.Odd == "" {
			users = s.selected(budget.Namespace, budget.Spec.Selector.Requirements(), true)
		}
		replicas := 0
		for _, w := range users {
			if w.record.HasPDB = new(true); w.record.Replicas != nil {
				replicas += *w.record.Replicas
			}
		}
		c := s.add(&budget.Meta, health.Budget(budget, replicas))
		c.users = users
		switch spec := budget.Spec; {
		case spec.MaxUnavailable != "":
			c.record.Summary = "maxUnavailable " + spec.MaxUnavailable
		case spec.MinAvailable != "":
			c.record.Summary = "minAvailable " + spec.MinAvailable
		}
	}
}
