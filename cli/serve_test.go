package cli

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/cli/exit"
)

func (u user) servedToken() string {
	secret, err := readSecret(filepath.Join(u.home, "rollcall", "token"))
	if err != nil {
		u.t.Fatal(err)
	}
	return secret
}

func callTool(name, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, name, arguments)
}

func TestServeKeepsOnePrivateTokenUntilItIsRevoked(t *testing.T) {
	u := newUser(t)
	restart := func() string {
		url, stop := u.serve(shop)
		defer stop()
		u.run("query resource --server "+url+" --token "+u.servedToken(), 0).says("deployment/cart")
		return u.servedToken()
	}
	first := restart()
	if info, err := os.Stat(filepath.Join(u.home, "rollcall", "token")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the token's file: %v, %v", info, err)
	}
	if restart() != first {
		t.Error("a restart changed the token, which breaks every client")
	}
	u.run("token revoke "+first, 0)
	if restart() == first {
		t.Error("a revoked token came back")
	}
}

func TestOnlyAnUnfinishedSignInIsLoggedAsAWarning(t *testing.T) {
	newUser(t)
	for flags, want := range map[string]string{"": "Company sign-in is off", "--oidc-issuer https://login.example.com": "time="} {
		ctx, cancel := context.WithCancel(t.Context())
		var stderr strings.Builder
		Run(ctx, words("serve --listen 127.0.0.1:0 "+flags), nil, stopOnWrite(cancel), &stderr)
		if said := stderr.String(); !strings.HasPrefix(said, want) || strings.Count(said, "sign-in is off") != 1 || !strings.Contains(said, "--oidc-audience") {
			t.Errorf("serve %s said %q", flags, said)
		}
	}
}

// stopOnWrite ends a server as soon as it has printed its banner.
type stopOnWrite context.CancelFunc

func (stop stopOnWrite) Write(text []byte) (int, error) {
	stop()
	return len(text), nil
}

func TestAnEndpointTakesPushesAndAnswersEveryReadCommand(t *testing.T) {
	u := newUser(t)
	url, _ := u.serve("")
	t.Setenv("ROLLCALL_SERVER", url+"/mcp")
	t.Setenv("ROLLCALL_TOKEN", u.servedToken())
	u.run("doctor", exit.Failure).says("holds no cluster")

	pusher := " --token " + u.token("--data ~/rollcall --scope ingest:write --cluster eu")
	u.run("doctor -o table", exit.Failure).says("FAIL cluster eu: missing")
	u.run("push"+shop, exit.Failure).says("ingest:write")
	u.run("push --dump us=testdata/shop.yaml"+shop+pusher, exit.Failure).says("cluster/us:", `"source":"cluster/eu"`)
	u.run("doctor"+pusher, 0)
	u.run("doctor -o table", 0).says("sign-in is off", "describe_schema", "1 cluster answered", "warn hubs", "warn aliases")
	admin := " --token " + u.token("--data ~/rollcall --scope admin:write")
	u.pipe("hubs: [eu]", "tenant apply -"+admin, 0)
	u.run("doctor -o table", 0).says("warn aliases").omits("setting hubs")
	u.pipe("{hubs: [eu], aliases: {}}", "tenant apply -"+admin, 0)
	u.run("doctor -o table", 0).omits("setting hubs", "aliases")
	u.run("doctor --token wrong -o table", exit.Failure).says("FAIL credential", "Fix:")

	for _, line := range []string{"schema node", "query resource -o table", "fetch resource 1 --detail spec", "mark"} {
		if remote, local := u.run(line, 0).stdout, u.run(line+" --data ~/rollcall --token "+u.servedToken(), 0).stdout; remote != local {
			t.Errorf("%s\nat the endpoint: %s\nfrom its store: %s", line, remote, local)
		}
	}
	u.run("mark culprit cart", exit.Failure).says("marks:write")
	u.run("mcp --token wrong", exit.Failure).says("refused the credential")
	u.pipe(callTool("fetch", `{"root":"resource","id":"#1"}`), "mcp", 0).says("deployment/cart")

	u.run("cluster remove eu -o table"+admin, 0).says("revoked 1 token")
	u.run("query resource", 0).says(`"total":0`)
}

func TestAClusterThatNeverAnswersIsMissingAndHoldsUpNothing(t *testing.T) {
	u := newUser(t)
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	t.Cleanup(silent.Close)
	u.write("kubeconfig", "contexts: [{name: silent, context: {cluster: a}}]\nclusters: [{name: a, cluster: {server: '"+silent.URL+"'}}]")
	const sources = " --all-contexts --wait 200ms" + shop
	const missing = `"missing":[{"cluster":"silent"`

	u.run("query resource"+sources, 0).says("deployment/cart", missing)
	u.pipe(callTool("query", `{"from":"resource"}`), "mcp"+sources, 0).says("deployment/cart", strings.ReplaceAll(missing, `"`, `\"`))
	url, _ := u.serve(sources)
	u.run("query resource --server "+url+" --token "+u.servedToken(), 0).says("deployment/cart", missing)
}

func TestDoctorFindsWhatBreaksSignIn(t *testing.T) {
	u := newUser(t)
	for want, tc := range map[string]struct {
		status               int
		challenge, discovery string
	}{
		"ends in its stage":          {status: http.StatusForbidden},
		"header unrenamed":           {status: http.StatusUnauthorized},
		"names no identity provider": {http.StatusUnauthorized, `Bearer resource_metadata="x"`, "<html>"},
		"calls itself":               {http.StatusUnauthorized, "Bearer", `{"resource":"https://other.example/mcp","authorization_servers":["SELF"]}`},
		"FAIL identity provider":     {http.StatusUnauthorized, "Bearer", `{"resource":"SELF/mcp","authorization_servers":["SELF"]}`},
	} {
		endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasPrefix(r.URL.Path, "/.well-known/oauth") {
				fmt.Fprint(w, strings.ReplaceAll(tc.discovery, "SELF", "http://"+r.Host))
				return
			}
			w.Header().Set("WWW-Authenticate", tc.challenge)
			w.WriteHeader(tc.status)
		}))
		u.run("doctor -o table --token t --server "+endpoint.URL, exit.Failure).says(want)
		endpoint.Close()
	}
}

func TestAPipedRequestIsAnsweredOnStandardOutputAlone(t *testing.T) {
	result := newUser(t).pipe(callTool("query", `{"from":"resource"}`), "mcp"+shop, 0).says("deployment/cart")
	if !strings.HasPrefix(result.stdout, `{"jsonrpc"`) || strings.Count(result.stdout, "\n") != 1 {
		t.Errorf("standard output is %q", result.stdout)
	}
}

func TestAPersonAndTheirAgentShareListingsMarksAndProposals(t *testing.T) {
	u := newUser(t)
	const list = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
	const writer = "mcp --scope marks:write,proposals:write" + shop
	u.pipe(list, "mcp"+shop, 0).says(`"name":"fetch"`).omits(`"name":"mark"`, `"name":"propose"`)
	u.pipe(callTool("query", `{"from":"audit"}`), "mcp"+shop, 0).says("unknown_root")

	u.run("query resource"+shop, 0)
	u.pipe(callTool("query", `{"from":"cluster","remember":true}`), "mcp"+shop, 0)
	u.pipe(callTool("mark", `{"name":"culprit","id":"#1"}`), writer, 0).says("deployment/cart")
	u.run("mark -o table"+shop, 0).says("culprit resource deployment/cart")

	u.pipe(callTool("query", `{"from":"cluster"}`), "mcp --write-listings"+shop, 0)
	u.run("fetch cluster 1"+shop, 0).says(`"listing":"agent"`)

	u.pipe(callTool("propose", `{"id":"@culprit","patch":{"spec":{"replicas":3}},"reason":"It is busy."}`), writer, 0).omits(`"isError"`)
	u.run("proposals -o table"+shop, 0).says("deployment/cart")
	u.run("proposals 1 -o table"+shop, 0).says("It is busy.", `{"spec":{"replicas":3}}`, "kubectl")
}
