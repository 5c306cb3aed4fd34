package admincmd

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/rollcall/rollcall/cli/option"
	"github.com/rollcall/rollcall/cli/render"
	"github.com/rollcall/rollcall/shared/api/admin"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Cluster is 'rollcall cluster'.
type Cluster struct {
	Remove clusterRemoveCommand `cmd:"" help:"Remove a cluster with its data and history, and revoke its collector's tokens."`
}

// Repository is 'rollcall repository'.
type Repository struct {
	Remove repositoryRemoveCommand `cmd:"" help:"Remove a repository with its entities and docs, and revoke its tokens."`
}

type removal struct {
	Name string `arg:"" help:"Its name in the catalog."`
	option.OutputFlags
	targetFlags
}

type clusterRemoveCommand struct{ removal }

func (*clusterRemoveCommand) Help() string {
	return `Examples:

  rollcall cluster remove old-staging --server https://rollcall.example.com
  rollcall cluster remove old-staging --tenant acme --table rollcall`
}

func (c *clusterRemoveCommand) Run(ctx context.Context, term *render.Terminal) error {
	return c.remove(ctx, term, snapshot.ClusterSource, "/v1/clusters/")
}

type repositoryRemoveCommand struct{ removal }

func (c *repositoryRemoveCommand) Run(ctx context.Context, term *render.Terminal) error {
	return c.remove(ctx, term, snapshot.RepositorySource, "/v1/repositories/")
}

func (r removal) remove(ctx context.Context, term *render.Terminal, kind snapshot.SourceKind, route string) error {
	target, done, err := r.administer(ctx)
	if err != nil {
		return err
	}
	defer done()
	var revoked admin.Revoked
	switch target := target.(type) {
	case storeAdministration:
		revoked, err = target.service.RemoveSource(ctx, target.operator, snapshot.Source{Kind: kind, Name: r.Name})
	case remoteAdministration:
		revoked, err = callEndpoint[admin.Revoked](ctx, target.endpoint, http.MethodDelete, route+url.PathEscape(r.Name), nil)
	}
	if err != nil {
		return err
	}
	if r.WantsData(term) {
		return r.PrintData(term, revoked)
	}
	_, err = fmt.Fprintf(term.Out, "Removed %s %s, and revoked %s.\n", kind, render.Printable(r.Name), render.Count(len(revoked.IDs), "token"))
	return err
}
