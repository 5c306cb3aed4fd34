# Nodes, and what they do to pods.

- name: a node that is gone
  want: {Node/it: Degraded NodeNotReady}
  objects:
    - {kind: Node, metadata: {name: it}, status: {conditions: [{type: Ready, status: Unknown}]}}

- name: a node that is joining
  want: {Node/it: Progressing Joining}
  objects:
    - {kind: Node, metadata: {name: it, creationTimestamp: <-299s>}, status: {conditions: [{type: Ready, status: false, message: runtime network not ready}]}}

- name: a node that never joined
  want: {Node/it: Degraded NodeNotReady}
  objects:
    - {kind: Node, metadata: {name: it, creationTimestamp: <-5m>}, status: {conditions: [{type: Ready, status: false, message: runtime network not ready}]}}

- name: a node that is being removed
  want: {Node/it: Progressing Leaving}
  objects:
    - {kind: Node, metadata: {name: it}, spec: {taints: [{key: karpenter.sh/disrupted}]},
         status: {conditions: [{type: Ready, status: Unknown, lastTransitionTime: <-299s>}]}}

- name: a node that will not go
  want: {Node/it: Degraded NodeNotReady}
  objects:
    - {kind: Node, metadata: {name: it}, spec: {taints: [{key: karpenter.sh/disrupted}]},
         status: {conditions: [{type: Ready, status: Unknown, lastTransitionTime: <-5m>}]}}

- name: a full node
  want: {Node/it: Degraded DiskPressure}
  objects:
    - {kind: Node, metadata: {name: it}, status: {conditions: [{type: Ready, status: true}, {type: DiskPressure, status: true}]}}

- name: a cordoned node
  want: {Node/it: Suspended Cordoned}
  objects:
    - {kind: Node, metadata: {name: it}, spec: {unschedulable: true}, status: {conditions: [{type: Ready, status: true}]}}

- name: "a StatefulSet's pod that a dead node holds"
  want: {StatefulSet/web: Degraded NodeNotReady}
  objects:
    - {kind: StatefulSet, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}, replicas: 1},
         status: {observedGeneration: 1, desiredNumberScheduled: 1, replicas: 1, updatedReplicas: 1}}
    - &node {kind: Node, metadata: {name: n1}, status: {conditions: [{type: Ready, status: false}]}}
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, deletionTimestamp: <-1m>, labels: {app: web}, ownerReferences: [{kind: StatefulSet, name: web, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], nodeName: n1},
         status: {phase: Running, conditions: [{type: Ready, status: false, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: false, state: {running: {}}}]}}

- name: a pod that has been replaced
  want: {Deployment/web: Healthy}
  objects:
    - {kind: Deployment, metadata: {name: web},
         spec: {replicas: 3, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}},
         status: {observedGeneration: 1, replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3}}
    - *node
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, deletionTimestamp: <-1m>, labels: {app: web}, ownerReferences: [{kind: Deployment, name: web, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], nodeName: n1},
         status: {phase: Running, conditions: [{type: Ready, status: false, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: false, state: {running: {}}}]}}

- name: a node that is being removed
  want: {DaemonSet/web: Progressing WaitingForReplicas}
  objects:
    - &daemonSet {kind: DaemonSet, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}},
         status: {desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberReady: 1}}
    - {kind: Node, metadata: {name: n1, deletionTimestamp: <-2m>}, status: {conditions: [{type: Ready, status: false, lastTransitionTime: <-1m>}]}}
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: DaemonSet, name: web, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], nodeName: n1},
         status: {phase: Running, conditions: [{type: Ready, status: false, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: false, state: {running: {}}}]}}

- name: a node that is joining
  want: {DaemonSet/web: Progressing WaitingForReplicas}
  objects:
    - *daemonSet
    - {kind: Node, metadata: {name: n1, creationTimestamp: <-1m>}, status: {conditions: [{type: Ready, status: false, message: container runtime network not ready}]}}
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: DaemonSet, name: web, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], nodeName: n1},
         status: {phase: Pending, startTime: <-50s>}}

- name: every pod evicted
  want: {DaemonSet/web: "Degraded Evicted: low on disk"}
  objects:
    - &daemonSet2 {kind: DaemonSet, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}},
         status: {observedGeneration: 1, desiredNumberScheduled: 1, replicas: 1, updatedReplicas: 1}}
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: DaemonSet, name: web, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], nodeName: n1},
         status: {phase: Failed, reason: Evicted, message: low on disk, startTime: <-1m>}}

- name: an eviction of long ago
  want: {DaemonSet/web: Progressing WaitingForReplicas}
  objects:
    - *daemonSet2
    - {kind: Pod, metadata: {name: web-0, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: DaemonSet, name: web, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}], nodeName: n1},
         status: {phase: Failed, reason: Evicted}}
