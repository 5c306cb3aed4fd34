package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/rollcall/rollcall/collector/live"
	"github.com/rollcall/rollcall/shared/model/push"
)

func (f *flags) checkServer() error {
	server, err := url.Parse(f.Server)
	switch {
	case err != nil || server.Host == "" || server.Scheme != "https" && server.Scheme != "http":
		return errors.New("--server must be a URL such as https://rollcall.example.com")
	case server.Scheme == "http" && !f.AllowHTTP && server.Hostname() != "localhost" && !net.ParseIP(server.Hostname()).IsLoopback():
		return errors.New("--server is plain HTTP, which shows the token to the network: use https://, or give --allow-http")
	default:
		return nil
	}
}

// endpoint reads the token for each push, so that replacing the Secret needs no restart.
type endpoint struct {
	flags  *flags
	client *http.Client
}

func (f *flags) transport() (push.Transport, error) {
	if _, err := f.token(); err != nil {
		return nil, err
	}
	if f.ServerCAFile == "" {
		return endpoint{f, nil}, nil
	}
	authority, err := os.ReadFile(f.ServerCAFile)
	if err != nil {
		return nil, fmt.Errorf("--server-ca-file: %w", err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(authority) {
		return nil, fmt.Errorf("--server-ca-file: %s holds no PEM certificate", f.ServerCAFile)
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{RootCAs: roots}}
	return endpoint{f, &http.Client{Transport: transport}}, nil
}

func (e endpoint) Push(ctx context.Context, piece []byte) (push.Reply, error) {
	token, err := e.flags.token()
	if err != nil {
		return push.Reply{}, err
	}
	return push.HTTP(e.flags.Server, token, e.client).Push(ctx, piece)
}

func (f *flags) token() (string, error) {
	if f.TokenFile == "" {
		return f.Token, nil
	}
	token, err := live.ReadSecret(f.TokenFile)
	if err == nil && strings.ContainsAny(token, " \n\x00{") {
		err = fmt.Errorf("%s must hold the token alone, as plain text", f.TokenFile)
	}
	if err != nil {
		return "", fmt.Errorf("--token-file: %w", err)
	}
	return token, nil
}
