package kinds

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// podTemplates are those of the pods that a Service selects, which show injected sidecars too.
// For a workload with no such pod it is the workload's own.
func podTemplates(c Cluster, service *object.Service) []*object.Template {
	selector := labels.SelectorFromValidatedSet(service.Spec.Selector)
	var templates []*object.Template
	for _, w := range c.Users(service.Ref()) {
		before := len(templates)
		for _, pod := range w.Pods {
			if pod.Active() && selector.Matches(labels.Set(pod.Template.Labels)) {
				templates = append(templates, pod.Template)
			}
		}
		if len(templates) == before && !w.Dormant() {
			templates = append(templates, w.Template)
		}
	}
	return slices.Compact(templates)
}

// missingTargets returns the ports of a Service that are known to lead nowhere. A name that no pod
// has gets no endpoint. A number need not be declared, and so counts only if the pods give the
// port's own name to another number.
func missingTargets(c Cluster, service *object.Service) []object.ServicePort {
	templates := podTemplates(c, service)
	declared := func(name string) bool {
		return slices.ContainsFunc(templates, func(t *object.Template) bool { return t.NamedPorts[name] != 0 })
	}
	return slices.DeleteFunc(slices.Clone(service.Spec.Ports), func(port object.ServicePort) bool {
		if number, err := strconv.Atoi(cmp.Or(port.TargetPort, port.Port)); err == nil {
			return !undeclared(templates, number) || !declared(port.Name) || reachedByAnother(templates, service, port.Name)
		}
		return len(templates) == 0 || port.TargetPort == "" || declared(port.TargetPort)
	})
}

// reachedByAnother reports whether some port of the Service leads to the container port of that name.
func reachedByAnother(templates []*object.Template, service *object.Service, name string) bool {
	return slices.ContainsFunc(service.Spec.Ports, func(port object.ServicePort) bool {
		target := cmp.Or(port.TargetPort, port.Port)
		return target == name || slices.ContainsFunc(templates, func(t *object.Template) bool { return strconv.Itoa(t.NamedPorts[name]) == target })
	})
}

// undeclared reports whether every container declares ports, and none has this one there, in a probe or in a setting.
func undeclared(templates []*object.Template, port int) bool {
	text := strconv.Itoa(port)
	mayListen := func(c snapshot.Container) bool {
		set := slices.ContainsFunc(slices.Concat(c.Env, c.Args), func(s snapshot.Setting) bool { return s.Value == text })
		probed := strings.Contains(c.Liveness+c.Readiness+c.Startup, ":"+text+" ")
		return c.Role != snapshot.InitContainer && (len(c.Ports) == 0 || slices.Contains(c.Ports, port) || set || probed)
	}
	return len(templates) > 0 && !slices.ContainsFunc(templates, func(t *object.Template) bool {
		return len(t.Containers) == 0 || t.HostNetwork || slices.ContainsFunc(t.Containers, mayListen)
	})
}

// DeadEnd returns a port of a Service that leads to no container, and whether that is certain. It is empty if there is none.
func DeadEnd(c Cluster, service *object.Service) (target string, certain bool) {
	if missing := missingTargets(c, service); len(missing) > 0 && !service.Headless() {
		return cmp.Or(missing[0].TargetPort, missing[0].Port), true
	}
	templates := podTemplates(c, service)
	for _, port := range service.Spec.Ports {
		if number, err := strconv.Atoi(cmp.Or(port.TargetPort, port.Port)); err == nil && !service.Headless() && undeclared(templates, number) {
			return strconv.Itoa(number), false
		}
	}
	return "", false
}

// judgePorts gives no status to a Service whose ports are in order.
func judgePorts(c Cluster, service *object.Service) Judgement {
	ports, missing := service.Spec.Ports, missingTargets(c, service)
	noSuchPort := func(port object.ServicePort) string {
		return "no container has the port " + cmp.Or(port.TargetPort, port.Port)
	}
	// A headless Service is there for its DNS names, and charts list on it ports that may be turned off.
	if len(missing) > 0 && (!service.Headless() || len(missing) == len(ports)) {
		return verdict(snapshot.Degraded, reasons.TargetPortMissing, noSuchPort(missing[0]))
	}
	templates := podTemplates(c, service)
	if len(ports) == 0 || service.Headless() || slices.ContainsFunc(ports, func(port object.ServicePort) bool {
		number, err := strconv.Atoi(cmp.Or(port.TargetPort, port.Port))
		return err != nil || !undeclared(templates, number)
	}) {
		return Judgement{}
	}
	return verdict(snapshot.Unknown, reasons.TargetPortUndeclared, noSuchPort(ports[0])+" declared, though one may listen on it")
}
