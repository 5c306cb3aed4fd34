# A Service moves to another port, and its caller does not.
symptom: edge/portal
cause: Service/tickets/render
edits:
- object: Service/tickets/render
  by: helm
  patch: {spec: {ports: [{$patch: replace}, {name: http, port: 8080, targetPort: 8080, protocol: TCP}]}}
