package diff

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Templates lists the images, resources and settings that differ between two of a workload's templates.
// With sameKey, digests that differ mean values that differ.
func Templates(before, after snapshot.PodTemplate, sameKey bool) []Edit {
	// A template that could not be read has no containers, and says nothing.
	if len(before.Containers) == 0 || len(after.Containers) == 0 {
		return nil
	}
	was, is := termsOf(before, after), termsOf(after, before)
	return slices.Concat(
		compareTerms(snapshot.ImageField, was.images, is.images, false),
		compareTerms(snapshot.ResourcesField, was.resources, is.resources, false),
		Settings(was.settings, is.settings, sameKey),
	)
}

// Settings lists the settings that differ, by their names.
func Settings(before, after []snapshot.Setting, sameKey bool) []Edit {
	return compareTerms(snapshot.ConfigField, before, after, sameKey)
}

func compareTerms(field snapshot.Field, before, after []snapshot.Setting, sameKey bool) []Edit {
	var edits []Edit
	for _, d := range differences(treeOf(before), treeOf(after)) {
		edit := d.edit()
		edit.Field, edit.Subject = field, cmp.Or(d.after, d.before).name
		if edit.To == snapshot.ChangedValue && (!sameKey || d.before.digest == 0 || d.after.digest == 0) {
			continue
		}
		if field != snapshot.ConfigField {
			edit.From, edit.To = d.before.text(), d.after.text()
		}
		edits = append(edits, edit)
	}
	return edits
}

func treeOf(settings []snapshot.Setting) *node {
	root := &node{shape: objectShape}
	// Of two variables with one name, the later counts.
	for _, setting := range slices.Backward(settings) {
		leaf := node{name: setting.Name, value: cmp.Or(setting.Value, setting.From)}
		if known := cmp.Or(leaf.value, setting.Digest); known != "" {
			leaf.digest = digestOf(known)
		}
		if leaf.value == "" {
			leaf.shape = hiddenShape
		}
		root.children = append(root.children, leaf)
	}
	root.sortChildren()
	root.seal()
	return root
}

// terms are a template's values under the subjects that their changes have.
type terms struct{ images, resources, settings []snapshot.Setting }

// termsOf has only the image of a container that the other template lacks.
func termsOf(template, other snapshot.PodTemplate) terms {
	var t terms
	for _, c := range template.Containers {
		t.images = appendTerm(t.images, c.Name, c.Image)
		if !slices.ContainsFunc(other.Containers, func(o snapshot.Container) bool { return o.Name == c.Name }) {
			continue
		}
		t.addResources(c.Name+"/", c.Resources)
		t.addSettings(c.Name+"/env/", c.Env)
		t.addSettings(c.Name+"/args/", c.Args)
		t.settings = appendTerm(t.settings, c.Name+"/env_from", strings.Join(c.EnvFrom, ","))
		t.settings = appendTerm(t.settings, c.Name+"/liveness_probe", c.Liveness)
		t.settings = appendTerm(t.settings, c.Name+"/readiness_probe", c.Readiness)
		t.settings = appendTerm(t.settings, c.Name+"/startup_probe", c.Startup)
	}
	for _, volume := range template.Volumes {
		// Admission adds this token to each pod.
		if !strings.HasPrefix(volume.Name, "kube-api-access-") {
			t.settings = appendTerm(t.settings, "volumes/"+volume.Name, volume.Source)
		}
	}
	// Not the pod's totals, which take in injected sidecars only while there are pods to show them.
	t.addResources("", template.PodLevel)
	return t
}

func appendTerm(to []snapshot.Setting, subject, value string) []snapshot.Setting {
	if value == "" {
		return to
	}
	return append(to, snapshot.Setting{Name: subject, Value: value})
}

func (t *terms) addSettings(prefix string, settings []snapshot.Setting) {
	for _, setting := range settings {
		setting.Name = prefix + setting.Name
		t.settings = append(t.settings, setting)
	}
}

func (t *terms) addResources(prefix string, r snapshot.Resources) {
	add := func(name string, amount int64, format func(int64) string) {
		if amount != 0 {
			t.resources = appendTerm(t.resources, prefix+name, format(amount))
		}
	}
	add("cpu_request", r.CPURequest, snapshot.FormatCPU)
	add("cpu_limit", r.CPULimit, snapshot.FormatCPU)
	add("memory_request", r.MemoryRequest, snapshot.FormatBytes)
	add("memory_limit", r.MemoryLimit, snapshot.FormatBytes)
}

// TemplatePath begins the path of every field of a Deployment's or ReplicaSet's pod template.
const TemplatePath = "spec.template."

const (
	podSpecPath   = `^spec\.(?:(?:jobTemplate\.spec\.)?template\.spec\.)?`
	containerPath = podSpecPath + `(?:initContainers|containers)\[([^\]]*)\]`
)

// spellings say under which subject Templates tells of a path. One that ends in "*" is a prefix.
var spellings = []struct {
	path    *regexp.Regexp
	field   snapshot.Field
	subject string
}{
	{regexp.MustCompile(containerPath + `(?:\.image)?$`), snapshot.ImageField, "${1}"},
	{regexp.MustCompile(containerPath + `\.resources\.(request|limit)s\[(cpu|memory)\]$`), snapshot.ResourcesField, "${1}/${3}_${2}"},
	{regexp.MustCompile(containerPath + `\.resources(?:\.requests|\.limits)?$`), snapshot.ResourcesField, "${1}/*"},
	{regexp.MustCompile(containerPath + `\.env\[(\D[^\]]*)\]`), snapshot.ConfigField, "${1}/env/${2}"},
	{regexp.MustCompile(containerPath + `\.env\[`), snapshot.ConfigField, "${1}/env/*"},
	{regexp.MustCompile(containerPath + `\.(?:args|command)$`), snapshot.ConfigField, "${1}/args/*"},
	{regexp.MustCompile(containerPath + `\.envFrom\[`), snapshot.ConfigField, "${1}/env_from"},
	{regexp.MustCompile(containerPath + `\.(liveness|readiness|startup)Probe`), snapshot.ConfigField, "${1}/${2}_probe"},
	{regexp.MustCompile(podSpecPath + `volumes\[([^\]]*)\]`), snapshot.ConfigField, "volumes/${1}"},
	{regexp.MustCompile(podSpecPath + `resources\.(request|limit)s\[(cpu|memory)\]$`), snapshot.ResourcesField, "${2}_${1}"},
	{regexp.MustCompile(`^spec\.replicas$`), snapshot.ReplicasField, ""},
}

func spellingOf(path string) (field snapshot.Field, subject string) {
	for _, s := range spellings {
		if match := s.path.FindStringSubmatchIndex(path); match != nil {
			return s.field, string(s.path.ExpandString(nil, s.subject, path, match))
		}
	}
	return snapshot.SpecField, path
}

// Merge joins a workload's named edits, as Templates gives them, with the edits of its paths. A named edit takes the
// place of the paths that it tells of, and takes their write. Scaling, and a hidden variable or argument, becomes a named edit.
func Merge(named, paths []Edit) []Edit {
	merged := slices.Clone(named)
	for _, edit := range paths {
		field, subject := spellingOf(edit.Subject)
		prefix, isPrefix := strings.CutSuffix(subject, "*")
		told := false
		for i, n := range named {
			if n.Field == field && (n.Subject == subject || isPrefix && strings.HasPrefix(n.Subject, prefix)) {
				if told = true; merged[i].By == "" {
					merged[i].Write, merged[i].Automatic = edit.Write, edit.Automatic
				}
			}
		}
		if told {
			continue
		}
		hiddenSetting := edit.To == snapshot.ChangedValue && (strings.Contains(subject, "/env/") || strings.Contains(subject, "/args/"))
		if hiddenSetting || field == snapshot.ReplicasField && edit.From != snapshot.UnsetValue && edit.To != snapshot.UnsetValue {
			edit.Field, edit.Subject = field, strings.TrimSuffix(prefix, "/")
		}
		merged = append(merged, edit)
	}
	return merged
}

var dataPath = regexp.MustCompile(`^(?:data|stringData|binaryData)\[(.*)\]$`)

// DataKey is the key of a ConfigMap or Secret that a path names.
func DataKey(path string) (key string, ok bool) {
	if match := dataPath.FindStringSubmatch(path); match != nil {
		return match[1], true
	}
	return "", false
}
