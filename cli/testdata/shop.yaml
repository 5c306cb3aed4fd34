apiVersion: apps/v1
kind: Deployment
metadata: {name: cart, namespace: shop, generation: 1}
spec:
  replicas: 2
  selector: {matchLabels: {app: cart}}
  template:
    metadata: {labels: {app: cart}}
    spec:
      containers:
        - name: app
          image: registry.example.com/cart:1.0
          env: [{name: UPSTREAM, value: cart-db.internal.example.com}]
status:
  observedGeneration: 1
  replicas: 2
  updatedReplicas: 2
  readyReplicas: 2
  availableReplicas: 2
  conditions: [{type: Available, status: "True", lastTransitionTime: "2026-01-05T10:00:00Z"}]
---
apiVersion: v1
kind: Event
metadata: {name: cart.1, namespace: shop}
involvedObject: {kind: Deployment, name: cart, namespace: shop}
type: Warning
reason: Odd
message: "before \e[2J\u009b31m\u202e after"
lastTimestamp: "2026-01-05T10:00:00Z"
