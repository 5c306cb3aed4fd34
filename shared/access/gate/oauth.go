package gate

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/model/endpoint"
)

// OAuth is the deployment's sign-in, as flags and environment variables spell it.
// Lists are separated by commas or spaces. The claims are explained at tenant.Provider.
type OAuth struct {
	// Mode is auto, true or false. Empty is auto.
	Mode      string
	PublicURL string
	Issuer    string
	Audience  string
	ClientID  string
	// TenantClaim names the claim that holds a tenant's name. Without one, every login is the default tenant's.
	TenantClaim   string
	PersonClaim   string
	GroupsClaim   string
	ScopeClaim    string
	ScopePrefix   string
	DefaultScopes string
	LoginScopes   string
	// ScopeMap is a list of VALUE=SCOPE.
	ScopeMap string
}

// OAuthFromEnv reads the variables that stand for the flags of `rollcall serve`.
func OAuthFromEnv(getenv func(string) string) OAuth {
	return OAuth{
		Mode:          getenv("ROLLCALL_OAUTH"),
		PublicURL:     getenv("ROLLCALL_PUBLIC_URL"),
		Issuer:        getenv("ROLLCALL_OIDC_ISSUER"),
		Audience:      getenv("ROLLCALL_OIDC_AUDIENCE"),
		ClientID:      getenv("ROLLCALL_OIDC_CLIENT_ID"),
		TenantClaim:   getenv("ROLLCALL_OIDC_TENANT_CLAIM"),
		PersonClaim:   getenv("ROLLCALL_OIDC_PERSON_CLAIM"),
		GroupsClaim:   getenv("ROLLCALL_OIDC_GROUPS_CLAIM"),
		ScopeClaim:    getenv("ROLLCALL_OIDC_SCOPE_CLAIM"),
		ScopePrefix:   getenv("ROLLCALL_OIDC_SCOPE_PREFIX"),
		DefaultScopes: getenv("ROLLCALL_OIDC_DEFAULT_SCOPES"),
		LoginScopes:   getenv("ROLLCALL_OIDC_LOGIN_SCOPES"),
		ScopeMap:      getenv("ROLLCALL_OIDC_SCOPE_MAP"),
	}
}

// signIn is the resolved switch. Verification and discovery both read it, so they are on together.
type signIn struct {
	// publicURL is empty when no sign-in is on, not even with a tenant's own provider.
	publicURL string
	// provider is nil when sign-in at /mcp is off, and off then says why.
	provider    *tenant.Provider
	off         error
	clientID    string
	tenantClaim string
}

func (o OAuth) resolve() (signIn, error) {
	mode := strings.ToLower(cmp.Or(o.Mode, "auto"))
	switch mode {
	case "false":
		return signIn{}, nil
	case "auto", "true":
	default:
		return signIn{}, fmt.Errorf("--oauth is auto, true or false, not %q", o.Mode)
	}
	resolved := signIn{clientID: o.ClientID, tenantClaim: o.TenantClaim}
	var missing []string
	for _, setting := range [][2]string{{"--oidc-issuer", o.Issuer}, {"--oidc-audience", o.Audience}, {"--public-url", o.PublicURL}} {
		if setting[1] == "" {
			missing = append(missing, setting[0])
		}
	}
	urlProblem := tenant.CheckBaseURL(o.PublicURL)
	if urlProblem == nil {
		resolved.publicURL = endpoint.Base(o.PublicURL)
	}
	provider, providerProblem := o.provider()
	switch {
	case len(missing) > 0:
		resolved.off = fmt.Errorf("it needs %s", strings.Join(missing, ", "))
	case urlProblem != nil:
		resolved.off = fmt.Errorf("--public-url: %w", urlProblem)
	case providerProblem != nil:
		resolved.off = providerProblem
	default:
		resolved.provider = &provider
	}
	if mode == "true" && resolved.off != nil {
		return signIn{}, fmt.Errorf("--oauth is true, but sign-in cannot start: %w", resolved.off)
	}
	return resolved, nil
}

func (o OAuth) provider() (tenant.Provider, error) {
	provider := tenant.Provider{
		Issuer: o.Issuer, Audience: o.Audience,
		PersonClaim: o.PersonClaim, GroupsClaim: o.GroupsClaim, ScopeClaim: o.ScopeClaim, ScopePrefix: o.ScopePrefix,
		LoginScopes: splitList(o.LoginScopes), ScopeMap: map[string][]auth.Scope{},
	}
	for _, scope := range splitList(o.DefaultScopes) {
		provider.DefaultScopes = append(provider.DefaultScopes, auth.Scope(scope))
	}
	for _, pair := range splitList(o.ScopeMap) {
		value, scope, ok := strings.Cut(pair, "=")
		if !ok {
			return tenant.Provider{}, errors.New("--oidc-scope-map is a list of VALUE=SCOPE")
		}
		provider.ScopeMap[value] = append(provider.ScopeMap[value], auth.Scope(scope))
	}
	return provider, provider.Validate()
}

func splitList(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }
