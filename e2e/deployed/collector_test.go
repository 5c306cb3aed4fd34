package deployed

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/google/go-cmp/cmp"

	"github.com/rollcall/rollcall/e2e/internal/aws"
	"github.com/rollcall/rollcall/e2e/internal/fleet"
	"github.com/rollcall/rollcall/e2e/internal/kube"
	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/e2e/node"
	"github.com/rollcall/rollcall/shared/query"
)

var questions = []node.ToolCall{
	{Name: "query", Arguments: `{"from":"resource","aggregate":{"op":"count","group_by":["cluster"]}}`},
	{Name: "query", Arguments: `{"from":"resource","where":{"status":"Degraded","environment":"prod","no_network_policy":true}}`},
	{Name: "query", Arguments: `{"from":"resource","where":{"oom_killed":true},"select":["images","memory_limit"]}`},
	{Name: "query", Arguments: `{"from":"resource","where":{"environment":"production"}}`},
	{Name: "query", Arguments: `{"from":"gitops","where":{"tool":"argocd","sync_status":"OutOfSync"}}`},
	{Name: "query", Arguments: `{"from":"helm_release"}`},
	{Name: "query", Arguments: `{"from":"connected","limit":500}`},
	{Name: "query", Arguments: `{"from":"resource","where":{"restarts":1}}`},
	{Name: "describe_schema", Arguments: `{"root":"resource"}`},
	{Name: "fetch", Arguments: `{"root":"resource","id":"checkout","detail":"health"}`},
}

// This is docs/deploy.md from top to bottom, on a stack with no domain.
func TestFromAClusterToAnAnswer(t *testing.T) {
	t.Parallel()
	generated := fleet.Generate(t, fleet.Options{Seed: 3, Services: 60, Clusters: []string{fleet.EU}})
	cluster := generated.Live(t)[0]
	d := deploy(t, nil)
	acme := d.createTenant(t, "acme")
	if acme.Endpoint != d.Endpoint+"/mcp" || acme.TenantEndpoint != "" {
		t.Errorf("with no domain, tenant create printed %q and %q", acme.Endpoint, acme.TenantEndpoint)
	}
	reader, writer := d.mint(t, acme), d.mint(t, acme, "--scope", "ingest:write", "--cluster", fleet.EU)
	d.query(t, reader.Token, `{"from":"resource"}`).is(t, http.StatusOK, `"total":0`, `"missing"`, fleet.EU)

	kubeconfig, probes := cluster.InstallChart(t), rig.FreeAddress(t)
	collector := rig.Start(t, exec.Command(rig.Binary(t, "cmd/rollcall-collector"),
		"--cluster", fleet.EU, "--environment", "prod", "--kubeconfig", kubeconfig, "--interval", "1s", "--listen", probes,
		"--server", d.Endpoint, "--server-ca-file", d.CAFile, "--token-file", rig.File(t, "token", writer.Token+"\n")))
	collector.AwaitHTTP(t, "http://"+probes+"/readyz")

	t.Run("answers equal those of serve", func(t *testing.T) {
		deployed, local := d.mcp(t, reader.Token, questions...), node.Call(t, serve(t, kubeconfig), questions...)
		if deployed.ToolList != local.ToolList {
			t.Errorf("the tools differ:\n%s\n%s", deployed.ToolList, local.ToolList)
		}
		// The chart's own Deployment is one more than the fleet was made with.
		if want := fmt.Sprintf(`"count":%d`, generated.Truth.Workloads[fleet.EU]+1); !strings.Contains(deployed.Results[0].Text, want) {
			t.Errorf("want %s in %s", want, deployed.Results[0].Text)
		}
		if bundle := deployed.Results[len(questions)-1]; bundle.IsError || !strings.Contains(bundle.Text, generated.Truth.Checkout.Reason) {
			t.Errorf("the bundle lacks the cause: %s", bundle.Text)
		}
		for i, question := range questions {
			if diff := cmp.Diff(timeless(local.Results[i]), timeless(deployed.Results[i])); diff != "" {
				t.Errorf("%s (-serve +deployed):\n%s", question.Arguments, diff)
			}
		}
	})

	t.Run("the guide's last step leaves an agent a token that only reads", func(t *testing.T) {
		step := regexp.MustCompile("(?s)\\*\\*5\\. .*?```sh\n(.*?)```").FindStringSubmatch(readFromRoot(t, "docs/deploy.md"))[1]
		shell := exec.Command("bash", "-euo", "pipefail", "-c", "{\n"+step+`} >&2; printf %s "$ROLLCALL_TOKEN"`)
		shell.Dir, shell.Env = t.TempDir(), rig.Env(t, append(d.TrustEnv(), "ROLLCALL_SERVER="+d.Endpoint, "ROLLCALL_TOKEN="+acme.Token,
			"PATH="+filepath.Dir(rig.Binary(t, "cmd/rollcall"))+":"+filepath.Dir(rig.Program(t, "jq")))...)
		agent := rig.Run(t, shell)
		d.query(t, agent, `{"from":"cluster"}`).is(t, http.StatusOK)
		d.request(t, agent, http.MethodGet, "/v1/tokens", "").is(t, http.StatusForbidden)
	})

	t.Run("a change is pushed, and an outage is outlasted", func(t *testing.T) {
		d.SetFault(func(w http.ResponseWriter, call aws.Call, forward func(http.ResponseWriter)) {
			if call.Principal != "IngestDataRole" {
				forward(w)
				return
			}
			down(w, call, nil)
		})
		cluster.Delete(t, kube.Path("apps/v1", "Deployment", kube.ChartNamespace, kube.ChartName))
		rig.Eventually(t, time.Minute, func() error {
			if !strings.Contains(d.Functions["IngestFunction"].Output(), `"status":503`) {
				return errors.New("no push has failed")
			}
			return nil
		})
		const itself = `{"from":"resource","where":{"name":"` + kube.ChartName + `"}}`
		d.query(t, reader.Token, itself).is(t, http.StatusOK, `"total":1`)
		then := time.Now().Format(time.RFC3339Nano)
		d.SetFault(nil)
		rig.Eventually(t, time.Minute, func() error {
			if got := d.query(t, reader.Token, itself).is(t, http.StatusOK); rig.Decode[query.Reply](t, got.body).Total != 0 {
				return fmt.Errorf("the deleted workload is still there: %s", got.body)
			}
			return nil
		})
		d.query(t, reader.Token, `{"at":"`+then+`",`+itself[1:]).is(t, http.StatusOK, `"total":1`)
	})
	collector.Stop()

	t.Run("the watchdog logs what the alarm's filter reads", func(t *testing.T) {
		watchdog := d.Functions["WatchdogFunction"]
		if err := watchdog.Invoke(map[string]string{"detail-type": "Scheduled Event"}, new(struct{})); err != nil {
			t.Fatal(err)
		}
		filter := aws.Resources[struct{ FilterPattern string }](d.Template, "AWS::Logs::MetricFilter")["StaleCollectors"]
		field := regexp.MustCompile(`\$\.(\w+)`).FindStringSubmatch(filter.FilterPattern)[1]
		rig.Eventually(t, time.Minute, func() error {
			if !strings.Contains(watchdog.Output(), `"tenants":2,"`+field+`":0`) {
				return fmt.Errorf("the log has no %s: %s", field, watchdog.Output())
			}
			return nil
		})
	})

	t.Run("a store that is down is unavailable, not empty", func(t *testing.T) {
		defer d.SetFault(nil)
		d.SetFault(down)
		d.query(t, reader.Token, `{"from":"resource"}`).is(t, http.StatusServiceUnavailable, `"code":"unavailable"`)
		d.SetFault(func(w http.ResponseWriter, call aws.Call, forward func(http.ResponseWriter)) {
			if strings.Contains(call.Partitions[0], "#catalog#") {
				down(w, call, nil)
				return
			}
			forward(w)
		})
		if got := d.mcp(t, reader.Token, questions[0]).Results[0]; !got.IsError || !strings.Contains(got.Text, `"code":"unavailable"`) {
			t.Errorf("got %+v", got)
		}
		if !strings.Contains(d.Functions["McpFunction"].Output(), `"level":"ERROR"`) {
			t.Error("the failure is not logged as the alarm's filter expects")
		}
	})

	t.Run("no log holds a secret", func(t *testing.T) {
		secrets := []string{acme.Token, reader.Token, writer.Token}
		for _, canary := range generated.Truth.Canaries {
			secrets = append(secrets, canary)
		}
		for name, function := range d.Functions {
			for _, secret := range secrets {
				if strings.Contains(function.Output(), secret) {
					t.Errorf("%s logged %s", name, secret)
				}
			}
		}
	})

	t.Run("a cluster and then its tenant go with their data", func(t *testing.T) {
		if len(d.storedUnder(t, acme.ID+"#catalog#")) == 0 {
			t.Fatal("nothing is stored")
		}
		d.use(t, acme.Token, "cluster", "remove", fleet.EU)
		d.request(t, writer.Token, http.MethodGet, "/v1/whoami", "").is(t, http.StatusUnauthorized)
		if left := d.storedUnder(t, acme.ID+"#catalog#"); len(left) > 0 {
			t.Errorf("the cluster left %v", left)
		}
		d.operate(t, "push", "--tenant", "acme", "--dump", "again="+generated.Dump(fleet.EU))
		d.query(t, reader.Token, questions[0].Arguments).is(t, http.StatusOK, `"again"`)
		d.operate(t, "tenant", "delete", "acme", "--yes")
		if left := d.storedUnder(t, acme.ID); len(left) > 0 {
			t.Errorf("the tenant left %v", left)
		}
		d.query(t, reader.Token, `{"from":"resource"}`).is(t, http.StatusUnauthorized)
	})
}

// down refuses in a way that is not retried, which keeps the test short.
func down(w http.ResponseWriter, _ aws.Call, _ func(http.ResponseWriter)) {
	aws.DynamoError(w, http.StatusBadRequest, "ResourceNotFoundException", "the table is gone")
}

func serve(t *testing.T, kubeconfig string) node.Target {
	t.Helper()
	data, address := t.TempDir(), rig.FreeAddress(t)
	rig.Start(t, exec.Command(rig.Binary(t, "cmd/rollcall"), "serve", "--listen", address, "--data", data, "--wait", "2m",
		"--kubeconfig", kubeconfig, "--context", fleet.EU, "--environment", fleet.EU+"=prod")).AwaitHTTP(t, "http://"+address+"/healthz")
	token, err := os.ReadFile(filepath.Join(data, "token"))
	if err != nil {
		t.Fatal(err)
	}
	return node.Target{URL: "http://" + address + "/mcp", Token: strings.TrimSpace(string(token))}
}

var moments = regexp.MustCompile(`"as_of":"[^"]*"`)

// timeless drops what depends on the moment of the question.
func timeless(result node.ToolResult) node.ToolResult {
	result.Text = moments.ReplaceAllString(result.Text, `"as_of":""`)
	return result
}

// storedUnder scans, as the product never does, so that it also finds what the product has lost track of.
// Expired items are DynamoDB's to delete.
func (d deployment) storedUnder(t *testing.T, prefix string) (keys []string) {
	t.Helper()
	pages := dynamodb.NewScanPaginator(dynamodb.NewFromConfig(d.Config(aws.Operator)), &dynamodb.ScanInput{
		TableName:                 new(aws.TableName),
		FilterExpression:          new("attribute_not_exists(expires) OR expires > :now"),
		ExpressionAttributeValues: map[string]types.AttributeValue{":now": &types.AttributeValueMemberN{Value: fmt.Sprint(time.Now().Unix())}},
	})
	for pages.HasMorePages() {
		page, err := pages.NextPage(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for _, item := range page.Items {
			if key := fmt.Sprint(item["pk"], item["sk"]); strings.Contains(key, prefix) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}
