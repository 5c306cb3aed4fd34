package object

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// maxSecurityItems bounds each list of settings. The level is judged on all of them.
const maxSecurityItems = 50

var podSecurity = sync.OnceValue(func() policy.Evaluator {
	evaluator, err := policy.NewEvaluator(policy.DefaultChecks(), nil)
	if err != nil {
		panic(err)
	}
	return evaluator
})

// security judges by the latest standards, as a namespace that pins no version does.
func (p *typedPod) security() *snapshot.Security {
	if len(p.Spec.Containers) == 0 {
		return nil
	}
	p.setDefaults()
	s := &snapshot.Security{Level: string(api.LevelPrivileged), Pod: podSettings(&p.Spec)}
	for _, level := range []api.Level{api.LevelBaseline, api.LevelRestricted} {
		results := podSecurity().EvaluatePod(api.LevelVersion{Level: level, Version: api.LatestVersion()}, &metav1.ObjectMeta{Annotations: p.Metadata.Annotations}, &p.Spec)
		for _, reason := range policy.AggregateCheckResults(results).ForbiddenReasons {
			if !slices.Contains(s.Violations, reason) {
				s.Violations = append(s.Violations, reason)
			}
		}
		if s.Violations == nil {
			s.Level = string(level)
		}
	}
	for _, c := range slices.Concat(p.Spec.InitContainers, p.Spec.Containers) {
		if settings := containerSettings(c); !reflect.ValueOf(settings).IsZero() {
			if s.Containers == nil {
				s.Containers = map[string]snapshot.SecuritySettings{}
			}
			s.Containers[c.Name] = settings
		}
	}
	return s
}

// setDefaults does what the API server does to a pod before admission sees it, as far as that matters here.
func (p *typedPod) setDefaults() {
	for i, volume := range p.Spec.Volumes {
		if volume.VolumeSource == (corev1.VolumeSource{}) {
			p.Spec.Volumes[i].EmptyDir = &corev1.EmptyDirVolumeSource{}
		}
	}
	for _, c := range slices.Concat(p.Spec.InitContainers, p.Spec.Containers) {
		for i, port := range c.Ports {
			if p.Spec.HostNetwork && port.HostPort == 0 {
				c.Ports[i].HostPort = port.ContainerPort
			}
		}
	}
}

func podSettings(spec *corev1.PodSpec) snapshot.SecuritySettings {
	c := cmp.Or(spec.SecurityContext, &corev1.PodSecurityContext{})
	s := profiles(c.SeccompProfile, c.AppArmorProfile, c.SELinuxOptions)
	s.RunAsUser, s.RunAsGroup, s.RunAsNonRoot, s.FSGroup = c.RunAsUser, c.RunAsGroup, c.RunAsNonRoot, c.FSGroup
	s.HostPID, s.HostIPC, s.HostUsers, s.AutomountServiceAccount = spec.HostPID, spec.HostIPC, spec.HostUsers, spec.AutomountServiceAccountToken
	s.Sysctls = texts(c.Sysctls, func(sysctl corev1.Sysctl) string { return sysctl.Name })
	onHost := slices.DeleteFunc(slices.Clone(spec.Volumes), func(v corev1.Volume) bool { return v.HostPath == nil })
	s.HostPaths = texts(onHost, func(v corev1.Volume) string { return v.HostPath.Path })
	return s
}

func containerSettings(container corev1.Container) snapshot.SecuritySettings {
	c := cmp.Or(container.SecurityContext, &corev1.SecurityContext{})
	s := profiles(c.SeccompProfile, c.AppArmorProfile, c.SELinuxOptions)
	s.RunAsUser, s.RunAsGroup, s.RunAsNonRoot = c.RunAsUser, c.RunAsGroup, c.RunAsNonRoot
	s.AllowPrivilegeEscalation, s.ReadOnlyRootFilesystem = c.AllowPrivilegeEscalation, c.ReadOnlyRootFilesystem
	if c.Capabilities != nil {
		s.CapabilitiesAdd, s.CapabilitiesDrop = texts(c.Capabilities.Add, word), texts(c.Capabilities.Drop, word)
	}
	if c.ProcMount != nil {
		s.ProcMount = word(*c.ProcMount)
	}
	for _, port := range container.Ports {
		if port.HostPort != 0 && len(s.HostPorts) < maxSecurityItems {
			s.HostPorts = append(s.HostPorts, port.HostPort)
		}
	}
	return s
}

// profiles are the settings that pods and containers spell alike.
func profiles(seccomp *corev1.SeccompProfile, appArmor *corev1.AppArmorProfile, seLinux *corev1.SELinuxOptions) (s snapshot.SecuritySettings) {
	if seccomp != nil {
		s.SeccompProfile = word(seccomp.Type)
	}
	if appArmor != nil {
		s.AppArmorProfile = word(appArmor.Type)
	}
	if seLinux != nil {
		s.SELinuxType = word(seLinux.Type)
	}
	return s
}

var settingWord = regexp.MustCompile(`^[\w.-]{0,48}$`)

// word is a value that should be one of a few names. The API server lets some of them be any text.
func word[S ~string](value S) string {
	if !settingWord.MatchString(string(value)) {
		return "Other"
	}
	return string(value)
}

func texts[T any](items []T, text func(T) string) (all []string) {
	for _, item := range items[:min(len(items), maxSecurityItems)] {
		all = append(all, text(item))
	}
	return all
}
