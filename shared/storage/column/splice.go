package column

import (
	"slices"
	"strings"
	"weak"
)

// Run is some adjacent rows of a column. Runs of one version have the same cells, and no column has a version twice.
type Run struct {
	Version uint64
	Rows    int
}

// Splicer keeps a long column of which a few runs change at a time. The others keep their codes, and are only copied.
// Its zero value is empty, and it is not safe for concurrent use.
type Splicer struct {
	runs   []Run
	pieces map[uint64]narrowCodes
	// last is the pieces laid end to end, at about three times their size, so the garbage collector may take it.
	last  weak.Pointer[Column]
	dict  []Cell
	codes map[Cell]uint32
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
func (s *Splicer) Splice(runs []Run, fresh []*Column) *Column {
	if s.codes == nil {
		s.dict, s.codes, s.uses, s.pieces = []Cell{Null}, map[Cell]uint32{}, []int32{0}, map[uint64]narrowCodes{}
	}
	last := s.last.Value()
	if !slices.Equal(runs, s.runs) {
		if same := s.replace(runs, fresh); same && last != nil {
			last = &Column{Dict: s.dict, Codes: last.Codes}
		} else {
			last = nil
		}
	} else if last != nil {
		return last
	}
	if last == nil {
		rows := 0
		for _, run := range runs {
			rows += run.Rows
		}
		last = &Column{Dict: s.dict, Codes: make([]uint32, 0, rows)}
		for _, run := range runs {
			last.Codes = s.pieces[run.Version].appendTo(last.Codes)
		}
	}
	s.last = weak.Make(last)
	return last
}

// replace reports whether every row has the code that it had, as those of a cluster's name do after most pushes.
func (s *Splicer) replace(runs []Run, fresh []*Column) (same bool) {
	s.dict, same = slices.Clone(s.dict), len(runs) == len(s.runs)
	var waiting []uint32
	for i, run := range runs {
		if s.Has(run.Version) {
			same = same && run == s.runs[i]
			continue
		}
		if len(waiting) == 0 {
			waiting, fresh = s.add(fresh[0]), fresh[1:]
		}
		piece := narrow(waiting[:run.Rows])
		same = same && piece == s.pieces[s.runs[i].Version]
		s.pieces[run.Version], waiting, s.bytes = piece, waiting[run.Rows:], s.bytes+len(piece.data)
	}
	starts := startsOf(runs)
	for _, run := range s.runs {
		if _, stays := starts[run.Version]; !stays {
			piece := s.pieces[run.Version]
			s.remove(piece.appendTo(make([]uint32, 0, run.Rows)))
			delete(s.pieces, run.Version)
			s.bytes -= len(piece.data)
		}
	}
	s.runs = runs
	return same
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
