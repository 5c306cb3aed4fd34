package admincmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rollcall/rollcall/cli/exit"
	"github.com/rollcall/rollcall/cli/option"
	"github.com/rollcall/rollcall/cli/render"
	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/policy"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/access/token"
	"github.com/rollcall/rollcall/shared/catalog/roots"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

// Policy is 'rollcall policy'.
type Policy struct {
	Check policyCheckCommand `cmd:"" help:"Explain whether a caller may see a root or a row."`
}

type policyCheckCommand struct {
	Root string `arg:"" help:"The root."`
	File string `placeholder:"FILE" help:"Judge by this settings file, and not by the tenant's stored one."`

	TokenID string       `group:"Caller" name:"token-id" placeholder:"ID" help:"One of the tenant's tokens, in the place of the flags below."`
	User    string       `group:"Caller" placeholder:"PERSON" help:"The person."`
	Group   []string     `group:"Caller" sep:"none" help:"Their groups."`
	Role    string       `group:"Caller" enum:",viewer,admin" default:"" help:"viewer or admin (default: what the groups give)."`
	Scope   []auth.Scope `group:"Caller" placeholder:"SCOPE" help:"Their scopes (default: all)."`

	Cluster     string `group:"Row" help:"The row's cluster. With none of these four, the root is checked."`
	Environment string `group:"Row" help:"Its environment."`
	Namespace   string `group:"Row" help:"Its namespace."`
	Team        string `group:"Row" help:"Its team."`
	targetFlags
	option.OutputFlags
}

func (*policyCheckCommand) Help() string {
	return `It exits with 0 for allowed and 1 for denied.

Examples:

  rollcall policy check resource --file acme.yaml --group contractors --environment prod
  rollcall policy check audit --token-id mfrggzdfmztw --server https://rollcall.example.com`
}

func (c *policyCheckCommand) Run(ctx context.Context, term *render.Terminal) error {
	scope, known := roots.ScopeOf(c.Root)
	if !known {
		return exit.Usagef("%s is not a root; they are %s", query.Quote(c.Root), query.Join(policy.Roots()))
	}
	settings, err := c.judgedBy(ctx, term)
	if err != nil {
		return err
	}
	caller, err := c.caller(ctx, settings)
	if err != nil {
		return err
	}
	grant, err := policy.NewGrant(caller, settings)
	if err != nil {
		return err
	}
	row := &policy.Row{Cluster: c.Cluster, Place: snapshot.Place{Environment: c.Environment, Namespace: c.Namespace, Team: c.Team}}
	if *row == (policy.Row{}) {
		row = nil
	}
	decision := grant.Explain(c.Root, scope, row)

	verdicts := map[bool]string{true: "allow", false: "deny"}
	var rows [][]string
	for _, step := range decision.Steps {
		rows = append(rows, []string{step.Check, verdicts[step.Allowed], step.Reason})
	}
	rows = append(rows, []string{"decision", verdicts[decision.Allowed]})
	if err := c.Print(term, decision, []string{"CHECK", "RESULT", "REASON"}, rows); err != nil || decision.Allowed {
		return err
	}
	return errors.New("denied")
}

func (c *policyCheckCommand) judgedBy(ctx context.Context, term *render.Terminal) (tenant.Settings, error) {
	if c.File != "" {
		return readSettings(term, c.File)
	}
	return c.readTenant(ctx)
}

func (c *policyCheckCommand) caller(ctx context.Context, settings tenant.Settings) (auth.Caller, error) {
	if c.TokenID != "" {
		return c.tokenCaller(ctx, settings)
	}
	caller := auth.Caller{Person: c.User, Groups: c.Group, Roles: settings.RolesOf(c.Group), Scopes: c.Scope}
	if c.Role != "" {
		caller.Roles = []auth.Role{auth.Role(c.Role)}
	}
	if len(c.Scope) == 0 {
		caller.Scopes = auth.PersonScopes
	}
	caller.Scopes = auth.UsableScopes(caller.Scopes, caller.Roles)
	return caller, nil
}

func (c *policyCheckCommand) tokenCaller(ctx context.Context, settings tenant.Settings) (auth.Caller, error) {
	if c.User != "" || c.Role != "" || len(c.Group)+len(c.Scope) > 0 {
		return auth.Caller{}, exit.Usagef("--token-id describes the caller; leave out --user, --group, --role and --scope")
	}
	target, done, err := c.administer(ctx)
	if err != nil {
		return auth.Caller{}, err
	}
	defer done()
	list, err := target.tokens(ctx)
	if err != nil {
		return auth.Caller{}, err
	}
	id := token.IDOf(c.TokenID)
	i := slices.IndexFunc(list.Tokens, func(t token.Token) bool { return t.ID == id })
	if i < 0 {
		return auth.Caller{}, fmt.Errorf("%w: %s", token.ErrNotFound, query.Quote(id))
	}
	if list.Tokens[i].Expired(time.Now()) {
		return auth.Caller{}, fmt.Errorf("token %s has expired, so it is denied everything", id)
	}
	return list.Tokens[i].Caller(tenant.Tenant{Settings: settings}), nil
}
