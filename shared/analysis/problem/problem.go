// Package problem groups what is failing by its shared cause, and ranks the groups.
// It is given only what one caller may see, and never reads a clock.
package problem

import (
	"time"

	"github.com/rollcall/rollcall/shared/analysis/graph"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

// Type is the sort of thing that is at fault.
type Type string

// The types.
const (
	Workload    Type = "workload"
	Image       Type = "image"
	Node        Type = "node"
	Object      Type = "object"
	Revision    Type = "revision"
	Capacity    Type = "capacity"
	Release     Type = "helm_release"
	Application Type = "gitops"
	Registry    Type = "registry"
	Endpoint    Type = "endpoint"
	LostZone    Type = "zone"
)

// Types lists them.
var Types = []Type{Workload, Image, Node, Object, Revision, Capacity, Release, Application, Registry, Endpoint, LostZone}

// Status says how far a problem has got.
type Status string

// AtRisk is for what still serves.
const (
	Failing Status = "Failing"
	AtRisk  Status = "AtRisk"
)

// Sighting is where something is, and what its cluster says of it.
type Sighting struct {
	snapshot.Place
	Cluster, Kind, Name string
	Reason, Message     string
	Since               time.Time
	Muted, Stale        bool
	// Ref names it among its cluster's objects, and Suspect is its first suspect, if that is likely. Either may be missing.
	Ref     snapshot.Ref
	Suspect *Suspect
}

// Suspect is a likely cause, and whose it is.
type Suspect struct {
	graph.Suspect
	Team string
}

// Zone is a zone of one cluster.
type Zone struct{ Cluster, Name string }

// Instance is a workload that fails, or that uses something broken.
type Instance struct {
	Sighting
	ID, Service, Owner, Tier, Ready string
	Failing                         bool
	// Image and Nodes are those of the failing containers.
	Image string
	Nodes []string
	// Links are the broken objects that it uses.
	Links []snapshot.Link
	// Revision and DeployedAt are of the Application that deploys it.
	Application, Revision string
	DeployedAt            time.Time

	clues *clues
}

// Broken is a node, connected object, Helm release or application that is not in order.
type Broken struct {
	Sighting
	Type Type
	// Workloads are record keys.
	Workloads []string
	// Zone is a node's.
	Zone string
	// BrokenBy is "Kind/name" of the object that breaks a route, after "namespace/" where that is another.
	BrokenBy string
	// Stuck is false for an application that only passes on the health of what it deploys.
	Stuck bool
	// Down is true for an object that is out of service, whatever its reason.
	Down    bool
	Address query.Fetch
}

// Fleet is all that is wrong.
type Fleet struct {
	Instances []Instance
	Objects   []Broken
	// Runs counts the instances, well or not, that have each of some images.
	Runs func(images []string) map[string]int
	// Nodes, if set, counts the nodes of each zone.
	Nodes func() map[Zone]int
}

// Problem is one cause and all that it affects.
type Problem struct {
	ID, Cause, Subject string
	Type               Type
	Priority           int
	Since              time.Time
	Reach              Reach
	// Evidence is foreign text.
	Evidence string
	Next     query.Fetch
	// CauseOwner and VictimOwners are set where failures were folded under a cause.
	CauseOwner   string
	VictimOwners []string
	// Focus is what the problem's suspects are those of.
	Focus Sighting
	// Affected has the worst first.
	Affected []Affected
}

// Reach is how far a problem goes.
type Reach struct {
	Instances int `json:"instances"`
	Clusters  int `json:"clusters"`
}

// Affected is a workload instance or, where Workload is empty, an object.
type Affected struct {
	Sighting
	Status                                    Status
	ID, Workload, Service, Owner, Tier, Ready string
	// Object is spelled as a subject is, and may be the subject itself.
	Object string
	// Victim is true for what was folded under another's failure.
	Victim bool
	// address is an object's.
	address query.Fetch
}

// Findings are problems in no order, and the subjects of those that are wholly muted.
type Findings struct {
	Problems []*Problem
	Muted    []string
}
