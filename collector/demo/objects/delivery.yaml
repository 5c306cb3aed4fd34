{{if eq .Tool "argocd" -}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: {{.Name}}, namespace: argocd}
spec:
  project: {{.Team}}
  destination: {server: "https://kubernetes.default.svc", namespace: {{.Namespace}}}
  source: {repoURL: "https://git.example.com/bookshop/platform.git", path: deploy/{{.Name}}/{{.Cluster.Name}}, targetRevision: main}
  syncPolicy: {automated: {enabled: {{not .OutOfSync}}}}
status:
  {{- if .OutOfSync}}
  sync: {status: OutOfSync, revision: "{{hash 40 .Name "next"}}"}
  {{- else}}
  sync: {status: Synced, revision: "{{hash 40 .Name .Current}}"}
  {{- end}}
  health: {status: {{if .PodFault}}Degraded{{else}}Healthy{{end}}}
  operationState: {phase: Succeeded}
  history:
  - {id: 11, revision: "{{hash 40 .Name .Previous}}", deployedAt: {{ago .Previous.Age}}}
  - {id: 12, revision: "{{hash 40 .Name .Current}}", deployedAt: {{ago .Current.Age}}}
{{- else if eq .Tool "flux" -}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: {{.Name}}, namespace: flux-system}
spec: {path: ./deploy/{{.Name}}/{{.Cluster.Name}}, targetNamespace: {{.Namespace}}, sourceRef: {kind: GitRepository, name: platform}}
status:
  lastAppliedRevision: "main@sha1:{{hash 40 "flux"}}"
  conditions: [{type: Ready, status: "True", reason: ReconciliationSucceeded}]
{{- else if eq .Tool "helm" -}}
---
apiVersion: v1
kind: Secret
metadata: {name: sh.helm.release.v1.{{.Name}}.v12, namespace: {{.Namespace}}}
type: helm.sh/release.v1
data: {release: {{release .Name 12 "deployed" "Upgrade complete" .Current.Tag .Current.Age}}}
{{- if .HelmFailure}}
---
apiVersion: v1
kind: Secret
metadata: {name: sh.helm.release.v1.{{.Name}}.v13, namespace: {{.Namespace}}}
type: helm.sh/release.v1
data: {release: {{release .Name 13 "failed" "pre-upgrade hooks failed: job payments-migrate failed: BackoffLimitExceeded" "2.5.0" 52}}}
{{- end}}
{{- end}}
