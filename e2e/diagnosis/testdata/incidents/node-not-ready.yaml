# The only node of a pool stops reporting. After AirMap, 2018.
symptom: tickets/render
cause: Node//node-3
edits:
- object: Node//node-3
  patch: {status: {conditions: [{type: Ready, status: Unknown, reason: NodeStatusUnknown, lastTransitionTime: "2026-03-01T11:45:00Z"}]}}
pods:
- workload: tickets/render
  state: unready
