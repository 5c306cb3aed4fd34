package object

import (
	"cmp"
	"reflect"
	"time"
)

// Controller is a Deployment, ReplicaSet, ReplicationController, StatefulSet, DaemonSet, CronJob, Job or Argo Rollout.
type Controller struct {
	Meta       `json:"metadata"`
	APIVersion string
	Spec       ControllerSpec
	// Status is never nil once the object is decoded. HasStatus tells an empty one from none.
	Status    *ControllerStatus
	HasStatus bool `json:"-"`
	// Template is never nil, but has no containers if the object has none.
	Template *Template `json:"-"`
}

// ControllerSpec is the union of those kinds' specs.
type ControllerSpec struct {
	Replicas                              *int
	Paused, Suspend                       bool
	Schedule, TimeZone, ConcurrencyPolicy string
	Strategy                              struct {
		Type      Word
		Canary    *struct{}
		BlueGreen *struct{}
	}
	UpdateStrategy struct {
		Type          Word
		RollingUpdate struct{ Partition int }
	}
	VolumeClaimTemplates []struct{ Metadata struct{ Name string } }
	// WorkloadRef is the Deployment that a Rollout takes its template from.
	WorkloadRef Ref

	// Template and JobTemplate are nil once the object is decoded.
	Template    *templateSpec
	JobTemplate *struct {
		Spec struct{ Template *templateSpec }
	}
}

type templateSpec struct {
	Metadata struct{ Labels map[string]string }
	Spec     podSpec
}

// ControllerStatus is the union of those kinds' statuses.
type ControllerStatus struct {
	// ObservedGeneration is text, because a Rollout's is, and was once a hash.
	ObservedGeneration, WorkloadObservedGeneration string
	Conditions                                     Conditions

	Replicas, UpdatedReplicas, ReadyReplicas int
	AvailableReplicas                        *int
	CurrentRevision, UpdateRevision          string

	DesiredNumberScheduled, CurrentNumberScheduled, NumberReady int
	UpdatedNumberScheduled, NumberAvailable                     *int

	Active                               Count
	Succeeded, Failed                    int
	StartTime, CompletionTime            time.Time
	LastScheduleTime, LastSuccessfulTime time.Time

	Phase                    Word
	Message                  Message
	Abort                    bool
	CurrentPodHash, StableRS string
	BlueGreen                struct{ ActiveSelector string }
	PauseConditions          []struct {
		Reason    Word
		StartTime time.Time
	}
}

// Reduce implements Reducer.
func (c *Controller) Reduce(d *Decoder) {
	c.HasStatus, c.Status = c.Status != nil, cmp.Or(c.Status, &ControllerStatus{})
	if c.Spec.JobTemplate != nil {
		c.Spec.Template = c.Spec.JobTemplate.Spec.Template
	}
	written := cmp.Or(c.Spec.Template, &templateSpec{})
	c.Template = d.interned.shareTemplate(written.Spec.template(written.Metadata.Labels, d.key))
	c.Status.Conditions.drop(c.remember(written.Spec.secrets()))
	c.Spec.Template, c.Spec.JobTemplate, c.Status = nil, nil, d.interned.shareStatus(c.Status)
	if c.Malformed == "" && c.Wanted() < 0 {
		c.Malformed = "spec.replicas"
	}
}

// Reported reports whether the object's controller has ever written a status.
func (c *Controller) Reported() bool {
	status := *c.Status
	if status.AvailableReplicas != nil && *status.AvailableReplicas == 0 {
		status.AvailableReplicas = nil // the API server writes a StatefulSet's from the start
	}
	return !reflect.ValueOf(status).IsZero()
}

// Batch reports whether the pods run to completion, so that no number of them is wanted.
func (c *Controller) Batch() bool { return c.Kind == "Job" || c.Kind == "CronJob" }

// Replicates reports whether the object only keeps up a number of pods, and rolls nothing out.
func (c *Controller) Replicates() bool {
	return c.Kind == "ReplicaSet" || c.Kind == "ReplicationController"
}

// Wanted is how many pods should be running.
func (c *Controller) Wanted() int {
	switch {
	case c.Kind == "DaemonSet":
		return c.Status.DesiredNumberScheduled
	case c.Spec.Replicas == nil:
		return 1
	}
	return *c.Spec.Replicas
}

// Existing is how many pods there are, of whichever template.
func (c *Controller) Existing() int { return max(c.Status.Replicas, c.Status.CurrentNumberScheduled) }

// Ready is how many pods are ready.
func (c *Controller) Ready() int {
	ready := max(c.Status.ReadyReplicas, c.Status.NumberReady)
	if available := cmp.Or(c.Status.AvailableReplicas, c.Status.NumberAvailable); available != nil {
		return max(ready, *available)
	}
	return ready
}

// Available is how many pods have been ready for long enough. Old API versions count only the ready.
func (c *Controller) Available() int {
	if available := cmp.Or(c.Status.AvailableReplicas, c.Status.NumberAvailable); available != nil {
		return *available
	}
	if c.Kind == "Rollout" {
		return 0
	}
	return c.Ready()
}

// Updated is how many pods run the current template.
func (c *Controller) Updated() int {
	status := c.Status
	switch {
	case status.UpdatedNumberScheduled != nil:
		return *status.UpdatedNumberScheduled
	case c.Replicates(), c.Kind == "StatefulSet" && status.UpdatedReplicas == 0 && status.CurrentRevision == status.UpdateRevision:
		return status.Replicas
	}
	return status.UpdatedReplicas
}

// Revision is the number or hash that the controller knows the current template by.
func (c *Controller) Revision() string {
	return cmp.Or(c.Annotations.Get(DeploymentRevision), c.Annotations.Get(RolloutRevision), c.Status.UpdateRevision)
}

// Started is when a Job began, or else when the object was made.
func (c *Controller) Started() time.Time { return cmp.Or(c.Status.StartTime, c.Created) }
