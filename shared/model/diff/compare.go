package diff

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Edit is one field that differs between two states of an object.
type Edit struct {
	Field snapshot.Field
	// Subject is a path such as spec.ports[http].targetPort, unless Field says more than spec.
	Subject  string
	From, To string
	// Write has By only where ownership shows it, and At only if its time advanced.
	Write
	// Automatic is true for an autoscaler's step.
	Automatic bool
}

// Compare lists what differs between two versions, in the order of their paths.
func Compare(before, after *Version) []Edit {
	if before.Same(after) {
		return nil
	}
	advanced := after.advancedSince(before)
	var edits []Edit
	for _, d := range differences(before.tree(), after.tree()) {
		edit, owners := d.edit(), d.owners
		if owners&advanced != 0 || d.after == nil {
			owners &= advanced
		}
		edit.Write, _ = after.only(owners)
		if edit.controller && strings.HasPrefix(d.path, "metadata.annotations") {
			continue
		}
		if edit.Automatic = edit.autoscaled(); owners&advanced == 0 {
			// A removal names nobody, but it has the time of the one write that there was.
			write, _ := after.only(advanced)
			if edit.At = write.At; d.after != nil {
				edit.At = time.Time{}
			}
		}
		edits = append(edits, edit)
	}
	return edits
}

// CompareSpecs lists what differs between two results of Version.Spec. It cannot see a hidden value change.
func CompareSpecs(before, after json.RawMessage) ([]Edit, error) {
	was, wasErr := parseSpec(before)
	is, isErr := parseSpec(after)
	if err := cmp.Or(wasErr, isErr); err != nil {
		return nil, err
	}
	var edits []Edit
	for _, d := range differences(was, is) {
		edits = append(edits, d.edit())
	}
	return edits, nil
}

// difference is a field's two values, of which one may be nil.
type difference struct {
	path          string
	before, after *node
	owners        uint64
}

func (d difference) edit() Edit {
	edit := Edit{Field: snapshot.SpecField, Subject: d.path, From: show(d.before), To: show(d.after)}
	if edit.From == edit.To {
		edit.To = snapshot.ChangedValue
	}
	return edit
}

type comparison []difference

func differences(before, after *node) []difference {
	var c comparison
	c.values(difference{before: before, after: after})
	return c
}

// maxSpelledOut is how many nodes a part that comes or goes may have, and still be told field by field.
const maxSpelledOut = 6

// values takes in d.owners those of the nearest enclosing value that is owned whole.
func (c *comparison) values(d difference) {
	if d.before != nil && d.after != nil && d.before.digest == d.after.digest {
		return
	}
	if d.after != nil && ownedWhole(d.after) {
		d.owners = d.after.owners
	}
	either := cmp.Or(d.after, d.before)
	was, is := cmp.Or(d.before, &node{shape: either.shape}), cmp.Or(d.after, &node{shape: either.shape})
	both := d.before != nil && d.after != nil
	switch {
	case was.shape != is.shape || len(was.children)+len(is.children) == 0:
	case is.shape == objectShape && (both || either.name != "" && (either.size() <= maxSpelledOut || holdsKeys(either))):
		c.fields(d, was, is)
		return
	case is.shape == listShape && (!was.scalars() || !is.scalars()):
		// In a list with no keys, such as a route's rules, the order counts too.
		found := len(*c)
		if c.elements(d, was, is); len(*c) > found || listKey(was, is) != "" {
			return
		}
	}
	if d.after != nil {
		d.owners = cmp.Or(d.after.ownersWithin(), d.owners)
	}
	*c = append(*c, d)
}

func holdsKeys(n *node) bool { return n.name == "metadata" || isMapKey(n.name, n.children[0].name) }

func (c *comparison) fields(d difference, was, is *node) {
	parent := cmp.Or(d.after, d.before)
	var names []string
	for _, field := range slices.Concat(was.children, is.children) {
		names = append(names, field.name)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		before, after := was.child(name), is.child(name)
		c.values(difference{childPath(d.path, parent, cmp.Or(after, before), "", 0), before, after, d.owners})
	}
}

// elements matches by key. With none, it sets aside the elements that are in both lists and pairs the rest in order,
// so that one which is put in front does not seem to change all the others.
func (c *comparison) elements(d difference, was, is *node) {
	key := listKey(was, is)
	identity := func(element *node) uint64 {
		if key == "" {
			return element.digest
		}
		return element.child(key).digest
	}
	waiting := map[uint64][]int{}
	for i := range was.children {
		id := identity(&was.children[i])
		waiting[id] = append(waiting[id], i)
	}
	partners, taken := make([]*node, len(is.children)), make([]bool, len(was.children))
	for i := range is.children {
		if id := identity(&is.children[i]); len(waiting[id]) > 0 {
			partners[i], taken[waiting[id][0]], waiting[id] = &was.children[waiting[id][0]], true, waiting[id][1:]
		}
	}
	next := 0
	for i := range is.children {
		for ; key == "" && partners[i] == nil && next < len(taken); next++ {
			if !taken[next] {
				partners[i], taken[next] = &was.children[next], true
			}
		}
		c.values(difference{childPath(d.path, is, &is.children[i], key, i), partners[i], &is.children[i], d.owners})
	}
	for i := range was.children {
		if !taken[i] {
			c.values(difference{childPath(d.path, was, &was.children[i], key, i), &was.children[i], nil, d.owners})
		}
	}
}

// listKeys are the fields that Kubernetes' lists are keyed by, the likeliest first.
var listKeys = []string{"name", "mountPath", "containerPort", "port", "host", "key", "type"}

// listKey is the first of listKeys that is shown in every element, and tells apart those of each list.
func listKey(was, is *node) string {
	identifies := func(list *node, key string) bool {
		seen := map[string]bool{"": true}
		for i := range list.children {
			value := list.children[i].child(key).text()
			if seen[value] {
				return false
			}
			seen[value] = true
		}
		return true
	}
	for _, key := range listKeys {
		if is.shape == listShape && identifies(was, key) && identifies(is, key) {
			return key
		}
	}
	return ""
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// childPath needs key and index only in a list.
func childPath(path string, parent, child *node, key string, index int) string {
	switch {
	case parent.shape == listShape && key == "":
		return path + "[" + strconv.Itoa(index) + "]"
	case parent.shape == listShape:
		return path + "[" + child.child(key).value + "]"
	case isMapKey(parent.name, child.name) || !identifier.MatchString(child.name):
		return path + "[" + child.name + "]"
	}
	return strings.TrimPrefix(path+"."+child.name, ".")
}

// MaxEdits is how many fields of one object are named at one time, as when a large ConfigMap is mounted.
const MaxEdits = 20

// Changes gives edits as changes like model, which has the time for those that have none.
// Past MaxEdits settings or paths, the rest of each are counted.
func Changes(model snapshot.Change, edits []Edit) []snapshot.Change {
	var changes []snapshot.Change
	counts := map[snapshot.Field]int{}
	for _, edit := range edits {
		if edit.Field == snapshot.ConfigField || edit.Field == snapshot.SpecField {
			if counts[edit.Field]++; counts[edit.Field] > MaxEdits {
				continue
			}
		}
		change := model
		change.Field, change.Subject, change.From, change.To = edit.Field, edit.Subject, edit.From, edit.To
		change.Time, change.By, change.Automatic = cmp.Or(edit.At, model.Time), edit.By, edit.Automatic
		changes = append(changes, change)
	}
	for _, field := range []snapshot.Field{snapshot.ConfigField, snapshot.SpecField} {
		if more := counts[field] - MaxEdits; more > 0 {
			rest := model
			first := changes[slices.IndexFunc(changes, func(c snapshot.Change) bool { return c.Field == field })]
			rest.Time, rest.Field, rest.Subject = first.Time, field, strconv.Itoa(more)+" more"
			changes = append(changes, rest)
		}
	}
	return changes
}
