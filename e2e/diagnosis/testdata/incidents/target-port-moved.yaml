# A Service forwards to a port that no container has.
symptom: edge/portal
cause: Service/tickets/render
live: true
edits:
- object: Service/tickets/render
  by: kubectl-patch
  patch: {spec: {ports: [{port: 80, targetPort: 9090}]}}
