// Package container runs the built images under runc, from the pods that the charts install in a real API server.
// It has a network of its own, so the pods keep their arguments and ports.
package container

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/rollcall/rollcall/e2e/internal/kube"
	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/e2e/internal/runc"
)

const (
	distVariable = "ROLLCALL_TEST_DIST"
	version      = "1.2.3"
	endpoint     = "http://127.0.0.1:7420"
)

func built(name string) string { return filepath.Join(os.Getenv(distVariable), name) }

func TestImagesAsTheChartsRunThem(t *testing.T) {
	if !rig.Isolated(t) {
		dist := t.TempDir()
		build := exec.Command(filepath.Join(rig.Root(t), "scripts", "build"), "image", "server", "--out", dist, "--version", version, "--platforms", "linux/"+runtime.GOARCH)
		build.Env = os.Environ()
		rig.Run(t, build)
		rig.RerunIsolated(t, distVariable+"="+dist)
		return
	}
	cluster := kube.Start(t, "prod-1")[0]
	cluster.Create(t, "{apiVersion: v1, kind: Namespace, metadata: {name: rollcall}}")
	pod := installServer(t, cluster)
	server := startServer(t, pod, t.TempDir())
	reader := mint(t, server)
	startCollector := collectorOf(t, cluster, mint(t, server, "--scope", "ingest:write", "--cluster", cluster.Name))

	first := issueToken(t, cluster, "first")
	account := t.TempDir()
	project(t, account, cluster, first)
	startCollector(account).AwaitHTTP(t, "http://127.0.0.1:8080/readyz")
	awaitWorkload(t, reader, kube.ChartName)

	t.Run("the collector outlives its first token", func(t *testing.T) {
		project(t, account, cluster, issueToken(t, cluster, "second"))
		cluster.Delete(t, kube.Path("v1", "Secret", kube.ChartNamespace, "first"))
		// An open watch is never authenticated again, so this ends them all.
		cluster.Restart(t)
		if status, _, err := cluster.Request(t.Context(), first, http.MethodGet, "/api/v1/pods", nil); status != http.StatusUnauthorized {
			t.Fatalf("the first token still gets %d, %v", status, err)
		}
		cluster.Create(t, workload("after-rotation"))
		awaitWorkload(t, reader, "after-rotation")
	})

	t.Run("the server measures itself, on its own port", func(t *testing.T) {
		if _, page := rig.HTTP(t, "", http.MethodGet, "http://127.0.0.1:9090/metrics", ""); !strings.Contains(page, `rollcall_http_requests_total{code="200",route="ingest"}`) {
			t.Error(page)
		}
		if _, page := rig.HTTP(t, "", http.MethodGet, endpoint+"/metrics", ""); strings.Contains(page, "rollcall_http") {
			t.Error("the public port serves them too")
		}
	})

	t.Run("a backup restores onto a new volume", func(t *testing.T) {
		backup := rig.Run(t, server.Exec("/rollcall", "backup", "-"))
		later := mint(t, server)
		cluster.Create(t, workload("after-backup"))
		awaitWorkload(t, reader, "after-backup")
		stop(t, server)

		volume := t.TempDir()
		empty := startServer(t, pod, volume)
		restore := func(content string) rig.Result {
			cmd := empty.Exec("/rollcall", "restore", "-")
			cmd.Stdin = bytes.NewBufferString(content)
			return rig.Try(t, cmd)
		}
		if cut := restore(backup[:len(backup)/2]); cut.Code == 0 || !strings.Contains(cut.Stderr, "not a whole backup") {
			t.Errorf("half a backup gives %+v", cut)
		}
		if whole := restore(backup); whole.Code != 0 {
			t.Fatalf("%+v", whole)
		}
		stop(t, empty)
		startServer(t, pod, volume)
		if status, _ := rig.HTTP(t, later, http.MethodGet, endpoint+"/v1/whoami", ""); status != http.StatusUnauthorized {
			t.Errorf("a token made after the backup gets %d", status)
		}
		if _, reply := rig.HTTP(t, reader, http.MethodPost, endpoint+"/v1/query", `{"from":"change"}`); !strings.Contains(reply, "after-rotation") {
			t.Errorf("the history is lost: %s", reply)
		}
		// The collector is ahead of the backup, and has to notice at its next push.
		cluster.Create(t, workload("after-restore"))
		awaitWorkload(t, reader, "after-backup")
	})
}

// installServer also has the API server check the optional objects, and hold the pod to Pod Security's restricted level.
func installServer(t *testing.T, cluster *kube.Cluster) corev1.PodSpec {
	cluster.Patch(t, "/api/v1/namespaces/rollcall", `{"metadata":{"labels":{"pod-security.kubernetes.io/warn":"restricted"}}}`)
	helm := func(values string) rig.Result {
		return rig.Try(t, exec.Command(rig.Program(t, "helm"), "upgrade", "--install", "rollcall", built("rollcall-"+version+".tgz"),
			"--kubeconfig", kube.Kubeconfig(t, cluster), "--namespace", "rollcall", "--set", values))
	}
	const image = "image.repository=registry.example.com/rollcall,"
	for values, want := range map[string]string{
		"publicURL=": "set image.repository", image + "ingress.enabled=true": "set ingress.host", image + "oidc.isuer=x": "isuer",
		image + "podSecurityContext.seccompProfile=null": "would violate PodSecurity",
	} {
		if got := helm(values); !strings.Contains(got.Stderr, want) {
			t.Errorf("%s: want %q in %+v", values, want, got)
		}
	}
	got := helm(image + "ingress.enabled=true,ingress.host=rollcall.example.com,ingress.tlsSecret=tls," +
		"oidc.issuer=https://login.example.com,oidc.audience=rollcall,oidc.clientId=rollcall,networkPolicy.metrics.from[0].podSelector.matchLabels.app=prometheus")
	if got.Code != 0 || strings.Contains(got.Stderr, "PodSecurity") {
		t.Fatalf("%+v", got)
	}
	for _, object := range [][2]string{{"networking.k8s.io/v1", "Ingress"}, {"networking.k8s.io/v1", "NetworkPolicy"}, {"v1", "PersistentVolumeClaim"}} {
		cluster.Do(t, http.MethodGet, kube.Path(object[0], object[1], "rollcall", "rollcall"), nil)
	}
	return podOf(t, cluster, "rollcall")
}

func podOf(t *testing.T, cluster *kube.Cluster, deployment string) corev1.PodSpec {
	reply := cluster.Do(t, http.MethodGet, kube.Path("apps/v1", "Deployment", kube.ChartNamespace, deployment), nil)
	pod := rig.Decode[appsv1.Deployment](t, string(reply)).Spec.Template.Spec
	if *pod.SecurityContext.RunAsUser == 0 || !*pod.Containers[0].SecurityContext.ReadOnlyRootFilesystem {
		t.Fatalf("%s is not locked down: %+v", deployment, pod)
	}
	return pod
}

func startServer(t *testing.T, pod corev1.PodSpec, volume string) *runc.Container {
	server := runc.Start(t, built("rollcall_"+version+"_oci.tar"), pod, map[string]string{"data": volume})
	server.AwaitHTTP(t, endpoint+pod.Containers[0].ReadinessProbe.HTTPGet.Path)
	return server
}

func stop(t *testing.T, container *runc.Container) {
	if container.Stop(); container.ExitCode() != 0 {
		t.Fatalf("it exits with %d on SIGTERM", container.ExitCode())
	}
}

func mint(t *testing.T, server *runc.Container, flags ...string) string {
	return rig.Decode[struct{ Token string }](t, rig.Run(t, server.Exec(append([]string{"/rollcall", "token", "create"}, flags...)...))).Token
}

// collectorOf installs the collector's chart, and returns what starts its pod with a service account's folder.
func collectorOf(t *testing.T, cluster *kube.Cluster, token string) func(account string) *runc.Container {
	cluster.InstallChart(t, "server="+endpoint, "allowHTTP=true", "interval=1s", "image.repository=registry.example.com/rollcall-collector")
	pod := podOf(t, cluster, kube.ChartName)
	apiServer, err := url.Parse(cluster.URL)
	if err != nil {
		t.Fatal(err)
	}
	// These are what admission and the kubelet add.
	c := &pod.Containers[0]
	c.VolumeMounts = append(c.VolumeMounts, corev1.VolumeMount{Name: "account", MountPath: "/var/run/secrets/kubernetes.io/serviceaccount", ReadOnly: true})
	c.Env = append(c.Env, corev1.EnvVar{Name: "KUBERNETES_SERVICE_HOST", Value: apiServer.Hostname()}, corev1.EnvVar{Name: "KUBERNETES_SERVICE_PORT", Value: apiServer.Port()})
	secret := t.TempDir()
	place(t, secret, "token", token)
	return func(account string) *runc.Container {
		return runc.Start(t, built("rollcall-collector_"+version+"_oci.tar"), pod, map[string]string{"account": account, "token": secret})
	}
}

// issueToken gives a token of the collector's ServiceAccount that ends when the named Secret is deleted.
func issueToken(t *testing.T, cluster *kube.Cluster, secret string) string {
	cluster.Create(t, fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s, namespace: %s}}", secret, kube.ChartNamespace))
	request := authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
		BoundObjectRef: &authenticationv1.BoundObjectReference{APIVersion: "v1", Kind: "Secret", Name: secret},
	}}
	reply := cluster.Do(t, http.MethodPost, kube.Path("v1", "ServiceAccount", kube.ChartNamespace, kube.ChartName)+"/token", request)
	return rig.Decode[authenticationv1.TokenRequest](t, string(reply)).Status.Token
}

// project writes a service account's folder, replacing each file at once as the kubelet does.
func project(t *testing.T, folder string, cluster *kube.Cluster, token string) {
	for name, content := range map[string]string{"token": token, "ca.crt": string(cluster.CA), "namespace": kube.ChartNamespace} {
		place(t, folder, name, content)
	}
}

func place(t *testing.T, folder, name, content string) {
	written := rig.File(t, name, content)
	if err := errors.Join(os.Chmod(written, 0o644), os.Rename(written, filepath.Join(folder, name))); err != nil {
		t.Fatal(err)
	}
}

func workload(name string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %[1]s, namespace: default}, spec: {selector: {matchLabels: {app: %[1]s}},
  template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: app, image: "example.com/app:1"}]}}}}`, name)
}

func awaitWorkload(t *testing.T, token, name string) {
	t.Helper()
	rig.Eventually(t, 2*time.Minute, func() error {
		if _, reply := rig.HTTP(t, token, http.MethodPost, endpoint+"/v1/query", `{"from":"resource","where":{"name":"`+name+`"}}`); !strings.Contains(reply, `"total":1`) {
			return fmt.Errorf("%s has not arrived: %s", name, reply)
		}
		return nil
	})
}
