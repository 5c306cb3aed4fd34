package bench

import (
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/rollcall/rollcall/shared/storage/store/storetest"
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

// timed is the processor time that the process spends during a call, which other programs disturb far less than the clock's.
func timed(call func()) time.Duration {
	started := processorTime()
	call()
	return processorTime() - started
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// withRequests is timed, and the wait for each call to the table in full, although some go out together.
func (f *storedFleet) withRequests(call func()) (time.Duration, storetest.Counts) {
	f.meter.Reset()
	spent := timed(call)
	cost := f.meter.Reset()
	return spent + time.Duration(cost.Calls)*requestTime, cost
}

func median[T ~int | ~int64](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}
