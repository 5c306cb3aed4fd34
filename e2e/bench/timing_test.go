package bench

import (
	"runtime"
	"slices"
	"time"
)

// sideBySide is the median time of a call to each function. They take turns, so that whatever else the
// machine does falls on all alike. A turn is several calls long, which lets each warm the processor's caches.
func sideBySide(calls ...func()) []time.Duration {
	const turns, callsPerTurn = 20, 20
	runtime.GC()
	times := make([][]time.Duration, len(calls))
	for range turns {
		for i, call := range calls {
			for range callsPerTurn {
				times[i] = append(times[i], timed(call))
			}
		}
	}
	medians := make([]time.Duration, len(calls))
	for i := range calls {
		medians[i] = median(times[i])
	}
	return medians
}

func timed(call func()) time.Duration {
	started := time.Now()
	call()
	return time.Since(started)
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}
