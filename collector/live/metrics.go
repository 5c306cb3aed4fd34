package live

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/model/usage"
)

// samplePause, in units of Options.Pace, is no shorter than metrics-server's usual resolution.
const samplePause = 60

// sampleLimit keeps a metrics API that hangs from holding up the first snapshot for long.
const sampleLimit = 5 * time.Second

var podMetricsKind = &kinds.Kind{GroupKind: snapshot.GroupKind{Group: "metrics.k8s.io", Kind: "PodMetrics"}, Resource: "pods", Versions: []string{"v1beta1", "v1"}, Optional: true}

type podMetrics struct {
	Metadata   objectMetadata `json:"metadata"`
	Timestamp  time.Time      `json:"timestamp"`
	Containers []struct {
		Name  string `json:"name"`
		Usage struct {
			CPU    *resource.Quantity `json:"cpu"`
			Memory *resource.Quantity `json:"memory"`
		} `json:"usage"`
	} `json:"containers"`
}

// meter samples metrics.k8s.io for one session.
type meter struct {
	*session
	sampler *usage.Sampler
	// taken holds when each pod's last reading was taken, so that a stuck one is counted once.
	taken map[objectMetadata]time.Time
	// failures counts the rounds in a row with no answer.
	failures  int
	rounds    int
	available bool
}

func (m *meter) sample(ctx context.Context) {
	limit := pageLimit
	if m.taken == nil {
		limit = sampleLimit
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	now, answered := time.Now(), false
	first, last := m.taken == nil, m.taken
	m.taken = make(map[objectMetadata]time.Time, len(last))
	var failure error
	for _, namespace := range m.scopes() {
		path, err := m.discovery.collection(ctx, podMetricsKind, namespace)
		if err == nil {
			if first { // A pod's workload is known as of the inventory's last snapshot.
				m.inventory.Peek(now)
				first = false
			}
			_, err = m.list(ctx, path, func(object json.RawMessage) { m.observe(now, object, last) })
		}
		if err != nil {
			failure = err
		}
		answered = answered || err == nil
	}
	m.report(answered, failure)
	if m.rounds++; m.rounds%nodeRounds == 1 {
		m.sampleNodes(ctx)
	}
}

// nodeRounds spaces out the readings of nodes, since each rewrites every node's record.
const nodeRounds = 15

// sampleNodes leaves the nodes' usage unknown if it cannot be read.
func (m *meter) sampleNodes(ctx context.Context) {
	kind := kinds.Of(kinds.NodeMetrics)
	listing := m.inventory.Replace(kind, "")
	path, err := m.discovery.collection(ctx, kind, "")
	if err == nil {
		_, err = m.list(ctx, path, func(object json.RawMessage) { _ = listing.Put(object) })
	}
	if err != nil {
		listing = m.inventory.Replace(kind, "")
	}
	listing.Commit()
}

// report lets one missed round pass, as when metrics-server restarts.
func (m *meter) report(answered bool, failure error) {
	if m.failures++; answered {
		m.failures = 0
	}
	if m.failures == 1 && !errors.Is(failure, errNotServed) {
		m.options.Logger.Warn("cannot sample usage", "cause", diagnose(failure).cause)
	}
	if answered && !m.available || m.failures == 2 {
		m.available = answered
		m.inventory.SetMetrics(answered)
	}
}

func (m *meter) observe(now time.Time, object json.RawMessage, last map[objectMetadata]time.Time) {
	var pod podMetrics
	if json.Unmarshal(object, &pod) != nil {
		return
	}
	pod.Metadata.ResourceVersion = ""
	m.taken[pod.Metadata] = pod.Timestamp
	workload, place, known := m.inventory.WorkloadOf(pod.Metadata.Namespace, pod.Metadata.Name)
	if !known || !pod.Timestamp.IsZero() && pod.Timestamp.Equal(last[pod.Metadata]) {
		return
	}
	for _, container := range pod.Containers {
		if used := container.Usage; used.CPU != nil && used.Memory != nil {
			m.sampler.Observe(now, place, workload, container.Name, used.CPU.MilliValue(), used.Memory.Value())
		}
	}
}

// scopes are the namespaces to ask about, where "" stands for all.
func (s *session) scopes() []string {
	if len(s.namespaces) == 0 {
		return []string{""}
	}
	return s.namespaces
}
