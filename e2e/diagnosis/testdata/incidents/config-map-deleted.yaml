# A ConfigMap is pruned, and nothing shows until a restart.
symptom: tickets/reminders
cause: ConfigMap/tickets/reminders-settings
live: true
edits:
- {object: ConfigMap/tickets/reminders-settings, delete: true}
- {object: Deployment/tickets/reminders, by: kubectl-rollout, patch: {spec: {template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: "2026-03-01T11:50:00Z"}}}}}}
pods:
- workload: tickets/reminders
  state: config
  message: 'configmap "reminders-settings" not found'
