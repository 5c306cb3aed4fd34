# A Role loses a verb that leader election needs.
symptom: tickets/reminders
cause: Role/tickets/leases
edits:
- object: Role/tickets/leases
  by: argocd-controller
  patch: {rules: [{apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get]}]}
pods:
- workload: tickets/reminders
  state: crash
  message: 'leases is forbidden: User "system:serviceaccount:tickets:reminders" cannot update resource "leases"'
