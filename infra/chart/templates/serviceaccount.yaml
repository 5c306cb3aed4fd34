{{- if .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "collector.serviceAccount" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "collector.labels" . | nindent 4 }}
{{- end }}
