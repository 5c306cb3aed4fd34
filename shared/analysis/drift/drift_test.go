package drift

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

func workload(image string, env ...snapshot.Setting) *snapshot.Workload {
	return &snapshot.Workload{Template: snapshot.PodTemplate{Containers: []snapshot.Container{{Name: "app", Image: image, Env: env}}}}
}

func TestMirrorsOfAnImageAreOneRelease(t *testing.T) {
	for image, want := range map[string]string{
		"nginx": "nginx:latest", "docker.io/library/nginx:1.27": "nginx:1.27", "localhost/shop/cart:2": "shop/cart:2",
		"eu.example:5000/shop/cart:2@sha256:ab": "shop/cart:2", "shop/cart@sha256:ab": "shop/cart@sha256:ab",
	} {
		if got := Release(image); got != want {
			t.Errorf("Release(%q) = %q, want %q", image, got, want)
		}
	}
}

// A print says whether two instances differ and Explain says in what, so they must agree.
func TestPrintsAndExplanationsAgree(t *testing.T) {
	plain := func(name, value string) *snapshot.Workload {
		return workload("cart:1", snapshot.Setting{Name: name, Value: value})
	}
	hidden := func(digest string) *snapshot.Workload {
		return workload("cart:1", snapshot.Setting{Name: "URL", Digest: digest})
	}
	unread := workload("cart:1")
	unread.Template.Containers[0].EnvFrom = []string{"ConfigMap/cart"}
	for _, c := range []struct {
		name      string
		a, b      *snapshot.Workload
		keyOfB    string
		verdict   Verdict
		explained string
	}{
		{"alike", plain("DEBUG", "true"), plain("DEBUG", "true"), "k", Same, ""},
		{"a value", plain("DEBUG", "true"), plain("DEBUG", "false"), "k", Differs, "env app/DEBUG: true, false"},
		{"a variable that one lacks", plain("DEBUG", "true"), workload("cart:1"), "k", Differs, "env app/DEBUG: true, (absent)"},
		{"an expected key", plain("AWS_REGION", "1"), plain("AWS_REGION", "2"), "k", Same, ""},
		{"digests under one key", hidden("x"), hidden("y"), "k", Differs, "env app/URL: (hidden value 1), (hidden value 2)"},
		{"digests under two keys", hidden("x"), hidden("y"), "other", Undecided, ""},
		{"a ConfigMap that was not read", workload("cart:1"), unread, "k", Undecided, ""},
	} {
		expected := Expect([]string{"--aws-region"})
		a, b := PrintOf(c.a).Sums(expected), PrintOf(c.b).Sums(expected)
		verdict := CompareConfigs([]Config{{&a, "k"}, {&b, c.keyOfB}})
		explained := spell(Explain([]Side{{Workload: c.a, KeyID: "k", Names: []string{"a"}}, {Workload: c.b, KeyID: c.keyOfB, Names: []string{"b"}}}, expected))
		if verdict != c.verdict || explained != c.explained {
			t.Errorf("%s: %d, %q; want %d, %q", c.name, verdict, explained, c.verdict, c.explained)
		}
	}
}

func TestTheMajorityIsTheBaseline(t *testing.T) {
	got := spell(Explain([]Side{
		{Workload: workload("cart:2"), Names: []string{"a"}},
		{Workload: workload("eu.example/cart:1"), Names: []string{"b"}},
		{Workload: workload("us.example/cart:1"), Names: []string{"c"}},
	}, nil))
	if want := "image app: eu.example/cart:1, cart:2"; got != want {
		t.Errorf("%q, want %q", got, want)
	}
}

func TestOneTagWithTwoDigestsDiffers(t *testing.T) {
	imagesOf := func(digests ...string) Images {
		w := &snapshot.Workload{RunningDigests: map[string][]string{"cart:1": digests}}
		return ImagesOf([]string{"cart:1"}, BuildPrint(w, []string{"cart:1"}))
	}
	if got := CompareImages([]Images{imagesOf(), imagesOf("sha256:a"), imagesOf("sha256:b")}); got != Differs {
		t.Errorf("two digests: %d", got)
	}
	if got := CompareImages([]Images{imagesOf(), imagesOf("sha256:a")}); got != Same {
		t.Errorf("one digest, and an instance with no pods: %d", got)
	}
}

func spell(differences []Difference) string {
	var lines []string
	for _, d := range differences {
		var values []string
		for _, v := range d.Variants {
			values = append(values, v.Value)
		}
		lines = append(lines, fmt.Sprintf("%s %s: %s", d.Field, d.Subject, strings.Join(values, ", ")))
	}
	return strings.Join(lines, "; ")
}

func TestAheadNeedsTagsThatHaveAnOrder(t *testing.T) {
	for pair, want := range map[string]string{
		"cart:1.10.0 | cart:1.9.0":                  "ahead",
		"eu.example/cart:v2 | us.example/cart:v1":   "ahead",
		"cart:1.0.0 | cart:1.0.0-rc.1":              "ahead",
		"cart:1.0.0-rc10 | cart:1.0.0-rc9":          "ahead",
		"cart:2026.03.02 | cart:2026.02.28":         "ahead",
		"cart:2-alpine | cart:1-alpine":             "ahead",
		"cart:2 proxy:latest | cart:1 proxy:latest": "ahead",
		"cart:1.9.0 | cart:1.10.0":                  "not",
		"cart:1.0 | cart:1.0":                       "not",
		"cart:1 proxy:2 | cart:2 proxy:1":           "not",
		"cart:latest | cart:latest":                 "unknown",
		"cart:3fa9c1 proxy:2 | cart:9b2e07 proxy:1": "unknown",
		"cart:4815162 | cart:1.0":                   "unknown",
		"cart:1.0.0-f3a9c1 | cart:1.0.0-b2e079":     "unknown",
		"cart@sha256:22 | cart@sha256:11":           "unknown",
		"cart:2 | till:1":                           "unknown",
	} {
		a, b, _ := strings.Cut(pair, "|")
		ahead, known := TagsOf(strings.Fields(a)).Ahead(TagsOf(strings.Fields(b)))
		if ahead != (want == "ahead") || known != (want != "unknown") {
			t.Errorf("%s: ahead %t, known %t; want %s", pair, ahead, known, want)
		}
	}
}
