package gate

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/ratelimit"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/respond"
)

// MetadataPath is where RFC 9728 puts the document that leads a client to the identity provider.
const MetadataPath = "/.well-known/oauth-protected-resource"

// Metadata is that document. The fields named rollcall_ spare the CLI and the console any settings of their own.
type Metadata struct {
	Resource             string   `json:"resource"`
	ResourceName         string   `json:"resource_name"`
	AuthorizationServers []string `json:"authorization_servers"`
	Scopes               []string `json:"scopes_supported"`
	BearerMethods        []string `json:"bearer_methods_supported"`
	ClientID             string   `json:"rollcall_client_id,omitempty"`
	ScopePrefix          string   `json:"rollcall_scope_prefix,omitempty"`
}

// Protect lets a request through to next with its caller in the context, or answers it with a challenge.
// It must see the whole path, with /t/{tenant}.
func (g *Gate) Protect(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, err := g.Check(r.Context(), r.Method, r.URL.Path, r.Header)
		var lacking *ScopeError
		switch {
		case err == nil:
			next.ServeHTTP(w, r.WithContext(auth.WithCaller(r.Context(), caller)))
		case errors.As(err, &lacking):
			w.Header().Set("WWW-Authenticate", g.challenge(r, lacking))
			respond.Error(w, query.Errorf(respond.InsufficientScope, "", "%v", lacking))
		case errors.Is(err, ErrUnauthorized):
			if wait := g.failureWait(r, err); wait > 0 {
				respond.Error(w, ratelimit.Refusal("this credential is not valid, and too many such have come from this address", wait))
				return
			}
			w.Header().Set("WWW-Authenticate", g.challenge(r, nil))
			respond.Error(w, query.Errorf(respond.Unauthorized, "", "this route needs a valid bearer token"))
		default:
			respond.Error(w, query.Errorf(query.Unavailable, "", "the credential cannot be checked now; try again"))
		}
	})
}

// challenge is a WWW-Authenticate value. Every part was checked to be safe between quotes.
func (g *Gate) challenge(r *http.Request, lacking *ScopeError) string {
	parts := []string{`realm="rollcall"`}
	add := func(name, value string) { parts = append(parts, fmt.Sprintf(`%s="%s"`, name, value)) }
	tenantName, route := splitPath(r.URL.Path)
	// If the store is down, the challenge goes without its pointer.
	metadata, _ := g.Metadata(r.Context(), tenantName)
	if route == "/v1/ingest" || strings.HasPrefix(route, "/v1/ingest/") {
		metadata = nil // No login can push.
	}

	var scopes []string
	if metadata != nil {
		add("resource_metadata", g.signIn.publicURL+MetadataPath+mcpPath(tenantName))
		scopes = metadata.Scopes
	}
	if lacking != nil {
		add("error", "insufficient_scope")
		if metadata == nil {
			scopes = []string{string(lacking.Needs[0])}
		} else if lacking.Needs[0] != auth.OperationsRead {
			scopes = []string{metadata.ScopePrefix + string(lacking.Needs[0])}
		}
	} else if r.Header.Get("Authorization") != "" {
		add("error", "invalid_token")
	}
	if len(scopes) > 0 {
		add("scope", strings.Join(scopes, " "))
	}
	return "Bearer " + strings.Join(parts, ", ")
}

// Discovery serves MetadataPath: bare, and with either MCP path after it. It needs no credential.
func (g *Gate) Discovery() http.Handler {
	serve := func(w http.ResponseWriter, r *http.Request) {
		// The document is public, and clients that run in a browser read it from other origins.
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Headers", "MCP-Protocol-Version")
		if r.Method == http.MethodOptions {
			w.WriteHeader(http.StatusNoContent)
			return
		}
		switch metadata, err := g.Metadata(r.Context(), r.PathValue("tenant")); {
		case err != nil:
			g.logger.ErrorContext(r.Context(), "cannot read a tenant's provider", "cause", err.Error())
			respond.Error(w, query.Errorf(query.Unavailable, "", "the store cannot be read now; try again"))
		case metadata == nil:
			respond.Error(w, query.Errorf(query.NotFound, "", "company sign-in is off at this address; use a token"))
		default:
			respond.JSON(w, http.StatusOK, metadata)
		}
	}
	mux := http.NewServeMux()
	for _, suffix := range []string{"", mcpPath(""), mcpPath("{tenant}")} {
		mux.HandleFunc("GET "+MetadataPath+suffix, serve)
		mux.HandleFunc("OPTIONS "+MetadataPath+suffix, serve)
	}
	return mux
}

// Metadata is the document of a tenant's address, or of the plain one for "". It is nil where sign-in is off.
// An unknown tenant looks like one with no provider.
func (g *Gate) Metadata(ctx context.Context, tenantName string) (*Metadata, error) {
	var provider *tenant.Provider
	clientID := g.signIn.clientID
	if tenantName == "" {
		provider = g.signIn.provider
		if provider != nil && clientID == "" && g.signIn.tenantClaim == "" {
			// Every login is the default tenant's, whose file may name the client. Sign-in works without it.
			owner, _ := g.tenants.Find(ctx, tenant.DefaultName)
			clientID = owner.Settings.ClientID
		}
	} else {
		owner, err := g.tenantWithProvider(ctx, tenantName)
		if err != nil && !errors.Is(err, errRefused) {
			return nil, err
		}
		provider, clientID = owner.Settings.Provider, owner.Settings.ClientID
	}
	if provider == nil {
		return nil, nil
	}
	return &Metadata{
		Resource: g.signIn.publicURL + mcpPath(tenantName), ResourceName: "Rollcall",
		AuthorizationServers: []string{provider.Issuer}, Scopes: provider.ScopesToRequest(), BearerMethods: []string{"header"},
		ClientID: clientID, ScopePrefix: provider.ScopePrefix,
	}, nil
}

func mcpPath(tenantName string) string {
	if tenantName == "" {
		return "/mcp"
	}
	return "/t/" + tenantName + "/mcp"
}
