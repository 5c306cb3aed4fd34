package roots_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/catalog/catalogtest"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

func webWith(namespace, image string, env ...snapshot.Setting) snapshot.Workload {
	w := running(namespace+"/web", "")
	w.Template.Containers = []snapshot.Container{{Name: "app", Image: image, Env: env}}
	return w
}

// driftOf gives "cluster/namespace=value" for each instance.
func driftOf(t *testing.T, f *catalogtest.Fleet, facet string) string {
	t.Helper()
	var values []string
	reply := f.Ask(`{"from":"resource","aggregate":{"group_by":["cluster","namespace","` + facet + `"]}}`)
	for _, row := range decoded[struct{ Rows []map[string]any }](t, reply).Rows {
		values = append(values, fmt.Sprintf("%s/%s=%v", row["cluster"], row["namespace"], row[facet]))
	}
	slices.Sort(values)
	return strings.Join(values, " ")
}

func TestImageDriftIsJudgedAmongPeers(t *testing.T) {
	built := func(image, digest string) snapshot.Workload {
		w := webWith("x", image)
		w.RunningDigests = map[string][]string{image: {digest}}
		return w
	}
	prod := func(name string, workloads ...snapshot.Workload) *snapshot.Snapshot {
		return clusterRunning(name, "prod", workloads...)
	}
	for name, c := range map[string]struct {
		fleet []*snapshot.Snapshot
		want  string
	}{
		"another tag":      {[]*snapshot.Snapshot{prod("a", webWith("x", "web:1")), prod("b", webWith("y", "web:2"))}, "a/x=true b/y=true"},
		"another registry": {[]*snapshot.Snapshot{prod("a", webWith("x", "web")), prod("b", webWith("x", "mirror:5000/library/web:latest"))}, "a/x=false b/x=false"},
		"another digest":   {[]*snapshot.Snapshot{prod("a", built("web:1", "sha256:a")), prod("b", built("web:1", "sha256:b"))}, "a/x=true b/x=true"},
		"a pinned digest":  {[]*snapshot.Snapshot{prod("a", built("web:1", "sha256:a")), prod("b", webWith("x", "web:1@sha256:a"))}, "a/x=false b/x=false"},
		"no pods in one":   {[]*snapshot.Snapshot{prod("a", built("web:1", "sha256:a")), prod("b", webWith("x", "web:1"))}, "a/x=false b/x=false"},
		"another environment": {
			[]*snapshot.Snapshot{prod("a", webWith("x", "web:1")), clusterRunning("b", "test", webWith("x", "web:2"))}, "a/x=false b/x=false",
		},
		"no environment": {
			[]*snapshot.Snapshot{clusterRunning("a", "", webWith("x", "web:1")), clusterRunning("b", "", webWith("x", "web:2"))}, "a/x=<nil> b/x=<nil>",
		},
		"several namespaces": {
			[]*snapshot.Snapshot{prod("a", webWith("x", "web:1"), webWith("y", "web:2")), prod("b", webWith("x", "web:1"), webWith("y", "web:3"))},
			"a/x=false a/y=true b/x=false b/y=true",
		},
	} {
		if got := driftOf(t, catalogtest.New(t, c.fleet...), "image_drift"); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestValuesCompareOnlyUnderOneDigestKey(t *testing.T) {
	cluster := func(name, key, digest string) *snapshot.Snapshot {
		s := clusterRunning(name, "prod", webWith("x", "web:1", snapshot.Setting{Name: "AWS_REGION", Digest: digest}))
		s.About.DigestKeyID = key
		return s
	}
	f := catalogtest.New(t, cluster("a", "k1", "d1gest"), cluster("b", "k2", "d2gest"))
	replyHas(t, f.Get("resource", "web", "health"), `"config":null,"not_compared":"values that need one digest key`, "!AWS_REGION")
	f.Push(cluster("a", "", ""), cluster("b", "", ""))
	replyHas(t, f.Get("resource", "web", "drift"), `"config":null`)
	f.Push(cluster("a", "k1", "d1gest"), cluster("b", "k1", "d2gest"), cluster("c", "k1", "d2gest"))
	replyHas(t, f.Get("resource", "web", "health"), "!gest",
		`"field":"env","subject":"app/AWS_REGION","baseline":"(hidden value 1)","values":[{"value":"(hidden value 2)","in":["a"]}]`)

	f.Caller.Narrow.Clusters = []string{"b", "c"}
	replyHas(t, f.Get("resource", "web", "health"), `"config":false`, "!AWS_REGION")
	f.Caller.Narrow.Clusters = nil
	f.Configure(tenant.Settings{ExpectedDifferences: []string{"aws-region"}})
	replyHas(t, f.Get("resource", "web", "health"), `"config":false`, "!AWS_REGION")
}

func TestAConfigMapIsComparedByItsKeysAndOnlyWhereItWasRead(t *testing.T) {
	reading := func(name, level string) []any {
		return []any{app{name: "web", container: `envFrom: [{configMapRef: {name: ` + name + `}}]`}, object("v1", "ConfigMap", name, `data: {LEVEL: `+level+`}`)}
	}
	f := catalogtest.New(t, collected(t, "a", "prod", reading("web-7g8h", "info")...), collected(t, "b", "prod", reading("web-9k2m", "info")...))
	replyHas(t, f.Get("resource", "web", "drift"), `"config":false`)
	changed := collected(t, "b", "prod", reading("web-9k2m", "debug")...)
	f.Push(changed)
	replyHas(t, f.Get("resource", "web", "drift"), `"config":true`, `"subject":"ConfigMap/LEVEL","baseline":"info"`)
	unread := &changed.Workloads[0]
	unread.Config, unread.Links = nil, []snapshot.Link{{Kind: "ConfigMap", Name: "web-9k2m", Status: snapshot.Unknown, Reason: "NotRead"}}
	f.Push(changed)
	replyHas(t, f.Get("resource", "web", "drift"), `"config":null`, "!LEVEL")
}

func TestTheFacetsAndTheNamedDifferencesAgree(t *testing.T) {
	verdicts := map[string]bool{}
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 5))
		rarely := func(usual, other string) string {
			if r.IntN(12) == 0 {
				return other
			}
			return usual
		}
		var fleet []*snapshot.Snapshot
		for _, name := range []string{"a", "b", "c"} {
			key := rarely("k1", "k2")
			w := webWith("x", rarely("r1.io/web:1", rarely("r2.io/web:1", "r1.io/web:2")),
				snapshot.Setting{Name: rarely("A", "B"), Value: rarely("1", "2")}, snapshot.Setting{Name: "URL", Digest: key + rarely("u", "v")})
			w.Template.Containers[0].Liveness = rarely("", "exec")
			w.Helm = &snapshot.HelmRef{ChartVersion: rarely("1.0", rarely("", "1.1"))}
			s := clusterRunning(name, "prod", w, running("x/other", ""))
			s.About.DigestKeyID, fleet = key, append(fleet, s)
		}
		f := catalogtest.New(t, fleet...)
		found := decoded[struct {
			Drift struct {
				Image, Config any
				Items         []struct{ Field string }
			}
		}](t, f.Get("resource", "web", "drift")).Drift
		named := map[bool]bool{}
		for _, item := range found.Items {
			named[item.Field == "image"] = true
		}
		if named[true] != (found.Image == true) || named[false] != (found.Config == true) {
			t.Errorf("seed %d: %+v", seed, found)
		}
		replyHas(t, f.Ask(`{"from":"resource","where":{"name":"web"},"select":["image_drift","config_drift"]}`),
			strings.ReplaceAll(fmt.Sprintf(`"image_drift":%v,"config_drift":%v`, found.Image, found.Config), "<nil>", "null"))
		verdicts[fmt.Sprint(found.Config)] = true
	}
	if len(verdicts) != 3 {
		t.Errorf("the seeds gave only %v", verdicts)
	}
}
