# The only node of a pool is deleted.
symptom: tickets/render
cause: Node//node-3
needs_history: true
edits:
- {object: Node//node-3, delete: true}
pods:
- workload: tickets/render
  state: unschedulable
  message: '0/3 nodes are available: 3 node(s) didn''t match Pod''s node affinity/selector.'
