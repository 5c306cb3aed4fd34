package health_test

import (
	"testing"

	"github.com/rollcall/rollcall/collector/internal/sample"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// namedIt finds the connected object or node that is named "it". With none, the status is "absent".
func namedIt(_ *testing.T, snap *snapshot.Snapshot) snapshot.Verdict {
	for _, c := range snap.Connected {
		if c.Name == "it" {
			return c.Verdict
		}
	}
	for _, n := range snap.Nodes {
		return n.Verdict
	}
	return snapshot.Verdict{Status: "absent"}
}

func it(kind, fields string) string { return sample.Object(kind, "it", fields) }

func TestReadyYetBroken(t *testing.T) {
	pod := webPod(sample.Running(true, up))
	service := func(app string) string {
		return sample.Object("Service", "web", "spec: {selector: {app: "+app+"}, ports: [{port: 80}]}")
	}
	ingress := func(port, more string) string {
		return it("Ingress", "spec: {rules: [{http: {paths: [{backend: {service: {name: web, port: {number: "+port+"}}}}]}}], "+more+"}, "+
			"status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}")
	}
	scaler := func(spec, status string) string {
		return it("HorizontalPodAutoscaler", "spec: {scaleTargetRef: {kind: Deployment, name: web}, "+spec+"}, status: {currentReplicas: 3, "+status+"}")
	}
	budget := func(spec, status string) string {
		return it("PodDisruptionBudget", "spec: {selector: {matchLabels: {app: web}}, "+spec+"}, status: {"+status+"}")
	}
	const able = "{type: AbleToScale, status: true}"
	claim := func(created string) string {
		return sample.Object("PersistentVolumeClaim", "it, creationTimestamp: "+created, "status: {phase: Pending}")
	}
	booting := func(created string) string {
		return sample.Object("Node", "it, creationTimestamp: "+created, "status: {conditions: [{type: Ready, status: false, message: runtime network not ready}]}")
	}
	removed := func(since string) string {
		return it("Node", "spec: {taints: [{key: karpenter.sh/disrupted}]}, status: {conditions: [{type: Ready, status: Unknown, lastTransitionTime: "+since+"}]}")
	}
	check(t, []story{
		tell("a Service with pods", "Healthy", web, pod, it("Service", "spec: {selector: {app: web}}")),
		tell("a Service with a typo", "Degraded NoMatchingPods", web, pod, it("Service", "spec: {selector: {app: wbe}}")),
		tell("a Service in a dump with no pods", "Healthy", web, it("Service", "spec: {selector: {app: web}}")),
		tell("one there that matches no workload", "Unknown PodsNotRead", web, it("Service", "spec: {selector: {app: wbe}}")),
		tell("a Service by itself", "Healthy", it("Service", "spec: {selector: {app: web}}")),
		tell("a Service with no selector", "Healthy", pod, it("Service", "spec: {}")),
		tell("a Service of nothing but zero replicas", "Suspended ScaledToZero",
			sample.Controller("Deployment", "replicas: 0", ""), sample.None("Pod"), it("Service", "spec: {selector: {app: web}}")),
		tell("a Service of one pod of such a set", "Suspended ScaledToZero", sample.Controller("StatefulSet", "replicas: 0", ""), sample.None("Pod"),
			it("Service", "spec: {selector: {statefulset.kubernetes.io/pod-name: web-0}}")),
		tell("a Service of a hash that no pod has", "Degraded NoMatchingPods", web, pod, it("Service", "spec: {selector: {app: web, rollouts-pod-template-hash: x}}")),
		tell("an Ingress that only redirects", "Progressing NoAddress",
			sample.Object("Ingress", "it, annotations: {nginx.ingress.kubernetes.io/permanent-redirect: x}", "spec: {rules: [{host: a}]}, status: {}")),
		tell("an Ingress", "Healthy", web, pod, service("web"), ingress("80", "")),
		tell("an Ingress with no Service", "Degraded NoBackend: does not exist", sample.None("Service"), ingress("80", "")),
		tell("an Ingress in a dump with no Services", "Healthy", ingress("80", "")),
		tell("an Ingress to an empty Service", "Degraded NoBackend: selects no pod", pod, service("wbe"), ingress("80", "")),
		tell("an Ingress to the wrong port", "Degraded NoBackend: no port 81", pod, service("web"), ingress("81", "")),
		tell("an Ingress with no certificate", "Degraded MissingCertificate", sample.None("Secret"), ingress("80", "tls: [{secretName: tls}]")),
		tell("an old Ingress", "Degraded NoBackend", sample.None("Service"), it("Ingress", "apiVersion: extensions/v1beta1, spec: {backend: {serviceName: web}}")),
		tell("a refused HTTPRoute", "Degraded NotAllowedByListeners", service("web"),
			it("HTTPRoute", "spec: {rules: [{backendRefs: [{name: web}]}]}, status: {parents: [{conditions: [{type: Accepted, status: false, reason: NotAllowedByListeners}]}]}")),
		tell("a pending claim", "Degraded Pending", claim("<-2m>")),
		tell("a new claim", "Progressing Pending", claim("<-119s>")),
		tell("a claim that waits for a pod", "Progressing WaitForFirstConsumer", claim("<-9h>"), sample.Event("PersistentVolumeClaim/it", "WaitForFirstConsumer", "", "")),
		tell("a pinned autoscaler", "Degraded AtMaxReplicas", web, scaler("maxReplicas: 3", "conditions: ["+able+", {type: ScalingLimited, status: true}]")),
		tell("an autoscaler that wants no more", "Healthy", web, scaler("maxReplicas: 3", "conditions: ["+able+", {type: ScalingLimited, status: false}]")),
		tell("an autoscaler of one size", "Healthy", web, scaler("minReplicas: 3, maxReplicas: 3", "conditions: ["+able+"]")),
		tell("an autoscaler with no metrics", "Degraded FailedGetResourceMetric", web,
			scaler("maxReplicas: 9", "conditions: [{type: ScalingActive, status: false, reason: FailedGetResourceMetric}]")),
		tell("an autoscaler with no target", "Degraded MissingTarget", sample.None("Deployment"), scaler("maxReplicas: 9", "")),
		tell("a budget that blocks drains", "Degraded BlocksDrain", web, budget("minAvailable: 3", "expectedPods: 3, currentHealthy: 3")),
		tell("a budget that rounds up to all", "Degraded BlocksDrain", web, budget("minAvailable: 70%", "")),
		tell("a budget that cannot count its pods", "Degraded BlocksDrain: no controllers", web,
			budget("maxUnavailable: 1", "observedGeneration: 1, conditions: [{type: DisruptionAllowed, status: false, reason: SyncFailed, message: no controllers}]")),
		tell("a budget held by sick pods", "Progressing PodsUnhealthy", web, budget("maxUnavailable: 1", "expectedPods: 3, currentHealthy: 2")),
		tell("a node that is gone", "Degraded NodeNotReady", it("Node", "status: {conditions: [{type: Ready, status: Unknown}]}")),
		tell("a node that is joining", "Progressing Joining", booting("<-299s>")),
		tell("a node that never joined", "Degraded NodeNotReady", booting("<-5m>")),
		tell("a node that is being removed", "Progressing Leaving", removed("<-299s>")),
		tell("a node that will not go", "Degraded NodeNotReady", removed("<-5m>")),
		tell("a full node", "Degraded DiskPressure", it("Node", "status: {conditions: [{type: Ready, status: true}, {type: DiskPressure, status: true}]}")),
		tell("a cordoned node", "Suspended Cordoned", it("Node", "spec: {unschedulable: true}, status: {conditions: [{type: Ready, status: true}]}")),
	}, namedIt)
}

func TestMissingReferences(t *testing.T) {
	reads := func(ref string) string {
		return sample.Deployment("containers: [{name: app, env: [{name: A, valueFrom: {secretKeyRef: {name: it, " + ref + "}}}]}]")
	}
	mounts := func(volume string) string {
		return sample.Deployment(sample.Containers + ", volumes: [{name: v, " + volume + "}]")
	}
	noSecrets := sample.None("Secret")
	check(t, []story{
		tell("a Secret", "Degraded NotFound", reads("key: a"), noSecrets),
		tell("a key", "Degraded MissingKey: no key a", reads("key: a"), it("Secret", "data: {b: eA==}")),
		tell("a key that is there", "Healthy", reads("key: a"), it("Secret", "stringData: {a: x}")),
		tell("an optional Secret", "absent", reads("key: a, optional: true"), noSecrets),
		tell("an optional key", "Healthy", reads("key: a, optional: true"), it("Secret", "data: {}")),
		tell("a kind that the dump lacks", "Unknown NotRead", reads("key: a")),
		tell("a dump of Helm's Secrets alone", "Unknown NotRead", reads("key: a"), sample.Object("Secret", "r", "type: helm.sh/release.v1")),
		tell("a projected item", "Degraded MissingKey", mounts("projected: {sources: [{configMap: {name: it, items: [{key: a}]}}]}"), it("ConfigMap", "")),
		tell("a claim", "Degraded NotFound", mounts("persistentVolumeClaim: {claimName: it}"), sample.None("PersistentVolumeClaim")),
		tell("a service account", "Degraded NotFound", sample.Deployment(sample.Containers+", serviceAccountName: it")),
		tell("a pull secret that is not needed", "absent", sample.Deployment(sample.Containers+", imagePullSecrets: [{name: it}]"), noSecrets),
		tell("a pull secret that is", "Degraded NotFound",
			sample.Deployment(sample.Containers+", imagePullSecrets: [{name: it}]"), noSecrets, webPod(sample.Running(false, noImage))),
		tell("a finished pod's Secret", "absent", sample.Pod("hook", "", never+", volumes: [{secret: {secretName: it}}]", "phase: Succeeded"), noSecrets),
	}, namedIt)
}
