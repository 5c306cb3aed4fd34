package column

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

var testSchema = NewSchema("few", "many", "null", "mixed")

func randomRows(r *rand.Rand, n int) [][]Cell {
	rows := make([][]Cell, n)
	for i := range rows {
		mixed := []Cell{Null, True, String(""), List(), List("a", "b"), Number(r.Float64() - 0.5)}
		rows[i] = []Cell{Text(strconv.Itoa(r.IntN(3))), Number(r.Int()), Null, mixed[r.IntN(len(mixed))]}
	}
	return rows
}

func checkBlock(t *testing.T, block *Block, rows [][]Cell) {
	t.Helper()
	for position, name := range append(slices.Clone(testSchema.Names()), "absent") {
		column, dict := block.Column(name), []Cell{Null}
		if block.Rows() != len(rows) || len(column.Codes) != len(rows) || column != block.Column(name) {
			t.Fatalf("%s has %d rows of %d, or is built twice", name, len(column.Codes), len(rows))
		}
		for i, row := range rows {
			want := append(slices.Clip(row), Null)[position]
			if dict = append(dict, want); column.At(i) != want {
				t.Fatalf("%s row %d is %q, want %q", name, i, column.At(i), want)
			}
		}
		if slices.Sort(dict); !slices.Equal(column.Dict, slices.Compact(dict)) {
			t.Fatalf("the dictionary of %s is not its rows' cells in order", name)
		}
	}
}

func TestBlocksSurviveEncoding(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{0, 1, 255, 256, 257, 65536} {
		rows := randomRows(r, n)
		block, err := ParseBlock(testSchema, string(NewBlock(testSchema, rows).AppendTo(nil)))
		if err != nil {
			t.Fatal(err)
		}
		checkBlock(t, block, rows)
	}
}

func TestABlockInTwoHalvesJoinsUp(t *testing.T) {
	rows := randomRows(rand.New(rand.NewPCG(4, 4)), 1000)
	half := func(withMany bool) *Block {
		block, err := ParseBlock(testSchema, string(NewBlock(testSchema, rows).AppendSome(nil, func(name string) bool { return (name == "many") == withMany })))
		if err != nil {
			t.Fatal(err)
		}
		return block
	}
	lean := half(false)
	if merged := Merge([]*Block{lean, NewBlock(testSchema, rows)}, nil); lean.Has("many") || merged.Has("many") || !merged.Has("few") || !merged.Has("absent") {
		t.Error("a column that was left out is claimed, or another is denied")
	}
	checkBlock(t, Join(lean, half(true)), rows)
}

func TestALargeColumnIsStoredOnce(t *testing.T) {
	rows := randomRows(rand.New(rand.NewPCG(5, 5)), 1000)
	for _, row := range rows {
		row[3] = Null
	}
	once := len(NewBlock(testSchema, rows).AppendTo(nil))
	for _, row := range rows {
		row[3] = row[1]
	}
	data := NewBlock(testSchema, rows).AppendTo(nil)
	block, err := ParseBlock(testSchema, string(data))
	if err != nil || len(data) > once+8 {
		t.Fatalf("a repeat took %d bytes: %v", len(data)-once, err)
	}
	checkBlock(t, block, rows)
}

func TestMergeKeepsTheChosenRows(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 300 {
		var blocks []*Block
		var all, want [][]Cell
		for range 1 + r.IntN(4) {
			rows := randomRows(r, r.IntN(12))
			blocks, all = append(blocks, NewBlock(testSchema, rows)), append(all, rows...)
		}
		var keep []uint32
		for _, position := range r.Perm(len(all))[:r.IntN(len(all)+1)] {
			keep, want = append(keep, uint32(position)), append(want, all[position])
		}
		checkBlock(t, Merge(blocks, keep), want)
	}
}

func TestABlockCutShortIsRefused(t *testing.T) {
	data := string(NewBlock(testSchema, randomRows(rand.New(rand.NewPCG(3, 3)), 20)).AppendTo(nil))
	for end := range len(data) {
		if _, err := ParseBlock(testSchema, data[:end]); !errors.Is(err, ErrMalformed) {
			t.Fatalf("the first %d bytes gave %v", end, err)
		}
	}
}
