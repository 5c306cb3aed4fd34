package diff

import (
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// maxWrites is how many managers an owners mask can tell apart. The API server keeps about ten.
	maxWrites  = 64
	maxManager = 128
)

// Write is one entry of metadata.managedFields.
type Write struct {
	// By is the name that the client chose for itself.
	By string
	// At is one time for all of the entry's fields. A write to the scale subresource may have none.
	At time.Time

	applied, scale bool
	// controller is true for a manager that writes the object's status, and of the rest only metadata.
	controller bool
}

// autoscaled is true for a write to the scale subresource by a controller. k3s gives its own name to those that it embeds.
func (w Write) autoscaled() bool {
	return w.scale && (w.By == "kube-controller-manager" || w.By == "k3s" || strings.HasPrefix(w.By, "keda") || strings.Contains(w.By, "autoscaler"))
}

type managedFieldsEntry struct {
	Manager, Operation, Subresource, Time string
	FieldsV1                              jsontext.Value
}

// markOwners notes in the tree who owns what, and returns the writes that its masks refer to.
func markOwners(root *node, entries []managedFieldsEntry) []Write {
	var writes []Write
	for _, entry := range entries {
		if entry.Subresource == "status" || len(writes) == maxWrites {
			continue
		}
		bit := uint64(1) << len(writes)
		if fields, _, err := parse(newDecoder(entry.FieldsV1)); err == nil && len(fields.children) > 0 {
			if mark(root, &fields, bit); root.ownersWithin()&bit == 0 {
				continue
			}
		}
		write := Write{By: describeName(entry.Manager, true).masked, applied: entry.Operation == "Apply", scale: entry.Subresource == "scale"}
		write.By = strings.ToValidUTF8(write.By[:min(len(write.By), maxManager)], "")
		if at, err := time.Parse(time.RFC3339, entry.Time); err == nil {
			write.At = at.UTC()
		}
		write.controller = !strings.HasPrefix(entry.Manager, "kubectl") &&
			slices.ContainsFunc(entries, func(e managedFieldsEntry) bool { return e.Manager == entry.Manager && e.Subresource == "status" }) &&
			!slices.ContainsFunc(root.children, func(top node) bool { return top.name != "metadata" && top.ownersWithin()&bit != 0 })
		writes = append(writes, write)
	}
	return writes
}

// mark follows a set of fields in the form of https://kep.k8s.io/555: "f:name" is a field, "k:{…}" the element
// with those keys, "v:…" a value in a set, and a member with nothing under it is owned whole.
func mark(n, fields *node, bit uint64) {
	if len(fields.children) == 0 {
		n.owners |= bit
	}
	for i := range fields.children {
		member := &fields.children[i]
		var owned *node
		switch form, name, _ := strings.Cut(member.name, ":"); form {
		case "f":
			owned = n.child(name)
		case "k":
			owned = elementWith(n, name)
		case "v":
			n.owners |= bit
		}
		if owned != nil {
			mark(owned, member, bit)
		}
	}
}

// elementWith lets an element lack a key, as a port may its protocol.
func elementWith(list *node, keysJSON string) *node {
	keys, _, err := parse(newDecoder([]byte(keysJSON)))
	if err != nil || list.shape != listShape {
		return nil
	}
	for i := range list.children {
		differs := func(key node) bool {
			value := list.children[i].child(key.name)
			return value != nil && value.value != key.value
		}
		if !slices.ContainsFunc(keys.children, differs) {
			return &list.children[i]
		}
	}
	return nil
}

// advancedSince has a bit for each write whose time is later than it was in an earlier version.
func (v *Version) advancedSince(before *Version) (advanced uint64) {
	for i, write := range v.writes {
		known := func(old Write) bool {
			return old.By == write.By && old.applied == write.applied && old.scale == write.scale && !write.At.After(old.At)
		}
		if !write.At.IsZero() && !slices.ContainsFunc(before.writes, known) {
			advanced |= 1 << i
		}
	}
	return advanced
}

// only is the write in a mask that has just one.
func (v *Version) only(mask uint64) (Write, bool) {
	if bits.OnesCount64(mask) != 1 {
		return Write{}, false
	}
	return v.writes[bits.TrailingZeros64(mask)], true
}

// last is the index of the newest write, or -1. Of two in one second, a person's comes before the control plane's answer to it.
func (v *Version) last() int {
	last := -1
	for i, write := range v.writes {
		if write.At.IsZero() || write.controller || write.autoscaled() {
			continue
		}
		if last < 0 || write.At.After(v.writes[last].At) || write.At.Equal(v.writes[last].At) && write.By != "kube-controller-manager" {
			last = i
		}
	}
	return last
}
