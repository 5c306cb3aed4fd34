package object

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// typedPod is a pod or a template in Kubernetes' own types, which its libraries for requests and Pod Security need.
// It is read apart from podSpec, so that a field which only it rejects makes only its own facts unknown.
type typedPod struct {
	Metadata struct{ Annotations map[string]string }
	Spec     corev1.PodSpec
	Status   struct {
		Conditions                               []struct{ Type, Reason string }
		ContainerStatuses, InitContainerStatuses []struct {
			Name               string
			Resources          *corev1.ResourceRequirements
			AllocatedResources corev1.ResourceList
		}
	}
}

var typedOptions = json.JoinOptions(
	json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true),
	json.WithUnmarshalers(json.JoinUnmarshalers(
		json.UnmarshalFromFunc(decodeString), json.UnmarshalFromFunc(decodeBool),
		json.UnmarshalFromFunc(decodeSized[int32]), json.UnmarshalFromFunc(decodeSized[int64]),
		json.UnmarshalFromFunc(func(dec *jsontext.Decoder, q *resource.Quantity) (err error) {
			*q, err = quantity(dec)
			return err
		}),
		json.UnmarshalFromFunc(skip[[]corev1.EnvVar]), json.UnmarshalFromFunc(skip[[]corev1.VolumeMount]),
		json.UnmarshalFromFunc(skip[[]corev1.Toleration]), json.UnmarshalFromFunc(skip[corev1.Affinity]),
	)),
)

func skip[T any](dec *jsontext.Decoder, _ *T) error { return dec.SkipValue() }

func decodeSized[N int32 | int64](dec *jsontext.Decoder, n *N) error {
	var value int
	err := decodeInt(dec, &value)
	*n = N(value)
	return err
}

// readTyped adds to a pod or a controller, before it is reduced, what Kubernetes' libraries make of it.
func readTyped(obj Object, raw []byte) {
	switch obj := obj.(type) {
	case *Pod:
		var pod typedPod
		if obj.Spec != nil && json.Unmarshal(raw, &pod, typedOptions) == nil {
			obj.Spec.Security, obj.Requests = pod.security(), pod.requests()
		}
	case *Controller:
		var controller struct {
			Spec struct {
				Template    typedPod
				JobTemplate struct{ Spec struct{ Template typedPod } }
			}
		}
		written, typed := obj.Spec.Template, &controller.Spec.Template
		if obj.Spec.JobTemplate != nil {
			written, typed = obj.Spec.JobTemplate.Spec.Template, &controller.Spec.JobTemplate.Spec.Template
		}
		if written != nil && json.Unmarshal(raw, &controller, typedOptions) == nil {
			written.Spec.Security = typed.security()
		}
	}
}

// requests counts as the scheduler does, which for a pod that is being resized is the larger of the old and the new.
func (p *typedPod) requests() *snapshot.Amounts {
	pod := corev1.Pod{Spec: p.Spec}
	for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i, c := range containers {
			// A file that no API server has seen lacks this default.
			requests := corev1.ResourceList{}
			maps.Copy(requests, c.Resources.Limits)
			maps.Copy(requests, c.Resources.Requests)
			containers[i].Resources.Requests = requests
		}
	}
	for _, c := range p.Status.Conditions {
		pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{Type: corev1.PodConditionType(c.Type), Reason: c.Reason})
	}
	for _, c := range slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses) {
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses,
			corev1.ContainerStatus{Name: c.Name, Resources: c.Resources, AllocatedResources: c.AllocatedResources})
	}
	total := resourcehelper.PodRequests(&pod, resourcehelper.PodResourcesOptions{UseStatusResources: true})
	return &snapshot.Amounts{CPU: total.Cpu().MilliValue(), Memory: total.Memory().Value()}
}
