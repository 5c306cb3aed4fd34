// Package journal works out a cluster's changes: from each update that a collector sees, from successive dumps,
// and from what ReplicaSets and managedFields remember of the time before.
package journal

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unique"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/diff"
	"github.com/rollcall/rollcall/shared/model/fair"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	// MaxChanges is how many changes wait for the server. Past it, the objects with the most lose their oldest.
	MaxChanges = 10_000
	// A program that writes the same field chatterWrites times, each within chatterPause of the last, is keeping its books there.
	chatterWrites = 6
	chatterPause  = 15 * time.Minute
	// sameMoment is how far an object's first write may be from its creationTimestamp.
	sameMoment = 2 * time.Second
	// maxWrittenFields is how many fields a manager may own for its last write to name them.
	maxWrittenFields = 5
)

// Journal remembers each object's last state, and the changes that the server does not yet have. It outlasts a gap,
// after which it gives the net changes. The zero Journal is ready, and is guarded by the inventory that uses it.
type Journal struct {
	tracked map[key]*tracked
	// observed are the updates since the last snapshot, which places them and turns them into changes.
	observed []update
	changes  []snapshot.Change
	// surveyed is the time of the last snapshot, and cut that of the last one at which changes were dropped.
	surveyed, cut time.Time
}

// tracked is an object as it was last seen.
type tracked struct {
	version  *diff.Version
	template *object.Template
	uid      string
	// changed is its last write, which an autoscaler or a controller's bookkeeping does not move.
	changed diff.Write
	writes  *snapshot.Writes
	// lastWrite tells of an object that has not changed since it was first seen.
	lastWrite []diff.Edit
	chatter   *chatter

	// listed is where the last snapshot that listed it had it, or zero if none has.
	listed unique.Handle[listing]
}

type listing struct {
	place   snapshot.Place
	service string
}

// key is a Ref in a third of the room, since the objects of one kind and namespace share the rest.
type key struct {
	within unique.Handle[snapshot.Ref]
	name   string
}

func keyOf(ref snapshot.Ref) key {
	return key{unique.Make(ref.GroupKind().Ref(ref.Namespace, "")), ref.Name}
}

func (k key) ref() snapshot.Ref {
	ref := k.within.Value()
	ref.Name = k.name
	return ref
}

// chatter counts the writes in a row to one field.
type chatter struct {
	by, path string
	count    int
	last     time.Time
}

// update is one event of one object. It is a creation or a deletion if it has no edits.
type update struct {
	ref     snapshot.Ref
	tracked *tracked
	at      time.Time
	field   snapshot.Field
	by      string
	// labels place an object that no snapshot has listed.
	labels object.Pairs
	// named are the edits of a workload's template, and paths those of the whole object.
	named, paths []diff.Edit
}

func templateOf(obj object.Object) *object.Template {
	switch typed := obj.(type) {
	case *object.Controller:
		return typed.Template
	case *object.Pod:
		return typed.Template
	}
	return nil
}

// Observe takes an update from a live cluster. With listed, an object that is not known has just been created.
func (j *Journal) Observe(obj object.Object, now time.Time, listed bool) {
	j.observe(obj, time.Time{}, now, listed)
}

// observe compares an object with its last state. A write that is dated before since cannot be the one that changed it.
func (j *Journal) observe(obj object.Object, since, now time.Time, listed bool) *tracked {
	meta := obj.Metadata()
	if meta.Version == nil {
		return nil
	}
	t := j.tracked[keyOf(meta.Ref())]
	if t != nil && t.uid != meta.UID && t.uid != "" && meta.UID != "" && meta.Created.After(since) {
		j.observed = append(j.observed, update{ref: meta.Ref(), tracked: t, at: meta.Created, field: snapshot.DeletedField}, creation(meta, t, now))
	}
	switch {
	case t == nil:
		t = j.track(meta, listed, now)
	case t.version.Same(meta.Version):
		// One copy is enough, and the next edit is told from the times of this one.
		t.version, t.template, t.uid = meta.Version, templateOf(obj), meta.UID
		return t
	default:
		j.compare(t, obj, since, now)
	}
	t.version, t.template, t.uid = meta.Version, templateOf(obj), meta.UID
	return t
}

func later(a, b time.Time) time.Time { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }

// Most objects' last write is one of these, which they share. Its time and writer are those of tracked.changed.
var (
	justCreated = []diff.Edit{{Field: snapshot.SpecField, To: snapshot.CreatedValue}}
	justWritten = []diff.Edit{{Field: snapshot.SpecField, To: snapshot.WrittenValue}}
)

// writesOf is nil for the many objects that have had one writer.
func writesOf(meta *object.Meta) *snapshot.Writes {
	if writes := meta.Version.Writes(); writes != (snapshot.Writes{}) {
		return &writes
	}
	return nil
}

func (j *Journal) track(meta *object.Meta, created bool, now time.Time) *tracked {
	t := &tracked{changed: meta.Version.LastWrite(), writes: writesOf(meta)}
	if j.tracked == nil {
		j.tracked = map[key]*tracked{}
	}
	j.tracked[keyOf(meta.Ref())] = t
	switch write := t.changed; {
	case created:
		j.observed = append(j.observed, creation(meta, t, now))
	case write.At.IsZero():
	case write.At.Sub(meta.Created).Abs() <= sameMoment && meta.Version.Writes().Earlier.IsZero():
		t.lastWrite = justCreated
	default:
		if t.lastWrite = meta.Version.Written(maxWrittenFields); len(t.lastWrite) == 0 {
			t.lastWrite = justWritten
		}
	}
	return t
}

func creation(meta *object.Meta, t *tracked, now time.Time) update {
	u := update{ref: meta.Ref(), tracked: t, at: cmp.Or(meta.Created, now), field: snapshot.CreatedField, labels: meta.Labels}
	if write := meta.Version.LastWrite(); write.At.Sub(meta.Created).Abs() <= sameMoment && meta.Version.Writes().Earlier.IsZero() {
		u.by = write.By
	}
	return u
}

func (j *Journal) compare(t *tracked, obj object.Object, since, now time.Time) {
	meta := obj.Metadata()
	u := update{ref: meta.Ref(), tracked: t, at: now, labels: meta.Labels, paths: diff.Compare(t.version, meta.Version)}
	if len(u.paths) == 0 {
		return
	}
	if template := templateOf(obj); template != nil && t.template != nil {
		u.named = diff.Templates(t.template.PodTemplate, template.PodTemplate, true)
	}
	chatters := t.chatters(u.paths[0], now)
	var last diff.Write
	for i := range u.paths {
		edit := &u.paths[i]
		if edit.At.Before(since) {
			edit.At = time.Time{}
		}
		edit.Automatic = edit.Automatic || chatters
		if at := cmp.Or(edit.At, now); !edit.Automatic && (at.After(last.At) || at.Equal(last.At) && last.By == "") {
			last = diff.Write{By: edit.By, At: at}
		}
	}
	if !last.At.IsZero() {
		t.changed, t.lastWrite = last, nil
	}
	t.writes, j.observed = writesOf(meta), append(j.observed, u)
}

// chatters is true once a program keeps rewriting a hidden value, such as a heartbeat or a report of its own state.
func (t *tracked) chatters(first diff.Edit, now time.Time) bool {
	if first.To != snapshot.ChangedValue || first.By == "helm" || strings.HasPrefix(first.By, "kubectl") {
		return false
	}
	if c := t.chatter; c == nil || c.by != first.By || c.path != first.Subject || now.Sub(c.last) > chatterPause {
		t.chatter = &chatter{by: first.By, path: first.Subject}
	}
	t.chatter.count, t.chatter.last = t.chatter.count+1, now
	return t.chatter.count >= chatterWrites
}

// Remove takes a deletion from a live cluster.
func (j *Journal) Remove(ref snapshot.Ref, now time.Time) {
	if t := j.tracked[keyOf(ref)]; t != nil {
		j.observed = append(j.observed, update{ref: ref, tracked: t, at: now, field: snapshot.DeletedField})
		delete(j.tracked, keyOf(ref))
	}
}

// Cut is when changes were last dropped, or the zero time.
func (j *Journal) Cut() time.Time { return j.cut }

// KnowsNoWriter is true where the objects came without their managedFields.
func (j *Journal) KnowsNoWriter() bool {
	for _, t := range j.tracked {
		if t.version.LastWrite().By != "" {
			return false
		}
	}
	return true
}

// add keeps changes until they are acknowledged.
func (j *Journal) add(changes []snapshot.Change, now time.Time) {
	if j.changes = append(j.changes, changes...); len(j.changes) <= MaxChanges {
		return
	}
	slices.Reverse(j.changes)
	j.changes, j.cut = fair.Take(j.changes, MaxChanges, snapshot.Change.ShareOfCap), now.UTC().Truncate(time.Second)
	slices.Reverse(j.changes)
}

// Forget drops the changes that the snapshot of that time had. Any later snapshot may have added others.
func (j *Journal) Forget(stored time.Time) {
	if stored.Equal(j.surveyed) {
		j.changes = nil
	}
}
