package ownership

import (
	"cmp"
	"strings"

	"github.com/rollcall/rollcall/shared/model/backstage"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Marks is a set of labels or annotations.
type Marks interface {
	Lookup(key string) (value string, ok bool)
}

// Workload is what joining reads of an instance. Instances that agree in all of it join alike, so
// one Workload may stand for many.
type Workload struct {
	Service, Namespace                    string
	Labels, Annotations                   Marks
	NamespaceLabels, NamespaceAnnotations Marks
	// Instances is how many it stands for, which is its weight where workloads disagree.
	Instances int
}

// LabelKeys names the label that a tenant uses for each fact. An empty one means the usual labels.
type LabelKeys struct{ Owner, Tier, Runbook, System string }

// Facts say whom to call about a service, how urgently, and what to read first.
type Facts struct {
	// Owner and System hold references.
	Owner, Tier, Runbook, System snapshot.Fact
}

// or fills in what f lacks.
func (f Facts) or(other Facts) Facts {
	return Facts{cmp.Or(f.Owner, other.Owner), cmp.Or(f.Tier, other.Tier), cmp.Or(f.Runbook, other.Runbook), cmp.Or(f.System, other.System)}
}

// first finds the first key that is set. What a workload says comes before what its namespace says.
func (w Workload) first(keys ...string) snapshot.Fact {
	for _, place := range []struct {
		marks Marks
		name  string
	}{{w.Annotations, "annotation "}, {w.Labels, "label "}, {w.NamespaceAnnotations, "namespace annotation "}, {w.NamespaceLabels, "namespace label "}} {
		for _, key := range keys {
			if value, _ := place.marks.Lookup(key); strings.TrimSpace(value) != "" {
				return snapshot.Fact{Value: strings.TrimSpace(value), From: place.name + key}
			}
		}
	}
	return snapshot.Fact{}
}

// named puts a tenant's own label in the place of the usual ones.
func (w Workload) named(own, tenants string, usual ...string) snapshot.Fact {
	if tenants != "" {
		usual = []string{tenants}
	}
	if own != "" {
		usual = append([]string{own}, usual...)
	}
	return w.first(usual...)
}

// facts are what the workload's labels and annotations imply.
func (w Workload) facts(names LabelKeys) Facts {
	facts := Facts{
		Owner:   w.named(backstage.OwnerKey, names.Owner, "team", "owner"),
		Tier:    w.named(backstage.TierKey, names.Tier),
		Runbook: w.named(backstage.RunbookKey, names.Runbook),
		System:  w.named("", names.System, "app.kubernetes.io/part-of"),
	}
	if label := w.first("tier"); names.Tier == "" && backstage.IsNumberedTier(label.Value) {
		facts.Tier = cmp.Or(facts.Tier, label)
	}
	return facts.normal(backstage.DefaultNamespace)
}

// normal spells facts that came from labels as a descriptor's are spelled.
func (f Facts) normal(namespace string) Facts {
	asRef := func(fact snapshot.Fact, ref backstage.Ref, err error) snapshot.Fact {
		if err != nil {
			return snapshot.Fact{}
		}
		return snapshot.Fact{Value: ref.String(), From: fact.From}
	}
	owner, err := backstage.OwnerRef(f.Owner.Value, namespace)
	f.Owner = asRef(f.Owner, owner, err)
	system, err := backstage.ParseRef(f.System.Value, backstage.System, namespace)
	f.System = asRef(f.System, system, err)
	f.Tier.Value = backstage.Tier(f.Tier.Value)
	return f
}

// describedFacts are a descriptor's own. A label that the tenant names outranks a guess from CODEOWNERS or a file's name.
func describedFacts(e *snapshot.Entity, names LabelKeys) Facts {
	label := func(key string) snapshot.Fact {
		if e.Labels[key] == "" {
			return snapshot.Fact{}
		}
		return snapshot.Fact{Value: e.Labels[key], From: "label " + key}
	}
	labelled := Facts{label(names.Owner), label(names.Tier), label(names.Runbook), label(names.System)}.normal(backstage.SplitRef(e.Ref).Namespace)
	facts := Facts{Owner: e.Owner, Tier: e.Tier, Runbook: e.Runbook}
	if e.System != "" {
		facts.System = snapshot.Fact{Value: e.System, From: "spec.system"}
	}
	if e.Owner.From == backstage.FromCodeOwners {
		facts.Owner = cmp.Or(labelled.Owner, facts.Owner)
	}
	if e.Tier.From != "annotation "+backstage.TierKey {
		facts.Tier = cmp.Or(labelled.Tier, facts.Tier)
	}
	if e.Runbook.From == backstage.FromFileName {
		facts.Runbook = cmp.Or(labelled.Runbook, facts.Runbook)
	}
	facts = facts.or(labelled)
	for _, fact := range facts.all() {
		if fact.Value != "" && fact.From != backstage.FromCodeOwners && fact.From != backstage.FromFileName {
			fact.From = "descriptor " + fact.From
		}
	}
	return facts
}

var factNames = [...]string{"owner", "tier", "runbook", "system"}

// all is in the order of factNames.
func (f *Facts) all() [len(factNames)]*snapshot.Fact {
	return [...]*snapshot.Fact{&f.Owner, &f.Tier, &f.Runbook, &f.System}
}
