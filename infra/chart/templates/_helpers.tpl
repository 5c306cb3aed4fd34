{{- define "collector.name" -}}
{{- if contains .Chart.Name .Release.Name -}}
{{- .Release.Name -}}
{{- else -}}
{{- printf "%s-%s" .Release.Name .Chart.Name | trunc 63 | trimSuffix "-" -}}
{{- end -}}
{{- end -}}

{{/* Roles lie outside the release's namespace, so releases of one name in two namespaces must differ. */}}
{{- define "collector.roleName" -}}
{{ include "collector.name" . }}:{{ .Release.Namespace }}
{{- end -}}

{{- define "collector.serviceAccount" -}}
{{ .Values.serviceAccount.name | default (include "collector.name" .) }}
{{- end -}}

{{- define "collector.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "collector.labels" -}}
{{ include "collector.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | replace "+" "_" | trunc 63 | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{- define "collector.server" -}}
{{ required "set server to Rollcall's endpoint, such as https://rollcall.example.com" .Values.server }}
{{- end -}}

{{/* The port of a URL. */}}
{{- define "collector.port" -}}
{{- $url := urlParse . -}}
{{ regexFind ":[0-9]+$" $url.host | trimPrefix ":" | default (ternary "443" "80" (eq $url.scheme "https")) }}
{{- end -}}

{{/* Kubernetes would expand $(NAME) in an argument. */}}
{{- define "collector.argument" -}}
{{ replace "$" "$$" . | quote }}
{{- end -}}
