// Package proposal checks the patches that agents suggest. It has no way to apply one.
package proposal

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

// The limits of proposals. One is meant to be read by a person.
const (
	MaxPatchBytes  = 2000
	MaxReasonBytes = 1000
	MaxChanges     = 20
	MaxInstances   = 200
)

// Request is the arguments of the propose tool.
type Request struct {
	Target query.Fetch
	Patch  json.RawMessage
	Reason string
	// DryRun checks the patch, and stores nothing.
	DryRun bool
}

// DecodeRequest reads the arguments of the propose tool.
func DecodeRequest(raw json.RawMessage) (Request, error) {
	arguments, err := query.Arguments(raw, "id", "patch", "reason", "cluster", "namespace", "environment", "dry_run")
	if err != nil {
		return Request{}, err
	}
	r := Request{Target: query.Fetch{Root: "resource"}, Patch: arguments["patch"]}
	var dryRun string
	err = query.ReadTexts(arguments, map[string]*string{
		"id": &r.Target.ID, "cluster": &r.Target.Cluster, "namespace": &r.Target.Namespace, "environment": &r.Target.Environment, "reason": &r.Reason,
		"dry_run": &dryRun,
	})
	r.DryRun = strings.EqualFold(dryRun, "true")
	switch {
	case err != nil:
		return r, err
	case !r.DryRun && dryRun != "" && !strings.EqualFold(dryRun, "false"):
		return r, query.Errorf(query.InvalidValue, "dry_run", "dry_run is true or false")
	case r.Target.ID == "" || r.Patch == nil || r.Reason == "" && !r.DryRun:
		return r, query.Errorf(query.InvalidQuery, "", "propose needs the id of a workload, a patch and a reason")
	case len(r.Reason) > MaxReasonBytes:
		return r, query.Errorf(query.LimitExceeded, "reason", "a reason has at most %d bytes", MaxReasonBytes)
	}
	r.Reason = redact.Text(r.Reason, 2*MaxReasonBytes)
	return r, nil
}

// Proposal is a patch as it was when it was made. Whether it still stands is worked out on reading.
type Proposal struct {
	Format     int       `json:"format"`
	ID         string    `json:"id"`
	Created    time.Time `json:"created"`
	Person     string    `json:"person"`
	PersonName string    `json:"person_name,omitempty"`
	Subject    string    `json:"subject"`
	Agent      bool      `json:"agent,omitempty"`
	// Workload is the id of a resource.
	Workload  string          `json:"workload"`
	Kind      string          `json:"kind"`
	Reason    string          `json:"reason"`
	Patch     json.RawMessage `json:"patch"`
	Instances []Instance      `json:"instances"`
}

// Instance is one workload that a proposal would change.
type Instance struct {
	snapshot.Place
	Cluster string `json:"cluster"`
	Name    string `json:"name"`
	// Spec is a hash of the spec that the patch was checked against.
	Spec string `json:"spec"`
	// Settled are the patch's values that the instance had already, and Changes the others.
	Settled []Change `json:"settled,omitempty"`
	Changes []Change `json:"changes"`
}
