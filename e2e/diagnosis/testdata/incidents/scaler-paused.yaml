# KEDA is told to hold a worker at no replicas.
symptom: tickets/reminders
cause: ScaledObject/tickets/reminders
given:
- by: installer
  create:
    apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: {name: reminders, namespace: tickets}
    spec: {scaleTargetRef: {name: reminders}}
    status: {conditions: [{type: Ready, status: "True"}]}
edits:
- object: ScaledObject/tickets/reminders
  by: kubectl-annotate
  patch: {metadata: {name: reminders, namespace: tickets, annotations: {autoscaling.keda.sh/paused-replicas: "0"}}}
- {object: ScaledObject/tickets/reminders, patch: {status: {conditions: [{type: Paused, status: "True", reason: ScaledObjectPaused}]}}}
- {object: Deployment/tickets/reminders, patch: {spec: {replicas: 0}}}
