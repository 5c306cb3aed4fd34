package demo

import (
	"fmt"
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Last night someone mistyped a timeout of payments in prod-eu. These are the minutes before now at which that
// was done and undone, and at which the clusters first reported.
const (
	mistyped    = 11 * hour
	mended      = mistyped - 43
	firstReport = 25 * hour
)

// Past returns what the demo's clusters reported before Snapshots, oldest first.
func Past(now time.Time) ([]*snapshot.Snapshot, error) {
	type report struct {
		cluster
		age int
	}
	var reports []report
	for _, c := range clusters() {
		reports = append(reports, report{c.earlier(firstReport), firstReport})
	}
	broken, well := clusters()[0].earlier(mistyped-5), clusters()[0].earlier(mended-4)
	payments := broken.service("payments")
	payments.Timeout, payments.Edited, payments.PodFault = "5ms", 5, "crash"
	well.service("payments").Edited = 4
	reports = append(reports, report{broken, mistyped - 5}, report{well, mended - 4})

	var snaps []*snapshot.Snapshot
	for _, r := range reports {
		snap, err := r.snapshot(now.UTC().Truncate(time.Second).Add(-time.Duration(r.age) * time.Minute))
		if err != nil {
			return nil, fmt.Errorf("demo cluster %s: %w", r.Name, err)
		}
		snap.Usage = nil // The present snapshot has all of it.
		snaps = append(snaps, snap)
	}
	return snaps, nil
}

// earlier is the cluster some minutes ago, before this afternoon's trouble. Its ages count from then.
func (c cluster) earlier(minutes int) cluster {
	c.Nodes, c.Services = slices.Clone(c.Nodes), slices.Clone(c.Services)
	for i := range c.Nodes {
		c.Nodes[i].Down = false
	}
	for i, settled := range services() {
		s := &c.Services[i]
		if s.Current.Age < minutes {
			s.Current, s.Previous, s.OutOfSync = settled.Current, settled.Previous, false
		}
		if s.PodFault != "key" {
			s.PodFault = ""
		}
		s.Current.Age, s.Previous.Age, s.Edited, s.Misrouted, s.Pinned = s.Current.Age-minutes, s.Previous.Age-minutes, 0, false, false
	}
	return c
}
