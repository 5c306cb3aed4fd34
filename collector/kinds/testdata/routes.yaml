# Ingresses, the Gateway API and certificates.

- name: an Ingress, with its rules on the edge
  want: {Ingress/shop: Healthy, Secret/tls: Healthy}
  facts: {Secret/tls expires_in: 720h0m0s, Secret/tls at_risk: ""}
  edges: ["Ingress/shop routes Service/web:80 for a.example/ a.example/api", Ingress/shop uses Secret/tls, Ingress/shop uses IngressClass/nginx]
  objects:
    - &web {kind: Deployment, metadata: {name: web, labels: {team: shoppers}}, status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1},
         spec: {template: {metadata: {labels: {app: web}}, spec: &pod {containers: [{name: app, ports: [{name: http, containerPort: 8080}]}]}}}}
    - &running {kind: Pod, metadata: {name: web-5d9f7-abcde, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-5d9f7}]},
         spec: *pod, status: {phase: Running}}
    - &service {kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80, targetPort: http}]}}
    - {kind: Secret, metadata: {name: tls}, data: {tls.crt: <certificate 720h>}}
    - &ingress
      kind: Ingress
      metadata: {name: shop, creationTimestamp: <-720h>}
      spec:
        ingressClassName: nginx
        tls: [{secretName: tls}]
        rules: [{host: a.example, http: {paths: [{path: /, backend: &backend {service: {name: web, port: {number: 80}}}}, {path: /api, backend: *backend}]}}]
      status: &addressed {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}

- name: an expired certificate in use
  want: {Secret/tls: Degraded CertificateExpired, Ingress/shop: Degraded CertificateExpired}
  facts: {Ingress/shop broken_by: Secret/tls}
  objects: [*ingress, &expired {kind: Secret, metadata: {name: tls}, data: {tls.crt: <certificate -1s>}}]

- name: an expired certificate that nothing uses
  want: {Secret/tls: "Unknown CertificateExpired: nothing that was read uses it"}
  objects: [*expired]

- name: a certificate in its last week
  facts: {Secret/tls at_risk: CertificateExpiring}
  objects: [*ingress, {kind: Secret, metadata: {name: tls}, data: {tls.crt: <certificate 167h>}}]

- name: a class that does not exist
  want: {Ingress/shop: "Degraded MissingIngressClass: IngressClass nginx"}
  edges: ["Ingress/shop uses IngressClass/nginx, absent"]
  objects: [&unaddressed {<<: *ingress, status: {}}, &traefik {kind: IngressClass, metadata: {name: traefik}}]

- name: a controller that serves a class with no object
  want: {Ingress/shop: Healthy, IngressClass/traefik: no status}
  objects: [*ingress, *traefik]

- name: a controller that may never publish addresses
  want: {Ingress/shop: Progressing NoAddress}
  objects: [*unaddressed]

- name: one that has given another Ingress its address
  want: {Ingress/shop: Degraded NoAddress}
  objects: [*unaddressed, {<<: *ingress, metadata: {name: other}}]

- name: a cloud's controller, which always does
  want: {Ingress/shop: Degraded NoAddress}
  objects: [*unaddressed, {kind: IngressClass, metadata: {name: nginx}, spec: {controller: ingress.k8s.aws/alb}}]

- name: a backend with no ready pod
  want: {Ingress/shop: Degraded NoReadyPods}
  objects: [*ingress, *service, {<<: *web, status: {observedGeneration: 1, replicas: 1, conditions: [{type: Available, status: "False"}]}}]

- name: a backend that is scaled to zero
  want: {Ingress/shop: Suspended ScaledToZero}
  objects: [*ingress, *service, {<<: *web, spec: {replicas: 0, template: {metadata: {labels: {app: web}}, spec: *pod}}}]

- name: an Ingress that is a few seconds ahead of its Service
  want: {Ingress/shop: Progressing NoBackend, connected Service/web: Progressing NotFound}
  objects: [{<<: *ingress, metadata: {name: shop, creationTimestamp: <-5s>}}, {kind: ServiceList, items: []}]

- name: actions of AWS's load balancer controller
  want: {Ingress/gone: "Degraded NoBackend: Service green", Ingress/good: Healthy, Ingress/fixed: Healthy}
  objects:
    - *web
    - *service
    - &action
      kind: Ingress
      metadata: {name: gone, annotations: {alb.ingress.kubernetes.io/actions.a: '{"forwardConfig":{"targetGroups":[{"serviceName":"green","servicePort":80}]}}'}}
      spec: {defaultBackend: {service: {name: a, port: {name: use-annotation}}}}
      status: *addressed
    - {<<: *action, metadata: {name: good, annotations: {alb.ingress.kubernetes.io/actions.a: '{"ForwardConfig":{"TargetGroups":[{"ServiceName":"web","ServicePort":"80"}]}}'}}}
    - {<<: *action, metadata: {name: fixed, annotations: {alb.ingress.kubernetes.io/actions.a: '{"type":"fixed-response"}'}}}

- name: a route into another namespace, beside a Service of the same name
  facts: {HTTPRoute/shop broken_by: shop/Service/api}
  edges: [Gateway/public routes HTTPRoute/shop, "HTTPRoute/shop routes Service/api:80 for a.example/v1"]
  objects:
    - *running
    - {kind: Service, metadata: {name: api}, spec: {selector: {app: gone}}}
    - {kind: Service, metadata: {name: api, namespace: edge}, spec: {selector: {app: gone}}}
    - &route
      kind: HTTPRoute
      metadata: {name: shop, namespace: edge, creationTimestamp: <-1h>}
      spec: {parentRefs: [{name: public}], hostnames: [a.example], rules: [{matches: [{path: {value: /v1}}], backendRefs: [{name: api, namespace: shop, port: 80}]}]}
      status: &accepted {parents: [{conditions: [{type: Accepted, status: "True"}]}]}

- name: a route whose Gateway was deleted
  want: {HTTPRoute/shop: "Degraded NoGateway: Gateway public does not exist"}
  objects: [*route, {kind: GatewayList, items: []}]

- name: a route that no Gateway has taken for an hour
  want: {HTTPRoute/shop: Degraded NoGateway}
  objects: [{<<: *route, status: {}}]

- name: an empty canary with no weight
  want: {GRPCRoute/api: Healthy}
  objects:
    - *web
    - *running
    - *service
    - {kind: Service, metadata: {name: canary}, spec: {selector: {app: next}}}
    - {kind: GRPCRoute, metadata: {name: api}, spec: {rules: [{backendRefs: [{name: web, port: 80}, {name: canary, weight: 0}]}]}, status: *accepted}

- name: a Gateway that is programmed
  want: {Gateway/public: Healthy}
  facts: {Gateway/public judged_by: rule}
  objects:
    - &gateway
      apiVersion: gateway.networking.k8s.io/v1
      kind: Gateway
      metadata: {name: public}
      spec: {gatewayClassName: envoy, listeners: [{tls: {certificateRefs: [{name: tls}]}}]}
      status: {conditions: [{type: Programmed, status: "True"}]}

- name: a Gateway whose certificate has expired
  want: {Gateway/public: Degraded CertificateExpired}
  objects: [*gateway, *expired]

- name: a Gateway whose class does not exist
  want: {Gateway/public: Degraded MissingGatewayClass}
  objects: [*gateway, {kind: GatewayClassList, items: []}]

- name: a custom route whose Service does not exist
  want: {Route/portal: "Degraded NoBackend: Service portal"}
  objects: [*service, {apiVersion: route.openshift.io/v1, kind: Route, metadata: {name: portal}, spec: {to: {kind: Service, name: portal}}}]

- name: a refusal by a controller that has since lost the route
  want: {HTTPRoute/shop: Healthy}
  objects:
    - <<: *route
      status:
        parents:
          - conditions: [{type: Accepted, status: "False", observedGeneration: 1}]
          - conditions: [{type: Accepted, status: "True", observedGeneration: 2}]

- name: a route that is accepted and not yet programmed
  want: {HTTPRoute/shop: Progressing Pending}
  objects: [{<<: *route, status: {parents: [{conditions: [{type: Accepted, status: "True"}, {type: Programmed, status: "False", reason: Pending}]}]}}]
