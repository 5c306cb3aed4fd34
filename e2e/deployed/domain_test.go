package deployed

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/e2e/internal/aws"
	"github.com/rollcall/rollcall/e2e/internal/idp"
	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/e2e/node"
	"github.com/rollcall/rollcall/shared/model/push"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

// shared is a stack on a domain with company sign-in, and two tenants that both have a cluster
// called prod with services called checkout and cart.
type shared struct {
	deployment
	provider     *idp.Provider
	acme, globex issued
}

func TestTenantsOnADomain(t *testing.T) {
	t.Parallel()
	s := shared{provider: idp.Start(t, idp.Options{People: map[string]idp.Claims{"person": {Tenant: "acme"}}})}
	s.deployment = deploy(t, map[string]string{
		"DomainName": aws.OwnAddress, "OidcIssuer": s.provider.Issuer, "OidcAudience": "https://" + aws.OwnAddress + "/mcp",
		"OidcTenantClaim": "tenant", "OidcClientId": idp.ClientID,
	})
	s.provider.ClientEnv = s.TrustEnv()
	s.acme, s.globex = s.createTenant(t, "acme"), s.createTenant(t, "globex")
	if s.acme.TenantEndpoint != s.Endpoint+"/t/acme/mcp" {
		t.Errorf("tenant create printed %+v", s.acme)
	}
	for owner, dump := range map[issued]string{
		s.acme:   deployments("acme-shop", "checkout", "cart", "anvils"),
		s.globex: deployments("globex-shop", "checkout", "cart", "doomsday", "hammocks"),
	} {
		writer := s.mint(t, owner, "--scope", "ingest:write", "--cluster", "prod")
		s.use(t, writer.Token, "push", "--dump", "prod="+rig.File(t, "dump.yaml", dump))
	}

	t.Run("tenants see nothing of each other", s.isolation)
	t.Run("an MCP client signs in", s.signIn)
	t.Run("refusals carry their challenge", s.challenges)
	t.Run("every route reaches its function", s.routes)
	t.Run("a warm call makes six requests", s.warmCall)
	t.Run("a push of any size works, and a bad one changes nothing", s.pushes)
}

func deployments(namespace string, names ...string) (dump string) {
	for _, name := range names {
		dump += fmt.Sprintf(`---
apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s, namespace: %[2]s}
spec:
  replicas: 1
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec: {containers: [{name: app, image: "%[2]s/%[1]s:1"}]}
`, name, namespace)
	}
	return dump
}

func (s shared) isolation(t *testing.T) {
	type side struct {
		issued
		workloads int
		// secrets are words that only the other tenant has.
		secrets []string
	}
	sides := []side{{s.acme, 3, []string{"globex", "doomsday", "hammocks"}}, {s.globex, 4, []string{"acme", "anvils"}}}
	// Taking turns twice asks each tenant's questions of an instance that the other has warmed.
	for turn := range 4 {
		me, other := sides[turn%2], sides[1-turn%2]
		cursor := rig.Decode[query.Reply](t, s.query(t, other.Token, `{"from":"resource","limit":1}`).is(t, http.StatusOK).body).NextCursor
		if cursor == "" {
			t.Fatal("there is no cursor to borrow")
		}
		before := len(s.Calls())
		replies := []reply{
			s.query(t, me.Token, `{"from":"resource","select":["images"]}`).is(t, http.StatusOK, fmt.Sprintf(`"total":%d`, me.workloads)),
			s.query(t, me.Token, `{"from":"resource","aggregate":{"op":"count","group_by":["cluster"]}}`).is(t, http.StatusOK, fmt.Sprintf(`"count":%d`, me.workloads)),
			s.query(t, me.Token, `{"from":"resource","where":{"name":["doomsdy","anvls"]}}`).is(t, http.StatusOK, "did_you_mean"),
			s.query(t, me.Token, `{"from":"resource","limit":1,"cursor":"`+cursor+`"}`),
			s.request(t, me.Token, http.MethodGet, "/v1/schema/resource", "").is(t, http.StatusOK, "-shop"),
			s.request(t, me.Token, http.MethodGet, "/v1/fetch/resource?id=checkout&detail=health", "").is(t, http.StatusOK, "-shop"),
			s.request(t, me.Token, http.MethodGet, "/v1/tokens", "").is(t, http.StatusOK, "first-admin"),
			s.query(t, me.Token, `{"from":"audit"}`).is(t, http.StatusOK, "token.create"),
		}
		for _, got := range replies {
			for _, secret := range append(me.secrets, other.ID) {
				if strings.Contains(got.body, secret) {
					t.Errorf("%s is in another tenant's reply: %s", secret, got.body)
				}
			}
		}
		for _, call := range s.Calls()[before:] {
			for _, partition := range call.Partitions {
				if !strings.HasPrefix(partition, me.ID+"#") {
					t.Errorf("a request of tenant %s made the call %+v", me.ID, call)
				}
			}
		}
	}
	s.request(t, s.acme.Token, http.MethodGet, "/t/acme/v1/schema", "").is(t, http.StatusOK)
	s.request(t, s.acme.Token, http.MethodGet, "/t/globex/v1/schema", "").is(t, http.StatusUnauthorized)
}

func (s shared) signIn(t *testing.T) {
	list := node.ToolCall{Name: "query", Arguments: `{"from":"resource"}`}
	if got := s.provider.SignInAndCall(t, s.Endpoint+"/mcp", "person", list); !strings.Contains(got.Text, "anvils") {
		t.Errorf("at the deployment's provider: %s", got.Text)
	}

	taken := exec.Command(rig.Binary(t, "cmd/rollcall"), "tenant", "apply", "--table", aws.TableName,
		rig.File(t, "globex.yaml", fmt.Sprintf("tenant: globex\nprovider: {issuer: %q, audience: %q}\n", s.provider.Issuer, s.Endpoint+"/mcp")))
	taken.Env = s.Env(t, aws.Operator)
	if got := rig.Try(t, taken); got.Code != 1 || !strings.Contains(got.Stderr, "by the deployment") {
		t.Errorf("a tenant was given the deployment's provider: %+v", got)
	}

	own, url := idp.Start(t, idp.Options{People: map[string]idp.Claims{"person": {}}}), s.Endpoint+"/t/globex/mcp"
	own.ClientEnv = s.TrustEnv()
	s.operate(t, "tenant", "apply", rig.File(t, "globex.yaml", fmt.Sprintf("tenant: globex\nprovider: {issuer: %q, audience: %q}\n", own.Issuer, url)), "--tenant", "globex")
	if got := own.SignInAndCall(t, url, "person", list); !strings.Contains(got.Text, "hammocks") {
		t.Errorf("at the tenant's own provider: %s", got.Text)
	}
	login := s.provider.Token(t, "person", s.Endpoint+"/mcp", "operations:read")
	s.request(t, login, http.MethodGet, "/t/globex/v1/schema", "").is(t, http.StatusUnauthorized)
	s.request(t, login, http.MethodPost, "/v1/tokens", `{"scopes":["operations:read"]}`).is(t, http.StatusCreated)
}

func (s shared) challenges(t *testing.T) {
	pointer := `resource_metadata="` + s.Endpoint + `/.well-known/oauth-protected-resource/mcp", scope="operations:read catalog:read repositories:read"`
	writer := s.mint(t, s.acme, "--scope", "ingest:write", "--cluster", "prod")
	for _, c := range []struct {
		token, method, path string
		status              int
		challenge           string
	}{
		{"", http.MethodHead, "/mcp", http.StatusUnauthorized, `Bearer realm="rollcall", ` + pointer},
		{"garbage", http.MethodPost, "/mcp", http.StatusUnauthorized, `Bearer realm="rollcall", ` + pointer},
		{"", http.MethodPost, "/t/globex/mcp", http.StatusUnauthorized, `Bearer realm="rollcall"`},
		{writer.Token, http.MethodPost, "/v1/query", http.StatusForbidden, `Bearer realm="rollcall", error="insufficient_scope", ` + pointer},
		{s.acme.Token, http.MethodPost, "/t/acme" + push.Path, http.StatusForbidden, `Bearer realm="rollcall", error="insufficient_scope"`},
	} {
		got := s.request(t, c.token, c.method, c.path, "").is(t, c.status)
		if challenge := got.header.Get("WWW-Authenticate"); challenge != c.challenge {
			t.Errorf("%s %s is challenged with %s", c.method, c.path, challenge)
		}
		if c.status == http.StatusForbidden && !strings.Contains(rig.Decode[query.ErrorReply](t, got.body).Error.Message, "this route needs") {
			t.Errorf("the refusal does not name the scope: %s", got.body)
		}
	}

	reader := s.mint(t, s.acme)
	// The gateway takes these for other routes than the functions do.
	s.request(t, "", http.MethodGet, "/%761/schema", "").is(t, http.StatusUnauthorized)
	s.request(t, reader.Token, http.MethodPost, "/v1/%69ngest/push", "").is(t, http.StatusForbidden)

	s.query(t, reader.Token, `{"from":"resource"}`).is(t, http.StatusOK)
	s.use(t, s.acme.Token, "token", "revoke", reader.ID)
	s.query(t, reader.Token, `{"from":"resource"}`).is(t, http.StatusUnauthorized)
}

// routes also makes every kind of store call that a function has, so that the roles are held to them.
func (s shared) routes(t *testing.T) {
	for i, base := range []string{"", "/t/acme"} {
		do := func(method, path, body string) reply { return s.request(t, s.acme.Token, method, base+path, body) }
		s.request(t, "", http.MethodGet, base+"/healthz", "").is(t, http.StatusOK)
		s.request(t, "", http.MethodGet, base+"/", "").is(t, http.StatusOK, "<title>Rollcall</title>")
		s.request(t, "", http.MethodGet, base+"/assets/any/fleet/cell.js", "").is(t, http.StatusOK, "✓")
		s.request(t, "", http.MethodGet, base+"/console/clients", "").is(t, http.StatusOK, s.Endpoint+base+"/mcp")
		do(http.MethodGet, "/v1/whoami", "").is(t, http.StatusOK, s.acme.ID)
		do(http.MethodPost, "/v1/query", `{"from":"resource","remember":true}`).is(t, http.StatusOK)
		do(http.MethodPost, "/v1/marks", `{"name":"culprit","id":"#1"}`).is(t, http.StatusOK)
		do(http.MethodGet, "/v1/metrics", "").is(t, http.StatusOK, `rollcall_cluster_stale{cluster="prod",`)
		do(http.MethodGet, "/v1/marks", "").is(t, http.StatusOK, "culprit")
		do(http.MethodGet, "/v1/fetch/resource?id=@culprit", "").is(t, http.StatusOK, "acme-shop")
		do(http.MethodDelete, "/v1/marks/culprit", "").is(t, http.StatusOK)
		do(http.MethodPost, "/v1/proposals", fmt.Sprintf(`{"id":"cart","patch":{"spec":{"replicas":%d}},"reason":"it is busy"}`, 2+i)).is(t, http.StatusOK)
		do(http.MethodPost, "/v1/query", `{"from":"proposal"}`).is(t, http.StatusOK, fmt.Sprintf(`"total":%d`, i+1))
		do(http.MethodPut, "/v1/tenant", fmt.Sprintf(`{"expected_differences":["REGION_%d"]}`, i)).is(t, http.StatusOK)
		do(http.MethodGet, "/v1/tenant", "").is(t, http.StatusOK, fmt.Sprint("REGION_", i))
		do(http.MethodPost, "/v1/tokens", `{"scopes":["ingest:write"],"repository":"team/shop"}`).is(t, http.StatusCreated)
		do(http.MethodDelete, "/v1/repositories/team/shop", "").is(t, http.StatusOK)
		spare := rig.Decode[issued](t, do(http.MethodPost, "/v1/tokens", `{"scopes":["ingest:write"],"clusters":["spare"]}`).is(t, http.StatusCreated).body)
		s.request(t, spare.Token, http.MethodPost, base+push.Path, pieces(t, &snapshot.Snapshot{Source: cluster("spare"), ObservedAt: time.Now()})[0],
			"Content-Type", push.ContentType).is(t, http.StatusOK)
		do(http.MethodDelete, "/v1/tokens/"+spare.ID, "").is(t, http.StatusOK)
		do(http.MethodDelete, "/v1/clusters/spare", "").is(t, http.StatusOK)
	}
}

func (s shared) warmCall(t *testing.T) {
	const question = `{"from":"resource","where":{"name":"checkout"}}`
	s.query(t, s.acme.Token, question).is(t, http.StatusOK)
	before := len(s.Calls())
	s.query(t, s.acme.Token, question).is(t, http.StatusOK, `"total":1`)
	if calls := s.Calls()[before:]; len(calls) > 6 {
		t.Errorf("it made %d: %+v", len(calls), calls)
	}
}

func (s shared) pushes(t *testing.T) {
	const workloads = 600
	big, noise := &snapshot.Snapshot{Source: cluster("big"), ObservedAt: time.Now()}, rand.NewChaCha8([32]byte{})
	for i := range workloads {
		filler, name := make([]byte, 7500), fmt.Sprint("service-", i)
		_, _ = noise.Read(filler)
		big.Workloads = append(big.Workloads, snapshot.Workload{
			Place: snapshot.Place{Namespace: "bulk"}, Kind: "Deployment", Name: name, Service: name,
			Verdict: snapshot.Verdict{Status: snapshot.Healthy, Message: base64.StdEncoding.EncodeToString(filler)},
		})
	}
	whole := pieces(t, big)
	if len(whole) < 2 {
		t.Fatal("the push fits one piece")
	}
	writer := s.mint(t, s.acme, "--scope", "ingest:write", "--cluster", "big")
	send := func(piece string) reply {
		return s.request(t, writer.Token, http.MethodPost, push.Path, piece, "Content-Type", push.ContentType)
	}
	for _, piece := range whole {
		send(piece).is(t, http.StatusOK)
	}

	empty := pieces(t, &snapshot.Snapshot{Source: big.Source, ObservedAt: time.Now()})[0]
	for code, piece := range map[push.Code]string{
		push.Truncated:   empty[:len(empty)-1],
		push.NewerFormat: strings.Replace(empty, `"format":1`, `"format":99`, 1),
		push.WrongSource: pieces(t, &snapshot.Snapshot{Source: cluster("prod"), ObservedAt: time.Now()})[0],
		push.Oversized:   whole[0] + strings.Repeat("x", 100_000),
	} {
		if got := send(piece); got.status < http.StatusBadRequest || !strings.Contains(got.body, string(code)) {
			t.Errorf("want %s, got %d %s", code, got.status, got.body)
		}
	}
	s.query(t, s.acme.Token, `{"from":"resource","aggregate":{"op":"count","group_by":["cluster"]}}`).
		is(t, http.StatusOK, fmt.Sprintf(`{"cluster":"big","count":%d}`, workloads), `{"cluster":"prod","count":3}`)
}

func cluster(name string) snapshot.Source {
	return snapshot.Source{Kind: snapshot.ClusterSource, Name: name}
}

func pieces(t *testing.T, snap *snapshot.Snapshot) (texts []string) {
	t.Helper()
	encoded, err := push.Encode(snap)
	if err != nil {
		t.Fatal(err)
	}
	for _, piece := range encoded {
		texts = append(texts, string(piece))
	}
	return texts
}
