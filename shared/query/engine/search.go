package engine

import (
	"strings"

	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
)

var scoreFacet = &Facet{Name: "search score", Type: Number, Hidden: true}

// searched keeps the rows that the search matches.
func (r *run) searched(rows []uint32) []uint32 {
	if r.Scores == nil {
		r.Scores = r.score(strings.Fields(strings.ToLower(r.request.Search)))
	}
	r.table.read[scoreFacet.Name] = r.Scores
	var found []uint32
	for _, row := range rows {
		if r.Scores.Codes[row] != 0 {
			found = append(found, row)
		}
	}
	return found
}

// score wants every word somewhere in a row, and weighs it by the facet that it is in.
func (r *run) score(words []string) *column.Column {
	// One bit a word: query.MaxSearchWords keeps them within the mask.
	words = words[:min(len(words), query.MaxSearchWords)]
	found, weights := make([]uint32, r.table.Len()), make([]int, r.table.Len())
	for i, name := range r.schema.Search {
		values := r.table.Column(name)
		masks, hits := make([]uint32, len(values.Dict)), make([]int, len(values.Dict))
		for code, cell := range values.Dict {
			for item := range cell.Items() {
				item = strings.ToLower(item)
				for bit, word := range words {
					if masks[code]&(1<<bit) == 0 && strings.Contains(item, strings.Trim(word, `"'`)) {
						masks[code] |= 1 << bit
						hits[code]++
					}
				}
			}
		}
		for row, code := range values.Codes {
			found[row] |= masks[code]
			weights[row] += hits[code] * (len(r.schema.Search) - i)
		}
	}
	return column.Build(len(found), func(row int) column.Cell {
		if found[row] != 1<<len(words)-1 {
			return column.Null
		}
		return column.Number(weights[row])
	})
}
