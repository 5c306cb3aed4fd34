package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/rollcall/rollcall/cli/exit"
	"github.com/rollcall/rollcall/cli/render"
)

// user is someone at a shell with an empty home, a kubeconfig of their own, and testdata at hand.
type user struct {
	t    *testing.T
	home string
}

func newUser(t *testing.T) user {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "ROLLCALL_") {
			t.Setenv(name, "")
			os.Unsetenv(name)
		}
	}
	u := user{t: t, home: t.TempDir()}
	t.Setenv("XDG_DATA_HOME", u.home)
	t.Setenv("KUBECONFIG", filepath.Join(u.home, "kubeconfig"))
	return u
}

type outcome struct {
	t              *testing.T
	line           string
	stdout, stderr string
}

// words splits a command line as a shell would, as far as single quotes go.
func words(line string) (words []string) {
	for i, piece := range strings.Split(line, "'") {
		if i%2 == 1 {
			words = append(words, piece)
		} else {
			words = append(words, strings.Fields(piece)...)
		}
	}
	return words
}

func (u user) pipe(stdin, line string, code int) outcome {
	u.t.Helper()
	var stdout, stderr strings.Builder
	got := Run(u.t.Context(), words(strings.ReplaceAll(line, "~/", u.home+"/")), strings.NewReader(stdin), &stdout, &stderr)
	if got != code {
		u.t.Errorf("rollcall %s: exit code %d, want %d\n%s%s", line, got, code, &stdout, &stderr)
	}
	return outcome{u.t, line, stdout.String(), stderr.String()}
}

func (u user) run(line string, code int) outcome {
	u.t.Helper()
	return u.pipe("", line, code)
}

func (u user) write(name, content string) {
	if err := os.WriteFile(filepath.Join(u.home, name), []byte(content), 0o600); err != nil {
		u.t.Fatal(err)
	}
}

// serve starts the server in this process, and gives its URL and a function that stops it.
func (u user) serve(flags string) (url string, stop func()) {
	ctx, cancel := context.WithCancel(u.t.Context())
	banner, stdout := io.Pipe()
	var running sync.WaitGroup
	running.Go(func() {
		defer stdout.Close()
		if code := Run(ctx, words("serve --listen 127.0.0.1:0 "+flags), nil, stdout, u.t.Output()); code != exit.OK {
			u.t.Errorf("serve exited with %d", code)
		}
	})
	stop = func() {
		cancel()
		running.Wait()
	}
	u.t.Cleanup(stop)
	for lines := bufio.NewScanner(banner); lines.Scan(); {
		if fields := strings.Fields(lines.Text()); len(fields) == 2 && fields[0] == "MCP" {
			go func() { _, _ = io.Copy(io.Discard, banner) }()
			return strings.TrimSuffix(fields[1], "/mcp"), stop
		}
	}
	u.t.Fatal("serve did not say where it listens")
	return "", nil
}

func (u user) token(flags string) string {
	var minted struct{ Token string }
	if err := json.Unmarshal([]byte(u.run("token create "+flags, 0).stdout), &minted); err != nil {
		u.t.Fatal(err)
	}
	return minted.Token
}

// says checks the output, with each run of white space taken as one space.
func (o outcome) says(parts ...string) outcome {
	o.t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(strings.Fields(o.stdout+o.stderr), " "), part) {
			o.t.Errorf("rollcall %s does not say %q:\n%s%s", o.line, part, o.stdout, o.stderr)
		}
	}
	return o
}

func (o outcome) omits(parts ...string) outcome {
	o.t.Helper()
	for _, part := range parts {
		if strings.Contains(o.stdout+o.stderr, part) {
			o.t.Errorf("rollcall %s says %q:\n%s%s", o.line, part, o.stdout, o.stderr)
		}
	}
	return o
}

func commandModel() *kong.Kong {
	return newParser(context.Background(), &render.Terminal{}, func(int) {})
}

func TestWrongUsageExitsWithTwoAndNamesTheMistake(t *testing.T) {
	u := newUser(t)
	for line, want := range map[string]string{
		"qurey":                                      `did you mean "query"`,
		"query":                                      "rollcall query --help",
		"query resource --dmeo":                      `did you mean "--demo"`,
		"query resource -o xml":                      "must be one of",
		"query resource --dump a":                    "CLUSTER=PATH",
		"mark culprit --demo":                        "a name and an id",
		"mcp --demo --live-logs":                     "needs a live cluster",
		"mcp --server https://a.b":                   "no credential",
		"push --demo --data ~/d":                     "never stored",
		"push --dump a=b":                            "needs one destination",
		"schema --data a --table b":                  "give one",
		"schema --server localhost":                  "https://",
		"query resource --demo --server https://a.b": "rollcall push",
		"query resource --environment prod --server https://a.b":       "environment=prod",
		"query resource --dump prod=a --environment prdo=prod":         `which are ["prod"]`,
		"query resource --dump prod=a --log-link grafana":              "NAME=https://",
		"query resource --demo --dump staging=testdata/shop.yaml":      "another name",
		"mcp --server https://a.b --token t --scope marks:write":       "the credential decides",
		"query resource --repo same=testdata --repo same=completions/": "both named",
	} {
		if result := u.run(line, exit.Usage).says(want); result.stdout != "" {
			t.Errorf("rollcall %s wrote to standard output: %s", line, result.stdout)
		}
	}
}

func TestMessagesNameWhatTheCommandLineHas(t *testing.T) {
	u := newUser(t)
	u.write("kubeconfig", "")
	u.run("fetch checkout", exit.Usage).says("Usage: rollcall fetch <root> <id>")
	u.run("query resource restarts=3 -o table"+shop, exit.Failure).says("'rollcall schema resource'").omits("describe_schema")
	u.run("query {} -o table"+shop, exit.Failure).says("'rollcall schema'").omits("describe_schema")
	u.run("query resource", exit.Failure).says("no current context", "--demo")
	u.run("doctor", exit.Failure).says("no current context", "--context").omits("--demo")
}

func TestTablesHaveNoColumnThatOnlyRepeatsOrCountsAnother(t *testing.T) {
	u := newUser(t)
	u.run("query repository --demo -o table", 0).says(" more").omits("_OMITTED")
	u.write("catalog-info.yaml", "apiVersion: backstage.io/v1alpha1\nkind: User\nmetadata: {name: guest, namespace: lab}")
	u.run("query entity --repo ~/ -o table", 0).says("user:lab/guest").omits("KIND")
}

func TestEveryFlagHasAVariable(t *testing.T) {
	for _, command := range commandModel().Model.Leaves(true) {
		for _, flag := range command.Flags {
			if want := "ROLLCALL_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_")); !slices.Contains(flag.Envs, want) {
				t.Errorf("--%s of %s has the variables %v, want %s", flag.Name, command.Path(), flag.Envs, want)
			}
		}
	}
}

func TestExamplesInHelpParse(t *testing.T) {
	newUser(t)
	model, examples := commandModel().Model, 0
	for _, command := range append(model.Leaves(true), &kong.Node{Detail: model.Help}) {
		for line := range strings.Lines(strings.ReplaceAll(command.Detail, "\\\n", "")) {
			if example, isCommand := strings.CutPrefix(line, "  rollcall "); isCommand && !strings.ContainsAny(example, "|$") && !strings.Contains(example, " > ") {
				examples++
				if _, err := commandModel().Parse(words(example)); err != nil {
					t.Errorf("rollcall %s: %v", example, err)
				}
			}
		}
	}
	if examples < 20 {
		t.Errorf("only %d examples were found", examples)
	}
}

func TestManualNamesEveryCommand(t *testing.T) {
	manual, err := os.ReadFile("../docs/cli.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, command := range commandModel().Model.Children {
		if !strings.Contains(string(manual), "`"+command.Name) {
			t.Errorf("docs/cli.md lacks %s", command.Name)
		}
	}
}

func TestHelpAndVersion(t *testing.T) {
	u := newUser(t)
	t.Setenv("ROLLCALL_VERSION", "1.2.3") // Install scripts set such a variable.
	u.run("", 0).says("Examples:", "doctor")
	u.run("help fetch", 0).says("--detail", "$ROLLCALL_DETAIL")
	u.run("--version", 0).says("rollcall dev")
	u.run("version", 0).says("rollcall dev")
	u.run("version -o json", 0).says(`"version":"dev"`)
}

func TestCompletion(t *testing.T) {
	u := newUser(t)
	u.write("kubeconfig", "contexts: [{name: prod-eu, context: {}}, {name: 'prod-$(id)', context: {}}]")
	for line, want := range map[string]string{
		"__complete qu":                            "query",
		"__complete token re":                      "revoke",
		"__complete query --all":                   "--all-contexts",
		"__complete query --demo helm":             "helm_release",
		"__complete query resource a=b oom_k":      "oom_killed",
		"__complete query resource -o t":           "table",
		"__complete query resource --output = j":   "json",
		"__complete fetch resource a --detail sp":  "spec",
		"__complete fetch resource a --context pr": "prod-eu",
		"__complete fetch resource a ''":           "",
	} {
		if got := strings.TrimSpace(u.run(line, 0).stdout); got != want {
			t.Errorf("%s gives %q, want %q", line, got, want)
		}
	}
	for _, shell := range []string{"bash", "zsh", "fish"} {
		u.run("completion "+shell, 0).says(completeWord)
	}
}
