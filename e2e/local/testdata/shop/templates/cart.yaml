apiVersion: apps/v1
kind: Deployment
metadata: {name: cart}
spec:
  replicas: 2
  selector: {matchLabels: {app: cart}}
  template:
    metadata: {labels: {app: cart}}
    spec:
      containers:
        - name: app
          image: registry.example.com/cart:{{ .Values.tag }}
          ports: [{name: http, containerPort: 5000}]
          envFrom: [{configMapRef: {name: cart}}, {secretRef: {name: cart}}]
---
apiVersion: v1
kind: Service
metadata: {name: cart}
spec:
  selector: {app: cart}
  ports: [{name: http, port: 80, targetPort: 5000}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: cart}
data: {LOG_LEVEL: info}
---
apiVersion: v1
kind: Secret
metadata: {name: cart}
stringData: {PASSWORD: planted-first-0451}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: cart}
spec:
  minAvailable: {{ .Values.minAvailable }}
  selector: {matchLabels: {app: cart}}
