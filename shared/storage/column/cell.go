// Package column holds facets as dictionary-coded columns, so that a filter tests each
// distinct value once and then scans small integers.
package column

import (
	"encoding/binary"
	"iter"
	"math"
	"strings"
	"time"
)

// Cell is one facet's value in one row. Cells of the same type sort as their bytes do,
// so they serve as map keys and sort keys without being decoded.
type Cell string

// Null is a fact that is not known. It sorts first.
const Null Cell = ""

// The two booleans.
const (
	False Cell = "b0"
	True  Cell = "b1"
)

const (
	textTag    = "s"
	numberTag  = 'n'
	listTag    = "l"
	terminator = "\x00"
)

// Text is a string, or Null for an empty one.
func Text[S ~string](s S) Cell {
	if s == "" {
		return Null
	}
	return String(string(s))
}

// String is a string that is known even when empty, as a label's value may be.
func String(s string) Cell { return Cell(textTag + s) }

// Bool is True or False.
func Bool(b bool) Cell {
	if b {
		return True
	}
	return False
}

// Number is a count, a quantity or a share.
func Number[N ~int | ~int64 | ~float64](n N) Cell {
	// Adding zero turns -0 into 0. Flipping the bits makes byte order agree with numeric order.
	bits := math.Float64bits(float64(n) + 0)
	if bits>>63 == 1 {
		bits = ^bits
	} else {
		bits |= 1 << 63
	}
	return Cell(binary.BigEndian.AppendUint64([]byte{numberTag}, bits))
}

// Time is a moment to the second, or Null for the zero time.
func Time(t time.Time) Cell {
	if t.IsZero() {
		return Null
	}
	return Number(t.Unix())
}

// List is a list of strings in the given order. An empty list is known, unlike Null.
func List(items ...string) Cell {
	var b strings.Builder
	b.WriteString(listTag)
	for _, item := range items {
		b.WriteString(strings.ReplaceAll(item, terminator, "\uFFFD"))
		b.WriteString(terminator)
	}
	return Cell(b.String())
}

// Maybe is the cell of what p points to, or Null.
func Maybe[T any](p *T, cell func(T) Cell) Cell {
	if p == nil {
		return Null
	}
	return cell(*p)
}

// IsList reports whether the cell was made by List.
func (c Cell) IsList() bool { return strings.HasPrefix(string(c), listTag) }

// Text is the cell's string, or "" if it holds none.
func (c Cell) Text() string {
	if text, ok := strings.CutPrefix(string(c), textTag); ok {
		return text
	}
	return ""
}

// Number is the cell's number, or 0 if it holds none.
func (c Cell) Number() float64 {
	if len(c) != 9 || c[0] != numberTag {
		return 0
	}
	bits := binary.BigEndian.Uint64([]byte(c[1:]))
	if bits>>63 == 1 {
		return math.Float64frombits(bits &^ (1 << 63))
	}
	return math.Float64frombits(^bits)
}

// Time is the cell's moment in UTC, or the zero time for Null.
func (c Cell) Time() time.Time {
	if c == Null {
		return time.Time{}
	}
	return time.Unix(int64(c.Number()), 0).UTC()
}

// Items yields a list's strings, or a string by itself.
func (c Cell) Items() iter.Seq[string] {
	return func(yield func(string) bool) {
		rest, isList := strings.CutPrefix(string(c), listTag)
		if !isList {
			if strings.HasPrefix(rest, textTag) {
				yield(c.Text())
			}
			return
		}
		for rest != "" {
			var item string
			item, rest, _ = strings.Cut(rest, terminator)
			if !yield(item) {
				return
			}
		}
	}
}
