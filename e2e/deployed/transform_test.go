package deployed

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/e2e/internal/aws"
	"github.com/rollcall/rollcall/e2e/internal/rig"
)

func TestSAMTransformsTheTemplate(t *testing.T) {
	t.Parallel()
	transform := func(template string, parameters ...string) rig.Result {
		cmd := exec.Command(rig.Program(t, "python"), append([]string{filepath.Join("testdata", "transform.py"), rig.File(t, "template.yaml", template)}, parameters...)...)
		cmd.Env = rig.Env(t, "AWS_DEFAULT_REGION=us-east-1")
		return rig.Try(t, cmd)
	}
	template := readFromRoot(t, "template.yaml")
	if planted := transform(strings.Replace(template, "StageName:", "StageNam:", 1)); !strings.Contains(planted.Stderr, "StageNam") {
		t.Errorf("the transform missed a planted mistake: %.500s", planted.Stderr)
	}
	got := transform(template, "DomainName=rollcall.example.com", "OidcIssuer=https://login.example.com", "OidcAudience=rollcall")
	if got.Code != 0 {
		t.Fatal(got.Stderr)
	}
	resources := rig.Decode[struct {
		Resources map[string]struct {
			Type, DeletionPolicy string
			Properties           json.RawMessage
		}
	}](t, got.Stdout).Resources
	counts := map[string]int{}
	for _, resource := range resources {
		counts[resource.Type]++
	}
	if counts["AWS::Lambda::Function"] != len(aws.LoadTemplate(t, nil).Functions()) || counts["AWS::ApiGateway::Stage"] != 2 || counts["AWS::Events::Rule"] != 1 {
		t.Errorf("it gives %v", counts)
	}
	// The emulated gateway reads the template itself, which is sound only if these come through as they are.
	for _, api := range []string{"Api", "TenantApi"} {
		for _, kept := range []string{`"authorizerResultTtlInSeconds": 0`, `"x-amazon-apigateway-binary-media-types": ["*/*"]`, `"security": [{"rollcall": []}]`, "WWW-Authenticate"} {
			if !strings.Contains(string(resources[api].Properties), kept) {
				t.Errorf("%s has lost %s", api, kept)
			}
		}
	}
	if policy := resources["Table"].DeletionPolicy; policy != "RetainExceptOnCreate" {
		t.Errorf("with %s, a failed first create leaves the table behind, or deleting the stack takes it", policy)
	}
}

func TestTheChallengeAsksForTheScopesThatDiscoveryLists(t *testing.T) {
	for _, c := range []struct{ parameter, value, want string }{
		{"OidcScopePrefix", "api://r/", `api://r/operations:read api://r/catalog:read api://r/repositories:read`},
		{"OidcLoginScopes", "openid,groups, email profile", `openid groups email profile`},
	} {
		template := aws.LoadTemplate(t, map[string]string{"DomainName": "r.example", "OidcIssuer": "https://login.example", "OidcAudience": "r", c.parameter: c.value})
		api := aws.Resources[struct {
			DefinitionBody struct {
				Responses map[string]struct{ ResponseParameters map[string]string } `json:"x-amazon-apigateway-gateway-responses"`
			}
		}](template, "AWS::Serverless::Api")["Api"]
		for _, kind := range []string{"UNAUTHORIZED", "ACCESS_DENIED"} {
			got := api.DefinitionBody.Responses[kind].ResponseParameters["gatewayresponse.header.WWW-Authenticate"]
			if !strings.HasPrefix(got, `'Bearer `) || !strings.HasSuffix(got, `/mcp", scope="`+c.want+`"'`) {
				t.Errorf("%s with %s is %s", kind, c.parameter, got)
			}
		}
	}
}
