# A release listens on another port, and its Service does not follow.
symptom: edge/portal
cause: Deployment/tickets/render
edits:
- object: Deployment/tickets/render
  by: helm
  patch: {spec: {template: {spec: {containers: [{name: main, ports: [{$patch: replace}, {name: http, containerPort: 3000, protocol: TCP}], livenessProbe: {httpGet: {port: 3000}}}]}}}}
