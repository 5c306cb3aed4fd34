// Package workload declares resource and image, and what other roots need in order to join workloads.
package workload

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/distribution/reference"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// Resource declares the root resource. Its details and some facets are given, since they are made from other roots too.
func Resource(linked []view.Field[snapshot.Workload], details ...view.Detail) *view.Root {
	return view.Stored(view.Root{
		Schema: engine.Schema{
			Name:    view.ResourceRoot,
			Purpose: "Workloads, merged across clusters: health, images, restarts, drift. All terms must hold on one instance.",
			Merged:  true,
			Default: []string{"id", "name", "kind", "instance_count", "cluster", "namespace", "workload", "status", "reason", "ready", "stale"},
			Order:   []string{"status"},
			Key:     []string{"id", "cluster", "namespace", "workload"},
			Search:  []string{"name", "workload", "images", "namespace"},
			Split:   splitAmongNodes,
			Expands: resourceExpands,
			Examples: []string{
				`{"from":"resource","where":{"status":"Degraded","environment":"prod"}}`,
				`{"from":"resource","order_by":"restart_count desc","limit":5}`,
			},
		},
		Scope: auth.OperationsRead,
		Bulky: []string{
			"created", engine.Labels, engine.PodLabels, "status_since", "last_restart_at", "message", "node", "images", "image_tag", "build_print", "config_print",
			"manager", "asked", "cpu_request_total", "memory_request_total", "shares", "pod_security_violations", "exposed_by",
		},
		Alias:      readFoldedKind,
		Resolve:    Resolve,
		Details:    details,
		QueryHints: usageHints,
		Extend:     expandWorkloads,
	}, snapshot.WorkloadTable, slices.Concat(
		identityFields(), view.PlaceFields[snapshot.Workload](), healthFields(), templateFields(), networkFields(), linked, deliveryFields(),
		ownershipFields(),
		driftFields(), sizingFields(), planningFields(), symptomFields(), PracticeFields(),
	)...)
}

func id(kind, service string) string { return strings.ToLower(kind) + "/" + service }

func identityFields() []view.Field[snapshot.Workload] {
	return []view.Field[snapshot.Workload]{
		view.Text(facet.ID, "The kind in lower case, a slash, and the service key.", func(w *snapshot.Workload) string { return id(w.Kind, w.Service) }).Shared(),
		view.Text(facet.Name, "The service key: `rollcall/service`, else the `--service-label`, else the workload's name.",
			func(w *snapshot.Workload) string { return w.Service }).Shared().Synonyms("service", "app"),
		view.Enum(facet.Kind, "The workload's kind.", func(w *snapshot.Workload) string { return w.Kind }).Shared().Synonyms("type"),
		view.Tally[snapshot.Workload](facet.InstanceCount, "How many instances it has in all, whether or not they match.", facet.ID).Shared(),
		view.Text(facet.Workload, "The instance's own name.", func(w *snapshot.Workload) string { return w.Name }).SameAs("name"),
		view.Time("created", "When it was created.", func(w *snapshot.Workload) time.Time { return w.Created }).Synonyms("age", "created_at"),
		view.Labels(func(w *snapshot.Workload) map[string]string { return w.Labels }),
		view.Map(facet.Named(engine.PodLabels), func(w *snapshot.Workload) map[string]string { return w.Template.Labels }),
		view.List(facet.AppLabels, "", appLabels).Hidden(),
	}
}

func appLabels(w *snapshot.Workload) []string {
	var names []string
	for _, key := range []string{"app.kubernetes.io/name", "app", "k8s-app"} {
		for _, name := range []string{w.Labels[key], w.Template.Labels[key]} {
			if name != "" && name != w.Service && name != w.Name && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func healthFields() []view.Field[snapshot.Workload] {
	return []view.Field[snapshot.Workload]{
		view.Status(func(w *snapshot.Workload) snapshot.Status { return w.Status }),
		view.Text(facet.Reason, "Why it has that status, such as `OOMKilled`.", func(w *snapshot.Workload) string { return w.Reason }).Optional(),
		view.UntrustedText(facet.Message, "The cluster's words for the reason.", func(w *snapshot.Workload) string { return w.Message }),
		view.Time(facet.StatusSince, "Since when it has had that status.", func(w *snapshot.Workload) time.Time { return w.Since }),
		view.Text(facet.Ready, "Ready pods of those wanted, such as `2/3`.", func(w *snapshot.Workload) string {
			if w.Ready == nil || w.Replicas == nil {
				return ""
			}
			return fmt.Sprintf("%d/%d", *w.Ready, *w.Replicas)
		}).Optional(),
		view.NullableInt(facet.Replicas, "How many pods are wanted. Jobs and CronJobs have none.", func(w *snapshot.Workload) *int { return w.Replicas }).Optional(),
		view.NullableInt(facet.RestartCount, "Container restarts, those of recently deleted pods included.",
			func(w *snapshot.Workload) *int { return w.Restarts }).Synonyms("restarts"),
		view.Time("last_restart_at", "The latest restart.", func(w *snapshot.Workload) time.Time { return w.LastRestartAt }).Optional(),
		view.NullableBool(facet.OOMKilled, "A container was killed for its memory, even if it has recovered.",
			func(w *snapshot.Workload) *bool { return w.OOMKilled }).AlsoShow("last_oom_at").Synonyms("oom", "oomkilled"),
		view.Time(facet.LastOOMAt, "The latest such kill.", func(w *snapshot.Workload) time.Time { return w.LastOOMAt }).Optional(),
		whereRunning("node", "The nodes that its pods run on.", func(w *snapshot.Workload) []string { return w.Nodes }),
		whereRunning("zone", "Their zones.", func(w *snapshot.Workload) []string { return w.Zones }),
	}
}

// whereRunning is unknown, not empty, where the pods were not read, or run on nodes that say nothing of it.
func whereRunning(name, doc string, places func(*snapshot.Workload) []string) view.Field[snapshot.Workload] {
	return view.Typed(engine.List, name, doc, func(w *snapshot.Workload) column.Cell {
		if len(places(w)) == 0 && (w.Restarts == nil || len(w.Nodes) > 0) {
			return column.Null
		}
		return column.List(places(w)...)
	})
}

func templateFields() []view.Field[snapshot.Workload] {
	resource := func(kind engine.Type, name, doc string, amount func(snapshot.Resources) int64) view.Field[snapshot.Workload] {
		return view.Quantity(kind, name, doc, func(w *snapshot.Workload) int64 { return amount(w.Template.Resources) }).Optional()
	}
	total := func(kind engine.Type, name string, amount func(snapshot.Resources) int64) view.Field[snapshot.Workload] {
		return view.Typed(kind, name, "The request of all its wanted pods or, for a Job, its unfinished ones. A sum by `node` or `zone` counts the pods that are there.", func(w *snapshot.Workload) column.Cell {
			if amount(w.Template.Resources) == 0 {
				return column.Null
			}
			return column.Number(amount(w.Template.Resources) * int64(wantedPods(w)))
		}).Optional()
	}
	cpu := func(r snapshot.Resources) int64 { return r.CPURequest }
	memory := func(r snapshot.Resources) int64 { return r.MemoryRequest }
	return []view.Field[snapshot.Workload]{
		view.List(facet.Images, "The images of its template, init containers included.", templateImages).Synonyms("image"),
		view.List(facet.OtherImages, "Those that only its pods name: injected sidecars, or the previous revision's.", func(w *snapshot.Workload) []string { return w.OtherImages }),
		view.List(facet.ImageTag, "The tags of `images`. An image with neither tag nor digest has `latest`.", imageTags).Versioned().Synonyms("tag", "version"),
		view.Enum("qos_class", "The pods' quality of service.", func(w *snapshot.Workload) string { return w.Template.QOSClass }, "BestEffort", "Burstable", "Guaranteed"),
		resource(engine.CPU, "cpu_request", "One pod's, as the scheduler counts it.", cpu),
		resource(engine.CPU, "cpu_limit", "One pod's. Null if any container has none.", func(r snapshot.Resources) int64 { return r.CPULimit }),
		resource(engine.Memory, "memory_request", "One pod's, as the scheduler counts it.", memory),
		resource(engine.Memory, "memory_limit", "One pod's. Null if any container has none.", func(r snapshot.Resources) int64 { return r.MemoryLimit }),
		total(engine.CPU, "cpu_request_total", cpu),
		total(engine.Memory, "memory_request_total", memory),
	}
}

func wantedPods(w *snapshot.Workload) int {
	if w.Replicas != nil {
		return *w.Replicas
	}
	unfinished := w.PodCount
	for _, pod := range w.Pods {
		if pod.Phase == "Succeeded" || pod.Phase == "Failed" {
			unfinished--
		}
	}
	return max(unfinished, 0)
}

func templateImages(w *snapshot.Workload) []string {
	var images []string
	for _, container := range w.Template.Containers {
		if container.Image != "" && !slices.Contains(images, container.Image) {
			images = append(images, container.Image)
		}
	}
	return images
}

func imageTags(w *snapshot.Workload) []string {
	var tags []string
	for _, image := range templateImages(w) {
		if tag := imageTag(image); tag != "" && !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
	}
	return tags
}

// imageTag is empty for an image that is named by its digest alone, or is no valid reference.
func imageTag(image string) string {
	name, _, pinned := strings.Cut(image, "@")
	named, err := reference.ParseNormalizedNamed(name)
	if err != nil {
		return ""
	}
	if !pinned {
		named = reference.TagNameOnly(named)
	}
	if tagged, hasTag := named.(reference.Tagged); hasTag {
		return tagged.Tag()
	}
	return ""
}

func networkFields() []view.Field[snapshot.Workload] {
	return []view.Field[snapshot.Workload]{
		view.Typed(engine.Boolean, facet.NoNetworkPolicy, "No network policy selects its pods.", func(w *snapshot.Workload) column.Cell {
			return column.Maybe(w.Network.Selected, func(selected bool) column.Cell { return column.Bool(!selected) })
		}),
		view.NullableBool("ingress_isolated", "A policy limits traffic to its pods.", func(w *snapshot.Workload) *bool { return w.Network.IngressIsolated }),
		view.NullableBool("egress_isolated", "A policy limits traffic from its pods.", func(w *snapshot.Workload) *bool { return w.Network.EgressIsolated }),
	}
}

// Summary is a detail of resource.
var Summary = view.Detail{
	Name: view.SummaryDetail, Doc: "Each instance's status, images, restarts and resources.",
	Answer: func(t view.Target) (any, error) {
		instance := t.Project(facet.Cluster, facet.Namespace, facet.Workload, facet.Environment, facet.Team, facet.Status, facet.Reason, facet.StatusSince, facet.Ready,
			facet.Images, facet.RestartCount, facet.LastOOMAt, facet.CPURequest, facet.MemoryRequest, facet.MemoryLimit, facet.NoNetworkPolicy, facet.Stale)
		coverage := t.Coverage()
		return present.Fit(engine.DefaultInstances, func(most int) any {
			reply := heading(t)
			instances := make([]query.Object, min(most, len(t.Rows)))
			for i := range instances {
				instances[i] = instance.Object(t.Rows[i], engine.DefaultInstances)
			}
			reply.Set("instances", instances)
			if omitted := len(t.Rows) - len(instances); omitted > 0 {
				reply.Set("instances_omitted", omitted)
			}
			reply.Set("coverage", coverage)
			return reply
		})
	},
}

// heading opens a reply about a resource with its real name, whatever it was asked for by.
func heading(t view.Target) query.Object {
	heading := t.Project(facet.ID, facet.Name, facet.Kind, facet.Status, facet.InstanceCount).Object(t.Rows[0], 1)
	if t.Pod != nil {
		heading.Set("pod", t.Pod)
	}
	return heading
}
