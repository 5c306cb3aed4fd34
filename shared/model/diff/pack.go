package diff

import "encoding/binary"

// The flags of a packed node, above its shape.
const (
	shapeBits = 1<<3 - 1
	hasOwners = 1 << 3
	// hasDigest is set where the digest cannot be worked out from what else is packed.
	hasDigest = 1 << 4
)

// pack writes a tree in about a quarter of the bytes of its JSON. It holds codes and digests of this process, and is never stored.
func pack(to []byte, n *node) []byte {
	flags := byte(n.shape)
	if n.owners != 0 {
		flags |= hasOwners
	}
	if n.shape == hiddenShape || !n.composite() && n.digest != digestOf(n.value) {
		flags |= hasDigest
	}
	name, _ := lookUp(n.name)
	to = packNumber(append(to, flags), name.code)
	if name.code == 0 {
		to = packText(to, n.name)
	}
	if flags&hasOwners != 0 {
		to = binary.AppendUvarint(to, n.owners)
	}
	if flags&hasDigest != 0 {
		to = binary.LittleEndian.AppendUint64(to, n.digest)
	}
	if !n.composite() {
		return packText(to, n.value)
	}
	to = packNumber(to, len(n.children))
	for i := range n.children {
		to = pack(to, &n.children[i])
	}
	return to
}

func packNumber(to []byte, n int) []byte { return binary.AppendUvarint(to, uint64(n)) } //nolint:gosec // A count or a code.

func packText(to []byte, text string) []byte { return append(packNumber(to, len(text)), text...) }

// unpacker reads what pack wrote.
type unpacker []byte

func (u *unpacker) take(length int) []byte {
	taken := (*u)[:length]
	*u = (*u)[length:]
	return taken
}

func (u *unpacker) bits() uint64 {
	n, length := binary.Uvarint(*u)
	u.take(length)
	return n
}

func (u *unpacker) number() int { return int(u.bits()) } //nolint:gosec // It was an int.

func (u *unpacker) text() string { return string(u.take(u.number())) }

func (u *unpacker) node() node {
	flags := u.take(1)[0]
	n := node{shape: shape(flags & shapeBits)}
	if code := u.number(); code > 0 {
		n.name = nameOfCode(code)
	} else {
		n.name = u.text()
	}
	if flags&hasOwners != 0 {
		n.owners = u.bits()
	}
	if flags&hasDigest != 0 {
		n.digest = binary.LittleEndian.Uint64(u.take(8))
	}
	if !n.composite() {
		if n.value = u.text(); flags&hasDigest == 0 {
			n.digest = digestOf(n.value)
		}
		return n
	}
	n.children = make([]node, u.number())
	for i := range n.children {
		n.children[i] = u.node()
	}
	n.seal()
	return n
}
