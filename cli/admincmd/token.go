package admincmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/cli/exit"
	"github.com/rollcall/rollcall/cli/option"
	"github.com/rollcall/rollcall/cli/render"
	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/token"
	"github.com/rollcall/rollcall/shared/api/admin"
	"github.com/rollcall/rollcall/shared/query"
)

// Token is 'rollcall token'.
type Token struct {
	Create tokenCreateCommand `cmd:"" help:"Make a token, which is shown once."`
	List   tokenListCommand   `cmd:"" help:"List tokens, with their last use."`
	Revoke tokenRevokeCommand `cmd:"" help:"End a token, or all of a person's."`
}

type tokenCreateCommand struct {
	Scope          []auth.Scope `placeholder:"SCOPE" help:"operations:read, catalog:read and repositories:read (the default); marks:write, proposals:write, admin:read, admin:write; or ingest:write alone."`
	MoreScopes     []auth.Scope `arg:"" optional:"" name:"scope" help:"Further scopes, as in --scope A B."`
	Name           string       `help:"What the token is for, or the service account's name."`
	ServiceAccount bool         `help:"For a program: it need not expire. Implied unless you are signed in or give --user."`
	User           string       `placeholder:"PERSON" help:"Whose token it is. Only the operator can name someone else."`
	ExpiresIn      string       `placeholder:"DURATION" help:"Such as 12h or 90d (default: 30d for a person, never for a service account)."`
	Role           auth.Role    `help:"viewer or admin (default: admin only with admin scopes)."`
	Group          []string     `sep:"none" help:"A group that the tenant's policies see. Operator only."`
	Root           []string     `group:"Narrowing" help:"Only these roots."`
	Tool           []string     `group:"Narrowing" help:"Only these tools."`
	Cluster        []string     `group:"Narrowing" help:"Only these clusters. With ingest:write, the one cluster that it reports."`
	Namespace      []string     `group:"Narrowing" help:"Only these namespaces."`
	Repository     string       `group:"Narrowing" aliases:"repo" placeholder:"NAME" help:"With ingest:write, the one repository that it reports."`
	targetFlags
	option.OutputFlags
}

func (*tokenCreateCommand) Help() string {
	return `Examples:

  rollcall token create --name holmesgpt
  rollcall token create --scope ingest:write --cluster prod-eu-1 --tenant acme --table rollcall
  rollcall token create --namespace shop --expires-in 7d --server https://rollcall.example.com`
}

func (c *tokenCreateCommand) Run(ctx context.Context, term *render.Terminal) error {
	if len(c.Scope) == 0 && len(c.MoreScopes) > 0 {
		return exit.Usagef("unexpected argument %s: scopes follow --scope, and a name --name", c.MoreScopes[0])
	}
	target, done, err := c.administer(ctx)
	if err != nil {
		return err
	}
	defer done()
	minted, err := target.mint(ctx, admin.TokenRequest{
		Name: c.Name, ServiceAccount: c.ServiceAccount, User: c.User, Scopes: trimEach(slices.Concat(c.Scope, c.MoreScopes)), Role: c.Role, Groups: c.Group,
		Narrowing:  auth.Narrowing{Roots: trimEach(c.Root), Tools: trimEach(c.Tool), Clusters: trimEach(c.Cluster), Namespaces: trimEach(c.Namespace)},
		Repository: c.Repository, ExpiresIn: c.ExpiresIn,
	})
	if refusal, ok := errors.AsType[*query.Error](err); ok && refusal.Code == query.InvalidValue {
		return exit.Usagef("%s", refusal.Message)
	} else if err != nil {
		return err
	}
	if c.WantsData(term) {
		return c.PrintData(term, minted)
	}
	defer term.Notef("\nKeep the token now: it is not shown again.")
	return term.PrintTable([]string{"id", minted.ID}, [][]string{
		{"token", minted.Secret}, {"scopes", joinScopes(minted.Scopes)}, {"limits", describeLimits(minted.Spec)}, {"expires", timeOrNever(minted.Expires)},
	})
}

type tokenListCommand struct {
	targetFlags
	option.OutputFlags
}

func (c *tokenListCommand) Run(ctx context.Context, term *render.Terminal) error {
	target, done, err := c.administer(ctx)
	if err != nil {
		return err
	}
	defer done()
	list, err := target.tokens(ctx)
	if err != nil {
		return err
	}
	var rows [][]string
	for _, t := range list.Tokens {
		expires := timeOrNever(t.Expires)
		if t.Expired(time.Now()) {
			expires = "expired"
		}
		rows = append(rows, []string{t.ID, t.Name, t.Owner(), joinScopes(t.Scopes), describeLimits(t.Spec), expires, timeOrNever(t.LastUsed)})
	}
	return c.Print(term, list, []string{"ID", "NAME", "PERSON", "SCOPES", "LIMITS", "EXPIRES", "LAST USED"}, rows)
}

type tokenRevokeCommand struct {
	ID   string `arg:"" optional:"" help:"The token's id, or the token itself."`
	User string `placeholder:"PERSON" help:"End all of this person's tokens, and the service accounts that they issued."`
	targetFlags
	option.OutputFlags
}

func (*tokenRevokeCommand) Help() string {
	return `Examples:

  rollcall token revoke mfrggzdfmztw
  rollcall token revoke --user someone@example.com --server https://rollcall.example.com`
}

func (c *tokenRevokeCommand) Run(ctx context.Context, term *render.Terminal) error {
	if (c.ID == "") == (c.User == "") {
		return exit.Usagef("give either a token's id or --user")
	}
	target, done, err := c.administer(ctx)
	if err != nil {
		return err
	}
	defer done()
	var revoked admin.Revoked
	if c.User != "" {
		revoked, err = target.revokeUser(ctx, c.User)
	} else {
		revoked, err = target.revoke(ctx, token.IDOf(c.ID))
	}
	if err != nil {
		return err
	}
	return c.Print(term, revoked, []string{"revoked", strings.Join(revoked.IDs, " ")}, nil)
}

// trimEach takes the spaces off a list typed as "a, b".
func trimEach[S ~string](values []S) []S {
	for i, value := range values {
		values[i] = S(strings.TrimSpace(string(value)))
	}
	return values
}

func joinScopes(scopes []auth.Scope) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(scopes), "[]"), " ", ",")
}

func describeLimits(spec token.Spec) string {
	var parts []string
	add := func(name string, values []string) {
		if len(values) > 0 {
			parts = append(parts, name+"="+strings.Join(values, ","))
		}
	}
	add("root", spec.Narrow.Roots)
	add("tool", spec.Narrow.Tools)
	add("cluster", spec.Narrow.Clusters)
	add("namespace", spec.Narrow.Namespaces)
	return cmp.Or(spec.Source, strings.Join(parts, " "), "none")
}

func timeOrNever(t time.Time) string {
	if t.IsZero() {
		return "never"
	}
	return t.UTC().Format(time.RFC3339)
}
