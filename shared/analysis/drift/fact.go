// Package drift compares the instances of one workload. A Print is small enough to index and says
// whether instances differ; Explain reads their records and says in what. Both rest on the same facts.
package drift

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// section is a group of facts that an instance knows either whole or not at all. The numbers are stored.
type section byte

const (
	templateSection section = iota
	chartSection
	configMapSection
	secretSection
	sectionCount
)

// sections is a set of them.
type sections byte

func (s sections) has(one section) bool { return s&(1<<one) != 0 }

// fact is one comparable thing about an instance, apart from its images.
type fact struct {
	section        section
	field, subject string
	// key is the name under which a tenant can expect it to differ. It is empty if there is none.
	key   string
	value string
	// opaque is true for a value that stayed in its cluster. Its digest is empty without a digest key.
	opaque bool
	digest string
}

const (
	configMap = "ConfigMap"
	secret    = "Secret"
	isSet     = "(set)"
	isAbsent  = "(absent)"
)

// injected are ConfigMaps that a cluster fills with its own certificate.
var injected = []string{"kube-root-ca.crt", "openshift-service-ca.crt", "istio-ca-root-cert"}

func factsOf(w *snapshot.Workload) (facts []fact, known sections) {
	known = 1 << templateSection
	add := func(field, subject, value string) {
		if value != "" {
			facts = append(facts, fact{field: field, subject: subject, value: value})
		}
	}
	addResources := func(owner string, r snapshot.Resources) {
		add("resources", owner+"/cpu_request", amount(r.CPURequest, snapshot.FormatCPU))
		add("resources", owner+"/cpu_limit", amount(r.CPULimit, snapshot.FormatCPU))
		add("resources", owner+"/memory_request", amount(r.MemoryRequest, snapshot.FormatBytes))
		add("resources", owner+"/memory_limit", amount(r.MemoryLimit, snapshot.FormatBytes))
	}
	for _, c := range w.Template.Containers {
		addResources(c.Name, c.Resources)
		add("probes", c.Name+"/liveness", c.Liveness)
		add("probes", c.Name+"/readiness", c.Readiness)
		add("probes", c.Name+"/startup", c.Startup)
		for _, s := range c.Env {
			facts = append(facts, settingFact(templateSection, "env", c.Name, s.Name, s))
		}
		for _, s := range c.Args {
			facts = append(facts, settingFact(templateSection, "args", c.Name, s.Name, s))
		}
	}
	// Not the pod's totals, which take in what admission adds only where there are pods to show it.
	if w.Template.PodLevel != (snapshot.Resources{}) {
		addResources("pod", w.Template.PodLevel)
	}
	if w.Helm != nil && w.Helm.ChartVersion != "" {
		known |= 1 << chartSection
		facts = append(facts, fact{section: chartSection, field: "chart_version", value: w.Helm.ChartVersion})
	}
	for kind, in := range map[string]section{configMap: configMapSection, secret: secretSection} {
		if wasRead(w, kind) {
			known |= 1 << in
		}
	}
	for _, s := range w.Config {
		// An object's own name is left out: Kustomize and Helm give it another in each cluster.
		kind, name, key := splitSource(s.Name)
		if in := map[string]section{configMap: configMapSection, secret: secretSection}[kind]; known.has(in) && !slices.Contains(injected, name) {
			facts = append(facts, settingFact(in, "config", kind, key, s))
		}
	}
	return facts, known
}

func amount(n int64, format func(int64) string) string {
	if n == 0 {
		return ""
	}
	return format(n)
}

func settingFact(in section, field, owner, name string, s snapshot.Setting) fact {
	f := fact{section: in, field: field, subject: owner + "/" + name, key: foldKey(name), value: s.Value}
	switch kind, _, key := splitSource(s.From); {
	case kind == configMap || kind == secret:
		f.value = "from " + kind + " key " + key
	case s.From != "":
		f.value = "from " + s.From
	case s.Secret || in == secretSection:
		f.value = isSet
	case s.Value == "":
		f.opaque, f.digest = true, s.Digest
	}
	return f
}

func splitSource(source string) (kind, name, key string) {
	kind, rest, _ := strings.Cut(source, "/")
	name, key, _ = strings.Cut(rest, "/")
	return kind, name, key
}

// foldKey lets AWS_REGION also stand for aws-region and --aws-region.
func foldKey(name string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimLeft(strings.TrimSpace(name), "-")), "-", "_")
}

// wasRead is false if the pods name an object of this kind whose keys the collector could not learn.
// An optional one has no link whether it is absent or unread, so it counts as unread.
func wasRead(w *snapshot.Workload, kind string) bool {
	linked := map[string]bool{}
	for _, link := range w.Links {
		if link.Kind == kind {
			if link.Status == snapshot.Unknown {
				return false
			}
			linked[link.Name] = true
		}
	}
	var sources []string
	for _, volume := range w.Template.Volumes {
		sources = append(sources, volume.Source)
	}
	for _, c := range w.Template.Containers {
		sources = append(sources, c.EnvFrom...)
		for _, s := range c.Env {
			sources = append(sources, s.From)
		}
	}
	return !slices.ContainsFunc(sources, func(source string) bool {
		of, name, _ := splitSource(source)
		return of == kind && !linked[name] && !slices.Contains(injected, name)
	})
}
