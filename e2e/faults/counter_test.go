package faults

import (
	"context"
	"encoding/json"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/rollcall/rollcall/shared/model/push"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

const counterWorkloads = 12

// counter is a cluster that numbers its pushes in the replicas of every workload, so that an answer
// shows which push it comes from, and whether it comes from only one.
type counter struct {
	name               string
	sender             *push.Sender
	sent, acknowledged atomic.Int64
}

func (c *counter) push(ctx context.Context, now time.Time) error {
	n := int(c.sent.Add(1))
	snap := &snapshot.Snapshot{Source: snapshot.Source{Kind: snapshot.ClusterSource, Name: c.name}, ObservedAt: now}
	for i := range counterWorkloads {
		name := fmt.Sprint("count-", i)
		snap.Workloads = append(snap.Workloads, snapshot.Workload{
			Place: snapshot.Place{Namespace: "counters"}, Verdict: snapshot.Verdict{Status: snapshot.Healthy},
			Kind: "Deployment", Name: name, Service: name, Replicas: &n, Ready: &n,
		})
	}
	_, err := c.sender.Send(ctx, snap)
	if err == nil {
		c.acknowledged.Store(int64(n))
	}
	return err
}

type asker func(ctx context.Context, arguments json.RawMessage) (json.RawMessage, error)

// checkCounters wants each counter whole, and no older than its last acknowledged push. It passes ask's error on as it is.
func checkCounters(ctx context.Context, ask asker, counters []*counter) (query.Coverage, error) {
	least := map[string]int64{}
	for _, c := range counters {
		least[c.name] = c.acknowledged.Load()
	}
	text, err := ask(ctx, json.RawMessage(`{"from":"resource","where":{"namespace":"counters"},"aggregate":{"op":"count","group_by":["cluster","replicas"]}}`))
	if err != nil {
		return query.Coverage{}, err
	}
	var reply struct {
		Rows []struct {
			Cluster         string
			Replicas, Count int64
		}
		Coverage query.Coverage
	}
	right := json.Unmarshal(text, &reply) == nil && len(reply.Rows) == len(counters)
	for _, row := range reply.Rows {
		right = right && row.Count == counterWorkloads && row.Replicas >= least[row.Cluster]
	}
	if !right {
		return reply.Coverage, fmt.Errorf("pushes %v were acknowledged, and the answer is %s", least, text)
	}
	return reply.Coverage, nil
}
