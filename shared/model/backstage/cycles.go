package backstage

import (
	"maps"
	"slices"
)

// Cycles returns each set of names that depend on one another, sorted. They are the graph's strongly
// connected components (Tarjan), so the time is linear however many loops a set holds.
func Cycles(dependsOn map[string][]string) [][]string {
	var (
		cycles  [][]string
		stack   []string
		order   = map[string]int{}
		settled = map[string]bool{}
		visit   func(name string) int
	)
	visit = func(name string) int {
		order[name] = len(order) + 1
		lowest, base := order[name], len(stack)
		stack = append(stack, name)
		for _, next := range dependsOn[name] {
			if order[next] == 0 {
				lowest = min(lowest, visit(next))
			} else if !settled[next] {
				lowest = min(lowest, order[next])
			}
		}
		if lowest == order[name] {
			members := stack[base:]
			stack = stack[:base]
			for _, member := range members {
				settled[member] = true
			}
			if len(members) > 1 || slices.Contains(dependsOn[name], name) {
				cycles = append(cycles, slices.Sorted(slices.Values(members)))
			}
		}
		return lowest
	}
	for _, name := range slices.Sorted(maps.Keys(dependsOn)) {
		if order[name] == 0 {
			visit(name)
		}
	}
	slices.SortFunc(cycles, slices.Compare)
	return cycles
}
