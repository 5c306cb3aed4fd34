# An upgrade renames a pool, and a selector matches no node. After the cluster upgrade at Loveholidays, 2019.
symptom: tickets/render
cause: Node//node-3
needs_history: true
edits:
- object: Node//node-3
  by: kubectl-label
  patch: {metadata: {labels: {pool: gpu}}}
- {object: Deployment/tickets/render, by: kubectl-rollout, patch: {spec: {template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: "2026-03-01T11:50:00Z"}}}}}}
pods:
- workload: tickets/render
  state: unschedulable
  message: '0/4 nodes are available: 4 node(s) didn''t match Pod''s node affinity/selector.'
