package column

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func cellsOfRows(c *Column) []Cell {
	cells := make([]Cell, len(c.Codes))
	for row := range cells {
		cells[row] = c.At(row)
	}
	return cells
}

// checkPieces holds what is read from the pieces to what is read from the joined column.
func checkPieces(t *testing.T, r *rand.Rand, spliced *Spliced) {
	t.Helper()
	wanted, counts := make([]bool, len(spliced.Dict)), make([]int, len(spliced.Dict))
	for range r.IntN(4) {
		wanted[r.IntN(len(wanted))] = true
	}
	var rows, codes []uint32
	for row, code := range spliced.Column().Codes {
		if counts[code]++; wanted[code] {
			rows, codes = append(rows, uint32(row)), append(codes, code)
		}
	}
	if got := spliced.Scan(wanted); !slices.Equal(got, rows) || !slices.Equal(spliced.Pick(rows).Codes, codes) {
		t.Fatalf("a scan gives rows %v with codes %v, want %v with %v", got, spliced.Pick(rows).Codes, rows, codes)
	}
	for code, count := range counts {
		if got := spliced.Count(uint32(code)); got != count {
			t.Fatalf("code %d has %d rows, and is said to have %d", code, count, got)
		}
	}
}

func TestASplicedColumnHasItsRunsCellsAndNoOthers(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var splicer Splicer
	var runs []Run
	cellsOf, earlier, earlierCells := map[uint64][]Cell{}, Nulls(0), []Cell{}
	for version := range uint64(500) {
		for range 1 + r.IntN(5) {
			cellsOf[version] = append(cellsOf[version], []Cell{Null, Number(r.IntN(30))}[min(1, r.IntN(5))])
		}
		runs = slices.DeleteFunc(slices.Clone(runs), func(Run) bool { return r.IntN(6) == 0 })
		runs = slices.Insert(runs, r.IntN(len(runs)+1), Run{Version: version, Rows: len(cellsOf[version])})
		spliced := splicer.Splice(runs, []*Column{Build(len(cellsOf[version]), func(row int) Cell { return cellsOf[version][row] })})
		got := spliced.Column()
		checkPieces(t, r, spliced)

		var want []Cell
		for _, run := range runs {
			want = append(want, cellsOf[run.Version]...)
		}
		known := func(cells []Cell) []Cell {
			return slices.DeleteFunc(slices.Sorted(slices.Values(cells)), func(c Cell) bool { return c == Null })
		}
		if !slices.Equal(cellsOfRows(got), want) || !slices.Equal(known(got.Dict), slices.Compact(known(want))) || len(got.Dict) > 31 {
			t.Fatalf("step %d gives %q of %q, want %q", version, cellsOfRows(got), got.Dict, want)
		}
		if !slices.Equal(cellsOfRows(earlier), earlierCells) {
			t.Fatalf("step %d changes an earlier column", version)
		}
		earlier, earlierCells = got, want
	}
}

func TestCodesOfEveryWidthSurviveCompacting(t *testing.T) {
	for _, highest := range []uint32{0, 255, 256, 1<<16 - 1, 1 << 16, 1 << 24, 1<<32 - 1} {
		codes := []uint32{highest / 3, highest, 0, highest / 2}
		if got := compact(codes).appendTo(make([]uint32, 0, len(codes))); !slices.Equal(got, codes) {
			t.Errorf("%v came back as %v", codes, got)
		}
		if found := compact(append(codes, highest)).find(nil, highest, 10); highest > 0 && !slices.Equal(found, []uint32{11, 14}) {
			t.Errorf("%d is found at %v", highest, found)
		}
	}
}

func TestASplicerAsksOnlyForAStacksNewRows(t *testing.T) {
	r, schema := rand.New(rand.NewPCG(3, 4)), NewSchema("n")
	newBlock := func(rows int) *Block {
		cells := make([][]Cell, rows)
		for i := range cells {
			cells[i] = []Cell{Number(r.IntN(400))}
		}
		return NewBlock(schema, cells)
	}
	var splicer Splicer
	var blocks []*Block
	var hidden []uint32
	for version := range uint64(200) {
		added := 1 + r.IntN(3)
		switch {
		case version%50 == 0:
			added, blocks, hidden = 300, nil, nil
		case version%10 == 0: // The blocks above the first give way to one.
			blocks, hidden = blocks[:1], slices.DeleteFunc(hidden, func(position uint32) bool { return position >= 300 })
		}
		blocks, hidden = append(slices.Clip(blocks), newBlock(added)), append(slices.Clone(hidden), r.Uint32N(310))
		stack := NewStack(blocks, hidden)
		stored := stack.Column("n")
		shown := stored.KeepRows(nil, func(cell Cell) bool { return cell.Number() < 300 })
		hidden = slices.Clone(stack.Hidden())
		run := Run{version, len(shown), stack.Lineage(shown)}

		lacked, all := splicer.Lacks(run)
		if all != (version%50 == 0) || len(lacked) > added {
			t.Fatalf("step %d adds %d rows, and %d are asked for; all: %v", version, added, len(lacked), all)
		}
		want := Build(len(shown), func(i int) Cell { return stored.At(int(shown[i])) })
		fresh := want
		if !all {
			fresh = want.Take(lacked)
		}
		spliced := splicer.Splice([]Run{run}, []*Column{fresh})
		if checkPieces(t, r, spliced); !slices.Equal(cellsOfRows(spliced.Column()), cellsOfRows(want)) {
			t.Fatalf("step %d gives other cells than the stack has", version)
		}
	}
}

func TestASplicerOutlastsAStackThatIsReadAgain(t *testing.T) {
	schema, rows := NewSchema("n"), [][]Cell{{True}, {False}}
	first, again := NewStack([]*Block{NewBlock(schema, rows)}, nil), NewStack([]*Block{NewBlock(schema, rows)}, nil)
	var splicer Splicer
	// The last is a slow call's, which still has the first stack.
	for i, run := range []Run{{1, 2, first.Lineage(nil)}, {1, 2, again.Lineage(nil)}, {2, 2, again.Lineage(nil)}, {1, 2, first.Lineage(nil)}} {
		fresh := Build(2, func(row int) Cell { return rows[row][0] })
		if lacked, all := splicer.Lacks(run); !all {
			fresh = fresh.Take(lacked)
		}
		if got := cellsOfRows(splicer.Splice([]Run{run}, []*Column{fresh}).Column()); !slices.Equal(got, []Cell{True, False}) {
			t.Fatalf("step %d gives %q", i, got)
		}
	}
}
