package ownership

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/rollcall/rollcall/shared/model/backstage"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// The ways that a workload is joined to an entity, the strongest first.
const (
	ByKubernetesID = "kubernetes-id"
	BySelector     = "label-selector"
	ByServiceKey   = "service key"
)

// joins finds the described entities that claim a workload, without trying each in turn.
type joins struct {
	byID, byService map[string][]*Entity
	// selectors holds each under a label that it demands, and under the zero label if it demands none.
	selectors    map[label][]selector
	selectorKeys []string
}

type label struct{ key, value string }

type selector struct {
	labels.Selector
	entity *Entity
}

func newJoins(described []*Entity) *joins {
	j := &joins{byID: map[string][]*Entity{}, byService: map[string][]*Entity{}, selectors: map[label][]selector{}}
	for _, entity := range described {
		annotations := entity.Descriptor.Annotations
		// As in Backstage, an entity's selector takes the place of its id.
		text := annotations[backstage.KubernetesSelectorKey]
		selects := text != "" && j.addSelector(text, entity)
		if id := annotations[backstage.KubernetesIDKey]; id != "" && !selects {
			j.byID[id] = append(j.byID[id], entity)
		}
		if service := strings.ToLower(annotations[backstage.ServiceKey]); service != "" {
			j.byService[service] = append(j.byService[service], entity)
		}
		if entity.Ref.Kind == backstage.Component || entity.Ref.Kind == backstage.Resource {
			j.byService[entity.Ref.Name] = append(j.byService[entity.Ref.Name], entity)
		}
	}
	slices.Sort(j.selectorKeys)
	j.selectorKeys = slices.Compact(j.selectorKeys)
	return j
}

func (j *joins) addSelector(text string, entity *Entity) (added bool) {
	parsed, err := labels.Parse(text)
	if err != nil {
		entity.report(snapshot.InvalidDescriptor, "the label selector of %s cannot be read: %v", entity.ID(), err)
		return false
	}
	// Of the labels that it demands, the one that the fewest others demand narrows the search most.
	var rarest label
	requirements, _ := parsed.Requirements()
	for _, requirement := range requirements {
		if op := requirement.Operator(); op == selection.Equals || op == selection.DoubleEquals {
			demanded := label{requirement.Key(), requirement.ValuesUnsorted()[0]}
			if rarest.key == "" || len(j.selectors[demanded]) < len(j.selectors[rarest]) {
				rarest = demanded
			}
		}
	}
	j.selectors[rarest] = append(j.selectors[rarest], selector{parsed, entity})
	j.selectorKeys = append(j.selectorKeys, rarest.key)
	return true
}

// selectable adapts Marks to Kubernetes' selectors.
type selectable struct{ Marks }

func (s selectable) Has(key string) bool {
	_, ok := s.Lookup(key)
	return ok
}

func (s selectable) Get(key string) string {
	value, _ := s.Lookup(key)
	return value
}

func (j *joins) selected(w Workload) []*Entity {
	var found []*Entity
	marks := selectable{w.Labels}
	for _, key := range j.selectorKeys {
		for _, s := range j.selectors[label{key, marks.Get(key)}] {
			if s.Matches(marks) {
				found = append(found, s.entity)
			}
		}
	}
	slices.SortFunc(found, compareEntities)
	return found
}

// admitted drops the entities whose kubernetes-namespace annotation rules the workload out.
func admitted(entities []*Entity, w Workload) []*Entity {
	return slices.DeleteFunc(slices.Clone(entities), func(e *Entity) bool {
		namespace := e.Descriptor.Annotations[backstage.KubernetesNamespaceKey]
		return namespace != "" && namespace != w.Namespace
	})
}

// likeliest picks the service among entities that claim a workload: the one of its name, then of its
// namespace, then of the default namespace. A system or a team that claims it is not its service.
func likeliest(entities []*Entity, w Workload) *Entity {
	var best *Entity
	bestRank := -1
	for _, e := range entities {
		rank := 0
		for _, sign := range []bool{strings.EqualFold(e.Ref.Name, w.Service), e.Ref.Namespace == w.Namespace, e.Ref.Namespace == backstage.DefaultNamespace} {
			if rank *= 2; sign {
				rank++
			}
		}
		if (e.Ref.Kind == backstage.Component || e.Ref.Kind == backstage.Resource) && rank > bestRank {
			best, bestRank = e, rank
		}
	}
	return best
}

func (d *Directory) join(j *joins, index int, w Workload, own Facts) {
	service := strings.ToLower(w.Service)
	id, _ := w.Labels.Lookup(backstage.KubernetesIDKey)
	if id == "" {
		id, _ = w.Annotations.Lookup(backstage.KubernetesIDKey)
	}
	byID, selected := admitted(j.byID[id], w), admitted(j.selected(w), w)

	var member Membership
	if member.Entity, member.JoinedBy = likeliest(byID, w), ByKubernetesID; member.Entity == nil {
		member.Entity, member.JoinedBy = likeliest(selected, w), BySelector
	}
	if member.Entity == nil {
		member.Entity, member.JoinedBy = likeliest(admitted(j.byService[service], w), w), ByServiceKey
	}
	if member.Entity == nil {
		ref := backstage.Ref{Kind: backstage.Component, Namespace: backstage.DefaultNamespace, Name: service}
		if taken := d.byRef[ref]; taken != nil && taken.Descriptor != nil {
			// Its namesake's descriptor is for another namespace.
			ref.Namespace = w.Namespace
		}
		member.Entity = d.infer(ref)
	}
	member.Facts = member.Entity.or(own)
	d.Members[index] = member

	for _, entity := range slices.Concat(byID, selected, []*Entity{member.Entity}) {
		if !slices.Contains(entity.Workloads[max(0, len(entity.Workloads)-1):], index) {
			entity.Workloads = append(entity.Workloads, index)
		}
	}
	for _, named := range [][2]snapshot.Fact{{member.Entity.Owner, own.Owner}, {member.Entity.System, own.System}} {
		if described, labelled := named[0], named[1]; labelled.Value != "" && cmp.Or(described.Value, labelled.Value) == labelled.Value {
			d.infer(backstage.SplitRef(labelled.Value))
		}
	}
}
