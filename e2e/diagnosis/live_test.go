package diagnosis

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/rollcall/rollcall/cli/client"
	"github.com/rollcall/rollcall/e2e/internal/kube"
	"github.com/rollcall/rollcall/e2e/internal/rig"
)

// ownNames are the namespaces, node and pool that each live incident gets a copy of, so that all can happen at once.
var ownNames = regexp.MustCompile(`\b(edge|tickets|money|stores|node-3|graphics)\b`)

func copyFor[T any](n int, value T) T {
	return decode[T](ownNames.ReplaceAllString(string(must(json.Marshal(value))), fmt.Sprint("${1}x", n)))
}

func TestRealFaultsAreFoundInALiveCluster(t *testing.T) {
	cluster, sound := kube.Start(t, "live")[0], soundCluster(t)
	kubeconfig := kube.Kubeconfig(t, cluster)
	config := must(clientcmd.BuildConfigFromFlags("", kubeconfig))
	config.QPS = -1
	api := must(kubernetes.NewForConfig(config))

	played := slices.DeleteFunc(incidents(t), func(i incident) bool { return !i.Live })
	objects := map[string]*unstructured.Unstructured{}
	for n, i := range played {
		played[n] = copyFor(n, i)
		played[n].name = i.name
		for _, object := range sound {
			if own := copyFor(n, object); own.GetAPIVersion() != "cert-manager.io/v1" && own.GetKind() != "HorizontalPodAutoscaler" {
				if own.GetKind() == "Deployment" {
					_ = unstructured.SetNestedField(own.Object, int64(1), "spec", "replicas")
				}
				objects[nameOf(own)] = own
			}
		}
	}
	var all []unstructured.Unstructured
	for object := range maps.Values(objects) {
		all = append(all, *object)
	}
	if err := cluster.Load(t.Context(), all); err != nil {
		t.Fatal(err)
	}
	cluster.RunControllers(t)
	settled := func() error {
		for _, d := range must(api.AppsV1().Deployments("").List(t.Context(), metav1.ListOptions{})).Items {
			if d.Status.ReadyReplicas == 0 {
				return fmt.Errorf("%s/%s is not ready: %+v", d.Namespace, d.Name, d.Status.Conditions)
			}
		}
		return nil
	}
	rig.Eventually(t, 2*time.Minute, settled)

	endpoint := serve(t, "--kubeconfig", kubeconfig, "--context", cluster.Name)
	first := func(i incident) (b bundle, err error) {
		namespace, name, _ := strings.Cut(i.Symptom, "/")
		err = endpoint.Do(t.Context(), http.MethodGet, "/v1/fetch/resource?detail=health&id="+name+"&namespace="+namespace, nil, &b)
		return b, err
	}
	rig.Eventually(t, time.Minute, func() error {
		_, err := first(played[0])
		return err
	})

	for _, i := range played {
		for _, e := range i.Edits {
			object := objects[e.Object]
			path := kube.Path(object.GetAPIVersion(), object.GetKind(), object.GetNamespace(), object.GetName())
			if e.Delete {
				cluster.Delete(t, path)
				continue
			}
			// The real quota counts the pods of the live cluster, which has half as many.
			patch := strings.ReplaceAll(string(e.Patch), `"pods":"8"`, `"pods":"4"`)
			must(api.RESTClient().Patch(types.StrategicMergePatchType).AbsPath(path).Param("fieldManager", e.By).Body([]byte(patch)).DoRaw(t.Context()))
			if object.GetKind() == "ResourceQuota" { // admission goes by the status, which the controller writes
				rig.Eventually(t, time.Minute, func() error {
					if quota := must(api.CoreV1().ResourceQuotas(object.GetNamespace()).Get(t.Context(), object.GetName(), metav1.GetOptions{})); quota.Status.Hard.Pods().Value() != 4 {
						return fmt.Errorf("the quota is still %v", quota.Status.Hard)
					}
					return nil
				})
			}
		}
	}
	for _, i := range played {
		rig.Eventually(t, 2*time.Minute, func() error {
			for _, fault := range i.Pods {
				fault.inflict(t, api)
			}
			b, err := first(i)
			if err == nil && (b.first() != i.Cause || i.Pods != nil && b.Status != "Degraded") {
				err = fmt.Errorf("%s: the first suspect is %s, not %s: %+v", i.name, b.first(), i.Cause, b)
			}
			return err
		})
	}
}

// inflict plays the kubelet's part. Admission and the scheduler are real.
func (f podFault) inflict(t *testing.T, api kubernetes.Interface) {
	if f.State == "refused" || f.State == "unschedulable" {
		return
	}
	namespace, name, _ := strings.Cut(f.Workload, "/")
	for _, pod := range must(api.CoreV1().Pods(namespace).List(t.Context(), metav1.ListOptions{LabelSelector: "app=" + name})).Items {
		if len(pod.Status.ContainerStatuses) > 0 && pod.Status.ContainerStatuses[0].Ready {
			pod.Status = f.status(&pod, time.Now(), time.Now())
			pod.Status.Phase = corev1.PodRunning // the stand-in would start a pending pod again
			// A pod that has changed meanwhile is tried again in the next round.
			_, _ = api.CoreV1().Pods(namespace).UpdateStatus(t.Context(), &pod, metav1.UpdateOptions{})
		}
	}
}

func serve(t *testing.T, sources ...string) *client.Client {
	address, data := rig.FreeAddress(t), t.TempDir()
	cmd := exec.Command(rig.Binary(t, "cmd/rollcall"), append([]string{"serve", "--listen", address}, sources...)...)
	cmd.Env = rig.Env(t, "XDG_DATA_HOME="+data)
	rig.Start(t, cmd).AwaitHTTP(t, "http://"+address+"/healthz")
	return client.New("http://"+address, client.Token(strings.TrimSpace(string(must(os.ReadFile(filepath.Join(data, "rollcall", "token")))))))
}
