{{- define "server.name" -}}
{{ ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) (contains .Chart.Name .Release.Name) | trunc 63 | trimSuffix "-" }}
{{- end -}}

{{- define "server.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ quote .Release.Name }}
{{- end -}}

{{- define "server.metadata" -}}
name: {{ include "server.name" . }}
namespace: {{ quote .Release.Namespace }}
labels:
  {{- include "server.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ quote .Chart.AppVersion }}
  app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{- define "server.publicURL" -}}
{{ .Values.publicURL | default (ternary (print "https://" .Values.ingress.host) "" .Values.ingress.enabled) }}
{{- end -}}

{{/* Kubernetes would expand $(NAME) in an argument. */}}
{{- define "server.argument" -}}
{{ replace "$" "$$" . | quote }}
{{- end -}}
