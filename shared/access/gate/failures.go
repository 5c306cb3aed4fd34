package gate

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/rollcall/rollcall/shared/access/oidc"
)

const (
	// failuresPerMinute is for each client address. It is counted after the check, so a good credential passes whatever the count.
	failuresPerMinute = 300
	// loggedPerMinute is for all refusals together.
	loggedPerMinute = 30
)

// failureWait counts a refused credential, and returns how long its sender should wait, or zero.
func (g *Gate) failureWait(r *http.Request, refusal error) time.Duration {
	// A client signs in, or renews its login, only on a 401.
	if r.Header.Get("Authorization") == "" || errors.Is(refusal, oidc.ErrExpired) {
		return 0
	}
	address, _, _ := net.SplitHostPort(r.RemoteAddr)
	if count, wait := g.failures.Add(address); count > failuresPerMinute {
		return wait
	}
	return 0
}

// logRefusal keeps a flood of refusals from flooding the log.
func (g *Gate) logRefusal(ctx context.Context, message string, attributes ...any) {
	switch count, left := g.logged.Add(""); {
	case count <= loggedPerMinute:
		g.logger.WarnContext(ctx, message, attributes...)
	case count == loggedPerMinute+1:
		g.logger.WarnContext(ctx, "too many refused credentials to log each", "quiet_for", left.String())
	}
}
