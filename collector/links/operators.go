package links

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

var (
	definition = snapshot.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	// controls is what controllers are called, and assists what is installed beside them.
	controls = regexp.MustCompile(`operator|controller|manager`)
	assists  = regexp.MustCompile(`webhook|cainjector|cert-controller|admission|metrics|exporter|backend`)
)

// linkOperators makes a custom resource or a class that workloads rest on depend on its controller, and an
// autoscaler on the metrics API. No object names its controller, so that is found by what it is called.
func (l *linker) linkOperators() {
	metrics := kinds.APIService.Ref("", "v1beta1.metrics.k8s.io")
	for _, scaler := range l.List(kinds.HorizontalPodAutoscaler) {
		if l.Get(metrics) != nil {
			l.AddEdge(snapshot.Edge{Type: snapshot.Uses, From: scaler.Metadata().Ref(), To: metrics})
		}
	}
	for _, kind := range []snapshot.GroupKind{kinds.IngressClass, kinds.GatewayClass} {
		for _, class := range l.List(kind) {
			l.govern(l.operatorsOf(class), class.Metadata().Ref())
		}
	}
	names := map[string][]string{}
	for _, crd := range l.List(definition) {
		_, group, _ := strings.Cut(crd.Metadata().Name, ".")
		names[group] = append(names[group], installedAs(crd)...)
	}
	operators := map[string][]*kinds.Workload{}
	for _, ref := range l.Linked() {
		labels := strings.Split(ref.Group, ".")
		if len(labels) < 2 || strings.HasSuffix(ref.Group, "k8s.io") || l.Get(ref) == nil {
			continue
		}
		if _, known := operators[ref.Group]; !known {
			operators[ref.Group] = l.controllersCalled(append(names[ref.Group], labels[len(labels)-2]))
		}
		l.govern(operators[ref.Group], ref)
	}
}

func (l *linker) govern(operators []*kinds.Workload, ref snapshot.Ref) {
	unserved := len(operators) > 0 && !slices.ContainsFunc(operators, serves) && l.awaitsOperator(ref)
	for _, operator := range operators {
		var found *snapshot.Fault
		if unserved && operator.Record.Status == snapshot.Degraded {
			found = fault(reasons.NoReadyPods, "none of its pods is ready", operator.Ref)
		} else if unserved && operator.Dormant() {
			// It may be an old installation, beside one that is not known by its name.
			found = tentative(fault(reasons.NoReadyPods, "it runs no pod", operator.Ref))
		}
		l.blame(snapshot.Edge{Type: snapshot.Governs, From: operator.Ref, To: ref}, found)
	}
}

// awaitsOperator is true where a controller's absence does harm at once: it carries an Ingress's requests, or has a Secret to make.
func (l *linker) awaitsOperator(ref snapshot.Ref) bool {
	return ref.GroupKind() == kinds.IngressClass || slices.ContainsFunc(l.EdgesFrom(ref), func(edge *snapshot.Edge) bool {
		return edge.Type == snapshot.Produces && kinds.Absent(l, edge.To)
	})
}

func (l *linker) operatorsOf(class object.Object) []*kinds.Workload {
	ref := class.Metadata().Ref()
	if _, known := l.classOperators[ref]; !known {
		l.classOperators[ref] = l.controllersCalled(append(installedAs(class), ref.Name+"-ingress", "ingress-"+ref.Name))
	}
	return l.classOperators[ref]
}

// installedAs gives the names of the chart or release that an object came with.
func installedAs(obj object.Object) []string {
	meta := obj.Metadata()
	return []string{meta.Annotations.Get(object.HelmReleaseName), meta.Labels.Get("app.kubernetes.io/name")}
}

// controllersCalled finds the workloads that have one of some names, alone or with such a word as "operator".
// It finds none where there are too many for the name to mean anything.
func (l *linker) controllersCalled(names []string) []*kinds.Workload {
	const most = 3
	slices.Sort(names)
	names = slices.Compact(names)
	var found []*kinds.Workload
	for _, w := range l.Workloads() {
		own := w.Ref.Name
		called := func(name string) bool {
			return name != "" && (own == name || strings.Contains("-"+own+"-", "-"+name+"-") && controls.MatchString(strings.Replace(own, name, "", 1)))
		}
		if slices.ContainsFunc(names, called) && !assists.MatchString(own) && len(w.Meta.Owners) == 0 && w.Record.Replicas != nil {
			found = append(found, w)
		}
	}
	if len(found) > most {
		return nil
	}
	return found
}
