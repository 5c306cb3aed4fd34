// Package alerts joins Rollcall to a real Alertmanager and a real Prometheus, with the files in infra/prometheus.
package alerts

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rollcall/rollcall/e2e/internal/kube"
	"github.com/rollcall/rollcall/e2e/internal/rig"
)

const web = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: default, labels: {team: store}}, spec: {selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: "example.com/web:1"}]}}}}`

// shipped is a file of infra/prometheus, with each old text replaced by the new one after it.
func shipped(t *testing.T, name string, oldNew ...string) string {
	text, err := os.ReadFile(filepath.Join(rig.Root(t), "infra", "prometheus", name))
	if err != nil {
		t.Fatal(err)
	}
	return strings.NewReplacer(oldNew...).Replace(string(text))
}

func startAlertmanager(t *testing.T, config string) (*rig.Process, string) {
	address, program := rig.FreeAddress(t), rig.Program(t, "prometheus-alertmanager")
	// Without these two addresses it listens on every interface.
	cmd := exec.Command(program, "--web.listen-address", address, "--cluster.listen-address=",
		"--config.file", rig.File(t, "alertmanager.yaml", config), "--storage.path", t.TempDir())
	if strings.HasPrefix(program, rig.CacheDir()) {
		// Debian's build reads its templates from /usr/share, so it gets a view of its own in which the unpacked ones are there.
		cmd = exec.Command(rig.Program(t, "unshare"), append([]string{"--map-root-user", "--mount",
			"sh", "-c", `mount --bind "$0" /usr/share && exec "$@"`, filepath.Join(rig.CacheDir(), "share")}, cmd.Args...)...)
	}
	process := rig.Start(t, cmd)
	process.AwaitHTTP(t, "http://"+address+"/-/ready")
	return process, "http://" + address
}

type endpoint struct{ address, data, token string }

func serve(t *testing.T, flags ...string) endpoint {
	e := endpoint{address: rig.FreeAddress(t), data: t.TempDir()}
	rig.Start(t, exec.Command(rig.Binary(t, "cmd/rollcall"), append([]string{"serve", "--listen", e.address, "--data", e.data}, flags...)...)).
		AwaitHTTP(t, "http://"+e.address+"/healthz")
	e.token = e.mint(t)
	return e
}

func (e endpoint) mint(t *testing.T, flags ...string) string {
	return rig.Decode[struct{ Token string }](t, rig.Run(t, exec.Command(rig.Binary(t, "cmd/rollcall"), append([]string{"token", "create", "--data", e.data}, flags...)...))).Token
}

func (e endpoint) awaitBundle(t *testing.T, pattern string) {
	t.Helper()
	rig.Eventually(t, time.Minute, func() error {
		_, bundle := rig.HTTP(t, e.token, http.MethodGet, "http://"+e.address+"/v1/fetch/resource?id=web&detail=health", "")
		if strings.Contains(bundle, "Elsewhere") || strings.Contains(bundle, "hunter2") {
			t.Fatalf("the bundle holds another cluster's alert, or a password: %s", bundle)
		}
		if !regexp.MustCompile(pattern).MatchString(bundle) {
			return fmt.Errorf("want %s in %s", pattern, bundle)
		}
		return nil
	})
}

func TestAnAlertJoinsItsWorkloadsBundleAndGoesWhenItResolves(t *testing.T) {
	t.Parallel()
	process, alertmanager := startAlertmanager(t, "route: {receiver: none}\nreceivers: [{name: none}]")
	post := func(path, body string) {
		if status, reply := rig.HTTP(t, "", http.MethodPost, alertmanager+"/api/v2/"+path, body); status != http.StatusOK {
			t.Fatalf("%d %s", status, reply)
		}
	}
	at := func(offset time.Duration) string { return time.Now().Add(offset).Format(time.RFC3339) }
	fire := func(name, cluster string, ends time.Duration) {
		post("alerts", fmt.Sprintf(`[{"labels":{"alertname":%q,"cluster":%q,"severity":"critical","namespace":"default","deployment":"web"},
			"annotations":{"summary":"cannot reach postgres://app:hunter2secret@db"},"startsAt":%q,"endsAt":%q}]`, name, cluster, at(-time.Hour), at(ends)))
	}
	cluster := kube.Start(t, "prod-1")[0]
	cluster.Create(t, web)
	reads := []string{"--alertmanager", alertmanager, "--alertmanager-matcher", "cluster={cluster}"}
	pushedTo, overDump := serve(t), serve(t, append(reads, "--dump", "prod-1="+rig.File(t, "dump.yaml", web))...)
	rig.Start(t, exec.Command(rig.Binary(t, "cmd/rollcall-collector"), append(reads, "--cluster", "prod-1", "--kubeconfig", kube.Kubeconfig(t, cluster),
		"--interval", "1s", "--listen", rig.FreeAddress(t), "--server", "http://"+pushedTo.address,
		"--token", pushedTo.mint(t, "--scope", "ingest:write", "--cluster", "prod-1"))...))
	inBoth := func(pattern string) {
		t.Helper()
		pushedTo.awaitBundle(t, pattern)
		overDump.awaitBundle(t, pattern)
	}

	fire("Elsewhere", "prod-2", time.Hour)
	fire("HighErrorRate", "prod-1", time.Hour)
	inBoth(`1 alert firing.*"alerts":\{"untrusted_content":true,"items":\[\{[^}]*"name":"HighErrorRate","severity":"critical".*"summary":"cannot reach`)
	once := rig.Run(t, exec.Command(rig.Binary(t, "cmd/rollcall"), append([]string{"query", "alert", "--kubeconfig", kube.Kubeconfig(t, cluster)}, reads...)...))
	if !strings.Contains(once, `"workload":"web","owner":"store"`) {
		t.Errorf("one command gives %s", once)
	}

	post("silences", fmt.Sprintf(`{"matchers":[{"name":"deployment","value":"web","isRegex":false}],"startsAt":%q,"endsAt":%q,"createdBy":"test","comment":"known"}`, at(0), at(time.Hour)))
	pushedTo.awaitBundle(t, `"silenced":true`)
	fire("HighErrorRate", "prod-1", -time.Second)
	inBoth(`"alerts":\{"untrusted_content":true,"items":\[\]\}`)
	process.Kill()
	pushedTo.awaitBundle(t, `"items":null.*"Alertmanager".*cannot be read`)
}

func TestPrometheusScrapesAndTheShippedRuleReachesTheOwner(t *testing.T) {
	t.Parallel()
	var pages sync.Map
	pager := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		pages.Store(r.URL.Path+" "+string(body), true)
	}))
	defer pager.Close()
	_, alertmanager := startAlertmanager(t, shipped(t, "alertmanager.yaml", "https://pager.example.com", pager.URL, "  receiver: platform\n", "  receiver: platform\n  group_wait: 0s\n"))
	demo := serve(t, "--demo")

	_, exposed := rig.HTTP(t, demo.token, http.MethodGet, "http://"+demo.address+"/v1/metrics", "")
	lint := exec.Command(rig.Program(t, "promtool"), "check", "metrics")
	lint.Stdin = strings.NewReader(exposed)
	rig.Run(t, lint)

	// Only the addresses and the waits differ from what is shipped.
	rules := rig.File(t, "rules.yaml", shipped(t, "rules.yaml", "for: 5m", "for: 0s"))
	config := shipped(t, "prometheus.yaml", "rules.yaml", rules, "scheme: https", "scheme: http", "60s", "1s",
		"rollcall-token", rig.File(t, "token", demo.mint(t, "--scope", "operations:read", "--tool", "query")),
		"rollcall.example.com", `"`+demo.address+`"`, "alertmanager.example.com", `"`+strings.TrimPrefix(alertmanager, "http://")+`"`)
	rig.Start(t, exec.Command(rig.Program(t, "prometheus"), "--web.listen-address", rig.FreeAddress(t), "--storage.tsdb.path", t.TempDir(),
		"--rules.alert.resend-delay", "1s", "--config.file", rig.File(t, "prometheus.yaml", config+"global: {evaluation_interval: 1s}\n")))

	for _, want := range []string{
		`^/orders .*"alertname":"RollcallProblem","cause":"OOMKilled","cluster":"prod-eu","environment":"prod","owner":"orders"`,
		`^/platform .*"owner":"billing"`,
	} {
		rig.Eventually(t, time.Minute, func() error {
			for page := range pages.Range {
				if regexp.MustCompile(want).MatchString(page.(string)) {
					return nil
				}
			}
			return fmt.Errorf("no page matches %s; the metrics are\n%s", want, exposed)
		})
	}
}

func TestTheShippedRulesFireWhenTheyShould(t *testing.T) {
	rig.Run(t, exec.Command(rig.Program(t, "promtool"), "test", "rules", filepath.Join("testdata", "rules_test.yaml")))
}
