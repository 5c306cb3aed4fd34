# A shop at one step of its story: web fails for a while, and later someone moves the port of the Service that it calls.
{kind: ConfigMap, metadata: {namespace: shop, name: kept}}
{{if not .PortMoved -}}
---
{kind: ConfigMap, metadata: {namespace: shop, name: retired}}
{{end -}}
---
kind: Ingress
apiVersion: networking.k8s.io/v1
metadata: {namespace: shop, name: shop, labels: {team: web}}
spec: {rules: [{host: shop.example.com, http: {paths: [{path: /, backend: {service: {name: web, port: {number: 80}}}}]}}]}
status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}
---
kind: Service
metadata: {namespace: shop, name: web, labels: {team: web}}
spec: {selector: {app: web}, ports: [{name: http, port: 80, targetPort: 5000}]}
---
kind: Deployment
apiVersion: apps/v1
metadata: {namespace: shop, name: web, labels: {team: web}, creationTimestamp: {{ago 9000}}}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: "example.com/web:1", ports: [{containerPort: 5000}], env: [{name: CART, value: "http://cart.shop.svc:80"}]}]}
{{if .WebFails -}}
status: {replicas: 1, updatedReplicas: 1, conditions: [{type: Available, status: "False", lastTransitionTime: {{ago 140}}}]}
{{else -}}
status: {replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}
{{end}}
---
kind: Service
metadata:
  namespace: shop
  name: cart
  labels: {team: orders}
  {{if .PortMoved -}}
  managedFields:
    - {manager: kubectl-patch, operation: Update, time: {{ago 11}}, fieldsV1: {"f:spec": {"f:ports": {'k:{"port":80,"protocol":"TCP"}': {"f:targetPort": {}}}}}}
  {{- end}}
spec: {selector: {app: cart}, ports: [{name: http, port: 80, protocol: TCP, targetPort: {{if .PortMoved}}9090{{else}}5000{{end}}}]}
---
kind: Deployment
apiVersion: apps/v1
metadata: {namespace: shop, name: cart, labels: {team: orders}, creationTimestamp: {{ago 9000}}}
spec:
  replicas: 1
  selector: {matchLabels: {app: cart}}
  template: {metadata: {labels: {app: cart}}, spec: {containers: [{name: app, image: "example.com/cart:1", ports: [{containerPort: 5000}]}]}}
status: {replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}
---
kind: Pod
metadata: {namespace: shop, name: cart-5d8f7c9b4-zt6wq, labels: {app: cart}, ownerReferences: [{kind: Deployment, name: cart, controller: true}]}
spec: {nodeName: node-1, containers: [{name: app, image: "example.com/cart:1", ports: [{containerPort: 5000}], resources: {requests: {cpu: 500m, memory: 950Mi}}}]}
status: {phase: Running, conditions: [{type: Ready, status: "True"}], containerStatuses: [{name: app, ready: true}]}
---
kind: Node
metadata: {name: node-1}
status: {allocatable: {cpu: "2", memory: 1000Mi}, conditions: [{type: Ready, status: "True", lastHeartbeatTime: {{ago .MinutesAgo}}}]}
---
kind: ResourceQuota
metadata: {namespace: shop, name: compute}
status: {hard: {pods: "10"}, used: {pods: "8"}}
---
kind: Certificate
apiVersion: cert-manager.io/v1
metadata: {namespace: shop, name: shop-tls, labels: {team: web}}
spec: {secretName: shop-tls, dnsNames: [shop.example.com]}
status: {notAfter: {{ago -7200}}, conditions: [{type: Ready, status: "True"}]}
