# Nothing carries the Ingress's requests.
symptom: edge/portal
cause: Deployment/platform/ingress-public
given:
- by: installer
  create:
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: ingress-public, namespace: platform}
    spec: {replicas: 1, selector: {matchLabels: {app: ingress-public}}, template: {metadata: {labels: {app: ingress-public}}, spec: {containers: [{name: main, image: "images.example.org/ingress-public:1.0.0"}]}}}
pods:
- {workload: platform/ingress-public, state: oom}
