package redact

import (
	"fmt"
	"testing"
)

func TestKnownValuesAreMasked(t *testing.T) {
	known := NewKnown(func(s string) bool { return s == "shop-prod" })
	known.Add(Fingerprints([]string{"hunter2\n", "hunter2-and-more", "and-more-yet", "123456", "a1b2c", "postgres", "true", "/etc/tls.key", "shop-prod"})...)
	const ordinary = "postgres in shop-prod: true, a1b2c, /etc/tls.key, sha256:ab123456cd, hunter3"
	for text, want := range map[string]string{
		"hunter2":                          "[redacted]",
		"bad (123456), xhunter2-and-morex": "bad ([redacted]), x[redacted]x",
		"a hunter2-and-more-yet b":         "a [redacted] b",
		"cut at hunter2-an…":               "cut at [redacted]…",
		ordinary:                           ordinary,
	} {
		if got := NewGate(known).Message(text); got != want {
			t.Errorf("Message(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestFingerprintsOfAnObjectAreBounded(t *testing.T) {
	var values []string
	for i := range MaxFingerprints + 1 {
		values = append(values, fmt.Sprintf("value-%03d", i))
	}
	known := NewKnown(func(string) bool { return false })
	known.Add(Fingerprints(values)...)
	if got := NewGate(known).Message("value-255 value-256"); got != "[redacted] value-256" {
		t.Errorf("got %q", got)
	}
}
