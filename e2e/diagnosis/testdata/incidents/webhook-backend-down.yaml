# A fail-closed webhook's backend cannot pull its image, and no pod can be made. After the public registry in a talk at Google, 2018.
symptom: money/ledger
cause: Deployment/platform/gatekeeper
given:
- object: ValidatingWebhookConfiguration//house-rules
  patch: {webhooks: [{name: pods.rules.example.org, namespaceSelector: {matchLabels: {inspected: null, team: money}}}]}
edits:
- {object: Deployment/money/ledger, by: kubectl-rollout, patch: {spec: {template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: "2026-03-01T11:50:00Z"}}}}}}
pods:
- workload: platform/gatekeeper
  state: pull
- workload: money/ledger
  state: refused
  message: 'Internal error occurred: failed calling webhook "pods.rules.example.org": failed to call webhook: no endpoints available for service "gatekeeper"'
