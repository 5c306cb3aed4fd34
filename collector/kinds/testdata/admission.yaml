# Webhooks, APIServices, quotas and bindings.

- name: a webhook whose Service works
  want: {ValidatingWebhookConfiguration/guard: Healthy}
  facts: {ValidatingWebhookConfiguration/guard place: /, Namespace/shop place: shop/retail}
  edges: ["ValidatingWebhookConfiguration/guard routes Service/web:443", ValidatingWebhookConfiguration/guard governs Namespace/shop, Namespace/shop governs Deployment/web]
  noEdges: [ValidatingWebhookConfiguration/guard governs Namespace/lab]
  objects:
    - &web {kind: Deployment, metadata: {name: web, labels: {team: shoppers}}, status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1},
         spec: {template: {metadata: {labels: {app: web}}, spec: &pod {containers: [{name: app, ports: [{name: http, containerPort: 8080}]}]}}}}
    - &service {kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 443, targetPort: http}]}}
    - {kind: Namespace, metadata: {name: shop, labels: {checked: "yes", team: retail}}}
    - {kind: Namespace, metadata: {name: lab}}
    - &guard
      kind: ValidatingWebhookConfiguration
      metadata: {name: guard}
      webhooks:
        - &hook {name: pods.example, clientConfig: {service: &ref {namespace: shop, name: web}}, namespaceSelector: {matchLabels: {checked: "yes"}}, rules: [{resources: [pods]}]}

- name: one that was left behind
  want: {ValidatingWebhookConfiguration/guard: "Degraded WebhookUnavailable: Service web does not exist", connected Service/web: Degraded NotFound}
  objects: [*guard, &none {kind: ServiceList, items: []}]

- name: one that fails open
  want: {MutatingWebhookConfiguration/guard: Suspended WebhookSkipped, connected Service/web: absent}
  objects: [{<<: *guard, kind: MutatingWebhookConfiguration, webhooks: [{<<: *hook, failurePolicy: Ignore}]}, *none]

- name: one whose backend is scaled to zero
  want: {ValidatingWebhookConfiguration/guard: "Degraded WebhookUnavailable: scaled to zero"}
  objects: [*guard, *service, {<<: *web, spec: {replicas: 0, template: {metadata: {labels: {app: web}}, spec: *pod}}}]

- name: one whose authority has expired
  want: {ValidatingWebhookConfiguration/guard: "Degraded WebhookUnavailable: CA bundle"}
  facts: {ValidatingWebhookConfiguration/guard expires_in: -1h0m0s}
  objects: [*web, *service, {<<: *guard, webhooks: [{<<: *hook, clientConfig: {service: *ref, caBundle: <certificate -1h>}}]}]

- name: one outside the cluster
  want: {ValidatingWebhookConfiguration/guard: no status}
  objects: [{<<: *guard, webhooks: [{<<: *hook, clientConfig: {url: "https://guard.example"}}]}, *none]

- name: APIServices
  want: {APIService/down: Degraded MissingEndpoints, APIService/blip: Progressing FailedDiscoveryCheck, APIService/local: Healthy}
  edges: ["APIService/down routes Service/web:443"]
  objects:
    - {kind: APIService, metadata: {name: down}, spec: {service: *ref}, status: {conditions: [{type: Available, status: "False", reason: MissingEndpoints, lastTransitionTime: <-1h>}]}}
    - {kind: APIService, metadata: {name: blip}, status: {conditions: [{type: Available, status: "False", reason: FailedDiscoveryCheck, lastTransitionTime: <-9s>}]}}
    - {kind: APIService, metadata: {name: local}, status: {conditions: [{type: Available, status: "True"}]}}

- name: quotas
  want: {ResourceQuota/compute: Degraded QuotaExceeded, ResourceQuota/com: Healthy, ResourceQuota/balancers: Healthy, LimitRange/limits: no status}
  facts: {ResourceQuota/com at_risk: QuotaFull, ResourceQuota/balancers at_risk: ""}
  edges: [ResourceQuota/compute governs Namespace/shop, LimitRange/limits governs Namespace/shop]
  objects:
    - {<<: *web, status: {observedGeneration: 1, conditions: [{type: ReplicaFailure, status: "True", reason: FailedCreate, message: "exceeded quota: compute, requested: pods=1"}]}}
    - {kind: ResourceQuota, metadata: {name: compute}, status: {hard: {pods: 1}, used: {pods: 1}}}
    - {kind: ResourceQuota, metadata: {name: com}, status: {hard: {requests.memory: 1Gi}, used: {requests.memory: 1024Mi}}}
    - {kind: ResourceQuota, metadata: {name: balancers}, status: {hard: {services.loadbalancers: 0}, used: {services.loadbalancers: 0}}}
    - {kind: LimitRange, metadata: {name: limits}}

- name: bindings
  want:
    RoleBinding/good: Healthy
    RoleBinding/broken: "Degraded MissingRole: Role gone"
    RoleBinding/leftover: no status
    RoleBinding/viewers: no status
    ServiceAccount/app: no status
    Role/reader: no status
  edges: [RoleBinding/good uses Role/reader, RoleBinding/good grants ServiceAccount/app, "RoleBinding/broken uses Role/gone, absent"]
  objects:
    - {kind: ServiceAccount, metadata: {name: app}}
    - {kind: Role, metadata: {name: reader}}
    - {kind: ClusterRoleList, items: []}
    - {kind: RoleBinding, metadata: {name: good}, roleRef: {kind: Role, name: reader}, subjects: &app [{kind: ServiceAccount, name: app}]}
    - {kind: RoleBinding, metadata: {name: broken}, roleRef: {kind: Role, name: gone}, subjects: *app}
    - {kind: RoleBinding, metadata: {name: leftover}, roleRef: {kind: Role, name: gone}, subjects: [{kind: ServiceAccount, name: gone}]}
    - {kind: RoleBinding, metadata: {name: viewers}, roleRef: {kind: ClusterRole, name: view}, subjects: *app}

- name: a priority class that was deleted under a running workload
  want: {connected PriorityClass/high: Degraded NotFound}
  edges: ["Deployment/web uses PriorityClass/high, absent", Deployment/web uses RuntimeClass/gvisor]
  objects:
    - {<<: *web, spec: {template: {spec: {priorityClassName: high, runtimeClassName: gvisor, containers: [{name: app}]}}}}
    - {kind: PriorityClassList, items: []}

- name: a quota that writes no limit as the largest number
  want: {ResourceQuota/storage: Healthy}
  objects: [{kind: ResourceQuota, metadata: {name: storage}, status: {hard: {requests.storage: "9223372036854775807"}, used: {requests.storage: 1Gi}}}]
