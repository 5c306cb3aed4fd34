package view

import (
	"fmt"
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/analysis/ownership"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/model/backstage"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// Field is a facet and the way to its values: Value reads one record, and Build works out a whole
// column from other columns and roots when it is first asked for.
type Field[R any] struct {
	engine.Facet
	Value func(*R) column.Cell
	Build func(Frame) *column.Column
	// byRow, if set, gives the cells of a join one at a time.
	byRow  func(Frame) func(row uint32) column.Cell
	reach  reach
	inputs []facet.Handle
}

// Name is a handle or, for a facet that no code reads, a string.
type Name interface{ facet.Handle | string }

// Typed is a facet whose cell is read from one record. The constructors below are shorthands for it.
func Typed[R any, N Name](kind engine.Type, name N, doc string, cell func(*R) column.Cell) Field[R] {
	return Field[R]{Facet: engine.Facet{Name: fmt.Sprint(name), Type: kind, Doc: doc}, Value: cell}
}

// Joined is a facet that is worked out from other columns and roots.
func Joined[R any, N Name](kind engine.Type, name N, doc string, join func(Frame) *column.Column) Field[R] {
	return Field[R]{Facet: engine.Facet{Name: fmt.Sprint(name), Type: kind, Doc: doc}, Build: join}
}

// PerRow is a join that is worked out only for the rows that are shown, unless a query needs all of it.
func PerRow[R any, N Name](kind engine.Type, name N, doc string, cells func(Frame) func(row uint32) column.Cell) Field[R] {
	f := Joined[R](kind, name, doc, func(f Frame) *column.Column {
		cell := cells(f)
		return column.Build(f.rows, func(row int) column.Cell { return cell(uint32(row)) })
	})
	f.byRow = cells
	return f
}

// Tally is a facet that counts the rows that have each row's value of another.
func Tally[R any, N Name](name N, doc string, by facet.Handle) Field[R] {
	f := Joined[R](engine.Number, name, doc, func(f Frame) *column.Column { return f.Column(by).Tally() })
	f.byRow = func(f Frame) func(uint32) column.Cell {
		pieces := engineRows{f}.Pieces(by.String())
		if pieces == nil {
			return nil
		}
		return func(row uint32) column.Cell { return column.Number(pieces.Count(pieces.Pick([]uint32{row}).Codes[0])) }
	}
	return f
}

// Alias is a second name for a text facet.
func Alias[R any, N Name](name N, doc string, other facet.Handle) Field[R] {
	same := Joined[R](engine.String, name, doc, func(f Frame) *column.Column { return f.Column(other) }).SameAs(other.String())
	same.byRow = func(f Frame) func(uint32) column.Cell { return f.Cells(other) }
	return same
}

func Text[R any, N Name](name N, doc string, value func(*R) string) Field[R] {
	return Typed(engine.String, name, doc, func(r *R) column.Cell { return column.Text(value(r)) })
}

// Enum is text that ignores letter case, and sorts in the order of ranks.
func Enum[R any, N Name, S ~string](name N, doc string, value func(*R) S, ranks ...S) Field[R] {
	f := Typed(engine.Enum, name, doc, func(r *R) column.Cell { return column.Text(value(r)) })
	for _, rank := range ranks {
		f.Values = append(f.Values, string(rank))
	}
	return f
}

func List[R any, N Name](name N, doc string, value func(*R) []string) Field[R] {
	return Typed(engine.List, name, doc, func(r *R) column.Cell { return column.List(value(r)...) })
}

func Bool[R any, N Name](name N, doc string, value func(*R) bool) Field[R] {
	return Typed(engine.Boolean, name, doc, func(r *R) column.Cell { return column.Bool(value(r)) })
}

func NullableBool[R any, N Name](name N, doc string, value func(*R) *bool) Field[R] {
	return Typed(engine.Boolean, name, doc, func(r *R) column.Cell { return column.Maybe(value(r), column.Bool) })
}

func Int[R any, N Name](name N, doc string, value func(*R) int) Field[R] {
	return Typed(engine.Number, name, doc, func(r *R) column.Cell { return column.Number(value(r)) })
}

func NullableInt[R any, N Name](name N, doc string, value func(*R) *int) Field[R] {
	return Typed(engine.Number, name, doc, func(r *R) column.Cell { return column.Maybe(value(r), column.Number) })
}

// Quantity is millicores or bytes, where zero is one that is not set.
func Quantity[R any, N Name](kind engine.Type, name N, doc string, value func(*R) int64) Field[R] {
	return Typed(kind, name, doc, func(r *R) column.Cell {
		if amount := value(r); amount != 0 {
			return column.Number(amount)
		}
		return column.Null
	})
}

func Time[R any, N Name](name N, doc string, value func(*R) time.Time) Field[R] {
	return Typed(engine.Time, name, doc, func(r *R) column.Cell { return column.Time(value(r)) })
}

// JSON is shown as the JSON of what value returns, unless that is nil.
func JSON[R any, N Name](name N, doc string, value func(*R) any) Field[R] {
	return Typed(engine.Structure, name, doc, func(r *R) column.Cell {
		if v := value(r); v != nil {
			return column.Text(string(query.Marshal(v)))
		}
		return column.Null
	}).Optional()
}

// UntrustedText is text that someone else wrote.
func UntrustedText[R any, N Name](name N, doc string, value func(*R) string) Field[R] {
	return Text(name, doc, value).Optional().Untrusted()
}

// Labels is what label.<key> reads.
func Labels[R any](value func(*R) map[string]string) Field[R] {
	return Map(facet.Labels, value)
}

// Map is a hidden map, which engine.Label reads.
func Map[R any](name facet.Handle, value func(*R) map[string]string) Field[R] {
	return List(name, "", func(r *R) []string {
		var all []string
		for key, value := range value(r) {
			all = append(all, key+"="+value)
		}
		slices.Sort(all)
		return all
	}).Hidden()
}

// Status is a verdict.
func Status[R any](value func(*R) snapshot.Status) Field[R] {
	return Enum(facet.Status, "The verdict. It sorts worst first.", value, snapshot.Statuses...).Synonyms("health", "state", "phase")
}

// The modifiers set what engine.Facet says under the same names.

func (f Field[R]) Hidden() Field[R]    { f.Facet.Hidden = true; return f }
func (f Field[R]) Optional() Field[R]  { f.Facet.Optional = true; return f }
func (f Field[R]) OmitFalse() Field[R] { f.Facet.OmitFalse = true; return f }
func (f Field[R]) Untrusted() Field[R] { f.Facet.Untrusted = true; return f }
func (f Field[R]) Versioned() Field[R] { f.Facet.Versioned = true; return f }
func (f Field[R]) Shared() Field[R]    { f.Facet.Shared = true; return f }

func (f Field[R]) Note(note string) Field[R]            { f.Facet.Note = note; return f }
func (f Field[R]) SameAs(field string) Field[R]         { f.Facet.SameAs = field; return f }
func (f Field[R]) AlsoShow(facets ...string) Field[R]   { f.Facet.AlsoShow = facets; return f }
func (f Field[R]) Synonyms(synonyms ...string) Field[R] { f.Facet.Synonyms = synonyms; return f }
func (f Field[R]) Ranked(values ...string) Field[R]     { f.Values = values; return f }

// OfOwnRow says that a join of a stored root reads nothing but each row's own stored facets and its place.
// Like a stored facet, it is then built again only for a source that has changed.
func (f Field[R]) OfOwnRow() Field[R] { f.reach = ownRow; return f }

// PerCluster says that it reads only repositories and the rows of each row's own cluster, which must be its reporter.
func (f Field[R]) PerCluster() Field[R] { f.reach = ownCluster; return f }

// PerID says that it reads only these facets, of the rows that have each row's id. They must tell those rows apart,
// and it must not be text, since its dictionary may keep a value that no row has.
func (f Field[R]) PerID(inputs ...facet.Handle) Field[R] { f.reach, f.inputs = ownID, inputs; return f }

// Muted says that the object has a mute annotation.
func Muted[R any](annotation func(*R) string) Field[R] {
	return Bool(facet.Muted, "", func(r *R) bool { return annotation(r) != "" }).Hidden()
}

// AsReference lets a query spell a reference in any way, given the kind that the facet leaves unsaid.
func (f Field[R]) AsReference(kind string) Field[R] {
	f.Normalize = func(text string) string { return ownership.Normalize(text, kind) }
	return f
}

func (f Field[R]) AsOwner() Field[R] { return f.AsReference(backstage.Group) }

func (f Field[R]) AsTier() Field[R] {
	f.Normalize = backstage.Tier
	return f
}
