package clients

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Connection is how a client reaches Rollcall: by Command if set, else at URL.
type Connection struct {
	Command string
	Args    []string
	// Environ is the environment in which Command works, as os.Environ gives it. Of its values only PATH's is written.
	Environ []string
	// URL is the MCP URL. With a ClientID the client signs in; otherwise it sends a token.
	URL      string
	ClientID string
	Scopes   []string
	// Provider is zero if its discovery document could not be read.
	Provider Provider
}

// Provider is what an identity provider's discovery document says.
type Provider struct {
	Issuer, Authorization, Token string
	Scopes                       []string
}

// CrossOrigin reports whether the provider's endpoints are on another origin than its issuer, as Cognito's are.
// Gemini CLI refuses to discover those.
func (p Provider) CrossOrigin() bool {
	return origin(p.Authorization) != origin(p.Issuer) || origin(p.Token) != origin(p.Issuer)
}

func origin(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return parsed.Scheme + "://" + parsed.Host
}

// OfflineScopes are for a client that does not ask for a refresh token by itself.
// A provider that does not list offline_access may refuse the whole login for it.
func (c Connection) OfflineScopes() []string {
	const offline = "offline_access"
	if len(c.Scopes) == 0 || slices.Contains(c.Scopes, offline) || !slices.Contains(c.Provider.Scopes, offline) {
		return c.Scopes
	}
	return append(slices.Clone(c.Scopes), offline)
}

// usualVariables decide which clusters `rollcall mcp` reads, and how it gets to them.
var usualVariables = strings.Fields(`KUBECONFIG AWS_PROFILE AWS_REGION AWS_CONFIG_FILE AWS_SHARED_CREDENTIALS_FILE
	AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN CLOUDSDK_CONFIG GOOGLE_APPLICATION_CREDENTIALS AZURE_CONFIG_DIR
	HTTPS_PROXY HTTP_PROXY NO_PROXY https_proxy http_proxy no_proxy SSL_CERT_FILE SSL_CERT_DIR XDG_DATA_HOME XDG_CONFIG_HOME`)

// relatedVariable matches the other settings of Rollcall, and of the clouds' credential plugins.
var relatedVariable = regexp.MustCompile(`^(ROLLCALL|KUBE|AWS|AZURE|AAD|CLOUDSDK|GOOGLE_APPLICATION)_\w+$`)

// SetVariables name those of Environ that Command may need. Gemini CLI withholds any that looks like a credential.
func (c Connection) SetVariables() []string {
	var names []string
	for _, entry := range c.Environ {
		if name, _, _ := strings.Cut(entry, "="); slices.Contains(usualVariables, name) || relatedVariable.MatchString(name) {
			names = append(names, name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// AllVariables are SetVariables and the usual ones, which may be set later. Codex passes on only what it is told to.
func (c Connection) AllVariables() []string {
	if c.Environ == nil {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(append(c.SetVariables(), usualVariables...))))
}

// Path is where a kubeconfig's credential plugins are found. A client that is started from the desktop has another.
func (c Connection) Path() string {
	for _, entry := range c.Environ {
		if name, value, _ := strings.Cut(entry, "="); strings.EqualFold(name, "PATH") {
			return value
		}
	}
	return ""
}
