package diff

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	// maxSpec bounds an object's record. The deepest levels of a larger one are shown as hidden.
	maxSpec = 16 << 10
	// maxShown bounds a value in a change.
	maxShown = 300
)

// Spec is the object's JSON with what may not leave replaced by "(hidden)". It is nil if there is nothing to show.
func (v *Version) Spec() json.RawMessage {
	root := v.tree()
	if marks := root.child("metadata"); marks != nil {
		marks.children = slices.DeleteFunc(marks.children, func(n node) bool { return n.name == "annotations" })
	}
	root.children = slices.DeleteFunc(root.children, func(top node) bool {
		if top.name == "metadata" {
			return len(top.children) == 0
		}
		return top.name != "spec" && !holdsData(top.name) && allHidden(&top)
	})
	if len(root.children) == 0 {
		return nil
	}
	for i := range root.children {
		// The names of keys and labels leave. Those of other hidden fields would say little, at length.
		if top := &root.children[i]; !holdsData(top.name) && top.name != "metadata" {
			for j := range top.children {
				collapse(&top.children[j])
			}
		}
	}
	spec := appendJSON(nil, root)
	for depth := maxDepth; depth > 0 && len(spec) > maxSpec; depth-- {
		foldBelow(root, depth)
		spec = appendJSON(spec[:0], root)
	}
	return slices.Clone(spec)
}

// collapse makes one hidden value of a part in which all is hidden.
func collapse(n *node) {
	hidden := len(n.children) > 0
	for i := range n.children {
		collapse(&n.children[i])
		hidden = hidden && n.children[i].shape == hiddenShape
	}
	if hidden {
		n.hide()
	}
}

func appendJSON(to []byte, n *node) []byte {
	switch n.shape {
	case literalShape:
		return append(to, n.value...)
	case textShape:
		return appendQuoted(to, n.value)
	case hiddenShape:
		return appendQuoted(to, snapshot.HiddenValue)
	case objectShape, listShape:
	}
	brackets := "{}"
	if n.shape == listShape {
		brackets = "[]"
	}
	to = append(to, brackets[0])
	for i := range n.children {
		if i > 0 {
			to = append(to, ',')
		}
		if n.shape == objectShape {
			to = append(appendQuoted(to, n.children[i].name), ':')
		}
		to = appendJSON(to, &n.children[i])
	}
	return append(to, brackets[1])
}

func appendQuoted(to []byte, text string) []byte {
	to, _ = jsontext.AppendQuote(to, text) // It fails only on invalid UTF-8, which it also replaces.
	return to
}

// parseSpec reads what Spec wrote. All its hidden values are alike.
func parseSpec(spec json.RawMessage) (*node, error) {
	root := node{shape: objectShape}
	if len(spec) > 0 {
		var err error
		if root, _, err = parse(newDecoder(spec)); err != nil {
			return nil, err
		}
	}
	var restore func(n *node)
	restore = func(n *node) {
		for i := range n.children {
			restore(&n.children[i])
		}
		if n.composite() {
			n.seal()
		} else if n.value == snapshot.HiddenValue {
			n.hide()
		}
	}
	restore(&root)
	return &root, nil
}

// show gives a value as a change has it.
func show(n *node) string {
	switch {
	case n == nil:
		return snapshot.UnsetValue
	case allHidden(n):
		return snapshot.HiddenValue
	case !n.composite():
		return cmp.Or(n.value, `""`)
	}
	text := inFlowStyle(n)
	if n.scalars() {
		text = text[1 : len(text)-1]
	}
	if len(text) > maxShown {
		text = strings.ToValidUTF8(text[:maxShown], "") + "…"
	}
	return text
}

// inFlowStyle writes YAML's {name: http, port: 80}, which unlike JSON needs no escapes in a reply. An ellipsis stands for what is hidden.
func inFlowStyle(n *node) string {
	if !n.composite() {
		return cmp.Or(n.value, `""`)
	}
	var items []string
	for i := range n.children {
		switch child := &n.children[i]; {
		case allHidden(child):
		case n.shape == objectShape:
			items = append(items, child.name+": "+inFlowStyle(child))
		default:
			items = append(items, inFlowStyle(child))
		}
	}
	if len(items) < len(n.children) {
		items = append(items, "…")
	}
	if n.shape == listShape {
		return "[" + strings.Join(items, ", ") + "]"
	}
	return "{" + strings.Join(items, ", ") + "}"
}

func allHidden(n *node) bool {
	return n.shape == hiddenShape || len(n.children) > 0 && !slices.ContainsFunc(n.children, func(c node) bool { return !allHidden(&c) })
}
