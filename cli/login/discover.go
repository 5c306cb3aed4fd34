package login

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"

	"github.com/rollcall/rollcall/shared/access/gate"
	"github.com/rollcall/rollcall/shared/access/oidc"
)

// ErrOff is an endpoint that takes tokens only.
var ErrOff = errors.New("company sign-in is off")

var tenantSuffix = regexp.MustCompile(`/t/[^/]+$`)

// Discover asks an endpoint, as client.BaseURL spells it, where its users sign in.
func Discover(ctx context.Context, base string) (gate.Metadata, error) {
	suffix := tenantSuffix.FindString(base)
	text, err := oidc.Get(ctx, base[:len(base)-len(suffix)]+gate.MetadataPath+suffix+"/mcp")
	var refused *oidc.StatusError
	// API Gateway answers 403 for a route that it does not have.
	if errors.As(err, &refused) && (refused.Status == http.StatusNotFound || refused.Status == http.StatusForbidden) {
		return gate.Metadata{}, fmt.Errorf("%w at %s", ErrOff, base)
	}
	if err != nil {
		return gate.Metadata{}, err
	}
	var metadata gate.Metadata
	if json.Unmarshal(text, &metadata) != nil || len(metadata.AuthorizationServers) == 0 {
		return gate.Metadata{}, fmt.Errorf("%s does not name an identity provider", base)
	}
	// Otherwise one server could have us fetch, and hand it, a token that is meant for another.
	if metadata.Resource != base+"/mcp" {
		return gate.Metadata{}, fmt.Errorf("%s signs people in as %.200q; if that is the endpoint you mean, use that address", base, metadata.Resource)
	}
	return metadata, nil
}
