package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/rollcall/rollcall/cli/client"
	"github.com/rollcall/rollcall/cli/exit"
	"github.com/rollcall/rollcall/cli/option"
	"github.com/rollcall/rollcall/cli/render"
	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/gate"
	"github.com/rollcall/rollcall/shared/access/oidc"
	"github.com/rollcall/rollcall/shared/api/server"
	"github.com/rollcall/rollcall/shared/query"
)

// checkup goes through what a client does with an endpoint, in the client's order.
type checkup struct {
	base     string
	findings []finding
}

func (c *checkup) pass(check, format string, args ...any) {
	c.findings = append(c.findings, finding{Target: c.base, Check: check, OK: true, Detail: fmt.Sprintf(format, args...)})
}

func (c *checkup) fail(check string, cause error, fix string) {
	c.findings = append(c.findings, finding{Target: c.base, Check: check, Detail: cause.Error(), Fix: fix})
}

func checkEndpoint(ctx context.Context, f option.ServerFlags) ([]finding, error) {
	base, err := client.BaseURL(f.Server)
	if err != nil {
		return nil, exit.Usagef("--server: %w", err)
	}
	c := &checkup{base: base}
	if !c.challenge(ctx) {
		return c.findings, nil
	}
	endpoint, err := f.Connect(ctx)
	var identity server.Identity
	if err == nil {
		err = endpoint.Do(ctx, http.MethodGet, "/v1/whoami", nil, &identity)
	}
	if err != nil {
		c.fail("credential", err, "Set ROLLCALL_TOKEN to a token from 'rollcall token create', or run 'rollcall login'. The endpoint's log says why it refused one.")
		return c.findings, nil
	}
	c.pass("credential", "%s, with %s%s", identity.Subject, query.Join(identity.Scopes), until(identity.Expires))
	if !identity.Has(auth.IngestWrite) {
		c.tools(ctx, endpoint)
		c.clusters(ctx, endpoint, identity)
	}
	return c.findings, nil
}

func until(expiry time.Time) string {
	if expiry.IsZero() {
		return ""
	}
	return ", until " + expiry.UTC().Format(time.RFC3339)
}

// anonymous makes a request with no credential.
func (c *checkup) anonymous(ctx context.Context, method, address string) (status int, header http.Header, body []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return 0, nil, nil, err
	}
	response, err := client.New(c.base, nil).HTTP.Do(request)
	if err != nil {
		return 0, nil, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, query.LargeReplyBytes))
	return response.StatusCode, response.Header, body, err
}

// challenge reports whether the address is an MCP endpoint at all.
func (c *checkup) challenge(ctx context.Context) bool {
	status, header, _, err := c.anonymous(ctx, http.MethodPost, c.base+"/mcp")
	challenge := header.Get("WWW-Authenticate")
	switch {
	case err != nil:
		c.fail("connection", err, "Check the address, your network, and that the server is running.")
		return false
	case status != http.StatusUnauthorized:
		c.fail("challenge", fmt.Errorf("/mcp answers HTTP %d without a credential, and not 401", status),
			"Check the address: an API Gateway URL ends in its stage. Behind a proxy, give serve --public-url.")
		return false
	case !strings.HasPrefix(challenge, "Bearer"):
		c.fail("challenge", fmt.Errorf("the 401 of /mcp has no Bearer challenge"), "Let the proxy or gateway pass the WWW-Authenticate header unrenamed.")
	default:
		c.pass("challenge", "%s", challenge)
	}
	c.discovery(ctx, challenge)
	return true
}

func (c *checkup) discovery(ctx context.Context, challenge string) {
	base, _ := url.Parse(c.base) // BaseURL has parsed it.
	address := base.Scheme + "://" + base.Host + gate.MetadataPath + base.EscapedPath() + "/mcp"
	pointed := strings.Contains(challenge, "resource_metadata=")
	status, _, body, err := c.anonymous(ctx, http.MethodGet, address)
	var metadata gate.Metadata
	switch {
	case err != nil:
		c.fail("discovery", err, "Let "+gate.MetadataPath+" through with no credential.")
	case !pointed && (status == http.StatusNotFound || status == http.StatusForbidden):
		c.pass("discovery", "company sign-in is off, so clients need a token")
	case status != http.StatusOK || json.Unmarshal(body, &metadata) != nil || len(metadata.AuthorizationServers) == 0:
		c.fail("discovery", fmt.Errorf("%s answers HTTP %d and names no identity provider", address, status),
			"Serve Rollcall at the root of its host name (on AWS, a custom domain), and let that path through with no credential.")
	case metadata.Resource != c.base+"/mcp":
		c.fail("discovery", fmt.Errorf("the endpoint calls itself %s, so clients will refuse to sign in at this address", metadata.Resource),
			"Use that address, or correct the endpoint's public URL.")
	default:
		c.pass("discovery", "sign-in is at %s", metadata.AuthorizationServers[0])
		if _, err := oidc.Discover(ctx, metadata.AuthorizationServers[0]); err != nil {
			c.fail("identity provider", err, "Set the issuer exactly as the provider's discovery document spells it, with any last slash.")
		} else {
			c.pass("identity provider", "its discovery document matches")
		}
	}
}

func (c *checkup) tools(ctx context.Context, endpoint *client.Client) {
	var reply struct {
		Result struct{ Tools []struct{ Name string } }
		Error  struct{ Message string }
	}
	err := json.Unmarshal(client.NewBridge(endpoint).Respond(ctx, []byte(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)), &reply)
	var names []string
	for _, tool := range reply.Result.Tools {
		names = append(names, tool.Name)
	}
	if err != nil || len(names) == 0 {
		c.fail("MCP", fmt.Errorf("no tools are listed. %s", reply.Error.Message), "Use a credential with a read scope, such as operations:read.")
		return
	}
	c.pass("MCP", "the tools are %s", strings.Join(names, ", "))
}

func (c *checkup) clusters(ctx context.Context, endpoint *client.Client, identity server.Identity) {
	if !identity.Has(auth.OperationsRead) || !auth.Admits(identity.Narrow.Roots, "cluster") || !auth.Admits(identity.Narrow.Tools, "query") {
		return
	}
	var reply query.Reply
	if err := endpoint.Do(ctx, http.MethodPost, "/v1/query", json.RawMessage(`{"from":"cluster","limit":1}`), &reply); err != nil {
		c.fail("catalog", err, "See the endpoint's log.")
		return
	}
	coverage := reply.Coverage
	if coverage == nil || coverage.Clusters+len(coverage.Missing) == 0 {
		c.fail("catalog", fmt.Errorf("it holds no cluster that this credential may see"), "Install the collector, or run 'rollcall push'.")
		return
	}
	c.pass("catalog", "%s answered", render.Count(coverage.Clusters, "cluster"))
	c.trust(ctx, endpoint)
	const fix = "Look at that cluster's collector, or run 'rollcall cluster remove' if the cluster is gone."
	for _, missing := range coverage.Missing {
		c.fail("cluster "+missing.Cluster, fmt.Errorf("missing: %s", missing.Cause), fix)
	}
	for _, stale := range coverage.Stale {
		c.fail("cluster "+stale.Cluster, fmt.Errorf("stale%s", render.AsOf(stale.AsOf)), fix)
	}
}

// trust warns of each absent setting that leaves clusters to be believed about each other. A cluster's facet shows that
// to a reader who may not see the settings. A server that is too old to say gets no warning.
func (c *checkup) trust(ctx context.Context, endpoint *client.Client) {
	for _, setting := range []struct{ name, facet, risk, fix string }{
		{
			"hubs", "hub", "any cluster's applications can appear under another cluster's name",
			"List the clusters that deploy to others under hubs in the tenant's settings, or set hubs: [] if none does.",
		},
		{
			"aliases", "aliased", "any cluster can claim the applications that a hub deploys to another",
			"List what hubs call each cluster under aliases in the tenant's settings, or set aliases: {} if they use the clusters' own names.",
		},
	} {
		var reply query.Reply
		request := json.RawMessage(`{"from":"cluster","where":{"` + setting.facet + `":{"exists":false}},"limit":1}`)
		if err := endpoint.Do(ctx, http.MethodPost, "/v1/query", request, &reply); err == nil && len(reply.Rows) > 0 {
			c.findings = append(c.findings, finding{
				Target: c.base, Check: setting.name, OK: true, Warning: true,
				Detail: "the tenant has no setting " + setting.name + ", so " + setting.risk, Fix: setting.fix,
			})
		}
	}
}
