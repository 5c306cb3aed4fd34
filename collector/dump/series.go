package dump

import (
	"sync"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/collector/journal"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Series is the dumps of one cluster, oldest first. Each is compared with the one before it, hidden values included.
type Series struct {
	journal journal.Journal
	// loadLast reads the last dump so far, once.
	loadLast func()
}

// Next returns Load for the series' next dump. It may run on any goroutine, and reads the earlier ones first.
func (s *Series) Next(location string, options collector.Options) func() (*snapshot.Snapshot, []string, error) {
	var snap *snapshot.Snapshot
	var notes []string
	var err error
	loadEarlier := s.loadLast
	options.Journal = &s.journal
	load := sync.OnceFunc(func() {
		if loadEarlier != nil {
			loadEarlier()
		}
		snap, notes, err = Load(location, options)
	})
	s.loadLast = load
	return func() (*snapshot.Snapshot, []string, error) {
		load()
		return snap, notes, err
	}
}
