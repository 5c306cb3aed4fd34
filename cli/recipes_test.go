package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/cli/exit"
)

func TestRecipesGiveTheirAnswersOnTheDemo(t *testing.T) {
	read := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	answers := map[string][]string{}
	for line := range strings.Lines(read("testdata/recipes.txt")) {
		if parts := strings.Split(strings.TrimSpace(line), " | "); len(parts) > 1 {
			answers[parts[0]] = parts[1:]
		}
	}
	page := read("../docs/recipes.md")
	recipes := regexp.MustCompile(`(?m)^# (.*)\nrollcall (.*)$`).FindAllStringSubmatch(page, -1)
	if len(recipes) != len(answers) || len(recipes) != strings.Count(page, "\nrollcall ") {
		t.Errorf("%d questions, %d commands and %d answers", len(recipes), strings.Count(page, "\nrollcall "), len(answers))
	}

	// One server spares each command the building of the demo.
	u := newUser(t)
	url, _ := u.serve("--demo")
	t.Setenv("ROLLCALL_SERVER", url)
	t.Setenv("ROLLCALL_TOKEN", strings.TrimSpace(read(filepath.Join(u.home, "rollcall", "token"))))
	t.Setenv("ROLLCALL_OUTPUT", "table")
	for _, recipe := range recipes {
		question, command, code := recipe[1], recipe[2], exit.OK
		parts := answers[question]
		if len(parts) == 0 {
			t.Fatalf("%q has no answer", question)
		}
		if strings.Contains(command, "--cves") {
			command += " --demo"
		}
		if parts[0] == "exit code 3" {
			parts, code = parts[1:], exit.Rows
		}
		got := u.run(command, code)
		got.stdout = strings.Join(strings.Fields(got.stdout), " ")
		for _, part := range parts {
			if absent, isAbsent := strings.CutPrefix(part, "!"); isAbsent {
				got.omits(absent)
			} else {
				got.says(part)
			}
		}
	}
}
