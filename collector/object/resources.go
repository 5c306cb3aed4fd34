package object

import (
	"cmp"
	"slices"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// ResourceList is an amount of CPU and memory.
type ResourceList struct {
	CPU    Millicores
	Memory Bytes
}

type resourceSpec struct{ Requests, Limits ResourceList }

// resources applies the API server's default: a limit with no request is the request too.
func (r resourceSpec) resources() snapshot.Resources {
	return snapshot.Resources{
		CPURequest: int64(cmp.Or(r.Requests.CPU, r.Limits.CPU)), CPULimit: int64(r.Limits.CPU),
		MemoryRequest: int64(cmp.Or(r.Requests.Memory, r.Limits.Memory)), MemoryLimit: int64(r.Limits.Memory),
	}
}

// scheduled returns a pod's resources as the scheduler counts them, and its QoS class.
func (t *Template) scheduled(containers []snapshot.Container) (snapshot.Resources, string) {
	if len(containers) == 0 {
		return snapshot.Resources{}, ""
	}
	request := func(of func(snapshot.Resources) int64) int64 {
		return cmp.Or(of(t.PodLevel), peak(containers, of)) + of(t.Overhead)
	}
	limit := func(of func(snapshot.Resources) int64) int64 {
		unlimited := func(c snapshot.Container) bool { return c.Role != snapshot.InitContainer && of(c.Resources) == 0 }
		if of(t.PodLevel) > 0 || slices.ContainsFunc(containers, unlimited) {
			return of(t.PodLevel)
		}
		return peak(containers, of)
	}
	total := snapshot.Resources{
		CPURequest:    request(func(r snapshot.Resources) int64 { return r.CPURequest }),
		MemoryRequest: request(func(r snapshot.Resources) int64 { return r.MemoryRequest }),
		CPULimit:      limit(func(r snapshot.Resources) int64 { return r.CPULimit }),
		MemoryLimit:   limit(func(r snapshot.Resources) int64 { return r.MemoryLimit }),
	}
	if t.PodLevel != (snapshot.Resources{}) {
		containers = []snapshot.Container{{Resources: t.PodLevel}}
	}
	return total, qosClass(containers)
}

// peak is the most that a pod holds at once: an init container runs beside the sidecars before
// it, and the main containers beside all sidecars.
func peak(containers []snapshot.Container, of func(snapshot.Resources) int64) int64 {
	var sidecars, main, starting int64
	for _, c := range containers {
		switch c.Role {
		case snapshot.SidecarContainer:
			sidecars += of(c.Resources)
		case snapshot.InitContainer:
			starting = max(starting, sidecars+of(c.Resources))
		default:
			main += of(c.Resources)
		}
	}
	return max(starting, sidecars+main)
}

func qosClass(containers []snapshot.Container) string {
	anySet, allFixed := false, true
	for _, c := range containers {
		r := c.Resources
		anySet = anySet || r != snapshot.Resources{}
		allFixed = allFixed && r.CPULimit > 0 && r.MemoryLimit > 0 && r.CPURequest == r.CPULimit && r.MemoryRequest == r.MemoryLimit
	}
	switch {
	case allFixed:
		return "Guaranteed"
	case anySet:
		return "Burstable"
	}
	return "BestEffort"
}

// AsAdmitted returns the template with the totals that its pods really have: admission adds
// sidecars, overhead and a LimitRange's defaults, none of which the template shows. A pod that is current
// may also have been resized, and what it says then wins.
func (t *Template) AsAdmitted(pod *Template, current bool) snapshot.PodTemplate {
	containers := slices.Clone(t.Containers)
	for _, admitted := range pod.Containers {
		i := slices.IndexFunc(t.Containers, func(c snapshot.Container) bool { return c.Name == admitted.Name })
		if i < 0 {
			containers = append(containers, admitted)
			continue
		}
		own, given := containers[i].Resources, admitted.Resources
		if current {
			own, given = given, own
		}
		containers[i].Resources = snapshot.Resources{
			CPURequest: cmp.Or(own.CPURequest, given.CPURequest), CPULimit: cmp.Or(own.CPULimit, given.CPULimit),
			MemoryRequest: cmp.Or(own.MemoryRequest, given.MemoryRequest), MemoryLimit: cmp.Or(own.MemoryLimit, given.MemoryLimit),
		}
	}
	whole := Template{Overhead: pod.Overhead}
	whole.PodLevel = cmp.Or(t.PodLevel, pod.PodLevel)
	result := t.PodTemplate
	result.Resources, result.QOSClass = whole.scheduled(containers)
	return result
}

// Container returns the container of that name, or the zero Container.
func (t *Template) Container(name string) snapshot.Container {
	for _, c := range t.Containers {
		if c.Name == name {
			return c
		}
	}
	return snapshot.Container{}
}
