# A ConfigMap gets a value that the program cannot parse. After the one templating line at Skyscanner, 2019.
symptom: tickets/reminders
cause: ConfigMap/tickets/reminders-settings
edits:
- object: ConfigMap/tickets/reminders-settings
  by: helm
  patch: {data: {POOL_SIZE: 2O}}
- {object: Deployment/tickets/reminders, by: kubectl-rollout, patch: {spec: {template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: "2026-03-01T11:50:00Z"}}}}}}
pods:
- workload: tickets/reminders
  state: crash
  message: 'strconv.Atoi: invalid syntax'
