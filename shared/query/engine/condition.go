package engine

import (
	"cmp"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rollcall/rollcall/shared/query"
)

// Condition is a where that has been checked against a schema.
type Condition struct {
	all   []*comparison
	anyOf [][]*Condition
}

// Condition checks a where. Times such as -2h count back from now.
func (s *Schema) Condition(where query.Where, now time.Time) (*Condition, error) {
	condition := &Condition{}
	for _, term := range where.Terms {
		c, err := s.compare(term, now)
		if err != nil {
			return nil, err
		}
		condition.all = append(condition.all, c)
	}
	for _, branches := range where.AnyOf {
		checked := make([]*Condition, len(branches))
		for i, branch := range branches {
			var err error
			if checked[i], err = s.Condition(branch, now); err != nil {
				return nil, err
			}
		}
		condition.anyOf = append(condition.anyOf, checked)
	}
	return condition, nil
}

// Match returns, in order, the rows on which the condition holds, and those on which it might if
// their null facts were known. The slices must not be changed.
func (c *Condition) Match(rows Rows) (matched, undecided []uint32) {
	return c.bind(newTable(rows)).match(rows.Len())
}

// test is a comparison worked out for each distinct value of its column.
type test struct {
	*comparison
	codes  []uint32
	truths []truth
}

type bound struct {
	all   []test
	anyOf [][]*bound
}

func (c *Condition) bind(t *table) *bound {
	b := &bound{}
	for _, comparison := range c.all {
		values := t.of(comparison.facet)
		truths := make([]truth, len(values.Dict))
		for code, cell := range values.Dict {
			truths[code] = comparison.of(cell)
		}
		b.all = append(b.all, test{comparison, values.Codes, truths})
	}
	for _, branches := range c.anyOf {
		bounds := make([]*bound, len(branches))
		for i, branch := range branches {
			bounds[i] = branch.bind(t)
		}
		b.anyOf = append(b.anyOf, bounds)
	}
	return b
}

func (b *bound) at(row uint32) truth {
	result := yes
	for i := range b.all {
		test := &b.all[i]
		if result = min(result, test.truths[test.codes[row]]); result == no {
			return no
		}
	}
	for _, branches := range b.anyOf {
		best := no
		for _, branch := range branches {
			best = max(best, branch.at(row))
		}
		result = min(result, best)
	}
	return result
}

// match scans the column of the most selective term, and tries the rest only on what passes it.
func (b *bound) match(rows int) (matched, undecided []uint32) {
	if len(b.all)+len(b.anyOf) == 0 {
		return everyRow(rows), nil
	}
	candidates := everyRow(rows)
	if len(b.all) > 0 {
		candidates = slices.MinFunc(b.all, func(x, y test) int { return cmp.Compare(x.sample(), y.sample()) }).scan()
	}
	for _, row := range candidates {
		switch b.at(row) {
		case yes:
			matched = append(matched, row)
		case unknown:
			undecided = append(undecided, row)
		case no:
		}
	}
	return matched, undecided
}

// sample counts how many of a spread of rows the test does not rule out.
func (t test) sample() int {
	const samples, prime = 128, 7919
	passed := 0
	for i := range min(samples, len(t.codes)) {
		if t.truths[t.codes[i*prime%len(t.codes)]] != no {
			passed++
		}
	}
	return passed
}

// scan passes over four rows with one branch, since a selective test rules out most.
func (t test) scan() []uint32 {
	passed := make([]uint32, 0, len(t.codes)/32)
	truths, codes, row := t.truths, t.codes, uint32(0)
	for ; len(codes) > 0; row += 4 {
		if len(codes) >= 4 && truths[codes[0]]|truths[codes[1]]|truths[codes[2]]|truths[codes[3]] == no {
			codes = codes[4:]
			continue
		}
		few := codes[:min(4, len(codes))]
		for i, code := range few {
			if truths[code] != no {
				passed = append(passed, row+uint32(i))
			}
		}
		codes = codes[len(few):]
	}
	return passed
}

func (b *bound) tests() []test {
	tests := slices.Clone(b.all)
	for _, branches := range b.anyOf {
		for _, branch := range branches {
			tests = append(tests, branch.tests()...)
		}
	}
	return tests
}

func (c *Condition) comparisons() []*comparison {
	all := slices.Clone(c.all)
	for _, branches := range c.anyOf {
		for _, branch := range branches {
			all = append(all, branch.comparisons()...)
		}
	}
	return all
}

// pins reports whether every way to satisfy the condition gives the facet one stated value.
func (c *Condition) pins(facet string) bool {
	return slices.ContainsFunc(c.all, func(c *comparison) bool { return c.Field == facet && c.pinsOneValue() }) ||
		slices.ContainsFunc(c.anyOf, func(branches []*Condition) bool {
			return !slices.ContainsFunc(branches, func(branch *Condition) bool { return !branch.pins(facet) })
		})
}

var rowNumbers atomic.Pointer[[]uint32]

// everyRow is 0 to n-1. All queries share it, which spares one without terms any work by the row.
func everyRow(n int) []uint32 {
	if rows := rowNumbers.Load(); rows != nil && len(*rows) >= n {
		return (*rows)[:n:n]
	}
	rows := make([]uint32, n+n/4)
	for i := range rows {
		rows[i] = uint32(i)
	}
	rowNumbers.Store(&rows)
	return rows[:n:n]
}
