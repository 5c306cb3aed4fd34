package engine

import (
	"slices"

	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// Facet is one named fact of a row.
type Facet struct {
	Name string
	Type Type
	// Doc goes into the reference page. Note is the part of it that an agent must know, at a cost in tokens.
	Doc  string
	Note string
	// Values ranks an enumeration. Values beyond it are allowed, and sort after.
	Values []string
	// Synonyms are names that people try for it. They are corrected, not accepted.
	Synonyms []string
	// AlsoShow names facets that a row shows when a query filters on this one.
	AlsoShow []string
	// SameAs leaves it out of the default projection where it repeats that facet.
	SameAs string
	// Normalize, if set, turns any spelling of a value that a query equates it with into the stored one.
	Normalize func(string) string

	// Versioned text, such as a tag, equals only itself, but sorts and takes gt and lt as a version.
	Versioned bool
	// Hidden facets serve joins and never reach a caller.
	Hidden bool
	// Optional says that null means "none" and not "unknown", so that no hint counts it.
	Optional bool
	// OmitFalse leaves a false out of the default projection.
	OmitFalse bool
	// Untrusted is foreign text, which marks the object that holds it.
	Untrusted bool
	// Short is foreign text that is a name and not a message, so that rows can be ordered by it.
	Short bool
	// Shared is the same for all instances of a merged row, and is shown once.
	Shared bool

	// label is the key that the facet reads in the hidden facet labelsIn.
	label, labelsIn string
}

// Type decides a facet's operators, and how its values are read, sorted and written.
type Type string

// The types of facet.
const (
	String  Type = "string"
	Enum    Type = "enum"
	List    Type = "list"
	Boolean Type = "boolean"
	Number  Type = "number"
	// CPU is held in millicores, and Memory in bytes. Both are read and written as Kubernetes does.
	CPU     Type = "cpu"
	Memory  Type = "memory"
	Time    Type = "time"
	Version Type = "version"
	// Structure is JSON in a text cell. It can be shown, but not compared.
	Structure Type = "object"
)

// Ops lists the comparisons that a type takes.
func (t Type) Ops() []query.Op {
	switch t {
	case String, Enum, List:
		return []query.Op{query.Eq, query.Ne, query.In, query.NotIn, query.Contains, query.Prefix, query.Exists}
	case Boolean:
		return []query.Op{query.Eq, query.Ne, query.In, query.NotIn, query.Exists}
	case Version:
		return query.Ops
	case Structure:
		return []query.Op{query.Exists}
	}
	return []query.Op{query.Eq, query.Ne, query.In, query.NotIn, query.Gt, query.Gte, query.Lt, query.Lte, query.Exists}
}

func (t Type) isNumeric() bool { return t == Number || t == CPU || t == Memory }

func (t Type) isText() bool { return t == String || t == Enum || t == List || t == Version }

// ops are those of its type, and for text that holds versions, those of a version.
func (f *Facet) ops() []query.Op {
	if f.Versioned {
		return Version.Ops()
	}
	return f.Type.Ops()
}

func (f *Facet) canOrder() bool {
	return (!f.Untrusted || f.Short) && f.Type != Structure && (f.Type != List || f.Versioned)
}

func (f *Facet) canGroup() bool { return f.Type != Structure }

func (f *Facet) canFold(op query.Fold) bool {
	return op == query.Count || op == query.CountDistinct || f.Type.isNumeric() || (op == query.Min || op == query.Max) && f.canOrder()
}

// sortable turns cells into ones whose bytes sort in the facet's order. Different cells stay different.
func (f *Facet) sortable(dict []column.Cell) []column.Cell {
	if f.Type != Enum && f.Type != Version && !f.Versioned {
		return dict
	}
	keys := make([]column.Cell, len(dict))
	for code, cell := range dict {
		switch {
		case cell == column.Null:
		case f.Type == Enum:
			rank := slices.Index(f.Values, cell.Text())
			if rank < 0 {
				rank = len(f.Values)
			}
			keys[code] = column.Cell(rune('0'+rank)) + cell
		default:
			highest := ""
			for item := range cell.Items() {
				highest = max(highest, versionKey(item))
			}
			keys[code] = column.Cell(highest+" ") + cell
		}
	}
	return keys
}
