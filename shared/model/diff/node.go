// Package diff says what changed between two states of any Kubernetes object, and who changed it.
//
// The collector reads each object into a Version, in which a value that may not leave the cluster is
// only a digest, under a key that never leaves the process. Ingest has the Spec that a Version gave,
// and compares two of those by the same rules.
package diff

import (
	"bytes"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

type shape uint8

const (
	textShape shape = iota
	// literalShape is a number or a boolean.
	literalShape
	// hiddenShape is a value of any size of which only the digest is kept.
	hiddenShape
	objectShape
	listShape
)

// node is a JSON value. An object's children are sorted by name.
type node struct {
	name     string
	shape    shape
	value    string
	children []node
	digest   uint64
	// owners has a bit for each of the Version's writes that owns this very field.
	owners uint64
}

var digestSeed = maphash.MakeSeed()

func digestOf(value string) uint64 { return maphash.String(digestSeed, value) }

func (n *node) composite() bool { return n.shape == objectShape || n.shape == listShape }

// scalars is true for a list of plain values, which is compared and shown as one value.
func (n *node) scalars() bool {
	return n.shape == listShape && !slices.ContainsFunc(n.children, func(c node) bool { return c.composite() })
}

// child is nil where there is none, and may be asked of nil.
func (n *node) child(name string) *node {
	if n == nil || n.shape != objectShape {
		return nil
	}
	if i, found := slices.BinarySearchFunc(n.children, name, func(c node, name string) int { return strings.Compare(c.name, name) }); found {
		return &n.children[i]
	}
	return nil
}

// text is the value of a scalar that is there and is not hidden.
func (n *node) text() string {
	if n == nil {
		return ""
	}
	return n.value
}

func (n *node) sortChildren() {
	slices.SortStableFunc(n.children, func(a, b node) int { return strings.Compare(a.name, b.name) })
}

// seal gives an object or list the digest of its children.
func (n *node) seal() {
	n.digest = uint64(n.shape)
	for i := range n.children {
		n.digest = maphash.Comparable(digestSeed, [3]uint64{n.digest, digestOf(n.children[i].name), n.children[i].digest})
	}
}

// hide keeps of a value only its digest and its owners.
func (n *node) hide() {
	n.owners = n.ownersWithin()
	n.shape, n.value, n.children = hiddenShape, "", nil
}

func (n *node) ownersWithin() uint64 {
	owners := n.owners
	for i := range n.children {
		owners |= n.children[i].ownersWithin()
	}
	return owners
}

func (n *node) size() int {
	size := 1
	for i := range n.children {
		size += n.children[i].size()
	}
	return size
}

// maxDepth is far beyond any real object. What lies deeper is one hidden value.
const maxDepth = 32

func newDecoder(data []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// parse reads one value. Kubernetes does not tell null or an empty list from a field that is not there, and so present is false for them.
func parse(dec *jsontext.Decoder) (n node, present bool, err error) {
	if dec.StackDepth() > maxDepth {
		whole, err := dec.ReadValue()
		return node{shape: hiddenShape, digest: maphash.Bytes(digestSeed, whole)}, true, err
	}
	token, err := dec.ReadToken()
	if err != nil {
		return n, false, err
	}
	switch token.Kind() {
	case 'n':
		return n, false, nil
	case '{':
		n.shape = objectShape
	case '[':
		n.shape = listShape
	default:
		if n.value = token.String(); token.Kind() != '"' {
			n.shape = literalShape
		}
		n.digest = digestOf(n.value)
		return n, true, nil
	}
	for dec.PeekKind() != '}' && dec.PeekKind() != ']' {
		var name string
		if n.shape == objectShape {
			if token, err = dec.ReadToken(); err != nil {
				return n, false, err
			}
			name = token.String()
		}
		child, present, err := parse(dec)
		if err != nil {
			return n, false, err
		}
		if child.name = name; present {
			n.children = append(n.children, child)
		}
	}
	if n.shape == objectShape {
		n.sortChildren()
	}
	_, err = dec.ReadToken()
	return n, n.shape == objectShape || len(n.children) > 0, err
}
