package diff

import (
	"slices"
	"testing"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// What needs successive snapshots is tested through real pushes, in package ingest.
func TestTemplates(t *testing.T) {
	type template = snapshot.PodTemplate
	original := func() template {
		return template{Containers: []snapshot.Container{{Name: "app", Image: "web:1", Env: []snapshot.Setting{{Name: "A", Value: "1"}, {Name: "B", Digest: "d1"}}}}}
	}
	for name, c := range map[string]struct {
		edit func(*template)
		want []string
	}{
		"reordered variables": {func(p *template) { slices.Reverse(p.Containers[0].Env) }, nil},
		"an unread template":  {func(p *template) { p.Containers = nil }, nil},
		"a value that turns hidden": {
			func(p *template) { p.Containers[0].Env[0] = snapshot.Setting{Name: "A", Digest: "d2"} },
			[]string{"app/env/A 1>(hidden)"},
		},
		"a value that moves to a Secret": {
			func(p *template) { p.Containers[0].Env[1] = snapshot.Setting{Name: "B", From: "Secret/web/b"} },
			[]string{"app/env/B (hidden)>Secret/web/b"},
		},
		"a sidecar": {
			func(p *template) {
				p.Resources.CPURequest = 10
				p.Containers = append(p.Containers, snapshot.Container{Name: "proxy", Image: "envoy:1", Resources: p.Resources})
			},
			[]string{"proxy >envoy:1"},
		},
		"a container's request": {
			func(p *template) { p.Containers[0].Resources.CPURequest, p.Resources.CPURequest = 250, 250 },
			[]string{"app/cpu_request >250m"},
		},
		"the pod's own limit": {func(p *template) { p.PodLevel.MemoryLimit = 1 << 30 }, []string{"memory_limit >1Gi"}},
		"an injected sidecar": {func(p *template) { p.Resources.CPURequest = 100 }, nil},
		"a probe":             {func(p *template) { p.Containers[0].Liveness = "exec" }, []string{"app/liveness_probe (unset)>exec"}},
		"volumes": {
			func(p *template) {
				p.Volumes = []snapshot.Volume{{Name: "conf", Source: "web-2"}, {Name: "tmp"}, {Name: "kube-api-access-x7k2p", Source: "kube-root-ca.crt"}}
			},
			[]string{"volumes/conf (unset)>web-2"},
		},
	} {
		edited := original()
		c.edit(&edited)
		var got []string
		for _, change := range Templates(original(), edited, true) {
			got = append(got, change.Subject+" "+change.From+">"+change.To)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
