package column

import (
	"sync"

	"github.com/klauspost/compress/zstd"
)

// The options are constants, so these cannot fail.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBetterCompression),
			zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(1<<30))
		return d
	})
)

// Compress appends a zstd frame with a checksum, or nothing for no data.
func Compress(dst, data []byte) []byte {
	if len(data) == 0 {
		return dst
	}
	return encoder().EncodeAll(data, dst)
}

// Decompress reads what Compress wrote.
func Decompress(frame []byte) ([]byte, error) { return decoder().DecodeAll(frame, nil) }
