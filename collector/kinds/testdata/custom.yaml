# Kinds with no descriptor, and what GitOps objects deploy.

- name: a kind that says nothing of itself
  want: {Widget/a: no status, ConfigMap/a: no status, ControllerRevision/a-1: absent}
  facts: {Widget/a judged_by: ""}
  objects:
    - {apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {template: nonsense}}
    - {kind: ConfigMap, metadata: {name: a}}
    - {apiVersion: apps/v1, kind: ControllerRevision, metadata: {name: a-1}}

- name: a Certificate, its Secret and its issuer
  want: {Certificate/shop: Degraded Expired}
  facts: {Certificate/shop judged_by: rule, Certificate/shop expires_in: -48h0m0s}
  edges: [Certificate/shop produces Secret/tls, Certificate/shop uses ClusterIssuer/acme]
  objects:
    - {apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: shop}, spec: {secretName: tls, issuerRef: {kind: ClusterIssuer, name: acme}},
         status: {notAfter: <-48h>, conditions: [{type: Ready, status: "True"}]}}

- name: an Application and what it applies
  want: {Application/shop: Degraded ComparisonError}
  edges: [Application/shop deploys Service/web, Application/shop deploys Widget/a]
  objects:
    - kind: Application
      metadata: {name: shop, namespace: argocd}
      spec: {destination: {name: in-cluster, namespace: shop}}
      status: {health: {status: Healthy}, conditions: [{type: ComparisonError}], resources: [{kind: Service, name: web}, {group: example.com, kind: Widget, name: a}]}
