package column

import (
	"slices"
	"strings"
)

// Run is some adjacent rows of a column. Runs of one version have the same cells, and no column has a version twice.
type Run struct {
	Version uint64
	Rows    int
	// Lineage is set if the cells are a stored column's. A later run of the same stack then needs only those of its new rows.
	Lineage *Lineage
}

// Splicer keeps a long column of which a few runs change at a time. The others keep their codes, and are not touched.
// Its zero value is empty, and it is not safe for concurrent use.
type Splicer struct {
	runs   []Run
	pieces map[uint64]compactCodes
	// byBase has the runs with a lineage, by their first block.
	byBase map[uint64]Run
	dict   []Cell
	codes  map[Cell]uint32
	// uses counts the rows of each code, and free lists the codes that have none.
	uses []int32
	free []uint32
	// bytes are those of the pieces and the cells.
	bytes int
}

// Lacks lists the rows of a run whose cells Splice needs, or gives all as true.
func (s *Splicer) Lacks(run Run) (rows []uint32, all bool) {
	if _, known := s.pieces[run.Version]; known {
		return nil, false
	}
	places, _ := s.inherited(run)
	for row, place := range places {
		if place == NoRow {
			rows = append(rows, uint32(row))
		}
	}
	return rows, places == nil
}

// inherited gives each row's place in the piece of an earlier run. It is nil if there is none.
func (s *Splicer) inherited(run Run) (places []uint32, piece compactCodes) {
	if run.Lineage != nil {
		if earlier, found := s.byBase[run.Lineage.blocks[0]]; found {
			return run.Lineage.within(earlier.Lineage), s.pieces[earlier.Version]
		}
	}
	return nil, piece
}

// Splice makes the column of some runs. Fresh, laid end to end, has the rows that it lacks.
// Columns that it gave earlier stay as they are.
func (s *Splicer) Splice(runs []Run, fresh []*Column) *Spliced {
	if s.codes == nil {
		s.dict, s.codes, s.uses, s.pieces = []Cell{Null}, map[Cell]uint32{}, []int32{0}, map[uint64]compactCodes{}
		s.byBase = map[uint64]Run{}
	}
	s.dict, s.uses = slices.Clone(s.dict), slices.Clone(s.uses)
	next := &Spliced{pieces: make([]compactCodes, len(runs))}
	var waiting []uint32
	nextFresh := func() (code uint32) {
		if len(waiting) == 0 {
			waiting, fresh = s.add(fresh[0]), fresh[1:]
		}
		code, waiting = waiting[0], waiting[1:]
		return code
	}
	for i, run := range runs {
		piece, known := s.pieces[run.Version]
		if !known {
			piece = s.makePiece(run, nextFresh)
		}
		next.pieces[i], next.rows = piece, next.rows+run.Rows
	}
	for _, run := range gone(s.runs, runs) {
		s.drop(run)
	}
	clear(s.byBase)
	for _, run := range runs {
		if l := run.Lineage; l != nil {
			s.byBase[l.blocks[0]] = run
		}
	}
	next.Dict, next.uses = s.dict, s.uses
	s.runs = runs
	return next
}

func (s *Splicer) makePiece(run Run, nextFresh func() uint32) compactCodes {
	places, earlier := s.inherited(run)
	codes := make([]uint32, run.Rows)
	for row := range codes {
		if places == nil || places[row] == NoRow {
			codes[row] = nextFresh()
		} else {
			codes[row] = earlier.at(int(places[row]))
		}
		s.uses[codes[row]]++
	}
	piece := compact(codes)
	s.pieces[run.Version], s.bytes = piece, s.bytes+len(piece.data)
	return piece
}

// gone lists the runs that were there before, and are not now. Most are where they were.
func gone(before, now []Run) []Run {
	var moved []Run
	others := map[uint64]bool{}
	for i := range max(len(before), len(now)) {
		if i < len(before) && i < len(now) && before[i].Version == now[i].Version {
			continue
		}
		if i < len(before) {
			moved = append(moved, before[i])
		}
		if i < len(now) {
			others[now[i].Version] = true
		}
	}
	return slices.DeleteFunc(moved, func(run Run) bool { return others[run.Version] })
}

// add gives a column's rows as codes of the dictionary.
func (s *Splicer) add(values *Column) []uint32 {
	recoded, codes := make([]uint32, len(values.Dict)), make([]uint32, len(values.Codes))
	for row, code := range values.Codes {
		if recoded[code] == 0 && values.Dict[code] != Null {
			recoded[code] = s.code(values.Dict[code])
		}
		codes[row] = recoded[code]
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

// drop takes the cells that no other row has out of the dictionary, since hints and domains are read from it.
func (s *Splicer) drop(run Run) {
	piece := s.pieces[run.Version]
	delete(s.pieces, run.Version)
	s.bytes -= len(piece.data)
	for row := range run.Rows {
		code := piece.at(row)
		if s.uses[code]--; s.uses[code] == 0 && code != 0 {
			delete(s.codes, s.dict[code])
			s.bytes -= len(s.dict[code])
			s.dict[code], s.free = Null, append(s.free, code)
		}
	}
}

// Bytes is about what it takes in memory.
func (s *Splicer) Bytes() int64 {
	const bytesPerCode, bytesPerRun = 64, 160
	return int64(bytesPerCode*len(s.uses) + s.bytes + bytesPerRun*len(s.runs))
}
