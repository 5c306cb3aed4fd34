package cli

import (
	"slices"

	"github.com/alecthomas/kong"
)

var (
	sourceFlagNames = []string{"demo", "dump", "context", "all-contexts", "repo", "entities"}
	placeFlagNames  = []string{"server", "data", "table"}
)

// preferTypedFlags clears the variables that name another place than the command line does.
// With ROLLCALL_SERVER in a profile, `rollcall query --demo` must still mean the demo.
func preferTypedFlags(parsed *kong.Context) {
	var typed []string
	for _, step := range parsed.Path {
		if step.Flag != nil {
			typed = append(typed, step.Flag.Name)
		}
	}
	anyTyped := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(typed, name) })
	}
	var overruled []string
	if anyTyped(placeFlagNames...) {
		overruled = append(overruled, placeFlagNames...)
	}
	if anyTyped(sourceFlagNames...) {
		overruled = append(overruled, sourceFlagNames...)
	}
	// Only push has both sources and an endpoint.
	if parsed.Selected().Name != "push" {
		if anyTyped("server") {
			overruled = append(overruled, sourceFlagNames...)
		} else if anyTyped(sourceFlagNames...) || anyTyped("kubeconfig") {
			overruled = append(overruled, "server", "token")
		}
	}
	for _, flag := range parsed.Flags() {
		if slices.Contains(overruled, flag.Name) && !anyTyped(flag.Name) {
			flag.Target.SetZero()
		}
	}
}
