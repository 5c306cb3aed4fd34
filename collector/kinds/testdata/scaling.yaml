# Autoscalers and budgets.

- name: an autoscaler whose pods have no sample yet
  want: {HorizontalPodAutoscaler/new: Progressing FailedGetResourceMetric, HorizontalPodAutoscaler/old: Degraded FailedGetResourceMetric}
  edges: [HorizontalPodAutoscaler/new scales Deployment/web]
  objects:
    - &web {kind: Deployment, metadata: {name: web, labels: {team: shoppers}}, status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1},
         spec: {template: {metadata: {labels: {app: web}}, spec: &pod {containers: [{name: app, ports: [{name: http, containerPort: 8080}]}]}}}}
    - &new {kind: HorizontalPodAutoscaler, metadata: {name: new}, spec: {scaleTargetRef: {kind: Deployment, name: web}},
         status: {conditions: [{type: ScalingActive, status: "False", reason: FailedGetResourceMetric, lastTransitionTime: <-15s>}]}}
    - {<<: *new, metadata: {name: old}, status: {conditions: [{type: ScalingActive, status: "False", reason: FailedGetResourceMetric, lastTransitionTime: <-2m>}]}}

- name: the same, with no clock but its own
  alone: true
  want: {HorizontalPodAutoscaler/new: Degraded FailedGetResourceMetric}
  objects: [*new]

- name: the same, with a lease for a clock
  alone: true
  want: {HorizontalPodAutoscaler/new: Progressing FailedGetResourceMetric, Lease/n1: absent}
  objects: [*new, {kind: Lease, metadata: {name: n1}, spec: {renewTime: <-20s>}}]

- name: two budgets on the same pods
  want: {PodDisruptionBudget/a: "Degraded BudgetsOverlap: PodDisruptionBudget b", PodDisruptionBudget/b: Degraded BudgetsOverlap}
  objects:
    - *web
    - &budget {kind: PodDisruptionBudget, metadata: {name: a}, spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}, status: {expectedPods: 3, disruptionsAllowed: 1}}
    - {<<: *budget, metadata: {name: b}, spec: {maxUnavailable: 1, selector: {}}}

- name: an operator's budgets for a primary and for its replicas
  want: {PodDisruptionBudget/primary: Healthy GuardedByOperator, PodDisruptionBudget/replicas: Healthy}
  objects:
    - &primary {kind: Pod, metadata: {name: db-1, labels: {role: primary}, ownerReferences: &db [{apiVersion: example.com/v1, kind: Database, name: db}]}, spec: *pod, status: {phase: Running}}
    - {<<: *primary, metadata: {name: db-2, labels: {role: replica}, ownerReferences: *db}}
    - &shut {kind: PodDisruptionBudget, metadata: {name: primary}, spec: {minAvailable: 1, selector: {matchLabels: {role: primary}}}, status: {expectedPods: 1, currentHealthy: 1}}
    - {<<: *budget, metadata: {name: replicas}, spec: {maxUnavailable: 1, selector: {matchLabels: {role: replica}}}}

- name: a chart's primary, which nothing will move
  want: {PodDisruptionBudget/primary: Degraded BlocksDrain}
  objects: [{<<: *web, spec: {template: {metadata: {labels: {role: primary}}, spec: *pod}}}, *shut]

- name: a budget that an operator opens when a node is drained
  want: {PodDisruptionBudget/osd: Healthy GuardedByOperator}
  objects: [{<<: *shut, metadata: {name: osd, ownerReferences: [{apiVersion: ceph.rook.io/v1, kind: CephCluster, name: ceph}]}}]

- name: a ScaledObject and the autoscaler that it makes
  edges: [ScaledObject/web scales Deployment/web, ScaledObject/web owns HorizontalPodAutoscaler/keda]
  objects:
    - *web
    - {apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: web}, spec: {scaleTargetRef: {name: web}}}
    - {<<: *new, metadata: {name: keda, ownerReferences: [{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, name: web}]}}
