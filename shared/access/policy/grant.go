package policy

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"github.com/cedar-policy/cedar-go/types"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Grant is what one caller may see during one call. It is safe for concurrent use.
//
// Root says whether a root exists for the caller. Row, Reach and Unrestricted assume that it does.
type Grant struct {
	caller    auth.Caller
	tenant    tenant.Tenant
	principal types.Entity
	forbids   []forbid

	mu    sync.Mutex
	roots map[string]*rootRights
}

// rootRights holds the decisions made so far about one root.
type rootRights struct {
	permitted bool
	// forbids are those that could deny this caller a row here, and reads what they depend on.
	forbids []forbid
	reads   attributes
	decided map[rows]bool
}

// rows are all those with these values, and with anything at all in the open attributes.
type rows struct {
	values values
	open   attributes
}

func newGrant(caller auth.Caller, owner tenant.Tenant, forbids []forbid) *Grant {
	return &Grant{caller: caller, tenant: owner, principal: principalOf(caller), forbids: forbids, roots: map[string]*rootRights{}}
}

// ForEveryRoot is the same grant without its token's list of roots.
func (g *Grant) ForEveryRoot() *Grant {
	caller := g.caller
	caller.Narrow.Roots = nil
	return newGrant(caller, g.tenant, g.forbids)
}

// Settings are the tenant's, as of this call.
func (g *Grant) Settings() tenant.Settings { return g.tenant.Settings }

// Root reports whether the caller may know of a root, which needs this scope.
func (g *Grant) Root(root string, scope auth.Scope) bool {
	return g.caller.Has(scope) && auth.Admits(g.caller.Narrow.Roots, root) && g.allows(root, rows{open: allAttributes})
}

// Row reports whether a row may be seen. An empty value is an attribute that the row lacks.
func (g *Grant) Row(root, cluster string, place snapshot.Place) bool {
	return auth.Admits(g.caller.Narrow.Clusters, cluster) && auth.Admits(g.caller.Narrow.Namespaces, place.Namespace) &&
		g.allows(root, rows{values: values{cluster, place.Environment, place.Namespace, place.Team}})
}

// Reach reports whether some row with this cluster and environment could be seen.
// A row with an environment of its own may be visible in a cluster that is out of reach.
func (g *Grant) Reach(root, cluster, environment string) bool {
	return auth.Admits(g.caller.Narrow.Clusters, cluster) &&
		g.allows(root, rows{values: values{cluster, environment}, open: namespaceAttribute | teamAttribute})
}

// Manifest reports whether the caller's role may read mirrored objects of a kind.
func (g *Grant) Manifest(group, kind string) bool {
	_, ok := permitting(g.principal, uid(kindType, group+"/"+kind))
	return ok
}

// Unrestricted reports whether Row is true for every row of a root.
func (g *Grant) Unrestricted(root string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	rights := g.rights(root)
	return rights.permitted && len(rights.forbids) == 0 && len(g.caller.Narrow.Clusters)+len(g.caller.Narrow.Namespaces) == 0
}

// Signature is a cache key: grants with the same one see the same, under the same settings.
func (g *Grant) Signature() string {
	c := g.caller
	digest := sha256.New()
	_, _ = fmt.Fprintf(digest, "%q %d %q %q %q", c.Tenant, g.tenant.Revision, slices.Sorted(slices.Values(c.Scopes)), c.Roles, c.Narrow)
	g.mu.Lock()
	defer g.mu.Unlock()
	// People share a signature if the same policies touch them, and those ask nothing of them that they answer differently.
	for _, root := range builtin().roots {
		if len(g.forbids) == 0 {
			break
		}
		for _, f := range g.rights(root).forbids {
			_, _ = fmt.Fprintf(digest, " %s %x %s", root, f.digest, f.asks(ask(g.principal, root, values{}, allAttributes), c))
		}
	}
	return fmt.Sprintf("%x", digest.Sum(nil)[:16])
}

// allows reports whether the role permits the root and no forbid denies all of these rows.
func (g *Grant) allows(root string, these rows) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	rights := g.rights(root)
	if !rights.permitted || len(rights.forbids) == 0 {
		return rights.permitted
	}
	// Rows that differ only in what no policy reads share one decision.
	for i := range these.values {
		if rights.reads&(1<<i) == 0 {
			these.values[i] = ""
		}
	}
	allowed, ok := rights.decided[these]
	if !ok {
		q := ask(g.principal, root, these.values, these.open)
		allowed = !slices.ContainsFunc(rights.forbids, func(f forbid) bool {
			result, err := f.applies(q)
			return err != nil || result&no == 0
		})
		rights.decided[these] = allowed
	}
	return allowed
}

func (g *Grant) rights(root string) *rootRights {
	if rights, ok := g.roots[root]; ok {
		return rights
	}
	rights := &rootRights{decided: map[rows]bool{}}
	_, rights.permitted = permitting(g.principal, uid(rootType, root))
	anyRow := ask(g.principal, root, values{}, allAttributes)
	for _, f := range g.forbids {
		if result, err := f.applies(anyRow); err != nil || result != no {
			rights.forbids = append(rights.forbids, f)
			rights.reads |= f.reads
		}
	}
	g.roots[root] = rights
	return rights
}
