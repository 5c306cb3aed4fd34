package gateway

import "testing"

func TestPathsUnderATenantAreWholeWithOrWithoutTheBasePath(t *testing.T) {
	for _, c := range []struct{ path, resource, tenant, want string }{
		{"/t/acme/mcp", "/{tenant}/mcp", "acme", "/t/acme/mcp"},
		{"/acme/mcp", "/{tenant}/mcp", "acme", "/t/acme/mcp"},
		{"/acme/v1/ingest/push", "/{tenant}/v1/ingest/{proxy+}", "acme", "/t/acme/v1/ingest/push"},
		{"/acme/", "/{tenant}", "acme", "/t/acme/"},
		{"/t/acme", "/{tenant}", "acme", "/t/acme"},
		{"/t/v1/tokens", "/{tenant}/v1/tokens", "t", "/t/t/v1/tokens"},
		{"/t/t/v1/tokens", "/{tenant}/v1/tokens", "t", "/t/t/v1/tokens"},
		{"/v1/query", "/v1/{proxy+}", "", "/v1/query"},
	} {
		if got := wholePath(c.path, map[string]string{"tenant": c.tenant}); got != c.want {
			t.Errorf("%s of %s is read as %s, want %s", c.path, c.resource, got, c.want)
		}
	}
}
