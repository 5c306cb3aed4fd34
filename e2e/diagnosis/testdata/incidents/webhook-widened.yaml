# A webhook is turned on for every namespace, and the next release is the first to meet it.
symptom: tickets/reminders
cause: ValidatingWebhookConfiguration//house-rules
edits:
- {object: ValidatingWebhookConfiguration//house-rules, by: kubectl-edit, patch: {webhooks: [{name: pods.rules.example.org, namespaceSelector: {matchLabels: {inspected: null, network: trusted}}}]}}
- {object: Deployment/tickets/reminders, by: deployer, patch: {spec: {template: {spec: {containers: [{name: main, image: "images.example.org/reminders:1.1.0"}]}}}}}
pods:
- workload: tickets/reminders
  state: refused
  message: 'admission webhook "pods.rules.example.org" denied the request: the root file system must be read-only'
