// Package view is the framework that roots are declared in, and the View that shows one caller its
// share of a fleet. It alone reads the ledger and asks policy. Merges, joins and domains are worked
// out within a View, so a row that the caller may not see can leave no trace in them.
package view

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/access/audit"
	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/policy"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/catalog/spelling"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/cache"
	"github.com/rollcall/rollcall/shared/storage/ledger"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// AsCaller is the caller's view as it was before any root widened it to sum up others. What an entity
// points to, such as a document, is shown under it.
func (v *View) AsCaller() *View { return &View{call: v.call, grant: v.callerGrant} }

// StaleAfter is how long a live cluster may be silent.
const StaleAfter = ledger.StaleAfter

// Call is who asks, when, and of what.
type Call struct {
	Caller auth.Caller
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
	// since is what Since was given.
	since time.Time
}

type call struct {
	Call
	ctx         context.Context
	opener      *Opener
	registry    *Registry
	fleet       *ledger.Fleet
	callerGrant *policy.Grant
	cached      *cache.Entry
	// signature is the same for callers who may share what is cached.
	signature string
	*failure
	// present is set in a view of the past.
	present *call
	// pastVersion is part of every version in a view of the past, so that it shares nothing with one of another time.
	pastVersion uint64
	// outer and only are set in a view of some clusters.
	outer *call
	only  clusterSet
	// forCall holds what is too volatile to keep, and columns the incremental ones of each frame.
	forCall *cache.Memos
	columns map[*contents]*cache.Memos
}

// failure is the first read of a call that failed.
type failure struct{ err error }

// Context is the call's.
func (v *View) Context() context.Context { return v.ctx }

// Settings are the tenant's.
func (v *View) Settings() tenant.Settings { return v.grant.Settings() }

// Fail remembers a failed read, which the call returns in place of its answer. Nil is no failure.
func (v *View) Fail(err error) {
	if v.err == nil {
		v.err = err
	}
}

// Roots lists the roots that exist for the caller.
func (v *View) Roots() []*Root {
	return slices.DeleteFunc(v.registry.Public(), func(root *Root) bool { return !v.May(root.Name) })
}

// Root is a declared root, whether or not the caller has the right to it.
func (v *View) Root(name string) *Root { return v.registry.byName[name] }

// findRoot takes a root's name or a kind from the caller. A root that is denied answers exactly as one that does not exist.
func (v *View) findRoot(field, name string) (*Root, spelling.KindAlias, error) {
	named := v.Root(strings.ToLower(name))
	isRoot := named != nil && named.GuardedBy == ""
	if isRoot && v.May(named.Name) {
		return named, spelling.KindAlias{}, nil
	}
	for _, root := range v.registry.roots {
		if !isRoot && root.Alias != nil && v.May(root.Name) {
			if alias, matches := root.Alias(v, name); matches {
				return root, alias, nil
			}
		}
	}
	var names []string
	for _, root := range v.Roots() {
		names = append(names, root.Name)
	}
	if len(names) == 0 {
		return nil, spelling.KindAlias{}, query.Errorf(query.UnknownRoot, field, "there is no root %s: this credential's scopes and the tenant's policies leave it none", query.Quote(name))
	}
	near := query.Nearest(name, names)
	if _, isKind := spelling.WorkloadKind(name); (isKind || strings.HasPrefix(name, "workload")) && slices.Contains(names, ResourceRoot) {
		near = []string{ResourceRoot}
	}
	err := query.Errorf(query.UnknownRoot, field, "there is no root %s; these are: %s", query.Quote(name), query.Join(names)).Suggesting(near)
	if v.May(ObjectRoot) && v.mayBeUnread(name, isRoot) {
		err.Message, err.Coverage = err.Message+". If it is a kind, it may not have been read", v.Coverage(v.Root(ObjectRoot))
	}
	return nil, spelling.KindAlias{}, err
}

// Summarizing is the view that a root's rows are made from, when they sum up other roots' rows.
func (v *View) Summarizing(root string) *View {
	if slices.Contains(v.guards, root) || v.allOf(v.Root(root), func(needed *Root) bool { return v.grant.Unrestricted(needed.Name) }) && len(v.Caller.Narrow.Roots) == 0 {
		return v
	}
	return &View{call: v.call, grant: v.grant.ForEveryRoot(), guards: append(slices.Clone(v.guards), root), prefix: v.prefix + root + ": ", since: v.since}
}

func (v *View) isStale(source *ledger.Source) bool { return source.IsStale(v.Now) }

// asOf is the moment that a source's records speak of.
func asOf(source *ledger.Source) time.Time {
	if source.About.Static {
		return source.ObservedAt.UTC().Truncate(time.Second)
	}
	return source.HeardAt.UTC().Truncate(time.Second)
}

// Preload reads several roots' indexes in one round of requests. With no clusters named it reads all.
func (v *View) Preload(clusters []string, roots ...string) {
	var tables []snapshot.Table
	sources := map[*ledger.Source]bool{}
	for _, name := range roots {
		if root := v.Root(name); v.May(name) && root.table != "" {
			_, parts := v.parts(root, v.among(clusters))
			for _, source := range parts {
				sources[source] = true
			}
			tables = append(tables, root.table)
		}
	}
	v.load(slices.Collect(maps.Keys(sources)), tables...)
}

func (v *View) load(sources []*ledger.Source, tables ...snapshot.Table) bool {
	if v.err == nil {
		v.Fail(v.fleet.LoadLean(v.ctx, sources, tables...))
	}
	return v.err == nil
}
