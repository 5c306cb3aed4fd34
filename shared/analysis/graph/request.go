package graph

import (
	"net/url"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Request is what a trace by address follows. With no path it is any request to the host.
type Request struct{ Host, Path string }

// ParseRequest reads a host name or a URL.
func ParseRequest(address string) (Request, bool) {
	if !strings.Contains(address, "://") {
		address = "//" + address
	}
	parsed, err := url.Parse(address)
	if err != nil || !strings.Contains(parsed.Hostname(), ".") {
		return Request{}, false
	}
	return Request{strings.ToLower(strings.TrimSuffix(parsed.Hostname(), ".")), parsed.Path}, true
}

// Serves reports whether a route's host, which may start with a wildcard, takes the request.
func (r Request) Serves(host string) bool {
	suffix, wild := strings.CutPrefix(strings.ToLower(host), "*")
	return suffix == r.Host || wild && strings.HasSuffix(r.Host, suffix)
}

// fit is 0 if a route's rules for a backend do not take the request, and higher the more exactly one does.
func (r Request) fit(rules []string) int {
	const exactHost = 1 << 16
	best := 0
	if len(rules) == 0 {
		return 1
	}
	for _, rule := range rules {
		host, prefix, _ := strings.Cut(rule, "/")
		prefix = strings.TrimSuffix("/"+prefix, "/")
		switch {
		case host != "" && !r.Serves(host):
		case r.Path == "" && host == r.Host:
			best = exactHost
		case r.Path == "":
			best = max(best, 1)
		case strings.HasPrefix(r.Path+"/", prefix+"/") && host == r.Host:
			best = max(best, 1+len(prefix)+exactHost)
		case strings.HasPrefix(r.Path+"/", prefix+"/"):
			best = max(best, 1+len(prefix))
		}
	}
	return best
}

// Service is the Service that a name under .svc stands for.
func (r Request) Service() (ref snapshot.Ref, internal bool) {
	labels := strings.Split(r.Host, ".")
	if svc := slices.Index(labels, "svc"); svc >= 2 {
		return snapshot.Ref{Kind: "Service", Namespace: labels[svc-1], Name: labels[svc-2]}, true
	}
	return ref, false
}

// Routed narrows the objects that serve the host to those that take the request, and gives the backends
// that it goes to: for a path, those of the longest prefix.
func (r Request) Routed(c Cluster, servers []snapshot.Ref) (takers []snapshot.Ref, backends []snapshot.Edge) {
	best := 1
	var direct []snapshot.Ref
	for pending := slices.Clone(servers); len(pending) > 0; pending = pending[1:] {
		edges := slices.DeleteFunc(links(c, pending[0], []snapshot.EdgeType{snapshot.Routes}, nil), link.removed)
		if len(edges) == 0 {
			direct = append(direct, pending[0])
		}
		for _, l := range edges {
			switch route, fit := c.Object(l.To), r.fit(l.Match); {
			case !isService(l.To):
				// A route that names no host has its Gateway's.
				if route != nil && len(route.Hosts) == 0 && slices.Contains(servers, l.From) {
					pending = append(pending, l.To)
				}
			case fit > best:
				best, backends = fit, []snapshot.Edge{l.Edge}
			case fit == best:
				backends = append(backends, l.Edge)
			}
		}
	}
	for _, edge := range backends {
		takers = append(takers, edge.From)
	}
	if takers == nil {
		return direct, nil
	}
	return slices.Compact(takers), backends
}
