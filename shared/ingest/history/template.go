package history

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// maxSettingChanges bounds the keys named at one time, as when a large ConfigMap is mounted.
const maxSettingChanges = 20

// changedValue stands for a hidden value that is not what it was.
const changedValue = "(changed)"

// TemplateChanges lists what differs between two of a workload's templates, whose digests have one key.
// A collector seeds the timeline with it, so that its changes match those that ingest observes.
func TemplateChanges(w *snapshot.Workload, before, after snapshot.PodTemplate, at time.Time) []snapshot.Change {
	c := comparison{workload: w, at: at, sameKey: true}
	c.templates(before, after)
	return c.result()
}

// comparison gathers a workload's changes of one moment.
type comparison struct {
	workload *snapshot.Workload
	at       time.Time
	// sameKey is true when digests that differ mean values that differ.
	sameKey bool

	changes         []snapshot.Change
	changedSettings int
}

func (c *comparison) add(field snapshot.Field, subject, from, to string) {
	if from != to {
		c.changes = append(c.changes, c.workload.Change(c.at, field, subject, from, to))
	}
}

func (c *comparison) result() []snapshot.Change {
	if more := c.changedSettings - maxSettingChanges; more > 0 {
		return append(c.changes, c.workload.Change(c.at, snapshot.ConfigField, fmt.Sprintf("%d more", more), "", ""))
	}
	return c.changes
}

func (c *comparison) templates(before, after snapshot.PodTemplate) {
	// A template that could not be read has no containers, and says nothing.
	if len(before.Containers) == 0 || len(after.Containers) == 0 {
		return
	}
	was, is := containersByName(before), containersByName(after)
	for _, name := range allKeys(was, is) {
		old, existed := was[name]
		current, exists := is[name]
		c.add(snapshot.ImageField, name, old.Image, current.Image)
		if existed && exists {
			c.resources(name+"/", old.Resources, current.Resources)
			c.settings(name+"/env/", old.Env, current.Env)
			c.settings(name+"/args/", old.Args, current.Args)
			c.settings(name+"/", wiring(old), wiring(current))
		}
	}
	c.settings("volumes/", volumeSources(before), volumeSources(after))
	// Not the pod's totals, which take in injected sidecars only while there are pods to show them.
	c.resources("", before.PodLevel, after.PodLevel)
}

func (c *comparison) resources(prefix string, from, to snapshot.Resources) {
	c.add(snapshot.ResourcesField, prefix+"cpu_request", cpu(from.CPURequest), cpu(to.CPURequest))
	c.add(snapshot.ResourcesField, prefix+"cpu_limit", cpu(from.CPULimit), cpu(to.CPULimit))
	c.add(snapshot.ResourcesField, prefix+"memory_request", memory(from.MemoryRequest), memory(to.MemoryRequest))
	c.add(snapshot.ResourcesField, prefix+"memory_limit", memory(from.MemoryLimit), memory(to.MemoryLimit))
}

func (c *comparison) settings(prefix string, before, after []snapshot.Setting) {
	was, is := settingsByName(before), settingsByName(after)
	for _, name := range allKeys(was, is) {
		from, to := shown(was[name]), shown(is[name])
		if from == to && c.sameKey && digestsDiffer(was[name], is[name]) {
			to = changedValue
		}
		if from == to {
			continue
		}
		if c.changedSettings++; c.changedSettings <= maxSettingChanges {
			c.add(snapshot.ConfigField, prefix+name, from, to)
		}
	}
}

// shown stands for a value that stays in the cluster with a word, and never with its digest.
func shown(s *snapshot.Setting) string {
	if s == nil {
		return "(unset)"
	}
	return cmp.Or(s.Value, s.From, "(hidden)")
}

func digestsDiffer(a, b *snapshot.Setting) bool {
	return a != nil && b != nil && a.Digest != "" && b.Digest != "" && a.Digest != b.Digest
}

// wiring is the rest of a container's configuration, none of which is secret.
func wiring(c snapshot.Container) []snapshot.Setting {
	return slices.DeleteFunc([]snapshot.Setting{
		{Name: "env_from", Value: strings.Join(c.EnvFrom, ",")},
		{Name: "liveness_probe", Value: c.Liveness},
		{Name: "readiness_probe", Value: c.Readiness},
		{Name: "startup_probe", Value: c.Startup},
	}, func(s snapshot.Setting) bool { return s.Value == "" })
}

// volumeSources leaves out the volumes that name no object, and the token that admission adds to each pod.
func volumeSources(template snapshot.PodTemplate) []snapshot.Setting {
	var sources []snapshot.Setting
	for _, volume := range template.Volumes {
		if volume.Source != "" && !strings.HasPrefix(volume.Name, "kube-api-access-") {
			sources = append(sources, snapshot.Setting{Name: volume.Name, From: volume.Source})
		}
	}
	return sources
}

func containersByName(template snapshot.PodTemplate) map[string]snapshot.Container {
	containers := map[string]snapshot.Container{}
	for _, c := range template.Containers {
		containers[c.Name] = c
	}
	return containers
}

func settingsByName(settings []snapshot.Setting) map[string]*snapshot.Setting {
	byName := make(map[string]*snapshot.Setting, len(settings))
	for i := range settings {
		byName[settings[i].Name] = &settings[i]
	}
	return byName
}

func allKeys[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

func cpu(millicores int64) string {
	if millicores == 0 {
		return ""
	}
	return snapshot.FormatCPU(millicores)
}

func memory(bytes int64) string {
	if bytes == 0 {
		return ""
	}
	return snapshot.FormatBytes(bytes)
}
