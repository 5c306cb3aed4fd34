{{define "template" -}}
{metadata: {labels: {app.kubernetes.io/name: {{.Name}}}}, spec: {{template "spec" .}}}}
{{- end}}

{{- /* The spec is left open, for a pod to add its node. */}}
{{- define "spec" -}}
{serviceAccountName: {{.Name}}, restartPolicy: {{if eq .Kind "CronJob"}}Never{{else}}Always{{end}},
    securityContext: {runAsNonRoot: {{ne .Tool "none"}}, seccompProfile: {type: RuntimeDefault}},
    {{- if eq .Kind "DaemonSet"}}
    volumes: [{name: logs, hostPath: {path: /var/log}}],
    {{- end}}
    containers: [{name: app, image: "{{.Image}}", args: [--listen=:8080], ports: [{name: http, containerPort: 8080}],
      resources: {requests: {cpu: {{.CPU}}, memory: {{.Memory}}}, limits: {memory: {{.Memory}}}},
      {{- if ne .Tool "none"}}
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}},
      {{- end}}
      envFrom: [{configMapRef: {name: {{.Name}}}}],
      {{- if and (ne .Kind "CronJob") (ne .Tool "none")}}
      readinessProbe: {httpGet: {path: /readyz, port: 8080}}, livenessProbe: {httpGet: {path: /livez, port: 8080}},
      {{- end}}
      env: [{name: API_TOKEN, valueFrom: {secretKeyRef: {name: {{.Name}}, key: api-token}}}
        {{- range $i, $service := .Calls}}, {name: UPSTREAM_{{$i}}, value: "http://{{$service}}.svc"}{{end}}]}]
{{- end -}}
---
apiVersion: {{if eq .Kind "CronJob"}}batch/v1{{else}}apps/v1{{end}}
kind: {{.Kind}}
metadata:
  name: {{.Name}}
  namespace: {{.Namespace}}
  creationTimestamp: {{ago 302400}}
  labels:
    app.kubernetes.io/name: {{.Name}}
    team: {{.Team}}
    {{- if eq .Tool "flux"}}
    kustomize.toolkit.fluxcd.io/name: {{.Name}}
    kustomize.toolkit.fluxcd.io/namespace: flux-system
    {{- end}}
  annotations:
    {{- if eq .Kind "Deployment"}}
    deployment.kubernetes.io/revision: "{{.Latest.Revision}}"
    {{- end}}
    {{- if eq .Tool "argocd"}}
    argocd.argoproj.io/tracking-id: "{{.Name}}:apps/{{.Kind}}:{{.Namespace}}/{{.Name}}"
    {{- else if eq .Tool "helm"}}
    meta.helm.sh/release-name: {{.Name}}
    meta.helm.sh/release-namespace: {{.Namespace}}
    {{- end}}
{{- if eq .Kind "CronJob"}}
spec:
  schedule: "20 * * * *"
  jobTemplate: {spec: {template: {{template "template" .Latest}}}}
status: {lastScheduleTime: {{ago 12}}, lastSuccessfulTime: {{if .PodFault}}{{ago 69}}{{else}}{{ago 9}}{{end}}}
{{- else if eq .Kind "DaemonSet"}}
spec:
  template: {{template "template" .Latest}}
status: {desiredNumberScheduled: {{.Total}}, currentNumberScheduled: {{.Total}}, updatedNumberScheduled: {{.Total}}, numberReady: {{.TotalReady}}}
{{- else}}
spec:
  replicas: {{.Replicas}}
  template: {{template "template" .Latest}}
  {{- if eq .Kind "StatefulSet"}}
  volumeClaimTemplates: [{metadata: {name: data}}]
  {{- end}}
status:
  observedGeneration: 1
  replicas: {{.Total}}
  updatedReplicas: {{.Latest.Count}}
  readyReplicas: {{.TotalReady}}
  {{- if eq .PodFault "pull"}}
  conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded, lastTransitionTime: {{ago 14}}}]
  {{- end}}
{{- end}}
{{- range .Generations}}
{{- if ne .OwnerKind .Kind}}
---
apiVersion: {{if eq .OwnerKind "Job"}}batch/v1{{else}}apps/v1{{end}}
kind: {{.OwnerKind}}
metadata:
  name: {{.OwnerName}}
  namespace: {{.Namespace}}
  creationTimestamp: {{ago .Age}}
  ownerReferences: [{kind: {{.Kind}}, name: {{.Name}}, controller: true}]
  {{- if eq .OwnerKind "ReplicaSet"}}
  annotations: {deployment.kubernetes.io/revision: "{{.Revision}}"}
spec:
  replicas: {{.Count}}
  template: {{template "template" .}}
status: {replicas: {{.Count}}, readyReplicas: {{.ReadyCount}}}
  {{- else}}
spec:
  template: {{template "template" .}}
status:
  startTime: {{ago .Age}}
  {{- if .Fault}}
  conditions: [{type: Failed, status: "True", reason: BackoffLimitExceeded, lastTransitionTime: {{ago 9}}}]
  {{- else}}
  conditions: [{type: Complete, status: "True"}]
  {{- end}}
  {{- end}}
{{- end}}
{{- range .Pods}}
{{template "pod.yaml" .}}
{{- end}}
{{- end}}
