# One of forty clusters, as a template of its number.
{{define "workload"}}
---
kind: Deployment
apiVersion: apps/v1
metadata: {namespace: shop, name: {{.}}, labels: {team: orders}, creationTimestamp: {{ago 9000}}}
spec:
  replicas: 1
  selector: {matchLabels: {app: {{.}}}}
  template: {metadata: {labels: {app: {{.}}}}, spec: {containers: [{name: app, image: "example.com/{{.}}:2"}]}}
{{- end}}
{{define "well"}}status: {replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}{{end}}
{{define "failing"}}status: {replicas: 1, updatedReplicas: 1, conditions: [{type: Available, status: "False", lastTransitionTime: {{ago 40}}}]}{{end}}

# cart restarts often in one cluster, and in another its Service selects no pod.
{{template "workload" "cart"}}
{{template "well"}}
---
kind: Pod
metadata: {namespace: shop, name: cart-5d8f7c9b4-zt6wq, labels: {app: cart}, ownerReferences: [{kind: Deployment, name: cart, controller: true}]}
spec: {containers: [{name: app, image: "example.com/cart:2"}]}
status:
  phase: Running
  conditions: [{type: Ready, status: "True", lastTransitionTime: {{ago 8000}}}]
  containerStatuses: [{name: app, ready: true, restartCount: {{if eq . 9}}500{{else}}0{{end}}}]
---
kind: Service
metadata: {namespace: shop, name: cart, labels: {team: orders}, creationTimestamp: {{ago 9000}}}
spec: {selector: {app: {{if eq . 7}}basket{{else}}cart{{end}}}, ports: [{port: 80}]}
---
{kind: ServiceAccount, metadata: {namespace: shop, name: default, creationTimestamp: {{ago 0}}}}

{{if le . 10}}
# ledger fails in ten clusters since its image changed, among many events.
{{template "workload" "ledger"}}
{{template "failing"}}
{{range $revision := 2}}
---
kind: ReplicaSet
apiVersion: apps/v1
metadata:
  namespace: shop
  name: ledger-{{$revision}}b7f9d8c5
  creationTimestamp: {{if $revision}}{{ago 43}}{{else}}{{ago 9000}}{{end}}
  annotations: {deployment.kubernetes.io/revision: "{{if $revision}}2{{else}}1{{end}}"}
  ownerReferences: [{kind: Deployment, name: ledger, controller: true}]
spec:
  replicas: {{$revision}}
  template: {metadata: {labels: {app: ledger}}, spec: {containers: [{name: app, image: "example.com/ledger:{{if $revision}}2{{else}}1{{end}}"}]}}
{{end}}
{{range $event := 9}}
---
kind: Event
metadata: {namespace: shop, name: ledger.{{$event}}}
involvedObject: {kind: Deployment, namespace: shop, name: ledger}
type: Warning
reason: Trouble{{$event}}
message: ledger is not well
lastTimestamp: {{ago $event}}
{{end}}
---
kind: Application
apiVersion: argoproj.io/v1alpha1
metadata: {namespace: argocd, name: ledger}
spec: {destination: {server: "https://kubernetes.default.svc", namespace: shop}}
status: {sync: {status: OutOfSync}, health: {status: Degraded}, resources: [{kind: Deployment, namespace: shop, name: ledger}]}
{{end}}

{{if eq . 1}}
# Two teams each have a checkout, and only that of orders fails.
{{template "workload" "checkout"}}
{{template "failing"}}
---
kind: Deployment
apiVersion: apps/v1
metadata: {namespace: tickets, name: checkout, labels: {team: events}}
spec: {replicas: 1, template: {spec: {containers: [{name: app, image: "example.com/till:1"}]}}}
{{template "well"}}
{{end}}
