// Package memlimit fits a server's garbage collector to the memory of its function or container. The catalog's cache follows.
package memlimit

import (
	"os"
	"runtime/debug"
	"strconv"
	"strings"
)

const (
	// heapShare is the percentage of the memory that the Go runtime keeps within. The rest is for the binary and for bursts.
	heapShare = 75
	// gcPercent is well below Go's default. Most of the heap is cached bytes and codes, which take little time to mark.
	gcPercent = 40
)

// Set takes the bytes that the process may use, or zero if that is not known. GOMEMLIMIT and GOGC outrank it.
func Set(bytes int64) {
	if bytes > 0 && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(bytes / 100 * heapShare)
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
}

// OfContainer is the limit of the process's container, under cgroup v2, or zero if it has none.
func OfContainer() int64 {
	// Outside a container there is no such file, and with no limit it says "max".
	text, _ := os.ReadFile("/sys/fs/cgroup/memory.max")
	bytes, _ := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
	return bytes
}
