package workload

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
)

// Spec is a detail of resource.
var Spec = view.Detail{
	Name: "spec", Doc: "The redacted pod template, once for each way that it differs, the worst instance's first.",
	Answer: showSpecs,
}

// The served form of a template is built field by field, so that a digest has no place to travel in.
type specView struct {
	Labels         map[string]string         `json:"labels,omitempty"`
	ServiceAccount string                    `json:"service_account,omitempty"`
	Containers     []containerView           `json:"containers"`
	Volumes        []snapshot.Volume         `json:"volumes,omitempty"`
	NodeSelector   map[string]string         `json:"node_selector,omitempty"`
	HostNetwork    bool                      `json:"host_network,omitempty"`
	PodResources   resourcesView             `json:"pod_resources,omitzero"`
	QOSClass       string                    `json:"qos_class,omitempty"`
	PodSecurity    string                    `json:"pod_security,omitempty"`
	Violations     []string                  `json:"pod_security_violations,omitempty"`
	Security       snapshot.SecuritySettings `json:"security,omitzero"`
	Omitted        int                       `json:"omitted,omitempty"`
}

type containerView struct {
	Name       string                    `json:"name"`
	Role       snapshot.ContainerRole    `json:"role,omitempty"`
	Image      string                    `json:"image,omitempty"`
	Resources  resourcesView             `json:"resources,omitzero"`
	Ports      []int                     `json:"ports,omitempty"`
	Env        []settingView             `json:"env,omitempty"`
	EnvFrom    []string                  `json:"env_from,omitempty"`
	Args       []settingView             `json:"args,omitempty"`
	Liveness   string                    `json:"liveness,omitempty"`
	Readiness  string                    `json:"readiness,omitempty"`
	Startup    string                    `json:"startup,omitempty"`
	NonRoot    bool                      `json:"non_root,omitempty"`
	Privileged bool                      `json:"privileged,omitempty"`
	Security   snapshot.SecuritySettings `json:"security,omitzero"`
}

type settingView struct {
	Name  string `json:"name"`
	Value string `json:"value,omitempty"`
	From  string `json:"from,omitempty"`
}

type resourcesView struct {
	CPURequest    string `json:"cpu_request,omitempty"`
	CPULimit      string `json:"cpu_limit,omitempty"`
	MemoryRequest string `json:"memory_request,omitempty"`
	MemoryLimit   string `json:"memory_limit,omitempty"`
}

func viewResources(r snapshot.Resources) resourcesView {
	set := func(amount int64, format func(int64) string) string {
		if amount == 0 {
			return ""
		}
		return format(amount)
	}
	return resourcesView{
		set(r.CPURequest, snapshot.FormatCPU), set(r.CPULimit, snapshot.FormatCPU),
		set(r.MemoryRequest, snapshot.FormatBytes), set(r.MemoryLimit, snapshot.FormatBytes),
	}
}

// viewSpec shows at most the given number of items in each list, and counts the rest.
func viewSpec(w *snapshot.Workload, most int) specView {
	t, security := w.Template, cmp.Or(w.Security, &snapshot.Security{})
	spec := specView{
		Labels: t.Labels, ServiceAccount: t.ServiceAccount, NodeSelector: t.NodeSelector, HostNetwork: t.HostNetwork,
		PodResources: viewResources(t.Resources), QOSClass: t.QOSClass,
		PodSecurity: security.Level, Violations: security.Violations, Security: security.Pod,
	}
	settings := func(all []snapshot.Setting) (shown []settingView) {
		for _, s := range present.First(all, most, &spec.Omitted) {
			if s.Value == "" && s.From == "" {
				s.Value = redact.Mask
			}
			shown = append(shown, settingView{s.Name, s.Value, s.From})
		}
		return shown
	}
	spec.Volumes = present.First(t.Volumes, most, &spec.Omitted)
	for _, c := range present.First(t.Containers, max(most, 1), &spec.Omitted) {
		spec.Containers = append(spec.Containers, containerView{
			Name: c.Name, Role: c.Role, Image: c.Image, Resources: viewResources(c.Resources), Ports: c.Ports,
			Env: settings(c.Env), EnvFrom: c.EnvFrom, Args: settings(c.Args),
			Liveness: c.Liveness, Readiness: c.Readiness, Startup: c.Startup, NonRoot: c.NonRoot, Privileged: c.Privileged,
			Security: security.Containers[c.Name],
		})
	}
	return spec
}

func showSpecs(t view.Target) (any, error) {
	type variant struct {
		example   *snapshot.Workload
		whole     json.RawMessage
		instances []string
	}
	var variants []*variant
	for i, w := range view.Records[snapshot.Workload](t.Frame, t.Rows) {
		whole := query.Marshal(viewSpec(&w, query.MaxValues))
		at := slices.IndexFunc(variants, func(v *variant) bool { return bytes.Equal(v.whole, whole) })
		if at < 0 {
			at, variants = len(variants), append(variants, &variant{example: &w, whole: whole})
		}
		variants[at].instances = append(variants[at].instances, t.Text(facet.Cluster, t.Rows[i])+"/"+w.Namespace+"/"+w.Name)
	}
	type shownVariant struct {
		Instances        []string `json:"instances"`
		InstancesOmitted int      `json:"instances_omitted,omitempty"`
		Template         specView `json:"template"`
	}
	coverage := t.Coverage()
	reply := func(templates, items int) any {
		reply, omitted := heading(t), 0
		var specs []shownVariant
		for _, v := range present.First(variants, templates, &omitted) {
			spec := shownVariant{Template: viewSpec(v.example, items)}
			spec.Instances = present.First(v.instances, engine.DefaultInstances, &spec.InstancesOmitted)
			specs = append(specs, spec)
		}
		reply.Set("specs", specs)
		if omitted > 0 {
			reply.Set("specs_omitted", omitted)
			reply.Set("more", "give cluster and namespace for one instance's template")
		}
		reply.Set("coverage", coverage)
		return reply
	}
	// Fewer whole templates tell more than many cut ones.
	if data, err := present.Fit(engine.DefaultInstances, func(most int) any { return reply(max(most, 1), query.MaxValues) }); err == nil {
		return data, nil
	}
	return present.Fit(query.MaxLimit, func(most int) any { return reply(1, most) })
}
