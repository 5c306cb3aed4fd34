package admincmd

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/rollcall/rollcall/cli/render"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/storage/store/dynamo"
)

// The tags in which template.yaml names the deployment's own provider.
const (
	issuerTag   = "rollcall:oidc-issuer"
	audienceTag = "rollcall:oidc-audience"
)

// refuseDeploymentsProvider does for AWS what serve does by claiming its provider at start.
// No function there may write the list of tenants, where claims are kept.
func (f targetFlags) refuseDeploymentsProvider(ctx context.Context, term *render.Terminal, provider *tenant.Provider) error {
	if f.Table == "" || provider == nil {
		return nil
	}
	table, err := dynamo.Open(ctx, f.Table)
	if err != nil {
		return err
	}
	tags, err := table.Tags(ctx)
	if err != nil {
		term.Notef("Could not check that this provider is not the deployment's own, which sign-in would refuse: %v", err)
	} else if provider.Pair() == (tenant.Provider{Issuer: tags[issuerTag], Audience: tags[audienceTag]}).Pair() {
		return fmt.Errorf("%w by the deployment itself: choose another audience", tenant.ErrProviderTaken)
	}
	return nil
}

// isGatewayStage reports whether an endpoint is API Gateway's own address, which has no routes under /t.
// On a domain, a deployment has no path.
func (c *tenantCreateCommand) isGatewayStage(endpoint string) bool {
	address, err := url.Parse(endpoint)
	return err == nil && (strings.Contains(address.Host, ".execute-api.") || c.Table != "" && address.Path != "")
}
