// Package gate turns a request's credential into a caller, for `rollcall serve` and the Lambda
// authorizer alike, and tells clients where to sign in.
package gate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/oidc"
	"github.com/rollcall/rollcall/shared/access/ratelimit"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/access/token"
	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// OnBehalfOfHeader says whom a call is for. It can only confirm what the credential says.
const OnBehalfOfHeader = "X-On-Behalf-Of"

// maxCredentialBytes is above the largest tokens of real providers, and all that API Gateway passes on.
const maxCredentialBytes = 16 << 10

// ErrUnauthorized is a credential that is missing or no good. The cause goes to the log alone.
var ErrUnauthorized = errors.New("unauthorized")

var errRefused = errors.New("refused")

func refuse(format string, args ...any) error {
	return fmt.Errorf("%w: %s", errRefused, fmt.Sprintf(format, args...))
}

// Options configure a Gate. Only Open is required.
type Options struct {
	// Open must also give store.Directory.
	Open   store.Opener
	OAuth  OAuth
	Logger *slog.Logger
	Now    func() time.Time
	// Quiet leaves it to the host to say that sign-in is off.
	Quiet bool
}

// Gate checks credentials.
type Gate struct {
	open     store.Opener
	tenants  *tenant.Registry
	signIn   signIn
	verifier *oidc.Verifier
	logger   *slog.Logger
	now      func() time.Time

	failures, logged *ratelimit.Counter
}

// New resolves the OAuth switch. It makes no request, so a provider's outage cannot keep a server from starting.
func New(options Options) (*Gate, error) {
	resolved, err := options.OAuth.resolve()
	if err != nil {
		return nil, err
	}
	g := &Gate{
		open: options.Open, tenants: tenant.NewRegistry(options.Open), signIn: resolved,
		logger: cmp.Or(options.Logger, slog.Default()), now: options.Now,
	}
	if g.now == nil {
		g.now = time.Now
	}
	g.failures, g.logged = ratelimit.NewCounter(g.now), ratelimit.NewCounter(g.now)
	g.verifier = oidc.NewVerifier(g.now, g.logger)
	if resolved.off != nil && !options.Quiet {
		g.logger.Warn("company sign-in is off, and tokens work", "cause", resolved.off)
	}
	return g, nil
}

// SignIn reports whether company sign-in is on at /mcp.
func (g *Gate) SignIn() bool { return g.signIn.provider != nil }

// ClaimProvider records the deployment's issuer and audience, so that `tenant apply` refuses them.
// It needs to write the directory. Without it, such a tenant's sign-in is still refused.
func (g *Gate) ClaimProvider(ctx context.Context) error {
	if !g.SignIn() {
		return nil
	}
	return g.tenants.ClaimForDeployment(ctx, *g.signIn.provider)
}

// Check finds who makes a request, and whether they hold its route's scope. The path includes any /t/{tenant}.
// The error is ErrUnauthorized, a *ScopeError (which comes with the caller), or an outage.
func (g *Gate) Check(ctx context.Context, method, path string, header http.Header) (auth.Caller, error) {
	tenantName, route := splitPath(path)
	if len(header.Values("Authorization")) == 0 {
		// This is how every sign-in begins, so it is no news to the operator.
		g.logger.DebugContext(ctx, "request has no credential")
		return auth.Caller{}, ErrUnauthorized
	}
	caller, err := g.authenticate(ctx, tenantName, header)
	switch {
	case errors.Is(err, errRefused), errors.Is(err, token.ErrRefused), errors.Is(err, oidc.ErrRefused):
		g.logRefusal(ctx, "credential refused", "path", redact.Text(path, 100), "cause", err.Error())
		if errors.Is(err, oidc.ErrExpired) {
			return auth.Caller{}, errors.Join(ErrUnauthorized, oidc.ErrExpired)
		}
		return auth.Caller{}, ErrUnauthorized
	case err != nil:
		g.logger.ErrorContext(ctx, "cannot check a credential", "cause", err.Error())
		return auth.Caller{}, err
	}
	if needs := scopesFor(caller, method, route); len(needs) > 0 && !slices.ContainsFunc(needs, caller.Has) {
		g.logRefusal(ctx, "scope missing", "path", redact.Text(path, 100), "tenant", caller.Tenant,
			"subject", caller.Subject, "needs", needs, "holds", caller.Scopes, "roles", caller.Roles)
		return caller, &ScopeError{Needs: needs}
	}
	return caller, nil
}

func (g *Gate) authenticate(ctx context.Context, tenantName string, header http.Header) (auth.Caller, error) {
	values := header.Values("Authorization")
	scheme, credential, _ := strings.Cut(values[0], " ")
	credential = strings.TrimSpace(credential)
	switch {
	case len(values) > 1 || !strings.EqualFold(scheme, "Bearer") || credential == "":
		return auth.Caller{}, refuse("the request must have one Authorization header, of the form Bearer TOKEN")
	case len(credential) > maxCredentialBytes:
		return auth.Caller{}, refuse("the token is longer than %d bytes", maxCredentialBytes)
	case strings.HasPrefix(credential, token.Prefix):
		return g.checkToken(ctx, tenantName, credential, header)
	case tenantName == "":
		return g.checkDeploymentLogin(ctx, credential, header)
	default:
		return g.checkTenantLogin(ctx, tenantName, credential, header)
	}
}

func (g *Gate) checkToken(ctx context.Context, tenantName, secret string, header http.Header) (auth.Caller, error) {
	found, owner, err := token.Check(ctx, g.open, secret, g.now())
	if err != nil {
		return auth.Caller{}, err
	}
	if tenantName != "" && tenantName != owner.Name {
		return auth.Caller{}, refuse("token %s belongs to another tenant, %s", found.ID, owner.Name)
	}
	return found.Caller(owner), checkOnBehalfOf(header, found.Person, found.Owner())
}

func (g *Gate) checkDeploymentLogin(ctx context.Context, credential string, header http.Header) (auth.Caller, error) {
	if !g.SignIn() {
		return auth.Caller{}, refuse("it is not a Rollcall token, and company sign-in is off")
	}
	identity, err := g.verifier.Verify(ctx, *g.signIn.provider, credential)
	if err != nil {
		return auth.Caller{}, err
	}
	name := tenant.DefaultName
	if claim := g.signIn.tenantClaim; claim != "" {
		names := identity.Claim(claim)
		if len(names) != 1 {
			return auth.Caller{}, refuse("the claim %q must name one tenant, and names %d", claim, len(names))
		}
		name = names[0]
	}
	owner, err := g.findTenant(ctx, name)
	if err != nil {
		return auth.Caller{}, err
	}
	if owner.Settings.Provider != nil {
		return auth.Caller{}, refuse("tenant %s has its own provider, at /t/%[1]s", name)
	}
	return admit(owner, identity, header)
}

func (g *Gate) checkTenantLogin(ctx context.Context, name, credential string, header http.Header) (auth.Caller, error) {
	owner, err := g.tenantWithProvider(ctx, name)
	if err != nil {
		return auth.Caller{}, err
	}
	identity, err := g.verifier.Verify(ctx, *owner.Settings.Provider, credential)
	if err != nil {
		return auth.Caller{}, err
	}
	return admit(owner, identity, header)
}

// tenantWithProvider finds a tenant whose own sign-in is on.
func (g *Gate) tenantWithProvider(ctx context.Context, name string) (tenant.Tenant, error) {
	if g.signIn.publicURL == "" {
		return tenant.Tenant{}, refuse("it is not a Rollcall token, and company sign-in is off")
	}
	owner, err := g.findTenant(ctx, name)
	switch own := owner.Settings.Provider; {
	case err != nil:
		return tenant.Tenant{}, err
	case own == nil:
		return tenant.Tenant{}, refuse("tenant %s has no provider of its own", name)
	case g.SignIn() && own.Pair() == g.signIn.provider.Pair():
		return tenant.Tenant{}, refuse("tenant %s has the deployment's own issuer and audience", name)
	}
	return owner, nil
}

func (g *Gate) findTenant(ctx context.Context, name string) (tenant.Tenant, error) {
	found, err := g.tenants.Find(ctx, name)
	if errors.Is(err, tenant.ErrNotFound) || found.Deleting {
		return tenant.Tenant{}, refuse("there is no tenant %q", redact.Text(name, 70))
	}
	return found, err
}

// admit makes a login's caller.
func admit(owner tenant.Tenant, identity oidc.Identity, header http.Header) (auth.Caller, error) {
	roles := owner.Settings.RolesOf(identity.Groups)
	if identity.Person == auth.OperatorName {
		// A user of that name at the provider must not own the operator's tokens and marks.
		identity.Person += " (login)"
	}
	personName := identity.Name
	if personName == identity.Person {
		personName = ""
	}
	digest := sha256.Sum256([]byte(identity.Person))
	return auth.Caller{
		Tenant: owner.ID,
		// It is the person's and not the token's, or a refresh would reset the rate limit.
		Credential: fmt.Sprintf("login-%x", digest[:8]),
		Subject:    identity.Name, Person: identity.Person, PersonName: personName,
		Scopes: auth.UsableScopes(identity.Scopes, roles),
		Roles:  roles, Groups: identity.Groups, Login: true, Expires: identity.Expires,
	}, checkOnBehalfOf(header, identity.Person, identity.Name)
}

func checkOnBehalfOf(header http.Header, person, name string) error {
	for _, claimed := range header.Values(OnBehalfOfHeader) {
		if claimed != person && claimed != name {
			return refuse("%s names %q, and the credential is %s's", OnBehalfOfHeader, redact.Text(claimed, 70), name)
		}
	}
	return nil
}
