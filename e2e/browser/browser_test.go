package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/rollcall/rollcall/e2e/internal/idp"
	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/e2e/node"
)

func TestSomeoneOnCallFindsTheCause(t *testing.T) {
	s := newServer(t).start("--demo")
	play(t, "oncall", scene{URL: s.url() + "/", Token: s.token("--scope", allScopes, "--name", "on-call")})
}

func TestEveryLinkKeepsItsPlace(t *testing.T) {
	s := newServer(t).start("--demo")
	play(t, "places", scene{URL: s.url() + "/", Token: s.token("--scope", allScopes)})
}

func TestSessionsAndTokens(t *testing.T) {
	s := newServer(t).start("--demo")
	play(t, "access", scene{URL: s.url() + "/", Token: s.token("--scope", allScopes, "--name", "admin")})
}

func TestAServerThatHangsOrStops(t *testing.T) {
	s := newServer(t).start("--demo")
	t.Cleanup(s.signal(syscall.SIGCONT))
	play(t, "outage", scene{URL: s.url() + "/", Token: s.token(), Actions: map[string]func(){
		"hang": s.signal(syscall.SIGSTOP), "resume": s.signal(syscall.SIGCONT), "stop": s.process.Kill,
	}})
}

func TestTroubleInManyClusters(t *testing.T) {
	s, data := newServer(t), t.TempDir()
	s.token("--data", data, "--scope", "ingest:write", "--cluster", "prod-ap")
	flags := []string{"--data", data}
	for number := 1; number <= 40; number++ {
		name := fmt.Sprint("prod-eu-", number)
		if number > 38 {
			name = fmt.Sprint("gke_bookshop-production-platform_europe-west1_cluster-", number)
		}
		flags = append(flags, "--dump", name+"="+rig.File(t, "dump.yaml", render(t, "cluster.yaml", number)), "--environment", name+"=prod")
	}
	s.start(flags...)
	play(t, "many", scene{URL: s.url() + "/", Token: s.token("--data", data, "--scope", allScopes)})
}

func TestCompanyLogin(t *testing.T) {
	s := newServer(t)
	company := startProvider(t, s.url()+"/")
	rig.Run(t, s.command("tenant", "apply", rig.File(t, "default.yaml", "roles: {viewer: [staff]}")))
	s.start("--demo", "--public-url", s.url(), "--oidc-issuer", company.Issuer, "--oidc-audience", s.url()+"/mcp", "--oidc-client-id", idp.ClientID)
	play(t, "login", scene{URL: s.url() + "/"})
}

func TestATenantsOwnLoginBehindAStagePath(t *testing.T) {
	s := newServer(t)
	stage := httptest.NewServer(behindStage("/prod", &url.URL{Scheme: "http", Host: s.address}))
	defer stage.Close()
	base, data := stage.URL+"/prod/t/acme", t.TempDir()
	own := startProvider(t, base+"/")
	settings := fmt.Sprintf("tenant: acme\nroles: {viewer: [staff]}\nclient_id: %s\nprovider: {issuer: %q, audience: %q}", idp.ClientID, own.Issuer, base+"/mcp")
	rig.Run(t, s.command("tenant", "create", "acme", "--data", data))
	rig.Run(t, s.command("tenant", "apply", rig.File(t, "acme.yaml", settings), "--data", data))
	rig.Run(t, s.command("push", "--dump", "acme-1="+rig.File(t, "acme-1.json", deployment("checkout", 1)), "--tenant", "acme", "--data", data))
	s.start("--data", data, "--public-url", stage.URL+"/prod")
	play(t, "login", scene{URL: base + "/"})
}

func startProvider(t *testing.T, console string) *idp.Provider {
	return idp.Start(t, idp.Options{People: map[string]idp.Claims{"member": {Groups: []string{"staff"}}, "stranger": {}}, Redirects: []string{console}})
}

// behindStage hides a path's start from the server, as API Gateway does.
func behindStage(stage string, server *url.URL) http.Handler {
	return http.StripPrefix(stage, httputil.NewSingleHostReverseProxy(server))
}

func TestForeignTextStaysTextAndShortfallsShow(t *testing.T) {
	s, data := newServer(t), t.TempDir()
	s.token("--data", data, "--scope", "ingest:write", "--cluster", "never-heard")
	s.start("--data", data, "--dump", "odd=testdata/markup.yaml")
	play(t, "markup", scene{URL: s.url() + "/", Token: s.token("--data", data, "--scope", allScopes)})
}

func TestAThousandServicesInAHundredClusters(t *testing.T) {
	const services, clusters = 1000, 100
	dump := func(ready map[int]int) string {
		var items []string
		for i := range services {
			if pods, odd := ready[i]; !odd {
				items = append(items, deployment(fmt.Sprintf("service-%03d", i), 1))
			} else if pods != absent {
				items = append(items, deployment(fmt.Sprintf("service-%03d", i), pods))
			}
		}
		return rig.File(t, "dump.json", `{"apiVersion":"v1","kind":"List","items":[`+strings.Join(items, ",")+"]}")
	}
	// Few files stand for many clusters. In cluster-42 one service fails, and every other one of the last hundred is absent.
	odd := map[int]int{777: 0}
	for i := 901; i < services; i += 2 {
		odd[i] = absent
	}
	usual, unusual := dump(nil), dump(odd)
	var flags []string
	for i := range clusters {
		path := usual
		if i == 42 {
			path = unusual
		}
		flags = append(flags, "--dump", fmt.Sprintf("cluster-%02d=%s", i, path))
	}
	s := newServer(t).start(flags...)
	play(t, "large", scene{URL: s.url() + "/", Token: s.token()})
}

const absent = -1

// deployment wants one pod.
func deployment(name string, ready int) string {
	available := map[int]string{0: "False", 1: "True"}[ready]
	return fmt.Sprintf(`{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"namespace":"shop","name":%[1]q},
"spec":{"replicas":1,"template":{"spec":{"containers":[{"name":"app","image":"example.com/%[1]s:1"}]}}},
"status":{"replicas":1,"updatedReplicas":1,"readyReplicas":%[2]d,"availableReplicas":%[2]d,"conditions":[
{"type":"Available","status":%[3]q,"lastTransitionTime":"2026-01-05T10:00:00Z"},
{"type":"Progressing","status":"True","reason":"NewReplicaSetAvailable","lastUpdateTime":"2026-01-05T12:00:00Z","lastTransitionTime":"2026-01-05T12:00:00Z"}]}}`,
		name, ready, available)
}

func TestTheScriptsTypesHold(t *testing.T) {
	// A planted mistake must be the only one, which also shows that the checker reads these files.
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(filepath.Join(rig.Root(t), "shared", "api", "console"))))
	must(t, os.WriteFile(filepath.Join(dir, "assets", "planted.js"), []byte("export const planted = document.nothing;"), 0o600))
	result := rig.Try(t, node.Bin(t, "tsc", "--project", dir, "--pretty", "false"))
	if lines := strings.Split(strings.TrimSpace(result.Stdout), "\n"); len(lines) != 1 || !strings.Contains(lines[0], "planted.js") {
		t.Errorf("tsc said:\n%s%s", result.Stdout, result.Stderr)
	}
}
