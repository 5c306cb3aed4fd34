package tenant

import (
	"encoding/json"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestAbsentAndEmptyHubsStayApart(t *testing.T) {
	for file, want := range map[string][2]bool{"{}": {true, true}, "hubs: []": {false, false}, "hubs: [hub]": {true, false}} {
		for _, marshal := range []func(any) ([]byte, error){json.Marshal, yaml.Marshal} {
			first, err := Parse(strings.NewReader(file))
			if err != nil {
				t.Fatal(err)
			}
			written, err := marshal(first)
			if err != nil {
				t.Fatal(err)
			}
			again, err := Parse(strings.NewReader(string(written)))
			if got := [2]bool{again.Hubs.Allows("hub"), again.Hubs.Allows("other")}; err != nil || got != want {
				t.Errorf("%s, written as %s, allows %v: %v", file, written, got, err)
			}
		}
	}
}

func TestSettingsAtTheirLimits(t *testing.T) {
	for file, complaint := range map[string]string{
		"retention: {audit_days: 400, change_days: 90}": "",
		"retention: {audit_days: 401}":                  "audit_days",
		"retention: {change_days: 91}":                  "change_days",
		"audit: required":                               "",
		"audit: true":                                   "neither required nor best_effort",
		"hubs: ['hub ']":                                "hubs",
		"{} #" + strings.Repeat("x", MaxFileBytes-4):    "",
		"{} #" + strings.Repeat("x", MaxFileBytes-3):    "larger than",
	} {
		_, err := Parse(strings.NewReader(file))
		if (err == nil) != (complaint == "") || err != nil && !strings.Contains(err.Error(), complaint) {
			t.Errorf("%.50s gave %v, want %q", file, err, complaint)
		}
	}
}
