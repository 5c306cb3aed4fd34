package ingest_test

import (
	"encoding/json"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/rollcall/rollcall/shared/ledger"
	"github.com/rollcall/rollcall/shared/roots"
	"github.com/rollcall/rollcall/shared/snapshot"
)

// BenchmarkADayOfPushes counts what a cluster of 1,000 workloads costs when 1% change each minute.
// It measures the second day, when the timeline is full and old parts are being replaced.
func BenchmarkADayOfPushes(b *testing.B) {
	const minutes = 24 * 60
	for name, withUsage := range map[string]bool{"without usage": false, "with usage": true} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				h, cluster := newHarnessWith(b, roots.Indexer()), newChurningCluster(1000, start)
				var writeUnits, readUnits, coldBytes, mostColdBytes, coldReads int
				for minute := range 2 * minutes {
					h.meter.Reset()
					h.send(cluster.step(h.now(), 10, withUsage))
					if minute < minutes {
						continue
					}
					cost := h.meter.Reset()
					writeUnits, readUnits = writeUnits+cost.WriteUnits, readUnits+cost.ReadUnits
					if minute%7 == 0 {
						fleet, err := ledger.NewReader(0).Open(b.Context(), h.store)
						h.must(err)
						h.must(fleet.Load(b.Context(), fleet.Sources, snapshot.WorkloadTable))
						read := h.meter.Reset().BytesRead
						coldBytes, mostColdBytes, coldReads = coldBytes+read, max(mostColdBytes, read), coldReads+1
					}
				}
				whole := cluster.snap
				whole.Usage = stored[snapshot.Usage](h, snapshot.UsageTable)
				data, err := json.Marshal(whole)
				h.must(err)
				encoder, err := zstd.NewWriter(nil)
				h.must(err)
				rewriteUnits := len(encoder.EncodeAll(data, nil))/1024 + 1

				b.ReportMetric(float64(writeUnits)/minutes, "write-units/push")
				b.ReportMetric(float64(readUnits)/minutes, "read-units/push")
				b.ReportMetric(100*float64(writeUnits)/minutes/float64(rewriteUnits), "%-of-rewriting")
				b.ReportMetric(float64(coldBytes/coldReads)/1000, "mean-cold-KB")
				b.ReportMetric(float64(mostColdBytes)/1000, "most-cold-KB")
				b.ReportMetric(float64(h.storedBytes())/1e6, "stored-MB")
			}
		})
	}
}
