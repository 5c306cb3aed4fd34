# An autoscaler's maximum is lowered before a busy hour.
symptom: edge/portal
cause: HorizontalPodAutoscaler/edge/portal
edits:
- object: HorizontalPodAutoscaler/edge/portal
  by: helm
  patch: {spec: {maxReplicas: 2}, status: {conditions: [{type: AbleToScale, status: "True"}, {type: ScalingLimited, status: "True", reason: TooManyReplicas, lastTransitionTime: "2026-03-01T11:45:00Z"}]}}
