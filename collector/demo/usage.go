package demo

import (
	"math"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/model/usage"
)

// usage samples two days of a load that rises and falls with the shop's customers.
func (c cluster) usage(workloads []snapshot.Workload, now time.Time) []snapshot.Usage {
	const window, step, swing = 48 * time.Hour, 5 * time.Minute, 0.25
	sampler := usage.NewSampler()
	for _, w := range workloads {
		s := c.service(w.Name)
		if s.usedCPU == 0 || w.Status == snapshot.Suspended || s.PodFault == "key" {
			continue
		}
		ref := snapshot.WorkloadRef{Namespace: w.Namespace, Kind: w.Kind, Name: w.Name, Service: w.Service}
		for age := window; age >= 0; age -= step {
			load := swing * math.Cos(2*math.Pi*age.Hours()/24)
			cpu, memory := float64(s.usedCPU)*(1+load), float64(s.usedMemory<<20)*(1+load/2)
			sampler.Observe(now.Add(-age), w.Place, ref, "app", int64(cpu), int64(memory))
		}
	}
	return sampler.Flush(now)
}
