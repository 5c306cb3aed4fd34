package live

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	authentication "k8s.io/client-go/pkg/apis/clientauthentication/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd/api"
)

const (
	pluginLimit = 20 * time.Second
	// renewAhead keeps a token from expiring on its way to the server.
	renewAhead = 5 * time.Second
)

// plugin runs a kubeconfig's exec credential plugin. client-go would run it with no time limit,
// and would let it write to the terminal; a plugin that waits for a person would hang us for ever.
type plugin struct {
	config *api.ExecConfig
	// request is the ExecCredential that the plugin is given.
	request []byte
	limit   time.Duration

	mu         sync.Mutex
	credential *authentication.ExecCredentialStatus
	// failure is final, or every waiting request would run the plugin again. A new login starts afresh.
	failure error
}

// usePlugin runs config's plugin, and makes config log in with what it gives.
func usePlugin(ctx context.Context, config *rest.Config, limit time.Duration) error {
	request, err := pluginRequest(config)
	if err != nil {
		return &configError{err}
	}
	p := &plugin{config: config.ExecProvider, request: request, limit: limit}
	config.ExecProvider = nil
	if config.BearerToken != "" || config.BearerTokenFile != "" {
		return nil // As in kubectl, a token that is spelled out wins.
	}
	credential, err := p.current(ctx)
	if err != nil {
		return err
	}
	if credential.ClientCertificateData != "" {
		// An expired certificate is refused, which leads to a new login.
		config.CertData, config.KeyData = []byte(credential.ClientCertificateData), []byte(credential.ClientKeyData)
	}
	if credential.Token != "" {
		config.Wrap(func(next http.RoundTripper) http.RoundTripper { return &pluginTransport{p, next} })
	}
	return nil
}

func pluginRequest(config *rest.Config) ([]byte, error) {
	var request authentication.ExecCredential
	request.APIVersion, request.Kind = config.ExecProvider.APIVersion, "ExecCredential"
	if config.ExecProvider.ProvideClusterInfo {
		cluster, err := rest.ConfigToExecCluster(config)
		if err != nil {
			return nil, err
		}
		request.Spec.Cluster = &authentication.Cluster{}
		if err := authentication.Convert_clientauthentication_Cluster_To_v1_Cluster(cluster, request.Spec.Cluster, nil); err != nil {
			return nil, err
		}
	}
	return json.Marshal(request)
}

func (p *plugin) current(ctx context.Context) (*authentication.ExecCredentialStatus, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.failure == nil && p.due() {
		var err error
		if p.credential, err = p.run(ctx); err != nil {
			p.failure = &loginError{fmt.Errorf("%s %w", filepath.Base(p.config.Command), err)}
		}
	}
	return p.credential, p.failure
}

func (p *plugin) due() bool {
	return p.credential == nil ||
		p.credential.ExpirationTimestamp != nil && time.Until(p.credential.ExpirationTimestamp.Time) < renewAhead
}

// forget drops a credential that the server has refused, unless it has been replaced already.
func (p *plugin) forget(refused *authentication.ExecCredentialStatus) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.credential == refused {
		p.credential = nil
	}
}

func (p *plugin) run(ctx context.Context) (*authentication.ExecCredentialStatus, error) {
	ctx, cancel := context.WithTimeout(ctx, p.limit)
	defer cancel()
	command := exec.CommandContext(ctx, p.config.Command, p.config.Args...)
	command.Env = append(os.Environ(), "KUBERNETES_EXEC_INFO="+string(p.request))
	for _, variable := range p.config.Env {
		command.Env = append(command.Env, variable.Name+"="+variable.Value)
	}
	command.WaitDelay = time.Second // A child of the plugin may hold its output open.
	output, err := command.Output()
	switch exit, exited := errors.AsType[*exec.ExitError](err); {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
	case ctx.Err() != nil:
		return nil, errors.New("gave no credential in time; it may be waiting for a person")
	case exited:
		return nil, fmt.Errorf("ended with status %d: %s", exit.ExitCode(), bytes.Join(bytes.Fields(exit.Stderr), []byte(" ")))
	default:
		return nil, errors.New(strings.TrimSpace(fmt.Sprintf("cannot be run: %v. %s", err, p.config.InstallHint)))
	}
	// The output may hold a credential, so no part of it goes into an error.
	var reply authentication.ExecCredential
	if json.Unmarshal(output, &reply) != nil || reply.Status == nil || reply.Status.Token+reply.Status.ClientCertificateData == "" {
		return nil, errors.New("printed no ExecCredential with a token or a certificate")
	}
	return reply.Status, nil
}

// pluginTransport adds the plugin's token to each request.
type pluginTransport struct {
	plugin *plugin
	next   http.RoundTripper
}

func (t *pluginTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	credential, err := t.plugin.current(request.Context())
	if err != nil {
		return nil, err
	}
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+credential.Token)
	response, err := t.next.RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusUnauthorized {
		t.plugin.forget(credential)
	}
	return response, err
}
