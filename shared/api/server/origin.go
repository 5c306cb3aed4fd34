package server

import (
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/rollcall/rollcall/shared/query"
)

// originCheck keeps other sites' pages away, as MCP's transport requires.
type originCheck struct {
	public url.URL
}

func newOriginCheck(publicURL string) originCheck {
	public, err := url.Parse(publicURL)
	if err != nil {
		return originCheck{}
	}
	return originCheck{public: *public}
}

func (c originCheck) check(r *http.Request) *query.Error {
	// A page that rebinds its own name to 127.0.0.1 has a matching Origin, and only its Host gives it away.
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	host := (&url.URL{Host: r.Host}).Hostname()
	if local != nil && local.IP.IsLoopback() && !namesThisMachine(host) && !strings.EqualFold(host, c.public.Hostname()) {
		return query.Errorf(query.Forbidden, "", "the Host header names another server; behind a proxy, set --public-url")
	}
	header := r.Header.Get("Origin")
	if header == "" {
		return nil
	}
	origin, err := url.Parse(header)
	if err == nil && origin.Host != "" && (strings.EqualFold(origin.Host, r.Host) || c.isPublic(origin)) {
		return nil
	}
	return query.Errorf(query.Forbidden, "", "pages of that origin may not call this server")
}

func (c originCheck) isPublic(origin *url.URL) bool {
	return origin.Scheme == c.public.Scheme && strings.EqualFold(origin.Host, c.public.Host)
}

func namesThisMachine(host string) bool {
	ip := net.ParseIP(host)
	return strings.EqualFold(host, "localhost") || ip.IsLoopback() || ip.IsUnspecified()
}
