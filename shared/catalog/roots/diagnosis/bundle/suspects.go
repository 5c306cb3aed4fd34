package bundle

import (
	"slices"

	"github.com/rollcall/rollcall/shared/analysis/drift"
	"github.com/rollcall/rollcall/shared/analysis/graph"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/present"
	"github.com/rollcall/rollcall/shared/catalog/roots/topology"
	"github.com/rollcall/rollcall/shared/catalog/roots/workload"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

// maxSearched bounds the clusters in which a fault is looked for behind a service whose pods are all ready.
const maxSearched = 10

// ByConcern orders a resource's instances. Where none is in trouble, one with a likely suspect goes first.
func ByConcern(f view.Frame, ordered []uint32) []uint32 {
	if status := snapshot.Status(f.Text(facet.Status, ordered[0])); status == snapshot.Degraded {
		return ordered
	}
	searched := ordered[:min(len(ordered), maxSearched)]
	topology.Preload(f.View, f.ClustersOf(searched))
	for i, row := range searched {
		if graph.HasLikely(topology.SuspectsOf(f, row)) {
			return slices.Concat(ordered[i:i+1], ordered[:i], ordered[i+1:])
		}
	}
	return ordered
}

// wellPeer is a Healthy instance in another cluster to compare a failing one with, of its environment if there is one.
func wellPeer(t view.Target, focus uint32) (row uint32, exists bool) {
	if t.Text(facet.Status, focus) != string(snapshot.Degraded) {
		return 0, false
	}
	peers := slices.DeleteFunc(workload.WorstFirst(t.Frame, t.All()), func(row uint32) bool {
		return t.Text(facet.Status, row) != string(snapshot.Healthy) || t.Text(facet.Cluster, row) == t.Text(facet.Cluster, focus) ||
			t.Text(facet.Workload, row) != t.Text(facet.Workload, focus)
	})
	if len(peers) == 0 {
		return 0, false
	}
	return peers[max(0, slices.IndexFunc(peers, func(row uint32) bool { return t.At(facet.Environment, row) == t.At(facet.Environment, focus) }))], true
}

var driftCauses = map[string]reasons.Cause{
	drift.ImageField: reasons.NewImage, "resources": reasons.Resources, "probes": reasons.Probe,
	"env": reasons.Settings, "config": reasons.Settings, "args": reasons.Settings,
}

// differences lists how the focus is unlike its peer. Settings are meant to differ between environments.
func differences(t view.Target, focus, peer uint32, read func(...uint32) []*snapshot.Workload) []graph.Difference {
	sides, place := make([]drift.Side, 2), workload.PlaceOf(t, peer)
	for i, row := range []uint32{focus, peer} {
		sides[i] = drift.Side{Workload: read(row)[0], KeyID: t.Reporter(row).About.DigestKeyID, Names: []string{workload.PlaceOf(t, row)}}
	}
	var found []graph.Difference
	for _, unlike := range drift.Explain(sides, drift.Expect(t.View.Settings().ExpectedDifferences)) {
		d := graph.Difference{Cause: driftCauses[unlike.Field], Subject: unlike.Subject, Peer: place}
		if unlike.Field == drift.ImageField {
			d.Subject = "the image of " + d.Subject
		}
		for _, variant := range unlike.Variants {
			if slices.Contains(variant.Names, place) {
				d.There = variant.Value
			} else {
				d.Here = variant.Value
			}
		}
		if d.Cause != "" && (d.Cause != reasons.Settings || t.At(facet.Environment, focus) == t.At(facet.Environment, peer)) {
			found = append(found, d)
		}
	}
	return found
}

// writeSuspects adds the first one's own words, which no other section has if it is another object.
func (d *draft) writeSuspects() {
	suspects := present.First(d.bundle.suspects, d.limits.suspects, new(int))
	if d.reply.Set("suspects", suspects); len(suspects) > 0 && suspects[0].Message != "" {
		var section query.Object
		section.Set("untrusted_content", true)
		section.Set("message", present.Shorten(suspects[0].Message, d.messageBytes))
		d.reply.Set("suspect_evidence", section)
	}
}
