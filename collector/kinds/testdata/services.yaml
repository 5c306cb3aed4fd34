# Services whose pods are ready, and that may be broken all the same.

- name: a named port that the pods have
  want: {Service/web: Healthy}
  edges: [Service/web selects Deployment/web]
  facts: {Service/web place: shop/shoppers, Service/web judged_by: builtin}
  objects:
    - &web {kind: Deployment, metadata: {name: web, labels: {team: shoppers}}, status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1},
         spec: {template: {metadata: {labels: {app: web}}, spec: &pod {containers: [{name: app, ports: [{name: http, containerPort: 8080}]}]}}}}
    - &running {kind: Pod, metadata: {name: web-5d9f7-abcde, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7}]},
         spec: *pod, status: {phase: Running}}
    - {kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80, targetPort: http}]}}

- name: a named port that no container has
  want: {Service/web: "Degraded TargetPortMissing: the port www", Ingress/shop: "Degraded NoBackend: the port www", Ingress/admin: Healthy}
  facts: {Ingress/shop broken_by: Service/web}
  objects:
    - *web
    - *running
    - {kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80, targetPort: www}, {port: 81, targetPort: http}]}}
    - {kind: Ingress, metadata: {name: shop}, spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}, status: &addressed {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}}
    - {kind: Ingress, metadata: {name: admin}, spec: {defaultBackend: {service: {name: web, port: {number: 81}}}}, status: *addressed}

- name: a named port that only an injected sidecar has
  want: {Service/web: Healthy}
  objects:
    - *web
    - {<<: *running, spec: {containers: [{name: app}, {name: proxy, ports: [{name: envoy, containerPort: 15090}]}]}}
    - {kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80, targetPort: envoy}]}}

- name: a headless Service that lists a port which is turned off
  want: {Service/web: Healthy}
  objects:
    - *web
    - {kind: Service, metadata: {name: web}, spec: {clusterIP: None, selector: {app: web}, ports: [{port: 80, targetPort: http}, {port: 81, targetPort: metrics}]}}

- name: a number, where the container gives the port's name to another
  want: {Service/web: "Degraded TargetPortMissing: the port 9090"}
  objects:
    - *web
    - {kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{name: http, port: 80, targetPort: 9090}]}}

- name: a number that is merely not declared
  want: {Service/web: Unknown TargetPortUndeclared}
  objects:
    - *web
    - &undeclared {kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{name: api, port: 80, targetPort: 9090}]}}

- name: a container that declares no ports
  want: {Service/web: Healthy}
  objects: [*web, {<<: *running, spec: {containers: [{name: app}]}}, *undeclared]

- name: a number that a probe uses
  want: {Service/web: Healthy}
  objects: [*web, {<<: *running, spec: {containers: [{name: app, ports: [{containerPort: 8080}], readinessProbe: {tcpSocket: {port: 9090}}}]}}, *undeclared]

- name: no selector, and no endpoints behind a route
  want: {Service/erp: Degraded NoEndpoints, Ingress/erp: "Degraded NoBackend: has no endpoints", Service/lock: Healthy, EndpointSlice/erp-1: absent}
  objects:
    - &erp {kind: Service, metadata: {name: erp}, spec: {ports: [{port: 80}]}}
    - &toERP {kind: Ingress, metadata: {name: erp}, spec: {defaultBackend: {service: {name: erp, port: {number: 80}}}}, status: *addressed}
    - {kind: Service, metadata: {name: lock}, spec: {clusterIP: None}}
    - {kind: EndpointSlice, metadata: &slice {name: erp-1, labels: {kubernetes.io/service-name: erp}}, endpoints: [{conditions: {ready: false}}]}

- name: no selector, and an endpoint in a slice
  want: {Ingress/erp: Healthy}
  objects: [*erp, *toERP, {kind: EndpointSlice, metadata: *slice, endpoints: [{addresses: [192.0.2.7]}]}]

- name: no selector, and an endpoint in the older kind
  want: {Ingress/erp: Healthy}
  objects: [*erp, *toERP, {kind: Endpoints, metadata: {name: erp}, subsets: [{addresses: [{ip: 192.0.2.7}]}]}]

- name: no selector, in a dump with no endpoints
  want: {Ingress/erp: Healthy}
  objects: [*erp, *toERP]

- name: a control plane that the provider runs
  want: {Service/scheduler: Suspended NoPodsByDesign, Service/typo: Degraded NoMatchingPods}
  objects:
    - *running
    - {kind: Service, metadata: {name: scheduler, namespace: kube-system}, spec: {clusterIP: None, selector: {component: kube-scheduler}}}
    - {kind: Service, metadata: {name: typo, namespace: kube-system}, spec: {selector: {k8s-app: metrics-sever}}}

- name: an operator's Service for a role that no pod has
  want: {Service/db-ro: Suspended NoPodsByDesign}
  edges: [Database/db owns Service/db-ro]
  objects:
    - *running
    - {apiVersion: example.com/v1, kind: Database, metadata: {name: db}, status: {conditions: [{type: Ready, status: "True"}]}}
    - {kind: Service, metadata: {name: db-ro, ownerReferences: [{apiVersion: example.com/v1, kind: Database, name: db}]}, spec: {selector: {role: replica}}}

- name: a load balancer that never got an address
  want: {Service/old: Degraded NoAddress, Service/new: Progressing NoAddress}
  objects:
    - &old {kind: Service, metadata: {name: old, creationTimestamp: <-15m>}, spec: {type: LoadBalancer}, status: {}}
    - {<<: *old, metadata: {name: new, creationTimestamp: <-14m>}}

- name: the same, with no clock to say how long it has waited
  alone: true
  want: {Service/old: Progressing NoAddress}
  objects: [*old]

- name: a Service that is a few seconds ahead of its workload
  want: {Service/new: Progressing NoMatchingPods, Service/old: Degraded NoMatchingPods}
  objects:
    - *running
    - &new {kind: Service, metadata: {name: new, creationTimestamp: <-119s>}, spec: {selector: {app: next}}}
    - {<<: *new, metadata: {name: old, creationTimestamp: <-2m>}}

- name: the same, in a cluster where everything is new
  want: {Service/new: Degraded NoMatchingPods}
  objects: [*running, *new, {kind: Namespace, metadata: {name: kube-system, creationTimestamp: <-10m>}}]

- name: the replicas of a database that has one instance
  want: {Service/replicas: Suspended NoPodsByDesign}
  objects:
    - *web
    - &primary {<<: *running, metadata: {name: web-5d9f7-abcde, labels: {app: web, role: master}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7}]}}
    - &replicas {kind: Service, metadata: {name: replicas}, spec: {selector: {app: web, role: replica}}}

- name: the replicas of one that should have two
  want: {Service/replicas: Degraded NoMatchingPods}
  objects: [{<<: *web, spec: {replicas: 2, template: {metadata: {labels: {app: web}}, spec: *pod}}}, *primary, *replicas]
