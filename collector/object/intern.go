package object

import (
	"hash/maphash"
	"maps"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// internSlots bounds what sharing can keep alive of objects that are gone.
const internSlots = 1 << 13

var internSeed = maphash.MakeSeed()

// internTable remembers the last value of each hash, so that equal values can be one value.
type internTable[T any] [internSlots]T

func (s *internTable[T]) share(value T, hash uint64, equal func(a, b T) bool) T {
	slot := &s[hash%internSlots]
	if !equal(*slot, value) {
		*slot = value
	}
	return *slot
}

// interner halves what a cluster takes: the pods of a workload repeat its template, and most of its
// objects repeat its labels. Nothing that has been shared may be changed.
type interner struct {
	strings   internTable[string]
	labels    internTable[map[string]string]
	pairs     internTable[Pairs]
	secrets   internTable[[]redact.Fingerprint]
	statuses  internTable[*ControllerStatus]
	needs     internTable[[]Need]
	security  internTable[*snapshot.Security]
	settings  internTable[[]snapshot.Setting]
	ports     internTable[map[string]int]
	templates internTable[*Template]
}

func (d *Decoder) decodeSharedString(dec *jsontext.Decoder, s *string) error {
	err := decodeString(dec, s)
	*s = d.interned.strings.share(*s, maphash.String(internSeed, *s), func(a, b string) bool { return a == b })
	return err
}

func (s *interner) shareLabels(labels map[string]string) map[string]string {
	return shareMap(&s.labels, labels)
}

func shareMap[V comparable](table *internTable[map[string]V], m map[string]V) map[string]V {
	if len(m) == 0 {
		return m
	}
	return table.share(m, hashMap(m), maps.Equal)
}

func hashMap[V comparable](m map[string]V) (hash uint64) {
	for key, value := range m {
		hash += maphash.String(internSeed, key) ^ maphash.Comparable(internSeed, value)
	}
	return hash
}

func shareList[L ~[]T, T comparable](table *internTable[L], list L) L {
	if len(list) == 0 {
		return list
	}
	return table.share(slices.Clip(list), hashList(list), slices.Equal)
}

func hashList[T comparable](list []T) (hash uint64) {
	for _, item := range list {
		hash += maphash.Comparable(internSeed, item)
	}
	return hash
}

// shareStatus is for the ReplicaSets that are kept for a rollback, which all say the same.
func (s *interner) shareStatus(status *ControllerStatus) *ControllerStatus {
	if len(status.Conditions) > 0 {
		return status // their times are its own
	}
	hash := maphash.String(internSeed, status.ObservedGeneration) + maphash.Comparable(internSeed, status.Replicas)
	return s.statuses.share(status, hash, func(a, b *ControllerStatus) bool { return reflect.DeepEqual(a, b) })
}

func (s *interner) shareTemplate(t *Template) *Template {
	if t.Security != nil {
		t.Security = s.security.share(t.Security, hashList(t.Security.Violations)+hashList(slices.Collect(maps.Keys(t.Security.Containers))), func(a, b *snapshot.Security) bool { return reflect.DeepEqual(a, b) })
	}
	// The revisions of a workload mostly differ in their image alone.
	for i := range t.Containers {
		c := &t.Containers[i]
		c.Env, c.Args = shareList(&s.settings, c.Env), shareList(&s.settings, c.Args)
	}
	t.Labels, t.NamedPorts, t.Needs = s.shareLabels(t.Labels), shareMap(&s.ports, t.NamedPorts), shareList(&s.needs, t.Needs)
	return s.templates.share(t, hashList(t.Needs)+hashMap(t.Labels), func(a, b *Template) bool { return reflect.DeepEqual(a, b) })
}
