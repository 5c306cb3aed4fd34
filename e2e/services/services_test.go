package services

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/rollcall/rollcall/e2e/internal/fleet"
	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/e2e/node"
	"github.com/rollcall/rollcall/infra/holmesgpt"
)

const (
	repository     = "testdata/shop"
	checkoutHealth = `{"root":"entity","id":"checkout","detail":"health"}`
)

type health struct {
	Owner, Tier, Runbook string
	Section              struct{ ID string } `json:"runbook_section"`
	Instances            []struct{ Cluster, Status string }
}

type rows[Row any] struct{ Rows []Row }

func TestServices(t *testing.T) {
	binary, data, env := rig.Binary(t, "cmd/rollcall"), t.TempDir(), rig.Env(t)
	rollcall := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), binary, args...)
		cmd.Env = env
		return cmd
	}
	mint := func(args ...string) string {
		return rig.Decode[struct{ Token string }](t, rig.Run(t, rollcall(append([]string{"token", "create", "--data", data}, args...)...))).Token
	}
	clusters := fleet.Generate(t, fleet.Options{Seed: 1})
	rig.Run(t, rollcall(append([]string{"push", "--data", data}, clusters.DumpFlags()...)...))
	address := rig.FreeAddress(t)
	server := "http://" + address
	rig.Start(t, rollcall("serve", "--data", data, "--listen", address)).AwaitHTTP(t, server+"/healthz")
	reader := mint()
	ask := func(t *testing.T, token, tool, arguments string) string {
		t.Helper()
		result := node.Call(t, node.Target{URL: server + "/mcp", Token: token}, node.ToolCall{Name: tool, Arguments: arguments}).Results[0]
		if result.IsError {
			t.Fatalf("%s: %s", arguments, result.Text)
		}
		return result.Text
	}

	t.Run("labels give the owner before there is a repository", func(t *testing.T) {
		if got := rig.Decode[health](t, ask(t, reader, "fetch", checkoutHealth)); got.Owner != "shop" || len(got.Instances) != 4 {
			t.Errorf("%+v", got)
		}
	})

	ci := mint("--scope", "ingest:write", "--repository", "shop")
	if other := rig.Try(t, rollcall("push", "--repo", "other="+repository, "--server", server, "--token", ci)); other.Code != 1 {
		t.Errorf("one repository's token pushed another: %+v", other)
	}
	pushed := rig.Try(t, rollcall("push", "--repo", repository, "--server", server, "--token", ci))
	if pushed.Code != 0 || !strings.Contains(pushed.Stderr, `broken/catalog-info.yaml:1: invalid_descriptor: metadata.name "two words"`) {
		t.Fatalf("%+v", pushed)
	}

	t.Run("one fetch gives owner, tier, runbook and every cluster", func(t *testing.T) {
		reply := ask(t, reader, "fetch", checkoutHealth)
		got := rig.Decode[health](t, reply)
		if got.Owner != "orders" || got.Tier != "tier-1" || got.Runbook != "runbooks/checkout.md" || got.Section.ID != "shop/runbooks/checkout.md#out-of-memory" || len(got.Instances) != 4 {
			t.Error(reply)
		}
		for _, instance := range got.Instances {
			if (instance.Status == "Degraded") != slices.Contains(clusters.Truth.Checkout.Unhealthy, instance.Cluster) {
				t.Errorf("%+v, but the unhealthy clusters are %v", instance, clusters.Truth.Checkout.Unhealthy)
			}
		}
		tokens := node.Tokens(t, reply)[0]
		if t.Logf("%d tokens", tokens); tokens > 3000 {
			t.Error("that is more than 3,000")
		}
	})

	t.Run("degraded tier-1 services and their owners are one call", func(t *testing.T) {
		for _, root := range []string{"entity", "resource", "problem"} {
			arguments := `{"from":"` + root + `","where":{"tier":1,"status":"Degraded"},"select":["owner"]}`
			if root == "problem" {
				arguments = `{"from":"problem","where":{"tier":1},"select":["owner"]}`
			}
			if reply := ask(t, reader, "query", arguments); !strings.Contains(reply, "checkout") || !strings.Contains(reply, `"orders"`) || !strings.Contains(reply, `"total":1,`) {
				t.Errorf("%s: %s", root, reply)
			}
		}
	})

	t.Run("the teams that fail the runbook check are one call", func(t *testing.T) {
		reply := ask(t, reader, "query", `{"from":"scorecard","where":{"check":"runbook","result":"fail"},"aggregate":{"op":"count","group_by":["owner"]}}`)
		failing := rig.Decode[rows[struct{ Owner string }]](t, reply).Rows
		if !slices.Contains(failing, struct{ Owner string }{"shop"}) || slices.Contains(failing, struct{ Owner string }{"orders"}) {
			t.Error(reply)
		}
	})

	t.Run("catalog:read alone gets no cluster data", func(t *testing.T) {
		reply := ask(t, mint("--scope", "catalog:read"), "fetch", checkoutHealth)
		if rig.Decode[health](t, reply).Owner != "orders" || regexp.MustCompile(`prod-|staging|OOMKilled|Degraded|Healthy|instances`).MatchString(reply) {
			t.Error(reply)
		}
	})

	t.Run("every call that HolmesGPT is taught works", func(t *testing.T) {
		var config struct {
			Servers map[string]struct {
				Config       struct{ URL string }
				Instructions string `yaml:"llm_instructions"`
			} `yaml:"mcp_servers"`
		}
		if err := yaml.Unmarshal([]byte(holmesgpt.Config(server+"/mcp")), &config); err != nil {
			t.Fatal(err)
		}
		var calls []node.ToolCall
		for _, arguments := range regexp.MustCompile(`\{".*\}`).FindAllString(config.Servers["rollcall"].Instructions, -1) {
			call := node.ToolCall{Name: "fetch", Arguments: arguments}
			if strings.Contains(arguments, `"from"`) {
				call.Name = "query"
			}
			calls = append(calls, call)
		}
		if len(calls) == 0 || calls[0].Arguments != checkoutHealth {
			t.Fatalf("the first call that it is taught is not the entity's health: %v", calls)
		}
		for i, result := range node.Call(t, node.Target{URL: config.Servers["rollcall"].Config.URL, Token: reader}, calls...).Results {
			if result.IsError {
				t.Errorf("%s: %s", calls[i].Arguments, result.Text)
			}
		}
	})
}
