package deployed

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/e2e/internal/aws"
	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/shared/access/gate"
	"github.com/rollcall/rollcall/shared/storage/store"
)

func readFromRoot(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(rig.Root(t), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestCfnLintIsClean(t *testing.T) {
	t.Parallel()
	// conda-forge's cfn-lint launcher is broken, so this calls the library of the Python beside it.
	const lint = `import sys, pathlib, cfnlint
for name in sys.argv[1:]:
    print(cfnlint.lint_file(pathlib.Path(name)))`
	python := filepath.Join(filepath.Dir(rig.Program(t, "cfn-lint")), "python")
	broken := rig.File(t, "broken.yaml", strings.Replace(readFromRoot(t, "template.yaml"), "BillingMode:", "BillingMood:", 1))
	cmd := exec.Command(python, "-c", lint, filepath.Join(rig.Root(t), "template.yaml"), broken)
	cmd.Env = rig.Env(t, "AWS_DEFAULT_REGION=us-east-1")
	ours, control, _ := strings.Cut(rig.Run(t, cmd), "\n")
	if ours != "[]" {
		t.Errorf("cfn-lint found %s", ours)
	}
	if !strings.Contains(control, "BillingMood") {
		t.Errorf("cfn-lint missed a planted mistake: %s", control)
	}
}

func TestRolesAllowNoMoreThanTheirJob(t *testing.T) {
	reads, writes := []string{"BatchGetItem", "Query"}, []string{"PutItem", "UpdateItem", "BatchWriteItem"}
	want := map[string]struct{ reads, writes string }{
		"AuthorizerRole":   {"settings tokens limits", "limits"},
		"McpDataRole":      {"catalog settings audit marks proposals", "limits audit marks proposals"},
		"IngestDataRole":   {"catalog settings", "catalog"},
		"AdminDataRole":    {"catalog settings tokens limits", "catalog settings tokens limits audit"},
		"WatchdogDataRole": {"catalog settings", ""},
	}
	for name, role := range aws.LoadTemplate(t, nil).Roles() {
		allows := func(partition string, actions ...string) bool {
			return slices.ContainsFunc(actions, func(action string) bool { return role.Allows(aws.TableAccess(action, partition)) })
		}
		classes := func(actions []string) string {
			var allowed []string
			for _, class := range store.Classes {
				if allows("tenant#"+string(class)+"#", actions...) {
					allowed = append(allowed, string(class))
				}
			}
			return strings.Join(allowed, " ")
		}
		if classes(reads) != want[name].reads || classes(writes) != want[name].writes {
			t.Errorf("%s reads %q and writes %q", name, classes(reads), classes(writes))
		}
		if role.Allows(aws.TableAccess("Scan")) || allows(store.Directory+"#settings#", writes...) || allows("tenant#audit#", "BatchWriteItem", "DeleteItem") {
			t.Errorf("%s can scan, change the list of tenants, or delete from the audit log", name)
		}
	}
}

func TestEveryParameterIsWiredAndDocumented(t *testing.T) {
	template, manual := aws.LoadTemplate(t, nil), readFromRoot(t, "docs/deploy.md")
	for _, function := range []string{"AuthorizerFunction", "McpFunction"} {
		gate.OAuthFromEnv(func(name string) string {
			if _, set := template.Functions()[function].Environment.Variables[name]; !set {
				t.Errorf("%s is not given %s", function, name)
			}
			return ""
		})
	}
	for _, parameter := range template.Parameters() {
		if !strings.Contains(manual, "`"+parameter+"`") {
			t.Errorf("docs/deploy.md does not mention %s", parameter)
		}
	}
}

func TestFunctionsLinkNeitherKubernetesClientNorSQLite(t *testing.T) {
	cmd := exec.Command("go", "list", "-deps", "./functions/...")
	cmd.Dir, cmd.Env = rig.Root(t), os.Environ()
	packages := rig.Run(t, cmd)
	if !strings.Contains(packages, "aws-lambda-go") {
		t.Fatalf("these are not the functions' packages: %s", packages)
	}
	for _, unwanted := range []string{"k8s.io/client-go", "modernc.org/sqlite"} {
		if strings.Contains(packages, unwanted) {
			t.Errorf("a function links %s", unwanted)
		}
	}
}

func TestAFunctionWithBadSettingsDoesNotStart(t *testing.T) {
	for setting, want := range map[string]string{
		"ROLLCALL_OAUTH=true": "sign-in cannot start", "ROLLCALL_RATE_LIMIT=1.5": "whole number", "ROLLCALL_TABLE=": "ROLLCALL_TABLE is not set",
	} {
		cmd := exec.Command(rig.Binary(t, "functions/mcp"))
		cmd.Env = (&aws.Account{URL: "http://" + rig.FreeAddress(t)}).Env(t, "McpRole", "ROLLCALL_TABLE=t", "ROLLCALL_RATE_LIMIT=1", setting)
		if got := rig.Try(t, cmd); got.Code != 1 || !strings.Contains(got.Stdout, want) {
			t.Errorf("%s gave %+v", setting, got)
		}
	}
}

// The SAM CLI needs an account, so a script that prints its arguments stands in for it.
func TestDeployScript(t *testing.T) {
	sam := rig.File(t, "sam", "#!/bin/sh\nprintf '<%s>' \"$@\"\n")
	for _, c := range []struct {
		args []string
		code int
		want string
	}{
		{nil, 0, "<--stack-name><rollcall><--resolve-s3><--capabilities><CAPABILITY_IAM><--no-fail-on-empty-changeset><--region><eu-west-1>\n"},
		{[]string{"--stack", "second"}, 0, "<--stack-name><second>"},
		{[]string{"OidcLoginScopes=openid groups", "AlarmEmail="}, 0, `<--parameter-overrides><OidcLoginScopes="openid groups"><AlarmEmail="">`},
		{[]string{"OIDCIssuer=https://login.example.com"}, 2, "there is no parameter OIDCIssuer"},
		{[]string{`OidcAudience=a" OAuth="false`}, 2, "cannot hold a quote"},
		{[]string{"--stack"}, 2, "--stack needs a name"},
		{[]string{"--region", "us-east-2"}, 0, "<--region><us-east-2>"},
	} {
		cmd := exec.Command(filepath.Join(rig.Root(t), "scripts", "deploy"), append([]string{"--no-build"}, c.args...)...)
		cmd.Env = rig.Env(t, "AWS_REGION=eu-west-1", "AWS_DEFAULT_REGION=us-west-1", "PATH="+filepath.Dir(sam)+":"+os.Getenv("PATH"))
		if got := rig.Try(t, cmd); got.Code != c.code || !strings.Contains(got.Stdout+got.Stderr, c.want) {
			t.Errorf("%q gave %+v", c.args, got)
		}
	}
}
