package diff

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	// maxNodes bounds a Version. The deepest levels of a larger object are each one hidden value.
	maxNodes = 1000
	// keptDepth levels are kept whatever their size, so that the keys of a ConfigMap always are.
	keptDepth = 2
)

// Version is one state of an object, without its status and its controllers' bookkeeping. It never changes.
type Version struct {
	packed []byte
	digest uint64
	writes []Write
	// counter stands in for the times of writes where managedFields were left out.
	counter string
}

type metadata struct {
	Labels, Annotations, Generation, ResourceVersion jsontext.Value
	ManagedFields                                    []managedFieldsEntry
}

var lenient = json.JoinOptions(
	json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true),
	jsonv1.ReportErrorsWithLegacySemantics(true),
)

// Read takes an object's JSON. It gives nil for anything else.
func Read(raw []byte, allow *AllowList) *Version {
	root, meta, hasStatus, err := parseObject(raw)
	if err != nil {
		return nil
	}
	dropBookkeeping(&root)
	dropBinding(root.child("spec"))
	v := &Version{writes: markOwners(&root, meta.ManagedFields)}
	if len(meta.ManagedFields) == 0 {
		// The resourceVersion of an object with a status moves without anyone's writing it.
		if v.counter = wholeNumber(meta.Generation); v.counter == "" && !hasStatus {
			v.counter = wholeNumber(meta.ResourceVersion)
		}
	}
	redactTree(&root, clearance{list: allow})
	for depth := maxDepth; depth >= keptDepth && root.size() > maxNodes; depth-- {
		foldBelow(&root, depth)
	}
	v.packed, v.digest = bytes.Clone(pack(make([]byte, 0, 1024), &root)), root.digest
	return v
}

func wholeNumber(value jsontext.Value) string {
	const longest = 20
	if digits := strings.Trim(string(value), `"`); len(digits) <= longest && strings.Trim(digits, "0123456789") == "" {
		return digits
	}
	return ""
}

func parseObject(raw []byte) (root node, meta metadata, hasStatus bool, err error) {
	root.shape = objectShape
	dec := newDecoder(raw)
	if _, err = dec.ReadToken(); err != nil {
		return root, meta, false, err
	}
	for dec.PeekKind() == '"' && err == nil {
		var token jsontext.Token
		if token, err = dec.ReadToken(); err != nil {
			break
		}
		switch name := token.String(); {
		case isPassedOver(name):
			hasStatus = hasStatus || strings.EqualFold(name, "status")
			err = dec.SkipValue()
		case strings.EqualFold(name, "metadata"):
			var value jsontext.Value
			value, err = dec.ReadValue()
			_ = json.Unmarshal(value, &meta, lenient) // What has another shape is left out.
		default:
			// The allow-list must know the field however a person has typed it.
			err = root.parseField(strings.ToLower(name[:min(1, len(name))])+name[min(1, len(name)):], dec)
		}
	}
	marks := node{name: "metadata", shape: objectShape}
	for _, field := range []struct {
		name  string
		value jsontext.Value
	}{{"annotations", meta.Annotations}, {"labels", meta.Labels}} {
		if len(field.value) > 0 {
			err = cmp.Or(err, marks.parseField(field.name, newDecoder(field.value)))
		}
	}
	root.children = append(root.children, marks)
	root.sortChildren()
	return root, meta, hasStatus, err
}

func (n *node) parseField(name string, dec *jsontext.Decoder) error {
	field, present, err := parse(dec)
	if field.name = name; present {
		n.children = append(n.children, field)
	}
	return err
}

func foldBelow(n *node, depth int) {
	if depth == 0 && n.composite() {
		n.hide()
	}
	for i := range n.children {
		foldBelow(&n.children[i], depth-1)
	}
}

func (v *Version) tree() *node {
	packed := unpacker(v.packed)
	return new(packed.node())
}

// Same reports whether nothing that is compared differs between two versions.
func (v *Version) Same(other *Version) bool { return v.digest == other.digest }

// LastWrite is the newest write that has a time, or the zero Write.
func (v *Version) LastWrite() Write {
	if last := v.last(); last >= 0 {
		return v.writes[last]
	}
	return Write{}
}

// Writes is what ingest needs, beside LastWrite, to say who changed an object while no collector watched.
func (v *Version) Writes() snapshot.Writes {
	writes, last := snapshot.Writes{Counter: v.counter}, v.last()
	for i, write := range v.writes {
		if write.scale {
			writes.ScaledBy, writes.Autoscaled = write.By, write.autoscaled()
		}
		if i != last && !write.controller && !write.autoscaled() && write.At.After(writes.Earlier) {
			writes.Earlier = write.At
		}
	}
	return writes
}

// Written lists the fields that the last writer owns, if they are at most limit. Its last write set one or more of them.
func (v *Version) Written(limit int) []Edit {
	last := v.last()
	if last < 0 {
		return nil
	}
	var edits []Edit
	var walk func(n *node, path string)
	walk = func(n *node, path string) {
		// Whoever made a map goes on owning it, whatever others put in it.
		if n.owners&(1<<last) != 0 && ownedWhole(n) {
			edits = append(edits, Edit{Field: snapshot.SpecField, Subject: path, To: show(n), Write: v.writes[last]})
			return
		}
		key := listKey(n, n)
		for i := range n.children {
			if child := &n.children[i]; len(edits) <= limit && child.ownersWithin()&(1<<last) != 0 {
				walk(child, childPath(path, n, child, key, i))
			}
		}
	}
	if walk(v.tree(), ""); len(edits) > limit {
		return nil
	}
	return edits
}

// ownedWhole is true for a scalar, and for a list or map that is only ever replaced as one value.
func ownedWhole(n *node) bool {
	for i := range n.children {
		if n.children[i].ownersWithin() != 0 {
			return false
		}
	}
	return n.owners != 0
}
