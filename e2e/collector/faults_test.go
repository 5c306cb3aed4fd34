package collector_test

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/rollcall/rollcall/collector/live"
	"github.com/rollcall/rollcall/e2e/internal/kube"
)

func testPermissionTakenAway(t *testing.T, c *kube.Cluster) {
	createService(t, c, "permission")
	options := options(c.InstallChart(t))
	w := watch(t, options)
	await(t, w, "permission", "web Healthy")

	c.InstallChart(t, "readSecrets=false")
	await(t, w, "permission", "no HelmReleaseSecret, no Secret, web Healthy")
	if got := failures(t, options); got != "forbidden: secrets" {
		t.Errorf("the check found %q", got)
	}
	options.NoSecrets = true
	snap, err := live.Once(t.Context(), options)
	if err != nil || len(snap.About.Gaps) != 2 || snap.About.Gaps[0].Cause != "reading Secrets is turned off" {
		t.Errorf("with Secrets turned off: %+v, %v", snap.About, err)
	}

	c.InstallChart(t, "rbac.create=false")
	await(t, w, "permission", "forbidden")
	runOutOfMemory(t, c, "permission")
	c.InstallChart(t)
	await(t, w, "permission", "web Degraded OOMKilled")
}

func testRestart(t *testing.T, c *kube.Cluster) {
	createService(t, c, "restart")
	w := watch(t, options(c.InstallChart(t)))
	await(t, w, "restart", "web Healthy")
	c.Stop()
	await(t, w, "restart", "unreachable")

	// A starting server forbids and lacks things for a moment, and none of that may show.
	wrong := make(chan string, 1)
	go func() {
		state := "unreachable"
		for ; state == "unreachable" && t.Context().Err() == nil; time.Sleep(5 * time.Millisecond) {
			state = describe(w.Snapshot(time.Now()), "restart")
		}
		wrong <- state
	}()
	c.Restart(t)
	if state := <-wrong; state != "web Healthy" {
		t.Errorf("the first state after the restart was %q", state)
	}
	deleteService(t, c, "restart")
	await(t, w, "restart", "")
	expireWatches(t, c)
}

// expireWatches has a proxy turn each watch's version into one from before the server's restart,
// which it no longer knows.
func expireWatches(t *testing.T, c *kube.Cluster) {
	createService(t, c, "expiry")
	target, _ := url.Parse(c.URL)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(c.CA)
	var lists atomic.Int64
	proxy := httptest.NewTLSServer(&httputil.ReverseProxy{
		Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}},
		ErrorLog:  log.New(io.Discard, "", 0),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			if query := r.Out.URL.Query(); query.Has("watch") {
				query.Set("resourceVersion", "1")
				r.Out.URL.RawQuery = query.Encode()
			} else if r.In.URL.Path == "/apis/apps/v1/deployments" && query.Get("limit") != "1" {
				lists.Add(1)
			}
		},
	})
	t.Cleanup(proxy.Close)
	config := clientcmd.GetConfigFromFileOrDie(kube.Kubeconfig(t, c))
	config.Clusters[c.Name] = &api.Cluster{Server: proxy.URL, InsecureSkipTLSVerify: true}
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	if err := clientcmd.WriteToFile(*config, kubeconfig); err != nil {
		t.Fatal(err)
	}

	w := watch(t, options(kubeconfig))
	await(t, w, "expiry", "web Healthy")
	deleteService(t, c, "expiry")
	await(t, w, "expiry", "")
	if lists.Load() < 2 {
		t.Error("the deletion came by a watch, so none expired")
	}
}
