# The only node of a pool is reserved for someone else.
symptom: tickets/render
cause: Node//node-3
live: true
edits:
- object: Node//node-3
  by: kubectl-taint
  patch: {spec: {taints: [{key: reserved, value: training, effect: NoSchedule}]}}
- {object: Deployment/tickets/render, by: kubectl-rollout, patch: {spec: {template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: "2026-03-01T11:50:00Z"}}}}}}
pods:
- workload: tickets/render
  state: unschedulable
  message: '0/4 nodes are available: 1 node(s) had untolerated taint {reserved: training}, 3 node(s) didn''t match Pod''s node affinity/selector.'
