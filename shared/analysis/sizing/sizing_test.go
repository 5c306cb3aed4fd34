package sizing

import (
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const mi = 1 << 20

func TestEachVerdictAndItsSuggestion(t *testing.T) {
	usual := snapshot.Resources{CPURequest: 500, MemoryRequest: 512 * mi, MemoryLimit: 1000 * mi}
	oom := func(active bool) func(*snapshot.Workload) {
		return func(w *snapshot.Workload) {
			w.Issues = []snapshot.ContainerIssue{{Container: "app", Reason: "OOMKilled", Active: active}}
		}
	}
	for name, c := range map[string]struct {
		cpu, memory int64
		window      time.Duration
		change      func(*snapshot.Workload)
		want        Verdict
		// The suggestions, in millicores and MiB.
		wantCPU, wantMemory, wantLimit int64
	}{
		"fits":                    {400, 400, MinWindow, nil, RightSized, 0, 0, 0},
		"too short a window":      {900, 100, MinWindow - time.Minute, nil, InsufficientData, 0, 0, 0},
		"at its limit at once":    {400, 900, time.Minute, nil, UnderProvisioned, 0, 1088, 1360},
		"within a sketch's error": {525, 400, MinWindow, nil, RightSized, 0, 0, 0},
		"short of CPU":            {526, 400, MinWindow, nil, UnderProvisioned, 640, 0, 0},
		"short and wasteful":      {600, 100, MinWindow, nil, UnderProvisioned, 720, 128, 0},
		"half used":               {250, 256, MinWindow, nil, RightSized, 0, 0, 0},
		"wasteful":                {249, 400, MinWindow, nil, OverProvisioned, 300, 0, 0},
		"autoscalers unread":      {10, 400, MinWindow, func(w *snapshot.Workload) { w.ScalesOnCPU = nil }, RightSized, 0, 0, 0},
		"once killed":             {400, 100, MinWindow, oom(false), RightSized, 0, 0, 0},
		"being killed":            {400, 100, MinWindow, oom(true), UnderProvisioned, 0, 1200, 1504},
		"no requests": {400, 400, MinWindow, func(w *snapshot.Workload) {
			w.Template.Containers[0].Resources, w.Template.Resources = snapshot.Resources{}, snapshot.Resources{}
		}, NoRequests, 480, 480, 0},
		"requests on the pod": {400, 400, MinWindow, func(w *snapshot.Workload) { w.Template.Containers[0].Resources = snapshot.Resources{} }, RightSized, 0, 0, 0},
		"an init container without any": {400, 400, MinWindow, func(w *snapshot.Workload) {
			w.Template.Containers = append(w.Template.Containers, snapshot.Container{Name: "setup", Role: snapshot.InitContainer})
		}, RightSized, 0, 0, 0},
		"a sidecar without any": {400, 400, MinWindow, func(w *snapshot.Workload) {
			w.Template.Containers = append(w.Template.Containers, snapshot.Container{Name: "proxy", Role: snapshot.SidecarContainer})
		}, NoRequests, 0, 0, 0},
	} {
		w := snapshot.Workload{ScalesOnCPU: new(false), Template: snapshot.PodTemplate{Resources: usual, Containers: []snapshot.Container{{Name: "app", Resources: usual}}}}
		if c.change != nil {
			c.change(&w)
		}
		used := snapshot.Usage{To: time.Time{}.Add(c.window), Containers: []snapshot.ContainerUsage{{
			Name: "app", CPU: snapshot.Series{Samples: 60, P95: c.cpu, Peak: 9000}, Memory: snapshot.Series{Samples: 60, P95: mi, Peak: c.memory * mi},
		}}}
		advice := Assess(AskedBy(&w), UsedBy(&used))
		cpu, memory := advice.Units[0].CPU, advice.Units[0].Memory
		if advice.Verdict != c.want || cpu.Suggested != c.wantCPU || memory.Suggested != c.wantMemory*mi || memory.SuggestedLimit != c.wantLimit*mi {
			t.Errorf("%s: %s, %dm, %dMi, limit %dMi", name, advice.Verdict, cpu.Suggested, memory.Suggested/mi, memory.SuggestedLimit/mi)
		}
	}
}

func TestAnotherFormatIsNoData(t *testing.T) {
	for _, packed := range []string{"", "\x02abc", "\x01\xff\xff\xff"} {
		if advice := Assess(Asked(packed), Used(packed)); advice.Sampled() || advice.Verdict == RightSized {
			t.Errorf("%q gives %+v", packed, advice)
		}
	}
}
