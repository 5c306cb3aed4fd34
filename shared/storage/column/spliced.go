package column

import (
	"sync"
	"weak"
)

// Spliced is a long column in pieces. A question about few of its rows is answered without joining them.
// It never changes, and is safe for concurrent use.
type Spliced struct {
	// Dict is as a Column's.
	Dict   []Cell
	pieces []compactCodes
	rows   int
	uses   []int32

	mu sync.Mutex
	// joined is about three times the size of the pieces, so the garbage collector may take it.
	joined weak.Pointer[Column]
}

// Count is how many rows have a code.
func (s *Spliced) Count(code uint32) int { return int(s.uses[code]) }

// Column joins the pieces.
func (s *Spliced) Column() *Column {
	s.mu.Lock()
	defer s.mu.Unlock()
	joined := s.joined.Value()
	if joined == nil {
		joined = &Column{Dict: s.Dict, Codes: make([]uint32, 0, s.rows)}
		for _, piece := range s.pieces {
			joined.Codes = piece.appendTo(joined.Codes)
		}
		s.joined = weak.Make(joined)
	}
	return joined
}

// Scan lists, in order, the rows whose code is wanted.
func (s *Spliced) Scan(wanted []bool) []uint32 {
	var codes []uint32
	count := 0
	for code, is := range wanted {
		if is && s.uses[code] > 0 {
			codes, count = append(codes, uint32(code)), count+int(s.uses[code])
		}
	}
	rows, start := make([]uint32, 0, count), 0
	for _, piece := range s.pieces {
		if len(codes) == 1 {
			rows = piece.find(rows, codes[0], start)
		} else {
			for i := range piece.rows() {
				if wanted[piece.at(i)] {
					rows = append(rows, uint32(start+i))
				}
			}
		}
		start += piece.rows()
	}
	return rows
}

// Pick is a column of some rows, which must be in order. It has the whole dictionary.
func (s *Spliced) Pick(rows []uint32) *Column {
	codes, next, start, end := make([]uint32, len(rows)), 0, 0, 0
	var piece compactCodes
	for i, row := range rows {
		for int(row) >= end {
			piece, next, start = s.pieces[next], next+1, end
			end += piece.rows()
		}
		codes[i] = piece.at(int(row) - start)
	}
	return &Column{Dict: s.Dict, Codes: codes}
}
