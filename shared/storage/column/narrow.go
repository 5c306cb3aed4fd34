package column

import (
	"encoding/binary"
	"slices"
)

// narrowCodes holds codes in as many bytes each as the highest of them needs.
type narrowCodes struct {
	data  string
	width int
}

func narrow(codes []uint32) narrowCodes {
	if len(codes) == 0 {
		return narrowCodes{width: 1}
	}
	width := max(1, planes(int(slices.Max(codes))))
	data := make([]byte, 0, width*len(codes)+4)
	for _, code := range codes {
		data = binary.LittleEndian.AppendUint32(data, code)[:len(data)+width]
	}
	return narrowCodes{string(data), width}
}

// appendTo needs codes to have room.
func (n narrowCodes) appendTo(codes []uint32) []uint32 {
	added := codes[len(codes):][:len(n.data)/n.width]
	switch data := n.data; n.width {
	case 1:
		for i := range added {
			added[i] = uint32(data[i])
		}
	case 2:
		for i := range added {
			added[i] = uint32(data[2*i]) | uint32(data[2*i+1])<<8
		}
	default:
		for i := range added {
			var code [4]byte
			copy(code[:n.width], data[i*n.width:])
			added[i] = binary.LittleEndian.Uint32(code[:])
		}
	}
	return codes[:len(codes)+len(added)]
}
