# A request is given in cores where millicores were meant. After the exhaustion at Saltside, 2017.
symptom: money/ledger
cause: Deployment/money/ledger
live: true
edits:
- object: Deployment/money/ledger
  by: helm
  patch: {spec: {template: {spec: {containers: [{name: main, resources: {requests: {cpu: "100"}}}]}}}}
pods:
- workload: money/ledger
  state: unschedulable
  message: '0/4 nodes are available: 3 Insufficient cpu, 1 node(s) didn''t match Pod''s node affinity/selector.'
