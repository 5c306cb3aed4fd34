package console

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rollcall/rollcall/shared/access/gate"
)

func get(handler http.Handler, tenantName, target string) *httptest.ResponseRecorder {
	request, reply := httptest.NewRequest(http.MethodGet, target, nil), httptest.NewRecorder()
	request.SetPathValue("tenant", tenantName)
	handler.ServeHTTP(reply, request)
	return reply
}

// withProvider gives the tenant acme a provider whose token endpoint is as given, and counts the requests to it.
func withProvider(t *testing.T, tokenEndpoint string) (http.Handler, *atomic.Int32) {
	asked := new(atomic.Int32)
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		fmt.Fprintf(w, `{"issuer":"http://%s","authorization_endpoint":"https://login.example.com/auth","token_endpoint":%q}`, r.Host, tokenEndpoint)
	}))
	t.Cleanup(issuer.Close)
	metadata := func(_ context.Context, tenantName string) (*gate.Metadata, error) {
		switch tenantName {
		case "acme":
			return &gate.Metadata{AuthorizationServers: []string{issuer.URL}, ClientID: "public"}, nil
		case "unreadable":
			return nil, errors.New("the table is down")
		}
		return nil, nil
	}
	return New(Options{Metadata: metadata, PublicURL: "https://rollcall.example.com/prod/", Logger: slog.New(slog.DiscardHandler)}), asked
}

func TestOnlyTheReturnFromALoginMayReachTheProvider(t *testing.T) {
	handler, asked := withProvider(t, "https://tokens.example.com:8443/oauth2/token")
	for _, c := range []struct{ tenant, target, want string }{
		{"acme", "/", "connect-src 'self';"},
		{"", "/?code=x", "connect-src 'self';"},
		{"acme", "/?code=x", "connect-src 'self' https://tokens.example.com:8443;"},
		{"acme", "/?code=y", "connect-src 'self' https://tokens.example.com:8443;"},
	} {
		policy := get(handler, c.tenant, c.target).Header().Get("Content-Security-Policy")
		if !strings.Contains(policy, c.want) || !strings.HasPrefix(policy, "default-src 'none';") || strings.Contains(policy, "unsafe") {
			t.Errorf("%+v: the policy is %s", c, policy)
		}
	}
	if asked.Load() != 1 {
		t.Errorf("the provider was asked %d times", asked.Load())
	}
}

func TestAProviderCannotWidenThePolicy(t *testing.T) {
	for _, endpoint := range []string{"https://a.example;script-src/x", "https://*/token", "http://tokens.example.com/token", "javascript:alert(1)", ""} {
		handler, _ := withProvider(t, endpoint)
		if policy := get(handler, "acme", "/?code=x").Header().Get("Content-Security-Policy"); !strings.Contains(policy, "connect-src 'self'; base-uri") {
			t.Errorf("%q: the policy is %s", endpoint, policy)
		}
		if reply := get(handler, "acme", "/console/login"); reply.Code != http.StatusServiceUnavailable {
			t.Errorf("%q: got %d %s", endpoint, reply.Code, reply.Body)
		}
	}
}

func TestThePageLoadsWhileTheStoreIsDown(t *testing.T) {
	handler, _ := withProvider(t, "")
	for target, want := range map[string]int{"/": 200, "/?code=x": 200, "/console/login": 503, "/console/clients": 503} {
		if reply := get(handler, "unreadable", target); reply.Code != want || strings.Contains(reply.Body.String(), "table is down") {
			t.Errorf("%s: got %d %s", target, reply.Code, reply.Body)
		}
	}
}

func TestClientsAreGivenTheTenantsAddress(t *testing.T) {
	handler, _ := withProvider(t, "")
	for tenantName, url := range map[string]string{"": "https://rollcall.example.com/prod/mcp", "acme": "https://rollcall.example.com/prod/t/acme/mcp"} {
		var reply struct{ Clients []clientSetup }
		if err := json.Unmarshal(get(handler, tenantName, "/console/clients").Body.Bytes(), &reply); err != nil || len(reply.Clients) == 0 {
			t.Fatalf("%v: %+v", err, reply)
		}
		for _, client := range reply.Clients {
			signsIn := tenantName == "acme" && client.Name != "holmesgpt"
			if !strings.Contains(cmp.Or(client.WithToken, client.WithLogin), url) || strings.Contains(client.WithLogin, url) != signsIn {
				t.Errorf("at %s: %+v", url, client)
			}
		}
	}
}

func TestAssetsAreKeptOnlyUnderTheirOwnDigest(t *testing.T) {
	handler, _ := withProvider(t, "")
	script := regexp.MustCompile(`assets/\w+/main.js`).FindString(get(handler, "", "/").Body.String())
	for target, want := range map[string]string{
		"/" + script: "200 public, max-age=31536000, immutable", "/assets/older/main.js": "200 no-store", "/": "200 no-store",
		"/" + script + "x": "404 no-store", "/" + path.Dir(script) + "/fleet": "404 no-store", "/index.php": "404 no-store",
	} {
		if reply := get(handler, "", target); fmt.Sprint(reply.Code, " ", reply.Header().Get("Cache-Control")) != want {
			t.Errorf("%s: got %d %v, want %s", target, reply.Code, reply.Header(), want)
		}
	}
}

func TestEveryAssetHasAType(t *testing.T) {
	err := fs.WalkDir(assets, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && contentTypes[path.Ext(name)] == "" {
			t.Errorf("%s has no content type", name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
