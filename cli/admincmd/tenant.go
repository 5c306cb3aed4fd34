package admincmd

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/rollcall/rollcall/cli/client"
	"github.com/rollcall/rollcall/cli/exit"
	"github.com/rollcall/rollcall/cli/option"
	"github.com/rollcall/rollcall/cli/render"
	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/api/admin"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// Tenant is 'rollcall tenant'.
type Tenant struct {
	Create tenantCreateCommand `cmd:"" help:"Make a tenant and its first admin token. Needs the store."`
	Apply  tenantApplyCommand  `cmd:"" help:"Check a tenant's settings file and put it in force."`
	Show   tenantShowCommand   `cmd:"" help:"Print a tenant's settings, as apply takes them."`
	List   tenantListCommand   `cmd:"" help:"List the tenants. Needs the store."`
	Delete tenantDeleteCommand `cmd:"" help:"Delete a tenant with all its data. Needs the store."`
}

type tenantCreateCommand struct {
	Name      string `arg:"" help:"Lower-case letters, digits and hyphens."`
	PublicURL string `name:"public-url" placeholder:"URL" help:"Where the deployment is reached, for printing the endpoint."`
	option.StoreFlags
	option.OutputFlags
}

func (*tenantCreateCommand) Help() string {
	return `Example:

  rollcall tenant create acme --table rollcall --public-url https://rollcall.example.com`
}

func (c *tenantCreateCommand) Run(ctx context.Context, term *render.Terminal) error {
	if !tenant.ValidName(c.Name) {
		return exit.Usagef("%q cannot name a tenant: use up to 63 lower-case letters, digits and inner hyphens", c.Name)
	}
	base, err := client.BaseURL(cmp.Or(c.PublicURL, option.LocalEndpoint))
	if err != nil {
		return exit.Usagef("--public-url: %w", err)
	}
	if c.PublicURL == "" && c.Table != "" {
		base = ""
		term.Notef("The table does not know its endpoint: put the deployment's URL before these paths, or give --public-url. The one under /t needs a DomainName.")
	}
	table, done, err := c.Open(ctx)
	if err != nil {
		return err
	}
	defer done()
	created, err := tenant.NewRegistry(store.Shared(table)).Create(ctx, c.Name, time.Now())
	if err != nil {
		return err
	}
	minted, err := administerStore(table, created.ID).mint(ctx, admin.TokenRequest{Name: "first-admin", Scopes: auth.PersonScopes})
	if err != nil {
		return fmt.Errorf("tenant %s exists but has no token; make one with 'rollcall token create --tenant %[1]s': %w", c.Name, err)
	}
	reply := struct {
		Name     string `json:"name"`
		ID       string `json:"id"`
		Endpoint string `json:"endpoint"`
		// TenantEndpoint is for sign-in with the tenant's own provider.
		TenantEndpoint string `json:"tenant_endpoint,omitempty"`
		TokenID        string `json:"token_id"`
		Token          string `json:"token"`
	}{created.Name, created.ID, base + "/mcp", base + "/t/" + created.Name + "/mcp", minted.ID, minted.Secret}
	if c.isGatewayStage(base) {
		reply.TenantEndpoint = ""
	}
	return c.Print(term, reply, []string{"tenant", reply.Name + " (id " + reply.ID + ")"}, [][]string{
		{"endpoint", reply.Endpoint},
		{"with its own sign-in", cmp.Or(reply.TenantEndpoint, "none, until the stack has a DomainName")},
		{"admin token, shown once", reply.Token},
	})
}

type tenantListCommand struct {
	option.StoreFlags
	option.OutputFlags
}

func (c *tenantListCommand) Run(ctx context.Context, term *render.Terminal) error {
	table, done, err := c.Open(ctx)
	if err != nil {
		return err
	}
	defer done()
	tenants, err := tenant.NewRegistry(store.Shared(table)).List(ctx)
	if err != nil {
		return err
	}
	type summary struct {
		Name     string    `json:"name"`
		ID       string    `json:"id"`
		Issuer   string    `json:"issuer,omitempty"`
		Created  time.Time `json:"created,omitzero"`
		Deleting bool      `json:"deleting,omitempty"`
	}
	var summaries []summary
	var rows [][]string
	for _, t := range tenants {
		s := summary{Name: t.Name, ID: t.ID, Created: t.Created, Deleting: t.Deleting}
		if t.Settings.Provider != nil {
			s.Issuer = t.Settings.Provider.Issuer
		}
		state := "active"
		if t.Deleting {
			state = "partly deleted"
		}
		summaries, rows = append(summaries, s), append(rows, []string{s.Name, s.ID, state, s.Issuer})
	}
	return c.Print(term, map[string][]summary{"tenants": summaries}, []string{"NAME", "ID", "STATE", "OWN PROVIDER"}, rows)
}

type tenantDeleteCommand struct {
	Name string `arg:"" help:"The tenant."`
	Yes  bool   `help:"Do not ask for its name again."`
	option.StoreFlags
}

func (c *tenantDeleteCommand) Run(ctx context.Context, term *render.Terminal) error {
	table, done, err := c.Open(ctx)
	if err != nil {
		return err
	}
	defer done()
	registry := tenant.NewRegistry(store.Shared(table))
	found, err := registry.Find(ctx, c.Name)
	if err != nil {
		return err
	}
	if !c.Yes && found.ID != tenant.DefaultID {
		if _, isFile := term.In.(*os.File); !isFile || term.Width() == 0 {
			return exit.Usagef("this deletes every cluster, token and audit record of %s; add --yes", c.Name)
		}
		term.Notef("This deletes every cluster, token and audit record of %s. Type its name to go on.", c.Name)
		if answer, _ := bufio.NewReader(term.In).ReadString('\n'); strings.TrimSpace(answer) != c.Name {
			return errors.New("nothing was deleted")
		}
	}
	if err := registry.Delete(ctx, found, sourcesOf(table).RemoveAll); err != nil {
		return err
	}
	term.Notef("Deleted tenant %s.", c.Name)
	return nil
}
