package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
)

// podRow is a line of 'get pods'.
type podRow struct {
	Cluster   string `json:"cluster"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Ready     bool   `json:"ready"`
	// Status is the reason for any trouble, and otherwise the phase, as in kubectl.
	Status   string    `json:"status"`
	Restarts int       `json:"restarts"`
	Created  time.Time `json:"created,omitzero"`
	Node     string    `json:"node,omitempty"`
	Workload string    `json:"workload,omitempty"`
	Stale    bool      `json:"stale,omitempty"`
}

// pods lists the pods that the catalog holds under their workloads.
func (c *getCommand) pods(ctx context.Context, a asker, selector labels.Selector) (query.Reply, error) {
	arguments := c.within("resource", labelConditions("pod_label.", selector))
	arguments["expand"] = query.Marshal([]string{"pods", engine.AllInstances})
	reply, err := arguments.sendAll(ctx, a)
	if err != nil {
		return reply, err
	}
	var pods []podRow
	var podsOmitted, instancesOmitted int
	for _, raw := range reply.Rows {
		var row struct {
			ID        string
			Instances []struct {
				Cluster, Namespace string
				Stale              bool
				Pods               []snapshot.Pod
				Omitted            int `json:"pods_omitted"`
			}
			Omitted int `json:"instances_omitted"`
		}
		if err := json.Unmarshal(raw, &row); err != nil {
			return reply, err
		}
		instancesOmitted += row.Omitted
		for _, in := range row.Instances {
			podsOmitted += in.Omitted
			for _, pod := range in.Pods {
				if len(c.Names) == 0 || slices.Contains(c.Names, pod.Name) {
					pods = append(pods, podRow{in.Cluster, in.Namespace, pod.Name, pod.Ready, cmp.Or(pod.Reason, pod.Phase), pod.Restarts, pod.Created, pod.Node, row.ID, in.Stale})
				}
			}
		}
	}
	slices.SortFunc(pods, func(a, b podRow) int {
		return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	reply.Rows, reply.Total = []json.RawMessage{}, len(pods)
	for _, pod := range pods {
		reply.Rows = append(reply.Rows, query.Marshal(pod))
	}
	if len(c.Names) > 0 && len(pods) > 0 {
		return reply, nil
	}
	if podsOmitted > 0 {
		reply.Hints = append(reply.Hints, query.Hint{Code: "pods_omitted", Count: podsOmitted, Message: "of a large workload, Rollcall keeps only the most troubled pods"})
	}
	if instancesOmitted > 0 {
		reply.Hints = append(reply.Hints, query.Hint{Code: "instances_omitted", Count: instancesOmitted, Message: "some workloads did not fit: give --cluster or --namespace"})
	}
	return reply, nil
}
