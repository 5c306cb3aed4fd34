package proposal

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/distribution/reference"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

// Change is one line of a diff. An empty From or To is a value that is not set.
type Change struct {
	Path string `json:"path"`
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// FromUnknown is true where the catalog does not hold the present value.
	FromUnknown bool `json:"from_unknown,omitempty"`
}

var (
	containerPath = regexp.MustCompile(`^(?:initC|c)ontainers\[([^\]]*)\]\.(.*)$`)
	resourcePath  = regexp.MustCompile(`\.resources\.(requests|limits)\.(cpu|memory)$`)
	envPath       = regexp.MustCompile(`^env\[([^\]]*)\]\.(name|value|valueFrom)(?:\..*)?$`)
	// unchangeable are the paths that the API server refuses to patch, or ignores.
	unchangeable = regexp.MustCompile(`^(status|spec\.(selector|serviceName|volumeClaimTemplates|podManagementPolicy))(\.|$)|^(spec|metadata)$|\.(template|spec|containers)$`)
)

func podSpecPath(kind string) string {
	if kind == "CronJob" {
		return "spec.jobTemplate.spec.template.spec."
	}
	return "spec.template.spec."
}

// Check sets a patch against an instance's stored spec.
func (p Patch) Check(cluster string, w *snapshot.Workload) (Instance, error) {
	instance := Instance{Place: w.Place, Cluster: cluster, Name: w.Name, Spec: specHash(w)}
	for _, l := range p.leaves {
		if identity, names := map[string]string{"kind": w.Kind, "metadata.name": w.Name, "metadata.namespace": w.Namespace}[l.path]; names || l.path == "apiVersion" {
			if names && l.value != identity {
				return instance, invalid("the patch gives %s as %s, but in %s it is %s", l.path, query.Quote(l.value), cluster, identity)
			}
			continue
		}
		to, err := l.checked(cluster, w)
		if err = cmp.Or(err, p.keepsOneSource(cluster, w, l)); err != nil {
			return instance, err
		}
		from, known := valueAt(w, l.path)
		if change := (Change{Path: l.path, From: from, To: to, FromUnknown: !known}); known && from == to {
			instance.Settled = append(instance.Settled, change)
		} else {
			instance.Changes = append(instance.Changes, change)
		}
	}
	return instance, requestsFitLimits(cluster, w, instance.Changes)
}

// checked is the leaf's value, spelled as the catalog would.
func (l leaf) checked(cluster string, w *snapshot.Workload) (string, error) {
	if unchangeable.MatchString(l.path) || strings.HasPrefix(l.path, "metadata.") &&
		!strings.HasPrefix(l.path, "metadata.labels") && !strings.HasPrefix(l.path, "metadata.annotations") {
		return "", invalid("%s cannot be changed by a patch", query.Clip(l.path))
	}
	if match := containerPath.FindStringSubmatch(strings.TrimPrefix(l.path, podSpecPath(w.Kind))); match != nil {
		if containerAt(w, l.path) == nil {
			var names []string
			for _, c := range w.Template.Containers {
				names = append(names, c.Name)
			}
			return "", invalid("in %s it has no such container as %s; it has %s, where init containers and sidecars go under initContainers",
				cluster, query.Quote(match[1]), query.Join(names)).Suggesting(query.Nearest(match[1], names))
		}
		if _, err := reference.ParseNormalizedNamed(l.value); match[2] == "image" && err != nil {
			return "", invalid("%s is not an image reference", query.Quote(l.value))
		}
	}
	if (l.path == "spec.replicas" || resourcePath.MatchString(l.path)) && strings.HasPrefix(l.value, "-") {
		return "", invalid("%s cannot be negative", query.Clip(l.path))
	}
	if match := resourcePath.FindStringSubmatch(l.path); match != nil && !l.null {
		return formatAmount(match[2], amountOf(match[2], l.value)), nil
	}
	return l.value, nil
}

// amountOf reads a quantity that has passed the type check.
func amountOf(name, text string) int64 {
	quantity, _ := resource.ParseQuantity(strings.TrimSpace(text))
	if name == "cpu" {
		return quantity.MilliValue()
	}
	return quantity.Value()
}

func formatAmount(name string, amount int64) string {
	switch {
	case amount == 0:
		return ""
	case name == "cpu":
		return snapshot.FormatCPU(amount)
	}
	return snapshot.FormatBytes(amount)
}

func containerAt(w *snapshot.Workload, path string) *snapshot.Container {
	within := strings.TrimPrefix(path, podSpecPath(w.Kind))
	match := containerPath.FindStringSubmatch(within)
	for i, c := range w.Template.Containers {
		if match != nil && c.Name == match[1] && (c.Role != "") == strings.HasPrefix(within, "init") {
			return &w.Template.Containers[i]
		}
	}
	return nil
}

// valueAt is what the catalog holds of a path. An empty value that is known is one that is not set.
func valueAt(w *snapshot.Workload, path string) (value string, known bool) {
	within := strings.TrimPrefix(path, podSpecPath(w.Kind))
	if key, isSelector := strings.CutPrefix(within, "nodeSelector."); isSelector {
		return w.Template.NodeSelector[key], true
	}
	switch {
	case path == "spec.replicas" && w.Replicas != nil:
		return strconv.Itoa(*w.Replicas), true
	case path == "spec.schedule":
		return w.Schedule, true
	case within == "serviceAccountName":
		return w.Template.ServiceAccount, true
	}
	c := containerAt(w, path)
	if c == nil {
		return "", false
	}
	field := containerPath.FindStringSubmatch(within)[2]
	if match := envPath.FindStringSubmatch(field); match != nil {
		switch variable := variableOf(c, match[1]); {
		case variable == nil:
			return "", match[2] != "valueFrom"
		case match[2] == "name":
			return variable.Name, true
		case match[2] == "value":
			return variable.Value, variable.Value != ""
		}
		return "", false
	}
	value, known = map[string]string{
		"name":                      c.Name,
		"image":                     c.Image,
		"resources.requests.cpu":    formatAmount("cpu", c.Resources.CPURequest),
		"resources.limits.cpu":      formatAmount("cpu", c.Resources.CPULimit),
		"resources.requests.memory": formatAmount("memory", c.Resources.MemoryRequest),
		"resources.limits.memory":   formatAmount("memory", c.Resources.MemoryLimit),
	}[field]
	return value, known
}

func variableOf(c *snapshot.Container, name string) *snapshot.Setting {
	if i := slices.IndexFunc(c.Env, func(s snapshot.Setting) bool { return s.Name == name }); i >= 0 {
		return &c.Env[i]
	}
	return nil
}

// keepsOneSource refuses to give a variable both a value and a valueFrom, as a merge does unless the old one is nulled.
func (p Patch) keepsOneSource(cluster string, w *snapshot.Workload, l leaf) error {
	c := containerAt(w, l.path)
	if c == nil || l.null {
		return nil
	}
	field := containerPath.FindStringSubmatch(strings.TrimPrefix(l.path, podSpecPath(w.Kind)))[2]
	match := envPath.FindStringSubmatch(field)
	if match == nil || match[2] == "name" {
		return nil
	}
	variable, old := variableOf(c, match[1]), "valueFrom"
	if variable == nil {
		return nil
	}
	if variable.From == "" {
		old = "value"
	}
	removal := leaf{path: strings.TrimSuffix(l.path, field) + "env[" + match[1] + "]." + old, null: true}
	if old != match[2] && !slices.Contains(p.leaves, removal) {
		return invalid(`in %s %s has a %s, and cannot have both: add "%[3]s":null`, cluster, query.Quote(match[1]), old)
	}
	return nil
}

func requestsFitLimits(cluster string, w *snapshot.Workload, changes []Change) error {
	after := func(path string) string {
		if i := slices.IndexFunc(changes, func(c Change) bool { return c.Path == path }); i >= 0 {
			return changes[i].To
		}
		value, _ := valueAt(w, path)
		return value
	}
	for _, change := range changes {
		match := resourcePath.FindStringSubmatch(change.Path)
		if match == nil {
			continue
		}
		resources, name := strings.TrimSuffix(change.Path, match[1]+"."+match[2]), match[2]
		request, limit := after(resources+"requests."+name), after(resources+"limits."+name)
		if limit != "" && amountOf(name, request) > amountOf(name, limit) {
			return invalid("in %s the %s request would be %s, above its limit of %s", cluster, name, request, limit)
		}
	}
	return nil
}

// specHash leaves out replicas, which an autoscaler moves all day.
func specHash(w *snapshot.Workload) string {
	sum := sha256.Sum256(append(query.Marshal(w.Template), w.Schedule...))
	return hex.EncodeToString(sum[:12])
}

// State is whether a proposal still stands.
type State string

// The states, in the order that they ask for a person's attention.
const (
	Open          State = "open"
	PartlyApplied State = "partly_applied"
	Outdated      State = "outdated"
	Applied       State = "applied"
)

// StateIn compares the instance with the workload as it is now, which is nil if that is gone.
// A change that the catalog cannot see is never taken as applied on its own.
func (i Instance) StateIn(w *snapshot.Workload) State {
	if w == nil {
		return Outdated
	}
	reached, missed, moved := 0, 0, specHash(w) != i.Spec
	for _, change := range i.Changes {
		now, known := valueAt(w, change.Path)
		switch {
		case known && now == change.To:
			reached++
		case known:
			missed++
			moved = moved || !change.FromUnknown && now != change.From
		}
	}
	for _, change := range i.Settled {
		if now, _ := valueAt(w, change.Path); now != change.To {
			missed, moved = missed+1, true
		}
	}
	switch {
	case reached > 0 && missed == 0:
		return Applied
	case moved || reached > 0:
		return Outdated
	}
	return Open
}
