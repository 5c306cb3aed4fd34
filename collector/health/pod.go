package health

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	// startupGrace is how long a new pod may take to become ready: a Deployment's default deadline.
	startupGrace = 10 * time.Minute
	// unreadyGrace is how long an older pod may be unready before it counts.
	unreadyGrace = 2 * time.Minute
	// setupGrace lets a volume or a pod's network fail once or twice, as they often do.
	setupGrace = time.Minute
	// retryGrace lets a pod be a little ahead of its claim, its Secret or the room that an old pod is leaving.
	retryGrace = 30 * time.Second
	// scaleUpGrace is how long a pod may wait for a node that an autoscaler has promised.
	scaleUpGrace = 10 * time.Minute
)

// trouble is one thing that is, or was, wrong with a pod.
type trouble struct {
	pod *object.Pod
	// container is nil for trouble of the whole pod.
	container              *object.ContainerStatus
	reason, state, message string
	exitCode               *int
	// at is when it last happened, since when it began.
	at, since time.Time
	active    bool
}

func (t trouble) containerName() string {
	if t.container == nil {
		return ""
	}
	return t.container.Name
}

// troubles returns what is wrong with a pod, and what was.
func (e Evidence) troubles(pod *object.Pod) []trouble {
	if pod.Malformed != "" || pod.Status.Phase == "" && len(pod.Status.Containers)+len(pod.Status.Conditions) == 0 {
		return nil
	}
	var found []trouble
	explained := false
	for i := range pod.Status.Containers {
		if t, ok := e.containerTrouble(pod, &pod.Status.Containers[i]); ok {
			t.active = t.active && pod.Active()
			found, explained = append(found, t), explained || t.active
		}
	}
	whole := trouble{pod: pod, active: pod.Active(), since: unreadySince(pod)}
	switch {
	case pod.Status.Phase == "Failed" && (pod.Status.Reason != "" || len(found) == 0):
		whole.reason, whole.message = cmp.Or(string(pod.Status.Reason), reasons.Failed), string(pod.Status.Message)
	case pod.Active() && !explained && !pod.Ready():
		whole.reason, whole.message = e.whyNotReady(pod)
	case pod.Deleting() && !pod.Finished() && e.DownNodes[pod.Node]:
		// A StatefulSet cannot replace a pod until its node has confirmed that it is gone.
		owner, _ := pod.Owner()
		whole.active, whole.reason, whole.message = owner.Kind == "StatefulSet", reasons.NodeNotReady, "node "+pod.Node+" is not ready"
	}
	if whole.at = whole.since; whole.reason != "" {
		found = append(found, whole)
	}
	return found
}

func unreadySince(pod *object.Pod) time.Time {
	if ready := pod.Status.Conditions.Get("Ready"); !ready.True() && !ready.Since.IsZero() {
		return ready.Since
	}
	return cmp.Or(pod.Status.Conditions.Get("PodScheduled").Since, pod.Started())
}

// whyNotReady explains a pod none of whose containers has failed. The reason is empty while the
// pod may simply be starting.
func (e Evidence) whyNotReady(pod *object.Pod) (reason, message string) {
	if pod.Gated {
		return "", ""
	}
	if scheduled := pod.Status.Conditions.Get("PodScheduled"); scheduled.False() {
		promised := e.Latest(&pod.Meta, "TriggeredScaleUp", "Nominated") != nil && !e.Older(pod.Created, scaleUpGrace)
		if promised || e.Fresh(&pod.Meta, scheduled.Since, retryGrace) && !e.NewCluster {
			return "", ""
		}
		return cmp.Or(string(scheduled.Reason), reasons.Unschedulable), string(scheduled.Message)
	}
	if e.LeavingNodes[pod.Node] {
		return "", ""
	}
	if e.DownNodes[pod.Node] {
		return reasons.NodeNotReady, "node " + pod.Node + " is not ready"
	}
	if pod.Status.Reason != "" { // a virtual kubelet or an admission handler says why in the pod itself
		return string(pod.Status.Reason), string(pod.Status.Message)
	}
	if pod.Status.Phase == "Pending" && e.Older(pod.Started(), setupGrace) && !anyStarted(pod) {
		if event := e.Latest(&pod.Meta, "FailedMount", "FailedAttachVolume", "FailedCreatePodSandBox", "NetworkNotReady"); event != nil {
			return string(event.Reason), string(event.Message)
		}
	}
	if !e.Older(pod.Started(), startupGrace) || !e.Older(unreadySince(pod), unreadyGrace) {
		return "", ""
	}
	return e.whyLate(pod)
}

// whyLate explains a pod that has had time enough. One that runs to completion need never be ready.
func (e Evidence) whyLate(pod *object.Pod) (reason, message string) {
	pending := pod.Status.Phase == "Pending"
	if pod.RestartPolicy != "Always" && (!pending || anyStarted(pod)) {
		return "", ""
	}
	for _, c := range pod.Status.Containers {
		if pending && c.State.Running != nil && pod.Template.Container(c.Name).Role == snapshot.InitContainer {
			return reasons.StuckInitializing, "init container " + c.Name + " has not finished"
		}
	}
	if pending {
		return reasons.StuckPending, "the pod has not started"
	}
	if reason, message := e.failingProbe(pod); reason != "" {
		return reason, message
	}
	return reasons.NotReady, cmp.Or(string(pod.Status.Conditions.Get("Ready").Message), "the pod is not ready")
}

func (e Evidence) failingProbe(pod *object.Pod) (reason, message string) {
	for _, probe := range []string{"Readiness", "Startup"} {
		if event := first(e.probeFailures(pod, "", probe)); event != nil {
			return probe + "ProbeFailed", string(event.Message)
		}
	}
	return "", ""
}

func anyStarted(pod *object.Pod) bool {
	for _, c := range pod.Status.Containers {
		if c.State.Running != nil || c.State.Terminated != nil {
			return true
		}
	}
	return false
}

func (e Evidence) containerTrouble(pod *object.Pod, c *object.ContainerStatus) (trouble, bool) {
	t := trouble{pod: pod, container: c, since: unreadySince(pod)}
	waiting, ended, last := c.State.Waiting, c.State.Terminated, c.LastState.Terminated
	oneShot := pod.RestartPolicy != "Always" || pod.Template.Container(c.Name).Role == snapshot.InitContainer
	switch {
	case waiting != nil && waiting.Reason == "CrashLoopBackOff":
		t.active, t.state, t.reason, t.message = true, reasons.CrashLoopBackOff, reasons.CrashLoopBackOff, string(waiting.Message)
		t.endedAs(last)
	case waiting != nil && string(waiting.Reason) == reasons.CreateContainerConfigError && e.Fresh(&pod.Meta, t.since, retryGrace) && !e.NewCluster:
		return t, false
	case waiting != nil && cannotStart(waiting.Reason):
		t.active, t.state, t.reason, t.at = true, string(waiting.Reason), string(waiting.Reason), t.since
		t.message = cmp.Or(e.pullFailure(pod, c), string(waiting.Message))
	case ended != nil && stoppedSidecar(pod, c):
		return t, false
	case ended != nil && (ended.ExitCode != 0 || ended.Reason == "OOMKilled" || !oneShot && c.RestartCount > 0):
		t.active, t.state, t.reason = true, "Terminated", cmp.Or(string(ended.Reason), reasons.Error)
		if c.RestartCount > 0 && pod.Active() {
			t.reason = reasons.CrashLoopBackOff // between two back-offs
		}
		t.endedAs(ended)
	case c.RestartCount > 0 || last != nil:
		t.state, t.reason, t.at = "Running", reasons.Restarted, c.LastRestart()
		t.endedAs(last)
		if ended != nil {
			t.state = "Terminated"
		} else {
			e.markFlapping(&t)
		}
	default:
		return t, false
	}
	probe := cmp.Or(first(e.probeFailures(pod, c.Name, "Liveness")), first(e.probeFailures(pod, c.Name, "Startup")))
	if probe != nil && t.reason == reasons.CrashLoopBackOff {
		t.message += "; " + string(probe.Message)
	}
	return t, true
}

// stoppedSidecar reports whether the kubelet ended a sidecar because the pod's work was done.
func stoppedSidecar(pod *object.Pod, c *object.ContainerStatus) bool {
	return pod.Template.Container(c.Name).Role == snapshot.SidecarContainer && pod.Finished() && c.State.Terminated.Reason != "OOMKilled"
}

// endedAs adds how a container ended. An OOM kill is the cause, where a crash loop is the symptom.
func (t *trouble) endedAs(ended *object.StateDetail) {
	if ended == nil {
		return
	}
	if ended.Reason == "OOMKilled" {
		t.reason = reasons.OOMKilled
	}
	t.exitCode, t.at = &ended.ExitCode, ended.FinishedAt
	t.message = fmt.Sprintf("exit code %d", ended.ExitCode)
	if ended.Message != "" {
		t.message += ": " + string(ended.Message)
	}
}

// cannotStart goes by form, because each container runtime and kubelet release adds reasons.
func cannotStart(reason object.Word) bool {
	text := string(reason)
	return strings.HasPrefix(text, "Err") || strings.HasSuffix(text, "Error") || strings.HasSuffix(text, "BackOff") ||
		oneOf(reason, "InvalidImageName", "RegistryUnavailable", "SignatureValidationFailed")
}

// pullFailure is the registry's own answer, which a back-off's message may leave out.
func (e Evidence) pullFailure(pod *object.Pod, c *object.ContainerStatus) string {
	if !oneOf(c.State.Waiting.Reason, "ImagePullBackOff", "ErrImagePull") {
		return ""
	}
	prefix := fmt.Sprintf("Failed to pull image %q", pod.Template.Container(c.Name).Image)
	if event := first(e.events(&pod.Meta, func(event *object.Event) bool { return strings.HasPrefix(string(event.Message), prefix) })); event != nil {
		return string(event.Message)
	}
	return ""
}
