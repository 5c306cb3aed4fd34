package collector

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/collector/health"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const maxConfigKeys = 500

func (s *survey) addConfigs() {
	for _, kind := range []string{"ConfigMap", "Secret"} {
		for _, config := range all[*object.Config](s, kind) {
			c := s.add(&config.Meta, health.Plain(&config.Meta))
			c.record.Type = config.Type
			for _, setting := range atMost(maxKeys, config.Settings) {
				c.record.Keys = append(c.record.Keys, setting.Name)
			}
		}
	}
}

func (s *survey) addServiceAccounts() {
	for _, account := range all[*object.Plain](s, "ServiceAccount") {
		s.add(&account.Meta, health.Plain(&account.Meta))
	}
}

func (s *survey) addClaims() {
	for _, claim := range all[*object.Claim](s, "PersistentVolumeClaim") {
		c := s.add(&claim.Meta, snapshot.Verdict{})
		c.record.Type, c.record.Summary = claim.Spec.StorageClassName, claim.Spec.Resources.Requests.Storage
	}
}

// judgeClaims runs once the claims' users are known.
func (s *survey) judgeClaims() {
	unschedulable := func(w *workload) bool { return w.record.Reason == "Unschedulable" }
	for _, claim := range all[*object.Claim](s, "PersistentVolumeClaim") {
		c := s.connected[subjectOf(&claim.Meta)]
		c.record.Verdict = s.evidence.Claim(claim, slices.ContainsFunc(c.users, unschedulable))
	}
}

// needs are the template's, and the claims that only a StatefulSet's pods name.
func (s *survey) needs(w *workload) []object.Need {
	needs := slices.Clone(w.template.Needs)
	if w.Controller == nil || len(w.Controller.Spec.VolumeClaimTemplates) == 0 {
		return needs
	}
	for _, pod := range w.Pods {
		for _, claim := range w.Controller.Spec.VolumeClaimTemplates {
			needs = append(needs, object.Need{Kind: "PersistentVolumeClaim", Name: claim.Metadata.Name + "-" + pod.Name, Optional: true})
		}
	}
	return needs
}

// connectNeeds links a workload to what its pods name, and finds what they need in vain.
func (s *survey) connectNeeds(w *workload) {
	if w.meta.Odd != "" {
		return
	}
	cannotPull := strings.Contains(w.record.Reason, "ImagePull")
	for _, need := range s.needs(w) {
		at := subject(need.Kind, w.record.Namespace, need.Name)
		// The kubelet pulls without an absent pull secret, and often succeeds.
		required := (!need.Optional || need.Pull && cannotPull) && !w.dormant()
		if need.Name == "" || !required && s.objects[at.Kind][name{at.Namespace, at.Name}] == nil {
			continue
		}
		c := s.refer(at)
		c.users = append(c.users, w)
		config := find[*object.Config](s, at.Kind, at.Namespace, at.Name)
		if config == nil || config.Odd != "" || need.Pull {
			continue
		}
		settings := settingsFor(config, need.Key)
		if need.Key != "" && len(settings) == 0 && required {
			c.lack(w, need.Key)
		}
		for _, setting := range atMost(maxConfigKeys, settings) {
			setting.Name = at.Kind + "/" + at.Name + "/" + setting.Name
			w.record.Config = append(w.record.Config, setting)
		}
	}
	slices.SortFunc(w.record.Config, func(a, b snapshot.Setting) int { return cmp.Compare(a.Name, b.Name) })
	w.record.Config = atMost(maxConfigKeys, slices.Compact(w.record.Config))
}

// settingsFor returns one key's setting, if it is there, or with no key all of them.
func settingsFor(config *object.Config, key string) []snapshot.Setting {
	if key == "" {
		return config.Settings
	}
	if i, found := slices.BinarySearchFunc(config.Settings, key, func(s snapshot.Setting, key string) int { return cmp.Compare(s.Name, key) }); found {
		return config.Settings[i : i+1]
	}
	return nil
}

func (c *connection) lack(w *workload, key string) {
	if c.lacking == nil {
		c.lacking = map[*workload][]string{}
		c.record.Verdict = snapshot.Verdict{Status: snapshot.Degraded, Reason: "MissingKey", Message: c.meta.Kind + " " + c.meta.Name + " has no key " + key}
	}
	c.lacking[w], c.record.MissingKeys = append(c.lacking[w], key), append(c.record.MissingKeys, key)
}

// addBindings lists a binding in the namespace of each service account that it binds and a workload uses.
func (s *survey) addBindings() {
	for _, kind := range []string{"RoleBinding", "ClusterRoleBinding"} {
		for _, binding := range all[*object.Binding](s, kind) {
			for _, bound := range binding.Subjects {
				namespace := cmp.Or(bound.Namespace, binding.Namespace)
				account := s.connected[subject("ServiceAccount", namespace, bound.Name)]
				if account == nil || len(account.users) == 0 {
					continue
				}
				meta := &object.Meta{Kind: kind, Namespace: namespace, Name: binding.Name}
				if binding.Namespace != "" && binding.Namespace != namespace {
					meta.Name = binding.Namespace + ":" + binding.Name
				}
				c := s.connected[subjectOf(meta)]
				if c == nil {
					c = s.add(meta, health.Plain(&binding.Meta))
				}
				c.users = append(c.users, account.users...)
			}
		}
	}
}
