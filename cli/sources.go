package cli

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/collector/live"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

// contextFlags choose live clusters.
type contextFlags struct {
	Context     []string `group:"Sources" placeholder:"[CLUSTER=]CONTEXT" help:"A kubeconfig context. Repeatable."`
	AllContexts bool     `group:"Sources" help:"Every context of the kubeconfig."`
	Kubeconfig  string   `group:"Sources" placeholder:"FILE" type:"path" help:"The kubeconfig (default: the one that kubectl uses)."`
	NoSecrets   bool     `group:"Sources" help:"Leave live clusters' Secrets, and so Helm releases, unread."`
}

// sourceFlags are the SOURCE of the command line.
type sourceFlags struct {
	Demo bool     `group:"Sources" help:"A small made-up fleet. It is never stored."`
	Dump []string `group:"Sources" placeholder:"CLUSTER=PATH" help:"A file or folder of Kubernetes YAML or JSON. Repeatable; a cluster's dumps are read in order."`
	contextFlags
	Repo          []string      `group:"Sources" placeholder:"[NAME=]PATH" help:"A checkout or folder with catalog-info.yaml files and Markdown. Repeatable."`
	Entities      []string      `group:"Sources" placeholder:"[NAME=]FILE" help:"An export of Backstage's catalog API. Repeatable."`
	Environment   []string      `group:"Sources" placeholder:"CLUSTER=ENV" help:"A cluster's environment, for workloads with no label of their own. Repeatable."`
	Alias         []string      `group:"Sources" placeholder:"CLUSTER=NAME_OR_URL" help:"What an Argo CD hub calls a cluster. Repeatable."`
	ServiceLabel  string        `group:"Sources" placeholder:"KEY" help:"The label whose value is a workload's service key."`
	LogLink       []string      `group:"Sources" placeholder:"NAME=TEMPLATE" sep:"none" help:"A URL template for a workload's logs. Repeatable."`
	DigestKeyFile string        `group:"Sources" placeholder:"FILE" type:"path" help:"The key that the tenant's collectors share, for drift of values."`
	Manifests     bool          `group:"Sources" help:"Turn on the manifest root."`
	Wait          time.Duration `group:"Sources" default:"30s" help:"How long to wait for a live cluster before answering without it."`
}

// sources is what the flags name, checked but not yet read.
type sources struct {
	demo            bool
	dumps           []namedPath
	repos, entities []namedPath
	contexts        []live.Context
	// clusters holds how each cluster is read, by its name.
	clusters map[string]*live.Options
	wait     time.Duration
}

type namedPath struct{ name, path string }

func (f contextFlags) named() bool { return len(f.Context) > 0 || f.AllContexts }

func (f sourceFlags) named() bool {
	return f.Demo || len(f.Dump)+len(f.Repo)+len(f.Entities) > 0 || f.contextFlags.named()
}

// resolve checks the flags against each other and the kubeconfig. With orCurrent, no source at all
// means the kubeconfig's current context.
func (f sourceFlags) resolve(orCurrent bool) (*sources, error) {
	s := &sources{demo: f.Demo, clusters: map[string]*live.Options{}, wait: f.Wait}
	if f.Wait <= 0 {
		return nil, usagef("--wait must be positive")
	}
	links, err := live.ParseLogLinks(f.LogLink)
	if err != nil {
		return nil, usageError{err}
	}
	common := collector.Options{ServiceLabel: f.ServiceLabel, Manifests: f.Manifests, LogLinks: links}
	if f.DigestKeyFile != "" {
		if common.DigestKey, err = live.ReadDigestKey(f.DigestKeyFile); err != nil {
			return nil, err
		}
	}
	add := func(cluster, context string) error {
		if known := s.clusters[cluster]; known != nil && known.Context+context != "" {
			return usagef("two sources are both named %q; give one another name, as in --context OTHER=%s", cluster, known.Context+context)
		}
		if err := (snapshot.Source{Kind: snapshot.ClusterSource, Name: cluster}).Validate(); err != nil {
			return usageError{err}
		}
		s.clusters[cluster] = &live.Options{Options: common, Kubeconfig: f.Kubeconfig, Context: context, NoSecrets: f.NoSecrets}
		s.clusters[cluster].Cluster = cluster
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
	if f.contextFlags.named() || orCurrent && !f.named() {
		if s.contexts, err = f.contexts(); errors.Is(err, errNoCurrentContext) {
			return nil, fmt.Errorf("%w: name a source, such as --demo, --context NAME, --dump CLUSTER=PATH or --server URL", err)
		} else if err != nil {
			return nil, err
		}
	}
	for _, context := range s.contexts {
		if err := add(context.Cluster, context.Name); err != nil {
			return nil, err
		}
	}
	s.repos, s.entities = optionallyNamed(f.Repo), optionallyNamed(f.Entities)

	return s, errors.Join(
		s.set("--environment", "CLUSTER=ENV", f.Environment, func(o *live.Options, value string) { o.Environment = value }),
		s.set("--alias", "CLUSTER=NAME_OR_URL", f.Alias, func(o *live.Options, value string) { o.Aliases = append(o.Aliases, value) }),
	)
}

// set applies flags that are about one cluster. One that names no source is refused, since a
// misspelled --environment would leave a cluster out of every answer about production.
func (s *sources) set(name, form string, flags []string, apply func(*live.Options, string)) error {
	for _, flag := range flags {
		cluster, value, err := cutPair(name, form, flag)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(s.contexts, func(c live.Context) bool { return c.Name == cluster }); i >= 0 && s.clusters[cluster] == nil {
			cluster = s.contexts[i].Cluster
		}
		if s.clusters[cluster] == nil {
			return usagef("%s %s: %q is not among the dumps and contexts, which are %q", name, flag, cluster, slices.Sorted(maps.Keys(s.clusters)))
		}
		apply(s.clusters[cluster], value)
	}
	return nil
}

var errNoCurrentContext = errors.New("the kubeconfig has no current context")

// contexts are those that the flags name, or else the current one.
func (f contextFlags) contexts() ([]live.Context, error) {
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
		if f.AllContexts && !renamed || !f.named() && context.Current {
			chosen = append(chosen, context)
		}
	}
	switch {
	case len(chosen) > 0:
		return chosen, nil
	case f.AllContexts:
		return nil, errors.New("the kubeconfig has no contexts")
	default:
		return nil, errNoCurrentContext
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
		return live.Context{}, fmt.Errorf("the kubeconfig has no context %q%s", name, didYouMean(query.Nearest(name, names)))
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
		return "", "", usagef("%s takes %s, not %q", name, form, flag)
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

func (s *sources) empty() bool { return !s.demo && len(s.clusters)+len(s.repos)+len(s.entities) == 0 }

// identity is equal for the same sources in any order. A row's number counts only under the
// identity that it was listed with.
func (s *sources) identity() []string {
	var parts []string
	if s.demo {
		parts = append(parts, "demo")
	}
	for _, file := range slices.Concat(s.dumps, s.repos, s.entities) {
		parts = append(parts, file.name+"="+file.path)
	}
	for _, context := range s.contexts {
		parts = append(parts, context.Cluster+"="+context.Server)
	}
	slices.Sort(parts)
	return parts
}
