package sizing

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Asked and Used are the two halves of a judgement, packed for an index: a format, for Used the
// minutes of its window, and then each container's name and five numbers.
type (
	Asked string
	Used  string
)

const packFormat = 1

// The bits of Asked's flags.
const (
	starved = 1 << iota
	onceStarved
	mayScaleOnCPU
)

// wholePod names the one unit of a pod whose requests are set on the pod.
const wholePod = ""

// AskedBy packs what a workload's long-running containers ask for.
func AskedBy(w *snapshot.Workload) Asked {
	if w.Reason == "Unreadable" {
		return "" // a request that could not be read is not an absent one
	}
	flags := func(container string) (bits int64) {
		for _, issue := range w.Issues {
			if issue.Reason == "OOMKilled" && (container == wholePod || container == issue.Container) {
				if bits |= onceStarved; issue.Active {
					bits |= starved
				}
			}
		}
		if w.ScalesOnCPU == nil || *w.ScalesOnCPU {
			bits |= mayScaleOnCPU
		}
		return bits
	}
	packed := []byte{packFormat}
	add := func(name string, r snapshot.Resources) {
		packed = pack(packed, name, r.CPURequest, r.CPULimit, r.MemoryRequest, r.MemoryLimit, flags(name))
	}
	if requestsArePods(w.Template) {
		add(wholePod, w.Template.Resources)
		return Asked(packed)
	}
	for _, c := range w.Template.Containers {
		if c.Role != snapshot.InitContainer {
			add(c.Name, c.Resources)
		}
	}
	return Asked(packed)
}

// requestsArePods is true where the pod asks for more than all its containers together.
func requestsArePods(t snapshot.PodTemplate) bool {
	var cpu, memory int64
	for _, c := range t.Containers {
		cpu, memory = cpu+c.Resources.CPURequest, memory+c.Resources.MemoryRequest
	}
	return t.Resources.CPURequest > cpu || t.Resources.MemoryRequest > memory
}

// UsedBy packs the figures of a usage record.
func UsedBy(u *snapshot.Usage) Used {
	packed := binary.AppendVarint([]byte{packFormat}, int64(u.To.Sub(u.From)/time.Minute))
	for _, c := range u.Containers {
		packed = pack(packed, c.Name, c.CPU.P95, c.CPU.Peak, c.Memory.P95, c.Memory.Peak, int64(min(c.CPU.Samples, c.Memory.Samples, minSamples)))
	}
	return Used(packed)
}

// Window is how long the samples span.
func (u Used) Window() time.Duration {
	window, _ := u.split()
	return window
}

func (u Used) split() (window time.Duration, containers []byte) {
	data := unwrap(string(u))
	minutes, n := binary.Varint(data)
	return time.Duration(minutes) * time.Minute, data[max(n, 0):]
}

// Assess judges a pod. Used is empty where there are no samples.
func Assess(asked Asked, used Used) Advice {
	window, rest := used.split()
	usage := unpack(rest)
	var units []Unit
	mayScale := false
	for _, a := range unpack(unwrap(string(asked))) {
		flags := a.numbers[4]
		mayScale = flags&mayScaleOnCPU != 0
		u := Unit{
			Name: a.name, Starved: flags&starved != 0, OnceStarved: flags&onceStarved != 0,
			CPU: Resource{Request: a.numbers[0], Limit: a.numbers[1]}, Memory: Resource{Request: a.numbers[2], Limit: a.numbers[3]},
		}
		for _, c := range usage {
			if a.name == wholePod || a.name == c.name {
				u.CPU.P95, u.CPU.Peak = u.CPU.P95+c.numbers[0], u.CPU.Peak+c.numbers[1]
				u.Memory.P95, u.Memory.Peak = u.Memory.P95+c.numbers[2], u.Memory.Peak+c.numbers[3]
				u.Samples = max(u.Samples, int(c.numbers[4]))
			}
		}
		units = append(units, u)
	}
	return Judge(units, window, mayScale)
}

// Sampled reports whether any unit has been measured.
func (a Advice) Sampled() bool {
	return slices.ContainsFunc(a.Units, func(u Unit) bool { return u.Samples > 0 })
}

type packedContainer struct {
	name    string
	numbers [5]int64
}

func pack(to []byte, name string, numbers ...int64) []byte {
	to = append(binary.AppendVarint(to, int64(len(name))), name...)
	for _, n := range numbers {
		to = binary.AppendVarint(to, n)
	}
	return to
}

// unwrap gives nothing for another format, which then reads as no data.
func unwrap(packed string) []byte {
	if packed == "" || packed[0] != packFormat {
		return nil
	}
	return []byte(packed[1:])
}

func unpack(data []byte) []packedContainer {
	next := func() int64 {
		value, n := binary.Varint(data)
		if n <= 0 {
			n = len(data)
		}
		data = data[n:]
		return value
	}
	var containers []packedContainer
	for len(data) > 0 {
		length := next()
		length = min(max(length, 0), int64(len(data)))
		c := packedContainer{name: string(data[:length])}
		data = data[length:]
		for i := range c.numbers {
			c.numbers[i] = next()
		}
		containers = append(containers, c)
	}
	return containers
}
