package present

import (
	"strings"
	"testing"
)

func TestAShortenedMessageKeepsItsKeyWord(t *testing.T) {
	const image = `"registry.example.com/a-long-team-name/a-long-service-name:2026.03.01-build.4711"`
	for message, kept := range map[string]string{
		"Failed to pull image " + image + ": rpc error: code = Unknown desc = failed to pull and unpack image " + image + ": 401 Unauthorized": "401 Unauthorized",
		"exit code 1: " + strings.Repeat("starting up; ", 20) + "write /data/wal: no space left on device" + strings.Repeat("\n at frame", 30): "no space left on device",
		"0/9 nodes are available: 9 Insufficient cpu. preemption: " + strings.Repeat("no victims found for incoming pod, ", 9):                 "9 Insufficient cpu.",
		strings.Repeat("é", 200) + " the end": "the end",
	} {
		got := Shorten(message, MaxEvidenceBytes)
		if !strings.Contains(got, kept) || !strings.HasPrefix(got, message[:20]) || len(got) > MaxEvidenceBytes+2*len("…") {
			t.Errorf("want %q in %q", kept, got)
		}
	}
}
