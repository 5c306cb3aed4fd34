package engine

import (
	"encoding/json"
	"slices"

	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// RunOptions is what a root adds to the running of a plan.
type RunOptions struct {
	Coverage *query.Coverage
	Hints    []query.Hint
	// Scores ranks the rows for a search, with Null where one does not match. By default the engine ranks.
	Scores *column.Column
	// Extend adds what columns do not hold.
	Extend Extender
	// Known gives the values that a facet has outside these rows, such as a cluster that has no problem. It may be nil.
	Known func(facet string) []string
}

// Extender is told of a batch of rows that may be shown, so that it can read for all at once.
// What it returns adds members to the object of one of them.
type Extender func(rows []uint32) func(row uint32, object *query.Object)

// Result is a reply, with the row behind each of its rows. Groups have none.
type Result struct {
	query.Reply
	Shown []uint32
}

type run struct {
	*Plan
	RunOptions
	table *table
	hints []query.Hint

	bound              *bound
	matched, undecided []uint32
}

// listing is what a page is cut from: rows, merged rows or groups.
type listing struct {
	units []uint32
	keys  sortKeys
	// rows returns the rows that a unit may show, the most relevant first. It is nil for groups.
	rows func(unit uint32) []uint32
	// write renders a unit with at most the given number of instances, and of items in each list.
	write func(unit uint32, most int, extend func(uint32, *query.Object)) json.RawMessage
}

// Run answers the plan from rows.
func (p *Plan) Run(rows Rows, options RunOptions) (Result, error) {
	// A search ranks by all rows, and the hint of a query that matches nothing counts them.
	if p.request.Search == "" {
		if few := (picked{rows, p.condition.candidates(rows)}); len(few.picks) > 0 {
			r := &run{Plan: p, RunOptions: options, table: newTable(few)}
			if r.match(); len(r.matched) > 0 {
				r.Extend = few.extender(r.Extend)
				result, err := r.answer()
				result.Shown = few.originals(result.Shown)
				return result, err
			}
		}
	}
	r := &run{Plan: p, RunOptions: options, table: newTable(rows)}
	r.match()
	return r.answer()
}

func (r *run) match() {
	r.bound = r.condition.bind(r.table)
	r.matched, r.undecided = r.bound.match(r.table.Len())
}

func (r *run) answer() (Result, error) {
	matched, undecided := r.matched, r.undecided
	if r.request.Search != "" {
		undecided = r.searched(undecided)
	}
	r.explain(r.bound, matched, undecided)
	if before := len(matched); r.request.Search != "" {
		if matched = r.searched(matched); len(matched) == 0 && before > 0 {
			r.hints = append(r.hints, query.Hint{Code: "no_match", Field: "search", Message: "no row has these words; try fewer"})
		}
	}
	switch {
	case r.aggregate != nil:
		groups, err := r.groups(matched)
		if err != nil {
			return Result{}, err
		}
		return r.page(groups)
	case r.schema.Merged:
		return r.page(r.merged(matched))
	}
	return r.page(r.plain(matched))
}

func (r *run) rowKeys() sortKeys {
	keys := make(sortKeys, len(r.order))
	for i, order := range r.order {
		if breaksTies := i > 0 && !r.schema.Merged && order.facet.Name == ID && order.facet.Type == String; breaksTies {
			keys[i] = sortKey{cell: r.table.cells(order.facet), descending: order.descending}
		}
		if keys[i].cell == nil {
			keys[i] = keyOf(order, r.table.of(order.facet))
		}
	}
	return keys
}

func (r *run) plain(matched []uint32) listing {
	return listing{
		units: matched,
		keys:  r.rowKeys(),
		rows:  func(row uint32) []uint32 { return []uint32{row} },
		write: func(row uint32, most int, extend func(uint32, *query.Object)) json.RawMessage {
			var object query.Object
			r.projection.write(&object, r.table, row, most)
			extend(row, &object)
			return object.JSON()
		},
	}
}

const (
	// batchUnits is how many units an Extender reads for at once.
	batchUnits = 20
	// hintBytes keeps hints from crowding out the rows.
	hintBytes = 2000
)

// page fills a reply with whole rows, as far as its limit and its size allow.
func (r *run) page(l listing) (Result, error) {
	limit, bytesLeft := r.request.Limit, query.LargeReplyBytes
	if limit == 0 {
		limit, bytesLeft = query.MaxLimit, query.ReplyBytes
	}
	result := Result{Reply: query.Reply{Total: len(l.units), Coverage: r.Coverage, Hints: slices.Concat(r.hints, r.Hints)}}
	for len(result.Hints) > 1 && len(query.Marshal(result.Hints)) > hintBytes {
		result.Hints = result.Hints[:len(result.Hints)-1]
	}
	bytesLeft -= len(result.JSON()) + len(`,"next_cursor":""`)
	waiting := newQueue(l.keys, l.units, r.after)
	left := waiting.Len()
	var last uint32
	for len(result.Rows) < limit && waiting.Len() > 0 {
		batch := waiting.take(min(batchUnits, limit-len(result.Rows)))
		extend := r.extender(l, batch)
		for _, unit := range batch {
			cursor := 0
			if left--; left > 0 {
				cursor = cursorBytes(r.fingerprint, l.keys, unit)
			}
			row := l.write(unit, query.MaxLimit, extend)
			// A first row that is too large is shortened, since no later page would have more room.
			for most := query.MaxLimit; len(result.Rows) == 0 && len(row)+cursor > bytesLeft && most > 1; {
				most = most * 3 / 4
				row = l.write(unit, most, extend)
			}
			if len(row)+cursor > bytesLeft {
				if len(result.Rows) == 0 {
					return Result{}, query.Errorf(query.LimitExceeded, "limit",
						"one row alone is too large for the reply: select or expand less, or set a limit, which allows %d bytes", query.LargeReplyBytes)
				}
				result.NextCursor = encodeCursor(r.fingerprint, l.keys, last)
				return result, nil
			}
			bytesLeft -= len(row) + len(",")
			result.Rows, last = append(result.Rows, row), unit
			if l.rows != nil {
				result.Shown = append(result.Shown, l.rows(unit)[0])
			}
		}
	}
	if left > 0 {
		result.NextCursor = encodeCursor(r.fingerprint, l.keys, last)
	}
	return result, nil
}

func (r *run) extender(l listing, batch []uint32) func(uint32, *query.Object) {
	if r.Extend == nil || l.rows == nil {
		return func(uint32, *query.Object) {}
	}
	var rows []uint32
	for _, unit := range batch {
		rows = append(rows, l.rows(unit)...)
	}
	return r.Extend(rows)
}
