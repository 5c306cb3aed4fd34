// Package kube runs real Kubernetes API servers on loopback. They have no controllers and no
// kubelets, so a test writes the status that it wants, and nothing overwrites it.
package kube

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rollcall/rollcall/e2e/internal/rig"
)

// Cluster is one API server. It stops when the test that started it ends.
type Cluster struct {
	Name       string
	URL        string
	CA         []byte
	AdminToken string

	// owner is the test that started the server, which outlives a subtest that restarts it.
	owner   testing.TB
	args    []string
	process *rig.Process
	client  *http.Client
	uids    assignedUIDs
}

// Start runs an API server for each name, over one etcd, and waits until all are ready.
func Start(t testing.TB, names ...string) []*Cluster {
	t.Helper()
	dir := t.TempDir()
	etcd := startEtcd(t)
	certificate, key := newKeyPair(t)
	certificateFile, keyFile := writeFile(t, dir, "tls.crt", certificate), writeFile(t, dir, "tls.key", key)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, MaxIdleConnsPerHost: 16}}

	clusters := make([]*Cluster, len(names))
	for i, name := range names {
		port := strconv.Itoa(rig.FreePort(t))
		c := &Cluster{Name: name, URL: "https://127.0.0.1:" + port, CA: certificate, AdminToken: rand.Text(), owner: t, client: client}
		tokens := writeFile(t, dir, port+".csv", []byte(c.AdminToken+",admin,admin,system:masters\n"))
		c.args = []string{
			"--etcd-servers", etcd, "--etcd-prefix", "/" + port,
			"--bind-address", "127.0.0.1", "--advertise-address", "127.0.0.1", "--secure-port", port,
			"--tls-cert-file", certificateFile, "--tls-private-key-file", keyFile,
			"--token-auth-file", tokens, "--authorization-mode", "RBAC",
			"--service-account-issuer", c.URL, "--service-account-key-file", keyFile, "--service-account-signing-key-file", keyFile,
			"--service-cluster-ip-range", "10.96.0.0/16", "--endpoint-reconciler-type", "none", "--event-ttl", "168h",
			"--kubelet-preferred-address-types", "InternalIP", "--disable-admission-plugins", "TaintNodesByCondition",
			// With etcd 3.4 and this gate on, a watch can fail with "Too large resource version".
			"--feature-gates", "WatchList=false",
		}
		c.launch(t)
		clusters[i] = c
	}
	for _, c := range clusters {
		c.awaitReady(t)
	}
	return clusters
}

func startEtcd(t testing.TB) (url string) {
	t.Helper()
	url, peer := "http://"+rig.FreeAddress(t), "http://"+rig.FreeAddress(t)
	rig.Start(t, exec.Command(rig.Program(t, "etcd"), "--data-dir", t.TempDir(), "--unsafe-no-fsync",
		"--logger", "zap", "--log-level", "error",
		"--listen-client-urls", url, "--advertise-client-urls", url,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer,
	)).AwaitHTTP(t, url+"/health")
	return url
}

func (c *Cluster) launch(t testing.TB) {
	t.Helper()
	c.process = rig.Start(c.owner, exec.Command(rig.Program(t, "kube-apiserver"), c.args...))
}

func (c *Cluster) awaitReady(t testing.TB) {
	t.Helper()
	for _, path := range []string{"/readyz", "/api/v1/namespaces/kube-system", "/api/v1/namespaces/default"} {
		c.process.Await(t, func() error {
			_, err := c.call(context.Background(), http.MethodGet, path, nil)
			return err
		})
	}
}

// Stop kills the API server. Its objects stay in etcd.
func (c *Cluster) Stop() { c.process.Kill() }

// Restart runs the API server again at the same address, stopping it first if need be.
func (c *Cluster) Restart(t testing.TB) {
	t.Helper()
	c.Stop()
	c.launch(t)
	c.awaitReady(t)
}
