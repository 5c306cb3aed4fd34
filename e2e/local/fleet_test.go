package local

import (
	"fmt"
	"testing"

	"github.com/rollcall/rollcall/e2e/internal/fleet"
	"github.com/rollcall/rollcall/e2e/internal/kube"
)

func TestFleetFromDumps(t *testing.T) {
	for i, seed := range seeds(t, 1, 2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			f := fleet.Generate(t, fleet.Options{Seed: seed})
			l := newLaptop(t)
			t.Run("six questions on stdio", func(t *testing.T) { checkSixQuestions(t, l.stdio(f.DumpFlags()...), f.Truth) })

			s := l.serve(t, append(f.DumpFlags(), "--data", l.data, "--manifests", "--log-level", "debug")...)
			t.Run("problems", func(t *testing.T) { checkProblems(t, s.mcp(), f.Truth) })
			if i == 0 {
				t.Run("schema", func(t *testing.T) { checkSchema(t, s.mcp()) })
				t.Run("corrections", func(t *testing.T) { checkCorrections(t, s.mcp()) })
				t.Run("secrets", func(t *testing.T) { checkSecrets(t, s, f.Truth) })
			}
		})
	}
}

func TestFleetLive(t *testing.T) {
	f := fleet.Generate(t, fleet.Options{Seed: seeds(t, 3)[0]})
	clusters := f.Live(t)
	l := newLaptop(t, "KUBECONFIG="+kube.Kubeconfig(t, clusters...))
	s := l.serve(t, append(f.EnvironmentFlags(), "--all-contexts", "--wait", "3m", "--data", l.data, "--manifests", "--log-level", "debug")...)

	t.Run("six questions", func(t *testing.T) { checkSixQuestions(t, s.mcp(), f.Truth) })
	t.Run("problems", func(t *testing.T) { checkProblems(t, s.mcp(), f.Truth) })
	t.Run("schema", func(t *testing.T) { checkSchema(t, s.mcp()) })
	t.Run("corrections", func(t *testing.T) { checkCorrections(t, s.mcp()) })
	t.Run("secrets", func(t *testing.T) { checkSecrets(t, s, f.Truth) })
	t.Run("current context", func(t *testing.T) { checkCurrentContext(t, l, f.Truth) })
	t.Run("a bad release", func(t *testing.T) { checkBadRelease(t, s, clusters[0]) })
	t.Run("a cluster that is down", func(t *testing.T) { checkClusterDown(t, l, clusters[len(clusters)-1]) })
}
