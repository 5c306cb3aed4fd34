package admin

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/shared/access/tenant"
)

func TestTheManualsExamplesAreValid(t *testing.T) {
	page, err := os.ReadFile("../../../docs/access.md")
	if err != nil {
		t.Fatal(err)
	}
	examples := regexp.MustCompile("(?s)```(yaml|cedar)\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	if len(examples) < 2 {
		t.Fatal("the examples were not found")
	}
	for _, example := range examples {
		settings := tenant.Settings{Policies: example[2]}
		if example[1] == "yaml" {
			if settings, err = tenant.Parse(strings.NewReader(example[2])); err != nil {
				t.Error(err)
			}
		}
		if err := Validate(settings); err != nil {
			t.Error(err)
		}
	}
}
