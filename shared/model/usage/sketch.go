// Package usage sums up CPU and memory samples in sketches that are small, bounded and can be merged.
// A collector fills them with a Sampler, and ingest joins them with Merge.
package usage

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	// growth is the ratio of one bin's top to the one below, so a percentile is at most 4% too high.
	growth = 1.04
	// maxValue is a petabyte, or a trillion cores. It bounds a sketch at under 900 bins.
	maxValue = 1 << 50
	// maxCount keeps sums of counts far from overflow.
	maxCount = 1 << 40

	sketchFormat = 1
)

// ErrMalformed is a sketch that this package did not write.
var ErrMalformed = errors.New("malformed usage sketch")

type bin struct {
	index int
	count int64
}

// sketch is a histogram with bins on a logarithmic scale, in order, and the exact peak.
type sketch struct {
	peak int64
	bins []bin
}

// binOf keeps bin 0 for zero. Bin i holds values up to growth^(i-1).
func binOf(value int64) int {
	if value == 0 {
		return 0
	}
	return 1 + int(math.Ceil(math.Log(float64(value))/math.Log(growth)))
}

func (s *sketch) observe(value int64) {
	value = min(max(value, 0), maxValue)
	s.peak = max(s.peak, value)
	s.add(bin{binOf(value), 1})
}

func (s *sketch) add(b bin) {
	i, found := slices.BinarySearchFunc(s.bins, b.index, func(b bin, index int) int { return cmp.Compare(b.index, index) })
	if found {
		s.bins[i].count = min(s.bins[i].count+b.count, maxCount)
	} else {
		s.bins = slices.Insert(s.bins, i, b)
	}
}

func (s *sketch) merge(other sketch) {
	s.peak = max(s.peak, other.peak)
	for _, b := range other.bins {
		s.add(b)
	}
}

// figures gives a series without its sketches. The percentile errs high, since requests are sized by it.
func (s *sketch) figures(latest int64) snapshot.Series {
	var samples, seen int64
	for _, b := range s.bins {
		samples += b.count
	}
	series := snapshot.Series{Samples: int(samples), Latest: latest, Peak: s.peak}
	for _, b := range s.bins {
		if seen += b.count; 100*seen >= 95*samples {
			// The margin covers rounding at a bin's very top.
			series.P95 = min(int64(math.Pow(growth, float64(b.index-1))*(1+1e-12)), s.peak)
			break
		}
	}
	return series
}

// encode writes the format and the peak, then each bin as its distance from the last and its count.
func (s *sketch) encode() []byte {
	if len(s.bins) == 0 {
		return nil
	}
	data := binary.AppendUvarint([]byte{sketchFormat}, uint64(s.peak))
	next := 0
	for _, b := range s.bins {
		data = binary.AppendUvarint(binary.AppendUvarint(data, uint64(b.index-next)), uint64(b.count))
		next = b.index + 1
	}
	return data
}

func decode(data []byte) (sketch, error) {
	if len(data) == 0 {
		return sketch{}, nil
	}
	ok := data[0] == sketchFormat
	data = data[1:]
	read := func(limit int64) int64 {
		value, n := binary.Uvarint(data)
		if n <= 0 || limit < 0 || value > uint64(limit) {
			ok = false
			return 0
		}
		data = data[n:]
		return int64(value)
	}
	s := sketch{peak: read(maxValue)}
	// One bin of slack allows for another processor's logarithm.
	for next, last := 0, binOf(s.peak)+1; ok && len(data) > 0; {
		b := bin{index: next + int(read(int64(last-next)))}
		b.count = read(maxCount)
		s.bins, next = append(s.bins, b), b.index+1
	}
	if !ok {
		return sketch{}, ErrMalformed
	}
	return s, nil
}
