// Package source turns the flags that name dumps, clusters and repositories into snapshots.
package source

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/rollcall/rollcall/cli/exit"
	"github.com/rollcall/rollcall/cli/render"
	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/collector/health/rules"
	"github.com/rollcall/rollcall/collector/live"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

// ContextFlags choose live clusters.
type ContextFlags struct {
	Context     []string `group:"Sources" placeholder:"[CLUSTER=]CONTEXT" help:"A kubeconfig context. Repeatable."`
	AllContexts bool     `group:"Sources" help:"Every context of the kubeconfig."`
	Kubeconfig  string   `group:"Sources" placeholder:"FILE" type:"path" help:"The kubeconfig (default: the one that kubectl uses)."`
	NoSecrets   bool     `group:"Sources" help:"Leave live clusters' Secrets, and so Helm releases, unread."`
}

// Flags are the SOURCE of the command line.
type Flags struct {
	Demo bool     `group:"Sources" help:"A small made-up fleet. It is never stored."`
	Dump []string `group:"Sources" placeholder:"CLUSTER=PATH" help:"A file, folder or .tar.gz of Kubernetes YAML or JSON. Repeatable; a cluster's dumps are read in order."`
	ContextFlags
	AlertFlags
	Repo          []string      `group:"Sources" placeholder:"[NAME=]PATH" help:"A checkout or folder with catalog-info.yaml files and Markdown. Repeatable."`
	Entities      []string      `group:"Sources" placeholder:"[NAME=]FILE" help:"An export of Backstage's catalog API. Repeatable."`
	Environment   []string      `group:"Sources" placeholder:"CLUSTER=ENV" help:"A cluster's environment, for workloads with no label of their own. Repeatable."`
	Alias         []string      `group:"Sources" placeholder:"CLUSTER=NAME_OR_URL" help:"What an Argo CD hub calls a cluster. Repeatable."`
	ServiceLabel  string        `group:"Sources" placeholder:"KEY" help:"The label whose value is a workload's service key."`
	LogLink       []string      `group:"Sources" placeholder:"NAME=TEMPLATE" sep:"none" help:"A URL template for a workload's logs. Repeatable."`
	DigestKeyFile string        `group:"Sources" placeholder:"FILE" type:"path" help:"The key that the tenant's collectors share, for drift of values."`
	HealthRules   string        `group:"Sources" placeholder:"DIR" type:"path" help:"A folder of your own health rules, which add to the built-in ones."`
	Manifests     bool          `group:"Sources" help:"Turn on the manifest root."`
	CVEs          bool          `group:"Sources" name:"cves" help:"Read the ids of critical and high vulnerabilities, for the facet cves."`
	Wait          time.Duration `group:"Sources" default:"30s" help:"How long to wait for a live cluster before answering without it."`
}

// Set is what the flags name, checked but not yet read.
type Set struct {
	Demo            bool
	dumps           []namedPath
	repos, entities []namedPath
	Contexts        []live.Context
	// Clusters holds how each cluster is read, by its name.
	Clusters   map[string]*live.Options
	wait       time.Duration
	ruleFaults []error
}

type namedPath struct{ name, path string }

// Named reports whether the flags name any.
func (f ContextFlags) Named() bool { return len(f.Context) > 0 || f.AllContexts }

// Named reports whether the flags name any.
func (f Flags) Named() bool {
	return f.Demo || len(f.Dump)+len(f.Repo)+len(f.Entities) > 0 || f.ContextFlags.Named()
}

// Resolve checks the flags against each other and the kubeconfig. With orCurrent, no source at all
// means the kubeconfig's current context.
func (f Flags) Resolve(orCurrent bool) (*Set, error) {
	s := &Set{Demo: f.Demo, Clusters: map[string]*live.Options{}, wait: f.Wait}
	if f.Wait <= 0 {
		return nil, exit.Usagef("--wait must be positive")
	}
	links, err := live.ParseLogLinks(f.LogLink)
	if err != nil {
		return nil, exit.Usagef("%w", err)
	}
	common := collector.Options{ServiceLabel: f.ServiceLabel, Manifests: f.Manifests, CVEs: f.CVEs, LogLinks: links}
	if f.DigestKeyFile != "" {
		if common.DigestKey, err = live.ReadDigestKey(f.DigestKeyFile); err != nil {
			return nil, err
		}
	}
	if common.Rules, err = rules.Load(f.HealthRules); err != nil {
		return nil, err
	}
	s.ruleFaults = common.Rules.Faults()
	add := func(cluster, context string) error {
		if known := s.Clusters[cluster]; known != nil && known.Context+context != "" {
			return exit.Usagef("two sources are both named %q; give one another name, as in --context OTHER=%s", cluster, known.Context+context)
		}
		if err := (snapshot.Source{Kind: snapshot.ClusterSource, Name: cluster}).Validate(); err != nil {
			return exit.Usagef("%w", err)
		}
		s.Clusters[cluster] = &live.Options{Options: common, Kubeconfig: f.Kubeconfig, Context: context, NoSecrets: f.NoSecrets}
		s.Clusters[cluster].Cluster = cluster
		return nil
	}

	for _, flag := range f.Dump {
		cluster, path, err := cutPair("--dump", "CLUSTER=PATH", flag)
		if err == nil {
			err = add(cluster, "")
		}
		if err != nil {
			return nil, err
		}
		s.dumps = append(s.dumps, namedPath{cluster, kong.ExpandPath(path)})
	}
	if f.ContextFlags.Named() || orCurrent && !f.Named() {
		if s.Contexts, err = f.Contexts(); errors.Is(err, ErrNoCurrentContext) {
			return nil, fmt.Errorf("%w: name a source, such as --demo, --context NAME, --dump CLUSTER=PATH or --server URL", err)
		} else if err != nil {
			return nil, err
		}
	}
	for _, context := range s.Contexts {
		if err := add(context.Cluster, context.Name); err != nil {
			return nil, err
		}
	}
	s.repos, s.entities = optionallyNamed(f.Repo), optionallyNamed(f.Entities)

	return s, errors.Join(
		s.addAlertmanagers(f.AlertFlags),
		s.set("--environment", "CLUSTER=ENV", f.Environment, func(o *live.Options, value string) { o.Environment = value }),
		s.set("--alias", "CLUSTER=NAME_OR_URL", f.Alias, func(o *live.Options, value string) { o.Aliases = append(o.Aliases, value) }),
	)
}

// set applies flags that are about one cluster. One that names no source is refused, since a
// misspelled --environment would leave a cluster out of every answer about production.
func (s *Set) set(name, form string, flags []string, apply func(*live.Options, string)) error {
	for _, flag := range flags {
		cluster, value, err := cutPair(name, form, flag)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(s.Contexts, func(c live.Context) bool { return c.Name == cluster }); i >= 0 && s.Clusters[cluster] == nil {
			cluster = s.Contexts[i].Cluster
		}
		if s.Clusters[cluster] == nil {
			return exit.Usagef("%s %s: %q is not among the dumps and contexts, which are %q", name, flag, cluster, slices.Sorted(maps.Keys(s.Clusters)))
		}
		apply(s.Clusters[cluster], value)
	}
	return nil
}

// ErrNoCurrentContext is what Contexts gives when neither the flags nor the kubeconfig choose one.
var ErrNoCurrentContext = errors.New("the kubeconfig has no current context")

// Contexts are those that the flags name, or else the current one.
func (f ContextFlags) Contexts() ([]live.Context, error) {
	all, err := live.Contexts(f.Kubeconfig)
	if err != nil {
		return nil, err
	}
	var chosen []live.Context
	for _, flag := range f.Context {
		context, err := findContext(all, flag)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(chosen, context) {
			chosen = append(chosen, context)
		}
	}
	for _, context := range all {
		renamed := slices.ContainsFunc(chosen, func(c live.Context) bool { return c.Name == context.Name })
		if f.AllContexts && !renamed || !f.Named() && context.Current {
			chosen = append(chosen, context)
		}
	}
	switch {
	case len(chosen) > 0:
		return chosen, nil
	case f.AllContexts:
		return nil, errors.New("the kubeconfig has no contexts")
	default:
		return nil, ErrNoCurrentContext
	}
}

func findContext(all []live.Context, flag string) (live.Context, error) {
	names := make([]string, len(all))
	for i, context := range all {
		names[i] = context.Name
	}
	// A context's own name may hold "=", so the whole flag is tried first.
	cluster, name, paired := strings.Cut(flag, "=")
	if !paired || slices.Contains(names, flag) {
		cluster, name = "", flag
	}
	i := slices.IndexFunc(all, func(c live.Context) bool { return c.Name == name || c.Cluster == name })
	if i < 0 {
		return live.Context{}, fmt.Errorf("the kubeconfig has no context %q%s", name, render.DidYouMean(query.Nearest(name, names)))
	}
	context := all[i]
	if cluster != "" {
		context.Cluster = cluster
	}
	return context, nil
}

func cutPair(name, form, flag string) (key, value string, err error) {
	key, value, _ = strings.Cut(flag, "=")
	if key, value = strings.TrimSpace(key), strings.TrimSpace(value); key == "" || value == "" {
		return "", "", exit.Usagef("%s takes %s, not %q", name, form, flag)
	}
	return key, value, nil
}

func optionallyNamed(flags []string) []namedPath {
	paths := make([]namedPath, len(flags))
	for i, flag := range flags {
		name, path, paired := strings.Cut(flag, "=")
		if !paired || filepath.IsAbs(flag) || strings.HasPrefix(flag, ".") {
			name, path = "", flag
		}
		paths[i] = namedPath{name, kong.ExpandPath(path)}
	}
	return paths
}

// Empty reports whether there is nothing to read.
func (s *Set) Empty() bool { return !s.Demo && len(s.Clusters)+len(s.repos)+len(s.entities) == 0 }

// Identity is equal for the same sources in any order. A row's number counts only under the
// Identity that it was listed with.
func (s *Set) Identity() []string {
	var parts []string
	if s.Demo {
		parts = append(parts, "demo")
	}
	for _, file := range slices.Concat(s.dumps, s.repos, s.entities) {
		parts = append(parts, file.name+"="+file.path)
	}
	for _, context := range s.Contexts {
		parts = append(parts, context.Cluster+"="+context.Server)
	}
	slices.Sort(parts)
	return parts
}
