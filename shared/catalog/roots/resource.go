package roots

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/distribution/reference"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

const resourceRoot = "resource"

type workload = snapshot.Workload

func init() {
	stored(Root{
		Schema: engine.Schema{
			Name:    resourceRoot,
			Purpose: "Workloads, merged across clusters: health, images, restarts, drift. All terms must hold on one instance.",
			Merged:  true,
			Default: []string{"id", "name", "kind", "instance_count", "cluster", "namespace", "workload", "status", "reason", "ready", "stale"},
			Order:   []string{"status"},
			Key:     []string{"id", "cluster", "namespace", "workload"},
			Search:  []string{"name", "workload", "images", "namespace"},
			Expands: resourceExpands,
			Examples: []string{
				`{"from":"resource","where":{"status":"Degraded","environment":"prod"}}`,
				`{"from":"resource","order_by":"restart_count desc","limit":5}`,
			},
		},
		Scope: auth.OperationsRead,
		bulky: []string{
			"created", engine.Labels, "status_since", "last_restart_at", "message", "node", "images", "image_tag", buildPrint, configPrint,
			"manager", "asked", "cpu_request_total", "memory_request_total",
		},
		resolve: resolveWorkload,
		details: []detail{resourceSummary, resourceHealth, resourceDrift, resourceSpec, resourceLogs},
		caveats: usageHints,
		extend:  expandWorkloads,
	}, snapshot.WorkloadTable, slices.Concat(
		identityFields(), placed[workload](), healthFields(), templateFields(), networkFields(), deliveryFields(),
		ownershipFields(),
		driftFields(), sizingFields(), symptomFields(), practiceFields(),
	)...)
}

func workloadID(kind, service string) string { return strings.ToLower(kind) + "/" + service }

func identityFields() []field[workload] {
	return []field[workload]{
		text("id", "The kind in lower case, a slash, and the service key.", func(w *workload) string { return workloadID(w.Kind, w.Service) }).shared(),
		text("name", "The service key: `rollcall/service`, else the `--service-label`, else the workload's name.",
			func(w *workload) string { return w.Service }).shared().tried("service", "app"),
		enum("kind", "The workload's kind.", func(w *workload) string { return w.Kind }).shared().tried("type"),
		joined[workload](engine.Number, "instance_count", "How many instances it has in all, whether or not they match.", countInstances).shared(),
		text("workload", "The instance's own name.", func(w *workload) string { return w.Name }).sameAs("name"),
		moment("created", "When it was created.", func(w *workload) time.Time { return w.Created }).tried("age", "created_at"),
		labels(func(w *workload) map[string]string { return w.Labels }),
		list("app_labels", "", appLabels).hidden(),
	}
}

func appLabels(w *workload) []string {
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

func countInstances(f Frame) *column.Column {
	ids := f.Column(engine.ID)
	counts := make([]int, len(ids.Dict))
	for _, code := range ids.Codes {
		counts[code]++
	}
	byID := column.Build(len(counts), func(code int) column.Cell { return column.Number(counts[code]) })
	codes := make([]uint32, len(ids.Codes))
	for row, code := range ids.Codes {
		codes[row] = byID.Codes[code]
	}
	return &column.Column{Dict: byID.Dict, Codes: codes}
}

func healthFields() []field[workload] {
	return []field[workload]{
		status(func(w *workload) snapshot.Status { return w.Status }),
		text("reason", "Why it has that status, such as `OOMKilled`.", func(w *workload) string { return w.Reason }).optional(),
		foreign("message", "The cluster's words for the reason.", func(w *workload) string { return w.Message }),
		moment("status_since", "Since when it has had that status.", func(w *workload) time.Time { return w.Since }),
		text("ready", "Ready pods of those wanted, such as `2/3`.", func(w *workload) string {
			if w.Ready == nil || w.Replicas == nil {
				return ""
			}
			return fmt.Sprintf("%d/%d", *w.Ready, *w.Replicas)
		}).optional(),
		maybeCount("replicas", "How many pods are wanted. Jobs and CronJobs have none.", func(w *workload) *int { return w.Replicas }).optional(),
		maybeCount("restart_count", "Container restarts, those of recently deleted pods included.",
			func(w *workload) *int { return w.Restarts }).tried("restarts"),
		moment("last_restart_at", "The latest restart.", func(w *workload) time.Time { return w.LastRestartAt }).optional(),
		maybeFlag("oom_killed", "A container was killed for its memory, even if it has recovered.",
			func(w *workload) *bool { return w.OOMKilled }).brings("last_oom_at").tried("oom", "oomkilled"),
		moment("last_oom_at", "The latest such kill.", func(w *workload) time.Time { return w.LastOOMAt }).optional(),
		whereRunning("node", "The nodes that its pods run on.", func(w *workload) []string { return w.Nodes }),
		whereRunning("zone", "Their zones.", func(w *workload) []string { return w.Zones }),
	}
}

// whereRunning is unknown, not empty, where the pods were not read, or run on nodes that say nothing of it.
func whereRunning(name, doc string, places func(*workload) []string) field[workload] {
	return typed(engine.List, name, doc, func(w *workload) column.Cell {
		if len(places(w)) == 0 && (w.Restarts == nil || len(w.Nodes) > 0) {
			return column.Null
		}
		return column.List(places(w)...)
	})
}

func templateFields() []field[workload] {
	resource := func(kind engine.Type, name, doc string, amount func(snapshot.Resources) int64) field[workload] {
		return quantity(kind, name, doc, func(w *workload) int64 { return amount(w.Template.Resources) }).optional()
	}
	total := func(kind engine.Type, name string, amount func(snapshot.Resources) int64) field[workload] {
		return typed(kind, name, "The request of all its wanted pods or, for a Job, its unfinished ones.", func(w *workload) column.Cell {
			if amount(w.Template.Resources) == 0 {
				return column.Null
			}
			return column.Number(amount(w.Template.Resources) * int64(wantedPods(w)))
		}).optional()
	}
	cpu := func(r snapshot.Resources) int64 { return r.CPURequest }
	memory := func(r snapshot.Resources) int64 { return r.MemoryRequest }
	return []field[workload]{
		list("images", "The images of its template, init containers included.", templateImages).tried("image"),
		list("other_images", "Those that only its pods name: injected sidecars, or the previous revision's.", func(w *workload) []string { return w.OtherImages }),
		list("image_tag", "The tags of `images`. An image with neither tag nor digest has `latest`.", imageTags).tried("tag", "version"),
		enum("qos_class", "The pods' quality of service.", func(w *workload) string { return w.Template.QOSClass }, "BestEffort", "Burstable", "Guaranteed"),
		resource(engine.CPU, "cpu_request", "One pod's, as the scheduler counts it.", cpu),
		resource(engine.CPU, "cpu_limit", "One pod's. Null if any container has none.", func(r snapshot.Resources) int64 { return r.CPULimit }),
		resource(engine.Memory, "memory_request", "One pod's, as the scheduler counts it.", memory),
		resource(engine.Memory, "memory_limit", "One pod's. Null if any container has none.", func(r snapshot.Resources) int64 { return r.MemoryLimit }),
		total(engine.CPU, "cpu_request_total", cpu),
		total(engine.Memory, "memory_request_total", memory),
	}
}

func wantedPods(w *workload) int {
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

func templateImages(w *workload) []string {
	var images []string
	for _, container := range w.Template.Containers {
		if container.Image != "" && !slices.Contains(images, container.Image) {
			images = append(images, container.Image)
		}
	}
	return images
}

func imageTags(w *workload) []string {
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

func networkFields() []field[workload] {
	return []field[workload]{
		typed(engine.Boolean, "no_network_policy", "No network policy selects its pods.", func(w *workload) column.Cell {
			return column.Maybe(w.Network.Selected, func(selected bool) column.Cell { return column.Bool(!selected) })
		}),
		maybeFlag("ingress_isolated", "A policy limits traffic to its pods.", func(w *workload) *bool { return w.Network.IngressIsolated }),
		maybeFlag("egress_isolated", "A policy limits traffic from its pods.", func(w *workload) *bool { return w.Network.EgressIsolated }),
	}
}
