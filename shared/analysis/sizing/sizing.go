// Package sizing sets what containers use against what they ask for. docs/diagnosis.md states each rule.
package sizing

import (
	"cmp"
	"slices"
	"time"
)

// Verdict says how well requests and limits fit usage.
type Verdict string

// The verdicts.
const (
	UnderProvisioned Verdict = "under_provisioned"
	NoRequests       Verdict = "no_requests"
	OverProvisioned  Verdict = "over_provisioned"
	RightSized       Verdict = "right_sized"
	InsufficientData Verdict = "insufficient_data"
)

// Verdicts lists them, the most pressing first.
var Verdicts = []Verdict{NoRequests, UnderProvisioned, OverProvisioned, InsufficientData, RightSized}

// MinWindow and minSamples keep a container's start from being taken for its usual load.
const (
	MinWindow  = time.Hour
	minSamples = 10
)

// Shares are in percent.
const (
	nearLimit = 90
	// overRequest is above 100 because a sketch's percentile may be 4% too high.
	overRequest = 105
	wasteful    = 50
	headroom    = 120
	limitRoom   = 150
)

// scale is how one resource is counted.
type scale struct {
	// step is what a suggestion is rounded up to, and worthSaving the least that is worth a change.
	step, worthSaving int64
}

var (
	cpuScale    = scale{step: 10, worthSaving: 50}
	memoryScale = scale{step: 16 << 20, worthSaving: 64 << 20}
)

// Resource is CPU in millicores or memory in bytes. A request or limit of zero is not set.
type Resource struct {
	Request, Limit int64
	P95, Peak      int64
	// Suggested and SuggestedLimit are set by Judge, and are zero where nothing should change.
	Suggested, SuggestedLimit int64
}

// Unit is a container, or a whole pod where the requests are the pod's.
type Unit struct {
	Name        string
	CPU, Memory Resource
	Samples     int
	// Starved is true while it is being killed for its memory, and OnceStarved if it has been.
	// Samples miss the spike that does it.
	Starved, OnceStarved bool
	// Verdict is set by Judge.
	Verdict Verdict
}

// Advice is the verdict on a pod.
type Advice struct {
	Verdict Verdict
	Units   []Unit
	// CPUHeld is true where the CPU request would have been called too large, but for an autoscaler.
	CPUHeld bool
}

// Judge weighs a pod's units, which it changes in place. With mayScaleOnCPU a CPU request is never
// shrunk: an autoscaler would answer by adding pods.
func Judge(units []Unit, window time.Duration, mayScaleOnCPU bool) Advice {
	advice := Advice{Verdict: InsufficientData, Units: units}
	for i := range units {
		u := &units[i]
		held := u.judge(window >= MinWindow && u.Samples >= minSamples, mayScaleOnCPU)
		advice.CPUHeld = advice.CPUHeld || held
		if i == 0 || morePressing(u.Verdict, advice.Verdict) {
			advice.Verdict = u.Verdict
		}
	}
	return advice
}

func morePressing(a, b Verdict) bool { return slices.Index(Verdicts, a) < slices.Index(Verdicts, b) }

func (u *Unit) judge(seenEnough, mayScaleOnCPU bool) (cpuHeld bool) {
	cpu, memory := InsufficientData, InsufficientData
	need := u.Memory.Peak
	if u.Starved {
		need = max(need, u.Memory.Limit)
	}
	if seenEnough {
		cpu, cpuHeld = u.CPU.judge(u.CPU.P95, cpuScale, !mayScaleOnCPU)
	}
	// One sample at the limit is evidence enough: the next may be a kill.
	if seenEnough || u.Samples > 0 && u.Memory.presses(need) {
		memory, _ = u.Memory.judge(need, memoryScale, !u.Starved && !u.OnceStarved)
	}
	if u.Verdict = cpu; morePressing(memory, cpu) {
		u.Verdict = memory
	}
	if u.CPU.Request == 0 || u.Memory.Request == 0 {
		u.Verdict = NoRequests
	}
	return cpuHeld
}

func (r *Resource) presses(need int64) bool { return r.Limit > 0 && need >= share(r.Limit, nearLimit) }

func (r *Resource) judge(need int64, s scale, mayShrink bool) (verdict Verdict, held bool) {
	fitting := s.roundUp(share(need, headroom))
	switch {
	case r.Request == 0:
		verdict = NoRequests
	case need > share(r.Request, overRequest) || r.presses(need):
		verdict = UnderProvisioned
	case need < share(r.Request, wasteful) && r.Request-fitting >= s.worthSaving:
		if !mayShrink {
			return RightSized, true
		}
		verdict = OverProvisioned
	default:
		return RightSized, false
	}
	if r.Suggested = fitting; r.Limit > 0 && (r.presses(need) || fitting > r.Limit) {
		r.SuggestedLimit = s.roundUp(share(need, limitRoom))
	}
	return verdict, false
}

func share(amount, percent int64) int64 { return int64(float64(amount) * float64(percent) / 100) }

func (s scale) roundUp(amount int64) int64 { return max((amount+s.step-1)/s.step, 1) * s.step }

// Total adds up one resource of a pod's units. It has a limit only if they all do.
func Total(units []Unit, of func(Unit) Resource) Resource {
	var total Resource
	limited, suggests, suggestsLimit := true, false, false
	for _, u := range units {
		r := of(u)
		total.Request, total.Limit, total.P95, total.Peak = total.Request+r.Request, total.Limit+r.Limit, total.P95+r.P95, total.Peak+r.Peak
		total.Suggested += cmp.Or(r.Suggested, r.Request)
		total.SuggestedLimit += cmp.Or(r.SuggestedLimit, r.Limit)
		limited, suggests, suggestsLimit = limited && r.Limit > 0, suggests || r.Suggested > 0, suggestsLimit || r.SuggestedLimit > 0
	}
	if !limited {
		total.Limit = 0
	}
	if !suggests {
		total.Suggested = 0
	}
	if !limited || !suggestsLimit {
		total.SuggestedLimit = 0
	}
	return total
}
