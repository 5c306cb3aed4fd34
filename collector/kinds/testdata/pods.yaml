# What a pod is going through decides for every controller.

- name: Deployment well
  want: {Deployment/web: Healthy}
  objects:
    - &deployment {kind: Deployment, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}, replicas: 3},
         status: {observedGeneration: 1, replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3, desiredNumberScheduled: 3}}
    - &pod {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Running, conditions: [{type: Ready, status: true, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: true, state: {running: {}}}]}}

- name: Deployment crash loop
  want: {Deployment/web: "Degraded CrashLoopBackOff: exit code 2"}
  objects:
    - *deployment
    - &pod2 {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Running, conditions: [{type: Ready, status: false, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: false, restartCount: 6, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {reason: Error, exitCode: 2, startedAt: <-2m>, finishedAt: <-1m>}}}]}}

- name: Deployment OOM loop
  want: {Deployment/web: "Degraded OOMKilled: container app: memory limit 128Mi"}
  objects:
    - *deployment
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Running, conditions: [{type: Ready, status: false, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: false, restartCount: 6, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {reason: OOMKilled, exitCode: 137, finishedAt: <-3m>}}}]}}

- name: Deployment between back-offs
  want: {Deployment/web: Degraded CrashLoopBackOff}
  objects:
    - *deployment
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Running, conditions: [{type: Ready, status: false, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: false, restartCount: 2, state: {terminated: {exitCode: 0}}}]}}

- name: Deployment running between crashes
  want: {Deployment/web: Degraded CrashLoopBackOff}
  objects:
    - *deployment
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Running, conditions: [{type: Ready, status: false, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: false, restartCount: 6, state: {running: {}}, lastState: {terminated: {reason: Error, exitCode: 2, startedAt: <-2m>, finishedAt: <-1m>}}}]}}

- name: Deployment ready between crashes
  want: {Deployment/web: Degraded CrashLoopBackOff}
  objects:
    - *deployment
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Running, conditions: [{type: Ready, status: true, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: true, restartCount: 90, state: {running: {startedAt: <-10s>}}, lastState: {terminated: {exitCode: 1, finishedAt: <-5m10s>, startedAt: <-5m30s>}}}]}}

- name: Deployment up since its back-off
  want: {Deployment/web: Healthy}
  objects:
    - *deployment
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Running, conditions: [{type: Ready, status: true, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: true, restartCount: 90, state: {running: {startedAt: <-2m>}}, lastState: {terminated: {exitCode: 1, finishedAt: <-7m>, startedAt: <-7m20s>}}}]}}

- name: Deployment restarted at once
  want: {Deployment/web: Healthy}
  objects:
    - *deployment
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Running, conditions: [{type: Ready, status: true, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: true, restartCount: 90, state: {running: {startedAt: <-10s>}}, lastState: {terminated: {exitCode: 1, finishedAt: <-49s>, startedAt: <-1m>}}}]}}

- name: Deployment its node rebooted
  want: {Deployment/web: Healthy}
  objects:
    - *deployment
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Running, conditions: [{type: Ready, status: true, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: true, restartCount: 90, state: {running: {startedAt: <-10s>}}, lastState: {terminated: {exitCode: 1, finishedAt: <-2m>, startedAt: <-20h>}}}]}}

- name: Deployment no image
  want: {Deployment/web: Degraded ImagePullBackOff}
  objects:
    - *deployment
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Running, conditions: [{type: Ready, status: false, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: false, state: {waiting: {reason: ImagePullBackOff}}}]}}

- name: "Deployment a new runtime's error"
  want: {Deployment/web: Degraded CreateSandboxError}
  objects:
    - *deployment
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Running, conditions: [{type: Ready, status: false, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: false, state: {waiting: {reason: CreateSandboxError}}}]}}

- name: Deployment unschedulable
  want: {Deployment/web: "Degraded Unschedulable: no room"}
  objects:
    - *deployment
    - &pod3 {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Pending, conditions: [{type: PodScheduled, status: false, reason: Unschedulable, message: no room}]}}

- name: Deployment one OOM kill
  want: {Deployment/web: Healthy}
  objects:
    - *deployment
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Running, conditions: [{type: Ready, status: true, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: true, restartCount: 1, state: {running: {}}, lastState: {terminated: {reason: OOMKilled, exitCode: 137, finishedAt: <-3m>}}}]}}

- name: Deployment old restarts and one new
  want: {Deployment/web: Healthy}
  objects:
    - *deployment
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Running, conditions: [{type: Ready, status: true, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: true, restartCount: 40, state: {running: {}}, lastState: {terminated: {reason: Error, exitCode: 2, startedAt: <-2m>, finishedAt: <-1m>}}}]}}

- name: Deployment evicted pod
  want: {Deployment/web: Healthy}
  objects:
    - *deployment
    - &pod4 {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Failed, reason: Evicted}}

- name: Deployment errored pod
  want: {Deployment/web: Healthy}
  objects:
    - *deployment
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Failed, containerStatuses: [{name: app, state: {terminated: {reason: Error, exitCode: 1}}}]}}

- name: Deployment sidecar
  want: {Deployment/web: Healthy}
  objects:
    - *deployment
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], initContainers: [{name: proxy, restartPolicy: Always}]},
         status: {phase: Running, conditions: [{type: Ready, status: true, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: true, state: {running: {}}}], initContainerStatuses: [{name: proxy, ready: true, state: {running: {}}}]}}

- name: Deployment crashing sidecar
  want: {Deployment/web: "Degraded CrashLoopBackOff: container proxy"}
  objects:
    - *deployment
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], initContainers: [{name: proxy, restartPolicy: Always}]},
         status: {phase: Running, conditions: [{type: Ready, status: false, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: false, state: {running: {}}}], initContainerStatuses: [{name: proxy, restartCount: 6, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {reason: Error, exitCode: 2, startedAt: <-2m>, finishedAt: <-1m>}}}]}}

- name: DaemonSet crash loop
  want: {DaemonSet/web: "Degraded CrashLoopBackOff: exit code 2"}
  objects:
    - &daemonSet {kind: DaemonSet, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}, replicas: 3},
         status: {observedGeneration: 1, replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3, desiredNumberScheduled: 3}}
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: DaemonSet, name: web, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Running, conditions: [{type: Ready, status: false, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: false, restartCount: 6, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {reason: Error, exitCode: 2, startedAt: <-2m>, finishedAt: <-1m>}}}]}}

- name: DaemonSet evicted pod
  want: {DaemonSet/web: Healthy}
  objects:
    - *daemonSet
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: DaemonSet, name: web, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Failed, reason: Evicted}}

- name: DaemonSet unschedulable
  want: {DaemonSet/web: "Degraded Unschedulable: no room"}
  objects:
    - *daemonSet
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: DaemonSet, name: web, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Pending, conditions: [{type: PodScheduled, status: false, reason: Unschedulable, message: no room}]}}

- name: DaemonSet well
  want: {DaemonSet/web: Healthy}
  objects:
    - *daemonSet
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: DaemonSet, name: web, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Running, conditions: [{type: Ready, status: true, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: true, state: {running: {}}}]}}

- name: ReplicaSet crash loop
  want: {ReplicaSet/web: "Degraded CrashLoopBackOff: exit code 2"}
  objects:
    - &replicaSet {kind: ReplicaSet, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}, replicas: 3},
         status: {observedGeneration: 1, replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3, desiredNumberScheduled: 3}}
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Running, conditions: [{type: Ready, status: false, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: false, restartCount: 6, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {reason: Error, exitCode: 2, startedAt: <-2m>, finishedAt: <-1m>}}}]}}

- name: ReplicaSet evicted pod
  want: {ReplicaSet/web: Healthy}
  objects:
    - *replicaSet
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Failed, reason: Evicted}}

- name: ReplicaSet unschedulable
  want: {ReplicaSet/web: "Degraded Unschedulable: no room"}
  objects:
    - *replicaSet
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Pending, conditions: [{type: PodScheduled, status: false, reason: Unschedulable, message: no room}]}}

- name: ReplicaSet well
  want: {ReplicaSet/web: Healthy}
  objects:
    - *replicaSet
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Running, conditions: [{type: Ready, status: true, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: true, state: {running: {}}}]}}

- name: Rollout crash loop
  want: {Rollout/web: "Degraded CrashLoopBackOff: exit code 2"}
  objects:
    - &rollout {kind: Rollout, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}, replicas: 3},
         status: {observedGeneration: 1, replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3, desiredNumberScheduled: 3}}
    - *pod2

- name: Rollout evicted pod
  want: {Rollout/web: Healthy}
  objects:
    - *rollout
    - *pod4

- name: Rollout unschedulable
  want: {Rollout/web: "Degraded Unschedulable: no room"}
  objects:
    - *rollout
    - *pod3

- name: Rollout well
  want: {Rollout/web: Healthy}
  objects:
    - *rollout
    - *pod

- name: StatefulSet crash loop
  want: {StatefulSet/web: "Degraded CrashLoopBackOff: exit code 2"}
  objects:
    - &statefulSet {kind: StatefulSet, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}, replicas: 3},
         status: {observedGeneration: 1, replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3, desiredNumberScheduled: 3}}
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: StatefulSet, name: web, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Running, conditions: [{type: Ready, status: false, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: false, restartCount: 6, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {reason: Error, exitCode: 2, startedAt: <-2m>, finishedAt: <-1m>}}}]}}

- name: StatefulSet evicted pod
  want: {StatefulSet/web: Healthy}
  objects:
    - *statefulSet
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: StatefulSet, name: web, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Failed, reason: Evicted}}

- name: StatefulSet unschedulable
  want: {StatefulSet/web: "Degraded Unschedulable: no room"}
  objects:
    - *statefulSet
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: StatefulSet, name: web, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Pending, conditions: [{type: PodScheduled, status: false, reason: Unschedulable, message: no room}]}}

- name: StatefulSet well
  want: {StatefulSet/web: Healthy}
  objects:
    - *statefulSet
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: StatefulSet, name: web, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Running, conditions: [{type: Ready, status: true, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: true, state: {running: {}}}]}}
