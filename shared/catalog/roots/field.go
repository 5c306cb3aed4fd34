package roots

import (
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// field is a facet and the way to its values: cell reads one record, and join works out a whole
// column from other columns and roots when it is first asked for.
type field[R any] struct {
	engine.Facet
	cell func(*R) column.Cell
	join func(Frame) *column.Column
	// byRow, if set, gives the cells of a join one at a time.
	byRow func(Frame) func(row uint32) column.Cell
}

func typed[R any](kind engine.Type, name, doc string, cell func(*R) column.Cell) field[R] {
	return field[R]{Facet: engine.Facet{Name: name, Type: kind, Doc: doc}, cell: cell}
}

func joined[R any](kind engine.Type, name, doc string, join func(Frame) *column.Column) field[R] {
	return field[R]{Facet: engine.Facet{Name: name, Type: kind, Doc: doc}, join: join}
}

// rowwise is a join that is worked out only for the rows that are shown, unless a query needs all of it.
func rowwise[R any](kind engine.Type, name, doc string, cells func(Frame) func(row uint32) column.Cell) field[R] {
	f := joined[R](kind, name, doc, func(f Frame) *column.Column {
		cell := cells(f)
		return column.Build(f.rows, func(row int) column.Cell { return cell(uint32(row)) })
	})
	f.byRow = cells
	return f
}

// sameColumn is a second name for a text facet.
func sameColumn[R any](name, doc, other string) field[R] {
	same := joined[R](engine.String, name, doc, func(f Frame) *column.Column { return f.Column(other) }).sameAs(other)
	same.byRow = func(f Frame) func(uint32) column.Cell { return f.cells(other) }
	return same
}

func text[R any](name, doc string, value func(*R) string) field[R] {
	return typed(engine.String, name, doc, func(r *R) column.Cell { return column.Text(value(r)) })
}

// enum is text that ignores letter case, and sorts in the order of ranks.
func enum[R any, S ~string](name, doc string, value func(*R) S, ranks ...S) field[R] {
	f := typed(engine.Enum, name, doc, func(r *R) column.Cell { return column.Text(value(r)) })
	for _, rank := range ranks {
		f.Values = append(f.Values, string(rank))
	}
	return f
}

func list[R any](name, doc string, value func(*R) []string) field[R] {
	return typed(engine.List, name, doc, func(r *R) column.Cell { return column.List(value(r)...) })
}

func flag[R any](name, doc string, value func(*R) bool) field[R] {
	return typed(engine.Boolean, name, doc, func(r *R) column.Cell { return column.Bool(value(r)) })
}

func maybeFlag[R any](name, doc string, value func(*R) *bool) field[R] {
	return typed(engine.Boolean, name, doc, func(r *R) column.Cell { return column.Maybe(value(r), column.Bool) })
}

func count[R any](name, doc string, value func(*R) int) field[R] {
	return typed(engine.Number, name, doc, func(r *R) column.Cell { return column.Number(value(r)) })
}

func maybeCount[R any](name, doc string, value func(*R) *int) field[R] {
	return typed(engine.Number, name, doc, func(r *R) column.Cell { return column.Maybe(value(r), column.Number) })
}

// quantity is millicores or bytes, where zero is one that is not set.
func quantity[R any](kind engine.Type, name, doc string, value func(*R) int64) field[R] {
	return typed(kind, name, doc, func(r *R) column.Cell {
		if amount := value(r); amount != 0 {
			return column.Number(amount)
		}
		return column.Null
	})
}

func moment[R any](name, doc string, value func(*R) time.Time) field[R] {
	return typed(engine.Time, name, doc, func(r *R) column.Cell { return column.Time(value(r)) })
}

// structure is shown as the JSON of what value returns, unless that is nil.
func structure[R any](name, doc string, value func(*R) any) field[R] {
	return typed(engine.Structure, name, doc, func(r *R) column.Cell {
		if v := value(r); v != nil {
			return column.Text(string(query.Marshal(v)))
		}
		return column.Null
	}).optional()
}

// foreign is text that someone else wrote.
func foreign[R any](name, doc string, value func(*R) string) field[R] {
	f := text(name, doc, value).optional()
	f.Untrusted = true
	return f
}

// labels is what label.<key> reads.
func labels[R any](value func(*R) map[string]string) field[R] {
	return pairs(engine.Labels, value)
}

// pairs is a hidden map, which engine.Label reads.
func pairs[R any](name string, value func(*R) map[string]string) field[R] {
	return list(name, "", func(r *R) []string {
		var all []string
		for key, value := range value(r) {
			all = append(all, key+"="+value)
		}
		slices.Sort(all)
		return all
	}).hidden()
}

func status[R any](value func(*R) snapshot.Status) field[R] {
	return enum("status", "The verdict. It sorts worst first.", value, snapshot.Statuses...).tried("health", "state", "phase")
}

// The modifiers set what engine.Facet says under the same names.

func (f field[R]) hidden() field[R]   { f.Hidden = true; return f }
func (f field[R]) optional() field[R] { f.Optional = true; return f }
func (f field[R]) quiet() field[R]    { f.OmitFalse = true; return f }
func (f field[R]) shared() field[R]   { f.Shared = true; return f }

func (f field[R]) note(note string) field[R]         { f.Note = note; return f }
func (f field[R]) sameAs(facet string) field[R]      { f.SameAs = facet; return f }
func (f field[R]) brings(facets ...string) field[R]  { f.AlsoShow = facets; return f }
func (f field[R]) tried(synonyms ...string) field[R] { f.Synonyms = synonyms; return f }
func (f field[R]) ranked(values ...string) field[R]  { f.Values = values; return f }
