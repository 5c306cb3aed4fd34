package object

import (
	"hash/maphash"
	"maps"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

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
	needs     internTable[[]Need]
	security  internTable[*snapshot.Security]
	templates internTable[*Template]
}

func (d *Decoder) decodeSharedString(dec *jsontext.Decoder, s *string) error {
	err := decodeString(dec, s)
	*s = d.interned.strings.share(*s, maphash.String(internSeed, *s), func(a, b string) bool { return a == b })
	return err
}

func (s *interner) shareLabels(labels map[string]string) map[string]string {
	if len(labels) == 0 {
		return labels
	}
	return s.labels.share(labels, hashLabels(labels), maps.Equal)
}

func hashLabels(labels map[string]string) (hash uint64) {
	for key, value := range labels {
		hash += maphash.Comparable(internSeed, [2]string{key, value})
	}
	return hash
}

func (s *interner) shareTemplate(t *Template) *Template {
	if t.Security != nil {
		t.Security = s.security.share(t.Security, hashSecurity(t.Security), func(a, b *snapshot.Security) bool { return reflect.DeepEqual(a, b) })
	}
	var hash uint64
	for _, need := range t.Needs {
		hash += maphash.Comparable(internSeed, need)
	}
	t.Labels, t.Needs = s.shareLabels(t.Labels), s.needs.share(slices.Clip(t.Needs), hash, slices.Equal)
	return s.templates.share(t, hash+hashLabels(t.Labels), func(a, b *Template) bool { return reflect.DeepEqual(a, b) })
}

func hashSecurity(s *snapshot.Security) (hash uint64) {
	for _, name := range slices.AppendSeq(slices.Clip(s.Violations), maps.Keys(s.Containers)) {
		hash += maphash.String(internSeed, name)
	}
	return hash
}
