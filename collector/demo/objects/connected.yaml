{{define "metadata"}}{name: {{.Name}}, namespace: {{.Namespace}}}{{end -}}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{template "metadata" .}}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{.Name}}
  namespace: {{.Namespace}}
  {{- if .Edited}}
  managedFields: [{manager: kubectl-edit, operation: Update, time: {{ago .Edited}}, fieldsV1: {"f:data": {"f:UPSTREAM_TIMEOUT": {}}}}]
  {{- end}}
data: {LOG_LEVEL: {{if eq .Cluster.Environment "prod"}}info{{else}}debug{{end}}, UPSTREAM_TIMEOUT: {{.Timeout}}}
---
apiVersion: v1
kind: Secret
metadata: {{template "metadata" .}}
type: Opaque
stringData: { {{- if eq .PodFault "key"}}api_token{{else}}api-token{{end}}: stays-in-the-cluster}
{{- if eq .Kind "Deployment" "StatefulSet"}}
---
apiVersion: v1
kind: Service
metadata:
  name: {{.Name}}
  namespace: {{.Namespace}}
  {{- if .Misrouted}}
  managedFields:
  - {manager: kubectl-patch, operation: Update, time: {{ago 12}}, fieldsV1: {"f:spec": {"f:ports": {'k:{"port":80,"protocol":"TCP"}': {"f:targetPort": {}}}}}}
  {{- end}}
spec: {selector: {app.kubernetes.io/name: {{.Name}}}, ports: [{name: http, port: 80, protocol: TCP, targetPort: {{if .Misrouted}}9090{{else}}8080{{end}}}]}
{{- end}}
{{- if .Host}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {{template "metadata" .}}
spec:
  rules:
  - host: {{.Host}}.{{.Cluster.Name}}.example.com
    http: {paths: [{backend: {service: {name: {{.Name}}, port: {name: http}}}}]}
status: {loadBalancer: {ingress: [{hostname: lb.{{.Cluster.Name}}.example.com}]}}
{{- end}}
{{- if not .Open}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{template "metadata" .}}
spec: {podSelector: {matchLabels: {app.kubernetes.io/name: {{.Name}}}}, policyTypes: [Ingress], ingress: [{ports: [{port: http}]}]}
{{- end}}
{{- if .Autoscaled}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {{template "metadata" .}}
spec:
  scaleTargetRef: {kind: Deployment, name: {{.Name}}}
  maxReplicas: 8
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}]
status:
  currentReplicas: {{.Replicas}}
  conditions:
  - {type: AbleToScale, status: "True", reason: ReadyForNewScale}
  {{- if .Pinned}}
  - {type: ScalingLimited, status: "True", reason: TooManyReplicas, lastTransitionTime: {{ago 95}}}
  {{- end}}
{{- end}}
{{- if gt .Replicas 2}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{template "metadata" .}}
spec: {maxUnavailable: 1, selector: {matchLabels: {app.kubernetes.io/name: {{.Name}}}}}
status: {expectedPods: {{.Replicas}}, currentHealthy: {{.TotalReady}}, disruptionsAllowed: {{if .TotalReady}}1{{else}}0{{end}}}
{{- end}}
{{- if and (eq .Cluster.Environment "prod") (ne .Tool "none") (ne .PodFault "pull")}}
---
apiVersion: aquasecurity.github.io/v1alpha1
kind: VulnerabilityReport
metadata: {{template "metadata" .}}
report:
  updateTimestamp: {{ago 30}}
  registry: {server: registry.example.com}
  artifact: {repository: bookshop/{{.Name}}, tag: "{{.Current.Tag}}"}
  summary: {criticalCount: {{.Critical}}, highCount: {{.High}}, mediumCount: {{len .Name}}}
  vulnerabilities:
  {{- range .Critical}}
  - {vulnerabilityID: CVE-2099-100{{.}}, severity: CRITICAL}
  {{- end}}
  {{- range .High}}
  - {vulnerabilityID: CVE-2099-200{{.}}, severity: HIGH}
  {{- end}}
{{- end}}
