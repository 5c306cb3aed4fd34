// Package admincmd has the commands that administer a store or an endpoint: tokens, tenants, sources, backups and logins.
package admincmd

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"reflect"

	"github.com/alecthomas/kong"

	"github.com/rollcall/rollcall/cli/client"
	"github.com/rollcall/rollcall/cli/exit"
	"github.com/rollcall/rollcall/cli/option"
	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/access/token"
	"github.com/rollcall/rollcall/shared/api/admin"
	"github.com/rollcall/rollcall/shared/catalog/roots"
	"github.com/rollcall/rollcall/shared/ingest"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// administration is one tenant's tokens and settings, in a store or behind an endpoint.
type administration interface {
	mint(ctx context.Context, request admin.TokenRequest) (token.Minted, error)
	tokens(ctx context.Context) (admin.TokenList, error)
	revoke(ctx context.Context, id string) (admin.Revoked, error)
	revokeUser(ctx context.Context, user string) (admin.Revoked, error)
	settings(ctx context.Context) (tenant.Settings, error)
	apply(ctx context.Context, settings tenant.Settings) (tenant.Settings, error)
}

// targetFlags say which tenant a command administers, and how it is reached.
type targetFlags struct {
	Tenant string `group:"Store" placeholder:"NAME" help:"The tenant in the store (default: default)."`
	option.StoreFlags
	option.ServerFlags
}

// refuseEmptyFlags catches a shell variable that was never set.
// Taking it for a flag left out would give a token every cluster, or change the wrong tenant.
func refuseEmptyFlags(parsed *kong.Context) error {
	for _, step := range parsed.Path {
		if step.Flag == nil {
			continue
		}
		value := parsed.Value(step)
		if kind := value.Kind(); (kind == reflect.String || kind == reflect.Slice) && value.Len() == 0 {
			return fmt.Errorf("--%s is empty", step.Flag.Name)
		}
	}
	return nil
}

func (*Token) BeforeApply(parsed *kong.Context) error  { return refuseEmptyFlags(parsed) }
func (*Tenant) BeforeApply(parsed *kong.Context) error { return refuseEmptyFlags(parsed) }

// administer reaches the tenant. The caller must call done.
func (f targetFlags) administer(ctx context.Context) (_ administration, done func(), err error) {
	if f.Server != "" {
		if f.Named() || f.Tenant != "" {
			return nil, nil, exit.Usagef("with --server (or ROLLCALL_SERVER) the credential decides the tenant; leave out --tenant, --data and --table")
		}
		endpoint, err := f.Connect(ctx)
		return remoteAdministration{endpoint}, func() {}, err
	}
	table, done, err := f.Open(ctx)
	if err != nil {
		return nil, nil, err
	}
	found, err := tenant.NewRegistry(store.Shared(table)).Find(ctx, cmp.Or(f.Tenant, tenant.DefaultName))
	if err != nil {
		done()
		return nil, nil, err
	}
	return administerStore(table, found.ID), done, nil
}

type storeAdministration struct {
	service  *admin.Service
	operator auth.Caller
}

func administerStore(table store.Table, tenantID string) storeAdministration {
	return storeAdministration{
		service:  admin.New(admin.Options{Open: store.Shared(table), Sources: sourcesOf(table)}),
		operator: auth.Operator(tenantID),
	}
}

func sourcesOf(table store.Table) *ingest.Service {
	return ingest.New(ingest.Options{Open: store.Shared(table), Indexer: roots.Indexer()})
}

func (a storeAdministration) mint(ctx context.Context, request admin.TokenRequest) (token.Minted, error) {
	return a.service.Mint(ctx, a.operator, request)
}

func (a storeAdministration) tokens(ctx context.Context) (admin.TokenList, error) {
	return a.service.Tokens(ctx, a.operator)
}

func (a storeAdministration) revoke(ctx context.Context, id string) (admin.Revoked, error) {
	return a.service.Revoke(ctx, a.operator, id)
}

func (a storeAdministration) revokeUser(ctx context.Context, user string) (admin.Revoked, error) {
	return a.service.RevokeUser(ctx, a.operator, user)
}

func (a storeAdministration) settings(ctx context.Context) (tenant.Settings, error) {
	return a.service.Settings(ctx, a.operator)
}

func (a storeAdministration) apply(ctx context.Context, settings tenant.Settings) (tenant.Settings, error) {
	return a.service.Apply(ctx, a.operator, settings)
}

type remoteAdministration struct{ endpoint *client.Client }

func callEndpoint[Reply any](ctx context.Context, endpoint *client.Client, method, path string, body any) (Reply, error) {
	var reply Reply
	err := endpoint.Do(ctx, method, path, body, &reply)
	return reply, err
}

func (a remoteAdministration) mint(ctx context.Context, request admin.TokenRequest) (token.Minted, error) {
	return callEndpoint[token.Minted](ctx, a.endpoint, http.MethodPost, "/v1/tokens", request)
}

func (a remoteAdministration) tokens(ctx context.Context) (admin.TokenList, error) {
	return callEndpoint[admin.TokenList](ctx, a.endpoint, http.MethodGet, "/v1/tokens", nil)
}

func (a remoteAdministration) revoke(ctx context.Context, id string) (admin.Revoked, error) {
	return callEndpoint[admin.Revoked](ctx, a.endpoint, http.MethodDelete, "/v1/tokens/"+url.PathEscape(id), nil)
}

func (a remoteAdministration) revokeUser(ctx context.Context, user string) (admin.Revoked, error) {
	return callEndpoint[admin.Revoked](ctx, a.endpoint, http.MethodDelete, "/v1/tokens?user="+url.QueryEscape(user), nil)
}

func (a remoteAdministration) settings(ctx context.Context) (tenant.Settings, error) {
	return callEndpoint[tenant.Settings](ctx, a.endpoint, http.MethodGet, "/v1/tenant", nil)
}

func (a remoteAdministration) apply(ctx context.Context, settings tenant.Settings) (tenant.Settings, error) {
	return callEndpoint[tenant.Settings](ctx, a.endpoint, http.MethodPut, "/v1/tenant", settings)
}
