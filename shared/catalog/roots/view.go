package roots

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/access/audit"
	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/policy"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/ledger"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// StaleAfter is how long a live cluster may be silent.
const StaleAfter = 5 * time.Minute

// Call is who asks, when, and of what.
type Call struct {
	Caller auth.Caller
	Grant  *policy.Grant
	Fleet  *ledger.Fleet
	Now    time.Time
	// Manifests turns the manifest root on.
	Manifests bool
	// Audit, Personal and Logs are nil where the host has none.
	Audit    *audit.Log
	Personal func(context.Context) (*store.Store, error)
	Logs     LogReader
}

// LogReader reads a container's last lines from a live cluster.
type LogReader interface {
	Tail(ctx context.Context, cluster, namespace, pod, container string, previous bool) (string, error)
}

// View is one caller's share of a fleet, for one call and one goroutine.
//
// A read that fails leaves its rows out and is remembered, as in a bufio.Scanner, and the exported
// methods return that failure in place of their answer. So no root handles store errors.
type View struct {
	*call
	grant *policy.Grant
	// guards are the roots whose policies narrow every frame, beside the frame's own.
	guards []string
	prefix string
}

type call struct {
	Call
	ctx   context.Context
	fleet *ledger.Fleet
	kept  *cacheEntry
	err   error
	// forCall holds what is too volatile to keep.
	forCall memos
}

// View starts a call.
func (c *Cache) View(ctx context.Context, about Call) *View {
	v := &View{call: &call{Call: about, ctx: ctx, fleet: about.Fleet}, grant: about.Grant}
	// Rows say whether they are stale, which changes with no push.
	version := []string{v.fleet.Version}
	for _, source := range v.fleet.Sources {
		if v.isStale(source) {
			version = append(version, source.String())
		}
	}
	v.kept = c.entry(about.Caller.Tenant+" "+about.Grant.Signature(), strings.Join(version, "\n"))
	return v
}

func (v *View) fail(err error) {
	if v.err == nil {
		v.err = err
	}
}

// Roots lists the roots that exist for the caller.
func (v *View) Roots() []*Root {
	return slices.DeleteFunc(All(), func(root *Root) bool { return !v.may(root.Name) })
}

// Root finds a root. One that is denied answers exactly as one that does not exist.
func (v *View) Root(field, name string) (*Root, error) {
	if root := registry[strings.ToLower(name)]; root != nil && root.under == "" && v.may(root.Name) {
		return root, nil
	}
	var names []string
	for _, root := range v.Roots() {
		names = append(names, root.Name)
	}
	if len(names) == 0 {
		return nil, query.Errorf(query.UnknownRoot, field, "there is no root %s: this credential's scopes and the tenant's policies leave it none", query.Quote(name))
	}
	near := query.Nearest(name, names)
	if _, isKind := workloadKind(name); (isKind || strings.HasPrefix(name, "workload")) && slices.Contains(names, resourceRoot) {
		near = []string{resourceRoot}
	}
	return nil, query.Errorf(query.UnknownRoot, field, "there is no root %s; these are: %s", query.Quote(name), query.Join(names)).Suggesting(near)
}

// may reports whether the caller has the right to a root.
func (v *View) may(name string) bool {
	root := registry[name]
	if root == nil {
		return false
	}
	root = root.guard()
	return root != nil && (root.offered == nil || root.offered(v)) && v.grant.Root(root.Name, root.Scope)
}

// maySee reports whether policy shows the caller a root's rows in this place.
func (v *View) maySee(root, cluster string, place snapshot.Place) bool {
	return v.grant.Row(root, cluster, place) &&
		!slices.ContainsFunc(v.guards, func(guard string) bool { return !v.grant.Row(guard, cluster, place) })
}

func (v *View) seesAll(root string) bool { return len(v.guards) == 0 && v.grant.Unrestricted(root) }

// summarizing is the view that a root's rows are made from, when they sum up other roots' rows.
func (v *View) summarizing(root string) *View {
	if slices.Contains(v.guards, root) || v.grant.Unrestricted(root) && len(v.Caller.Narrow.Roots) == 0 {
		return v
	}
	caller := v.Caller
	caller.Narrow.Roots = nil
	grant, err := policy.NewGrant(caller, v.grant.Settings())
	if err != nil {
		v.fail(err)
		return v
	}
	return &View{call: v.call, grant: grant, guards: append(slices.Clone(v.guards), root), prefix: v.prefix + root + ": "}
}

// isStale is also true at once for a cluster that is known to be out of reach.
func (v *View) isStale(source *ledger.Source) bool {
	return source.Generation > 0 && (source.About.Failure != "" || !source.About.Static && v.Now.Sub(source.HeardAt) > StaleAfter)
}

// asOf is the moment that a source's records speak of.
func asOf(source *ledger.Source) time.Time {
	if source.About.Static {
		return source.ObservedAt.UTC().Truncate(time.Second)
	}
	return source.HeardAt.UTC().Truncate(time.Second)
}

// preload reads several roots' indexes in one round of requests. With no clusters named it reads all.
func (v *View) preload(clusters []string, roots ...string) {
	var tables []snapshot.Table
	for _, name := range roots {
		if v.may(name) && registry[name].table != "" {
			tables = append(tables, registry[name].table)
		}
	}
	sources := slices.DeleteFunc(slices.Clone(v.fleet.Sources), func(s *ledger.Source) bool { return !v.couldReport(s, clusters) })
	v.load(sources, tables...)
}

// couldReport reports whether a source may hold rows of these clusters that the token allows.
func (v *View) couldReport(source *ledger.Source, clusters []string) bool {
	return source.Kind != snapshot.ClusterSource || len(source.About.RemoteDestinations) > 0 ||
		auth.Admits(clusters, source.Name) && auth.Admits(v.Caller.Narrow.Clusters, source.Name)
}

func (v *View) load(sources []*ledger.Source, tables ...snapshot.Table) bool {
	if v.err == nil {
		v.fail(v.fleet.LoadLean(v.ctx, sources, tables...))
	}
	return v.err == nil
}
