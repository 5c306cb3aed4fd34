package column

import (
	"errors"
	"math/rand/v2"
	"runtime"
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
	checkStack(t, NewStack([]*Block{block}, nil), rows)
}

// checkStack reads every column in each way that there is.
func checkStack(t *testing.T, stack *Stack, rows [][]Cell) {
	t.Helper()
	if stack.Rows() != len(rows) {
		t.Fatalf("%d rows, want %d", stack.Rows(), len(rows))
	}
	for position, name := range append(slices.Clone(testSchema.Names()), "absent") {
		column, each := stack.Column(name), NewBuilder(0)
		column.Each(nil, each.Code, func(_, code uint32) { each.AppendCode(code) })
		var matching, odd, oddMatching []uint32
		for i, row := range rows {
			want := append(slices.Clip(row), Null)[position]
			if column.At(i) != want || each.Column().At(i) != want {
				t.Fatalf("%s row %d is %q, and %q in turn, want %q", name, i, column.At(i), each.Column().At(i), want)
			}
			matches := want == Text("0") || want == Text("2")
			if matches {
				matching = append(matching, uint32(i))
			}
			if i%2 == 1 {
				if odd = append(odd, uint32(i)); matches {
					oddMatching = append(oddMatching, uint32(i))
				}
			}
		}
		if found := column.Find("2", "", "0", "2", "none"); !slices.Equal(found, matching) {
			t.Fatalf("%s: found %v, want %v", name, found, matching)
		}
		kept := column.KeepRows(odd, func(cell Cell) bool { return cell == Text("0") || cell == Text("2") })
		if odd != nil && !slices.Equal(kept, oddMatching) {
			t.Fatalf("%s: kept %v, want %v", name, kept, oddMatching)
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
	if stack := NewStack([]*Block{NewBlock(testSchema, rows), lean}, nil); stack.Has("many") || !stack.Has("few") || !stack.Has("absent") {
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

func TestAStackShowsTheRowsThatAreNotHidden(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 300 {
		var blocks []*Block
		var all, want [][]Cell
		for range 1 + r.IntN(4) {
			rows := randomRows(r, r.IntN(12))
			blocks, all = append(blocks, NewBlock(testSchema, rows)), append(all, rows...)
		}
		var hidden []uint32
		for position, row := range all {
			if r.IntN(3) == 0 {
				hidden = slices.Insert(hidden, r.IntN(len(hidden)+1), uint32(position), uint32(position))
			} else {
				want = append(want, row)
			}
		}
		stack := NewStack(blocks, hidden)
		checkStack(t, stack, want)

		picks, picked := []uint32{}, [][]Cell(nil)
		for _, row := range r.Perm(len(want))[:r.IntN(len(want)+1)] {
			picks, picked = append(picks, uint32(row)), append(picked, want[row])
		}
		checkBlock(t, stack.Block(picks), picked)
	}
}

func TestFindTellsApartCodesThatShareTheirLowByte(t *testing.T) {
	schema, rows := NewSchema("name"), make([][]Cell, 3000)
	for i := range rows {
		rows[i] = []Cell{Text(strconv.Itoa(i))}
	}
	block, err := ParseBlock(schema, string(NewBlock(schema, rows).AppendTo(nil)))
	if err != nil {
		t.Fatal(err)
	}
	for i := range rows {
		if i%1000 == 0 {
			runtime.GC() // The inflated column is then gone.
		}
		if found := NewStack([]*Block{block}, nil).Column("name").Find(strconv.Itoa(i)); !slices.Equal(found, []uint32{uint32(i)}) {
			t.Fatalf("%d is found in rows %v", i, found)
		}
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
