# A CPU limit slows a service two calls away. A later release and a policy that admits more are nearer, and harmless.
symptom: edge/portal
cause: Deployment/tickets/seats
edits:
- {object: Deployment/tickets/seats, by: kubectl-edit, patch: {spec: {template: {spec: {containers: [{name: main, resources: {limits: {cpu: 100m}}}]}}}}}
- object: NetworkPolicy/money/open-to-booking
  by: kubectl-edit
  patch:
    spec:
      ingress:
      - from: [{namespaceSelector: {matchLabels: {network: trusted}}, podSelector: {matchLabels: {app: booking}}}]
        ports: [{port: http, protocol: TCP}]
      - ports: [{port: 9090, protocol: TCP}]
