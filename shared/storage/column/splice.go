package column

import (
	"slices"
	"strings"
)

// Run is some adjacent rows of a column. Runs of one version have the same cells, and no column has a version twice.
type Run struct {
	Version uint64
	Rows    int
}

// Splicer keeps a long column of which a few runs change at a time. The others keep their codes, and are not touched.
// Its zero value is empty, and it is not safe for concurrent use.
type Splicer struct {
	runs   []Run
	pieces map[uint64]narrowCodes
	last   *Spliced
	dict   []Cell
	codes  map[Cell]uint32
	// uses counts the rows of each code, and free lists the codes that have none.
	uses []int32
	free []uint32
	// bytes are those of the pieces and the cells.
	bytes int
}

// Has reports whether Splice needs no cells for the run of a version.
func (s *Splicer) Has(version uint64) bool {
	_, known := s.pieces[version]
	return known
}

// Splice makes the column of some runs. Fresh, laid end to end, has the rows of those that it lacks, and splits none of them.
// Columns that it gave earlier stay as they are.
func (s *Splicer) Splice(runs []Run, fresh []*Column) *Spliced {
	if s.last == nil {
		s.dict, s.codes, s.uses, s.pieces = []Cell{Null}, map[Cell]uint32{}, []int32{0}, map[uint64]narrowCodes{}
	} else if slices.Equal(runs, s.runs) {
		return s.last
	}
	s.dict, s.uses = slices.Clone(s.dict), slices.Clone(s.uses)
	next := &Spliced{pieces: make([]narrowCodes, len(runs))}
	var waiting []uint32
	for i, run := range runs {
		piece, known := s.pieces[run.Version]
		if !known {
			if len(waiting) == 0 {
				waiting, fresh = s.add(fresh[0]), fresh[1:]
			}
			piece, waiting = narrow(waiting[:run.Rows]), waiting[run.Rows:]
			s.pieces[run.Version], s.bytes = piece, s.bytes+len(piece.data)
		}
		next.pieces[i], next.rows = piece, next.rows+run.Rows
	}
	for _, run := range gone(s.runs, runs) {
		piece := s.pieces[run.Version]
		s.remove(piece.appendTo(make([]uint32, 0, run.Rows)))
		delete(s.pieces, run.Version)
		s.bytes -= len(piece.data)
	}
	next.Dict, next.uses = s.dict, s.uses
	s.runs, s.last = runs, next
	return next
}

// gone lists the runs that were there before, and are not now. Most are where they were.
func gone(before, now []Run) []Run {
	var moved []Run
	others := map[Run]bool{}
	for i := range max(len(before), len(now)) {
		if i < len(before) && i < len(now) && before[i] == now[i] {
			continue
		}
		if i < len(before) {
			moved = append(moved, before[i])
		}
		if i < len(now) {
			others[now[i]] = true
		}
	}
	return slices.DeleteFunc(moved, func(run Run) bool { return others[run] })
}

// add gives a column's rows as codes of the dictionary.
func (s *Splicer) add(values *Column) []uint32 {
	recoded, codes := make([]uint32, len(values.Dict)), make([]uint32, len(values.Codes))
	for row, code := range values.Codes {
		if recoded[code] == 0 && values.Dict[code] != Null {
			recoded[code] = s.code(values.Dict[code])
		}
		codes[row] = recoded[code]
		s.uses[codes[row]]++
	}
	return codes
}

func (s *Splicer) code(cell Cell) uint32 {
	code, known := s.codes[cell]
	if known {
		return code
	}
	if last := len(s.free) - 1; last >= 0 {
		code, s.free = s.free[last], s.free[:last]
	} else {
		code, s.dict, s.uses = uint32(len(s.uses)), append(s.dict, Null), append(s.uses, 0)
	}
	// The cell would keep alive all that it was cut from.
	cell = Cell(strings.Clone(string(cell)))
	s.dict[code], s.codes[cell] = cell, code
	s.bytes += len(cell)
	return code
}

// remove takes the cells that no other row has out of the dictionary, since hints and domains are read from it.
func (s *Splicer) remove(codes []uint32) {
	for _, code := range codes {
		if s.uses[code]--; s.uses[code] == 0 && code != 0 {
			delete(s.codes, s.dict[code])
			s.bytes -= len(s.dict[code])
			s.dict[code], s.free = Null, append(s.free, code)
		}
	}
}

// Bytes is about what it takes in memory.
func (s *Splicer) Bytes() int64 {
	const bytesPerCode, bytesPerRun = 64, 80
	return int64(bytesPerCode*len(s.uses) + s.bytes + bytesPerRun*len(s.runs))
}
