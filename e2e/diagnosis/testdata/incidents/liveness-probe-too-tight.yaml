# A liveness probe kills pods that are merely slow. After NRE Labs and ThredUP, 2018.
symptom: tickets/seats
cause: Deployment/tickets/seats
edits:
- object: Deployment/tickets/seats
  by: argocd-controller
  patch: {spec: {template: {spec: {containers: [{name: main, livenessProbe: {timeoutSeconds: 1, failureThreshold: 1}}]}}}}
pods:
- workload: tickets/seats
  state: crash
