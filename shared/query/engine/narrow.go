package engine

import (
	"cmp"
	"slices"

	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// Pieced is Rows that keep some facets in pieces. A query that rules out most rows by those reads no other column whole.
type Pieced interface {
	// Pieces is nil for any other facet.
	Pieces(facet string) *column.Spliced
}

func piecesOf(rows Rows, facet string) *column.Spliced {
	if pieced, is := rows.(Pieced); is {
		return pieced.Pieces(facet)
	}
	return nil
}

// candidates lists the rows that no term of a pieced facet rules out. It is nil unless one of those rules out half by itself.
func (c *Condition) candidates(rows Rows) []uint32 {
	type term struct {
		*column.Spliced
		passes []bool
		passed int
	}
	var terms []term
	for _, comparison := range c.all {
		t := term{Spliced: piecesOf(rows, comparison.facet.Name)}
		if t.Spliced == nil {
			continue
		}
		t.passes = make([]bool, len(t.Dict))
		for code, cell := range t.Dict {
			if t.passes[code] = comparison.of(cell) != no; t.passes[code] {
				t.passed += t.Count(uint32(code))
			}
		}
		terms = append(terms, t)
	}
	slices.SortFunc(terms, func(a, b term) int { return cmp.Compare(a.passed, b.passed) })
	if len(terms) == 0 || 2*terms[0].passed > rows.Len() {
		return nil
	}
	left := terms[0].Scan(terms[0].passes)
	for _, t := range terms[1:] {
		kept := left[:0]
		for i, code := range t.Pick(left).Codes {
			if t.passes[code] {
				kept = append(kept, left[i])
			}
		}
		left = kept
	}
	return left
}

// picked has a row for each of picks, which are rows of another table, in order. Its columns have their whole dictionaries.
type picked struct {
	of    Rows
	picks []uint32
}

func (p picked) Len() int { return len(p.picks) }

func (p picked) Column(facet string) *column.Column {
	if pieces := piecesOf(p.of, facet); pieces != nil {
		return pieces.Pick(p.picks)
	}
	values := p.of.Column(facet)
	codes := make([]uint32, len(p.picks))
	for i, row := range p.picks {
		codes[i] = values.Codes[row]
	}
	return &column.Column{Dict: values.Dict, Codes: codes}
}

func (p picked) Cells(facet string) func(row uint32) column.Cell {
	if sparse, is := p.of.(Sparse); is {
		if cell := sparse.Cells(facet); cell != nil {
			return func(row uint32) column.Cell { return cell(p.picks[row]) }
		}
	}
	return nil
}

// originals gives the other table's numbers for some rows.
func (p picked) originals(rows []uint32) []uint32 {
	originals := make([]uint32, len(rows))
	for i, row := range rows {
		originals[i] = p.picks[row]
	}
	return originals
}

// extender has one for the other table extend these rows.
func (p picked) extender(extend Extender) Extender {
	if extend == nil {
		return nil
	}
	return func(rows []uint32) func(uint32, *query.Object) {
		add := extend(p.originals(rows))
		return func(row uint32, object *query.Object) { add(p.picks[row], object) }
	}
}
