# A LimitRange's maximum goes below what pods ask for.
symptom: tickets/seats
cause: LimitRange/tickets/bounds
live: true
edits:
- object: LimitRange/tickets/bounds
  by: kubectl-edit
  patch: {spec: {limits: [{type: Container, max: {memory: 200Mi}}]}}
- {object: Deployment/tickets/seats, by: kubectl-rollout, patch: {spec: {template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: "2026-03-01T11:50:00Z"}}}}}}
pods:
- workload: tickets/seats
  state: refused
  message: 'pods "seats-1" is forbidden: maximum memory usage per Container is 200Mi, but limit is 256Mi'
