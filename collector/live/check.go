package live

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Finding is one result of Check.
type Finding struct {
	Subject string
	OK      bool
	Detail  string
	// Fix says what to do about a failure, or how to get more out of Rollcall.
	Fix string
}

// Check tries what a watcher would do, reading one object of each kind, and says what fails.
func Check(ctx context.Context, options Options) []Finding {
	s, err := newWatcher(options).openSession(ctx)
	var version string
	if err == nil {
		version, err = s.version(ctx)
	}
	if err != nil {
		d := diagnose(err)
		return []Finding{{Subject: "connection", Detail: d.cause, Fix: d.fix}}
	}
	findings := []Finding{{Subject: "connection", OK: true, Detail: fmt.Sprintf("Kubernetes %s at %s", version, s.address())}}
	if s.confined() {
		findings = append(findings, Finding{
			Subject: "namespaces", Detail: "this login can read only " + s.namespace,
			Fix: "To see the whole cluster, bind the rules of the collector's Helm chart with a ClusterRoleBinding.",
		})
	}
	return append(append(findings, s.checkKinds(ctx)...), s.checkDiscovered(ctx), s.checkMetrics(ctx))
}

// checkKinds gives a finding for what can be read, and one for each cause of what cannot.
func (s *session) checkKinds(ctx context.Context) []Finding {
	feeds := s.plan()
	results := s.tryAll(ctx, feeds)
	var (
		causes   []diagnosis
		failed   = map[diagnosis][]string{}
		readable = map[string]bool{}
	)
	for i, f := range feeds {
		switch err := results[i]; {
		case err == nil:
			readable[f.kind.ID()] = true
		case !errors.Is(err, errNotServed):
			d := diagnose(err)
			if !slices.Contains(causes, d) {
				causes = append(causes, d)
			}
			failed[d] = append(failed[d], resourceName(f.kind, f.namespace))
		}
	}
	findings := []Finding{{Subject: "permissions", OK: len(readable) > 0, Detail: fmt.Sprintf("%d kinds can be listed and watched", len(readable))}}
	for _, d := range causes {
		findings = append(findings, Finding{Subject: "permissions", Detail: d.cause + ": " + strings.Join(failed[d], ", "), Fix: d.fix})
	}
	return findings
}

// checkDiscovered fails only if discovery does, since few logins are meant to read every kind.
func (s *session) checkDiscovered(ctx context.Context) Finding {
	const maxNamed = 10
	chosen := s.selectKinds(ctx, maxDiscoveredFeeds)
	if cause := chosen.unread[snapshot.GroupKind{Kind: "*"}]; cause != "" {
		return Finding{Subject: "discovery", Detail: cause, Fix: "Bind the system:discovery role, as Kubernetes does by default."}
	}
	feeds := make([]*feed, len(chosen.read))
	for i, kind := range chosen.read {
		feeds[i] = s.feedsOf(kind)[0]
	}
	readable := 0
	for i, err := range s.tryAll(ctx, feeds) {
		if err == nil {
			readable++
		} else {
			chosen.unread[feeds[i].kind.GroupKind] = diagnose(err).cause
		}
	}
	finding := Finding{Subject: "discovery", OK: true, Detail: fmt.Sprintf("%d other kinds can be read", readable)}
	var groups []string
	for kind, cause := range chosen.unread {
		groups = append(groups, fmt.Sprintf("%s (%s)", cmp.Or(kind.Group, "core"), cause))
	}
	slices.Sort(groups)
	if groups = slices.Compact(groups); len(groups) > maxNamed {
		groups = append(groups[:maxNamed], fmt.Sprintf("%d more groups", len(groups)-maxNamed))
	}
	if len(groups) > 0 {
		finding.Detail += fmt.Sprintf(", and %d are gaps: %s", len(chosen.unread), strings.Join(groups, ", "))
		finding.Fix = "To read a forbidden group, grant list and watch on it, or add it to the chart's customResources."
	}
	return finding
}

func (s *session) tryAll(ctx context.Context, feeds []*feed) []error {
	results := make([]error, len(feeds))
	var group errgroup.Group
	group.SetLimit(concurrentLists)
	for i, f := range feeds {
		group.Go(func() error {
			results[i] = f.try(ctx, s)
			return nil
		})
	}
	_ = group.Wait() // The errors are in results.
	return results
}

// try starts a list and a watch of the feed's kind, and drops both. A discovered kind need not have a watch.
func (f *feed) try(ctx context.Context, s *session) error {
	if f.byName(s) {
		return s.getNamespaces(ctx, func(json.RawMessage) {})
	}
	path, err := s.discovery.collection(ctx, f.kind, f.namespace)
	if err != nil {
		return err
	}
	var page struct {
		Metadata listMetadata `json:"metadata"`
	}
	if err := s.get(ctx, path, url.Values{"limit": {"1"}}, &page); err != nil || f.kind.Generic {
		return err
	}
	return s.get(ctx, path, url.Values{"watch": {"true"}, "resourceVersion": {page.Metadata.ResourceVersion}}, nil)
}

// resourceName spells a kind as an RBAC rule or kubectl does.
func resourceName(kind *kinds.Kind, namespace string) string {
	name := strings.TrimSuffix(kind.Resource+"."+kind.Group, ".")
	if namespace != "" {
		name += " in " + namespace
	}
	return name
}

func (s *session) checkMetrics(ctx context.Context) Finding {
	path, err := s.discovery.collection(ctx, podMetricsKind, s.scopes()[0])
	if err == nil {
		err = s.mayList(ctx, path)
	}
	switch {
	case err == nil && s.nodeMetricsForbidden(ctx):
		return Finding{Subject: "usage", OK: true, Detail: "metrics.k8s.io answers for pods alone", Fix: "Grant list on nodes.metrics.k8s.io to get the nodes' usage."}
	case err == nil:
		return Finding{Subject: "usage", OK: true, Detail: "metrics.k8s.io answers"}
	case errors.Is(err, errNotServed):
		return Finding{Subject: "usage", OK: true, Detail: "the cluster has no metrics API", Fix: "Install metrics-server to get usage and right-sizing."}
	case statusOf(err) == http.StatusForbidden:
		return Finding{Subject: "usage", Detail: "forbidden: " + resourceName(podMetricsKind, ""), Fix: "Grant list on it to get usage and right-sizing."}
	default:
		return Finding{Subject: "usage", Detail: diagnose(err).cause, Fix: "Check that metrics-server is running."}
	}
}

func (s *session) nodeMetricsForbidden(ctx context.Context) bool {
	path, err := s.discovery.collection(ctx, kinds.Of(kinds.NodeMetrics), "")
	return err == nil && statusOf(s.mayList(ctx, path)) == http.StatusForbidden
}
