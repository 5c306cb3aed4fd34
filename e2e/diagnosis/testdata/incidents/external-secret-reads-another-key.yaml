# The Secret changes last, and only because its ExternalSecret was edited.
symptom: money/ledger
cause: ExternalSecret/money/ledger-keys
given:
- by: installer
  create:
    apiVersion: external-secrets.io/v1
    kind: ExternalSecret
    metadata: {name: ledger-keys, namespace: money}
    spec: {target: {name: ledger-keys}, data: [{secretKey: signing-key, remoteRef: {key: live/ledger}}]}
    status: {conditions: [{type: Ready, status: "True", reason: SecretSynced}]}
edits:
- {object: ExternalSecret/money/ledger-keys, by: kubectl-edit, patch: {spec: {target: {name: ledger-keys}, data: [{secretKey: signing-key, remoteRef: {key: test/ledger}}]}}}
- {object: Secret/money/ledger-keys, by: external-secrets, patch: {data: {signing-key: c2Vjb25kLXNpZ25pbmcta2V5}}}
- {object: Deployment/money/ledger, by: kubectl-rollout, patch: {spec: {template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: "2026-03-01T11:50:00Z"}}}}}}
pods:
- {workload: money/ledger, state: crash, message: 'authentication failed'}
