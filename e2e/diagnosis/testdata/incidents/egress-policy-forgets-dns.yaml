# A new egress policy admits every callee, and forgets DNS.
symptom: tickets/seats
cause: NetworkPolicy/tickets/egress
edits:
- by: argocd-controller
  create:
    apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata: {name: egress, namespace: tickets}
    spec: {podSelector: {matchLabels: {app: seats}}, policyTypes: [Egress], egress: [{to: [{namespaceSelector: {matchLabels: {team: stores}}}]}]}
