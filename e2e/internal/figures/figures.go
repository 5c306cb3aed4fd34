// Package figures turns what benchmarks measure into the rows of docs/performance.md's table.
package figures

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/e2e/internal/rig"
)

// Row is one measure. One with no Target is only for information.
type Row struct {
	Measure, Rollcall, Baseline, Target string
	Met                                 bool
}

// Report logs a row, or adds it to the table that scripts/bench gathers. A missed target fails nothing.
func Report(b testing.TB, row Row) {
	b.Helper()
	verdict := map[bool]string{true: "met", false: "**missed**"}[row.Met]
	if row.Target == "" {
		verdict = ""
	}
	line := "| " + strings.Join([]string{row.Measure, row.Rollcall, row.Baseline, row.Target, verdict}, " | ") + " |"
	path := os.Getenv("ROLLCALL_BENCH_TABLE")
	if path == "" {
		fmt.Println(line)
		return
	}
	table, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
	if err != nil {
		b.Fatal(err)
	}
	defer table.Close()
	if _, err := fmt.Fprintln(table, line); err != nil {
		b.Fatal(err)
	}
}

// Number keeps three digits.
func Number(n float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(n, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// Time is in milliseconds.
func Time(d time.Duration) string { return Number(d.Seconds()*1000) + " ms" }

// Bytes is in megabytes of a million bytes.
func Bytes(n int) string { return Number(float64(n)/1e6) + " MB" }

// Ratio is a over b.
func Ratio[N ~int | ~int64](a, b N) float64 { return float64(a) / float64(b) }

// PeakBytes is the most that a running process has had resident.
func PeakBytes(b testing.TB, pid int) int {
	b.Helper()
	peak := readPeak(pid)
	if peak == 0 {
		rig.Missing(b, "Linux's /proc, for peak memory")
	}
	return peak
}

// PeakUntilExit watches a process to its end. The peak that wait reports would count its parent's too.
func PeakUntilExit(b testing.TB, process *rig.Process) int {
	b.Helper()
	peak := PeakBytes(b, process.PID())
	for ; !process.Exited(); time.Sleep(2 * time.Millisecond) {
		peak = max(peak, readPeak(process.PID()))
	}
	return peak
}

// readPeak is zero for a process that has ended.
func readPeak(pid int) int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int
	_, _ = fmt.Sscan(peak, &kibibytes)
	return kibibytes << 10
}

// ProcessorTime is what a running process has used so far.
func ProcessorTime(b testing.TB, pid int) time.Duration {
	b.Helper()
	const tick = 10 * time.Millisecond
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		rig.Missing(b, "Linux's /proc, for processor time")
	}
	// After the command's name, the times in user and kernel mode are the 12th and 13th fields.
	_, rest, _ := strings.Cut(string(stat), ") ")
	var user, kernel int
	_, _ = fmt.Sscan(strings.Join(strings.Fields(rest)[11:13], " "), &user, &kernel)
	return time.Duration(user+kernel) * tick
}

// Child finds the one process that another has started.
func Child(b testing.TB, parent int) int {
	b.Helper()
	paths, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, path := range paths {
		if status, _ := os.ReadFile(path); strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", parent)) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			return pid
		}
	}
	b.Fatalf("process %d has no child", parent)
	return 0
}
