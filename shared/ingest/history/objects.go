package history

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/model/diff"
	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// revised is what differs between the stored and the reported records of one object.
type revised struct {
	model snapshot.Change
	// named are the edits of a workload's record, mounted those of the keys that it reads, and paths those of its Spec.
	named, mounted, paths []diff.Edit
	// rolledAt is when a workload's rollout began, if that lies between the snapshots.
	rolledAt time.Time
	// write is the last one, if it lies between the snapshots. It has By only if no other manager's does too.
	write diff.Write
	// written is true if there was a write, whether or not its time is known.
	written bool
	writes  snapshot.Writes
}

func (a *applier) revision(ref snapshot.Ref, model snapshot.Change) *revised {
	if a.revised[ref] == nil {
		a.revised[ref] = &revised{model: model}
	}
	return a.revised[ref]
}

// comparesObjects is false across an upgrade of the collector, which creates and deletes nothing.
func (a *applier) comparesObjects() bool {
	return a.Before != nil && a.Before.About.Sends(snapshot.ObjectTable) && a.After.About.Sends(snapshot.ObjectTable)
}

func (a *applier) objects(ctx context.Context, edits map[string][]byte) error {
	defer a.write(snapshot.ObjectTable, edits)
	if !a.comparesObjects() {
		return nil
	}
	dumped, err := a.dumpedKinds(ctx, snapshot.ObjectTable, edits)
	if err != nil {
		return err
	}
	return eachEdit(ctx, a.records, snapshot.ObjectTable, edits, func(e edit[snapshot.Object]) error {
		o := cmp.Or(e.after, e.before)
		fresh := e.after != nil && !o.Created.IsZero() && a.between(o.Created)
		switch {
		case e.before == nil && !fresh:
			a.unfamiliar[o.Ref()] = true
			// A manifest has no time of creation.
			fresh = o.Created.IsZero() && !a.blindTo(o.Ref()) && (dumped == nil || dumped[o.Ref().GroupKind().String()])
		case e.after == nil && o.Service == "" && !a.blindTo(o.Ref()) && (dumped == nil || dumped[o.Ref().GroupKind().String()]):
			a.observed = append(a.observed, o.Change(a.when(time.Time{}), snapshot.DeletedField))
		case e.before != nil && e.after != nil:
			fresh = fresh && o.Created.After(e.before.Created) && !e.before.Created.IsZero()
			if err := a.compareObjects(e.before, e.after, fresh); err != nil {
				return err
			}
		}
		if fresh {
			a.noteCreation(o, e.before != nil)
		}
		return nil
	})
}

// noteCreation leaves a new workload to its own record, which knows what may only be a stand-in.
func (a *applier) noteCreation(o *snapshot.Object, replaces bool) {
	created := o.Change(a.when(o.Created), snapshot.CreatedField)
	if o.ChangedAt.Sub(o.Created).Abs() <= lag && o.Writes.Earlier.IsZero() {
		created.By, a.creators[o.Ref()] = o.ChangedBy, o.ChangedBy
	}
	if replaces {
		a.observed = append(a.observed, o.Change(created.Time, snapshot.DeletedField))
	}
	if o.Service == "" || replaces {
		a.observed = append(a.observed, created)
	}
}

func (a *applier) compareObjects(before, after *snapshot.Object, replaced bool) (err error) {
	// A workload with no spec was not read, and is known only from what it owns.
	if after.Service != "" && (before.Spec == nil || after.Spec == nil) {
		return nil
	}
	r := revised{writes: after.Writes}
	if string(before.Spec) != string(after.Spec) {
		if r.paths, err = diff.CompareSpecs(before.Spec, after.Spec); err != nil {
			return err
		}
	}
	if after.ChangedAt.After(before.ChangedAt) && a.between(after.ChangedAt) {
		r.write.At, r.written = a.when(after.ChangedAt), true
		if earlier := after.Writes.Earlier; !earlier.After(before.ChangedAt) || !a.between(earlier) {
			r.write.By = after.ChangedBy
		}
	}
	if !r.written {
		// A value is masked from the moment that a Secret is seen to hold it.
		r.paths = slices.DeleteFunc(r.paths, func(e diff.Edit) bool { return strings.Contains(e.From+e.To, redact.Mask) })
	}
	r.written = !replaced && (r.written || before.Writes.Counter != after.Writes.Counter && before.Writes.Counter != "" && after.Writes.Counter != "")
	if r.written || len(r.paths) > 0 {
		r.model = after.Change(a.when(time.Time{}), "")
		a.revised[after.Ref()] = &r
	}
	return nil
}

// observeRevisions runs once all records of each object have been compared.
func (a *applier) observeRevisions() {
	for _, ref := range slices.SortedFunc(maps.Keys(a.revised), snapshot.Ref.Compare) {
		r := a.revised[ref]
		edits := r.paths
		if r.model.Service != "" {
			edits = diff.Merge(r.named, r.paths)
		}
		if len(edits) == 0 && r.written {
			edits = []diff.Edit{{Field: snapshot.SpecField, To: snapshot.ChangedValue}}
		}
		for i := range edits {
			r.attribute(&edits[i])
		}
		for i, edit := range r.mounted {
			kind, rest, _ := strings.Cut(edit.Subject, "/")
			name, _, _ := strings.Cut(rest, "/")
			if config := a.revised[snapshot.Ref{Kind: kind, Namespace: ref.Namespace, Name: name}]; config != nil {
				config.attribute(&r.mounted[i])
			}
		}
		a.observed = append(append(a.observed, diff.Changes(r.model, edits)...), diff.Changes(r.model, r.mounted)...)
	}
}

// attribute relies on this: whoever sets a field comes to own it, and so has a write that is no older.
func (r *revised) attribute(edit *diff.Edit) {
	switch edit.Write = r.write; {
	case edit.Field == snapshot.ReplicasField && r.writes.ScaledBy != "" && r.writes.ScaledBy != r.write.By:
		edit.Write, edit.Automatic = diff.Write{By: r.writes.ScaledBy}, r.writes.Autoscaled
	case edit.Field == snapshot.ReplicasField && r.model.Kind == snapshot.DaemonSet.Kind:
		edit.Write = diff.Write{}
	case edit.To == snapshot.UnsetValue || edit.To == "":
		edit.By = ""
	}
	inTemplate := edit.Field != snapshot.ReplicasField && (edit.Field != snapshot.SpecField || strings.HasPrefix(edit.Subject, diff.TemplatePath))
	if inTemplate && !r.rolledAt.IsZero() {
		edit.At = r.rolledAt
	}
}
