package object

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rollcall/rollcall/collector/address"
	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Template is a pod or a pod template, redacted.
type Template struct {
	snapshot.PodTemplate
	// Needs are the objects of its namespace that it names.
	Needs    []Need
	Overhead snapshot.Resources
	// Security is nil where it could not be judged.
	Security *snapshot.Security
	Scheduling
	DNS DNS
	// Addresses are those in its env and arguments.
	Addresses []address.Address
	// NamedPorts has the numbers of the containers' ports that have names.
	NamedPorts                  map[string]int
	PriorityClass, RuntimeClass string
}

// DNS is how a pod resolves names.
type DNS struct {
	DNSPolicy string
	DNSConfig struct{ Nameservers []string }
}

// Need is a reference from a pod to a ConfigMap, Secret, claim or service account.
type Need struct {
	Kind, Name string
	// Key is empty when the pod reads the whole object.
	Key      string
	Optional bool
	// Pull marks an image pull secret, which the containers never see.
	Pull bool
}

// In names the object that a pod of the namespace needs.
func (n Need) In(namespace string) snapshot.Ref {
	return snapshot.Ref{Kind: n.Kind, Namespace: namespace, Name: n.Name}
}

// podSpec is a pod's spec as it is written, values and all. It lives only until it is reduced.
type podSpec struct {
	InitContainers, Containers         []containerSpec
	Volumes                            []volumeSpec
	ImagePullSecrets                   []keyRef
	ServiceAccountName, ServiceAccount string
	Scheduling
	DNS
	SchedulingGates                     Count
	PriorityClassName, RuntimeClassName string
	NodeName, RestartPolicy             string
	NodeSelector                        map[string]string
	HostNetwork                         bool
	SecurityContext                     securityContext
	Resources                           resourceSpec
	Overhead                            ResourceList
	Security                            *snapshot.Security `json:"-"`
}

type containerSpec struct {
	Name          string
	Image         URL
	RestartPolicy string
	Command, Args []literal
	Env           []envSpec
	EnvFrom       []struct{ ConfigMapRef, SecretRef *keyRef }
	Ports         []containerPort
	Resources     resourceSpec

	SecurityContext                             securityContext
	LivenessProbe, ReadinessProbe, StartupProbe *probeSpec
}

type containerPort struct {
	Name          string
	ContainerPort int
}

type envSpec struct {
	Name      string
	Value     literal
	ValueFrom struct {
		ConfigMapKeyRef, SecretKeyRef *keyRef
		FieldRef                      *struct{ FieldPath string }
		ResourceFieldRef              *struct{ Resource string }
	}
}

// keyRef is any of the ways in which a pod names a ConfigMap or Secret.
type keyRef struct {
	Name, SecretName, Key string
	Items                 []struct{ Key string }
	Optional              bool
}

type volumeSpec struct {
	Name                  string
	ConfigMap, Secret     *keyRef
	PersistentVolumeClaim *struct{ ClaimName string }
	Projected             *struct {
		Sources []struct{ ConfigMap, Secret *keyRef }
	}
	Other map[string]jsontext.Value `json:",embed"` //nolint:staticcheck // json/v2's option for the members that no field names
}

type securityContext struct {
	RunAsNonRoot *bool
	RunAsUser    *int
	Privileged   bool
}

type probeSpec struct {
	HTTPGet, TCPSocket, GRPC *struct {
		Path, Port  string
		HTTPHeaders []envSpec
	}
	Exec *struct{ Command []literal }

	PeriodSeconds, TimeoutSeconds, FailureThreshold, InitialDelaySeconds int
}

func (s *podSpec) template(labels map[string]string, key redact.Key) *Template {
	t := &Template{Overhead: resourceSpec{Requests: s.Overhead}.resources(), Security: s.Security}
	t.PodLevel = s.Resources.resources()
	t.Labels, t.NodeSelector, t.HostNetwork = labels, s.NodeSelector, s.HostNetwork
	t.Scheduling, t.PriorityClass, t.RuntimeClass = s.Scheduling, s.PriorityClassName, s.RuntimeClassName
	t.DNS = s.DNS
	t.ServiceAccount = cmp.Or(s.ServiceAccountName, s.ServiceAccount)
	t.Needs = []Need{{Kind: "ServiceAccount", Name: cmp.Or(t.ServiceAccount, "default"), Optional: cmp.Or(t.ServiceAccount, "default") == "default"}}
	for _, spec := range s.InitContainers {
		role := snapshot.InitContainer
		if spec.RestartPolicy == "Always" {
			role = snapshot.SidecarContainer
		}
		t.addContainer(spec, role, s.SecurityContext, key)
	}
	for _, spec := range s.Containers {
		t.addContainer(spec, "", s.SecurityContext, key)
	}
	for _, volume := range s.Volumes {
		// The API server adds this one to every pod.
		if !strings.HasPrefix(volume.Name, "kube-api-access-") {
			t.addVolume(volume)
		}
	}
	for _, secret := range s.ImagePullSecrets {
		t.Needs = append(t.Needs, Need{Kind: "Secret", Name: secret.Name, Optional: true, Pull: true})
	}
	t.Resources, t.QOSClass = t.scheduled(t.Containers)
	return t
}

func (t *Template) addContainer(spec containerSpec, role snapshot.ContainerRole, pod securityContext, key redact.Key) {
	own := spec.SecurityContext
	nonRoot, user := cmp.Or(own.RunAsNonRoot, pod.RunAsNonRoot), cmp.Or(own.RunAsUser, pod.RunAsUser)
	c := snapshot.Container{
		Name: spec.Name, Role: role, Image: string(spec.Image), Resources: spec.Resources.resources(),
		Args:     key.Arguments(spec.commandLine()),
		Liveness: spec.LivenessProbe.describe(), Readiness: spec.ReadinessProbe.describe(), Startup: spec.StartupProbe.describe(),
		NonRoot: nonRoot != nil && *nonRoot, Privileged: own.Privileged,
	}
	if user != nil {
		c.NonRoot = *user != 0
	}
	for _, port := range spec.Ports {
		c.Ports = append(c.Ports, port.ContainerPort)
		if port.Name == "" {
			continue
		}
		if t.NamedPorts == nil {
			t.NamedPorts = map[string]int{}
		}
		t.NamedPorts[port.Name] = port.ContainerPort
	}
	t.Addresses = append(t.Addresses, address.InArguments(spec.commandLine())...)
	for _, env := range spec.Env {
		t.Addresses = append(t.Addresses, address.Find(env.Name, string(env.Value))...)
		c.Env = append(c.Env, t.setting(env, key))
	}
	for _, from := range spec.EnvFrom {
		if source := cmp.Or(t.need("ConfigMap", from.ConfigMapRef), t.need("Secret", from.SecretRef)); source != "" {
			c.EnvFrom = append(c.EnvFrom, source)
		}
	}
	t.Containers = append(t.Containers, c)
}

func (c containerSpec) commandLine() []string {
	var args []string
	for _, arg := range slices.Concat(c.Command, c.Args) {
		args = append(args, string(arg))
	}
	return args
}

func (t *Template) setting(env envSpec, key redact.Key) snapshot.Setting {
	from := env.ValueFrom
	source := cmp.Or(t.need("ConfigMap", from.ConfigMapKeyRef), t.need("Secret", from.SecretKeyRef))
	switch {
	case from.FieldRef != nil:
		source = "field/" + from.FieldRef.FieldPath
	case from.ResourceFieldRef != nil:
		source = "field/" + from.ResourceFieldRef.Resource
	}
	if source == "" {
		return key.Setting(env.Name, string(env.Value))
	}
	return snapshot.Setting{Name: env.Name, From: source}
}

// need records a reference, and returns it as "Kind/name" or "Kind/name/key".
func (t *Template) need(kind string, ref *keyRef) string {
	if ref == nil {
		return ""
	}
	need := Need{Kind: kind, Name: cmp.Or(ref.Name, ref.SecretName), Key: ref.Key, Optional: ref.Optional}
	if len(ref.Items) == 0 {
		t.Needs = append(t.Needs, need)
	}
	for _, item := range ref.Items {
		need.Key = item.Key
		t.Needs = append(t.Needs, need)
	}
	return strings.TrimSuffix(kind+"/"+need.Name+"/"+ref.Key, "/")
}

func (t *Template) addVolume(spec volumeSpec) {
	volume := snapshot.Volume{Name: spec.Name, Type: "emptyDir"}
	switch {
	case spec.ConfigMap != nil:
		volume.Type, volume.Source = "configMap", t.need("ConfigMap", spec.ConfigMap)
	case spec.Secret != nil:
		volume.Type, volume.Source = "secret", t.need("Secret", spec.Secret)
	case spec.PersistentVolumeClaim != nil:
		volume.Type = "persistentVolumeClaim"
		volume.Source = t.need("PersistentVolumeClaim", &keyRef{Name: spec.PersistentVolumeClaim.ClaimName})
	case spec.Projected != nil:
		volume.Type = "projected"
		for _, source := range spec.Projected.Sources {
			t.need("ConfigMap", source.ConfigMap)
			t.need("Secret", source.Secret)
		}
	case len(spec.Other) == 1:
		for volumeType := range spec.Other {
			volume.Type = redact.Text(volumeType, maxQuantity)
		}
	}
	t.Volumes = append(t.Volumes, volume)
}

// secrets returns the literals under secret names, and the secrets inside others, which the pod's own messages may echo.
func (s *podSpec) secrets() []string {
	var values []string
	for _, c := range slices.Concat(s.InitContainers, s.Containers) {
		values = slices.Concat(values, settingSecrets(c.Env), argumentSecrets(c.commandLine()))
		for _, probe := range []*probeSpec{c.LivenessProbe, c.ReadinessProbe, c.StartupProbe} {
			if probe != nil && probe.HTTPGet != nil {
				values = append(values, settingSecrets(probe.HTTPGet.HTTPHeaders)...)
			}
			if probe != nil && probe.Exec != nil {
				values = append(values, argumentSecrets(probe.Exec.Command)...)
			}
		}
	}
	return values
}

func settingSecrets(settings []envSpec) (values []string) {
	for _, setting := range settings {
		if setting.Value != "" && redact.SecretName(setting.Name) {
			values = append(values, string(setting.Value))
		} else {
			values = append(values, redact.Embedded(string(setting.Value))...)
		}
	}
	return values
}

func argumentSecrets[S ~string](args []S) (values []string) {
	for i, arg := range args {
		switch name, value, joined := strings.Cut(string(arg), "="); {
		case joined && redact.SecretName(name):
			values = append(values, value)
		case !joined && strings.HasPrefix(name, "-") && i+1 < len(args) && !strings.HasPrefix(string(args[i+1]), "-") && redact.SecretName(name):
			values = append(values, string(args[i+1]))
		default:
			values = append(values, redact.Embedded(string(arg))...)
		}
	}
	return values
}

// describe leaves out a command, headers and a query, which can hold credentials. It also leaves
// out defaults, so that a manifest and the object made from it read the same.
func (p *probeSpec) describe() string {
	if p == nil {
		return ""
	}
	action := "exec"
	switch {
	case p.HTTPGet != nil:
		action = "httpGet " + cmp.Or(redact.URL(p.HTTPGet.Path), "/") + ":" + p.HTTPGet.Port
	case p.TCPSocket != nil:
		action = "tcpSocket :" + p.TCPSocket.Port
	case p.GRPC != nil:
		action = "grpc :" + p.GRPC.Port
	}
	const defaultPeriod, defaultFailures = 10, 3
	text := fmt.Sprintf("%s every %ds", action, cmp.Or(p.PeriodSeconds, defaultPeriod))
	if p.InitialDelaySeconds > 0 {
		text += fmt.Sprintf(", after %ds", p.InitialDelaySeconds)
	}
	if p.TimeoutSeconds > 1 {
		text += fmt.Sprintf(", timeout %ds", p.TimeoutSeconds)
	}
	if cmp.Or(p.FailureThreshold, defaultFailures) != defaultFailures {
		text += fmt.Sprintf(", %d failures", p.FailureThreshold)
	}
	return text
}
