# Pods that wait, are resized or have restarted, and objects that do not come or go.

- name: a pod behind a scheduling gate
  want: {StatefulSet/web: Progressing SchedulingGated}
  objects:
    - &set {kind: StatefulSet, metadata: {name: web, creationTimestamp: <-9h>}, status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1},
         spec: {template: {spec: &spec {containers: [{name: app, resources: {requests: {cpu: 250m}}}]}}}}
    - &pod {kind: Pod, metadata: {name: web-0, creationTimestamp: <-45m>, ownerReferences: [{kind: StatefulSet, name: web}]},
         spec: {<<: *spec, schedulingGates: [{name: queue}]}, status: {phase: Pending}}

- name: a virtual node's own reason
  want: {StatefulSet/web: "Degraded ProviderFailed: no quota"}
  objects: [*set, {<<: *pod, spec: *spec, status: {phase: Pending, reason: ProviderFailed, message: no quota}}]

- name: a pod that has been unschedulable for a few seconds
  want: {StatefulSet/web: Progressing WaitingForReplicas}
  objects:
    - *set
    - {<<: *pod, spec: *spec, status: {phase: Pending, startTime: <-29s>, conditions: [{type: PodScheduled, status: "False", lastTransitionTime: <-29s>}]}}

- name: a StatefulSet and a DaemonSet with no pods
  want: {StatefulSet/web: Degraded NoPods, DaemonSet/web: Degraded NoPods, StatefulSet/new: Progressing WaitingForReplicas}
  objects:
    - {<<: *set, status: {observedGeneration: 1}}
    - {<<: *set, kind: DaemonSet, status: {observedGeneration: 1, desiredNumberScheduled: 3}}
    - {<<: *set, metadata: {name: new, creationTimestamp: <-5s>}, status: {observedGeneration: 1}}

- name: a resize that the node has yet to apply
  facts: {StatefulSet/web requests: 750m}
  edges: [StatefulSet/web runs_on Node/n1]
  objects:
    - &ready {<<: *set, status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1}}
    - {<<: *pod, spec: {<<: *spec, nodeName: n1}, status: {phase: Running, containerStatuses: [{name: app, ready: true, allocatedResources: {cpu: 750m}}]}}

- name: restarts of an init container that has finished, and of a sidecar
  facts: {StatefulSet/web restarts: "2"}
  objects:
    - *ready
    - <<: *pod
      spec: &withInit {<<: *spec, initContainers: [{name: init}, {name: proxy, restartPolicy: Always}]}
      status: {phase: Running, initContainerStatuses: [{name: init, restartCount: 7, state: {terminated: {exitCode: 0}}}, {name: proxy, restartCount: 2, state: {running: {}}}]}

- name: restarts of an init container that has not
  facts: {StatefulSet/web restarts: "7"}
  objects: [*set, {<<: *pod, spec: *withInit, status: {phase: Pending, initContainerStatuses: [{name: init, restartCount: 7, state: {running: {}}}]}}]

- name: objects that were deleted
  want:
    PersistentVolumeClaim/data: "Degraded StuckTerminating: kubernetes.io/pvc-protection"
    Widget/old: "Degraded StuckTerminating: example.com/cleanup"
    Widget/new: Progressing Terminating
    Namespace/lab: "Degraded StuckTerminating: 2 widgets remain"
    StatefulSet/web: Degraded StuckTerminating
  objects:
    - {kind: PersistentVolumeClaim, metadata: {name: data, deletionTimestamp: <-30m>, finalizers: [kubernetes.io/pvc-protection]}, status: {phase: Bound}}
    - {apiVersion: example.com/v1, kind: Widget, metadata: {name: old, deletionTimestamp: <-48h>, finalizers: [example.com/cleanup]}}
    - {apiVersion: example.com/v1, kind: Widget, metadata: {name: new, deletionTimestamp: <-29m>}}
    - {kind: Namespace, metadata: {name: lab, deletionTimestamp: <-48h>}, status: {phase: Terminating, conditions: [{type: NamespaceContentRemaining, status: "True", message: 2 widgets remain}]}}
    - {<<: *ready, metadata: {name: web, deletionTimestamp: <-48h>}}
