{{- $known := include "collector.customResources" . | fromJson | dig "mode" "" | ne "none" }}
{{- if .Values.rbac.create }}
{{- if not (or .Values.rbac.clusterScoped .Values.namespaces) }}
{{- fail "rbac.clusterScoped=false needs namespaces: list the ones to read" }}
{{- end }}
{{- if .Values.rbac.clusterScoped }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "collector.roleName" . }}
  labels: {{- include "collector.labels" . | nindent 4 }}
rules:
  {{- include "collector.clusterRules" . | nindent 2 }}
  {{- if $known }}
  {{- include "collector.knownClusterRules" . | nindent 2 }}
  {{- end }}
  {{- /* A wildcard here would reach into every namespace. */}}
  {{- if not .Values.namespaces }}
  {{- include "collector.namespacedRules" . | nindent 2 }}
  {{- if $known }}
  {{- include "collector.knownNamespacedRules" . | nindent 2 }}
  {{- end }}
  {{- include "collector.wildcardRules" . | indent 2 }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "collector.roleName" . }}
  labels: {{- include "collector.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "collector.roleName" . }}
subjects:
  - kind: ServiceAccount
    name: {{ include "collector.serviceAccount" . }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
{{- range .Values.namespaces }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "collector.roleName" $ }}
  namespace: {{ quote . }}
  labels: {{- include "collector.labels" $ | nindent 4 }}
rules:
  {{- include "collector.namespacedRules" $ | nindent 2 }}
  {{- if $known }}
  {{- include "collector.knownNamespacedRules" $ | nindent 2 }}
  {{- end }}
  {{- include "collector.wildcardRules" $ | indent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "collector.roleName" $ }}
  namespace: {{ quote . }}
  labels: {{- include "collector.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "collector.roleName" $ }}
subjects:
  - kind: ServiceAccount
    name: {{ include "collector.serviceAccount" $ }}
    namespace: {{ $.Release.Namespace | quote }}
{{- end }}
{{- end }}
