package tenant

import (
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/access/auth"
)

// Provider is an identity provider, and how to read its access tokens.
type Provider struct {
	Issuer   string `json:"issuer" yaml:"issuer"`
	Audience string `json:"audience" yaml:"audience"`
	// PersonClaim identifies a person for good. The default is sub.
	PersonClaim string `json:"person_claim,omitempty" yaml:"person_claim,omitempty"`
	// ScopeClaim replaces the usual claims for scopes. Dots lead into objects.
	ScopeClaim string `json:"scope_claim,omitempty" yaml:"scope_claim,omitempty"`
	// GroupsClaim replaces the usual claims for groups. Dots lead into objects.
	GroupsClaim string `json:"groups_claim,omitempty" yaml:"groups_claim,omitempty"`
	// ScopePrefix goes before our scopes when they are asked for, as Entra ID and Cognito want.
	ScopePrefix string `json:"scope_prefix,omitempty" yaml:"scope_prefix,omitempty"`
	// ScopeMap turns a value of the scope claim into scopes of ours.
	ScopeMap map[string][]auth.Scope `json:"scope_map,omitempty" yaml:"scope_map,omitempty"`
	// DefaultScopes go to every login, for providers that cannot issue scopes.
	DefaultScopes []auth.Scope `json:"default_scopes,omitempty" yaml:"default_scopes,omitempty"`
	// LoginScopes replaces what clients are told to ask for.
	LoginScopes []string `json:"login_scopes,omitempty" yaml:"login_scopes,omitempty"`
}

// Validate says what keeps the provider from being used.
func (p Provider) Validate() error {
	if p.Issuer == "" || p.Audience == "" {
		return errors.New("it needs both an issuer and an audience")
	}
	if err := CheckBaseURL(p.Issuer); err != nil {
		return fmt.Errorf("issuer: %w", err)
	}
	if strings.Contains(p.Issuer, "/.well-known/") {
		return errors.New("issuer: give the issuer itself, without /.well-known/…")
	}
	if p.Audience != strings.TrimSpace(p.Audience) {
		return fmt.Errorf("audience: %q starts or ends with a space", p.Audience)
	}
	for _, scope := range p.ScopesToRequest() {
		if !IsWord(scope) {
			return fmt.Errorf("%q cannot be asked for as a scope; see login_scopes and scope_prefix", scope)
		}
	}
	for _, scope := range slices.Concat(append(slices.Collect(maps.Values(p.ScopeMap)), p.DefaultScopes)...) {
		if !slices.Contains(auth.PersonScopes, scope) {
			return fmt.Errorf("%q is not a scope that a login can hold; they are %v", scope, auth.PersonScopes)
		}
	}
	return nil
}

// ScopesToRequest is what a client should ask the provider for.
func (p Provider) ScopesToRequest() []string {
	if len(p.LoginScopes) > 0 {
		return p.LoginScopes
	}
	scopes := make([]string, len(auth.ReadScopes))
	for i, scope := range auth.ReadScopes {
		scopes[i] = p.ScopePrefix + string(scope)
	}
	return scopes
}

// Pair is equal for providers whose tokens cannot be told apart.
func (p Provider) Pair() string {
	return strings.TrimSuffix(p.Issuer, "/") + " " + strings.TrimSuffix(p.Audience, "/")
}

// IsWord reports whether text is a scope token of RFC 6749, which is safe inside a quoted header value.
func IsWord(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\\' })
}

// CheckURL accepts an address that credentials and keys may travel to: https, or http on loopback.
func CheckURL(address string) error {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.User != nil || !IsWord(address) {
		return errors.New("it is not a URL of the form https://host/path")
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	if u.Scheme == "https" || u.Scheme == "http" && (ip.IsLoopback() || u.Hostname() == "localhost") {
		return nil
	}
	return fmt.Errorf("%s must use https; http is for loopback only", address)
}

// CheckBaseURL is CheckURL for an address that paths are appended to.
func CheckBaseURL(address string) error {
	if strings.ContainsAny(address, "?#") {
		return errors.New("it must have no query or fragment")
	}
	return CheckURL(address)
}
