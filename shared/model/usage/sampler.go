package usage

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	// A flush writes a record for every workload, so after the first few they come seldom.
	firstInterval = 15 * time.Minute
	lastInterval  = time.Hour

	// MaxContainers bounds a workload's containers, and MaxWorkloads what an outage can pile up.
	MaxContainers = 64
	MaxWorkloads  = 100_000
)

// Sampler gathers samples until ingest has them. It is safe for concurrent use.
type Sampler struct {
	mu        sync.Mutex
	workloads map[string]*samples
	// batch stays the same until it is acknowledged, so that ingest can tell a repeat.
	batch    []snapshot.Usage
	next     time.Time
	interval time.Duration
}

type samples struct {
	usage      snapshot.Usage
	containers map[string]*containerSamples
}

type containerSamples struct {
	cpu, memory             sketch
	at                      time.Time
	latestCPU, latestMemory int64
}

// NewSampler makes a sampler whose first samples are due at once.
func NewSampler() *Sampler {
	return &Sampler{workloads: map[string]*samples{}, interval: firstInterval}
}

// Observe adds one container of one pod. Of the samples with the newest time, the highest is the latest,
// so give all the pods of one round the same time.
func (s *Sampler) Observe(at time.Time, place snapshot.Place, workload snapshot.WorkloadRef, container string, milliCPU, memoryBytes int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := s.workloads[workload.Key()]
	if w == nil {
		if len(s.workloads) >= MaxWorkloads {
			return
		}
		w = &samples{usage: snapshot.Usage{From: at, To: at}, containers: map[string]*containerSamples{}}
		s.workloads[workload.Key()] = w
	}
	c := w.containers[container]
	if c == nil {
		if len(w.containers) >= MaxContainers {
			return
		}
		c = &containerSamples{}
		w.containers[container] = c
	}
	w.usage.Place, w.usage.Workload = place, workload
	if at.Before(w.usage.From) {
		w.usage.From = at
	}
	if at.After(w.usage.To) {
		w.usage.To = at
	}
	c.cpu.observe(milliCPU)
	c.memory.observe(memoryBytes)
	if at.After(c.at) {
		c.at, c.latestCPU, c.latestMemory = at, 0, 0
	}
	if at.Equal(c.at) {
		c.latestCPU, c.latestMemory = max(c.latestCPU, milliCPU), max(c.latestMemory, memoryBytes)
	}
}

// Due gives what the next push should carry, which is usually nothing.
func (s *Sampler) Due(now time.Time) []snapshot.Usage {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.batch == nil && len(s.workloads) > 0 && !now.Before(s.next) {
		s.batch = s.take()
		s.next, s.interval = now.Add(s.interval), min(2*s.interval, lastInterval)
	}
	return s.batch
}

// Flush gives all that was not acknowledged, due or not, for the last push before a shutdown.
func (s *Sampler) Flush(now time.Time) []snapshot.Usage {
	s.mu.Lock()
	defer s.mu.Unlock()
	byKey := map[string]snapshot.Usage{}
	for _, u := range slices.Concat(s.batch, s.take()) {
		if earlier, ok := byKey[u.Key()]; ok {
			u = join(earlier, u)
		}
		byKey[u.Key()] = u
	}
	s.batch, s.next = nil, now.Add(s.interval)
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		s.batch = append(s.batch, byKey[key])
	}
	return s.batch
}

// Acknowledge forgets what Due or Flush last gave.
func (s *Sampler) Acknowledge() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.batch = nil
}

func (s *Sampler) take() []snapshot.Usage {
	var batch []snapshot.Usage
	for _, key := range slices.Sorted(maps.Keys(s.workloads)) {
		w := s.workloads[key]
		for _, name := range slices.Sorted(maps.Keys(w.containers)) {
			c := w.containers[name]
			w.usage.Containers = append(w.usage.Containers, snapshot.ContainerUsage{
				Name:   name,
				CPU:    periods{current: c.cpu}.series(c.latestCPU),
				Memory: periods{current: c.memory}.series(c.latestMemory),
			})
		}
		batch = append(batch, w.usage)
	}
	s.workloads = map[string]*samples{}
	return batch
}
