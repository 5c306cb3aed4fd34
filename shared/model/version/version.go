// Package version says which release of Rollcall is running.
package version

import "runtime/debug"

// release is set by scripts/build, with -ldflags -X.
var release string

// String is the release's version, else the one that the Go toolchain recorded.
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}
