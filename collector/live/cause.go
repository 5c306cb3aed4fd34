package live

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/rollcall/rollcall/shared/model/redact"
)

const maxCauseBytes = 300

// statusError is a refusal by the API server, or by a proxy in front of it.
type statusError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (e *statusError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%d %s: %s", e.Code, http.StatusText(e.Code), e.Message), ": ")
}

// statusOf is the HTTP status behind an error, or 0.
func statusOf(err error) int {
	if refusal, ok := errors.AsType[*statusError](err); ok {
		return refusal.Code
	}
	return 0
}

// configError is a kubeconfig that cannot be used.
type configError struct{ error }

// loginError is a credential plugin that gave no credential.
type loginError struct{ error }

// diagnosis is why something could not be read, and what a person can do about it.
type diagnosis struct{ cause, fix string }

// diagnose words an error for coverage. The cause opens with a few fixed words, and leaves out
// what differs from one try to the next, so that one outage reads as one.
func diagnose(err error) diagnosis {
	d := classify(err)
	d.cause = redact.Text(d.cause, maxCauseBytes)
	return d
}

func classify(err error) diagnosis {
	const checkNetwork = "Check the server's address, and the VPN or proxy that leads to it."
	if config, ok := errors.AsType[*configError](err); ok {
		return diagnosis{"bad kubeconfig: " + config.Error(), "Compare with `kubectl config get-contexts`."}
	}
	if login, ok := errors.AsType[*loginError](err); ok {
		return diagnosis{"login failed: " + login.Error(), "Log in until `kubectl version` works without asking anything."}
	}
	switch status := statusOf(err); {
	case status == http.StatusUnauthorized:
		return diagnosis{"login expired: the API server does not accept the credentials", "Log in again, or renew the kubeconfig."}
	case status == http.StatusForbidden:
		return diagnosis{"forbidden", "Grant get, list and watch on it; the collector's Helm chart has the rules."}
	case status != 0:
		return diagnosis{"the API server answered " + err.Error(), "Check the health of the control plane."}
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return diagnosis{"untrusted certificate: " + certificate.Err.Error(), "Renew the kubeconfig's certificate authority."}
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return diagnosis{"unreachable: " + lookup.Name + ": " + lookup.Err, checkNetwork}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return diagnosis{"unreachable: no answer in time", checkNetwork}
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return diagnosis{"unreachable: " + network.Err.Error(), checkNetwork}
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		return diagnosis{"unreachable: " + request.Err.Error(), checkNetwork}
	}
	return diagnosis{err.Error(), checkNetwork}
}
