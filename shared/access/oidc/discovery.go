package oidc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/access/tenant"
)

const (
	requestTimeout   = 5 * time.Second
	maxDocumentBytes = 1 << 20
)

// Endpoints is what a provider's discovery document says.
type Endpoints struct {
	Issuer        string   `json:"issuer"`
	Keys          string   `json:"jwks_uri"`
	Authorization string   `json:"authorization_endpoint"`
	Token         string   `json:"token_endpoint"`
	Revocation    string   `json:"revocation_endpoint"`
	Scopes        []string `json:"scopes_supported"`
}

// Client is for requests to a provider. It follows no redirect to an address that could be listened to.
var Client = &http.Client{
	Timeout: requestTimeout,
	CheckRedirect: func(next *http.Request, past []*http.Request) error {
		if len(past) > 3 || next.URL.Scheme != past[0].URL.Scheme {
			return errors.New("too many redirects, or one to another scheme")
		}
		return tenant.CheckURL(next.URL.String())
	},
}

// Discover reads an issuer's OpenID Connect discovery document.
func Discover(ctx context.Context, issuer string) (Endpoints, error) {
	issuer = strings.TrimSuffix(issuer, "/")
	text, err := Get(ctx, issuer+"/.well-known/openid-configuration")
	if err != nil {
		return Endpoints{}, err
	}
	var endpoints Endpoints
	if err := json.Unmarshal(text, &endpoints); err != nil {
		return Endpoints{}, fmt.Errorf("the discovery document of %s: %w", issuer, err)
	}
	// Auth0 and Entra ID end their issuers with a slash, which people leave out.
	if strings.TrimSuffix(endpoints.Issuer, "/") != issuer {
		return Endpoints{}, fmt.Errorf("the discovery document of %s names another issuer, %.200q", issuer, endpoints.Issuer)
	}
	return endpoints, nil
}

// StatusError is an answer other than 200.
type StatusError struct {
	Address string
	Status  int
}

func (e *StatusError) Error() string { return fmt.Sprintf("%s answered HTTP %d", e.Address, e.Status) }

// Get reads a small public document from an https or loopback address.
func Get(ctx context.Context, address string) ([]byte, error) {
	if err := tenant.CheckURL(address); err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := Client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, &StatusError{Address: address, Status: response.StatusCode}
	}
	return io.ReadAll(http.MaxBytesReader(nil, response.Body, maxDocumentBytes))
}
