package rig

import (
	"flag"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const isolatedVariable = "ROLLCALL_TEST_ISOLATED"

// Isolated reports whether this is the run that RerunIsolated started.
func Isolated(t *testing.T) bool {
	t.Helper()
	if os.Getenv(isolatedVariable) == "" {
		return false
	}
	if err := raiseLoopback(); err != nil {
		t.Fatal(err)
	}
	addresses, err := net.InterfaceAddrs()
	if err != nil {
		t.Fatal(err)
	}
	for _, address := range addresses {
		if !address.(*net.IPNet).IP.IsLoopback() {
			t.Fatalf("the test is not isolated: it has the address %s", address)
		}
	}
	return true
}

// RerunIsolated runs a top-level test again in a network of its own, which has only loopback. What
// runs there reaches nothing else, and may take fixed ports. Call it after fetching what the test needs.
func RerunIsolated(t *testing.T, env ...string) {
	t.Helper()
	pattern := "^" + t.Name() + "$"
	if _, subtests, some := strings.Cut(flag.Lookup("test.run").Value.String(), "/"); some {
		pattern += "/" + subtests
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run", pattern, "-test.v", "-test.timeout", flag.Lookup("test.timeout").Value.String())
	cmd.Env = append(append(os.Environ(), isolatedVariable+"=true"), env...)
	if cmd.SysProcAttr = ownNetwork(); cmd.SysProcAttr == nil {
		Missing(t, "Linux")
	}
	out, err := cmd.CombinedOutput()
	switch {
	case cmd.ProcessState == nil:
		t.Log(err)
		Missing(t, "support for network namespaces")
	case strings.Contains(string(out), "--- SKIP: "+t.Name()+" "):
		t.Skipf("%s", out)
	case err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()+" "):
		t.Fatalf("%v\n%s", err, out)
	}
	t.Logf("%s", out)
}
