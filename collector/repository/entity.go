package repository

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/model/backstage"
	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	maxDescriptionBytes = 500
	// maxEntityBytes has room for a group of some thousand members.
	maxEntityBytes = 128 << 10
)

// keptAnnotations is an allow-list, because others hold keys: pagerduty.com/integration-key does.
var keptAnnotations = []string{
	backstage.KubernetesIDKey, backstage.KubernetesSelectorKey, backstage.KubernetesNamespaceKey, backstage.ServiceKey,
	backstage.PagerDutyKey, backstage.OpsgenieKey,
}

var mentionsRunbook = regexp.MustCompile(`(?i)(run|play)[-_ ]?book`)

// entity keeps what may be served of a descriptor.
func (d *descriptor) entity(file string) (snapshot.Entity, error) {
	refs := refReader{namespace: d.Metadata.Namespace}
	e := snapshot.Entity{
		Ref:         d.ref().String(),
		Kind:        d.Kind,
		Name:        d.Metadata.Name,
		Title:       cleanLine(string(cmp.Or(d.Metadata.Title, d.Spec.Profile.DisplayName))),
		Description: redact.Text(string(d.Metadata.Description), maxDescriptionBytes),
		Type:        strings.ToLower(cleanLine(string(d.Spec.Type))),
		Lifecycle:   strings.ToLower(cleanLine(string(d.Spec.Lifecycle))),
		Email:       cleanLine(string(d.Spec.Profile.Email)),
		File:        file,
		Tier:        d.tier(),
		Runbook:     d.runbook(),
		SourceURL:   d.sourceURL(),

		System:       refs.one("system", backstage.System, d.Spec.System),
		Domain:       refs.one("domain", backstage.Domain, d.Spec.Domain),
		Parent:       refs.one("parent", d.ref().Kind, cmp.Or(d.Spec.Parent, d.Spec.SubcomponentOf, d.Spec.SubdomainOf)),
		Children:     refs.all("children", backstage.Group, d.Spec.Children),
		Members:      refs.all("members", backstage.User, d.Spec.Members),
		MemberOf:     refs.all("memberOf", backstage.Group, d.Spec.MemberOf, d.related("memberOf")),
		DependsOn:    refs.all("dependsOn", backstage.Component, d.Spec.DependsOn, d.related("dependsOn")),
		DependencyOf: refs.all("dependencyOf", backstage.Component, d.Spec.DependencyOf),
		ProvidesAPIs: refs.all("providesApis", backstage.API, d.Spec.ProvidesAPIs, d.related("providesApi")),
		ConsumesAPIs: refs.all("consumesApis", backstage.API, d.Spec.ConsumesAPIs, d.related("consumesApi")),

		Labels:      keep(d.Metadata.Labels, func(key string) bool { return !redact.SecretName(key) }),
		Annotations: keep(d.Metadata.Annotations, func(key string) bool { return slices.Contains(keptAnnotations, key) }),
	}
	if refs.err != nil {
		return e, refs.err
	}
	if owner := d.owner(); owner.Value != "" {
		ref, err := backstage.OwnerRef(owner.Value, d.Metadata.Namespace)
		if err != nil {
			return e, fmt.Errorf("%s: %w", owner.From, err)
		}
		e.Owner, e.Team = snapshot.Fact{Value: ref.String(), From: owner.From}, ref.Name
	}
	for _, tag := range d.Metadata.Tags {
		e.Tags = append(e.Tags, cleanLine(tag))
	}
	for _, link := range d.Metadata.Links {
		if link.URL != "" {
			e.Links = append(e.Links, snapshot.EntityLink{URL: cleanLink(link.URL), Title: cleanLine(string(link.Title)), Type: cleanLine(string(link.Type))})
		}
	}
	if encoded, err := json.Marshal(e); err != nil || len(encoded) > maxEntityBytes {
		return e, fmt.Errorf("its names, links and references are larger than %d KiB", maxEntityBytes>>10)
	}
	return e, nil
}

func (d *descriptor) annotation(key string) snapshot.Fact {
	return fact(string(d.Metadata.Annotations[key]), "annotation "+key)
}

// fact is the zero Fact for an empty value, so that cmp.Or picks the first that is known.
func fact(value, from string) snapshot.Fact {
	if strings.TrimSpace(value) == "" {
		return snapshot.Fact{}
	}
	return snapshot.Fact{Value: value, From: from}
}

func (d *descriptor) owner() snapshot.Fact {
	owner := cmp.Or(d.annotation(backstage.OwnerKey), fact(d.Spec.Owner, "spec.owner"))
	if related := d.related("ownedBy"); owner.Value == "" && len(related) > 0 {
		owner = fact(related[0], "relation ownedBy")
	}
	owner.Value = cleanLine(owner.Value)
	return owner
}

func (d *descriptor) tier() snapshot.Fact {
	tier := cmp.Or(d.annotation(backstage.TierKey), fact(string(d.Spec.Tier), "spec.tier"))
	if label := string(d.Metadata.Labels["tier"]); backstage.IsNumberedTier(label) {
		tier = cmp.Or(tier, fact(label, "label tier"))
	}
	for _, tag := range d.Metadata.Tags {
		if strings.HasPrefix(strings.ToLower(tag), "tier") && backstage.IsNumberedTier(tag) {
			tier = cmp.Or(tier, fact(tag, "tag"))
		}
	}
	tier.Value = backstage.Tier(cleanLine(tier.Value))
	return tier
}

func (d *descriptor) runbook() snapshot.Fact {
	runbook := d.annotation(backstage.RunbookKey)
	for _, link := range d.Metadata.Links {
		if mentionsRunbook.MatchString(string(link.Type + " " + link.Title)) {
			runbook = cmp.Or(runbook, fact(link.URL, "metadata.links"))
		}
	}
	runbook.Value = cleanLink(runbook.Value)
	return runbook
}

func (d *descriptor) sourceURL() string {
	for _, key := range []string{"backstage.io/source-location", "backstage.io/managed-by-location"} {
		if location, ok := strings.CutPrefix(string(d.Metadata.Annotations[key]), "url:"); ok {
			remote, _ := backstage.SplitFileURL(location)
			return redact.URL(remote)
		}
	}
	return ""
}

func keep(all map[string]prose, wanted func(key string) bool) map[string]string {
	var kept map[string]string
	for key, value := range all {
		if wanted(key) {
			if kept == nil {
				kept = map[string]string{}
			}
			kept[cleanLine(key)] = cleanLine(string(value))
		}
	}
	return kept
}

// refReader spells references in full, and remembers the first that it could not read.
type refReader struct {
	namespace string
	err       error
}

func (r *refReader) one(field, defaultKind, text string) string {
	if text = cleanLine(text); text == "" {
		return ""
	}
	ref, err := backstage.ParseRef(text, defaultKind, r.namespace)
	if err != nil {
		r.err = cmp.Or(r.err, fmt.Errorf("spec.%s: %w", field, err))
		return ""
	}
	return ref.String()
}

func (r *refReader) all(field, defaultKind string, lists ...list) []string {
	var refs []string
	for _, text := range slices.Concat(lists...) {
		if ref := r.one(field, defaultKind, text); ref != "" {
			refs = append(refs, ref)
		}
	}
	slices.Sort(refs)
	return slices.Compact(refs)
}
