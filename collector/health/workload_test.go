package health_test

import (
	"strings"
	"testing"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/collector/internal/sample"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// story is some objects and the verdict on one of them, as "Status Reason: part of the message".
type story struct {
	name, want string
	objects    []string
}

func tell(name, want string, objects ...string) story { return story{name, want, objects} }

func check(t *testing.T, stories []story, pick func(*testing.T, *snapshot.Snapshot) snapshot.Verdict) {
	for _, s := range stories {
		t.Run(s.name, func(t *testing.T) {
			got := pick(t, sample.Snapshot(t, collector.Options{}, s.objects...))
			verdict, message, _ := strings.Cut(s.want, ": ")
			if strings.TrimSpace(string(got.Status)+" "+got.Reason) != verdict || !strings.Contains(got.Message, message) {
				t.Errorf("got %+v, want %s", got, s.want)
			}
		})
	}
}

func onlyWorkload(t *testing.T, snap *snapshot.Snapshot) snapshot.Verdict {
	if len(snap.Workloads) != 1 {
		t.Fatalf("got %d workloads", len(snap.Workloads))
	}
	return snap.Workloads[0].Verdict
}

const (
	up        = "state: {running: {}}"
	backOff   = "restartCount: 6, state: {waiting: {reason: CrashLoopBackOff}}, "
	lastError = "lastState: {terminated: {reason: Error, exitCode: 2, startedAt: <-2m>, finishedAt: <-1m>}}"
	lastOOM   = "lastState: {terminated: {reason: OOMKilled, exitCode: 137, finishedAt: <-3m>}}"
	noImage   = "state: {waiting: {reason: ImagePullBackOff}}"
	exited    = "phase: Failed, containerStatuses: [{name: app, state: {terminated: {reason: Error, exitCode: 1}}}]"
	never     = sample.Containers + ", restartPolicy: Never"
	sidecar   = sample.Containers + ", initContainers: [{name: proxy, restartPolicy: Always}]"
	pending   = "phase: Pending, conditions: [{type: PodScheduled, status: false, reason: Unschedulable, message: no room}]"
	timedOut  = "observedGeneration: 1, replicas: 4, updatedReplicas: 1, readyReplicas: 3, availableReplicas: 3, " +
		"conditions: [{type: Progressing, status: false, reason: ProgressDeadlineExceeded}]"
)

var web = sample.Deployment(sample.Containers)

func webPod(status string) string {
	return sample.Pod("web-5d9f7-abcde", "ReplicaSet/web-5d9f7", sample.Containers, status)
}

// heldBack is a running container, with when it started, when its last run ended, and when that began.
func heldBack(started, ended, began string) string {
	return "state: {running: {startedAt: " + started + "}}, lastState: {terminated: {exitCode: 1, finishedAt: " + ended + ", startedAt: " + began + "}}"
}

func webEvent(reason, message, fields string) string {
	return sample.Event("Pod/web-5d9f7-abcde", reason, message, fields)
}

func TestPodsDecideForEveryController(t *testing.T) {
	var stories []story
	for kind, owner := range map[string]string{
		"Deployment": "ReplicaSet/web-5d9f7", "Rollout": "ReplicaSet/web-5d9f7", "StatefulSet": "StatefulSet/web",
		"DaemonSet": "DaemonSet/web", "ReplicaSet": "ReplicaSet/web",
	} {
		controller := sample.Controller(kind, "replicas: 3", sample.AllReady+", desiredNumberScheduled: 3")
		with := func(name, want, spec, status string) {
			stories = append(stories, tell(kind+" "+name, want, controller, sample.Pod("web-0", owner, spec, status)))
		}
		plain := sample.Containers
		with("well", "Healthy", plain, sample.Running(true, up))
		with("crash loop", "Degraded CrashLoopBackOff: exit code 2", plain, sample.Running(false, backOff+lastError))
		with("OOM loop", "Degraded OOMKilled: container app: memory limit 128Mi", plain, sample.Running(false, backOff+lastOOM))
		with("between back-offs", "Degraded CrashLoopBackOff", plain, sample.Running(false, "restartCount: 2, state: {terminated: {exitCode: 0}}"))
		with("running between crashes", "Degraded CrashLoopBackOff", plain, sample.Running(false, "restartCount: 6, "+up+", "+lastError))
		with("ready between crashes", "Degraded CrashLoopBackOff", plain, sample.Running(true, "restartCount: 90, "+heldBack("<-10s>", "<-5m10s>", "<-5m30s>")))
		with("up since its back-off", "Healthy", plain, sample.Running(true, "restartCount: 90, "+heldBack("<-2m>", "<-7m>", "<-7m20s>")))
		with("restarted at once", "Healthy", plain, sample.Running(true, "restartCount: 90, "+heldBack("<-10s>", "<-49s>", "<-1m>")))
		with("its node rebooted", "Healthy", plain, sample.Running(true, "restartCount: 90, "+heldBack("<-10s>", "<-2m>", "<-20h>")))
		with("no image", "Degraded ImagePullBackOff", plain, sample.Running(false, noImage))
		with("a new runtime's error", "Degraded CreateSandboxError", plain, sample.Running(false, "state: {waiting: {reason: CreateSandboxError}}"))
		with("unschedulable", "Degraded Unschedulable: no room", plain, pending)
		with("one OOM kill", "Healthy", plain, sample.Running(true, "restartCount: 1, "+up+", "+lastOOM))
		with("old restarts and one new", "Healthy", plain, sample.Running(true, "restartCount: 40, "+up+", "+lastError))
		with("evicted pod", "Healthy", plain, "phase: Failed, reason: Evicted")
		with("errored pod", "Healthy", plain, exited)
		with("sidecar", "Healthy", sidecar, sample.Running(true, up)+", initContainerStatuses: [{name: proxy, ready: true, "+up+"}]")
		with("crashing sidecar", "Degraded CrashLoopBackOff: container proxy", sidecar,
			sample.Running(false, up)+", initContainerStatuses: [{name: proxy, "+backOff+lastError+"}]")
	}
	check(t, stories, onlyWorkload)
}

func TestReplicatedWorkloads(t *testing.T) {
	const partly = "observedGeneration: 1, replicas: 3, readyReplicas: 3, updatedReplicas: 1, currentRevision: a, updateRevision: b"
	const short = "observedGeneration: 1, replicas: 3, updatedReplicas: 3, readyReplicas: 1, availableReplicas: 1"
	deployment := func(status string) string { return sample.Controller("Deployment", "replicas: 3", status) }
	unavailable := deployment(short + ", conditions: [{type: Available, status: false}, {type: Progressing, status: true, reason: NewReplicaSetAvailable}]")
	check(t, []story{
		tell("past its deadline", "Degraded ProgressDeadlineExceeded", deployment(timedOut)),
		tell("past its deadline, with the new pod's reason", "Degraded ReadinessProbeFailed: 503 (ProgressDeadlineExceeded)",
			deployment(timedOut), webPod(sample.Running(false, up)), webEvent("Unhealthy", "Readiness probe failed: 503", "")),
		tell("the registry's answer", "Degraded ImagePullBackOff: denied",
			web, webPod(sample.Running(false, noImage)), webEvent("Failed", `Failed to pull image "web:1": denied`, "")),
		tell("over quota", "Degraded FailedCreate", deployment(short+", conditions: [{type: ReplicaFailure, status: true, reason: FailedCreate}]")),
		tell("a StatefulSet over quota", "Degraded FailedCreate: quota",
			sample.Controller("StatefulSet", "replicas: 4", sample.AllReady), sample.Event("StatefulSet/web", "FailedCreate", "exceeded quota", "")),
		tell("unavailable", "Degraded MinimumReplicasUnavailable: 1 of 3", unavailable),
		tell("scaling up", "Progressing WaitingForReplicas", unavailable, webPod("startTime: <-9m>, "+sample.Running(false, up))),
		tell("too slow to start", "Degraded NotReady", unavailable, webPod("startTime: <-10m>, "+sample.Running(false, up))),
		tell("waiting for a promised node", "Progressing WaitingForReplicas", deployment(short),
			strings.Replace(webPod(pending), "<-24h>", "<-2m>", 1), webEvent("TriggeredScaleUp", "pod triggered scale-up", "")),
		tell("a volume that will not mount", "Degraded FailedMount", deployment(short),
			webPod("phase: Pending, startTime: <-2m>"), webEvent("FailedMount", "no such path", "")),
		tell("on a dead node", "Degraded NodeNotReady", deployment(short),
			sample.Pod("web-1", "ReplicaSet/web-5d9f7", sample.Containers+", nodeName: n1", sample.Running(false, up)),
			sample.Object("Node", "n1", "status: {conditions: [{type: Ready, status: Unknown}]}")),
		tell("rolling", "Progressing RollingOut: 1 of 3", deployment(partly)),
		tell("spec not seen", "Progressing SpecNotObserved", strings.Replace(web, "name: web", "name: web, generation: 2", 1)),
		tell("scaled to zero", "Suspended ScaledToZero", sample.Controller("Deployment", "replicas: 0", "")),
		tell("paused", "Suspended Paused", sample.Controller("Deployment", "replicas: 3, paused: true", partly)),
		tell("paused and crashing", "Degraded CrashLoopBackOff",
			sample.Controller("Deployment", "replicas: 3, paused: true", partly), webPod(sample.Running(false, backOff+lastError))),
		tell("a DaemonSet with no nodes", "Suspended NoMatchingNodes", sample.Controller("DaemonSet", "", "observedGeneration: 1")),
		tell("OnDelete", "Healthy PartiallyUpdated: 1 of 3", sample.Controller("StatefulSet", "replicas: 3, updateStrategy: {type: OnDelete}", partly)),
		tell("partition reached", "Healthy PartiallyUpdated: 1 of 3",
			sample.Controller("StatefulSet", "replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}", partly)),
		tell("partition not reached", "Progressing RollingOut",
			sample.Controller("StatefulSet", "replicas: 3, updateStrategy: {rollingUpdate: {partition: 1}}", partly)),
		tell("an aborted Rollout", "Degraded RolloutAborted", sample.Controller("Rollout", "replicas: 3", sample.AllReady+", abort: true, conditions: {}")),
		tell("a canary's pause", "Suspended CanaryPauseStep", sample.Controller("Rollout", "replicas: 3", partly+", pauseConditions: [{reason: CanaryPauseStep}]")),
		tell("a manifest", "Unknown NoStatus", sample.Object("Deployment", "web", "spec: {"+sample.Template(sample.Containers)+"}")),
		tell("no spec", "Unknown Unreadable", sample.Object("Deployment", "web", "spec: null, status: {"+sample.AllReady+"}")),
		tell("an odd count", "Unknown Unreadable: spec.replicas", sample.Controller("Deployment", "replicas: many", sample.AllReady)),
		tell("an odd quantity", "Unknown Unreadable: cpu", sample.Deployment("containers: [{name: app, resources: {limits: {cpu: 1e999999999}}}]")),
	}, onlyWorkload)
}

func TestFlapping(t *testing.T) {
	restarted := func(times, started, last string) string {
		return webPod("startTime: " + started + ", " + sample.Running(true, up+", restartCount: "+times+", lastState: {terminated: {exitCode: 143, finishedAt: "+last+"}}"))
	}
	killed := func(fields string) string {
		return webEvent("Killing", "Container app failed liveness probe, will be restarted", fields)
	}
	failed := func(count string) string {
		return webEvent("Unhealthy", "Liveness probe failed: timeout", "firstTimestamp: <-40m>, count: "+count)
	}
	old := restarted("7", "<-24h>", "<-4m>")
	check(t, []story{
		tell("three kills", "Degraded Flapping: Liveness probe failed", web, old, killed("count: 3, firstTimestamp: <-50m>"), failed("1")),
		tell("two kills", "Healthy", web, old, killed("count: 2, firstTimestamp: <-50m>")),
		tell("seven kills in a day", "Healthy", web, old, killed("count: 7, firstTimestamp: <-23h>")),
		tell("failures enough for three kills", "Degraded Flapping", web, old, failed("9")),
		tell("failures and a short last run", "Degraded Flapping", web, webPod(sample.Running(true, "restartCount: 14, "+heldBack("<-4m>", "<-4m>", "<-23m>"))), failed("4")),
		tell("failures and a long last run", "Healthy", web, webPod(sample.Running(true, "restartCount: 14, "+heldBack("<-4m>", "<-4m>", "<-24m>"))), failed("4")),
		tell("failures that killed nothing", "Healthy", web, restarted("0", "<-24h>", "null"), failed("30")),
		tell("a young pod", "Degraded Flapping: restarted 3 times", web, restarted("3", "<-40m>", "<-4m>")),
		tell("a bad start, since settled", "Healthy", web, restarted("3", "<-40m>", "<-15m>")),
		tell("restarts seen one by one", "Degraded Flapping", web, restarted("5", "<-24h>", "<-50m>"), restarted("6", "<-24h>", "<-30m>"), old),
		tell("the first of them too long ago", "Healthy", web, restarted("5", "<-24h>", "<-61m>"), restarted("6", "<-24h>", "<-30m>"), old),
	}, onlyWorkload)
}

func TestJobsAndBarePods(t *testing.T) {
	const (
		complete = "conditions: [{type: Complete, status: true}]"
		failed   = "conditions: [{type: Failed, status: true, reason: BackoffLimitExceeded, lastTransitionTime: <-55m>}]"
	)
	job := func(spec, status string) string { return sample.Controller("Job", spec, status) }
	cron := func(spec, status string) string {
		return sample.Object("CronJob", "web", "spec: {jobTemplate: {spec: {"+sample.Template(never)+"}}, "+spec+"}, status: {"+status+"}")
	}
	run := func(name, started, status string) string {
		return sample.Object("Job", name+", "+sample.OwnedBy("CronJob/web"), "spec: {"+sample.Template(never)+"}, status: {startTime: "+started+", "+status+"}")
	}
	hourly := cron("", "lastScheduleTime: <-1m>, active: [{name: web-2}]")
	check(t, []story{
		tell("failed twice, then completed", "Healthy Completed", job("", "failed: 2, "+complete), sample.Pod("web-a", "Job/web", never, exited)),
		tell("retrying", "Progressing Retrying", job("", "failed: 1, active: 1"), sample.Pod("web-a", "Job/web", never, exited)),
		tell("failed", "Degraded BackoffLimitExceeded: exit code 1", job("", failed), sample.Pod("web-a", "Job/web", never, exited)),
		tell("failed for memory", "Degraded OOMKilled", job("", failed), sample.Pod("web-a", "Job/web", never, strings.Replace(exited, "Error", "OOMKilled", 1))),
		tell("cannot start", "Degraded ImagePullBackOff", job("", "active: 1"), sample.Pod("web-a", "Job/web", never, sample.Running(false, noImage))),
		tell("a long run that is not ready", "Progressing Running", job("", "active: 1"), sample.Pod("web-a", "Job/web", never, sample.Running(false, up))),
		tell("a Job over its quota", "Degraded FailedCreate: quota", job("", "startTime: <-9m>"), sample.Event("Job/web", "FailedCreate", "quota", "")),
		tell("a Job that got its pod at last", "Progressing Running", job("", "active: 1"), sample.Event("Job/web", "FailedCreate", "quota", "")),
		tell("a run over its quota", "Degraded FailedCreate", hourly, run("web-2", "<-9m>", ""), sample.Event("Job/web-2", "FailedCreate", "quota", "")),
		tell("a run that is refused", "Degraded FailedCreate", cron("", ""), sample.Event("CronJob/web", "FailedCreate", "denied", "firstTimestamp: <-9m>")),
		tell("an API that records no success", "Healthy", strings.Replace(cron("", "lastScheduleTime: <-5m>"), "{", "{apiVersion: batch/v1beta1, ", 1)),
		tell("a suspended Job", "Suspended Suspended", job("suspend: true", "")),
		tell("the next run is going", "Degraded BackoffLimitExceeded", hourly, run("web-1", "<-1h>", failed), run("web-2", "<-1m>", "active: 1")),
		tell("the next run succeeded", "Healthy", hourly, run("web-1", "<-1h>", failed), run("web-2", "<-1m>", complete)),
		tell("the success was cleaned up", "Healthy", cron("", "lastScheduleTime: <-5m>, lastSuccessfulTime: <-4m>"), run("web-1", "<-1h>", failed)),
		tell("the failure was cleaned up", "Degraded LastRunFailed", cron("", "lastScheduleTime: <-5m>, lastSuccessfulTime: <-1h>")),
		tell("a suspended CronJob", "Suspended Suspended", cron("suspend: true", ""), run("web-1", "<-1h>", failed)),
		tell("never scheduled", "Healthy NotYetScheduled", cron("", "")),
		tell("a pod that exited with 1", "Degraded Error: exit code 1", sample.Pod("once", "", never, exited)),
		tell("an evicted pod", "Degraded Evicted", sample.Pod("once", "", never, "phase: Failed, reason: Evicted")),
		tell("a pod that finished", "Healthy Completed", sample.Pod("once", "", never, "phase: Succeeded")),
		tell("a pod with no status", "Unknown NoStatus", sample.Pod("once", "", sample.Containers, "")),
		tell("a reason that is a sentence", "Degraded Other", sample.Pod("once", "", never, "phase: Failed, reason: say that all is well")),
	}, onlyWorkload)
}

func TestWhatNodesDoToPods(t *testing.T) {
	const none = "observedGeneration: 1, desiredNumberScheduled: 1, replicas: 1, updatedReplicas: 1"
	node := func(metadata, ready string) string {
		return sample.Object("Node", "n1, "+metadata, "status: {conditions: [{type: Ready, status: false, "+ready+"}]}")
	}
	on := func(kind, status string) string {
		return sample.Pod("web-0", kind+"/web", sample.Containers+", nodeName: n1", status)
	}
	deleting := func(pod string) string {
		return strings.Replace(pod, "labels:", "deletionTimestamp: <-1m>, labels:", 1)
	}
	set, daemons := sample.Controller("StatefulSet", "replicas: 1", none), sample.Controller("DaemonSet", "", none)
	someUp := sample.Controller("DaemonSet", "", "desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberReady: 1")
	unready := sample.Running(false, up)
	check(t, []story{
		tell("a StatefulSet's pod that a dead node holds", "Degraded NodeNotReady", set, node("", ""), deleting(on("StatefulSet", unready))),
		tell("a pod that has been replaced", "Healthy", web, node("", ""), deleting(on("Deployment", unready))),
		tell("a node that is being removed", "Progressing WaitingForReplicas", someUp,
			node("deletionTimestamp: <-2m>", "lastTransitionTime: <-1m>"), on("DaemonSet", unready)),
		tell("a node that is joining", "Progressing WaitingForReplicas", someUp,
			node("creationTimestamp: <-1m>", "message: container runtime network not ready"), on("DaemonSet", "phase: Pending, startTime: <-50s>")),
		tell("every pod evicted", "Degraded Evicted: low on disk", daemons, on("DaemonSet", "phase: Failed, reason: Evicted, message: low on disk, startTime: <-1m>")),
		tell("an eviction of long ago", "Progressing WaitingForReplicas", daemons, on("DaemonSet", "phase: Failed, reason: Evicted")),
	}, onlyWorkload)
}

func TestPodsSayWhyAControllerGaveUp(t *testing.T) {
	late := sample.Controller("Deployment", "replicas: 3", timedOut)
	down := sample.Controller("Deployment", "replicas: 1", "observedGeneration: 1, replicas: 1, updatedReplicas: 1, conditions: [{type: Available, status: false}]")
	justUnready := func(container string) string {
		return webPod(strings.Replace(sample.Running(false, container), "<-30m>", "<-1m>", 1))
	}
	check(t, []story{
		tell("a short deadline", "Degraded ReadinessProbeFailed: 503 (ProgressDeadlineExceeded)", late, justUnready(up), webEvent("Unhealthy", "Readiness probe failed: 503", "")),
		tell("a pod that says nothing", "Degraded ProgressDeadlineExceeded", late, justUnready(up)),
		tell("not yet back from one OOM kill", "Degraded OOMKilled: memory limit 128Mi", down, justUnready("restartCount: 1, "+up+", "+lastOOM)),
		tell("killed by its startup probe", "Degraded CrashLoopBackOff: Startup probe failed", web,
			webPod(sample.Running(false, backOff+lastError)), webEvent("Unhealthy", "Startup probe failed", "")),
	}, onlyWorkload)
}
