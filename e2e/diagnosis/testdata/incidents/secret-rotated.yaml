# A key is rotated, and pods that restart are refused with the new one.
symptom: money/ledger
cause: Secret/money/ledger-keys
edits:
- object: Secret/money/ledger-keys
  by: rotator
  patch: {data: {signing-key: c2Vjb25kLXNpZ25pbmcta2V5}}
- {object: Deployment/money/ledger, by: kubectl-rollout, patch: {spec: {template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: "2026-03-01T11:50:00Z"}}}}}}
pods:
- workload: money/ledger
  state: crash
  message: 'signature verification failed'
