package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // Older kubeconfigs name it as their auth-provider.
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/rollcall/rollcall/shared/model/version"
)

const (
	// answerLimit bounds a small request, and so how long an unreachable cluster is waited for.
	answerLimit = 10 * time.Second
	// maxThrottledTries is how often a request is repeated when the server asks for patience.
	maxThrottledTries = 5
	maxRetryAfter     = 5 * time.Second
	maxStatusBytes    = 16 << 10
)

// client is a login to one API server. It hands over replies as streams of JSON, where
// client-go's own clients would first decode a whole page of whole objects.
type client struct {
	http *http.Client
	base *url.URL
	// namespace is the context's, or "default".
	namespace string
	// inPod is true when the login is the pod's own ServiceAccount.
	inPod bool
}

// connect reads the kubeconfig afresh, so that a renewed login is picked up. It sends no request.
func connect(ctx context.Context, options Options) (*client, error) {
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(
		loadingRules(options.Kubeconfig), &clientcmd.ConfigOverrides{CurrentContext: options.Context})
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, &configError{errors.New("no current context was found, and this is not a pod")}
	}
	if err != nil {
		return nil, &configError{err}
	}
	config.UserAgent = "rollcall/" + version.String()
	if config.ExecProvider != nil {
		if err := usePlugin(ctx, config, pluginLimit); err != nil {
			return nil, err
		}
	}
	c := &client{inPod: strings.HasPrefix(config.BearerTokenFile, "/var/run/secrets/kubernetes.io/")}
	if c.namespace, _, err = loader.Namespace(); err != nil {
		return nil, &configError{err}
	}
	if c.base, _, err = rest.DefaultServerUrlFor(config); err != nil {
		return nil, &configError{err}
	}
	if c.http, err = rest.HTTPClientFor(config); err != nil {
		return nil, &configError{err}
	}
	return c, nil
}

// address is the server's URL without credentials.
func (c *client) address() string {
	return (&url.URL{Scheme: c.base.Scheme, Host: c.base.Host, Path: c.base.Path}).String()
}

// open starts a GET. Any answer but 200 is a *statusError.
func (c *client) open(ctx context.Context, path string, query url.Values) (io.ReadCloser, error) {
	response, err := c.send(ctx, path, query, http.Header{"Accept": {"application/json, */*"}})
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}

func (c *client) send(ctx context.Context, path string, query url.Values, header http.Header) (*http.Response, error) {
	target := c.base.JoinPath(path)
	target.RawQuery = query.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header = header
	for try := 1; ; try++ {
		response, err := c.http.Do(request)
		if err != nil {
			return nil, err
		}
		if response.StatusCode == http.StatusOK {
			return response, nil
		}
		refusal := readRefusal(response)
		seconds, err := strconv.Atoi(response.Header.Get("Retry-After"))
		if err != nil || try == maxThrottledTries || !sleep(ctx, min(time.Duration(seconds)*time.Second, maxRetryAfter)) {
			return nil, refusal
		}
	}
}

func readRefusal(response *http.Response) *statusError {
	defer response.Body.Close()
	refusal := &statusError{}
	// A proxy's error page is no Status object; its code then says all there is to say.
	_ = json.NewDecoder(io.LimitReader(response.Body, maxStatusBytes)).Decode(refusal)
	refusal.Code = response.StatusCode
	return refusal
}

// get decodes a small reply. With a nil destination it only checks that there is one.
func (c *client) get(ctx context.Context, path string, query url.Values, into any) error {
	ctx, cancel := context.WithTimeout(ctx, answerLimit)
	defer cancel()
	body, err := c.open(ctx, path, query)
	if err != nil {
		return err
	}
	defer body.Close()
	if into == nil {
		return nil
	}
	if err := json.NewDecoder(body).Decode(into); err != nil {
		return fmt.Errorf("reading the answer to %s: %w", path, err)
	}
	return nil
}

// version asks for the server's version, which proves that it is there and accepts the login.
// The version is empty where a hardened server will not tell it.
func (c *client) version(ctx context.Context) (string, error) {
	var reply struct {
		GitVersion string `json:"gitVersion"`
	}
	if err := c.get(ctx, "/version", nil, &reply); err != nil && statusOf(err) != http.StatusForbidden {
		return "", err
	}
	return reply.GitVersion, nil
}

// mayList tries a list of one object, which tells more surely than an access review and is no write.
func (c *client) mayList(ctx context.Context, path string) error {
	return c.get(ctx, path, url.Values{"limit": {"1"}}, nil)
}

// newBackoff doubles its pause from shortest to longest, with a spread that keeps retries apart.
func newBackoff(shortest, longest time.Duration) *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{InitialInterval: shortest, Multiplier: 2, MaxInterval: longest, RandomizationFactor: 0.2}
}

// sleep reports whether the whole time passed before ctx ended.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}
