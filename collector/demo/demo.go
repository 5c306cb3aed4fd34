// Package demo is a small fleet to try Rollcall on: an online bookshop, on a bad afternoon.
//
// The fleet is written out as Kubernetes objects and read by the real collector, so each verdict in
// it is worked out as it would be for any cluster.
package demo

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"time"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/collector/dump"
	"github.com/rollcall/rollcall/collector/repository"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

//go:embed objects repository
var files embed.FS

const remote = "https://git.example.com/bookshop/platform.git"

// Snapshots returns the demo's clusters, and the repository that describes their services, as of now.
func Snapshots(now time.Time) ([]*snapshot.Snapshot, error) {
	now = now.UTC().Truncate(time.Second)
	var snaps []*snapshot.Snapshot
	for _, c := range clusters() {
		snap, err := c.snapshot(now)
		if err != nil {
			return nil, fmt.Errorf("demo cluster %s: %w", c.Name, err)
		}
		snaps = append(snaps, snap)
	}
	checkout, err := fs.Sub(files, "repository")
	if err != nil {
		return nil, err
	}
	snap, _, err := repository.LoadFS(checkout, repository.Options{Name: "platform", Remote: remote, Now: now})
	return append(snaps, snap), err
}

func (c cluster) snapshot(now time.Time) (*snapshot.Snapshot, error) {
	var objects bytes.Buffer
	if err := render(&objects, c, now); err != nil {
		return nil, err
	}
	snap, _, err := dump.Parse(c.Name+".yaml", objects.Bytes(), collector.Options{
		Cluster: c.Name, Environment: c.Environment, DigestKey: []byte("demo"), Manifests: true, CVEs: true, Alerts: c.alerts(now),
		LogLinks: []snapshot.LogLink{{
			Name:     "logs",
			Template: "https://logs.example.com/search?cluster={cluster}&namespace={namespace}&pod={pod}&from={from_ms}&to={to_ms}",
		}},
	})
	if err != nil {
		return nil, err
	}
	snap.About.Metrics, snap.Usage = true, c.usage(snap.Workloads, now)
	return snap, nil
}
