# Markup, terminal escapes and addresses that must all be shown as text.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: odd
  namespace: shop
  labels: {team: "<b>bold</b>"}
  annotations:
    rollcall/service: "<img src=x onerror=alert(1)>&?#%"
    rollcall/runbook: "javascript:alert(1)"
spec:
  replicas: 1
  selector: {matchLabels: {app: odd}}
  template:
    metadata: {labels: {app: odd}}
    spec: {containers: [{name: app, image: "example.com/odd:1"}]}
status:
  replicas: 1
  conditions:
    - {type: Progressing, status: "False", reason: ProgressDeadlineExceeded, message: "<script>alert(1)</script>", lastTransitionTime: "2026-01-05T10:00:00Z"}
---
apiVersion: v1
kind: Event
metadata: {name: odd.1, namespace: shop}
involvedObject: {kind: Deployment, name: odd, namespace: shop}
type: Warning
reason: Odd
message: "<a href='javascript:alert(1)'>before</a> \e[2J\u202e after"
lastTimestamp: "2026-01-05T10:00:00Z"
