package column

import (
	"encoding/binary"
	"strings"
)

// compactCodes holds codes in one, two or four bytes each, as the highest of them needs.
type compactCodes struct {
	data  string
	shift uint8
}

func compact(codes []uint32) compactCodes {
	var shift uint8
	for _, code := range codes {
		for shift < 2 && code>>(8<<shift) > 0 {
			shift++
		}
	}
	data := make([]byte, 0, len(codes)<<shift+4)
	for _, code := range codes {
		data = binary.LittleEndian.AppendUint32(data, code)[:len(data)+1<<shift]
	}
	return compactCodes{string(data), shift}
}

func (n compactCodes) rows() int { return len(n.data) >> n.shift }

func (n compactCodes) at(row int) uint32 {
	switch n.shift {
	case 0:
		return uint32(n.data[row])
	case 1:
		return uint32(n.data[2*row]) | uint32(n.data[2*row+1])<<8
	}
	return binary.LittleEndian.Uint32([]byte(n.data[4*row:][:4]))
}

// appendTo needs codes to have room.
func (n compactCodes) appendTo(codes []uint32) []uint32 {
	added := codes[len(codes):][:n.rows()]
	if n.shift == 0 {
		for row, code := range []byte(n.data) {
			added[row] = uint32(code)
		}
	} else {
		for row := range added {
			added[row] = n.at(row)
		}
	}
	return codes[:len(codes)+len(added)]
}

// find appends the rows that have a code, each plus an offset.
func (n compactCodes) find(rows []uint32, code uint32, offset int) []uint32 {
	for at := 0; at < len(n.data); {
		skipped := strings.IndexByte(n.data[at:], byte(code))
		if skipped < 0 {
			break
		}
		row := (at + skipped) >> n.shift
		if at = (row + 1) << n.shift; n.at(row) == code {
			rows = append(rows, uint32(offset+row))
		}
	}
	return rows
}
