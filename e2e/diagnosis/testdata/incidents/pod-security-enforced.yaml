# A namespace begins to enforce the restricted level.
symptom: money/ledger
cause: Namespace//money
live: true
edits:
- object: Namespace//money
  by: kubectl-label
  patch: {metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}}
- {object: Deployment/money/ledger, by: kubectl-rollout, patch: {spec: {template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: "2026-03-01T11:50:00Z"}}}}}}
pods:
- workload: money/ledger
  state: refused
  message: 'pods "ledger-1" is forbidden: violates PodSecurity "restricted:latest": runAsNonRoot != true'
