# With its operator gone, a deleted Secret is not made again, and its ExternalSecret still says that it is ready.
symptom: money/ledger
cause: Deployment/platform/external-secrets
given:
- by: installer
  create:
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: external-secrets, namespace: platform}
    spec: {replicas: 1, selector: {matchLabels: {app: external-secrets}}, template: {metadata: {labels: {app: external-secrets}}, spec: {containers: [{name: main, image: "images.example.org/external-secrets:1.0.0"}]}}}
- by: installer
  create:
    apiVersion: external-secrets.io/v1
    kind: ExternalSecret
    metadata: {name: ledger-keys, namespace: money}
    spec: {target: {name: ledger-keys}, data: [{secretKey: signing-key, remoteRef: {key: live/ledger}}]}
    status: {conditions: [{type: Ready, status: "True", reason: SecretSynced}]}
edits:
- {object: Deployment/platform/external-secrets, by: kubectl-edit, patch: {spec: {replicas: 0}}}
- {object: Secret/money/ledger-keys, delete: true}
- {object: Deployment/money/ledger, by: kubectl-rollout, patch: {spec: {template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: "2026-03-01T11:50:00Z"}}}}}}
pods:
- {workload: money/ledger, state: config, message: 'secret "ledger-keys" not found'}
