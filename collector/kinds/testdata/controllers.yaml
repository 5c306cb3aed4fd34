# Deployments, StatefulSets, DaemonSets and Rollouts.

- name: past its deadline
  want: {Deployment/web: Degraded ProgressDeadlineExceeded}
  objects:
    - &deployment {kind: Deployment, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}, replicas: 3},
         status: {observedGeneration: 1, replicas: 4, updatedReplicas: 1, readyReplicas: 3, availableReplicas: 3, conditions: [{type: Progressing, status: false, reason: ProgressDeadlineExceeded}]}}

- name: "past its deadline, with the new pod's reason"
  want: {Deployment/web: "Degraded ReadinessProbeFailed: 503 (ProgressDeadlineExceeded)"}
  objects:
    - *deployment
    - {kind: Pod, metadata: {name: web-5d9f7-abcde, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Running, conditions: [{type: Ready, status: false, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: false, state: {running: {}}}]}}
    - &event {kind: Event, metadata: {name: web-5d9f7-abcde.Unhealthy}, involvedObject: {kind: Pod, name: web-5d9f7-abcde}, type: Warning, reason: Unhealthy, message: "Readiness probe failed: 503", lastTimestamp: <-1m>}

- name: "the registry's answer"
  want: {Deployment/web: "Degraded ImagePullBackOff: denied"}
  objects:
    - &deployment2 {kind: Deployment, metadata: {name: web},
         spec: {replicas: 3, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}},
         status: {observedGeneration: 1, replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3}}
    - {kind: Pod, metadata: {name: web-5d9f7-abcde, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Running, conditions: [{type: Ready, status: false, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: false, state: {waiting: {reason: ImagePullBackOff}}}]}}
    - {kind: Event, metadata: {name: web-5d9f7-abcde.Failed}, involvedObject: {kind: Pod, name: web-5d9f7-abcde}, type: Warning, reason: Failed, message: "Failed to pull image \"web:1\": denied", lastTimestamp: <-1m>}

- name: over quota
  want: {Deployment/web: Degraded FailedCreate}
  objects:
    - {kind: Deployment, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}, replicas: 3},
         status: {observedGeneration: 1, replicas: 3, updatedReplicas: 3, readyReplicas: 1, availableReplicas: 1, conditions: [{type: ReplicaFailure, status: true, reason: FailedCreate}]}}

- name: a StatefulSet over quota
  want: {StatefulSet/web: "Degraded FailedCreate: quota"}
  objects:
    - {kind: StatefulSet, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}, replicas: 4},
         status: {observedGeneration: 1, replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3}}
    - {kind: Event, metadata: {name: web.FailedCreate}, involvedObject: {kind: StatefulSet, name: web}, type: Warning, reason: FailedCreate, message: "exceeded quota", lastTimestamp: <-1m>}

- name: unavailable
  want: {Deployment/web: "Degraded MinimumReplicasUnavailable: 1 of 3"}
  objects:
    - &deployment3 {kind: Deployment, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}, replicas: 3},
         status: {observedGeneration: 1, replicas: 3, updatedReplicas: 3, readyReplicas: 1, availableReplicas: 1, conditions: [{type: Available, status: false}, {type: Progressing, status: true, reason: NewReplicaSetAvailable}]}}

- name: scaling up
  want: {Deployment/web: Progressing WaitingForReplicas}
  objects:
    - *deployment3
    - {kind: Pod, metadata: {name: web-5d9f7-abcde, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {startTime: <-9m>, phase: Running, conditions: [{type: Ready, status: false, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: false, state: {running: {}}}]}}

- name: too slow to start
  want: {Deployment/web: Degraded NotReady}
  objects:
    - *deployment3
    - {kind: Pod, metadata: {name: web-5d9f7-abcde, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {startTime: <-10m>, phase: Running, conditions: [{type: Ready, status: false, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: false, state: {running: {}}}]}}

- name: waiting for a promised node
  want: {Deployment/web: Progressing WaitingForReplicas}
  objects:
    - &deployment4 {kind: Deployment, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}, replicas: 3},
         status: {observedGeneration: 1, replicas: 3, updatedReplicas: 3, readyReplicas: 1, availableReplicas: 1}}
    - {kind: Pod, metadata: {name: web-5d9f7-abcde, creationTimestamp: <-2m>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Pending, conditions: [{type: PodScheduled, status: false, reason: Unschedulable, message: no room}]}}
    - {kind: Event, metadata: {name: web-5d9f7-abcde.TriggeredScaleUp}, involvedObject: {kind: Pod, name: web-5d9f7-abcde}, type: Warning, reason: TriggeredScaleUp, message: "pod triggered scale-up", lastTimestamp: <-1m>}

- name: a volume that will not mount
  want: {Deployment/web: Degraded FailedMount}
  objects:
    - *deployment4
    - {kind: Pod, metadata: {name: web-5d9f7-abcde, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Pending, startTime: <-2m>}}
    - {kind: Event, metadata: {name: web-5d9f7-abcde.FailedMount}, involvedObject: {kind: Pod, name: web-5d9f7-abcde}, type: Warning, reason: FailedMount, message: "no such path", lastTimestamp: <-1m>}

- name: on a dead node
  want: {Deployment/web: Degraded NodeNotReady}
  objects:
    - *deployment4
    - {kind: Pod, metadata: {name: web-1, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], nodeName: n1},
         status: {phase: Running, conditions: [{type: Ready, status: false, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: false, state: {running: {}}}]}}
    - {kind: Node, metadata: {name: n1}, status: {conditions: [{type: Ready, status: Unknown}]}}

- name: rolling
  want: {Deployment/web: "Progressing RollingOut: 1 of 3"}
  objects:
    - {kind: Deployment, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}, replicas: 3},
         status: {observedGeneration: 1, replicas: 3, readyReplicas: 3, updatedReplicas: 1, currentRevision: a, updateRevision: b}}

- name: spec not seen
  want: {Deployment/web: Progressing SpecNotObserved}
  objects:
    - {kind: Deployment, metadata: {name: web, generation: 2},
         spec: {replicas: 3, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}},
         status: {observedGeneration: 1, replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3}}

- name: scaled to zero
  want: {Deployment/web: Suspended ScaledToZero}
  objects:
    - {kind: Deployment, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}, replicas: 0}, status: {}}

- name: paused
  want: {Deployment/web: Suspended Paused}
  objects:
    - &deployment5 {kind: Deployment, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}, replicas: 3, paused: true},
         status: {observedGeneration: 1, replicas: 3, readyReplicas: 3, updatedReplicas: 1, currentRevision: a, updateRevision: b}}

- name: paused and crashing
  want: {Deployment/web: Degraded CrashLoopBackOff}
  objects:
    - *deployment5
    - &pod {kind: Pod, metadata: {name: web-5d9f7-abcde, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Running, conditions: [{type: Ready, status: false, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: false, restartCount: 6, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {reason: Error, exitCode: 2, startedAt: <-2m>, finishedAt: <-1m>}}}]}}

- name: a DaemonSet with no nodes
  want: {DaemonSet/web: Suspended NoMatchingNodes}
  objects:
    - {kind: DaemonSet, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}},
         status: {observedGeneration: 1}}

- name: OnDelete
  want: {StatefulSet/web: "Healthy PartiallyUpdated: 1 of 3"}
  objects:
    - {kind: StatefulSet, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}, replicas: 3, updateStrategy: {type: OnDelete}},
         status: {observedGeneration: 1, replicas: 3, readyReplicas: 3, updatedReplicas: 1, currentRevision: a, updateRevision: b}}

- name: partition reached
  want: {StatefulSet/web: "Healthy PartiallyUpdated: 1 of 3"}
  objects:
    - {kind: StatefulSet, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}, replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}},
         status: {observedGeneration: 1, replicas: 3, readyReplicas: 3, updatedReplicas: 1, currentRevision: a, updateRevision: b}}

- name: partition not reached
  want: {StatefulSet/web: Progressing RollingOut}
  objects:
    - {kind: StatefulSet, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}, replicas: 3, updateStrategy: {rollingUpdate: {partition: 1}}},
         status: {observedGeneration: 1, replicas: 3, readyReplicas: 3, updatedReplicas: 1, currentRevision: a, updateRevision: b}}

- name: an aborted Rollout
  want: {Rollout/web: Degraded RolloutAborted}
  objects:
    - {kind: Rollout, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}, replicas: 3},
         status: {observedGeneration: 1, replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3, abort: true, conditions: {}}}

- name: "a canary's pause"
  want: {Rollout/web: Suspended CanaryPauseStep}
  objects:
    - {kind: Rollout, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}, replicas: 3},
         status: {observedGeneration: 1, replicas: 3, readyReplicas: 3, updatedReplicas: 1, currentRevision: a, updateRevision: b, pauseConditions: [{reason: CanaryPauseStep}]}}

- name: a manifest
  want: {Deployment/web: Unknown NoStatus}
  objects:
    - {kind: Deployment, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}}}

- name: no spec
  want: {Deployment/web: Unknown Unreadable}
  objects:
    - {kind: Deployment, metadata: {name: web}, spec: null, status: {observedGeneration: 1, replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3}}

- name: an odd count
  want: {Deployment/web: "Unknown Unreadable: spec.replicas"}
  objects:
    - {kind: Deployment, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}, replicas: many},
         status: {observedGeneration: 1, replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3}}

- name: an odd quantity
  want: {Deployment/web: "Unknown Unreadable: cpu"}
  objects:
    - {kind: Deployment, metadata: {name: web},
         spec: {replicas: 3, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, resources: {limits: {cpu: 1e999999999}}}]}}},
         status: {observedGeneration: 1, replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3}}

- name: a short deadline
  want: {Deployment/web: "Degraded ReadinessProbeFailed: 503 (ProgressDeadlineExceeded)"}
  objects:
    - *deployment
    - &pod2 {kind: Pod, metadata: {name: web-5d9f7-abcde, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Running, conditions: [{type: Ready, status: false, lastTransitionTime: <-1m>}], containerStatuses: [{name: app, ready: false, state: {running: {}}}]}}
    - *event

- name: a pod that says nothing
  want: {Deployment/web: Degraded ProgressDeadlineExceeded}
  objects:
    - *deployment
    - *pod2

- name: not yet back from one OOM kill
  want: {Deployment/web: "Degraded OOMKilled: memory limit 128Mi"}
  objects:
    - {kind: Deployment, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}, replicas: 1},
         status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, conditions: [{type: Available, status: false}]}}
    - {kind: Pod, metadata: {name: web-5d9f7-abcde, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Running, conditions: [{type: Ready, status: false, lastTransitionTime: <-1m>}], containerStatuses: [{name: app, ready: false, restartCount: 1, state: {running: {}}, lastState: {terminated: {reason: OOMKilled, exitCode: 137, finishedAt: <-3m>}}}]}}

- name: killed by its startup probe
  want: {Deployment/web: "Degraded CrashLoopBackOff: Startup probe failed"}
  objects:
    - *deployment2
    - *pod
    - {kind: Event, metadata: {name: web-5d9f7-abcde.Unhealthy}, involvedObject: {kind: Pod, name: web-5d9f7-abcde}, type: Warning, reason: Unhealthy, message: "Startup probe failed", lastTimestamp: <-1m>}
