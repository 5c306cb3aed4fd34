# Containers that run, and keep being restarted.

- name: three kills
  want: {Deployment/web: "Degraded Flapping: Liveness probe failed"}
  objects:
    - &deployment {kind: Deployment, metadata: {name: web},
         spec: {replicas: 3, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}},
         status: {observedGeneration: 1, replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3}}
    - &pod {kind: Pod, metadata: {name: web-5d9f7-abcde, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {startTime: <-24h>, phase: Running, conditions: [{type: Ready, status: true, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: true, state: {running: {}}, restartCount: 7, lastState: {terminated: {exitCode: 143, finishedAt: <-4m>}}}]}}
    - {kind: Event, metadata: {name: web-5d9f7-abcde.Killing}, involvedObject: {kind: Pod, name: web-5d9f7-abcde}, type: Warning, reason: Killing, message: "Container app failed liveness probe, will be restarted", lastTimestamp: <-1m>, count: 3, firstTimestamp: <-50m>}
    - {kind: Event, metadata: {name: web-5d9f7-abcde.Unhealthy}, involvedObject: {kind: Pod, name: web-5d9f7-abcde}, type: Warning, reason: Unhealthy, message: "Liveness probe failed: timeout", lastTimestamp: <-1m>, firstTimestamp: <-40m>, count: 1}

- name: two kills
  want: {Deployment/web: Healthy}
  objects:
    - *deployment
    - *pod
    - {kind: Event, metadata: {name: web-5d9f7-abcde.Killing}, involvedObject: {kind: Pod, name: web-5d9f7-abcde}, type: Warning, reason: Killing, message: "Container app failed liveness probe, will be restarted", lastTimestamp: <-1m>, count: 2, firstTimestamp: <-50m>}

- name: seven kills in a day
  want: {Deployment/web: Healthy}
  objects:
    - *deployment
    - *pod
    - {kind: Event, metadata: {name: web-5d9f7-abcde.Killing}, involvedObject: {kind: Pod, name: web-5d9f7-abcde}, type: Warning, reason: Killing, message: "Container app failed liveness probe, will be restarted", lastTimestamp: <-1m>, count: 7, firstTimestamp: <-23h>}

- name: failures enough for three kills
  want: {Deployment/web: Degraded Flapping}
  objects:
    - *deployment
    - *pod
    - {kind: Event, metadata: {name: web-5d9f7-abcde.Unhealthy}, involvedObject: {kind: Pod, name: web-5d9f7-abcde}, type: Warning, reason: Unhealthy, message: "Liveness probe failed: timeout", lastTimestamp: <-1m>, firstTimestamp: <-40m>, count: 9}

- name: failures and a short last run
  want: {Deployment/web: Degraded Flapping}
  objects:
    - *deployment
    - {kind: Pod, metadata: {name: web-5d9f7-abcde, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Running, conditions: [{type: Ready, status: true, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: true, restartCount: 14, state: {running: {startedAt: <-4m>}}, lastState: {terminated: {exitCode: 1, finishedAt: <-4m>, startedAt: <-23m>}}}]}}
    - &event {kind: Event, metadata: {name: web-5d9f7-abcde.Unhealthy}, involvedObject: {kind: Pod, name: web-5d9f7-abcde}, type: Warning, reason: Unhealthy, message: "Liveness probe failed: timeout", lastTimestamp: <-1m>, firstTimestamp: <-40m>, count: 4}

- name: failures and a long last run
  want: {Deployment/web: Healthy}
  objects:
    - *deployment
    - {kind: Pod, metadata: {name: web-5d9f7-abcde, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Running, conditions: [{type: Ready, status: true, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: true, restartCount: 14, state: {running: {startedAt: <-4m>}}, lastState: {terminated: {exitCode: 1, finishedAt: <-4m>, startedAt: <-24m>}}}]}}
    - *event

- name: failures that killed nothing
  want: {Deployment/web: Healthy}
  objects:
    - *deployment
    - {kind: Pod, metadata: {name: web-5d9f7-abcde, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {startTime: <-24h>, phase: Running, conditions: [{type: Ready, status: true, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: true, state: {running: {}}, restartCount: 0, lastState: {terminated: {exitCode: 143, finishedAt: null}}}]}}
    - {kind: Event, metadata: {name: web-5d9f7-abcde.Unhealthy}, involvedObject: {kind: Pod, name: web-5d9f7-abcde}, type: Warning, reason: Unhealthy, message: "Liveness probe failed: timeout", lastTimestamp: <-1m>, firstTimestamp: <-40m>, count: 30}

- name: a young pod
  want: {Deployment/web: "Degraded Flapping: restarted 3 times"}
  objects:
    - *deployment
    - {kind: Pod, metadata: {name: web-5d9f7-abcde, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {startTime: <-40m>, phase: Running, conditions: [{type: Ready, status: true, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: true, state: {running: {}}, restartCount: 3, lastState: {terminated: {exitCode: 143, finishedAt: <-4m>}}}]}}

- name: a bad start, since settled
  want: {Deployment/web: Healthy}
  objects:
    - *deployment
    - {kind: Pod, metadata: {name: web-5d9f7-abcde, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {startTime: <-40m>, phase: Running, conditions: [{type: Ready, status: true, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: true, state: {running: {}}, restartCount: 3, lastState: {terminated: {exitCode: 143, finishedAt: <-15m>}}}]}}

- name: restarts seen one by one
  want: {Deployment/web: Degraded Flapping}
  objects:
    - *deployment
    - {kind: Pod, metadata: {name: web-5d9f7-abcde, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {startTime: <-24h>, phase: Running, conditions: [{type: Ready, status: true, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: true, state: {running: {}}, restartCount: 5, lastState: {terminated: {exitCode: 143, finishedAt: <-50m>}}}]}}
    - &pod2 {kind: Pod, metadata: {name: web-5d9f7-abcde, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {startTime: <-24h>, phase: Running, conditions: [{type: Ready, status: true, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: true, state: {running: {}}, restartCount: 6, lastState: {terminated: {exitCode: 143, finishedAt: <-30m>}}}]}}
    - *pod

- name: the first of them too long ago
  want: {Deployment/web: Healthy}
  objects:
    - *deployment
    - {kind: Pod, metadata: {name: web-5d9f7-abcde, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {startTime: <-24h>, phase: Running, conditions: [{type: Ready, status: true, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: true, state: {running: {}}, restartCount: 5, lastState: {terminated: {exitCode: 143, finishedAt: <-61m>}}}]}}
    - *pod2
    - *pod
