package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcall/rollcall/e2e/internal/rig"
)

// CrashingTag is the tag of the images whose containers crash under RunControllers. All others run and are ready.
const CrashingTag = "crashing"

const kubeletPause = 200 * time.Millisecond

// RunControllers starts the real controller manager and scheduler, and a stand-in for the kubelet of each named node.
// The stand-in only writes statuses and confirms deletions: the real kubelet would change the machine.
func (c *Cluster) RunControllers(t testing.TB, nodes ...string) {
	t.Helper()
	// With no port, neither listens at all.
	common := []string{"--kubeconfig", Kubeconfig(t, c), "--secure-port", "0", "--bind-address", "127.0.0.1", "--leader-elect=false"}
	manager := rig.Start(t, exec.Command(rig.Program(t, "kube-controller-manager"), append([]string{
		"--flex-volume-plugin-dir", t.TempDir(), "--root-ca-file", writeFile(t, t.TempDir(), "ca.crt", c.CA),
		"--node-monitor-grace-period", "1h", "--kube-api-qps", "200", "--kube-api-burst", "400",
	}, common...)...))
	rig.Start(t, exec.Command(rig.Program(t, "kube-scheduler"), common...))
	for _, node := range nodes {
		c.Create(t, fmt.Sprintf(readyNode, node, time.Now().UTC().Format(time.RFC3339)))
	}
	ctx, stop := context.WithCancel(context.Background())
	var kubelet sync.WaitGroup
	kubelet.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(kubeletPause) {
			// A pod may go while it is being written, and a test may stop the server. The next round makes up for both.
			_ = c.runPods(ctx)
		}
	})
	t.Cleanup(func() {
		stop()
		kubelet.Wait()
	})
	manager.Await(t, func() error {
		_, err := c.call(ctx, http.MethodGet, Path("v1", "ServiceAccount", "default", "default"), nil)
		return err
	})
}

const readyNode = `
apiVersion: v1
kind: Node
metadata: {name: %[1]s, labels: {kubernetes.io/hostname: %[1]s, kubernetes.io/os: linux}}
status:
  capacity: {cpu: "8", memory: 32Gi, pods: "110"}
  allocatable: {cpu: "8", memory: 32Gi, pods: "110"}
  nodeInfo: {kubeletVersion: v1.34.3}
  conditions: [{type: Ready, status: "True", reason: KubeletReady, lastHeartbeatTime: %[2]q, lastTransitionTime: %[2]q}]
`

func (c *Cluster) runPods(ctx context.Context) error {
	reply, err := c.call(ctx, http.MethodGet, Path("v1", "Pod", "", "")+"?fieldSelector=spec.nodeName!=", nil)
	if err != nil {
		return err
	}
	var pods corev1.PodList
	if err := json.Unmarshal(reply, &pods); err != nil {
		return err
	}
	for i := range pods.Items {
		pod := &pods.Items[i]
		switch path := Path("v1", "Pod", pod.Namespace, pod.Name); {
		case pod.DeletionTimestamp != nil:
			_, err = c.call(ctx, http.MethodDelete, path+"?gracePeriodSeconds=0", nil)
		case pod.Status.Phase == corev1.PodPending:
			_, err = c.call(ctx, http.MethodPatch, path+"/status?fieldManager=kubelet", map[string]corev1.PodStatus{"status": started(pod)})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func started(pod *corev1.Pod) corev1.PodStatus {
	now, ready := metav1.Now(), corev1.ConditionTrue
	// An address need not be unique for the endpoint controllers.
	status := corev1.PodStatus{Phase: corev1.PodRunning, StartTime: &now, PodIP: "10.244.0.2"}
	for _, container := range pod.Spec.Containers {
		state := corev1.ContainerStatus{
			Name: container.Name, Image: container.Image, Ready: true, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: now}},
		}
		if strings.HasSuffix(container.Image, ":"+CrashingTag) {
			state.Ready, state.RestartCount, ready = false, 4, corev1.ConditionFalse
			state.State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}}
			state.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: 1, Reason: "Error", FinishedAt: now}
		}
		status.ContainerStatuses = append(status.ContainerStatuses, state)
	}
	status.Conditions = []corev1.PodCondition{
		{Type: corev1.PodScheduled, Status: corev1.ConditionTrue, LastTransitionTime: now},
		{Type: corev1.PodReady, Status: ready, LastTransitionTime: now},
	}
	return status
}
