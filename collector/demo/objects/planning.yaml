{{- /* What is not wrong yet, for the questions about deadlines, capacity and upgrades. */ -}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: internal-ca, namespace: billing}
spec: {isCA: true, commonName: internal-ca}
status:
  notAfter: {{if eq .Name "prod-eu"}}{{ago -17280}}{{else}}{{ago -100800}}{{end}}
  renewalTime: {{if eq .Name "prod-eu"}}{{ago -7200}}{{else}}{{ago -90720}}{{end}}
  conditions: [{type: Ready, status: "True", reason: Ready}]
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: compute, namespace: catalog}
spec: {hard: {requests.cpu: "10"}}
status: {hard: {requests.cpu: "10"}, used: {requests.cpu: {{if eq .Environment "prod"}}8600m{{else}}1600m{{end}}}}
{{- if eq .Name "prod-us"}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: require-team
  managedFields: [{manager: terraform, operation: Update, apiVersion: admissionregistration.k8s.io/v1beta1, time: {{ago 302400}}}]
{{- end}}
{{- range $i, $node := .Nodes}}
{{- if not .Down}}
---
apiVersion: metrics.k8s.io/v1beta1
kind: NodeMetrics
metadata: {name: {{.Name}}}
usage: {cpu: 1{{$i}}40m, memory: 3{{$i}}00Mi}
{{- end}}
{{- end}}
