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

// Splicer keeps a long column of which a few runs change at a time. The others keep their codes, and are only copied.
// Its zero value is empty, and it is not safe for concurrent use.
type Splicer struct {
	last   Column
	runs   []Run
	starts map[uint64]int
	codes  map[Cell]uint32
	// uses counts the rows of each code, and free lists the codes that have none.
	uses      []int32
	free      []uint32
	cellBytes int
}

// Has reports whether Splice needs no cells for the run of a version.
func (s *Splicer) Has(version uint64) bool {
	_, known := s.starts[version]
	return known
}

// Splice makes the column of some runs. Fresh, laid end to end, has the rows of those that it lacks, and splits none of them.
// Columns that it gave earlier stay as they are.
func (s *Splicer) Splice(runs []Run, fresh []*Column) *Column {
	if s.codes == nil {
		s.last, s.codes, s.uses = *Nulls(0), map[Cell]uint32{}, []int32{0}
	}
	if slices.Equal(runs, s.runs) {
		return new(s.last)
	}
	before, starts := s.last, startsOf(runs)
	s.last.Dict = slices.Clone(before.Dict)
	// A column such as the cluster's name is often the same after a push, and is then not copied.
	pieces, same := make([][]uint32, len(runs)), len(runs) == len(s.runs)
	var waiting []uint32
	for i, run := range runs {
		if start, known := s.starts[run.Version]; known {
			pieces[i], same = before.Codes[start:][:run.Rows], same && run == s.runs[i]
			continue
		}
		if len(waiting) == 0 {
			waiting, fresh = s.add(fresh[0]), fresh[1:]
		}
		pieces[i], waiting = waiting[:run.Rows], waiting[run.Rows:]
		same = same && slices.Equal(pieces[i], before.Codes[s.starts[s.runs[i].Version]:][:s.runs[i].Rows])
	}
	if len(runs) == 0 {
		s.last.Codes = []uint32{}
	} else if !same {
		s.last.Codes = slices.Concat(pieces...)
	}
	for _, run := range s.runs {
		if _, stays := starts[run.Version]; !stays {
			s.remove(before.Codes[s.starts[run.Version]:][:run.Rows])
		}
	}
	s.runs, s.starts = runs, starts
	return new(s.last)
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
		code, s.last.Dict, s.uses = uint32(len(s.uses)), append(s.last.Dict, Null), append(s.uses, 0)
	}
	// The cell would keep alive all that it was cut from.
	cell = Cell(strings.Clone(string(cell)))
	s.last.Dict[code], s.codes[cell] = cell, code
	s.cellBytes += len(cell)
	return code
}

// remove takes the cells that no other row has out of the dictionary, since hints and domains are read from it.
func (s *Splicer) remove(codes []uint32) {
	for _, code := range codes {
		if s.uses[code]--; s.uses[code] == 0 && code != 0 {
			delete(s.codes, s.last.Dict[code])
			s.cellBytes -= len(s.last.Dict[code])
			s.last.Dict[code], s.free = Null, append(s.free, code)
		}
	}
}

// Bytes is about what it takes in memory, its last column included.
func (s *Splicer) Bytes() int64 {
	const bytesPerCode, bytesPerRun = 64, 48
	return int64(4*len(s.last.Codes) + bytesPerCode*len(s.uses) + s.cellBytes + bytesPerRun*len(s.runs))
}
