# The objects that workloads use or are reached through.

- name: a Service with pods
  want: {connected Service/it: Healthy}
  objects:
    - &deployment {kind: Deployment, metadata: {name: web},
         spec: {replicas: 3, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}},
         status: {observedGeneration: 1, replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3}}
    - &pod {kind: Pod, metadata: {name: web-5d9f7-abcde, creationTimestamp: <-24h>, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7, controller: true}]},
         spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]},
         status: {phase: Running, conditions: [{type: Ready, status: true, lastTransitionTime: <-30m>}], containerStatuses: [{name: app, ready: true, state: {running: {}}}]}}
    - &service {kind: Service, metadata: {name: it}, spec: {selector: {app: web}}}

- name: a Service with a typo
  want: {connected Service/it: Degraded NoMatchingPods}
  objects:
    - *deployment
    - *pod
    - &service2 {kind: Service, metadata: {name: it}, spec: {selector: {app: wbe}}}

- name: a Service in a dump with no pods
  want: {connected Service/it: Healthy}
  objects:
    - *deployment
    - *service

- name: one there that matches no workload
  want: {connected Service/it: Unknown PodsNotRead}
  objects:
    - *deployment
    - *service2

- name: a Service by itself
  want: {connected Service/it: Healthy}
  objects:
    - *service

- name: a Service with no selector
  want: {connected Service/it: Healthy}
  objects:
    - *pod
    - {kind: Service, metadata: {name: it}, spec: {}}

- name: a Service of nothing but zero replicas
  want: {connected Service/it: Suspended ScaledToZero}
  objects:
    - {kind: Deployment, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}, replicas: 0}, status: {}}
    - &podList {kind: PodList, items: []}
    - *service

- name: a Service of one pod of such a set
  want: {connected Service/it: Suspended ScaledToZero}
  objects:
    - {kind: StatefulSet, metadata: {name: web},
         spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', resources: {limits: {memory: 128Mi}}}]}}, replicas: 0}, status: {}}
    - *podList
    - {kind: Service, metadata: {name: it}, spec: {selector: {statefulset.kubernetes.io/pod-name: web-0}}}

- name: a Service of a hash that no pod has
  want: {connected Service/it: Degraded NoMatchingPods}
  objects:
    - *deployment
    - *pod
    - {kind: Service, metadata: {name: it}, spec: {selector: {app: web, rollouts-pod-template-hash: x}}}

- name: an Ingress that only redirects
  want: {connected Ingress/it: Progressing NoAddress}
  objects:
    - {kind: Ingress, metadata: {name: it, annotations: {nginx.ingress.kubernetes.io/permanent-redirect: x}}, spec: {rules: [{host: a}]}, status: {}}

- name: an Ingress
  want: {connected Ingress/it: Healthy}
  objects:
    - *deployment
    - *pod
    - &service3 {kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}
    - &ingress {kind: Ingress, metadata: {name: it},
         spec: {rules: [{http: {paths: [{backend: {service: {name: web, port: {number: 80}}}}]}}]}, status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}}

- name: an Ingress with no Service
  want: {connected Ingress/it: "Degraded NoBackend: does not exist"}
  objects:
    - &serviceList {kind: ServiceList, items: []}
    - *ingress

- name: an Ingress in a dump with no Services
  want: {connected Ingress/it: Healthy}
  objects:
    - *ingress

- name: an Ingress to an empty Service
  want: {connected Ingress/it: "Degraded NoBackend: selects no pod"}
  objects:
    - *pod
    - {kind: Service, metadata: {name: web}, spec: {selector: {app: wbe}, ports: [{port: 80}]}}
    - *ingress

- name: an Ingress to the wrong port
  want: {connected Ingress/it: "Degraded NoBackend: no port 81"}
  objects:
    - *pod
    - *service3
    - {kind: Ingress, metadata: {name: it},
         spec: {rules: [{http: {paths: [{backend: {service: {name: web, port: {number: 81}}}}]}}]}, status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}}

- name: an Ingress with no certificate
  want: {connected Ingress/it: Degraded MissingCertificate}
  objects:
    - {kind: SecretList, items: []}
    - {kind: Ingress, metadata: {name: it},
         spec: {rules: [{http: {paths: [{backend: {service: {name: web, port: {number: 80}}}}]}}], tls: [{secretName: tls}]}, status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}}

- name: an old Ingress
  want: {connected Ingress/it: Degraded NoBackend}
  objects:
    - *serviceList
    - {kind: Ingress, metadata: {name: it}, apiVersion: extensions/v1beta1, spec: {backend: {serviceName: web}}}

- name: a refused HTTPRoute
  want: {connected HTTPRoute/it: Degraded NotAllowedByListeners}
  objects:
    - *service3
    - {kind: HTTPRoute, metadata: {name: it},
         spec: {rules: [{backendRefs: [{name: web}]}]}, status: {parents: [{conditions: [{type: Accepted, status: false, reason: NotAllowedByListeners}]}]}}

- name: a pending claim
  want: {connected PersistentVolumeClaim/it: Degraded Pending}
  objects:
    - {kind: PersistentVolumeClaim, metadata: {name: it, creationTimestamp: <-2m>}, status: {phase: Pending}}

- name: a new claim
  want: {connected PersistentVolumeClaim/it: Progressing Pending}
  objects:
    - {kind: PersistentVolumeClaim, metadata: {name: it, creationTimestamp: <-119s>}, status: {phase: Pending}}

- name: a claim that waits for a pod
  want: {connected PersistentVolumeClaim/it: Progressing WaitForFirstConsumer}
  objects:
    - {kind: PersistentVolumeClaim, metadata: {name: it, creationTimestamp: <-9h>}, status: {phase: Pending}}
    - {kind: Event, metadata: {name: it.WaitForFirstConsumer}, involvedObject: {kind: PersistentVolumeClaim, name: it}, type: Warning, reason: WaitForFirstConsumer, message: "", lastTimestamp: <-1m>}

- name: a pinned autoscaler
  want: {connected HorizontalPodAutoscaler/it: Degraded AtMaxReplicas}
  objects:
    - *deployment
    - {kind: HorizontalPodAutoscaler, metadata: {name: it},
         spec: {scaleTargetRef: {kind: Deployment, name: web}, maxReplicas: 3},
         status: {currentReplicas: 3, conditions: [{type: AbleToScale, status: true}, {type: ScalingLimited, status: true}]}}

- name: an autoscaler that wants no more
  want: {connected HorizontalPodAutoscaler/it: Healthy}
  objects:
    - *deployment
    - {kind: HorizontalPodAutoscaler, metadata: {name: it},
         spec: {scaleTargetRef: {kind: Deployment, name: web}, maxReplicas: 3},
         status: {currentReplicas: 3, conditions: [{type: AbleToScale, status: true}, {type: ScalingLimited, status: false}]}}

- name: an autoscaler of one size
  want: {connected HorizontalPodAutoscaler/it: Healthy}
  objects:
    - *deployment
    - {kind: HorizontalPodAutoscaler, metadata: {name: it},
         spec: {scaleTargetRef: {kind: Deployment, name: web}, minReplicas: 3, maxReplicas: 3},
         status: {currentReplicas: 3, conditions: [{type: AbleToScale, status: true}]}}

- name: an autoscaler with no metrics
  want: {connected HorizontalPodAutoscaler/it: Degraded FailedGetResourceMetric}
  objects:
    - *deployment
    - {kind: HorizontalPodAutoscaler, metadata: {name: it},
         spec: {scaleTargetRef: {kind: Deployment, name: web}, maxReplicas: 9},
         status: {currentReplicas: 3, conditions: [{type: ScalingActive, status: false, reason: FailedGetResourceMetric}]}}

- name: an autoscaler with no target
  want: {connected HorizontalPodAutoscaler/it: Degraded MissingTarget}
  objects:
    - {kind: DeploymentList, items: []}
    - {kind: HorizontalPodAutoscaler, metadata: {name: it}, spec: {scaleTargetRef: {kind: Deployment, name: web}, maxReplicas: 9}, status: {currentReplicas: 3}}

- name: a budget that blocks drains
  want: {connected PodDisruptionBudget/it: Degraded BlocksDrain}
  objects:
    - *deployment
    - {kind: PodDisruptionBudget, metadata: {name: it}, spec: {selector: {matchLabels: {app: web}}, minAvailable: 3}, status: {expectedPods: 3, currentHealthy: 3}}

- name: a budget that rounds up to all
  want: {connected PodDisruptionBudget/it: Degraded BlocksDrain}
  objects:
    - *deployment
    - {kind: PodDisruptionBudget, metadata: {name: it}, spec: {selector: {matchLabels: {app: web}}, minAvailable: 70%}, status: {}}

- name: a budget that cannot count its pods
  want: {connected PodDisruptionBudget/it: "Degraded BlocksDrain: no controllers"}
  objects:
    - *deployment
    - {kind: PodDisruptionBudget, metadata: {name: it}, spec: {selector: {matchLabels: {app: web}}, maxUnavailable: 1},
         status: {observedGeneration: 1, conditions: [{type: DisruptionAllowed, status: false, reason: SyncFailed, message: no controllers}]}}

- name: a budget held by sick pods
  want: {connected PodDisruptionBudget/it: Progressing PodsUnhealthy}
  objects:
    - *deployment
    - {kind: PodDisruptionBudget, metadata: {name: it}, spec: {selector: {matchLabels: {app: web}}, maxUnavailable: 1}, status: {expectedPods: 3, currentHealthy: 2}}
