package gate

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/access/auth"
)

// ScopeError is a good credential that lacks the route's scope.
type ScopeError struct {
	// Needs are the scopes of which one would do.
	Needs []auth.Scope
}

func (e *ScopeError) Error() string {
	if len(e.Needs) == 1 {
		return fmt.Sprintf("this route needs the scope %s", e.Needs[0])
	}
	return fmt.Sprintf("this route needs one of the scopes %v", e.Needs)
}

// splitPath takes /t/{tenant} off a path.
func splitPath(path string) (tenantName, route string) {
	rest, ok := strings.CutPrefix(path, "/t/")
	if !ok {
		return "", path
	}
	tenantName, route, _ = strings.Cut(rest, "/")
	return tenantName, "/" + route
}

// scopesFor lists the scopes of which a route needs one. The handlers behind check the finer rights.
func scopesFor(caller auth.Caller, method, route string) []auth.Scope {
	under := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(route+"/", prefix+"/") })
	}
	reads := method == http.MethodGet || method == http.MethodHead
	anyRead := append(slices.Clone(auth.ReadScopes), auth.AdminRead)
	switch {
	case under("/v1/whoami"):
		return nil
	case under("/v1/ingest"):
		return []auth.Scope{auth.IngestWrite}
	case under("/v1/tokens") && caller.Login:
		return auth.PersonScopes
	case under("/v1/tokens", "/v1/tenant") && reads:
		return []auth.Scope{auth.AdminRead, auth.AdminWrite}
	case under("/v1/tokens", "/v1/tenant", "/v1/clusters", "/v1/repositories"):
		return []auth.Scope{auth.AdminWrite}
	case under("/v1/metrics"):
		return []auth.Scope{auth.OperationsRead}
	case under("/v1/marks") && !reads:
		return []auth.Scope{auth.MarksWrite}
	case under("/v1/proposals") && !reads:
		return []auth.Scope{auth.ProposalsWrite}
	}
	return anyRead
}
