# A callee is scaled away, and its caller exits when it cannot connect.
symptom: tickets/seats
cause: Deployment/stores/cache
live: true
edits:
- object: Deployment/stores/cache
  by: kubectl-edit
  patch: {spec: {replicas: 0}}
pods:
- workload: tickets/seats
  state: crash
  message: 'dial tcp 10.96.4.4:80: connect: connection refused'
